"""What a report holds that is worth a message."""

from collections.abc import Iterator

from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.operations.digest.position import Stretch
from worklog.results.events import CommitEvent, Event, SessionEvent
from worklog.results.report import Day, Report


def has_work(report: Report) -> bool:
    """Say whether the person did anything. What machines did alone is no news."""
    return any(map(_day_has_work, report.days))


def _day_has_work(day: Day) -> bool:
    events = (event for project_day in day.projects for event in project_day.events)
    headless_runs = [event for event in events if isinstance(event, SessionEvent) and event.headless]
    return (
        bool(day.seconds or day.removals)
        or any(project_day.commands for project_day in day.projects)
        or any(
            not _is_by_machine(work.event, headless_runs)
            for project_day in day.projects
            for work in project_day.work
        )
    )


def _is_by_machine(event: Event, headless_runs: list[SessionEvent]) -> bool:
    """Say whether the event is a subagent's session, or a commit made during a run that a script started ("headless")."""
    if isinstance(event, CommitEvent):
        # Git keeps whole seconds.
        return any(run.start - SECOND < event.start <= run.end for run in headless_runs)
    return isinstance(event, SessionEvent) and event.delegated


def shown_stretches(report: Report) -> Iterator[Stretch]:
    """Yield the times at which the report shows anything. A report of the rest of its range would be empty."""
    _, last = ranges.bounds(report.range)
    for day in report.days:
        for event in (
            *day.removals,
            *(event for project_day in day.projects for event in project_day.events),
        ):
            yield event.start, min(event.end + 1, last)
        for project_day in day.projects:
            yield from ((span.start * SECOND, span.end * SECOND) for span in project_day.spans)
