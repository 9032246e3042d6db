"""Opens another program's SQLite database without creating or changing a file beside it.

sqlite3 is imported only once there is a database to open.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path, PurePath
from typing import TYPE_CHECKING
from urllib.parse import quote

from worklog.core.errors import reason
from worklog.sources.reading.lines import open_regular

if TYPE_CHECKING:
    from sqlite3 import Connection

_LOCK_WAIT_SECONDS = 2


def revision(path: str) -> tuple[int, ...]:
    """Return a value that changes when the database or its write-ahead log does."""
    values: list[int] = []
    for name in (path, os.path.realpath(path) + "-wal"):
        try:
            status = os.stat(name)
            values += (status.st_ino, status.st_size, status.st_mtime_ns)
        except OSError:
            values += (0, 0, 0)
    return tuple(values)


@contextmanager
def read_only(file: str | Path) -> Iterator["Connection"]:
    """Open the database for reading, in place if that leaves no trace and otherwise as a temporary copy.

    Whatever SQLite raises, here or in the `with` block, becomes an OSError.
    """
    import shutil
    import tempfile

    path = os.path.realpath(file)
    with open_regular(path) as database:
        in_wal_mode = database.read(20)[18:] == b"\x02\x02"
    has_log = os.path.exists(path + "-wal")
    with errors_as_os_errors(), ExitStack() as stack:
        if not has_log:
            # Plain `mode=ro` would leave a log and its index behind; with no log, nothing is missed.
            connection = _connect(path, "immutable=1" if in_wal_mode else "mode=ro")
        elif (shared := _connect_beside_writer(path)) is not None:
            connection = shared
        else:
            # The folder is private to this user, as the file may hold credentials.
            copy = os.path.join(stack.enter_context(tempfile.TemporaryDirectory(prefix="worklog-")), "db")
            for ending in ("", "-wal"):
                shutil.copyfile(path + ending, copy + ending)
            connection = _connect(copy, "mode=rw")
        yield stack.enter_context(closing(connection))


@contextmanager
def errors_as_os_errors() -> Iterator[None]:
    """Turn SQLite's errors into OSErrors that hold only the reason."""
    import sqlite3

    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise OSError(reason(error)) from None


def _connect_beside_writer(path: str) -> "Connection | None":
    """Connect through the write-ahead log's existing index. Return None if there is none that serves unchanged."""
    import sqlite3

    if not os.path.exists(path + "-shm"):
        return None
    try:
        return _connect(path, "mode=ro&readonly_shm=1")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise
        return None


def uri(path: PurePath) -> str:
    """Return the path as a `file:` URI that SQLite accepts.

    SQLite refuses `file://host/share`, and takes the host as a part of the path instead.
    """
    spelled = path.as_posix().replace("//?/UNC/", "//", 1).removeprefix("//?/")
    return "file://" + quote(os.fsencode(spelled if spelled.startswith("/") else "/" + spelled), safe="/:")


def _connect(path: str, options: str) -> "Connection":
    """Connect with these URI options, and query once so that a locked or damaged file fails here."""
    import sqlite3

    connection = sqlite3.connect(f"{uri(Path(path))}?{options}", uri=True, timeout=_LOCK_WAIT_SECONDS)
    try:
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.row_factory = sqlite3.Row
        connection.execute("select count(*) from sqlite_master").fetchone()
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def columns(connection: "Connection", table: str) -> set[str]:
    """Return the names of a table's columns, or none if it does not exist."""
    return {row[0] for row in connection.execute("select name from pragma_table_info(?)", (table,))}
