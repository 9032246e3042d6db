"""From a row's dates and times to its start and end. Doubt raises ValueError with the remedy."""

from contextlib import suppress
from datetime import date, timedelta, tzinfo

from worklog.manual.cells import DateHabits, has_meridiem, parse_date, parse_instant, time_of_day
from worklog.manual.table import Row

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
# A time in the wrong half of the day makes a row longer by just this much.
_HALF_A_DAY = timedelta(hours=12)


def span(row: Row, zone: tzinfo, habits: DateHabits) -> tuple[int, int]:
    day = parse_date(row.get("date"), habits)
    stated = parse_date(row.get("enddate"), habits) if row.get("enddate") else None
    start = parse_instant(day, row.get("start"), zone)
    last_day = stated if stated and stated != day else _last_day(row, day, start, zone)
    end = parse_instant(last_day, row.get("end"), zone)
    if end <= start:
        raise ValueError("it ends when it starts, or before. Correct one of the times")
    on_the_clock = last_day - day + time_of_day(row.get("end")) - time_of_day(row.get("start"))
    if on_the_clock > _HALF_A_DAY:
        _require_meant(row, runs_on=last_day > day, has_end_date=stated == last_day)
    return start, end


def _last_day(row: Row, day: date, start: int, zone: tzinfo) -> date:
    if time_of_day(row.get("end")) >= time_of_day(row.get("start")):
        return day
    # When the clocks go back, a later time can read as an earlier one.
    with suppress(ValueError):
        if parse_instant(day, row.get("end"), zone) > start:
            return day
    return day + _DAY


def _require_meant(row: Row, *, runs_on: bool, has_end_date: bool) -> None:
    """Refuses a row of over 12 hours that a slip with the 12-hour clock would explain."""
    times = [row.get("start"), row.get("end")]
    with_meridiem = [time_of_day(cell) for cell in times if has_meridiem(cell)]
    without = [time_of_day(cell) for cell in times if not has_meridiem(cell)]
    if with_meridiem and any(_HOUR <= time < _HALF_A_DAY + _HOUR for time in without):
        raise ValueError("only one of its times has AM or PM, which makes it over 12 hours. Add it to both")
    if has_end_date:
        return
    if runs_on and time_of_day(row.get("end")):
        raise ValueError(
            "it runs past midnight for over 12 hours. Write an afternoon as in 17:00 or 5:00 PM, "
            "or give the last day in a column `end date`"
        )
    if any(time < _HOUR for time in with_meridiem):
        raise ValueError(
            "12 AM is midnight, which makes it over 12 hours. Write noon as 12:00 PM. "
            "For midnight, write 00:00 or give the last day in a column `end date`"
        )
