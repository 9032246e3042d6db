"""Parses a series (all events of one UID), and spells out what Outlook and Exchange leave unsaid.

Its libraries are slow to import, and are therefore imported on use.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo
from typing import TYPE_CHECKING, Any, NamedTuple

from worklog.sources.calendar import repetition
from worklog.sources.calendar.export import Component, Export
from worklog.sources.calendar.zones import zone_for_display_name

if TYPE_CHECKING:
    from icalendar import Calendar

# A changed instance that has no property of a group takes that group from its series.
_INHERITED = (
    ("SUMMARY",),
    ("ORGANIZER",),
    ("ATTENDEE",),
    ("STATUS", "TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS"),
)
_TIME_IN_ZONE = r'(?i)^((?:DTSTART|DTEND|RECURRENCE-ID|EXDATE|RDATE)(?:;[^:;]*)*?;TZID=)("[^"]*"|[^:;]*)'


class ParsedSeries(NamedTuple):
    calendar: "Calendar"  # with the events of one series
    has_unknown_zone: bool


class SeriesParser:
    """Parses the series of one export.

    It holds the zone of times that have none: the export's own, or else the one that it is given. Making one gives
    the library this export's definitions of zones, in place of any earlier export's.
    """

    def __init__(self, export: Export, zone: tzinfo) -> None:
        import icalendar

        # The library remembers zones by name, and two files can mean two things by `Customized Time Zone`.
        icalendar.timezone.tzp.use(icalendar.timezone.tzp.name)
        for definition in filter(repetition.is_plain_zone, export.zones):
            with suppress(Exception):  # its events then tell of an unknown zone
                icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{definition}\nEND:VCALENDAR\n")
        own_name = _known_zone_name(export.head.values.get("X-WR-TIMEZONE", ""))
        self._own_zone = icalendar.timezone.tzp.timezone(own_name) if own_name else None
        self.zone: tzinfo = self._own_zone or zone

    def parse(self, parts: list[Component], main: Component | None, *, last_year: int) -> ParsedSeries:
        """Parse some events of a series. Raises ValueError, or whatever the library raises, if it is broken.

        `main` is the event whose instances they change. If it is not among them, it only fills in what they lack.
        """
        import icalendar

        instances = [part for part in parts if part.is_instance]
        lines = _event_lines(main.lines) if main else []
        for part in instances:
            lines += _event_lines([*part.lines, *_inherited_lines(part, main)])
        text = "\r\n".join(["BEGIN:VCALENDAR", *lines, "END:VCALENDAR", ""])
        calendar: Any = icalendar.Calendar.from_ical(text.encode(errors="replace"))
        events, has_unknown_zone = list(calendar.subcomponents), False
        for event in events:
            if {name for name, _ in event.errors} - {"ATTENDEE", "ORGANIZER", "SEQUENCE"}:
                raise ValueError("a line of it is broken")
            start = event.get("DTSTART")
            has_unknown_zone |= bool(start and "TZID" in start.params and _is_floating(start.dt))
        if main:
            self._mend_series(events[0], last_year)
        for event in events[bool(main) :]:
            self._mend_instance(event, events[0] if main else None)
        if main and main not in parts:
            del calendar.subcomponents[0]
        return ParsedSeries(calendar, has_unknown_zone)

    def _mend_series(self, event: Any, last_year: int) -> None:
        """Give the main event's times their zones, and leave it only the rules that the library can follow."""
        self._set_zones(event)
        start = event["DTSTART"].dt
        rules = all_values(event, "RRULE")
        for rule in rules:
            repetition.require_bounded(rule, start, last_year)
            if isinstance(start, datetime) and "UNTIL" in rule:
                rule["UNTIL"] = [_end_of_series(rule["UNTIL"][0], start)]
        event.pop("RRULE", None)
        for rule in rules:
            if repetition.ever_repeats(rule, start):
                event.add("RRULE", rule)
        left_out = [value.dt for values in all_values(event, "EXDATE") for value in values.dts]
        event.pop("EXDATE", None)
        for when in left_out:
            event.add("EXDATE", [_instance_named(when, event)])

    def _mend_instance(self, event: Any, main: Any) -> None:
        """Make a changed instance name its original start exactly, and give it the times that it does not repeat."""
        original = event["RECURRENCE-ID"]
        original.dt = _instance_named(original.dt, main) if main else self._zoned(original.dt)
        if "DTSTART" not in event:
            event.add("DTSTART", original.dt)
        self._set_zones(event)
        repetition.require_plausible(original.dt)
        repetition.require_plausible(event["DTSTART"].dt)
        if main and "DTEND" not in event and "DURATION" not in event:
            event.add("DURATION", main.duration)

    def _set_zones(self, event: Any) -> None:
        """Give an event's start its zone if it has none, and its end the zone of its start."""
        start, end = event["DTSTART"], event.get("DTEND")
        start.dt = self._zoned(start.dt)
        if end and isinstance(start.dt, datetime) and _is_floating(end.dt):
            end.dt = end.dt.replace(tzinfo=start.dt.tzinfo)
        # Google writes UTC, but means a series to keep its time of day in the calendar's zone.
        if self._own_zone and isinstance(start.dt, datetime) and start.dt.tzname() == "UTC":
            start.dt = start.dt.astimezone(self._own_zone)

    def _zoned(self, when: Any) -> Any:
        return when.replace(tzinfo=self.zone) if _is_floating(when) else when


