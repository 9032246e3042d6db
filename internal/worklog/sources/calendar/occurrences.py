"""Expands a series (all events of one UID), and keeps the times at which the user was to meet someone.

Its libraries are slow to import, and are therefore imported on use.
"""

from datetime import date, datetime, time, tzinfo
from typing import Any, NamedTuple

from worklog.core import clock
from worklog.model.evidence import Meeting
from worklog.sources.calendar import attendance
from worklog.sources.calendar.export import Component, Export, Series
from worklog.sources.calendar.parsing import SeriesParser
from worklog.sources.source import Window


class Expansion(NamedTuple):
    """The meetings of one series in a window, with what may call for a notice about them."""

    meetings: list[Meeting]  # a private one still has its title
    # If the series is only changed instances: their ids, wherever they moved and whether or not they take place.
    instance_ids: list[str]
    someone_has_not_accepted: bool
    has_unknown_zone: bool


class Expander:
    """Turns the series of one export into the user's meetings. `zone` is for times that have none.

    Only the one that was made last can be used, as the library holds one export's zones at a time.
    """

    def __init__(self, export: Export, user: attendance.User, zone: tzinfo) -> None:
        self._user, self._parser = user, SeriesParser(export, zone)
        self._is_cancellation = export.head.values.get("METHOD", "").upper() == "CANCEL"

    def expand(
        self, series: Series, parts: list[Component], window: Window, *, main: Component | None
    ) -> Expansion:
        """Return the meetings of a series that overlap the window. `parts` are its events that may bear on those days.

        `main` is the event whose instances they change, which another file may hold. A broken series raises
        ValueError, or whatever the library raises for it.
        """
        import recurring_ical_events

        first, last = (clock.moment(at) for at in (max(0, window.start - clock.DAY), window.end + clock.DAY))
        calendar, has_unknown_zone = self._parser.parse(parts, main, last_year=last.year)
        meetings, someone_has_not_accepted = [], False
        for event in recurring_ical_events.of(calendar).between(first, last):
            meeting = self._meeting(event, series)
            if meeting and window.overlaps(meeting.start, meeting.end):
                meetings.append(meeting)
                someone_has_not_accepted |= attendance.someone_has_not_accepted(event)
        instances = calendar.walk("VEVENT") if series.is_partial else ()
        instance_ids = [self._meeting_id(event, series) for event in instances]
        return Expansion(meetings, instance_ids, someone_has_not_accepted, has_unknown_zone)

    def _meeting(self, event: Any, series: Series) -> Meeting | None:
        """Return the meeting that an instance stands for, or None if it is none of the user's or has no length."""
        start, end = event["DTSTART"].dt, event["DTEND"].dt
        if self._is_cancellation or not isinstance(start, datetime):
            return None
        starts_at, ends_at = self._instant(start), self._instant(end)
        if not 0 < ends_at - starts_at < clock.DAY or attendance.is_no_meeting(event, self._user):
            return None
        return Meeting(
            start=starts_at,
            end=ends_at,
            id=self._meeting_id(event, series),
            uid=series.uid,
            text=attendance.title_of(event),
            guests=attendance.other_guests(event, self._user),
            changed=series.changed,
            doubt=attendance.doubt_about(event, self._user),
            is_private=attendance.is_private(event),
        )

    def _meeting_id(self, event: Any, series: Series) -> str:
        """Return the series' UID, with the instance's original start if the series repeats."""
        if series.is_single:
            return series.uid
        return f"{series.uid}/{clock.iso(self._instant(event['RECURRENCE-ID'].dt))}"

    def _instant(self, when: date) -> int:
        """Convert a time to an instant. A date stands for its midnight."""
        moment = when if isinstance(when, datetime) else datetime.combine(when, time())
        return clock.instant(moment if moment.tzinfo else moment.replace(tzinfo=self._parser.zone))
