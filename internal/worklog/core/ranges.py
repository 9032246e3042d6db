"""Time zones, and the ranges that people type."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from worklog.core import clock
from worklog.core.errors import UsageError

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_EXAMPLES = "today, yesterday, last-friday, last-week, this-month, 7d, 36h, 2026-W40, 2026-09 or 2026-09-29"
_FIRST_DAY, _LAST_DAY = date(1970, 1, 1), date(2200, 1, 1)


def machine_zone() -> ZoneInfo:
    """Return this machine's time zone: the one that `TZ` names, or else the system's."""
    import os
    import warnings

    try:
        if name := os.environ.get("TZ", "").lstrip(":"):
            return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        pass
    import tzlocal

    try:
        with warnings.catch_warnings(action="ignore"):
            return tzlocal.get_localzone()
    except (KeyError, ValueError, OSError) as error:
        raise UsageError(
            "this machine's time zone has no known name. "
            "Set `timezone` in the settings, or TZ, to a name such as Europe/Berlin."
        ) from error


def zone_named(name: str | None) -> ZoneInfo:
    """Look up a time zone in any letter case; None gives the machine's. An unknown name is a UsageError."""
    if name is None:
        return machine_zone()
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        pass
    from difflib import get_close_matches

    by_folded_name = {zone.casefold(): zone for zone in available_timezones()}
    if name.casefold() in by_folded_name:
        return ZoneInfo(by_folded_name[name.casefold()])
    # Suggestions also go by the city alone.
    by_folded_name |= {zone.rpartition("/")[2].casefold(): zone for zone in sorted(by_folded_name.values())}
    close = get_close_matches(name.casefold(), by_folded_name, n=1, cutoff=0.75)
    remedy = (
        f"Did you mean '{by_folded_name[close[0]]}'?" if close else "Use a name such as Europe/Berlin or UTC."
    )
    raise UsageError(f"unknown time zone '{name}'. {remedy}")


def start_of_day(value: object) -> time:
    """Parse the time at which days start, such as `04:00`.

    It must be on a quarter of an hour, as the ledger keeps the extent of a session no more finely.
    """
    match = re.fullmatch(r"([01]?\d|2[0-3]):(00|15|30|45)(?::00)?", str(value).strip())
    if not match:
        raise UsageError(f"a day cannot start at '{value}'. Give a quarter of an hour, as in \"04:00\".")
    return time(int(match[1]), int(match[2]))


def weekday_named(value: object) -> str:
    """Parse a weekday's name or its first three letters, and return the full name in lower case."""
    word = str(value).strip().lower()
    for name in _WEEKDAYS:
        if word in (name, name[:3]):
            return name
    raise UsageError(f"'{value}' is no day of the week. Write it as in \"sunday\".")


@dataclass(frozen=True, slots=True)
class Range:
    """The time from `start` up to, but not including, `end`; both are in UTC.

    `tz` and `day_start` decide where its days begin.
    """

    start: datetime
    end: datetime
    tz: ZoneInfo
    day_start: time = clock.MIDNIGHT

    @classmethod
    def parse(
        cls,
        since: str | None = None,
        until: str | None = None,
        tz: str | None = None,
        *,
        period: str | None = None,
        now: datetime | None = None,
        day_start: time | str = clock.MIDNIGHT,
        week_start: str = "monday",
    ) -> "Range":
        """Make a range from dates or periods as people type them, such as `last-week` or `2026-09-29`.

        The range runs from the start of `since` to the end of `until`; both default to today. `period` sets both.
        """
        if period is not None:
            if since is not None or until is not None:
                raise UsageError("--period sets both ends of the range. Leave out --since and --until.")
            since = until = period
        since, until = "today" if since is None else since, "today" if until is None else until
        zone, starts_at = zone_named(tz), start_of_day(day_start)
        present = (now or datetime.now(UTC)).astimezone(zone)
        days, first_weekday = clock.LocalDays(zone, starts_at), _WEEKDAYS.index(weekday_named(week_start))
        start, _ = _parse_period(since, present, days, first_weekday)
        _, end = _parse_period(until, present, days, first_weekday)
        if period is not None and start == end and _parse_length(period.strip().lower()):
            end = clock.instant(present)  # as a period, `7d` lasts until now
        if period is not None and start == end:
            raise UsageError(f"'{period}' is an instant, and no period. Use it with --since or --until.")
        if start >= end:
            raise UsageError(
                f"the range is empty: '{since}' does not start before '{until}' ends. "
                "Give an earlier --since or a later --until; each defaults to today."
            )
        return cls(clock.moment(start), clock.moment(end), zone, starts_at)


def bounds(when: Range) -> tuple[int, int]:
    """Return the range's start and end as instants."""
    return clock.instant(when.start), clock.instant(when.end)


def in_seconds(when: Range) -> tuple[clock.Seconds, clock.Seconds]:
    """Return the range's start and end in whole seconds, as counted time has them."""
    start, end = bounds(when)
    return start // clock.SECOND, end // clock.SECOND


def local_days(when: Range) -> clock.LocalDays:
    """Return what cuts time into days by the range's zone and start of day."""
    return clock.LocalDays(when.tz, when.day_start)


