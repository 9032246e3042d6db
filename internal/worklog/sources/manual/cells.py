"""Dates and times as people and spreadsheets write them. Doubt raises ValueError with the remedy."""

import re
from datetime import date, timedelta

from worklog import clock

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAY = r"\b(?:mon|tue|tues|wed|wednes|thu|thur|thurs|fri|sat|satur|sun)(?:day)?\b"
_MIDNIGHT_SUFFIX = r"[ t]+(?:0?0:00(?::00(?:\.0+)?)?z?|12:00(?::00)? ?am)$"
_CLOCK = r"(\d{1,2})(?:[:.h](\d\d)(?::(\d\d)(?:[.,]\d+)?)?)?\s*(?:([ap])\.?\s?m?\.?|uhr|h)?"
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def parse_date(cell: str, order: str | None) -> date:
    text = re.sub(_MIDNIGHT_SUFFIX, "", cell.strip().lower())
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\bof\b|" + _WEEKDAY, " ", text)
    parts = re.findall(r"[0-9]+|[a-z]+", text) if re.fullmatch(r"[0-9a-z\s,./年月日-]+", text) else []
    readings = {day for day in (_date(*triple) for triple in _triples(parts, order)) if day}
    if len(parts) == 1 and re.fullmatch(r"[3-6][0-9]{4}", parts[0]):
        readings = {_SPREADSHEET_EPOCH + timedelta(days=int(parts[0]))}
    # 26/09/29 reads as 2029, but a date so far ahead was more likely written with its year first.
    if not re.search(r"[0-9]{4}", text) and all(
        day.year > clock.moment(clock.now()).year + 1 for day in readings
    ):
        readings = set()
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


def parse_time(cell: str) -> timedelta:
    """The time of day on the clock; 24:00 is the day's end."""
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
