"""Dates, times and switches as people and spreadsheets write them. Doubt raises ValueError with the remedy."""

import re
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from worklog.core import clock

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAY = r"\b(?:mon|tue|tues|wed|wednes|thu|thur|thurs|fri|sat|satur|sun)(?:day)?\b"
_MIDNIGHT_SUFFIX = r"[ t]+(?:0?0:00(?::00(?:\.0+)?)?z?|12:00(?::00)? ?am)$"
_CLOCK = r"(\d{1,2})(?:[:.h](\d\d)(?::(\d\d)(?:[.,]\d+)?)?)?\s*(?:([ap])\.?\s?m?\.?|uhr|h)?"
_WITH_OFFSET = r"(.+?)([+-]\d\d:\d\d)"
_SPREADSHEET_EPOCH = date(1899, 12, 30)
# With the words that spreadsheets in some other languages save for a tick box.
SWITCHES = {
    **dict.fromkeys(
        ("yes", "y", "true", "1", "billable", "ja", "wahr", "oui", "vrai", "sí", "verdadero"), True
    ),
    **dict.fromkeys(("no", "n", "false", "0", "not billable", "non-billable", "nonbillable"), False),
    **dict.fromkeys(("nein", "falsch", "non", "faux", "falso"), False),
}


class DateHabits(NamedTuple):
    """What settles a date that could be read in several ways."""

    order: str | None
    this_year: int


def parse_date(cell: str, habits: DateHabits) -> date:
    order = habits.order
    text = re.sub(_MIDNIGHT_SUFFIX, "", cell.strip().lower())
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\bof\b|" + _WEEKDAY, " ", text)
    parts = re.findall(r"[0-9]+|[a-z]+", text) if re.fullmatch(r"[0-9a-z\s,./年月日-]+", text) else []
    readings = {day for day in (_date(*triple) for triple in _triples(parts, order)) if day}
    if len(parts) == 1 and re.fullmatch(r"[3-6][0-9]{4}", parts[0]):
        readings = {_SPREADSHEET_EPOCH + timedelta(days=int(parts[0]))}
    if not order and re.fullmatch(r"\d\d-\d\d-\d\d", text.strip()):
        readings |= set(filter(None, [_date(*parts)]))  # written so, the year is as often first
    if not re.search(r"[0-9]{4}", text):
        # 26/09/29 is not 2029: a date so far ahead was more likely written with its year first.
        readings = {day for day in readings if day.year <= habits.this_year + 1}
    if len(readings) > 1:
        options = " or ".join(map(str, sorted(readings)))
        raise ValueError(
            f"the date '{cell}' is ambiguous ({options}). Write it so, or set sources.manual.date_order"
        )
    if not readings:
        raise ValueError(f"'{cell}' is not a date. Write it as in 2026-09-29")
    return readings.pop()


def _triples(parts: list[str], order: str | None) -> list[tuple[str, str, str]]:
    """Each year, month and day that the parts could be."""
    if len(parts) == 1 and len(parts[0]) == 8:
        return [(parts[0][:4], parts[0][4:6], parts[0][6:])]
    if len(parts) != 3:
        return []
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        return [(first, second, third)]
    if first.isalpha():
        return [(third, first, second)]
    if second.isalpha():
        return [(third, second, first)]
    orders = {"day-first": (third, second, first), "month-first": (third, first, second)}
    return [orders[order]] if order else list(orders.values())


def _date(year: str, month: str, day: str) -> date | None:
    named = [number for number, name in enumerate(_MONTHS, 1) if len(month) >= 3 and name.startswith(month)]
    try:
        found = date(int(year) + (2000 if len(year) == 2 else 0), named[0] if named else int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return found if 1971 <= found.year < 2200 else None


def parse_billable(cell: str) -> bool | None:
    if cell and cell.casefold() not in SWITCHES:
        raise ValueError(f"'{cell}' does not say whether it is billable. Write yes or no, or nothing")
    return SWITCHES.get(cell.casefold())


def has_meridiem(cell: str) -> bool:
    return bool(re.search(r"[ap]", cell.lower()))


def parse_instant(day: date, cell: str, zone: tzinfo) -> int:
    """An offset, as in 02:30+01:00, picks between the two times of a night when the clocks go back."""
    found = re.fullmatch(_WITH_OFFSET, cell.strip())
    wall = datetime.combine(day, time(), zone) + time_of_day(cell)
    for reading in (wall, wall.replace(fold=1)):
        if wall.time() != time() and clock.moment(clock.instant(reading), zone).time() != wall.time():
            raise ValueError(f"the clocks skipped '{cell}' that night. Correct the time")
        if not found or reading.isoformat().endswith(found[2]):
            return clock.instant(reading)
    raise ValueError(f"'{cell}' is not a time of day in {zone}. Write it as in 09:30")


def time_of_day(cell: str) -> timedelta:
    """The time of day on the clock; 24:00 is the day's end."""
    if with_offset := re.fullmatch(_WITH_OFFSET, cell.strip()):
        cell = with_offset[1]
    found = re.fullmatch(_CLOCK, cell.strip().lower(), re.ASCII) or re.fullmatch(
        _CLOCK, " ".join(cell.lower().split())
    )
    if found and (found[2] or found[4]):
        hour, minute, second = (int(part or 0) for part in found.groups()[:3])
        on_the_dial = 1 <= hour <= 12 if found[4] else hour < 24 or (hour, minute, second) == (24, 0, 0)
        if found[4]:
            hour = hour % 12 + (12 if found[4] == "p" else 0)
        # 9.50 is half past nine to some, and ten to ten to others.
        decimal = re.fullmatch(r"\d+\.(?!00)\d\d", cell.strip())
        if on_the_dial and minute < 60 and second < 60 and not decimal:
            return timedelta(hours=hour, minutes=minute, seconds=second)
    raise ValueError(f"'{cell}' is not a time of day. Write it as in 09:30 or 9:30 AM")
