"""Expands a series (all events of one UID), and keeps the times at which the user was to meet someone.

It needs the extra `calendar`, whose libraries are slow to import and are therefore imported on use.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any, NamedTuple

from worklog.core import clock
from worklog.model.evidence import Meeting
from worklog.sources.calendar.export import Component, Export, Series
from worklog.sources.source import Window

# Outlook can leave an event confirmed, and only put such a word before its title.
_CALLED_OFF = (
    r"(?i)(?:cancell?ed|declined|abgesagt|annulée?|cancelad[ao]|annullat[ao]|geannuleerd)(?: event)?\s?: "
)
# Matches a rule that repeats by the hour, minute or second.
_TOO_OFTEN = r"(?i)FREQ=(?:SECOND|MINUTE|HOUR)LY|BY(?:SECOND|MINUTE)=\d+,"


class Occurrence(NamedTuple):
    """One meeting of a series, with what may call for a notice about it."""

    meeting: Meeting
    someone_declined: bool
    has_unknown_zone: bool  # its series names a time zone that the library does not know


class Expander:
    """Turns the series of one export into meetings.

    It holds the export's own time zone and whether the export is a cancellation. `emails` are the user's, in folded
    case, and `zone` is for times that have none. Making one gives the library this export's definitions of zones, in
    place of any earlier export's.
    """

    def __init__(self, export: Export, emails: set[str], zone: tzinfo) -> None:
        import icalendar

        self._emails, self._zone = emails, zone
        self._zone_lines = [line for line in export.head.lines if line.upper().startswith("X-WR-TIMEZONE")]
        self._is_cancellation = export.head.values.get("METHOD", "").upper() == "CANCEL"
        # The library remembers zones by name, and two files can mean two things by `Customized Time Zone`.
        icalendar.timezone.tzp.use(icalendar.timezone.tzp.name)
        for zone_text in export.zones:
            with suppress(Exception):  # its events then tell of an unknown zone
                icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{zone_text}\nEND:VCALENDAR\n")

    def instance_ids(self, series: Series, parts: list[Component]) -> list[str]:
        """Return the ids in a series of only changed instances, wherever they moved and whether or not they take place."""
        return [self._meeting_id(event, series) for event in self._parse(parts).walk("VEVENT")]

    def _parse(self, parts: list[Component]) -> Any:
        """Parse the events of one series into the library's calendar. Raises ValueError if it repeats too often."""
        import icalendar

        if any(re.search(_TOO_OFTEN, part.values.get("RRULE", "")) for part in parts):
            raise ValueError("it repeats more often than meetings do")
        lines = ["BEGIN:VCALENDAR", *self._zone_lines]
        for part in parts:
            needed = (
                line for line in part.lines if not re.match(r"(?i)(?:UID|DTSTAMP|LAST-MODIFIED)[:;]", line)
            )
            lines += ["BEGIN:VEVENT", "UID:one", *needed, "END:VEVENT"]
        return icalendar.Calendar.from_ical(
            "\r\n".join([*lines, "END:VCALENDAR", ""]).encode(errors="replace")
        )

    def occurrences(self, series: Series, parts: list[Component], window: Window) -> Iterator[Occurrence]:
        """Yield the meetings of a series that overlap the window. `parts` are its events that may bear on those days.

        A broken series raises ValueError, or whatever the library raises for it.
        """
        import recurring_ical_events

        calendar, has_unknown_zone = self._parse(parts), False
        for event in calendar.walk("VEVENT"):
            if {name for name, _ in event.errors} - {"ATTENDEE", "ORGANIZER", "SEQUENCE"}:
                raise ValueError("a line of it is broken")
            start: Any = event["DTSTART"]
            has_unknown_zone |= "TZID" in start.params and getattr(start.dt, "tzinfo", UTC) is None
            _include_last_day(event)
        around = (clock.moment(at) for at in (max(0, window.start - clock.DAY), window.end + clock.DAY))
        for event in recurring_ical_events.of(calendar).between(*around):
            meeting = self._meeting(event, series)
            if meeting and window.overlaps(meeting.start, meeting.end):
                declined = any(_has_declined(guest) for guest in _all_values(event, "ATTENDEE"))
                yield Occurrence(meeting, declined, has_unknown_zone)

    def _meeting(self, event: Any, series: Series) -> Meeting | None:
        """Return the meeting that an instance stands for.

        Return None if it is all-day, free, cancelled or declined by the user, or has no length.
        """

        def upper_value(name: str) -> str:
            return str(event.get(name, "")).strip().upper()

        title = " ".join(str(event.get("SUMMARY", "")).split())
        start, end = event["DTSTART"].dt, event["DTEND"].dt
        is_all_day = not isinstance(start, datetime) or upper_value("X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE"
        is_free = upper_value("TRANSP") == "TRANSPARENT" or upper_value("X-MICROSOFT-CDO-BUSYSTATUS") in (
            "FREE",
            "OOF",
        )
        is_cancelled = (
            self._is_cancellation or upper_value("STATUS") == "CANCELLED" or re.match(_CALLED_OFF, title)
        )
        attendees = _all_values(event, "ATTENDEE")
        is_declined = any(_address(guest) in self._emails and _has_declined(guest) for guest in attendees)
        if is_all_day or is_free or is_cancelled or is_declined:
            return None
        starts_at, ends_at = self._instant(start), self._instant(end)
        if not 0 < ends_at - starts_at < clock.DAY:
            return None
        guests = set(map(_address, [*attendees, *_all_values(event, "ORGANIZER")])) - self._emails - {""}
        return Meeting(
            start=starts_at,
            end=ends_at,
            id=self._meeting_id(event, series),
            uid=series.uid,
            text=title,
            guests=tuple(sorted(guests)),
            changed=series.changed,
        )

    def _meeting_id(self, event: Any, series: Series) -> str:
        """Return the series' UID, with the instance's original start if the series repeats."""
        if series.is_single:
            return series.uid
        return f"{series.uid}/{clock.iso(self._instant(event['RECURRENCE-ID'].dt))}"

    def _instant(self, when: date) -> int:
        """Convert a time to an instant. A date stands for its midnight, and a time with no zone is in the user's."""
        moment = when if isinstance(when, datetime) else datetime.combine(when, time())
        return clock.instant(moment if moment.tzinfo else moment.replace(tzinfo=self._zone))


def _include_last_day(event: Any) -> None:
    """Move an UNTIL that is a date to the end of that day, as the library would end the series at its start."""
    start = event["DTSTART"].dt
    for rule in _all_values(event, "RRULE"):
        if isinstance(start, datetime) and type(until := rule.get("UNTIL", [None])[0]) is date:
            end = datetime.combine(until, time(23, 59, 59), start.tzinfo)
            rule["UNTIL"] = [end.astimezone(UTC) if end.tzinfo else end]


def _all_values(event: Any, name: str) -> list[Any]:
    """Return a property's values as a list, which the library does only if there are several."""
    value = event.get(name, [])
    return value if isinstance(value, list) else [value]


def _address(guest: Any) -> str:
    """Return a guest's email address in folded case, or "" if it has none."""
    value = str(guest).casefold()
    if "@" in value:
        return value.removeprefix("mailto:")
    # Apple writes an id of its own, with the address beside it.
    return str(guest.params.get("EMAIL", "")).casefold()


def _has_declined(guest: Any) -> bool:
    return str(guest.params.get("PARTSTAT", "")).upper() == "DECLINED"
