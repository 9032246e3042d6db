"""Finds OpenCode's sessions in all of its stores."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from worklog import clock, files
from worklog.catalog import AgentFacts
from worklog.errors import reason
from worklog.notices import Notice, notice
from worklog.reading.request import Request
from worklog.reading.walk import Walker
from worklog.settings import Settings
from worklog.sources.abilities import Browsable
from worklog.sources.agent import Listed, Parsed, Trace
from worklog.sources.jsonl import MTIME_SLACK

if TYPE_CHECKING:
    from worklog.sources.opencode.tables import Tables


_TREE, _TABLES_V1, _TABLES_V2 = range(3)  # the generations of its store


class OpenCode(Browsable[None]):
    """A session is read from the newest generation that holds it. Databases stay open until `close`."""

    discovery = "store"

    def __init__(self, facts: AgentFacts, settings: Settings) -> None:
        super().__init__(facts, settings)
        self._open = ExitStack()
        self._tables: dict[str, Tables] = {}
        self._databases: list[str] = []

    def home(self) -> Path:
        return self.block.home or files.data_dir() / "opencode"

    def places(self) -> list[Path]:
        named = "" if self.block.home else os.environ.get(self.facts.variable, "")
        first = [self.home() / os.path.expanduser(named)] if named not in ("", ":memory:") else []
        return first + super().places()

    def companions(self) -> list[str]:
        return [path + ending for path in self._databases for ending in ("", "-wal")]

    def close(self) -> None:
        self._tables = {}
        self._open.close()

    def find(self, request: Request) -> Listed:
        self.close()
        walker = Walker(self.name)
        homes = [place for place in self.places() if not os.path.isfile(place)]
        databases = [str(place) for place in self.places() if place not in homes]
        for home in homes:
            databases += sorted(
                os.path.join(folder, name) for folder, name, _, _ in walker.files(home, 0, _is_database)
            )
        self._databases = list({os.path.realpath(path): path for path in databases}.values())
        stored: list[tuple[int, Trace]] = []
        for path in self._databases:
            try:
                stored += _in_database(path, self._connect(path))
            except OSError as error:
                walker.skipped.append(_skipped(path, error))
        for home in homes:
            stored += _in_tree(home, walker)
        newest: dict[str, int] = {}
        for generation, trace in stored:
            newest[trace.id] = max(generation, newest.get(trace.id, _TREE))
        fresh = request.start - MTIME_SLACK
        traces = [
            trace for generation, trace in stored if generation == newest[trace.id] and trace.mtime >= fresh
        ]
        return Listed(
            traces=traces, missing=self.missing_places(), skipped=walker.skipped, folders=walker.folders
        )

    def _connect(self, path: str) -> "Tables":
        from worklog.reading import database
        from worklog.sources.opencode.tables import Tables

        if path not in self._tables:
            try:
                connection = self._open.enter_context(database.read_only(path))
                self._tables[path] = Tables(connection, os.path.basename(path))
            except database.ERRORS as error:
                raise OSError(reason(error)) from None
        return self._tables[path]

    def read(self, trace: Trace, request: Request) -> Parsed[None]:
        try:
            return self.read_or_raise(trace, request)
        except OSError as error:
            return Parsed(trace, None, [_skipped(trace.path, error)], None, complete=False)

    def read_or_raise(self, trace: Trace, request: Request) -> Parsed[None]:
        from worklog.reading import database
        from worklog.sources.opencode import parser, tree

        notices: list[Notice] = []
        # A day to spare shows the turns that run over the window's edges.
        start, end = request.start - clock.DAY, request.end + clock.DAY
        if trace.path.endswith(".json"):
            header, messages = tree.header(trace.path), tree.messages(trace.path, start, end, notices)
        elif trace.id in (tables := self._connect(trace.path)).headers:
            header, messages = tables.headers[trace.id], tables.messages(trace.id, start, end, notices)
        else:
            raise OSError("the session is no longer in it")
        try:
            session, undated = parser.parse(header, messages, request)
        except database.ERRORS as error:
            raise OSError(reason(error)) from None
        if undated:
            notices.append(
                notice(self.name, "line_skipped", f"{trace.id}: {undated} messages have no usable time")
            )
        return Parsed(trace, session, notices, None)

    def last_active(self, trace: Trace) -> int:
        if not trace.path.endswith(".json"):
            return trace.mtime
        from worklog.sources.opencode import tree

        try:
            return tree.header(trace.path).updated or trace.mtime
        except OSError:
            return trace.mtime

    def trace_at(self, path: str) -> Trace | None:
        file = Path(path)
        is_session = file.suffix == ".json" and len(file.parents) > 2 and file.parents[1].name == "session"
        return Trace(path, file.stem, 0, 0) if is_session else None

    def follow(self, trace: Trace, request: Request) -> "_Rereader":
        return _Rereader(self, trace, request)


class _Rereader:
    """Stored messages change in place, so a session is read afresh whenever its store changes."""

    def __init__(self, agent: OpenCode, trace: Trace, request: Request) -> None:
        self._agent, self._trace, self._request = agent, trace, request
        self._reported: set[str] = set()

    def stamp(self) -> object:
        from worklog.reading import database
        from worklog.sources.opencode import tree

        return (tree.stamp if self._trace.path.endswith(".json") else database.stamp)(self._trace.path)

    def read(self) -> tuple[Parsed[None], list[str]]:
        # A connection made before the stamp was taken would miss what was written in between.
        self._agent.close()
        parsed = self._agent.read_or_raise(self._trace, self._request)
        faults = [fault.message for fault in parsed.notices if fault.message not in self._reported]
        self._reported = {fault.message for fault in parsed.notices}
        return parsed, faults


def _is_database(name: str) -> bool:
    return name.startswith("opencode") and name.endswith(".db")


def _in_database(path: str, tables: "Tables") -> Iterator[tuple[int, Trace]]:
    for session, header in tables.headers.items():
        generation = _TABLES_V2 if session in tables.newest else _TABLES_V1
        yield generation, Trace(path, session, 0, header.updated, archived=header.archived)


def _in_tree(home: Path, walker: Walker) -> Iterator[tuple[int, Trace]]:
    for folder, name, parts, status in walker.files(
        home / "storage" / "session", 1, lambda n: n.endswith(".json")
    ):
        from worklog.sources.opencode import tree

        if parts:
            path = os.path.join(folder, name)
            written = min(tree.last_written(path, status.st_mtime_ns // 1_000_000), clock.LATEST)
            yield _TREE, Trace(path, name.removesuffix(".json"), 0, written)


def _skipped(path: str, error: OSError) -> Notice:
    return notice("opencode", "file_skipped", f"{os.path.basename(path)} could not be read: {reason(error)}")
