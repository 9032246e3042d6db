"""Decides which commits are listed, and under which project."""

from bisect import bisect_left
from datetime import tzinfo

from worklog import clock, paths
from worklog.gather.merging import AsStored
from worklog.gather.projects import Projects
from worklog.model import Commit, Project, Session
from worklog.timeline import NEAR


def place_commits(
    commits: list[Commit], sessions: list[tuple[Session, Project]], projects: Projects, zone: tzinfo
) -> list[tuple[Commit, Project]]:
    """Those under a root, or whose repository had a session on the same day or within an hour.

    Rules can split a repository, and two clones hold the same commit, so the nearest session decides whose it is.
    """
    if not commits:
        return []
    calendar = clock.Calendar(zone)
    activity: dict[str, list[tuple[int, Project]]] = {}
    for session, project in sessions:
        root = projects.repositories.root(session.cwd, session.remote, session.repository)
        activity.setdefault(paths.identity(root), []).extend((at, project) for at in session.active_times())
    for times in activity.values():
        times.sort()
    candidates: list[tuple[int, Commit, Project]] = []
    for commit in commits:
        _, midnight, next_midnight = calendar.day_of(commit.at)
        times = activity.get(paths.identity(commit.repository), [])
        index = bisect_left(times, (commit.at,))
        near = [
            (abs(at - commit.at), project)
            for at, project in times[max(0, index - 1) : index + 1]
            if abs(at - commit.at) <= NEAR or midnight <= at < next_midnight
        ]
        if commit.under_root:
            near.append((clock.LATEST, projects.of(commit.repository, saved=commit.repository)))
        if near:
            distance, project = min(near)
            candidates.append((distance, commit, project))
    return _nearest_copies(candidates, projects.as_stored)


def _nearest_copies(
    candidates: list[tuple[int, Commit, Project]], as_stored: AsStored
) -> list[tuple[Commit, Project]]:
    """One clone may have rebased a commit that another still holds under its old hash."""
    listed = []
    seen: set[object] = set()
    for _, commit, project in sorted(
        candidates, key=lambda candidate: (candidate[0], candidate[1].repository)
    ):
        identities = {
            commit.hash,
            (commit.at, as_stored(commit.subject), as_stored(commit.origin) or commit.hash),
        }
        if seen.isdisjoint(identities):
            listed.append((commit, project))
        seen |= identities
    return listed
