"""Makes one session of its parts and copies, live and saved, so that nothing counts twice.

A "part" is what one of the session's files holds. A "copy" is the same part met again, as in the ledger.
"""

import re
from collections.abc import Iterable
from itertools import groupby

from msgspec.structs import replace

from worklog.core.ids import Key
from worklog.history.old_formats import lost_turns
from worklog.masking import printable
from worklog.model import catalog
from worklog.model.session import Session
from worklog.model.session_fields import is_recovered, join, on_unsaved_days


def stored_key(session: Session) -> Key:
    """Return the key that a live session shares with its record in the ledger."""
    return session.source, printable(session.id)


def merge_sessions(sessions: Iterable[Session]) -> list[Session]:
    """Return one session for each id, with its parts summed and its copies counted once.

    Where two describe a session differently, the earlier in the list wins. But one whose authors are not known
    yields to the others, and one that was recovered from a list of input yields to all.
    """
    copies: dict[Key, dict[str, list[Session]]] = {}  # by session, then by part
    for session in sorted(sessions, key=_distrust):
        if (no_title := catalog.facts(session.source).no_title) and re.match(no_title, session.title):
            session = replace(session, title="")
        copies.setdefault(stored_key(session), {}).setdefault(session.part, []).append(session)
    merged = []
    for parts in copies.values():
        whole = _join_all([_merge_copies(parts[name]) for name in sorted(parts)], are_copies=False)
        whole.part = ""
        merged.append(whole)
    return merged


def _distrust(session: Session) -> tuple[bool, bool]:
    """Sort the most trusted copy first."""
    return is_recovered(session), session.unjudged


def _merge_copies(copies: list[Session]) -> Session:
    """Merge the copies of one part of a session, given most trusted first."""
    if len(copies) == 1:
        return copies[0]
    best, *lesser = (_join_all(list(equals), are_copies=True) for _, equals in groupby(copies, _distrust))
    for session in lesser:
        if is_recovered(session):
            session = on_unsaved_days(session, best)
        elif not best.unjudged:
            session = lost_turns(session, best)
        best = join(best, session, are_copies=True)
    return best


def _join_all(sessions: list[Session], *, are_copies: bool) -> Session:
    """Join sessions by halves: the ledger has a copy for each day, and adding them one by one would cost the square."""
    if len(sessions) == 1:
        return sessions[0]
    middle = len(sessions) // 2
    first, second = (
        _join_all(half, are_copies=are_copies) for half in (sessions[:middle], sessions[middle:])
    )
    return join(first, second, are_copies=are_copies)
