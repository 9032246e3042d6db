"""The part of a timeline that a run may show, from which reports and timesheets are both made."""

from collections.abc import Iterable

from worklog import model, paths
from worklog.compute import days as raw
from worklog.compute.event_types import AnyEvent
from worklog.compute.hours import Span as RawSpan
from worklog.compute.hours import hours_of
from worklog.publish import events
from worklog.publish.gate import Gate
from worklog.results.events import Event, SessionEvent
from worklog.results.report import Project, Span, Work
from worklog.timeline import Timeline


class Shown:
    """Hours are shared among all projects. Only then are the hidden ones dropped, and the rest grouped into `days`.

    `hours` and `days` are still raw; the methods publish their parts.
    """

    def __init__(self, timeline: Timeline, gate: Gate) -> None:
        self._gate, self._include_prompts = gate, timeline.include_prompts
        self._namesakes = timeline.namesakes
        self.hours = hours_of(timeline)
        spans = (span for span in self.hours.spans if gate.shows(span.project))
        self.days = raw.days(events.shown_events(timeline, gate), spans)
        listed = {own.project for day in self.days for own in day.projects}
        # Hidden projects are told apart too, so that a filter changes no project's label.
        named = listed | {span.project for span in self.hours.spans if not span.project.excluded}
        self._labels = _labels({(gate.line(project.name), gate.line(project.path)) for project in named})
        self._projects: dict[model.Project, Project] = {}
        for project in sorted(listed):
            self.project(project)
        self._events: dict[int, Event] = {}

    def project(self, project: model.Project) -> Project:
        if project not in self._projects:
            name, path = self._gate.line(project.name), self._gate.line(project.path)
            rivals = [self._gate.line(other.path) for other in self._namesakes.get(project, ())]
            self._projects[project] = Project(
                number=len(self._projects),
                name=name,
                path=path,
                client=self._gate.line(project.client),
                label=self._labels.get((name, path), name),
                export_name=_label(name, path, rivals),
                is_known=project != model.NO_PROJECT,
            )
        return self._projects[project]

    def event(self, event: AnyEvent) -> Event:
        """Each is published once, though a report lists it twice and a timesheet in many rows."""
        if id(event) not in self._events:
            self._events[id(event)] = events.event(event, self._gate, self._include_prompts)
        return self._events[id(event)]

    def work(self, work: raw.Work) -> Work:
        helpers = [helper for helper in map(self.event, work.helpers) if isinstance(helper, SessionEvent)]
        return Work(self.event(work.event), helpers)

    @staticmethod
    def spans(spans: Iterable[RawSpan]) -> list[Span]:
        return [Span(span.start, span.end, span.manual) for span in spans]


def _labels(projects: set[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """For each name and path, the name with as much of the path as tells it from its namesakes."""
    places: dict[str, list[str]] = {}
    for name, path in projects:
        # A project that is only a name, from the manual file, has no path to be told by.
        if path:
            places.setdefault(name, []).append(path)
    return {(name, path): _label(name, path, group) for name, group in places.items() for path in group}


def _label(name: str, path: str, namesakes: list[str]) -> str:
    others = [paths.portable(other) for other in namesakes if other != path]
    if not others:
        return name
    parts = paths.portable(path).split("/")
    tails = ("/".join(parts[-depth:]) for depth in range(2, len(parts) + 1))
    tail = next((tail for tail in tails if not any(other.endswith("/" + tail) for other in others)), path)
    return tail if tail.endswith(name) else f"{name} ({tail})"
