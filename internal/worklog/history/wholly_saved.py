"""Finds the live sessions that the ledger holds just as they are. Most are, and they need neither joining nor saving.

A "piece" is what a session did on one day in UTC. Its "whereabouts" are the repositories that the ledger keeps for
its directories, which a live session does not have.
"""

from collections import defaultdict
from datetime import date
from operator import attrgetter

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.ids import Key
from worklog.history.lines import SessionLine
from worklog.history.machine_folder import LoadedDays
from worklog.model.session import Session
from worklog.model.session_fields import by_day
from worklog.sources.source import Window

_WHEREABOUTS = ("repository", "in_repository", "repositories")
whereabouts = attrgetter(*_WHEREABOUTS)
_saved_values = attrgetter(*(name for name in SessionLine.__struct_fields__ if name not in _WHEREABOUTS))


def wholly_saved(live: list[Session], loaded: LoadedDays, window: Window) -> dict[Key, list[date]]:
    """Return the days of each live session whose saved pieces in the window are exactly its own pieces there."""
    first, last = window.dates
    saved: dict[Key, dict[date, Session]] = defaultdict(dict)
    for day, stored in loaded.items():
        for piece in stored.activity.sessions if first <= day <= last else ():
            saved[piece.key][day] = piece
    return {
        session.key: list(pieces)
        for session in live
        if (pieces := saved.get(session.key))
        and (_is_one_of(pieces, session) or _is_cut_into(pieces, session, window))
    }


def _is_one_of(pieces: dict[date, Session], session: Session) -> bool:
    """Tell whether a session is its own only piece. That is the usual case, and takes no cutting to tell."""
    return (
        len(pieces) == 1
        and _saved_values(*pieces.values()) == _saved_values(session)
        and all(start // clock.DAY == end // clock.DAY for start, end in session.turns)
    )


def _is_cut_into(pieces: dict[date, Session], session: Session, window: Window) -> bool:
    first, last = window.dates
    own = {day: _saved_values(piece) for day, piece in by_day(session).items() if first <= day <= last}
    return own == {day: _saved_values(piece) for day, piece in pieces.items()}


def with_whereabouts(session: Session, pieces: list[Session]) -> Session | None:
    """Join a wholly saved session with its pieces, given the latest first. Return None if they disagree."""
    latest, repositories = pieces[0], dict[str, str]()
    for piece in pieces:
        if (piece.repository, piece.in_repository) != (latest.repository, latest.in_repository):
            return None
        repositories = piece.repositories | repositories
    return replace(
        session, repository=latest.repository, in_repository=latest.in_repository, repositories=repositories
    )
