"""Reads meetings from the calendars that the settings name. docs/sources/calendar.md gives the rules.

A series is all events of one UID. It is partial if the file has only some changed instances of it. Saved
meetings come from the ledger, worklog's copy of past days.
"""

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
from worklog.sources.calendar.occurrences import Expander, Occurrence
from worklog.sources.calendar.revisions import covers_from, overruled_from_by_id
from worklog.sources.calendar.rules import MeetingRules
from worklog.sources.calendar.saved import CalendarScope, merge_meetings
from worklog.sources.reading.lines import open_regular
from worklog.sources.reading.walk import Walker
from worklog.sources.source import EvidenceSource, Reading, SavedEvidence, Window, census_of

_MOST_BYTES = 128 << 20  # of a file, or of all calendars in a zip once unpacked
_DEPTH = 4  # how many folders deep a named folder is searched


class _File(NamedTuple):
    """One calendar: an .ics file, or a member of a zip."""

    path: str
    name: str  # in a zip, its member's
    export: Export


class Calendars(EvidenceSource[Meeting]):
    """The meetings in exported calendars. What those files say can overrule a meeting that was saved.

    Once it has read them, it holds what each file speaks of, for `merge`.
    """

    _scopes: Sequence[CalendarScope] = ()  # known once the files are read

    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Return the window's meetings that have begun, matched by a rule or not. One that is still running ends now."""
        named_paths = self.job.settings.sources.calendar.files
        self._notices: list[Notice] = []
        if not find_spec("recurring_ical_events"):
            message = (
                "no meeting counts, as the extra `calendar` is not installed. "
                "In worklog's folder, run: pip install '.[calendar]', or pipx install --force '.[notify,calendar]'"
            )
            missing = notice("calendar", "program_missing", message)
            return Reading(activity=None, census=census_of(named_paths, 0), notices=[missing], complete=False)
        calendars = [file for path in self._find_paths() for file in self._calendars_in(path)]
        newest_first = sorted(calendars, key=lambda file: files.written_at(file.path) or 0, reverse=True)
        overruled_from = overruled_from_by_id(
            series for file in newest_first for series in file.export.series
        )
        # By file, then by id: when each instance of a partial series, such as an invitation, was last changed.
        self._partial_instances: dict[str, dict[str, int]] = defaultdict(dict)
        now = self.job.clock() // clock.SECOND * clock.SECOND
        past = Window(window.start, min(window.end, now))
        copies = [
            (replace(meeting, end=min(meeting.end, now), calendar=_fingerprint_of(file)), series)
            for file in calendars
            for meeting, series in self._meetings_in(file, past, overruled_from)
        ]
        meetings = self._one_copy_of_each(copies)
        self._scopes = [_scope_of(file, self._partial_instances[_fingerprint_of(file)]) for file in calendars]
        return Reading(
            activity=Activity(evidence=[*meetings]),
            census=census_of(named_paths, len(calendars)),
            notices=self._notices,
            complete=not self._notices,
        )

    def merge(self, live: list[Meeting], saved: Sequence[SavedEvidence[Meeting]]) -> list[Meeting]:
        """Return each live or saved meeting once, without the saved ones that a calendar overrules."""
        return merge_meetings(live, saved, self._scopes)

    def to_save(self, live: list[Meeting], saved: Sequence[SavedEvidence[Meeting]]) -> list[Meeting]:
        """Return only the meetings that count, with only the guests that a rule matches."""
        return MeetingRules(self.job.settings).to_save(live)

    def _find_paths(self) -> list[str]:
        """Return the files that the settings name, and the calendars and zips in the folders that they name."""
        walker, file_paths = Walker("calendar"), []
        for path in map(str, self.job.settings.sources.calendar.files):
            if os.path.isdir(path):
                inside = walker.files(path, _DEPTH, _is_calendar_or_zip)
                file_paths += sorted(os.path.join(folder, name) for folder, name, _, _ in inside)
            elif os.path.lexists(path):
                file_paths.append(path)
            else:
                message = f"no calendar at '{paths.short(path)}'"
                self._notices.append(notice("calendar", "file_missing", message))
        self._notices += walker.skipped
        return list(dict.fromkeys(file_paths))

    def _calendars_in(self, path: str) -> Iterator[_File]:
        """Yield the calendar in a file, or each one in a zip. What cannot be read becomes a notice."""
        name = os.path.basename(path)
        try:
            for name, data in _contents(path):
                try:
                    export = split(data)
                except ValueError as error:
                    self._warn_of_file(f"'{name}' could not be read: {reason(error)}")
                    continue
                if not export.is_whole:
                    self._warn_of_file(f"'{name}' is cut off or damaged; its whole events still count")
                yield _File(path, name, export)
        except (OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            self._warn_of_file(f"'{name}' could not be read: {reason(error)}")

    def _warn_of_file(self, message: str) -> None:
        self._notices.append(notice("calendar", "file_skipped", message))

    def _meetings_in(
        self, file: _File, window: Window, overruled_from: dict[int, int]
    ) -> Iterator[tuple[Meeting, Series]]:
        """Yield a file's meetings in the window, each with its series, and record its partial series' instances.

        `overruled_from` gives, by the `id()` of each series, the instant from which another file has the last word.
        """
        first_day = clock.local_date(max(0, window.start - 2 * clock.DAY), UTC)
        last_day = clock.local_date(window.end + clock.DAY, UTC)
        near_window = [
            (series, parts)
            for series in file.export.series
            if overruled_from[id(series)] and (parts := series.near(first_day, last_day))
        ]
        if not near_window or window.end <= window.start:
            return
        emails = self._users_emails(file.export)
        expander = Expander(file.export, emails, home_zone(self.job.settings))
        notices: list[Notice] = []
        for series, parts in near_window:
            counts_until = overruled_from[id(series)]
            try:
                occurrences = list(expander.occurrences(series, parts, window))
                if series.is_partial and counts_until == clock.LATEST:
                    instances = dict.fromkeys(expander.instance_ids(series, parts), series.changed)
                    self._partial_instances[_fingerprint_of(file)] |= instances
            except Exception:  # the library has no one class for what a broken event makes it raise
                notices.append(_broken_event_notice(series, file.name))
                continue
            for occurrence in occurrences:
                if occurrence.meeting.start < counts_until:
                    notices += _notices_about(occurrence, file.name, knows_emails=bool(emails))
                    yield occurrence.meeting, series
        self._notices += distinct(notices)

    def _one_copy_of_each(self, copies: list[tuple[Meeting, Series]]) -> list[Meeting]:
        """Return each meeting once. Of an instance that a partial series changes, only the latest change counts."""
        changes = (change for instances in self._partial_instances.values() for change in instances.items())
        last_changed = dict(sorted(changes))  # sorting lets each instance's latest change stand
        by_id = {
            meeting.id: meeting
            for meeting, series in copies
            if meeting.id not in last_changed
            or (series.is_partial and meeting.changed == last_changed[meeting.id])
        }
        return list(by_id.values())

    def _users_emails(self, export: Export) -> set[str]:
        """Return the user's addresses in folded case: those in the settings, or else the calendar's name if it is one.

        Google names a person's own calendar by their address.
        """
        calendar_name = export.head.values.get("X-WR-CALNAME", "")
        emails = self.job.settings.sources.calendar.emails or (
            [calendar_name] if "@" in calendar_name else []
        )
        return {email.strip().casefold() for email in emails}


def _broken_event_notice(series: Series, file_name: str) -> Notice:
    begins = f" that begins on {clock.local_date(series.first_day, UTC)}" if series.first_day else ""
    return notice(
        "calendar", "event_skipped", f"an event{begins} in '{file_name}' is broken, and does not count"
    )


def _notices_about(occurrence: Occurrence, file_name: str, *, knows_emails: bool) -> Iterator[Notice]:
    """Yield a warning if the user may have declined a meeting, and one if its time may be wrong."""
    if occurrence.someone_declined and not knows_emails:
        message = "someone has declined a meeting, and it may be you. Set sources.calendar.emails."
        yield notice("calendar", "emails_missing", message)
    if occurrence.has_unknown_zone:
        message = f"'{file_name}' names a time zone that is not known, so those times are read in yours"
        yield notice("calendar", "zone_unknown", message)


def _is_calendar_or_zip(name: str) -> bool:
    return name.lower().endswith((".ics", ".zip")) and not name.startswith(".")


def _contents(path: str) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of a file, or of each calendar in it if it is a zip. Raises ValueError if too large."""
    too_large = ValueError(f"it is over {_MOST_BYTES >> 20} MiB. Export fewer years")
    with open_regular(path) as file:
        if not zipfile.is_zipfile(file):
            if file.seek(0, os.SEEK_END) > _MOST_BYTES:
                raise too_large
            file.seek(0)
            yield os.path.basename(path), file.readall()
            return
        with zipfile.ZipFile(file) as archive:
            names = {member: os.path.basename(member.filename) for member in archive.infolist()}
            members = [
                member
                for member, name in names.items()
                if name.lower().endswith(".ics") and not name.startswith(".")
            ]
            if sum(member.file_size for member in members) > _MOST_BYTES:
                raise too_large
            yield from ((names[member], archive.read(member)) for member in members)


def _fingerprint_of(file: _File) -> str:
    """Return what the ledger knows a calendar by. It is made of the folder and the name, whatever zip holds it."""
    return fingerprint(f"{paths.short(os.path.dirname(file.path))} {file.name}")


def _scope_of(file: _File, instances: dict[str, int]) -> CalendarScope:
    """Describe which events a file speaks of, so that it can overrule saved meetings.

    `instances` has the last change of each instance of its partial series, by id.
    """
    all_series = file.export.series
    # That a damaged file lacks an event does not show that the event was deleted, so such a file covers no days.
    single_events = [series for series in all_series if series.is_single] if file.export.is_whole else []
    days = [series.first_day for series in single_events if series.first_day]
    return CalendarScope(
        calendar=_fingerprint_of(file),
        start=min(days, default=0),
        end=max(days) + clock.DAY if days else 0,
        series={
            series.uid: (covers_from(series), series.changed)
            for series in all_series
            if not series.is_partial
        },
        partial=frozenset(series.uid for series in all_series if series.is_partial),
        instances=instances,
    )
