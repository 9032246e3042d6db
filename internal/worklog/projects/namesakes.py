"""Finds the projects that an export must tell apart. An importer knows a project by its client and its name."""

from collections.abc import Iterable

from worklog.core import paths
from worklog.model.project import Project
from worklog.projects.clones import Clones
from worklog.projects.finder import Projects


def rivals_for_name(billed: Iterable[Project], projects: Projects) -> dict[Project, list[Project]]:
    """Map each billed project that is a folder to the other projects that keep it from using its plain name.

    Say Acme has `~/a/api` and `~/b/api`, and the ledger saved `~/a/api` first. That one keeps the name `api`, and
    is the rival of `~/b/api`. If neither was saved first, each is the other's rival.

    Rivals come from all known projects and not from the range's, so that a name is the same in every export.
    """
    clones = projects.repositories.clones
    return {
        project: [
            other
            for other in projects.known_projects_called(project.name)
            if _is_rival(project, other, clones)
        ]
        for project in set(billed)
        if project.path and not projects.is_named_by_rules(project)
    }


def _is_rival(project: Project, other: Project, clones: Clones) -> bool:
    """Tell whether `other` is a different project of the same name and client, and was saved no later.

    A clone of the same origin is no rival, so a project that has only moved keeps its plain name.
    """
    is_namesake = other.path != project.path and (other.name, other.client) == (project.name, project.client)
    if not is_namesake or other.excluded:
        return False
    clone = clones.clone_at(paths.portable(project.path))
    other_clone = clones.clone_at(paths.portable(other.path))
    has_same_origin = bool(clone.origin) and clone.origin == other_clone.origin
    return other_clone.since <= clone.since and not has_same_origin
