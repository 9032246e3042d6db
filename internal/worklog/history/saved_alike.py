"""Finds the days of live sessions that the ledger holds just as they are. Those need neither joining nor saving.

A "piece" is what a session did on one day in UTC. Its "whereabouts" are the repositories that the ledger keeps for
its directories, which a live session does not have.
"""

from collections import defaultdict
from datetime import date
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.ids import Key
from worklog.history.lines import SessionLine
from worklog.history.machine_folder import LoadedDays
from worklog.model import catalog
from worklog.model.session import Session
from worklog.model.session_fields import by_day
from worklog.sources.source import Window

_WHEREABOUTS = ("repository", "in_repository", "repositories")
whereabouts = attrgetter(*_WHEREABOUTS)
_COMPARED = [name for name in SessionLine.__struct_fields__ if name not in _WHEREABOUTS]
_saved_values = attrgetter(*_COMPARED)
_start_of = attrgetter("cwd", "repository", "in_repository")


class Comparison(NamedTuple):
    """How one live session compares with what a machine's folder has of it in a window."""

    is_alike: dict[date, bool]  # by day, the latest first: whether the saved piece equals the live one
    lacks_nothing: bool  # the ledger has each of the live pieces just as it is


def compared(live: list[Session], loaded: LoadedDays, window: Window) -> dict[Key, Comparison]:
    """Compare each live session with its pieces in the `loaded` days, if it has any there."""
    first, last = window.dates
    saved: dict[Key, dict[date, Session]] = defaultdict(dict)
    for day in sorted(loaded, reverse=True):
        for piece in loaded[day].activity.sessions if first <= day <= last else ():
            saved[piece.key][day] = piece
    return {
        key: _compare(session, saved[key], first, last) for session in live if (key := session.key) in saved
    }


def _compare(session: Session, saved: dict[date, Session], first: date, last: date) -> Comparison:
    # Most sessions lie within one day, and can be compared without being cut into pieces.
    if len(saved) == 1 and not _has_turn_over_midnight(session):
        ((day, piece),) = saved.items()
        if _is_alike(piece, session):
            return _wholly_alike(day)
    live = {day: piece for day, piece in by_day(session).items() if first <= day <= last}
    is_alike = {day: day in live and _is_alike(piece, live[day]) for day, piece in saved.items()}
    return Comparison(is_alike, lacks_nothing=all(map(is_alike.get, live)))


@lru_cache(maxsize=4096)
def _wholly_alike(day: date) -> Comparison:
    """Return the comparison that all such sessions of a day share."""
    return Comparison({day: True}, lacks_nothing=True)


def _has_turn_over_midnight(session: Session) -> bool:
    """Tell whether any turn runs over a midnight in UTC, which gives the session a piece on both days."""
    return any(start // clock.DAY != end // clock.DAY for start, end in session.turns)


def _is_alike(saved: Session, live: Session) -> bool:
    """Tell whether two pieces would be stored alike. If so, `saved` then shares the lists of `live`, to spare memory."""
    if _saved_values(saved) != (values := _saved_values(live)):
        return False
    for name, value in zip(_COMPARED, values, strict=True):
        setattr(saved, name, value)
    return True


def without_alike(
    session: Session, pieces: list[Session], comparison: Comparison
) -> tuple[Session, list[Session]]:
    """Give a live session its saved pieces' whereabouts, and return it with the pieces that must still be joined.

    `pieces` are the saved ones that count, the latest first; no other machine may have saved any. All must be joined
    if the settings have left some out, or if they disagree on where the session started.
    """
    if len(pieces) != len(comparison.is_alike) or len(set(map(_start_of, pieces))) > 1:
        return session, pieces
    differing = [
        piece for piece, is_alike in zip(pieces, comparison.is_alike.values(), strict=True) if not is_alike
    ]
    # A saved folder of an editor's chat overrules the live one, until the next piece names its own.
    if len(differing) == len(pieces) or (differing and catalog.facts(session.source).infers_directories):
        return session, pieces
    latest, repositories = pieces[0], dict[str, str]()
    for piece in pieces:
        repositories = piece.repositories | repositories
    placed = replace(
        session, repository=latest.repository, in_repository=latest.in_repository, repositories=repositories
    )
    return placed, differing
