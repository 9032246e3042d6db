"""Lines up days of 23, 24 and 25 hours on one axis of clock times."""

from collections import Counter
from datetime import date
from typing import NamedTuple

from worklog.core import ranges
from worklog.core.clock import MINUTE, SECOND, Seconds
from worklog.core.ranges import Range
from worklog.render.words import time_of_day

_QUARTER = 15 * MINUTE
_Reading = tuple[str, int]  # a time on the clock, and how often the day has had it before


class Axis(NamedTuple):
    """The quarters of an hour that any of some days has, and when each day has them; None where it does not."""

    times: list[str]
    quarters: dict[date, list[Seconds | None]]


def axis_of(days: list[date], like: Range) -> Axis:
    """Return the axis of these days. An hour that one of them has twice stands twice, and is None for the others."""
    by_day = {day: _quarters(day, like) for day in days}
    # The longest day has every reading that the others have.
    readings = max(by_day.values(), key=len)
    return Axis(
        times=[time for time, _ in readings],
        quarters={day: list(map(quarters.get, readings)) for day, quarters in by_day.items()},
    )


def _quarters(day: date, like: Range) -> dict[_Reading, Seconds]:
    local_days = ranges.local_days(like)
    seen: Counter[str] = Counter()
    quarters = {}
    for at in range(local_days.start_of(day), local_days.end_of(day), _QUARTER):
        time = time_of_day(at, like.tz)
        quarters[time, seen[time]] = at // SECOND
        seen[time] += 1
    return quarters