def all_values(event: Any, name: str) -> list[Any]:
    """Return a property's values as a list, which the library does only if there are several."""
    value = event.get(name, [])
    return value if isinstance(value, list) else [value]


def _inherited_lines(instance: Component, main: Component | None) -> list[str]:
    """Return the lines of the main event that a changed instance does not repeat. It is private if either is."""
    if not main:
        return []
    lacking = [name for group in _INHERITED if not any(map(instance.values.get, group)) for name in group]
    return main.lines_of("CLASS", *lacking)


def _event_lines(lines: list[str]) -> list[str]:
    """Return an event's lines as the library needs them."""
    mended = []
    for line in lines:
        if re.match(r"(?i)RRULE[:;]", line):
            line = re.sub(r"\s|;\s*$", "", line)
        if not re.match(r"(?i)(?:UID|DTSTAMP|LAST-MODIFIED)[:;]|[^:]*:$", line):
            mended.append(re.sub(_TIME_IN_ZONE, _with_known_zone, line))
    return ["BEGIN:VEVENT", "UID:one", *mended, "END:VEVENT"]


def _with_known_zone(match: re.Match[str]) -> str:
    name = _known_zone_name(match[2].strip('"'))
    return f'{match[1]}"{name}"' if name else match[0]


def _known_zone_name(name: str) -> str | None:
    """Return a name by which the library knows this zone, or None."""
    from icalendar.timezone import tzp

    with suppress(OSError, ValueError):  # the name is tried as a file's
        if not name or tzp.timezone(name):
            return name or None
    return zone_for_display_name(name)


def _is_floating(when: date) -> bool:
    return isinstance(when, datetime) and when.tzinfo is None


def _end_of_series(until: date, start: datetime) -> datetime:
    """Return a rule's UNTIL in UTC. One with no zone is in that of the start, and a date includes its whole day."""
    end = until if isinstance(until, datetime) else datetime.combine(until, time(23, 59, 59))
    if end.year == date.max.year:  # "never", which some zones cannot convert
        return datetime(end.year, 1, 1, tzinfo=UTC)
    return end.replace(tzinfo=end.tzinfo or start.tzinfo).astimezone(UTC)


def _instance_named(when: date, main: Any) -> date:
    """Return the original start of the instance that a RECURRENCE-ID or an EXDATE names.

    Exchange can name an instance by its day alone, or by that day's midnight.
    """
    start = main["DTSTART"].dt
    if not isinstance(start, datetime) or any("BYHOUR" in rule for rule in all_values(main, "RRULE")):
        return when
    if not isinstance(when, datetime):
        return when if "RDATE" in main else datetime.combine(when, start.timetz())
    local = when.astimezone(start.tzinfo) if when.tzinfo else when
    if local.time() != start.time() and "RDATE" not in main:
        for spelling in (local, when):
            if spelling.time() == time():
                return datetime.combine(spelling.date(), start.timetz())
    return when
