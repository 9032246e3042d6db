"""Lists threads from Codex's state database, which is quicker than their files (rollouts) but may be stale."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from worklog.core import clock
from worklog.core.errors import reason
from worklog.sources.agents.codex import names
from worklog.sources.reading import database
from worklog.sources.reading.records import text

_REQUIRED = ("id", "rollout_path", "updated_at")
_OPTIONAL = ("updated_at_ms", "name", "archived")

Row = dict[str, object]


def read_threads(folder: Path) -> list[Row]:
    """Return the threads in the folder's latest `state_N.sqlite`, most recently updated first.

    Raises OSError if the database is missing or unreadable, or has an unknown schema.
    """
    names_by_version = {
        int(match[1]): match[0]
        for name in os.listdir(folder)
        if (match := re.fullmatch(r"state_(\d+)\.sqlite", name))
    }
    if not names_by_version:
        raise OSError("there is no state_N.sqlite")
    name = names_by_version[max(names_by_version)]
    try:
        with database.read_only(folder / name) as connection:
            present = database.columns(connection, "threads")
            if not present.issuperset(_REQUIRED):
                raise OSError("its schema is unknown")
            fields = ", ".join(field for field in _REQUIRED + _OPTIONAL if field in present)
            threads = [dict(row) for row in connection.execute(f"select {fields} from threads")]
    except OSError as error:
        raise OSError(f"{name}: {reason(error)}") from None
    return sorted(threads, key=updated_at, reverse=True)


def updated_at(row: Row) -> int:
    """Return when the row's thread was last updated, or 0 if the row does not say."""
    return (
        clock.from_epoch(row.get("updated_at_ms")) or clock.from_epoch(row["updated_at"], clock.SECOND) or 0
    )


def rollout_paths(row: Row, roots: list[Path]) -> Iterator[str]:
    """Yield the paths at which the row's rollout may be, as the Codex home may have moved since the row was written.

    Only paths under one of the `roots` are given, and none if the file's name is not that of the row's
    thread.
    """
    stored = text(row["rollout_path"]).replace("\\", "/")
    name = stored.rpartition("/")[2]
    if "\0" in stored or not names.is_rollout(name) or names.thread_id(name) != row["id"]:
        return
    relative = re.split(r"/(?:archived_)?sessions/", stored)[-1]
    for root in roots:
        for path in (os.path.normpath(stored), os.path.normpath(root / relative)):
            real_root = os.path.realpath(root) + os.sep
            if os.path.realpath(path).startswith(real_root):
                yield from (path, path + ".zst")
