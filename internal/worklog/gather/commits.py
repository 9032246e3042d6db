"""Decides which copy of each commit is listed, and under which project."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from itertools import repeat
from typing import NamedTuple

from msgspec.structs import replace

from worklog.core import clock, paths
from worklog.model.evidence import Commit
from worklog.model.project import Project
from worklog.model.timeline import NEAR, PlacedSession, Stay
from worklog.projects.finder import Projects
from worklog.sources.git import checkouts


class _Candidate(NamedTuple):
    """One copy of a commit that may be listed, with the project that it would be listed under."""

    commit: Commit
    project: Project
    distance: int  # in time, to the nearest session in its repository; `clock.LATEST` if none is near


def place_commits(
    commits: list[Commit],
    sessions: list[PlacedSession],
    projects: Projects,
    *,
    local_days: clock.LocalDays,
    as_stored: Callable[[str], str],
) -> list[tuple[Commit, Project]]:
    """Return the commits to list, each once and with its project.

    A session is near a commit if it was in its repository on the same day or within an hour.
    `as_stored` spells a text as the ledger does, so that live and saved copies can be compared.
    """
    if not commits:
        return []
    activity = _activity_by_repository(sessions)
    candidates = []
    for commit in _with_branches(commits):
        _, midnight, next_midnight = local_days.day_of(commit.start)
        times = activity.get(paths.identity(commit.repository), [])
        index = bisect_left(times, (commit.start,))
        just_before_and_after = times[max(0, index - 1) : index + 1]
        near = [
            (abs(at - commit.start), stay)
            for at, stay in just_before_and_after
            if abs(at - commit.start) <= NEAR or midnight <= at < next_midnight
        ]
        distance, nearest = min(near) if near else (clock.LATEST, None)
        project = _choose_project(commit, nearest, distance, projects)
        candidates.append(_Candidate(replace(commit, far_from_sessions=not near), project, distance))
    return _best_copies(candidates, as_stored)


def _activity_by_repository(sessions: list[PlacedSession]) -> dict[str, list[tuple[int, Stay]]]:
    """Return, for each repository, the times at which a session was active in it, in order, with where it was."""
    activity: dict[str, list[tuple[int, Stay]]] = {}
    for placed in sessions:
        times = placed.session.active_times()
        if not placed.moves:
            activity.setdefault(placed.start.repository, []).extend(zip(times, repeat(placed.start)))
            continue
        for at in times:
            stay = placed.stay_at(at)
            activity.setdefault(stay.repository, []).append((at, stay))
    for in_repository in activity.values():
        in_repository.sort()
    return activity


def _with_branches(commits: list[Commit]) -> list[Commit]:
    """Give all copies of a commit its branch, which only the clone that it was made in knows."""
    branch_by_hash = {commit.id: commit.branch for commit in commits if commit.branch}
    return [replace(commit, branch=commit.branch or branch_by_hash.get(commit.id, "")) for commit in commits]


def _choose_project(commit: Commit, nearest: Stay | None, distance: int, projects: Projects) -> Project:
    """Return a commit's project, given where the nearest session was and how far from it in time.

    A rule for its worktree decides, or else the folders that it changed, where rules split the repository into parts.
    The nearest session chooses among several such parts, and decides where neither rule applies.
    """
    root = commit.repository
    whole_repository = projects.project_of(root, saved_root=root)
    if (
        commit.worktree
        and (worktree_project := projects.project_of_worktree(root, commit.worktree)) != whole_repository
    ):
        return worktree_project
    folders_per_part = Counter(projects.project_of_subfolder(root, folder) for folder in commit.folders)
    del folders_per_part[whole_repository]
    if nearest and nearest.project in folders_per_part:
        return nearest.project
    if folders_per_part:
        return min(folders_per_part, key=lambda part: (-folders_per_part[part], part))
    if nearest is None:
        return whole_repository
    directory = paths.portable(nearest.directory)
    session_is_in_part = directory.startswith(root + "/") and not checkouts.looks_like_worktree(
        directory.removeprefix(root)
    )
    # Work on a part often changes shared files too, but hours later such a change is no sign of it.
    return whole_repository if commit.folders and session_is_in_part and distance > NEAR else nearest.project


def _best_copies(
    candidates: list[_Candidate], as_stored: Callable[[str], str]
) -> list[tuple[Commit, Project]]:
    """Keep one copy of each commit. Nothing else chooses among the copies, live or saved, that clones hold.

    The clone with the nearest session keeps it. With no session to go by, the clone that was saved first does, and
    else one that has a client.
    """

    def rank(candidate: _Candidate) -> tuple[int, bool, bool, str]:
        commit, project, distance = candidate
        return distance, commit.copy, not project.client, commit.repository

    listed = []
    seen: set[object] = set()
    for commit, project, _ in sorted(candidates, key=rank):
        # One clone may have rebased a commit that another still holds under its old hash.
        origin = as_stored(commit.origin or commit.repository.rpartition("/")[2])
        identities = {commit.id, (commit.start, as_stored(commit.text), origin)}
        if seen.isdisjoint(identities):
            listed.append((commit, project))
        seen |= identities
    return listed
