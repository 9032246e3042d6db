"""Finds the instants of the times in the page's form: seconds if they were dragged to, and text if typed."""

from contextlib import suppress
from datetime import date, timedelta

from msgspec import UNSET, UnsetType

from worklog.core import clock, ranges
from worklog.core.clock import SECOND
from worklog.core.errors import UsageError
from worklog.core.ranges import Range
from worklog.manual.cells import DateHabits, TimeCells, parse_start_and_end, time_of_day
from worklog.manual.spelling import time_cell
from worklog.model.activity import ManualEntry
from worklog.operations.review.requests import Time


def on_day(day: date, start: Time, end: Time, like: Range) -> tuple[int, int]:
    """Return the instants of a start on `day` and an end. Typed ones are read as a row of the manual file is."""
    if isinstance(start, int) and isinstance(end, int):
        return start * SECOND, end * SECOND
    start, end = (
        time_cell(clock.moment(at * SECOND, like.tz)) if isinstance(at, int) else at for at in (start, end)
    )
    try:
        is_after_midnight = time_of_day(start) < time_of_day(f"{like.day_start:%H:%M}")
        cells = TimeCells(str(day + timedelta(days=is_after_midnight)), start, end)
        return parse_start_and_end(cells, like.tz, DateHabits(None, day.year))
    except (ValueError, OverflowError) as error:
        # The form has no column for a last day.
        raise UsageError(f"{str(error).partition(', or give the last day')[0]}.") from None


def of_row(row: ManualEntry, start: Time | UnsetType, end: Time | UnsetType, like: Range) -> tuple[int, int]:
    """Return a row's new start and end. One that is unset stays, so 23:30 for a row from 00:05 is the night before."""
    local_days = ranges.local_days(like)
    day = local_days.date_of(row.start)
    times = row.start // SECOND if start is UNSET else start, row.end // SECOND if end is UNSET else end
    is_on_one_day = local_days.date_of(row.end - 1) == day
    if start is not UNSET and end is not UNSET and is_on_one_day:
        return on_day(day, *times, like)
    readings = []
    for offset in (-1, 0, 1):
        with suppress(UsageError):
            first, last = on_day(day + timedelta(days=offset), *times, like)
            if (start is not UNSET or first == row.start) and (end is not UNSET or last == row.end):
                readings.append((first, last))
    if not readings:
        on_day(day, *times, like)  # for its error, if it has one
        raise UsageError("those times could be on several days. Give both the start and the end.")
    return min(readings, key=lambda times: abs(times[0] - row.start) + abs(times[1] - row.end))
