"""Makes one record of its parts and copies, so that nothing counts twice."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import groupby

from msgspec.structs import replace

from worklog.core.ids import Key
from worklog.masking import printable
from worklog.model import catalog
from worklog.model.evidence import Command, Commit
from worklog.model.session import Session
from worklog.model.session_fields import is_recovered, join, on_unsaved_days, overruled

# Spells text as the ledger would have stored it, so that a live record can be compared with a stored one.
AsStored = Callable[[str], str]


def stored_key(session: Session) -> Key:
    """The same for a live session and its record in the ledger."""
    return session.source, printable(session.id)


def merge_sessions(sessions: Iterable[Session]) -> list[Session]:
    """Where two of them describe a session differently, the earlier in the list wins.

    But an unjudged one yields to the others, and a recovered one to all.
    """
    grouped: dict[Key, dict[str, list[Session]]] = {}
    for session in sorted(sessions, key=_standing):
        if (no_title := catalog.facts(session.source).no_title) and re.match(no_title, session.title):
            session = replace(session, title="")
        grouped.setdefault(stored_key(session), {}).setdefault(session.part, []).append(session)
    merged = []
    for parts in grouped.values():
        whole = _joined([_one_of(parts[name]) for name in sorted(parts)], are_copies=False)
        whole.part = ""
        merged.append(whole)
    return merged


def _standing(session: Session) -> tuple[bool, bool]:
    return is_recovered(session), session.unjudged


def _one_of(copies: list[Session]) -> Session:
    """They come in order of their standing."""
    if len(copies) == 1:
        return copies[0]
    known, *lesser = (_joined(list(equals), are_copies=True) for _, equals in groupby(copies, _standing))
    for session in lesser:
        if is_recovered(session):
            session = on_unsaved_days(session, known)
        elif not known.unjudged:
            session = overruled(session, known)
        known = join(known, session, are_copies=True)
    return known


def _joined(sessions: list[Session], *, are_copies: bool) -> Session:
    """By halves: the ledger has a copy for each day, and adding them one by one would cost the square."""
    if len(sessions) == 1:
        return sessions[0]
    middle = len(sessions) // 2
    first, second = (_joined(half, are_copies=are_copies) for half in (sessions[:middle], sessions[middle:]))
    return join(first, second, are_copies=are_copies)


def merge_commits(first: list[Commit], second: list[Commit]) -> list[Commit]:
    """One copy of each commit for each clone. Which clone's counts is decided once all are known.

    A commit of `first` takes the place of one that it was rebased or amended from, and of what is known of it.
    """
    ours, theirs = ({(c.repository, c.hash): c for c in commits} for commits in (first, second))
    # A rewritten commit keeps its author's time.
    rewritten = {(c.repository, c.at): c for key, c in theirs.items() if key not in ours}
    merged, replaced = [], set()
    for key, commit in ours.items():
        if earlier := theirs.get(key) or rewritten.get((commit.repository, commit.at)):
            if key not in theirs:
                replaced.add((commit.repository, commit.at))
            commit = replace(
                commit,
                under_root=commit.under_root or earlier.under_root,
                origin=commit.origin or earlier.origin,
                folders=commit.folders or earlier.folders,
                worktree=commit.worktree or earlier.worktree,  # a worktree's record is deleted with it
                copy=earlier.copy,
                branch=earlier.branch or commit.branch,
            )
        merged.append(commit)
    return merged + [
        c for key, c in theirs.items() if key not in ours and (c.repository, c.at) not in replaced
    ]


def merge_commands(first: list[Command], second: list[Command], as_stored: AsStored = str) -> list[Command]:
    """Each counts as often as in the list that has it most. `second` may know its repository or branch better."""
    ours, theirs = ([((c.at, as_stored(c.text)), c) for c in commands] for commands in (first, second))
    unmatched = Counter(identity for identity, _ in ours)
    saved = dict(theirs)
    merged = []
    for identity, command in ours:
        earlier = saved.get(identity, command)
        merged.append(
            replace(
                command,
                repository=command.repository or earlier.repository,
                branch=earlier.branch or command.branch,
            )
        )
    for identity, command in theirs:
        if unmatched[identity] > 0:
            unmatched[identity] -= 1
        else:
            merged.append(command)
    return merged
