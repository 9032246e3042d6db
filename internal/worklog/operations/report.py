"""`report` and `events`: gathers a range, and publishes what it holds."""

from worklog.core import ranges
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.gather.timeline import gather
from worklog.publish import events as published_events
from worklog.publish import report as published_report
from worklog.publish import ticket_prefixes
from worklog.publish.gate import Gate
from worklog.results.events import Event
from worklog.results.report import Report
from worklog.settings.job import Job


def events(when: Range, job: Job) -> tuple[list[Event], list[Notice]]:
    """Return the range's events, and the notices of the sources."""
    timeline = gather(when, job)
    gate = Gate.for_timeline(timeline, job.settings)
    return published_events.events(timeline, gate), gate.notices(timeline.notices)


def report(when: Range, job: Job, *, lists_work: bool = True) -> Report:
    """Return the range's report.

    Without `lists_work`, its days lack their lists of work: JSON has only the events, and need not pay for those.
    """
    timeline, today = gather(when, job), ranges.local_days(when).date_of(job.clock())
    gate = Gate.for_timeline(timeline, job.settings)
    for hint in () if job.hides_private else ticket_prefixes.hints(timeline, gate):
        job.advise(hint)
    return published_report.report(timeline, gate, today, lists_work=lists_work)
