"""Decides where the review page opens."""

from datetime import date, timedelta
from typing import Literal

from msgspec import Struct

from worklog.core import ranges
from worklog.core.ranges import Range
from worklog.settings.job import Job
from worklog.settings.schema import client_names

LONGEST_PERIOD = timedelta(days=365)  # from its first day to its last


class Start(Struct, frozen=True, kw_only=True):
    view: Literal["calendar", "setup"]
    today: date
    day: date  # whose week the calendar shows
    first: date  # with `last`, the days that the month's view shows
    last: date


def start_at(when: Range, job: Job) -> Start:
    """Open on the range's first week. A range of over a week is also the period to close, in place of a month."""
    first, last = ranges.dates(when)
    is_period = timedelta(days=7) <= last - first <= LONGEST_PERIOD
    period = (first, last) if is_period else ranges.month_of(first)
    return Start(
        view="calendar" if client_names(job.settings) else "setup",
        today=ranges.local_days(when).date_of(job.clock()),
        day=first,
        first=period[0],
        last=period[1],
    )
