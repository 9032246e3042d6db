"""Lists the sessions in the cache, and erases chosen ones for good. Both work while the cache is off."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import msgspec

from worklog.core import paths
from worklog.core.errors import RunError, reason
from worklog.model.session import Session
from worklog.settings import Settings
from worklog.sources.cache import location
from worklog.sources.cache.database import Database, Unusable
from worklog.sources.cache.gaps import with_secrets
from worklog.sources.cache.generation import generation_of
from worklog.sources.cache.readings import CachedParse, decode_readings
from worklog.sources.cache.revisions import revision_of


class CachedSession(NamedTuple):
    """What the cache holds of one file: a whole session, or one part of it. Its text is not masked."""

    path: bytes  # of the agent's file
    session: Session


def cached_sessions(settings: Settings) -> list[CachedSession]:
    """Return all that the cache holds: nothing if it is of another generation or cannot be read.

    Raises RunError if another run keeps it locked.
    """
    try:
        rows = _database(settings).all_rows()
    except Unusable as error:
        if error.is_locked:
            raise RunError("another run is still busy with the cache. Try again when it has ended.") from None
        return []
    decode, sessions = msgspec.msgpack.Decoder(CachedParse[msgspec.Raw]).decode, []
    for row in (row for row in rows if row.kind == "sessions"):
        with suppress(ValueError):
            for cached in map(decode, decode_readings(row.data).values()):
                session = cached.session
                # If its file has changed, the row goes with the next erasing, whatever is chosen.
                with suppress(OSError, ValueError):
                    session = with_secrets(session, cached.gaps, row)
                sessions.append(CachedSession(row.path, session))
    return sessions


def erase_sessions(settings: Settings, sessions: Iterable[CachedSession]) -> None:
    """Erase these sessions, so that no byte of them stays in the cache's file. Raises RunError.

    What it holds of repositories, of the ledger and of changed files goes too. A cache whose sessions cannot all be
    listed is removed whole. So call this even with no sessions.
    """
    if not location.exists():
        return
    chosen = {cached.path for cached in sessions}
    try:
        _database(settings).erase(lambda path, revision, _: path in chosen or revision != revision_of(path))
    except Unusable:
        try:
            location.remove()
        except OSError as error:
            raise RunError(
                f"cannot remove {paths.short(location.database_path())}: {reason(error)}"
            ) from None


def _database(settings: Settings) -> Database:
    # Even listing needs to write, if it is to see past the journal of a run that was killed.
    return Database(partial(generation_of, settings), "write")
