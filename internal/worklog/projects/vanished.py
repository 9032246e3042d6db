"""Finds the folders that are gone and have no client, though they may have been a client's worktree."""

from collections.abc import Iterable

from worklog.core import paths
from worklog.model.project import Project
from worklog.model.timeline import PlacedEvidence, PlacedSession
from worklog.projects.finder import Projects
from worklog.sources.git import checkouts
from worklog.sources.git.checkouts import exists


def vanished(
    sessions: Iterable[PlacedSession], evidence: Iterable[PlacedEvidence], projects: Projects
) -> dict[Project, list[Project]]:
    """Each with the clients' projects that its path hints at; with none if it is a worktree of who knows what."""
    rules, known = projects.repositories.rules, projects.repositories.known
    if not any(rule.client for rule in rules.all):
        return {}
    suspects: dict[Project, list[Project]] = {}
    visited = {stay.project for placed in sessions for stay in placed.all_stays}
    for project in visited | {project for _, project in evidence}:
        folder = paths.portable(project.path)
        if project.client or not folder.startswith("/") or exists(folder) or rules.first(folder):
            continue
        mentioned = known.mentioned_in(folder)
        # A repository in its own right is in doubt only if it may have moved to a client's folder.
        related = projects.repositories.clones.same_origin(folder) if folder in mentioned else mentioned
        owners = [owner for root in sorted(related) if (owner := projects.of(root, saved=root)).client]
        if owners or (not mentioned and checkouts.looks_like_worktree(folder)):
            suspects[project] = owners
    return suspects
