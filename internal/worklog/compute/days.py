"""Groups events and spans by day and project, and folds subagents into the sessions that they worked for."""

from collections import Counter
from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from worklog import clock, ranges
from worklog.clock import SECOND, Seconds
from worklog.compute.events import REMOVED, AnyEvent, CommandEvent, SessionDay
from worklog.compute.hours import Span
from worklog.model import Project
from worklog.rules import TimeRules
from worklog.timeline import Timeline


class Work(Struct):
    """A session's day, a commit or a manual entry, with any subagents that worked for it."""

    event: AnyEvent
    helpers: list[SessionDay] = []


class ProjectDay(Struct):
    project: Project
    spans: list[Span] = []
    events: list[AnyEvent] = []
    work: list[Work] = []  # the person's
    automation: list[Work] = []

    @property
    def seconds(self) -> Seconds:
        return sum(span.end - span.start for span in self.spans)


class Day(Struct):
    date: date
    projects: list[ProjectDay] = []  # longest first
    removals: list[AnyEvent] = []


def days(events: Iterable[AnyEvent], spans: Iterable[Span], rules: TimeRules) -> list[Day]:
    """Only those with something to show."""
    by_date: dict[date, Day] = {}
    by_project: dict[tuple[date, Project], ProjectDay] = {}

    def day_at(when: date) -> Day:
        return by_date.setdefault(when, Day(when))

    def project_day(when: date, project: Project) -> ProjectDay:
        if (when, project) not in by_project:
            by_project[when, project] = ProjectDay(project)
            day_at(when).projects.append(by_project[when, project])
        return by_project[when, project]

    for span in spans:
        project_day(span.day, span.project).spans.append(span)
    for event in events:
        if event.project is REMOVED:
            day_at(event.day).removals.append(event)
        else:
            project_day(event.day, event.project).events.append(event)
    for day in by_date.values():
        day.projects.sort(key=lambda own: (-own.seconds, own.project))
        for work in _fold([event for own in day.projects for event in own.events]):
            owner = by_project[day.date, work.event.project]
            (owner.automation if _is_automation(work.event, rules) else owner.work).append(work)
    return [by_date[when] for when in sorted(by_date)]


def _is_automation(event: AnyEvent, rules: TimeRules) -> bool:
    return (
        isinstance(event, SessionDay)
        and event.headless
        and not rules.counts_headless(event.session.originator)
    )


def _fold(events: list[AnyEvent]) -> list[Work]:
    """Subagents whose top session is not on this day stand together in its place."""
    folded, subagents = [], []
    for event in events:
        if isinstance(event, SessionDay) and event.session.delegated:
            subagents.append(event)
        elif not isinstance(event, CommandEvent):
            folded.append(Work(event))
    tops = {work.event.key: work for work in folded}
    for subagent in subagents:
        if subagent.top in tops:
            tops[subagent.top].helpers.append(subagent)
        else:
            tops[subagent.top] = Work(subagent)
            folded.append(tops[subagent.top])
    return sorted(folded, key=lambda work: work.event.start)


def agent_seconds(timeline: Timeline) -> Counter[tuple[date, Project]]:
    """The summed length of all turns. It can exceed the clock."""
    calendar, (start, end) = clock.Calendar(timeline.range.tz), ranges.bounds(timeline.range)
    total: Counter[tuple[date, Project]] = Counter()
    for session, project in timeline.sessions:
        for turn_start, turn_end in session.turns:
            for day, first, last in calendar.cut(max(start, turn_start), min(end, turn_end)):
                total[day, project] += last // SECOND - first // SECOND
    return total
