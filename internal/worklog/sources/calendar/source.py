"""Reads the calendars that the settings name."""

import os
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC
from importlib.util import find_spec
from typing import NamedTuple

from msgspec.structs import replace

from worklog.core import clock, files, paths
from worklog.core.errors import reason
from worklog.core.ids import fingerprint
from worklog.core.notices import Notice, distinct, notice
from worklog.model.activity import Activity
from worklog.model.evidence import Meeting
from worklog.model.session import Session
from worklog.settings.schema import home_zone
from worklog.sources.calendar.export import Export, Series, split
from worklog.sources.calendar.occurrences import Expander
from worklog.sources.calendar.revisions import covers_from, overruled_from_by_id
from worklog.sources.calendar.rules import MeetingRules
from worklog.sources.calendar.saved import CalendarScope, merge_meetings
from worklog.sources.reading.lines import open_regular
from worklog.sources.reading.walk import Walker
from worklog.sources.source import EvidenceSource, Reading, SavedEvidence, Window, census_of

_LARGEST = 128 << 20
_DEPTH = 4


class _File(NamedTuple):
    path: str
    name: str  # in a zip, its member's
    export: Export


class Calendars(EvidenceSource[Meeting]):
    """The meetings in exported calendars. What those files say can overrule a meeting that was saved."""

    _scopes: Sequence[CalendarScope] = ()  # known once the files are read

    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Every meeting that has begun, whether or not a rule matches it."""
        places = self.job.settings.sources.calendar.files
        self._notices: list[Notice] = []
        if not find_spec("recurring_ical_events"):
            message = (
                "no meeting counts, as the extra `calendar` is not installed. "
                "In worklog's folder, run: pip install '.[calendar]', or pipx install --force '.[notify,calendar]'"
            )
            missing = notice("calendar", "program_missing", message)
            return Reading(activity=None, census=census_of(places, 0), notices=[missing], complete=False)
        found = [file for path in self._paths() for file in self._files_in(path)]
        newest_first = sorted(found, key=lambda file: files.written_at(file.path) or 0, reverse=True)
        until = overruled_from_by_id(series for file in newest_first for series in file.export.series)
        self._instances: dict[str, dict[str, int]] = defaultdict(dict)  # of partial series, by file
        now = self.job.clock() // clock.SECOND * clock.SECOND
        past = Window(window.start, min(window.end, now))
        held = [
            (replace(meeting, end=min(meeting.end, now), calendar=_place(file)), series)
            for file in found
            for meeting, series in self._meetings(file, past, until)
        ]
        amended = dict(sorted(pair for own in self._instances.values() for pair in own.items()))
        meetings = {
            meeting.id: meeting
            for meeting, series in held
            if meeting.id not in amended or (series.is_partial and meeting.changed == amended[meeting.id])
        }
        self._scopes = [_scope(file, self._instances[_place(file)]) for file in found]
        return Reading(
            activity=Activity(evidence=[*meetings.values()]),
            census=census_of(places, len(found)),
            notices=self._notices,
            complete=not self._notices,
        )

    def merge(self, live: list[Meeting], saved: Sequence[SavedEvidence[Meeting]]) -> list[Meeting]:
        return merge_meetings(live, saved, self._scopes)

    def to_save(self, live: list[Meeting], saved: Sequence[SavedEvidence[Meeting]]) -> list[Meeting]:
        return MeetingRules(self.job.settings).to_save(live)

    def _paths(self) -> list[str]:
        walker, found = Walker("calendar"), []
        for place in map(str, self.job.settings.sources.calendar.files):
            if os.path.isdir(place):
                inside = walker.files(place, _DEPTH, _is_calendar_or_zip)
                found += sorted(os.path.join(folder, name) for folder, name, _, _ in inside)
            elif os.path.lexists(place):
                found.append(place)
            else:
                message = f"no calendar at '{paths.short(place)}'"
                self._notices.append(notice("calendar", "file_missing", message))
        self._notices += walker.skipped
        return list(dict.fromkeys(found))

    def _files_in(self, path: str) -> Iterator[_File]:
        name = os.path.basename(path)
        try:
            for name, data in _contents(path):
                try:
                    export = split(data)
                except ValueError as error:
                    self._skipped(f"'{name}' could not be read: {reason(error)}")
                    continue
                if not export.is_whole:
                    self._skipped(f"'{name}' is cut off or damaged; its whole events still count")
                yield _File(path, name, export)
        except (OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            self._skipped(f"'{name}' could not be read: {reason(error)}")

    def _skipped(self, message: str) -> None:
        self._notices.append(notice("calendar", "file_skipped", message))

    def _meetings(
        self, file: _File, window: Window, until: dict[int, int]
    ) -> Iterator[tuple[Meeting, Series]]:
        """`until` says, for each series, from when another file has the last word."""
        first = clock.local_date(max(0, window.start - 2 * clock.DAY), UTC)
        last = clock.local_date(window.end + clock.DAY, UTC)
        near = [
            (each, parts)
            for each in file.export.series
            if until[id(each)] and (parts := each.near(first, last))
        ]
        if not near or window.end <= window.start:
            return
        emails, name = self._emails(file.export), file.name
        expander, told = Expander(file.export, emails, home_zone(self.job.settings)), []
        for series, parts in near:
            try:
                occurrences = list(expander.occurrences(series, parts, window))
                if series.is_partial and until[id(series)] == clock.LATEST:
                    self._instances[_place(file)] |= dict.fromkeys(
                        expander.instances(series, parts), series.changed
                    )
            except Exception:  # the library has no one class for what a broken event makes it raise
                begins = (
                    f" that begins on {clock.local_date(series.first_day, UTC)}" if series.first_day else ""
                )
                told.append(
                    notice(
                        "calendar",
                        "event_skipped",
                        f"an event{begins} in '{name}' is broken, and does not count",
                    )
                )
                continue
            for meeting, someone_declined, has_unknown_zone in occurrences:
                if meeting.start >= until[id(series)]:
                    continue
                if someone_declined and not emails:
                    message = (
                        "someone has declined a meeting, and it may be you. Set sources.calendar.emails."
                    )
                    told.append(notice("calendar", "emails_missing", message))
                if has_unknown_zone:
                    message = (
                        f"'{name}' names a time zone that is not known, so those times are read in yours"
                    )
                    told.append(notice("calendar", "zone_unknown", message))
                yield meeting, series
        self._notices += distinct(told)

    def _emails(self, export: Export) -> set[str]:
        """Google names a person's own calendar by their address."""
        owner = export.head.values.get("X-WR-CALNAME", "")
        listed = self.job.settings.sources.calendar.emails or ([owner] if "@" in owner else [])
        return {email.strip().casefold() for email in listed}


