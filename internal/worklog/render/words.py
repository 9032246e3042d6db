"""Days, times and counts in words. They are English in every locale."""

import re
from datetime import date, tzinfo

from worklog.core import clock, ranges
from worklog.core.notices import Notice, remedy
from worklog.core.ranges import Range

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def day_name(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()]} {day.day} {month_name(day)}"


def month_name(day: date) -> str:
    return f"{_MONTHS[day.month - 1]} {day.year}"


def range_name(when: Range, with_weekdays: bool = True) -> str:
    """Name the range, as in "Mon 21 Sep 2026 to Sun 27 Sep 2026". An end within a day has its time too."""
    (first, last), (start, end) = ranges.dates(when), ranges.bounds(when)
    local_days = ranges.local_days(when)
    since = day_name(first) if start == local_days.start_of(first) else _instant_name(start, when.tz)
    until = day_name(last) if end == local_days.end_of(last) else _instant_name(end, when.tz)
    if not with_weekdays:
        since, until = (name.partition(" ")[2] for name in (since, until))
    return since if since == until else f"{since} to {until}"


def days_name(first: date, last: date) -> str:
    """Name whole days briefly, as in "21–27 Sep 2026" or "28 Sep – 4 Oct 2026"."""
    since, until = f"{first.day} {month_name(first)}", f"{last.day} {month_name(last)}"
    if first == last:
        return until
    if (first.year, first.month) == (last.year, last.month):
        return f"{first.day}–{until}"
    return f"{since.removesuffix(f' {last.year}')} – {until}"


def _instant_name(at: int, zone: tzinfo) -> str:
    return f"{day_name(clock.local_date(at, zone))} {time_of_day(at, zone)}"


def time_of_day(at: int, zone: tzinfo, seconds: bool = False) -> str:
    return clock.moment(at, zone).time().isoformat("seconds" if seconds else "minutes")


def nearest_minutes(seconds: int) -> int:
    return (seconds + 30) // 60


def duration(seconds: int) -> str:
    """Spell seconds to the nearest minute, as in "1h 05m"."""
    return in_minutes(nearest_minutes(seconds))


def in_minutes(minutes: int) -> str:
    """Spell minutes as in "1h 05m" or "45m"."""
    return f"{minutes // 60}h {minutes % 60:02}m" if minutes >= 60 else f"{minutes}m"


def stopwatch(seconds: int, with_seconds: bool = True) -> str:
    """Spell seconds as in "1:05:09", or cut to "1:05"."""
    text = f"{seconds // 3600}:{seconds // 60 % 60:02}"
    return f"{text}:{seconds % 60:02}" if with_seconds else text


def short_id(id: str) -> str:
    """Return the end of an id, since ids that were made in the same minute share their start."""
    return id[-8:]


def mentions(text: str, ticket: str) -> bool:
    """Tell whether the text names the ticket as a whole word: ACME-12 is no mention of ACME-1."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(ticket)}(?![^\W_])", text))


def count(number: int, noun: str) -> str:
    """Return the number with its noun, as in "1 day" or "1,200 days"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(byte_count: int) -> str:
    """Spell a file's size in kB or MB."""
    return f"{byte_count / 1e6:.1f} MB" if byte_count >= 1_000_000 else f"{round(byte_count / 1000)} kB"


def with_remedy(notice: Notice) -> str:
    """Return a notice's message as a sentence, followed by what can be done about it."""
    return f"{notice.message.rstrip('.')}. {remedy(notice)}".rstrip()
