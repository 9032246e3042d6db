"""`standup`: picks the days to speak of, and sums each up."""

from datetime import date, timedelta

from worklog.core import clock, ranges
from worklog.core.ranges import Range
from worklog.operations.report import report
from worklog.results.report import Day, Report
from worklog.results.standup import Standup, standup_day
from worklog.settings.job import Job
from worklog.settings.schema import wording

# Most mornings the first look is enough; a holiday needs a longer one.
_DAYS_BACK = (4, 28, 120, 400)
_WEEKEND_DAYS = 2


def standup(when: Range, job: Job, *, look_back: bool, everything: bool) -> Standup:
    """Return the stand-up for the range's days with work.

    With `look_back`, it runs instead from the last earlier workday with work to the range's last day.
    """
    job = job._replace(hides_private=True)
    today, last = ranges.local_days(when).date_of(job.clock()), ranges.dates(when)[1]
    if look_back:
        dates = [*_earlier_days(last, when, job), last]
        # Asked again for just those days, so that no name or warning depends on older ones.
        days_report = report(ranges.of_days(dates[0], last, when), job)
    else:
        days_report = report(when, job)
        dates = _days_with_work(days_report, job) or [last]
    days = {day.date: day for day in days_report.days}
    summaries = [standup_day(days.get(day, Day(day)), wording(job.settings), everything) for day in dates]
    return Standup(summaries, today, days_report.notices)


def _earlier_days(last: date, like: Range, job: Job) -> list[date]:
    """Return the last workday with work before `last`, and the latest weekend days after it that had any.

    If no workday had any, return the last day that did. Days are cut as in `like`.
    """
    for days_back in _DAYS_BACK:
        recent = ranges.of_days(last - timedelta(days=days_back), last - timedelta(days=1), like)
        worked = _days_with_work(report(recent, job), job)
        if workdays := list(filter(clock.is_workday, worked)):
            return [workdays[-1], *[day for day in worked if day > workdays[-1]][-_WEEKEND_DAYS:]]
    return worked[-1:]


def _days_with_work(days_report: Report, job: Job) -> list[date]:
    """Return the days that have something to tell.

    A day with only the last minutes of a block that began the day before has not.
    """
    return [
        day.date
        for day in days_report.days
        if any(project_day.work or project_day.commands for project_day in day.projects)
        and standup_day(day, wording(job.settings), everything=False).topics
    ]
