"""The part of a timeline that a run may show, from which reports and timesheets are both made."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from worklog.compute import days as raw
from worklog.compute.event_types import AnyEvent
from worklog.compute.hours import Span as RawSpan
from worklog.compute.hours import hours_of, uncut
from worklog.compute.tickets import Strand as RawStrand
from worklog.compute.tickets import Tickets
from worklog.core import paths
from worklog.core.clock import Seconds
from worklog.model import branch_names
from worklog.model.project import NO_PROJECT
from worklog.model.project import Project as RawProject
from worklog.model.timeline import Timeline
from worklog.publish import events
from worklog.publish.gate import Gate
from worklog.results.events import Event, SessionEvent
from worklog.results.report import Project, Span, Strand, Work


class VisibleDays:
    """Hours are shared among all projects. Only then are the hidden ones dropped, and the rest grouped into `days`.

    `hours` and `days` are still raw; the methods publish their parts.
    """

    def __init__(self, timeline: Timeline, gate: Gate) -> None:
        self._gate, self._include_prompts = gate, timeline.include_prompts
        self._namesakes, self.ticket = timeline.namesakes, cache(gate.ticket)
        self._words = cache(self._words_of)
        self.hours = hours_of(timeline)
        self.tickets = Tickets(timeline, self.hours)
        spans = (
            s for s in self.tickets.spans if gate.shows(s.project) and gate.filter.shows_ticket(s.ticket)
        )
        self.days = raw.days(events.shown_events(timeline, gate, self.tickets), spans)
        listed = {own.project for day in self.days for own in day.projects}
        # Hidden projects are told apart too, so that a filter changes no project's label.
        named = listed | {span.project for span in self.hours.spans if not span.project.excluded}
        self._labels = _labels({(gate.line(project.name), gate.line(project.path)) for project in named})
        self._label_counts = Counter(map(self._label_of, listed))
        self._projects: dict[RawProject, Project] = {}
        for project in sorted(listed):
            self.project(project)
        self._events: dict[int, Event] = {}
        self._work: dict[int, Work] = {}

    def project(self, project: RawProject) -> Project:
        if project not in self._projects:
            name, path = self._gate.line(project.name), self._gate.line(project.path)
            label, client = self._label_of(project), self._gate.line(project.client)
            rivals = [self._gate.line(other.path) for other in self._namesakes.get(project, ())]
            self._projects[project] = Project(
                number=len(self._projects),
                name=name,
                path=path,
                client=client,
                label=label,
                full_label=f"{label} ({client})" if client and self._label_counts[label] > 1 else label,
                export_name=_label(name, path, rivals),
                is_known=project != NO_PROJECT,
            )
        return self._projects[project]

    def _label_of(self, project: RawProject) -> str:
        name = self._gate.line(project.name)
        return self._labels.get((name, self._gate.line(project.path)), name)

    def event(self, event: AnyEvent) -> Event:
        """Each is published once, though a report lists it twice and a timesheet in many rows."""
        if id(event) not in self._events:
            self._events[id(event)] = events.event(event, self._gate, self._include_prompts)
        return self._events[id(event)]

    def work(self, work: raw.Work) -> Work:
        """Once, too: a day's work stands behind each of its tickets' rows."""
        if id(work) not in self._work:
            self._work[id(work)] = self._published(work)
        return self._work[id(work)]

    def _published(self, work: raw.Work) -> Work:
        helpers = [helper for helper in map(self.event, work.helpers) if isinstance(helper, SessionEvent)]
        strands = [
            self._strand(strand)
            for strand in self.tickets.strands(work.event)
            if self._gate.filter.shows_ticket(strand.ticket)
        ]
        return Work(self.event(work.event), helpers, strands)

    def _strand(self, strand: RawStrand) -> Strand:
        ticket, branch = self.ticket(strand.ticket), self._gate.line(strand.branch)
        return Strand(ticket, branch, self._words(branch, ticket), strand.seconds, strand.is_replaced)

    def _words_of(self, branch: str, ticket: str) -> str:
        """Masked again, as a pattern may know the words only with spaces between them."""
        return self._gate.phrase(" ".join(branch_names.words(branch, ticket)))

    def seconds_by_ticket(self, own: raw.ProjectDay) -> list[tuple[str, Seconds]]:
        seconds: Counter[str] = Counter()
        for span in own.spans:
            seconds[self.ticket(span.ticket)] += span.end - span.start
        return seconds.most_common()

    @staticmethod
    def spans(spans: Iterable[RawSpan]) -> list[Span]:
        return [Span(span.start, span.end, span.manual) for span in uncut(spans)]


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