def dates(when: Range) -> tuple[date, date]:
    """Return the first and the last day that the range touches."""
    start, end = bounds(when)
    return local_days(when).date_of(start), local_days(when).date_of(end - 1)


def between(start: int, end: int, like: Range) -> Range:
    """Return the range between two instants, with the zone and start of day of `like`."""
    return replace(like, start=clock.moment(start), end=clock.moment(end))


def of_days(first: date, last: date, like: Range) -> Range:
    """Return the range of whole days from `first` through `last`, with the zone and start of day of `like`."""
    return between(local_days(like).start_of(first), local_days(like).end_of(last), like)


def is_whole_days(when: Range) -> bool:
    return when == of_days(*dates(when), when)


def all_time(like: Range) -> Range:
    """Return the widest range, with the zone and start of day of `like`."""
    return between(0, local_days(like).end_of(_LAST_DAY), like)


def _parse_period(
    value: str, present: datetime, days: clock.LocalDays, first_weekday: int
) -> tuple[int, int]:
    """Return the start and end of a typed date or period. For a time, or a length ago, the two are equal."""
    text, zone = value.strip().lower(), present.tzinfo or UTC
    if re.fullmatch(r"\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}", text):
        raise UsageError(f"the date '{value}' is ambiguous. Write the year first, as in 2026-09-29.")
    try:
        if (length := _parse_length(text)) is not None:
            at = max(0, _go_back(present, *length))
            return at, at
        if named_days := _parse_days(text, days.date_of(clock.instant(present)), first_weekday):
            first, last = (min(max(day, _FIRST_DAY), _LAST_DAY) for day in named_days)
            return days.start_of(first), days.end_of(last)
        if not re.match(r"\d{4}-?\d\d-?\d\d[t ]\d", text):
            raise ValueError
        given = datetime.fromisoformat(text.upper())
        at = min(max(clock.instant(given.replace(tzinfo=given.tzinfo or zone)), 0), clock.LATEST)
    except (ValueError, OverflowError):
        raise UsageError(f"'{value}' is not a date or a period. Try {_EXAMPLES}.") from None
    return at, at


def _parse_length(text: str) -> tuple[int, str] | None:
    """Split a length such as `36h` into its count and unit; return None for other text."""
    match = re.fullmatch(r"(\d{1,7})([mhdw])", text)
    return (int(match[1]), match[2]) if match else None


def _go_back(present: datetime, count: int, unit: str) -> int:
    """Return the instant that lies `count` units before the present."""
    size = {"m": clock.MINUTE, "h": clock.HOUR, "d": clock.DAY, "w": 7 * clock.DAY}[unit]
    return clock.instant(present.replace(microsecond=0)) - count * size


def _parse_days(text: str, today: date, first_weekday: int) -> tuple[date, date] | None:
    """Return the first and last day of the day, week, month or year that the text names, or None."""

    def ago(days: int) -> date:
        return today - timedelta(days=days)

    weekday = today.weekday()
    since_workday = {"monday": 3, "sunday": 2}.get(_WEEKDAYS[weekday], 1)
    days_back = {"today": 0, "yesterday": 1, "last-workday": since_workday}
    for number, name in enumerate(_WEEKDAYS):
        days_back[name] = days_back[name[:3]] = (weekday - number) % 7
        days_back[f"last-{name}"] = days_back[f"last-{name[:3]}"] = days_back[name] or 7
    word = re.sub(r"[ _]", "-", text)
    if word in days_back:
        return ago(days_back[word]), ago(days_back[word])
    if word in ("this-week", "last-week"):
        return _week_of(ago(7) if word == "last-week" else today, first_weekday)
    if match := re.fullmatch(r"(\d{4})-?w(\d{1,2})", word):
        # ISO numbers a week by its Thursday, which serves whatever day it starts on.
        return _week_of(date.fromisocalendar(int(match[1]), int(match[2]), 4), first_weekday)
    if word in ("this-year", "last-year"):
        year = today.year - 1 if word == "last-year" else today.year
        return date(year, 1, 1), date(year, 12, 31)
    if word in ("this-month", "last-month"):
        return month_of(ago(today.day) if word == "last-month" else today)
    if match := re.fullmatch(r"(\d{4})[-/](\d{1,2})(?:[-/](\d{1,2}))?", text):
        day = date(int(match[1]), int(match[2]), int(match[3] or 1))
        return (day, day) if match[3] else month_of(min(day, _LAST_DAY))
    return None


def week_of(day: date, week_start: str) -> tuple[date, date]:
    """Return the first and last day of the week that holds `day`, for weeks that start on the named weekday."""
    return _week_of(day, _WEEKDAYS.index(week_start))


def _week_of(day: date, first_weekday: int) -> tuple[date, date]:
    """Return the first and last day of the week that holds `day`."""
    first = day - timedelta(days=(day.weekday() - first_weekday) % 7)
    return first, first + timedelta(days=6)


def month_of(day: date) -> tuple[date, date]:
    """Return the first and last day of the month that holds `day`."""
    following = (day.replace(day=28) + timedelta(days=4)).replace(day=1)
    return day.replace(day=1), following - timedelta(days=1)
