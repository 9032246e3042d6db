"""Tells what a change of the manual file has done to its days."""

from collections import Counter
from collections.abc import Callable
from datetime import date

from worklog.bills.store import BillStore
from worklog.compute.hours import Span, hours_of
from worklog.core import clock, ranges
from worklog.core.ids import client_key
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.gather.timeline import gather
from worklog.job import Job
from worklog.model.activity import ManualEntry
from worklog.model.project import Project
from worklog.model.timeline import Timeline
from worklog.publish.gate import Gate
from worklog.results.corrections import Corrected, DayTotal


def days_of(entries: list[ManualEntry], like: Range) -> Range:
    times = ranges.between(min(entry.start for entry in entries), max(entry.end for entry in entries), like)
    return ranges.of_days(*ranges.dates(times), like)


def outcome(
    before: Timeline,
    job: Job,
    *,
    changed: list[ManualEntry],
    written: list[str],
    is_unseen: Callable[[Project], bool],
) -> Corrected:
    """The user is told of time that the projects which are `is_unseen` have lost."""
    after = gather(before.range, job)
    gate, local_days = Gate.of(after, job.settings), ranges.local_days(before.range)
    old, new = hours_of(before).spans, hours_of(after).spans
    start, end = ranges.bounds(before.range)
    days = {
        day for entry in changed for day, _, _ in local_days.cut(max(start, entry.start), min(end, entry.end))
    }
    lost = _seconds(old, is_unseen) - _seconds(new, is_unseen)
    if lost:
        job.advise(f"This replaces {clock.spelled(lost.total())} that was counted for other work.")
    touched = Stretches((entry.start // clock.SECOND, entry.end // clock.SECOND) for entry in changed)
    concerned = [
        span for span in old + new if gate.shows(span.project) and touched.covered(span.start, span.end)
    ]
    for bill in BillStore(job.settings).standing:
        if any(
            bill.touches(s.day, s.day) and client_key(s.project.client) == bill.client_key for s in concerned
        ):
            job.advise(
                f"The closed bill {bill.ref} stays as it is. `worklog bills reopen` lets it take this in."
            )

    def total(spans: list[Span], day: date) -> clock.Seconds:
        return _seconds([span for span in spans if span.day == day], gate.shows).total()

    return Corrected(
        rows=list(map(gate.line, written)),
        days=[DayTotal(day, before=total(old, day), after=total(new, day)) for day in sorted(days)],
        notices=gate.notices(after.notices),
    )


def _seconds(spans: list[Span], wanted: Callable[[Project], bool]) -> Counter[Project]:
    seconds: Counter[Project] = Counter()
    for span in spans:
        if wanted(span.project):
            seconds[span.project] += span.end - span.start
    return seconds
