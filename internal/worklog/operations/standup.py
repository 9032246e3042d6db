"""Picks the days of a stand-up."""

from datetime import date, timedelta

from worklog.core import clock, ranges
from worklog.core.ranges import Range
from worklog.job import Job
from worklog.operations.report import report
from worklog.results.report import Day, Report
from worklog.results.standup import Standup, standup_day
from worklog.settings.schema import wording

# Most mornings the first look is enough; a holiday needs a longer one.
_DAYS_BACK = (4, 28, 120, 400)
_WEEKEND = 2


def standup(when: Range, job: Job, *, look_back: bool, everything: bool) -> Standup:
    """With `look_back`, from the last earlier workday with work to the range's last day; else the range's days."""
    today, last = ranges.local_days(when).date_of(job.clock()), ranges.dates(when)[1]
    if look_back:
        dates = [*_earlier_days(last, when, job), last]
        # Asked again for just those days, so that no name or warning depends on older ones.
        made = report(ranges.of_days(dates[0], last, when), job)
    else:
        made = report(when, job)
        dates = _days_with_work(made, job) or [last]
    days = {day.date: day for day in made.days}
    said = [standup_day(days.get(each, Day(each)), wording(job.settings), everything) for each in dates]
    return Standup(said, today, made.notices)


def _earlier_days(last: date, like: Range, job: Job) -> list[date]:
    """The last workday with work, and the latest weekend days after it that had any."""
    for days_back in _DAYS_BACK:
        recent = ranges.of_days(last - timedelta(days=days_back), last - timedelta(days=1), like)
        worked = _days_with_work(report(recent, job), job)
        if workdays := list(filter(clock.is_workday, worked)):
            return [workdays[-1], *[day for day in worked if day > workdays[-1]][-_WEEKEND:]]
    return worked[-1:]


def _days_with_work(made: Report, job: Job) -> list[date]:
    """Not those with only the last minutes of a block that began the day before."""
    return [
        day.date
        for day in made.days
        if any(own.work or own.commands for own in day.projects)
        and standup_day(day, wording(job.settings), everything=False).topics
    ]
