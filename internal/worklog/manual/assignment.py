"""Finds the project that each manual entry means. docs/sources/manual.md gives the rules."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal

from msgspec.structs import replace

from worklog.core import clock, paths, ranges
from worklog.core.notices import Notice, notice
from worklog.core.ranges import Range
from worklog.model.activity import ManualEntry
from worklog.model.project import Project
from worklog.model.timeline import PlacedSession
from worklog.projects.finder import Projects
from worklog.sources.git import checkouts

AssignedEntry = tuple[ManualEntry, Project | None]  # None for an entry that only removes time

_SEVERAL = "names several projects, and stands by itself. Give its path or its client"
_OTHER_CLIENT = "is billed to its own client, which its project does not have. Add a [[projects]] rule, or use another name"


def assign_entries(
    entries: list[ManualEntry],
    *,
    sessions: list[PlacedSession],
    instants: list[tuple[int, Project]],
    projects: Projects,
    when: Range,
    source: Literal["manual", "calendar"] = "manual",
) -> tuple[list[AssignedEntry], list[Notice]]:
    """A project is active on a day by a session, or by one of the `instants`."""
    if not entries:
        return [], []
    local_days, (start, end) = ranges.local_days(when), ranges.bounds(when)
    by_path = {entry: _at_path(entry, projects) for entry in entries if paths.is_path(entry.project)}
    instants = instants + [
        (at, placed.stay_at(at).project) for placed in sessions for at in placed.session.times()
    ]
    instants += [(entry.start, project) for entry, (project, _) in by_path.items()]
    active: dict[tuple[date, str], set[Project]] = {}
    for day, project in {(local_days.date_of(at), project) for at, project in instants}:
        active.setdefault((day, project.name.casefold()), set()).add(project)
    assigned: list[AssignedEntry] = []
    notices = []
    for entry in entries:
        if entry.removes:
            assigned.append((entry, None))
            continue
        namesakes = active.get((local_days.date_of(entry.start), entry.project.casefold()), set())
        project, doubt = by_path.get(entry) or _by_name(entry, namesakes, projects)
        if doubt and entry.start < end and entry.end > start:
            time = f"{clock.moment(entry.start, when.tz):%Y-%m-%d %H:%M}"
            what = "entry" if source == "manual" else "rule for the meeting"
            notices.append(notice(source, "project_unclear", f"the {what} of {time} {doubt}."))
        assigned.append((entry, project))
    return assigned, notices


def ready_to_save(entry: ManualEntry, projects: Projects) -> ManualEntry:
    """With what the ledger needs to give it the same client once its folder is gone, or has a namesake."""
    entry = replace(entry, client=projects.client(entry.client))
    if paths.is_path(entry.project):
        return replace(entry, repository=_root(entry, projects))
    if entry.removes or entry.repository:
        return entry
    fitting = _fitting(projects.called(entry.project), entry.client)
    is_clear = len(fitting) == 1 and fitting[0].client and not projects.is_named(fitting[0])
    return replace(entry, repository=paths.portable(fitting[0].path)) if is_clear else entry


def _root(entry: ManualEntry, projects: Projects) -> str:
    on_this_disk = checkouts.repository_of_recorded(entry.project)
    return on_this_disk or projects.repositories.root(entry.project, saved=entry.repository)


def _at_path(entry: ManualEntry, projects: Projects) -> tuple[Project, str]:
    project = projects.of(entry.project, saved=_root(entry, projects))
    own = projects.with_client(project, entry.client)
    return own, _OTHER_CLIENT if project.client not in ("", own.client) else ""


def _by_name(entry: ManualEntry, active: set[Project], projects: Projects) -> tuple[Project, str]:
    client = projects.client(entry.client)
    for namesakes in _candidates(entry, active, projects):
        if len(fitting := _fitting(namesakes, client)) == 1:
            return fitting[0], ""
        if fitting:
            alone = projects.by_itself(entry.project, client)
            verdicts = {replace(project, name=alone.name, path="") for project in fitting}
            is_unclear = len(verdicts) > 1 or namesakes is active
            return min(verdicts) if len(verdicts) == 1 else alone, _SEVERAL * is_unclear
    ruled = projects.of_rule_named(entry.project)
    if ruled and (ruled.excluded or not ruled.client):
        return projects.with_client(ruled, client), ""
    return projects.by_itself(entry.project, client), _OTHER_CLIENT if active else ""


def _candidates(entry: ManualEntry, active: set[Project], projects: Projects) -> Iterator[Iterable[Project]]:
    """The projects that its name may mean, from the best evidence to the weakest."""
    yield active
    if ruled := projects.of_rule_named(entry.project):
        yield [ruled]
    if entry.repository and (saved := projects.of(entry.repository, saved=entry.repository)).client:
        yield [saved]
    yield projects.called(entry.project)


def _fitting(namesakes: Iterable[Project], client: str) -> list[Project]:
    return [project for project in namesakes if client in ("", project.client)]
