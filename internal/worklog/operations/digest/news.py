"""What a report holds that is worth a message."""

from collections.abc import Iterator

from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.operations.digest.position import Stretch
from worklog.results.events import CommitEvent, Event, SessionEvent
from worklog.results.report import Day, Report


def has_work(report: Report) -> bool:
    """Whether the person did anything. What machines did alone is no news."""
    return any(map(_has_work, report.days))


def _has_work(day: Day) -> bool:
    events = (event for own in day.projects for event in own.events)
    runs = [event for event in events if isinstance(event, SessionEvent) and event.headless]
    return (
        bool(day.seconds or day.removals)
        or any(own.commands for own in day.projects)
        or any(not _is_a_machines(work.event, runs) for own in day.projects for work in own.work)
    )


def _is_a_machines(event: Event, runs: list[SessionEvent]) -> bool:
    if isinstance(event, CommitEvent):
        # Git keeps whole seconds.
        return any(run.start - SECOND < event.start <= run.end for run in runs)
    return isinstance(event, SessionEvent) and event.delegated


def stretches(report: Report) -> Iterator[Stretch]:
    """Where in its range it shows anything. A report of the rest of the range would be empty."""
    _, last = ranges.bounds(report.range)
    for day in report.days:
        for event in (*day.removals, *(event for own in day.projects for event in own.events)):
            yield event.start, min(event.end + 1, last)
        for own in day.projects:
            yield from ((span.start * SECOND, span.end * SECOND) for span in own.spans)
