"""Collects the meetings that the user's calendar files hold of a window, each once.

A series is all events of one UID. It is partial if the file has only some changed instances of it.
"""

from collections.abc import Iterator
from datetime import UTC, tzinfo

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.notices import Notice, notice
from worklog.model.evidence import Meeting
from worklog.sources.calendar.attendance import User
from worklog.sources.calendar.calendar_files import CalendarFile
from worklog.sources.calendar.export import Series
from worklog.sources.calendar.grouping import Grouping
from worklog.sources.calendar.occurrences import Expander, Expansion
from worklog.sources.calendar.revisions import Copy, Revisions
from worklog.sources.source import Window


class LiveMeetings:
    """The `meetings` that have begun by `now`, as the newest export and the latest revision have them.

    It also holds the `notices`, and what can overrule a saved meeting: the `revisions`, the last change of each
    partial series' `instances` by id, and the UIDs of the series that are `broken`.
    """

    def __init__(
        self, users: dict[CalendarFile, User], grouping: Grouping, window: Window, *, now: int, zone: tzinfo
    ) -> None:
        self._grouping, self._zone = grouping, zone
        self._window = Window(window.start, min(window.end, now))
        self.revisions = Revisions(list(users), grouping)
        self.instances: dict[str, int] = {}
        self.broken: set[str] = set()
        self.notices: list[Notice] = []
        copies = [copy for file, user in users.items() for copy in self._meetings_in(file, user)]
        # Of an instance that a partial series changes, only the latest change counts. Else the newest file does.
        by_id = {
            meeting.id: replace(meeting, end=min(meeting.end, now))
            for meeting, series in reversed(copies)
            if meeting.id not in self.instances
            or (series.is_partial and meeting.changed == self.instances[meeting.id])
        }
        self.meetings = list(by_id.values())

    def _meetings_in(self, file: CalendarFile, user: User) -> Iterator[tuple[Meeting, Series]]:
        """Yield a file's meetings that no other file overrules, each with its series."""
        window, expander = self._window, None
        if window.end <= window.start:
            return
        first_day = clock.local_date(max(0, window.start - 2 * clock.DAY), UTC)
        last_day = clock.local_date(window.end + clock.DAY, UTC)
        for series in file.export.series:
            if not (parts := series.near(first_day, last_day)):
                continue
            overruled = self.revisions.overruled(Copy(series, file))
            if not any(overruled.outside(max(0, window.start - clock.DAY), window.end)):
                continue
            expander = expander or Expander(file.export, user, self._zone)
            try:
                expansion = expander.expand(series, parts, window, main=self.revisions.main_event(series))
            except Exception:  # the library has no one class for what a broken event makes it raise
                if not self._grouping.is_left_behind(series.uid, file):
                    self.broken.add(series.uid)
                    self.notices.append(_broken_event_notice(series, file.name))
                continue
            meetings = self._undeleted(expansion.meetings, file)
            meetings = [
                meeting for meeting in meetings if not overruled.covered(meeting.start, meeting.start + 1)
            ]
            if not overruled.meets(0, clock.LATEST):
                for instance_id in expansion.instance_ids:
                    self.instances[instance_id] = max(series.changed, self.instances.get(instance_id, 0))
            if meetings:
                self.notices += _notices_about(expansion, file.name, knows_emails=bool(user.emails))
            yield from ((meeting, series) for meeting in meetings)

    def _undeleted(self, meetings: list[Meeting], file: CalendarFile) -> list[Meeting]:
        """Mark a file's meetings with their calendar, and drop those that a newer export shows to be deleted."""
        mark = self._grouping.mark_of(file)
        calendar = self._grouping.calendar_of.get(file)
        is_synced = bool(calendar and calendar.is_synced)
        marked = (
            replace(meeting, calendar=mark, was_planned=file.made <= meeting.start, is_synced=is_synced)
            for meeting in meetings
        )
        return [
            meeting for meeting in marked if not (calendar and calendar.has_deleted(meeting, after=file.made))
        ]


def _broken_event_notice(series: Series, file_name: str) -> Notice:
    begins = f" that begins on {clock.local_date(series.first_day, UTC)}" if series.first_day else ""
    return notice(
        "calendar", "event_skipped", f"an event{begins} in '{file_name}' is broken, and does not count"
    )


def _notices_about(expansion: Expansion, file_name: str, *, knows_emails: bool) -> Iterator[Notice]:
    """Yield a warning if the user may have stayed away from a meeting, and one if its time may be wrong."""
    if expansion.someone_has_not_accepted and not knows_emails:
        message = "someone has not accepted a meeting, and it may be you. Set sources.calendar.emails."
        yield notice("calendar", "emails_missing", message)
    if expansion.has_unknown_zone:
        message = f"'{file_name}' names a time zone that is not known, so those times are read in yours"
        yield notice("calendar", "zone_unknown", message)
