"""The base of the agents that keep all their sessions in a database.

A trace names one session in one database.
"""

import os
from abc import abstractmethod
from contextlib import ExitStack
from typing import TYPE_CHECKING, Generic, TypeVar

from worklog.core.errors import reason
from worklog.core.notices import Notice, notice
from worklog.model.catalog import AgentFacts
from worklog.settings import Settings
from worklog.sources.agents.abilities import Browsable, Follower
from worklog.sources.agents.agent import Links, Parsed, Trace
from worklog.sources.reading import database
from worklog.sources.reading.request import Request

if TYPE_CHECKING:
    from sqlite3 import Connection

Store = TypeVar("Store")


class StoreAgent(Browsable[Links], Generic[Store, Links]):
    """An agent whose sessions are rows of SQLite databases.

    It holds a `Store` for each database that it has opened, until `close`. A subclass's `find` lists their paths in
    `databases`.
    """

    discovery = "store"

    def __init__(self, facts: AgentFacts, settings: Settings) -> None:
        super().__init__(facts, settings)
        self._open = ExitStack()
        self._stores: dict[str, Store] = {}
        self.databases: list[str] = []

    @abstractmethod
    def open_store(self, connection: "Connection", path: str) -> Store:
        """Wrap a new connection in the object that queries this agent's tables."""

    @abstractmethod
    def read_or_raise(self, trace: Trace, request: Request) -> Parsed[Links]:
        """Read one session. Raises OSError, which `read` turns into a notice."""

    @abstractmethod
    def no_links(self) -> Links:
        """Return empty links (what ties a session to others), for a trace that could not be read."""

    def store(self, path: str) -> Store:
        """Return the store of the database at this path, opening it on first use. Raises OSError."""
        if path not in self._stores:
            with database.errors_as_os_errors():
                connection = self._open.enter_context(database.read_only(path))
                self._stores[path] = self.open_store(connection, path)
        return self._stores[path]

    def close(self) -> None:
        self._stores = {}
        self._open.close()

    def companions(self) -> list[str]:
        return [path + ending for path in self.databases for ending in ("", "-wal")]

    def read(self, trace: Trace, request: Request) -> Parsed[Links]:
        try:
            return self.read_or_raise(trace, request)
        except OSError as error:
            return Parsed(
                trace, None, [self.skipped_notice(trace.path, error)], self.no_links(), complete=False
            )

    def skipped_notice(self, path: str, error: OSError) -> Notice:
        return notice(
            self.name, "file_skipped", f"{os.path.basename(path)} could not be read: {reason(error)}"
        )

    def undated_notices(self, trace: Trace, count: int) -> list[Notice]:
        """Return a notice if any of the session's messages have no usable time."""
        message = f"{trace.id}: {count} messages have no usable time"
        return [notice(self.name, "line_skipped", message)] if count else []

    def revision(self, trace: Trace) -> object:
        """Return a cheap value that changes when the trace's store does."""
        return database.revision(trace.path)

    def follow(self, trace: Trace, request: Request) -> Follower[Links]:
        return _Rereader(self, trace, request)


class _Rereader(Generic[Store, Links]):
    """The `Follower` of a session in a database. It reads all of it each time, as stored messages change in place."""

    def __init__(self, agent: StoreAgent[Store, Links], trace: Trace, request: Request) -> None:
        self._agent, self._trace, self._request = agent, trace, request
        self._reported: set[str] = set()

    def revision(self) -> object:
        return self._agent.revision(self._trace)

    def read(self) -> tuple[Parsed[Links], list[str]]:
        # A connection made before the revision was taken would miss what was written in between.
        self._agent.close()
        parsed = self._agent.read_or_raise(self._trace, self._request)
        faults = [fault.message for fault in parsed.notices if fault.message not in self._reported]
        self._reported = {fault.message for fault in parsed.notices}
        return parsed, faults
