"""Events and hours, grouped by day and project."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

from worklog.events import REMOVED, Event, events
from worklog.hours import Hours, hours
from worklog.model import Notice, Project
from worklog.timeline import paths
from worklog.timeline.build import Timeline

_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop", "HEAD")
# Agents put their name and an id into the branches that they make.
_AGENTS_MARKS = re.compile(
    r"^(?:(?:claude|codex|opencode|grok)/|worktree-(?:agent-\w+$)?)|-(?=[a-zA-Z]*\d)\w{12,}$"
)
_FILES_NAMED = 3


@dataclass(slots=True)
class Folded:
    """An event with the subagents that worked for it."""

    event: Event
    helpers: list[Event] = field(default_factory=list)

    @property
    def files(self) -> list[str]:
        return sorted(
            {path for event in (self.event, *self.helpers) for path in event.meta.get("files_changed", ())}
        )

    @property
    def is_automation(self) -> bool:
        return bool(self.event.meta.get("headless"))

    def hint(self) -> str:
        """What a session with no name was about: a telling branch, else its files, else any branch."""
        branch = _AGENTS_MARKS.sub("", self.event.meta.get("branch", ""))
        if branch and branch not in _DEFAULT_BRANCHES:
            return branch
        folders = tuple(
            paths.portable(place) + "/" for place in (self.event.directory, self.event.project.path) if place
        )
        inside = (
            path for path in map(paths.portable, self.files) if path.startswith(folders) or "/" not in path
        )
        names = list(dict.fromkeys(map(posixpath.basename, inside)))
        return ", ".join(names[:_FILES_NAMED]) + (" and more" if len(names) > _FILES_NAMED else "") or branch


@dataclass(slots=True)
class ProjectDay:
    project: Project
    seconds: int = 0
    agent_seconds: int = 0
    events: list[Event] = field(default_factory=list)
    work: list[Folded] = field(
        default_factory=list
    )  # sessions that a person drove, commits and manual entries
    automation: list[Folded] = field(default_factory=list)

    @property
    def commands(self) -> list[Event]:
        return [event for event in self.events if event.kind == "command"]


@dataclass(slots=True)
class Day:
    date: date
    projects: list[ProjectDay] = field(default_factory=list)  # longest first
    removals: list[Event] = field(default_factory=list)

    @property
    def seconds(self) -> int:
        return sum(entry.seconds for entry in self.projects)


@dataclass(frozen=True, slots=True)
class Report:
    timeline: Timeline
    hours: Hours
    days: list[Day]  # only those with something to show
    labels: dict[Project, str]

    @property
    def seconds(self) -> int:
        return sum(day.seconds for day in self.days)

    @property
    def warnings(self) -> list[Notice]:
        return [found for found in self.timeline.notices if found.level == "warning"]

    def totals(self) -> list[tuple[Project, int]]:
        seconds: Counter[Project] = Counter()
        for day in self.days:
            for entry in day.projects:
                seconds[entry.project] += entry.seconds
        return sorted(
            ((project, total) for project, total in seconds.items() if total), key=lambda p: (-p[1], p[0])
        )


def report(timeline: Timeline) -> Report:
    counted = hours(timeline)
    days: dict[date, Day] = {}
    entries: dict[tuple[date, Project], ProjectDay] = {}

    def entry(day: date, project: Project) -> ProjectDay:
        if (day, project) not in entries:
            entries[day, project] = ProjectDay(project, agent_seconds=counted.agent_seconds[day, project])
            days.setdefault(day, Day(day)).projects.append(entries[day, project])
        return entries[day, project]

    for span in counted.spans:
        if timeline.view.shows(span.project):
            entry(span.day, span.project).seconds += span.end - span.start
    for event in events(timeline):
        if event.project is REMOVED:
            days.setdefault(event.day, Day(event.day)).removals.append(event)
        else:
            entry(event.day, event.project).events.append(event)
    driven = timeline.settings.time.count_headless
    for day in days.values():
        day.projects.sort(key=lambda entry: (-entry.seconds, entry.project))
        for owner, folded in _fold(day):
            is_driven = driven is True or folded.event.meta.get("originator") in (driven or ())
            (owner.automation if folded.is_automation and not is_driven else owner.work).append(folded)
    # Hidden projects are told apart too, so that a filter changes no project's label.
    named = {project for _, project in entries} | {
        span.project for span in counted.spans if not span.project.excluded
    }
    return Report(timeline, counted, [days[day] for day in sorted(days)], labels(named))


def _fold(day: Day) -> list[tuple[ProjectDay, Folded]]:
    """Subagents whose top session is not on this day stand together in its place."""
    listed = [(owner, event) for owner in day.projects for event in owner.events if event.kind != "command"]
    folded = [(owner, Folded(event)) for owner, event in listed if not event.delegated]
    tops = {(entry.event.source, entry.event.ref): entry for _, entry in folded}
    for owner, event in listed:
        if event.delegated and (event.source, event.top) in tops:
            tops[event.source, event.top].helpers.append(event)
        elif event.delegated:
            tops[event.source, event.top] = Folded(event)
            folded.append((owner, tops[event.source, event.top]))
    return sorted(folded, key=lambda pair: pair[1].event.start)


def labels(projects: Iterable[Project]) -> dict[Project, str]:
    """Each project's name, with as much of its path as tells it from its namesakes."""
    namesakes: dict[str, set[Project]] = {}
    for project in projects:
        namesakes.setdefault(project.name, set()).add(project)
    found = {}
    for name, group in namesakes.items():
        # A project that is only a name, from the manual file, has no path to be told by.
        places = {project.path for project in group if project.path}
        for project in group:
            parts = paths.portable(project.path).split("/")
            tails = ("/".join(parts[-depth:]) for depth in range(2, len(parts) + 1))
            others = [paths.portable(place) for place in places if place != project.path]
            unique = (tail for tail in tails if not any(other.endswith("/" + tail) for other in others))
            label = next(unique, project.path) if others and project.path else name
            found[project] = label if label.endswith(name) else f"{name} ({label})"
    return found


def summary(work: Iterable[Folded]) -> list[str]:
    """What was done, in words fit for a client: titles, commit subjects and notes, and no ids."""
    done = [entry for entry in work if not entry.event.delegated]
    has_commits = any(entry.event.kind == "commit" for entry in done)
    phrases = []
    for entry in done:
        if entry.event.is_named:
            phrases.append(entry.event.title)
        elif not has_commits and (hint := entry.hint()):
            phrases.append(f"Work on {hint}")
    return list(dict.fromkeys(filter(None, phrases)))
