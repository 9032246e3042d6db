"""Days, times and counts in words. They are English in every locale."""

import re
from datetime import date, tzinfo

from worklog.core import clock, ranges
from worklog.core.ranges import Range

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def day_name(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()]} {day.day} {month_name(day)}"


def month_name(day: date) -> str:
    return f"{_MONTHS[day.month - 1]} {day.year}"


def range_name(when: Range, with_weekdays: bool = True) -> str:
    (first, last), (start, end) = ranges.dates(when), ranges.bounds(when)
    local_days = ranges.local_days(when)
    since = day_name(first) if start == local_days.start_of(first) else _instant_name(start, when.tz)
    until = day_name(last) if end == local_days.end_of(last) else _instant_name(end, when.tz)
    if not with_weekdays:
        since, until = (name.partition(" ")[2] for name in (since, until))
    return since if since == until else f"{since} to {until}"


def _instant_name(at: int, zone: tzinfo) -> str:
    return f"{day_name(clock.local_date(at, zone))} {time_of_day(at, zone)}"


def time_of_day(at: int, zone: tzinfo, seconds: bool = False) -> str:
    return clock.moment(at, zone).time().isoformat("seconds" if seconds else "minutes")


def nearest_minutes(seconds: int) -> int:
    return (seconds + 30) // 60


def duration(seconds: int) -> str:
    return in_minutes(nearest_minutes(seconds))


def in_minutes(minutes: int) -> str:
    return f"{minutes // 60}h {minutes % 60:02}m" if minutes >= 60 else f"{minutes}m"


def stopwatch(seconds: int, with_seconds: bool = True) -> str:
    text = f"{seconds // 3600}:{seconds // 60 % 60:02}"
    return f"{text}:{seconds % 60:02}" if with_seconds else text


def short_id(id: str) -> str:
    """Ids that were made in the same minute share their start."""
    return id[-8:]


def mentions(text: str, ticket: str) -> bool:
    """ACME-12 is no mention of ACME-1."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(ticket)}(?![^\W_])", text))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(count: int) -> str:
    """Of a file, from its bytes."""
    return f"{count / 1e6:.1f} MB" if count >= 1_000_000 else f"{round(count / 1000)} kB"
