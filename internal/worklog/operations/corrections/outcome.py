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
from worklog.model.activity import ManualEntry
from worklog.model.project import Project
from worklog.model.timeline import Timeline
from worklog.publish.gate import Gate
from worklog.results.corrections import Corrected, DayTotal
from worklog.settings.job import Job


def days_of(entries: list[ManualEntry], like: Range) -> Range:
    """Return the whole days that the entries touch, in the zone and with the start of day of `like`."""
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
    """Gather the days again, and return the `written` lines and each changed day's total before and after.

    Advise the user of closed bills, and of time lost by the projects for which `is_unseen` is true.
    """
    after = gather(before.range, job)
    gate, local_days = Gate.for_timeline(after, job.settings), ranges.local_days(before.range)
    old_spans, new_spans = hours_of(before).spans, hours_of(after).spans
    start, end = ranges.bounds(before.range)
    days = {
        day for entry in changed for day, _, _ in local_days.cut(max(start, entry.start), min(end, entry.end))
    }
    lost = _seconds_by_project(old_spans, is_unseen) - _seconds_by_project(new_spans, is_unseen)
    if lost:
        job.advise(f"This replaces {clock.duration_text(lost.total())} that was counted for other work.")
    touched = Stretches((entry.start // clock.SECOND, entry.end // clock.SECOND) for entry in changed)
    concerned = [
        span
        for span in old_spans + new_spans
        if gate.shows(span.project) and touched.covered(span.start, span.end)
    ]
    _advise_of_closed_bills(concerned, job)

    def total(spans: list[Span], day: date) -> clock.Seconds:
        return _seconds_by_project([span for span in spans if span.day == day], gate.shows).total()

    return Corrected(
        rows=list(map(gate.line, written)),
        days=[
            DayTotal(day, before=total(old_spans, day), after=total(new_spans, day)) for day in sorted(days)
        ],
        notices=gate.notices(after.notices),
    )


def _advise_of_closed_bills(spans: list[Span], job: Job) -> None:
    """Tell the user of each closed bill that covers the day and the client of any of this counted time."""
    for bill in BillStore(job.settings).standing:
        if any(
            bill.has_days_in(span.day, span.day) and client_key(span.project.client) == bill.client_key
            for span in spans
        ):
            job.advise(
                f"The closed bill {bill.ref} stays as it is. "
                "The next `worklog bills close --carry` puts any added time on the client's next bill."
            )


def _seconds_by_project(spans: list[Span], wanted: Callable[[Project], bool]) -> Counter[Project]:
    seconds: Counter[Project] = Counter()
    for span in spans:
        if wanted(span.project):
            seconds[span.project] += span.end - span.start
    return seconds
