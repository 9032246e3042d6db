"""Where the cache is, how large it is, and how it is removed. None of this opens it."""

import os
from pathlib import Path

from worklog.core import files


def database_path() -> Path:
    return files.path_from_env("XDG_CACHE_HOME", ".cache") / "worklog" / "cache.sqlite"


def size() -> int:
    """Return the cache's size in bytes, or 0 if there is none."""
    try:
        return os.path.getsize(database_path())
    except OSError:
        return 0


def remove() -> None:
    """Delete the cache and its journal. Raises OSError."""
    # The journal goes first: a killed run's would otherwise be played into the next database.
    for path in (Path(f"{database_path()}-journal"), database_path()):
        if os.path.lexists(path):
            path.unlink(missing_ok=True)
