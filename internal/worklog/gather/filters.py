"""Settles what the gate will need to know of the disk in order to hide projects."""

import os
from collections.abc import Collection, Iterable, Iterator

from worklog.core import paths
from worklog.core.errors import closest
from worklog.job import Selection
from worklog.model.project import Project
from worklog.model.timeline import Filter, PlacedSession
from worklog.projects.finder import Projects


def resolve(selection: Selection, projects: Projects) -> Filter:
    directories = (_directory(text) for text in selection.projects if paths.is_path(text) or "/" in text)
    return Filter(
        names=frozenset(name.casefold() for name in selection.projects),
        paths=frozenset(projects.of(directory).path for directory in directories),
        clients=frozenset(name.casefold() for name in selection.clients),
        tickets=frozenset(ticket.strip().casefold() for ticket in selection.tickets),
        has_exclusions=projects.has_exclusions,
    )


def suggestions(
    selection: Selection, projects: Projects, seen: Collection[Project], known: Iterable[str] = ()
) -> Iterator[str]:
    """For each `--project` that is no known project's name, but is near one that the other filters show."""
    typed = [name for name in selection.projects if not paths.is_path(name) and "/" not in name]
    names = {project.name.casefold() for project in seen} | {name.casefold() for name in known}
    for name in typed:
        if name.casefold() in names or projects.of_rule_named(name) or projects.called(name):
            continue
        others = resolve(selection._replace(projects=()), projects)
        if close := closest(name, (each.name for each in (*seen, *projects.known()) if others.shows(each))):
            yield f"no project is called '{name}'. Did you mean '{close}'?"


def _directory(typed: str) -> str:
    path = typed if paths.is_path(typed) else "./" + typed
    # The current folder is asked for only when it is needed, as it may have been deleted.
    return paths.absolute(path, os.getcwd() if path.startswith(".") else "")


def owners(
    wanted: Filter, projects: Projects, sessions: Iterable[PlacedSession], named: Iterable[str]
) -> dict[str, Project]:
    """The project of each `named` folder, and of each that a session that may be shown was in or changed a file in."""
    if not wanted.may_hide:
        return {}
    shown = [placed for placed in sessions if any(wanted.shows(stay.project) for stay in placed.all_stays)]
    visited = {stay.directory: None for placed in shown if placed.moves for stay in placed.all_stays}
    changed = {path: None for placed in shown for _, path in placed.session.files}
    folders = (*named, *map(paths.portable, visited), *map(paths.folder_of, changed))
    return {folder: projects.of(folder) for folder in folders}
