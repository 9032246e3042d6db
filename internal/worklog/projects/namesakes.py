"""Finds the projects that an export must tell apart. An importer knows a project by its client and its name."""

from collections.abc import Iterable

from worklog.core import paths
from worklog.model.project import Project
from worklog.projects.finder import Projects


def namesakes(billed: Iterable[Project], projects: Projects) -> dict[Project, list[Project]]:
    """From the known projects and not the range's, so that a name is the same in every export.

    A project that the ledger saved first keeps its plain name, and so does one that has only moved.
    """
    describe = projects.repositories.clones.describe

    def is_rival(project: Project, other: Project) -> bool:
        if other.path == project.path or (other.name, other.client, other.excluded) != (
            project.name,
            project.client,
            False,
        ):
            return False
        own, theirs = (describe(paths.portable(each.path)) for each in (project, other))
        return theirs.since <= own.since and not (own.origin and own.origin == theirs.origin)

    return {
        project: [other for other in projects.called(project.name) if is_rival(project, other)]
        for project in set(billed)
        if project.path and not projects.is_named(project)
    }
