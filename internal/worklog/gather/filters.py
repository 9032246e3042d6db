"""Prepares a run's filter.

The "gate", which applies the filter to the output, cannot look at the disk, so all that it needs is found here.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator

from worklog.core import paths
from worklog.core.errors import closest
from worklog.core.names import folded
from worklog.model.project import Project
from worklog.model.timeline import Filter, PlacedSession
from worklog.projects.finder import Projects
from worklog.settings.job import Job, Selection

_SLASH = re.compile(r"[/\\]")


def resolve(selection: Selection, projects: Projects, *, hides_private: bool = False) -> Filter:
    """Turn the typed `--project`, `--client` and `--ticket` into a filter. A typed directory stands for its project."""
    directories = (_absolute_directory(text) for text in selection.projects if _is_directory(text))
    return Filter(
        names=frozenset(folded(name) for name in selection.projects),
        paths=frozenset(projects.project_of(directory).path for directory in directories),
        clients=frozenset(folded(name) for name in selection.clients),
        tickets=frozenset(spelling for ticket in selection.tickets for spelling in _ticket_spellings(ticket)),
        has_exclusions=projects.has_exclusions,
        hides_private=hides_private and projects.has_private,
    )


def _ticket_spellings(typed: str) -> list[str]:
    """Return a ticket in folded case. A bare number also means the issue, as `#` starts a comment in a shell."""
    ticket = typed.strip().casefold()
    return [ticket, f"#{ticket}"] if ticket.isdigit() else [ticket]


def suggestions(
    job: Job, projects: Projects, seen: Collection[Project], valid_names: Iterable[str] = ()
) -> Iterator[str]:
    """Yield a "Did you mean" for each `--project` that names no project, but is close to the name of one.

    `seen` are the projects that the run has met, and `valid_names` are never taken for misspelt. Only a project
    that the other filters show is suggested.
    """
    selection = job.selection
    typed_names = [name for name in selection.projects if not (paths.is_path(name) or _SLASH.search(name))]
    names = {folded(project.name) for project in seen} | {folded(name) for name in valid_names}
    for name in typed_names:
        if (
            folded(name) in names
            or projects.project_named_by_rules(name)
            or projects.known_projects_called(name)
        ):
            continue
        other_filters = resolve(selection._replace(projects=()), projects, hides_private=job.hides_private)
        candidates = (
            project.name
            for project in (*seen, *projects.all_known_projects())
            if other_filters.shows(project)
        )
        if close := closest(name, candidates):
            yield f"no project is called '{name}'. Did you mean '{close}'?"


def _is_directory(typed: str) -> bool:
    """Tell whether a typed project is a directory. `globex/api` is one only if the current folder has a `globex`.

    Otherwise it is the end of a project's path, and must not pass for a deleted part of the current repository.
    """
    first, *rest = _SLASH.split(typed)
    return paths.is_path(typed) or (bool(rest) and os.path.isdir(first))


def _absolute_directory(typed: str) -> str:
    path = typed if paths.is_path(typed) else "./" + _SLASH.sub("/", typed)
    # The current folder is asked for only when it is needed, as it may have been deleted.
    return paths.absolute(path, os.getcwd() if path.startswith(".") else "")


def owners(
    filter: Filter, projects: Projects, sessions: Iterable[PlacedSession], notice_folders: Iterable[str]
) -> dict[str, Project]:
    """Return the project of each folder that the gate may have to judge; none if the filter hides nothing.

    Those are the folders that notices name, and those that a shown session moved through or changed a file in.
    """
    if not filter.may_hide:
        return {}
    shown = [placed for placed in sessions if any(filter.shows(stay.project) for stay in placed.all_stays)]
    # Dictionaries keep the order, and `projects` remembers the first spelling that it meets.
    visited = {stay.directory: None for placed in shown if placed.moves for stay in placed.all_stays}
    changed = {path: None for placed in shown for _, path in placed.session.files}
    folders = (*notice_folders, *map(paths.portable, visited), *map(paths.folder_of, changed))
    stay_projects = {
        paths.portable(stay.directory): stay.project for placed in shown for stay in placed.all_stays
    }

    def owner(folder: str) -> Project:
        project = projects.project_of(folder)
        if project.client or projects.repositories.rules.first_covering(folder):
            return project
        # It may be gone, as a worktree's is. Then only the session that worked there tells whose it was.
        around = next(
            (stay_projects[above] for above in paths.lineage(folder) if above in stay_projects), project
        )
        return around if around.client or filter.bars(around) else project

    return {folder: owner(folder) for folder in dict.fromkeys(folders)}
