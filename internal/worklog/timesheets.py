"""The timesheet of a range, and its gaps."""

import msgspec

from worklog.gather.build import gather
from worklog.gather.expiry import expiring
from worklog.job import Job
from worklog.publish import timesheet as published
from worklog.publish.gate import Gate
from worklog.ranges import Range
from worklog.results.timesheet import Account, By, Gaps, Timesheet
from worklog.settings.schema import Settings, home_zone, wording


def account(settings: Settings) -> Account:
    return msgspec.convert(settings.timesheet, Account, from_attributes=True)


def timesheet(when: Range, job: Job, *, by: By = "day", explain: bool = False) -> Timesheet:
    timeline = gather(when, job, for_billing=True)
    return published.timesheet(
        timeline,
        Gate.of(timeline, job.settings),
        account=account(job.settings),
        wording=wording(job.settings),
        reminders=expiring(when, job),
        by=by,
        explain=explain,
    )


def gaps(when: Range, job: Job) -> Gaps:
    timeline = gather(when, job)
    return published.gaps(timeline, Gate.of(timeline, job.settings), home_zone(job.settings))
