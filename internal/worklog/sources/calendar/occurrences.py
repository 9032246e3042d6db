"""Expands a series, and keeps the times at which the user was to meet someone.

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
_TOO_OFTEN = r"(?i)FREQ=(?:SECOND|MINUTE|HOUR)LY|BY(?:SECOND|MINUTE)=\d+,"


class Occurrence(NamedTuple):
    meeting: Meeting
    someone_declined: bool
    has_unknown_zone: bool


class Expander:
    """For one export. `emails` are the user's, in folded case, and `zone` is for times that have none."""

    def __init__(self, export: Export, emails: set[str], zone: tzinfo) -> None:
        import icalendar

        self._emails, self._zone = emails, zone
        self._head = [line for line in export.head.lines if line.upper().startswith("X-WR-TIMEZONE")]
        self._is_cancellation = export.head.values.get("METHOD", "").upper() == "CANCEL"
        # The library remembers zones by name, and two files can mean two things by `Customized Time Zone`.
        icalendar.timezone.tzp.use(icalendar.timezone.tzp.name)
        for text in export.zones:
            with suppress(Exception):  # its events then tell of an unknown zone
                icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{text}\nEND:VCALENDAR\n")

    def instances(self, series: Series, parts: list[Component]) -> list[str]:
        """The ids of a partial series, wherever they were moved and whether or not they take place."""
        return [self._id(event, series) for event in self._calendar(parts).walk("VEVENT")]

    def _calendar(self, parts: list[Component]) -> Any:
        import icalendar

        if any(re.search(_TOO_OFTEN, part.values.get("RRULE", "")) for part in parts):
            raise ValueError("it repeats more often than meetings do")
        lines = ["BEGIN:VCALENDAR", *self._head]
        for part in parts:
            own = (
                line for line in part.lines if not re.match(r"(?i)(?:UID|DTSTAMP|LAST-MODIFIED)[:;]", line)
            )
            lines += ["BEGIN:VEVENT", "UID:one", *own, "END:VEVENT"]
        return icalendar.Calendar.from_ical(
            "\r\n".join([*lines, "END:VCALENDAR", ""]).encode(errors="replace")
        )

    def occurrences(self, series: Series, parts: list[Component], window: Window) -> Iterator[Occurrence]:
        """Whatever the library raises for a broken series is passed on."""
        import recurring_ical_events

        calendar, has_unknown_zone = self._calendar(parts), False
        for event in calendar.walk("VEVENT"):
            if {name for name, _ in event.errors} - {"ATTENDEE", "ORGANIZER", "SEQUENCE"}:
                raise ValueError("a line of it is broken")
            start: Any = event["DTSTART"]
            has_unknown_zone |= "TZID" in start.params and getattr(start.dt, "tzinfo", UTC) is None
            _through_its_last_day(event)
        around = (clock.moment(at) for at in (max(0, window.start - clock.DAY), window.end + clock.DAY))
        for event in recurring_ical_events.of(calendar).between(*around):
            if (
                (meeting := self._meeting(event, series))
                and meeting.start < window.end
                and meeting.end > window.start
            ):
                declined = any(_has_declined(guest) for guest in _listed(event, "ATTENDEE"))
                yield Occurrence(meeting, declined, has_unknown_zone)

    def _meeting(self, event: Any, series: Series) -> Meeting | None:
        def says(name: str) -> str:
            return str(event.get(name, "")).strip().upper()

        title, start, end = (
            " ".join(str(event.get("SUMMARY", "")).split()),
            event["DTSTART"].dt,
            event["DTEND"].dt,
        )
        is_all_day = not isinstance(start, datetime) or says("X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE"
        is_free = says("TRANSP") == "TRANSPARENT" or says("X-MICROSOFT-CDO-BUSYSTATUS") in ("FREE", "OOF")
        is_cancelled = self._is_cancellation or says("STATUS") == "CANCELLED" or re.match(_CALLED_OFF, title)
        attendees = _listed(event, "ATTENDEE")
        is_declined = any(_address(guest) in self._emails and _has_declined(guest) for guest in attendees)
        if is_all_day or is_free or is_cancelled or is_declined:
            return None
        if not 0 < (last := self._instant(end)) - (first := self._instant(start)) < clock.DAY:
            return None
        guests = set(map(_address, [*attendees, *_listed(event, "ORGANIZER")])) - self._emails - {""}
        return Meeting(
            start=first,
            end=last,
            id=self._id(event, series),
            uid=series.uid,
            text=title,
            guests=tuple(sorted(guests)),
            changed=series.changed,
        )

    def _id(self, event: Any, series: Series) -> str:
        if series.is_single:
            return series.uid
        return f"{series.uid}/{clock.iso(self._instant(event['RECURRENCE-ID'].dt))}"

    def _instant(self, when: date) -> int:
        moment = when if isinstance(when, datetime) else datetime.combine(when, time())
        return clock.instant(moment if moment.tzinfo else moment.replace(tzinfo=self._zone))


def _through_its_last_day(event: Any) -> None:
    """The library ends a series at the start of an UNTIL that is a date."""
    start = event["DTSTART"].dt
    for rule in _listed(event, "RRULE"):
        if isinstance(start, datetime) and type(until := rule.get("UNTIL", [None])[0]) is date:
            end = datetime.combine(until, time(23, 59, 59), start.tzinfo)
            rule["UNTIL"] = [end.astimezone(UTC) if end.tzinfo else end]


def _listed(event: Any, name: str) -> list[Any]:
    value = event.get(name, [])
    return value if isinstance(value, list) else [value]


def _address(guest: Any) -> str:
    """Apple writes an id of its own, with the address beside it."""
    written = str(guest).casefold()
    return (
        written.removeprefix("mailto:") if "@" in written else str(guest.params.get("EMAIL", "")).casefold()
    )


def _has_declined(guest: Any) -> bool:
    return str(guest.params.get("PARTSTAT", "")).upper() == "DECLINED"
