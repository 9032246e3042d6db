"""Keeps one blob for each file, in SQLite. Whatever goes wrong in a run is a miss, and never an error."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from worklog.sources.cache import location
from worklog.sources.reading.database import uri

if TYPE_CHECKING:
    from sqlite3 import Connection, Cursor

Access = Literal["none", "read", "write"]
Kind = Literal["sessions", "commits", "day"]  # of an agent's file, a repository, or a file of the ledger
RowTest = Callable[[bytes, bytes, bool], bool]  # takes a row's path, revision and `has_prompts`

_RUN_WAIT_SECONDS, _ERASING_WAIT_SECONDS = 0.05, 5
_LOCKED = ("BUSY", "LOCKED")
_NOT_DAMAGE = (*_LOCKED, "FULL", "READONLY", "CANTOPEN", "IOERR", "PERM")
_PATHS_A_QUERY = 500  # SQLite limits a statement's parameters
_SCHEMA = """
    create table if not exists entries (path blob unique, kind, revision blob, has_prompts, checksum, data blob);
    create index if not exists labels on entries (path, revision, has_prompts)
"""
# A damaged value can have any type.
_PATH, _REVISION, _DATA = (f"coalesce(cast({name} as blob), x'')" for name in ("path", "revision", "data"))
_SELECT = f"select checksum, {_PATH}, kind, {_REVISION}, has_prompts is 1, {_DATA} from entries"


class Row(NamedTuple):
    """What is stored of one file."""

    path: bytes
    kind: Kind
    revision: bytes  # of the file as it was read
    has_prompts: bool  # the data holds prompts' first lines
    data: bytes


class Unusable(Exception):
    """The database cannot be used. `code` is SQLite's name for the reason, or "" for another generation."""

    def __init__(self, code: str) -> None:
        self.is_locked, self.is_beyond_use = code.startswith(_LOCKED), not code.startswith(_NOT_DAMAGE)


class Database:
    """The SQLite file that holds the rows, each with a checksum. Without access to it, it is an empty store.

    `generation` gives a number for all else that a row depends on; a database of another one is started afresh. No
    connection outlives a call, as worker processes may be forked in between.
    """

    def __init__(self, generation: Callable[[], int], access: Access) -> None:
        self._find_generation, self._access = generation, access

    @cached_property
    def _generation(self) -> int:
        return self._find_generation() & 0x7FFFFFFF or 1  # what SQLite's user_version can hold

    @property
    def is_writable(self) -> bool:
        return self._access == "write"

    def get(self, kind: Kind, paths: Sequence[bytes]) -> list[Row]:
        """Return the rows of these files that exist and are undamaged."""
        rows: list[Row] = []

        def select(connection: "Connection") -> None:
            for start in range(0, len(paths), _PATHS_A_QUERY):
                some = paths[start : start + _PATHS_A_QUERY]
                query = f"{_SELECT} where kind = ? and path in ({', '.join('?' * len(some))})"
                rows.extend(self._undamaged(connection.execute(query, (kind, *some))))

        if paths:
            self._attempt(select)
        return rows

    def put(self, rows: list[Row]) -> None:
        """Store the rows in place of their files' earlier ones."""

        def insert(connection: "Connection") -> None:
            connection.executemany(
                "insert or replace into entries values (?, ?, ?, ?, ?, ?)",
                ((*row[:-1], self._checksum(row), row.data) for row in rows),
            )

        if rows and self.is_writable:
            self._attempt(insert, create=True)

    def drop(self, is_unwanted: RowTest) -> None:
        """Delete the rows that are unwanted."""
        if self.is_writable:
            self._attempt(lambda connection: _delete(connection, is_unwanted))

    def all_rows(self) -> list[Row]:
        """Return every undamaged row, after waiting for any run that is writing. Raises Unusable."""
        if not location.exists():
            return []
        with self._connected(_ERASING_WAIT_SECONDS) as connection:
            return list(self._undamaged(connection.execute(_SELECT))) if self._has_table(connection) else []

    def erase(self, is_unwanted: RowTest) -> None:
        """Delete the unwanted rows and all that are not of sessions, and leave no byte of them in any page.

        Raises Unusable, also if any row is damaged, as nobody can then tell whose it is.
        """
        with self._connected(_ERASING_WAIT_SECONDS) as connection:
            if not self._has_table(connection):
                raise Unusable("")
            if any(checksum != self._checksum(Row(*row)) for checksum, *row in connection.execute(_SELECT)):
                raise Unusable("CORRUPT")
            with connection:
                connection.execute("delete from entries where kind is not 'sessions'")
                _delete(connection, is_unwanted)
            connection.executescript("pragma temp_store = memory; vacuum")

    def _undamaged(self, selected: "Cursor") -> Iterator[Row]:
        for checksum, path, kind, revision, has_prompts, data in selected:
            if checksum == self._checksum(row := Row(path, kind, revision, bool(has_prompts), data)):
                yield row

    def _checksum(self, row: Row) -> int:
        """Return a row's checksum, as SQLite does not notice a changed byte inside a value."""
        label = b"%b\0%a\0%b\0%d" % (row.path, row.kind, row.revision, row.has_prompts)
        return zlib.crc32(row.data, zlib.crc32(label, self._generation))

    def _attempt(self, work: Callable[["Connection"], None], *, create: bool = False) -> None:
        """Run `work` in one transaction, or not at all. Remove the database if it is damaged and may be written.

        A missing database is made only with `create`. A locked one is waited for once, and then left alone.
        """
        try:
            if create:
                location.create()
            if self._access == "none" or not location.exists():
                return
            with self._connected(_RUN_WAIT_SECONDS) as connection:
                if not self._has_table(connection):
                    if not create:
                        return
                    connection.executescript(
                        f"pragma auto_vacuum = full; begin immediate; {_SCHEMA}; "
                        f"pragma user_version = {self._generation}; commit"
                    )
                with connection:
                    connection.execute("begin immediate" if create else "begin")
                    work(connection)
        except (OSError, MemoryError):
            pass
        except Unusable as error:
            if error.is_locked:
                self._access = "none"
            elif error.is_beyond_use and self.is_writable:
                with suppress(OSError):
                    location.remove()

    @contextmanager
    def _connected(self, wait: float) -> Iterator["Connection"]:
        """Lend a connection that waits this many seconds for a lock, and turn SQLite's errors into Unusable."""
        import sqlite3

        # Never `rwc`: if the file has just been removed, SQLite would make one that others can read.
        target = f"{uri(location.database_path().absolute())}?mode={'rw' if self.is_writable else 'ro'}"
        try:
            with closing(sqlite3.connect(target, uri=True, timeout=wait)) as connection:
                # A power cut may then damage it, which the checksums notice.
                connection.executescript("pragma synchronous = off; pragma secure_delete = on")
                connection.execute("pragma cache_size = 64")  # pages; a row is read only once
                yield connection
        except (sqlite3.Error, ValueError) as error:
            raise Unusable(getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")) from None

    def _has_table(self, connection: "Connection") -> bool:
        """Tell whether the database has been set up. Raises Unusable if it is of another generation."""
        (generation,) = connection.execute("pragma user_version").fetchone()
        if generation not in (0, self._generation):
            raise Unusable("")
        return bool(generation)


def _delete(connection: "Connection", is_unwanted: RowTest) -> None:
    rows = connection.execute(f"select rowid, {_PATH}, {_REVISION}, has_prompts is not 0 from entries")
    if unwanted := [
        (number,) for number, path, revision, has_prompts in rows if is_unwanted(path, revision, has_prompts)
    ]:
        connection.executemany("delete from entries where rowid = ?", unwanted)