def _is_calendar_or_zip(name: str) -> bool:
    return name.lower().endswith((".ics", ".zip")) and not name.startswith(".")


def _contents(path: str) -> Iterator[tuple[str, bytes]]:
    too_large = ValueError(f"it is over {_LARGEST >> 20} MiB. Export fewer years")
    with open_regular(path) as file:
        if not zipfile.is_zipfile(file):
            if file.seek(0, os.SEEK_END) > _LARGEST:
                raise too_large
            file.seek(0)
            yield os.path.basename(path), file.readall()
            return
        with zipfile.ZipFile(file) as archive:
            names = {member: os.path.basename(member.filename) for member in archive.infolist()}
            members = [
                m for m, name in names.items() if name.lower().endswith(".ics") and not name.startswith(".")
            ]
            if sum(member.file_size for member in members) > _LARGEST:
                raise too_large
            yield from ((names[member], archive.read(member)) for member in members)


def _place(file: _File) -> str:
    return fingerprint(f"{paths.short(os.path.dirname(file.path))} {file.name}")


def _scope(file: _File, instances: dict[str, int]) -> CalendarScope:
    series = file.export.series
    days = [each.first_day for each in series if each.is_single and each.first_day and file.export.is_whole]
    return CalendarScope(
        calendar=_place(file),
        start=min(days, default=0),
        end=max(days) + clock.DAY if days else 0,
        series={each.uid: (covers_from(each), each.changed) for each in series if not each.is_partial},
        partial=frozenset(each.uid for each in series if each.is_partial),
        instances=instances,
    )
