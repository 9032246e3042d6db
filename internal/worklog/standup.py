"""Picks the days of a stand-up."""

from datetime import timedelta

from worklog import ranges
from worklog.job import Job
from worklog.ranges import Range
from worklog.reports import report
from worklog.results.report import Day, Standup

# Most mornings the first look is enough; a holiday needs a longer one.
_DAYS_BACK = (4, 28, 120, 400)


def standup(when: Range, job: Job, look_back: bool) -> Standup:
    """With `look_back`, the range's last day and the last one before it with any work; else the range's days."""
    today, last = ranges.calendar(when).date_of(job.clock()), ranges.dates(when)[1]
    if not look_back:
        asked = report(when, job)
        worked = [day for day in asked.days if day.seconds or _has_work(day)]
        return Standup(worked or [Day(last)], today, asked.notices)
    for days_back in _DAYS_BACK:
        recent = report(ranges.of_days(last - timedelta(days=days_back), last, when), job)
        if earlier := [day.date for day in recent.days if day.date < last and _has_work(day)]:
            break
    # Asked again for just those days, so that no name or warning depends on older ones.
    first = earlier[-1] if earlier else last
    exact = report(ranges.of_days(first, last, when), job)
    days = {day.date: day for day in exact.days}
    return Standup([days.get(day, Day(day)) for day in dict.fromkeys((first, last))], today, exact.notices)


def _has_work(day: Day) -> bool:
    return any(own.work or (own.seconds and own.commands) for own in day.projects)
