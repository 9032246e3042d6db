"""Tells which files belong to one calendar.

A file is an export of a whole calendar, or one event in the folder of a sync tool, or a loose event such as an
invitation. A "mark" is a fingerprint by which a saved meeting names its calendar.
"""

import re
from collections import Counter, defaultdict
from functools import cached_property

from worklog.core import clock
from worklog.core.ids import fingerprint
from worklog.model.evidence import Meeting
from worklog.sources.calendar.calendar_files import CalendarFile
from worklog.sources.calendar.coverage import Coverage, coverage_of
from worklog.sources.calendar.owners import address_in_title


class Calendar:
    """The files of one calendar, newest first. If it `is_synced`, each is one event, and together they are current."""

    def __init__(self, files: list[CalendarFile], *, is_synced: bool = False) -> None:
        self.files, self.is_synced = files, is_synced

    @cached_property
    def coverages(self) -> list[tuple[frozenset[str], Coverage]]:
        """The UIDs that each export holds, with the time that it covers. A synced folder is one export."""
        if self.is_synced:
            uids = frozenset(uid for file in self.files for uid in file.uids)
            covered = coverage_of(self.files, 0)
            return [(uids, covered._replace(made=clock.LATEST, plans_from=clock.LATEST))]
        return [(file.uids, coverage_of([file], file.made)) for file in self.files]

    def has_deleted(self, meeting: Meeting, *, after: int = -1) -> bool:
        """Tell whether the newest export that holds or covers a meeting lacks it.

        Only exports made `after` that instant are asked.
        """
        for uids, coverage in self.coverages:
            if coverage.made > after and (meeting.uid in uids or coverage.would_hold(meeting)):
                return meeting.uid not in uids
        return False

    @property
    def known_until(self) -> int:
        """The instant up to which its exports tell what took place."""
        return max(min(file.made, file.chosen_days[1]) for file in self.files)

    @property
    def has_only_whole_days(self) -> bool:
        """Whether it has events and all are all-day, as holidays and birthdays are."""
        all_series = [series for file in self.files for series in file.export.series]
        return bool(all_series) and all(series.is_all_day for series in all_series)

    @cached_property
    def shared_mark(self) -> str:
        """The mark that is the same on every machine, or "" if the calendar has no id."""
        calendar_id = _id_of(self.files[0])
        return fingerprint(calendar_id) if calendar_id else ""

    @cached_property
    def name_marks(self) -> list[str]:
        """The marks that outlast a file's name, the best first. Another calendar may have them too."""
        if self.is_synced:
            return [self.files[0].mark("")]
        # Exchange gives everyone's calendar and its file the same names.
        named = [file for file in self.files if not file.is_from_exchange]
        titles = [file.mark(file.title) for file in named if file.title]
        return list(dict.fromkeys([*titles, *(file.mark(f"{file.stem}.ics") for file in named)]))


class Grouping:
    """The user's files, sorted into calendars. Loose events belong to none."""

    def __init__(self, files: list[CalendarFile]) -> None:
        """`files` are given newest first."""
        neighbours: dict[str, list[CalendarFile]] = defaultdict(list)
        for file in files:
            neighbours[file.folder].append(file)
        synced: dict[str, list[CalendarFile]] = defaultdict(list)
        exports: list[list[CalendarFile]] = []
        for file in files:
            if _is_synced_event(file):
                synced[file.folder].append(file)
            elif not _is_loose_event(file, neighbours[file.folder]):
                same = next((newer for newer in exports if _is_same_calendar(file, newer[-1])), None)
                if same:
                    same.append(file)
                else:
                    exports.append([file])
        self.calendars = [
            *map(Calendar, exports),
            *(Calendar(events, is_synced=True) for events in synced.values()),
        ]
        self.calendar_of = {file: calendar for calendar in self.calendars for file in calendar.files}
        self._claims = Counter(mark for calendar in self.calendars for mark in calendar.name_marks)

    def is_left_behind(self, uid: str, file: CalendarFile) -> bool:
        """Tell whether a file's event is missing from a newer export of its calendar."""
        calendar = self.calendar_of.get(file)
        return bool(calendar and not calendar.is_synced and uid not in calendar.files[0].uids)

    def mark_of(self, file: CalendarFile) -> str:
        """Return the mark to save with a file's meetings."""
        calendar = self.calendar_of.get(file)
        if calendar and (
            marks := [calendar.shared_mark] if calendar.shared_mark else self._own_names(calendar)
        ):
            return marks[0]
        return file.mark(file.name)

    def local_marks(self, calendar: Calendar) -> frozenset[str]:
        """Return the marks that this machine may have saved with a calendar's meetings."""
        return frozenset([*self._own_names(calendar), *(file.mark(file.name) for file in calendar.files)])

    def _own_names(self, calendar: Calendar) -> list[str]:
        return [mark for mark in calendar.name_marks if self._claims[mark] == 1]


def _id_of(file: CalendarFile) -> str:
    """Return what tells a calendar from all others, or "" if the file has only a name such as `Work`."""
    return address_in_title(file) or file.export.head.values.get("X-WR-RELCALID", "")


def _is_synced_event(file: CalendarFile) -> bool:
    """Tell whether a file is one event as CalDAV stores it, named by its UID or by a random id."""
    if len(file.uids) != 1 or file.method:
        return False
    name, uid = (re.sub(r"[\W_]", "", text) for text in (file.name[: -len(".ics")], *file.uids))
    return name == uid or bool(re.fullmatch(r"(?i)[0-9a-f]{32,}", name))


def _is_loose_event(file: CalendarFile, neighbours: list[CalendarFile]) -> bool:
    """Tell whether a file is an invitation or one downloaded event, and so says nothing of any other."""
    if file.method not in ("", "PUBLISH"):
        return True
    if len(file.uids) != 1 or file.chosen_days != (0, clock.LATEST):
        return False
    others = (other for other in neighbours if other.stem != file.stem and other.uids != file.uids)
    if not file.title:
        return any(others)
    # Google repeats the calendar's name in each event that is fetched by itself.
    return not file.method and any(len(other.uids) == 1 and other.title == file.title for other in others)


def _is_same_calendar(older: CalendarFile, newer: CalendarFile) -> bool:
    """Tell whether two exports are of one calendar: they have one id, or one name and mostly the same events."""
    if _id_of(older) and _id_of(older) == _id_of(newer):
        return True
    if older.title != newer.title:
        return False
    shared = len(older.uids & newer.uids)
    if older.stem == newer.stem and shared and 2 * shared >= len(newer.uids):
        return True
    covered = coverage_of([newer], newer.made)
    expected = [
        series
        for series in older.export.series
        if series.uid in newer.uids or covered.start <= series.first_day < covered.end
    ]
    is_related = bool(shared or older.title) or older.stem == newer.stem
    return is_related and 2 * shared >= len(expected)
