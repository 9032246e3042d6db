"""Finds the project that each manual entry means."""

from datetime import date

from worklog import clock, ranges
from worklog.model import ManualEntry, Notice, Project, Session, notice
from worklog.ranges import Range
from worklog.timeline.projects import Projects, is_path


def assign_entries(
    entries: list[ManualEntry],
    sessions: list[tuple[Session, Project]],
    instants: list[tuple[int, Project]],
    projects: Projects,
    when: Range,
    notices: list[Notice],
) -> list[tuple[ManualEntry, Project | None]]:
    calendar, (start, end) = clock.Calendar(when.tz), ranges.bounds(when)
    by_path = {entry: _at_path(entry, projects) for entry in entries if is_path(entry.project)}
    instants = instants + [(at, project) for session, project in sessions for at in session.times()]
    instants += [(entry.start, project) for entry, project in by_path.items()]
    active: dict[tuple[date, str], set[Project]] = {}
    for day, project in {(calendar.day_of(at)[0], project) for at, project in instants}:
        active.setdefault((day, project.raw.name.casefold()), set()).add(project)
    assigned: list[tuple[ManualEntry, Project | None]] = []
    for entry in entries:
        if entry.removes:
            assigned.append((entry, None))
            continue
        day, client = calendar.day_of(entry.start)[0], projects.client(entry.client)
        namesakes = active.setdefault((day, entry.project.casefold()), set())
        fitting = [project for project in namesakes if project.raw.client == client] or list(namesakes)
        doubt = ""
        if entry in by_path:
            project = by_path[entry]
        elif len(fitting) == 1:
            project = fitting[0]
        else:
            project = projects.with_client(projects.for_name(entry.project), client)
            doubt = "names several projects, and stands by itself. Give its path" if fitting else ""
        if client and project.raw.client != client:
            doubt = (
                "names a client that its project does not have. Add a [[projects]] rule, or use another name"
            )
        if doubt and entry.start < end and entry.end > start:
            time = f"{clock.moment(entry.start, when.tz):%Y-%m-%d %H:%M}"
            notices.append(notice("manual", "project_unclear", f"the entry of {time} {doubt}."))
        assigned.append((entry, project))
    return assigned


def _at_path(entry: ManualEntry, projects: Projects) -> Project:
    project = projects.of(entry.project)
    return project if project.client else projects.with_client(project, entry.client)
