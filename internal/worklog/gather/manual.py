"""Finds the project that each manual entry means."""

from datetime import date

from worklog import clock, paths, ranges
from worklog.gather.projects import Projects
from worklog.model import ManualEntry, Project
from worklog.notices import Notice, notice
from worklog.ranges import Range
from worklog.timeline import Placed

_SEVERAL = "names several projects, and stands by itself. Give its path"
_OTHER_CLIENT = "names a client that its project does not have. Add a [[projects]] rule, or use another name"


def assign_entries(
    entries: list[ManualEntry],
    *,
    sessions: list[Placed],
    instants: list[tuple[int, Project]],
    projects: Projects,
    when: Range,
) -> tuple[list[tuple[ManualEntry, Project | None]], list[Notice]]:
    """A name joins the project of that name that was active on the day, by a session or one of the `instants`."""
    if not entries:
        return [], []
    calendar, (start, end) = clock.Calendar(when.tz), ranges.bounds(when)
    by_path = {entry: _at_path(entry, projects) for entry in entries if paths.is_path(entry.project)}
    instants = instants + [
        (at, placed.stay_at(at).project) for placed in sessions for at in placed.session.times()
    ]
    instants += [(entry.start, project) for entry, project in by_path.items()]
    active: dict[tuple[date, str], set[Project]] = {}
    for day, project in {(calendar.day_of(at)[0], project) for at, project in instants}:
        active.setdefault((day, project.name.casefold()), set()).add(project)
    assigned: list[tuple[ManualEntry, Project | None]] = []
    notices = []
    for entry in entries:
        if entry.removes:
            assigned.append((entry, None))
            continue
        day, client = calendar.day_of(entry.start)[0], projects.client(entry.client)
        namesakes = active.get((day, entry.project.casefold()), set())
        fitting = [project for project in namesakes if project.client == client] or list(namesakes)
        doubt = ""
        if entry in by_path:
            project = by_path[entry]
        elif len(fitting) == 1:
            project = fitting[0]
        else:
            project = projects.with_client(projects.for_name(entry.project), client)
            doubt = _SEVERAL if fitting else ""
        if client and project.client != client:
            doubt = _OTHER_CLIENT
        if doubt and entry.start < end and entry.end > start:
            time = f"{clock.moment(entry.start, when.tz):%Y-%m-%d %H:%M}"
            notices.append(notice("manual", "project_unclear", f"the entry of {time} {doubt}."))
        assigned.append((entry, project))
    return assigned, notices


def _at_path(entry: ManualEntry, projects: Projects) -> Project:
    project = projects.of(entry.project)
    return project if project.client else projects.with_client(project, entry.client)
