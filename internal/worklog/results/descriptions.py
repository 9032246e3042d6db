"""What was done, in words fit for a client. They are made of published text, so none can hold a secret."""

import posixpath
import re
from collections.abc import Iterable

from worklog import catalog, paths
from worklog.results.events import CommitEvent, SessionEvent
from worklog.results.report import Project, Work

_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop", "HEAD")
_PREFIXES = "|".join(
    re.escape(agent.branch_prefix) for agent in catalog.AGENTS.values() if agent.branch_prefix
)
# Agents put their name and an id into the branches that they make.
_AGENTS_MARKS = re.compile(rf"^(?:{_PREFIXES}|worktree-(?:agent-\w+$)?)|-(?=[a-zA-Z]*\d)\w{{12,}}$")
_FILES_NAMED = 3


def hint(work: Work, project: Project) -> str:
    """What a session with no name was about: a telling branch, else its files, else any branch."""
    if not isinstance(session := work.event, SessionEvent):
        return ""
    branch = _AGENTS_MARKS.sub("", session.branch)
    if branch and branch not in _DEFAULT_BRANCHES:
        return branch
    folders = tuple(paths.portable(place) + "/" for place in (session.directory, project.path) if place)
    inside = (path for path in map(paths.portable, work.files) if path.startswith(folders) or "/" not in path)
    names = list(dict.fromkeys(map(posixpath.basename, inside)))
    listed = ", ".join(names[:_FILES_NAMED]) + (" and more" if len(names) > _FILES_NAMED else "")
    return listed or branch


def phrases(days_work: Iterable[Work], project: Project) -> list[str]:
    """Titles, commit subjects and notes, and no ids."""
    done = [work for work in days_work if not (isinstance(work.event, SessionEvent) and work.event.delegated)]
    has_commits = any(isinstance(work.event, CommitEvent) for work in done)
    said = []
    for work in done:
        if work.event.is_named:
            said.append(work.event.title)
        elif not has_commits and (about := hint(work, project)):
            said.append(f"Work on {about}")
    return list(dict.fromkeys(filter(None, said)))


def description(days_work: Iterable[Work], project: Project) -> str:
    return "; ".join(phrases(days_work, project)) or (
        f"Work on {project.name}" if project.is_known else "General work"
    )
