"""Decides which commits are listed, and under which project."""

from bisect import bisect_left

from worklog import clock
from worklog.model import Commit, Project, Session
from worklog.timeline import paths
from worklog.timeline.projects import Projects

NEAR = clock.HOUR  # how close a commit must be to a session, or to a prompt


def place_commits(
    commits: list[Commit],
    sessions: list[tuple[Session, Project]],
    projects: Projects,
    calendar: clock.Calendar,
) -> list[tuple[Commit, Project]]:
    """Those under a root, or whose repository had a session on the same day or within an hour.

    Rules can split a repository, and two clones hold the same commit, so the nearest session decides whose it is.
    """
    activity: dict[str, list[tuple[int, Project]]] = {}
    for session, project in sessions if commits else ():
        root = projects.repositories.root(session.cwd, session.remote, session.repository)
        activity.setdefault(paths.identity(root), []).extend((at, project) for at in _active(session))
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
    return _nearest_copies(candidates)


def _nearest_copies(candidates: list[tuple[int, Commit, Project]]) -> list[tuple[Commit, Project]]:
    """One clone may have rebased a commit that another still holds under its old hash."""
    listed = []
    seen: set[object] = set()
    for _, commit, project in sorted(candidates, key=lambda found: (found[0], found[1].repository)):
        marks = {commit.hash, (commit.at, commit.subject, commit.origin or commit.hash)}
        if seen.isdisjoint(marks):
            listed.append((commit, project))
        seen |= marks
    return listed


def _active(session: Session) -> list[int]:
    """Outside Codex, lines such as `/usage` alone make no session."""
    if session.source == "codex":
        return session.times()
    return [*(prompt.at for prompt in session.prompts), *session.replies]
