"""Picks the days of a stand-up."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from worklog import clock, ranges
from worklog.ranges import Range
from worklog.report import Day, Report, report
from worklog.timeline.build import Timeline

# Most mornings the first look is enough; a holiday needs a longer one.
_DAYS_BACK = (4, 28, 120, 400)


class Standup(NamedTuple):
    report: Report
    days: list[Day]
    today: date


def standup(when: Range, timeline_of: Callable[[Range], Timeline], look_back: bool) -> Standup:
    """With `look_back`, the range's last day and the last one before it with any work; else the range's days."""
    today, last = clock.local_date(clock.now(), when.tz), ranges.dates(when)[1]
    if not look_back:
        found = report(timeline_of(when))
        worked = [day for day in found.days if day.seconds or _has_work(day)]
        return Standup(found, worked or [Day(last)], today)
    for days_back in _DAYS_BACK:
        found = report(timeline_of(ranges.of_days(last - timedelta(days=days_back), last, when.tz)))
        if earlier := [day.date for day in found.days if day.date < last and _has_work(day)]:
            break
    # Asked again for just those days, so that no name or warning depends on older ones.
    first = earlier[-1] if earlier else last
    found = report(timeline_of(ranges.of_days(first, last, when.tz)))
    days = {day.date: day for day in found.days}
    return Standup(found, [days.get(day, Day(day)) for day in dict.fromkeys((first, last))], today)


def _has_work(day: Day) -> bool:
    return any(entry.work or (entry.seconds and entry.commands) for entry in day.projects)
