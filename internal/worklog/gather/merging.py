"""Makes one record of its parts and copies, so that nothing counts twice."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from worklog import catalog
from worklog.masking import printable
from worklog.model import Command, Commit, Key, Session
from worklog.session_fields import is_recovered, join, on_unsaved_days, overruled

# Spells text as the ledger would have stored it, so that a live record can be compared with a stored one.
AsStored = Callable[[str], str]


def merge_sessions(sessions: Iterable[Session]) -> list[Session]:
    """Where two of them describe a session differently, the earlier in the list wins.

    But an unjudged one yields to the others, and a recovered one to all.
    """
    grouped: dict[Key, dict[str, Session]] = {}
    for session in sorted(sessions, key=lambda session: (is_recovered(session), session.unjudged)):
        if (no_title := catalog.facts(session.source).no_title) and re.match(no_title, session.title):
            session = replace(session, title="")
        parts = grouped.setdefault((session.source, printable(session.id)), {})
        known = parts.get(session.part)
        if known and is_recovered(session):
            session = on_unsaved_days(session, known)
        elif known and session.unjudged and not known.unjudged:
            session = overruled(session, known)
        parts[session.part] = join(known, session, are_copies=True) if known else session
    merged = []
    for parts in grouped.values():
        whole, *rest = (parts[name] for name in sorted(parts))
        for part in rest:
            whole = join(whole, part, are_copies=False)
        whole.part = ""
        merged.append(whole)
    return merged


def merge_commits(first: list[Commit], second: list[Commit], as_stored: AsStored = str) -> list[Commit]:
    """A commit of `second` is dropped if `first` holds it, or its rebased or amended successor."""

    def identities(commit: Commit) -> tuple[object, ...]:
        name = commit.repository.rpartition("/")[2]
        return commit.hash, (commit.at, commit.repository), (commit.at, as_stored(commit.subject), name)

    known = {identity for commit in first for identity in identities(commit)}
    # A worktree's record of its commits is deleted with it.
    worktrees = {commit.hash: commit.worktree for commit in second}
    first = [replace(commit, worktree=commit.worktree or worktrees.get(commit.hash, "")) for commit in first]
    return first + [commit for commit in second if known.isdisjoint(identities(commit))]


def merge_commands(first: list[Command], second: list[Command], as_stored: AsStored = str) -> list[Command]:
    """Each counts as often as in the list that has it most. `second` may know a repository that `first` does not."""
    ours, theirs = ([((c.at, as_stored(c.text)), c) for c in commands] for commands in (first, second))
    unmatched = Counter(identity for identity, _ in ours)
    repositories = {identity: command.repository for identity, command in theirs}
    merged = [replace(c, repository=c.repository or repositories.get(identity, "")) for identity, c in ours]
    for identity, command in theirs:
        if unmatched[identity] > 0:
            unmatched[identity] -= 1
        else:
            merged.append(command)
    return merged
