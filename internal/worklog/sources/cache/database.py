"""Keeps blobs by file and key. Whatever goes wrong here is a miss, and never an error."""

import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import TYPE_CHECKING, NamedTuple

from worklog.sources.cache import location
from worklog.sources.reading.database import uri

if TYPE_CHECKING:
    from sqlite3 import Connection

_LOCK_WAIT_SECONDS = 0.25
_KEPT_PER_FILE = 6
_NOT_DAMAGE = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "IOERR", "PERM")
_SCHEMA = """
    create table if not exists entries (
        path blob, key blob, revision blob, checksum, data blob, unique (path, key, revision)
    )
"""


class Address(NamedTuple):
    """What a blob is stored under: the file that it came from, what was asked of it, and that file's state."""

    path: bytes
    key: bytes
    revision: bytes  # of the file as it was read


class Database:
    """The SQLite file that holds the blobs, each with a checksum.

    `generation` stands for all else that a blob depends on; a database of another one is started afresh. No
    connection outlives a call, as worker processes may be forked in between.
    """

    def __init__(self, generation: int) -> None:
        self._generation = generation & 0x7FFFFFFF or 1  # what SQLite's user_version can hold

    def get(self, addresses: Iterable[Address]) -> dict[Address, bytes]:
        """Return the blobs at these addresses that exist and are undamaged."""
        blobs = {}

        def select(connection: "Connection") -> None:
            query = (
                "select checksum, cast(data as blob) from entries where path = ? and key = ? and revision = ?"
            )
            for address in addresses:
                row = connection.execute(query, address).fetchone()
                if row and row[1] and row[0] == self._checksum(address, row[1]):
                    blobs[address] = row[1]

        self._attempt(select)
        return blobs

    def put(self, blobs: dict[Address, bytes]) -> None:
        """Store the blobs, and drop the oldest of any of these files that then has too many."""

        def insert(connection: "Connection") -> None:
            connection.executemany(
                "insert or replace into entries values (?, ?, ?, ?, ?)",
                ((*address, self._checksum(address, data), data) for address, data in blobs.items()),
            )
            connection.executemany(
                "delete from entries where path = :path and rowid not in "
                f"(select rowid from entries where path = :path order by rowid desc limit {_KEPT_PER_FILE})",
                ({"path": address.path} for address in blobs),
            )

        self._attempt(insert, create=True)

    def drop(self, is_unwanted: Callable[[Address], bool]) -> None:
        """Delete the blobs whose addresses are unwanted."""

        def delete(connection: "Connection") -> None:
            columns = ", ".join(f"coalesce(cast({name} as blob), x'')" for name in Address._fields)
            rows = connection.execute(f"select rowid, {columns} from entries").fetchall()
            if unwanted := [row[:1] for row in rows if is_unwanted(Address._make(row[1:]))]:
                connection.executemany("delete from entries where rowid = ?", unwanted)

        self._attempt(delete)

    def _checksum(self, address: Address, data: bytes) -> int:
        """Return a blob's checksum, as SQLite does not notice a changed byte inside a value."""
        return zlib.crc32(data, zlib.crc32(b"\0".join(address), self._generation))

    def _attempt(self, work: Callable[["Connection"], None], *, create: bool = False) -> None:
        """Run `work` in one transaction, or not at all. Remove the database if it turns out to be damaged.

        A missing database is made only with `create`.
        """
        import sqlite3

        path = location.database_path()
        try:
            if create and not os.path.lexists(path):
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
            if not path.is_file():
                return
            # Never `rwc`: if the file has just been removed, SQLite would make one that others can read.
            target = f"{uri(path.absolute())}?mode=rw"
            with closing(sqlite3.connect(target, uri=True, timeout=_LOCK_WAIT_SECONDS)) as connection:
                if self._prepare(connection, create=create):
                    with connection:
                        connection.execute("begin immediate" if create else "begin")
                        work(connection)
        except (OSError, MemoryError):
            pass
        except (sqlite3.Error, ValueError) as error:
            code = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
            if not code.startswith(_NOT_DAMAGE):
                with suppress(OSError):
                    location.remove()

    def _prepare(self, connection: "Connection", *, create: bool) -> bool:
        """Check the generation, make the table if `create` allows, and tell whether the table exists."""
        # A power cut may then damage it, which the checksums notice.
        connection.executescript("pragma synchronous = off; pragma secure_delete = on")
        (generation,) = connection.execute("pragma user_version").fetchone()
        if generation not in (0, self._generation):
            raise ValueError("it is of another generation")
        if create and not generation:
            connection.executescript(
                f"pragma auto_vacuum = full; begin immediate; {_SCHEMA}; "
                f"pragma user_version = {self._generation}; commit"
            )
        return create or bool(generation)
