"""Decides which commits are listed, and under which project."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from worklog.core import clock, paths
from worklog.model.evidence import Commit
from worklog.model.project import Project
from worklog.model.timeline import NEAR, PlacedSession, Stay
from worklog.projects.finder import Projects
from worklog.sources.git import checkouts


def place_commits(
    commits: list[Commit],
    sessions: list[PlacedSession],
    projects: Projects,
    *,
    local_days: clock.LocalDays,
    as_stored: Callable[[str], str],
) -> list[tuple[Commit, Project]]:
    """Those under a root, or whose repository had a session on the same day or within an hour.

    Two clones hold the same commit, so the nearest session decides whose it is.
    """
    if not commits:
        return []
    activity: dict[str, list[tuple[int, Stay]]] = {}
    for placed in sessions:
        for at in placed.session.active_times():
            stay = placed.stay_at(at)
            activity.setdefault(stay.repository, []).append((at, stay))
    for times in activity.values():
        times.sort()
    candidates: list[tuple[int, Commit, Project]] = []
    for commit in _with_branches(commits):
        _, midnight, next_midnight = local_days.day_of(commit.start)
        times = activity.get(paths.identity(commit.repository), [])
        index = bisect_left(times, (commit.start,))
        near = [
            (abs(at - commit.start), stay)
            for at, stay in times[max(0, index - 1) : index + 1]
            if abs(at - commit.start) <= NEAR or midnight <= at < next_midnight
        ]
        if near or commit.under_root:
            distance, nearest = min(near) if near else (clock.LATEST, None)
            candidates.append((distance, commit, _project(commit, nearest, distance, projects)))
    return _nearest_copies(candidates, as_stored)


def _with_branches(commits: list[Commit]) -> list[Commit]:
    """Only the clone in which a commit was made knows its branch."""
    made_on = {commit.id: commit.branch for commit in commits if commit.branch}
    return [replace(commit, branch=commit.branch or made_on.get(commit.id, "")) for commit in commits]


def _project(commit: Commit, nearest: Stay | None, distance: int, projects: Projects) -> Project:
    """A rule for its worktree decides, or the paths that it changed where rules split the repository.

    The nearest session breaks a tie, and speaks where neither does.
    """
    root = commit.repository
    whole = projects.of(root, saved=root)
    if commit.worktree and (own := projects.of_worktree(root, commit.worktree)) != whole:
        return own
    parts = Counter(projects.inside(root, folder) for folder in commit.folders)
    del parts[whole]
    if parts:
        return (
            nearest.project
            if nearest and nearest.project in parts
            else min(parts, key=lambda part: (-parts[part], part))
        )
    if nearest is None:
        return whole
    directory = paths.portable(nearest.directory)
    is_in_a_part = directory.startswith(root + "/") and not checkouts.looks_like_worktree(
        directory.removeprefix(root)
    )
    # Work on a part often changes shared files too, but hours later such a change is no sign of it.
    return whole if commit.folders and is_in_a_part and distance > NEAR else nearest.project


def _nearest_copies(
    candidates: list[tuple[int, Commit, Project]], as_stored: Callable[[str], str]
) -> list[tuple[Commit, Project]]:
    """The one place that chooses among a commit's copies, live and saved.

    With no session to go by, the clone that was saved first keeps it, and else one that has a client.
    """
    listed = []
    seen: set[object] = set()
    for _, commit, project in sorted(
        candidates, key=lambda each: (each[0], each[1].copy, not each[2].client, each[1].repository)
    ):
        # One clone may have rebased a commit that another still holds under its old hash.
        family = as_stored(commit.origin or commit.repository.rpartition("/")[2])
        identities = {commit.id, (commit.start, as_stored(commit.text), family)}
        if seen.isdisjoint(identities):
            listed.append((commit, project))
        seen |= identities
    return listed
