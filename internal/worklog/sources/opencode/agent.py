"""Finds OpenCode's sessions in all of its stores."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from worklog import clock, files
from worklog.errors import reason
from worklog.model import Notice, notice
from worklog.reading.request import Request
from worklog.reading.walk import Walker
from worklog.settings import Settings
from worklog.sources.agent import Agent, Parsed, Trace
from worklog.sources.jsonl import MTIME_SLACK

if TYPE_CHECKING:
    from worklog.sources.opencode.tables import Tables


class OpenCode(Agent):
    name, variable, default_home, discovery = "opencode", "OPENCODE_DB", ".local/share/opencode", "store"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._open = ExitStack()
        self._tables: dict[str, Tables] = {}
        self._databases: list[str] = []

    def home(self) -> Path:
        return self.block.home or files.data_dir() / "opencode"

    def places(self) -> list[Path]:
        named = "" if self.block.home else os.environ.get(self.variable, "")
        first = [self.home() / os.path.expanduser(named)] if named not in ("", ":memory:") else []
        return first + super().places()

    def companions(self) -> list[str]:
        return [path + ending for path in self._databases for ending in ("", "-wal")]

    def close(self) -> None:
        self._tables = {}
        self._open.close()

    def find(self, request: Request) -> list[Trace]:
        self.close()
        self.check_places()
        walker = Walker(self.name, self.notices)
        self.folders = walker.folders
        homes = [place for place in self.places() if not os.path.isfile(place)]
        databases = [str(place) for place in self.places() if place not in homes]
        for home in homes:
            databases += sorted(os.path.join(*found[:2]) for found in walker.files(home, 0, _is_database))
        self._databases = list({os.path.realpath(path): path for path in databases}.values())
        found = [*self._in_databases(), *(entry for home in homes for entry in _in_tree(home, walker))]
        best: dict[str, int] = {}
        for generation, trace in found:
            best[trace.id] = max(generation, best.get(trace.id, 0))
        fresh = request.start - MTIME_SLACK
        return [trace for generation, trace in found if generation == best[trace.id] and trace.mtime >= fresh]

    def _in_databases(self) -> Iterator[tuple[int, Trace]]:
        for path in self._databases:
            try:
                tables = self._connect(path)
            except OSError as error:
                self.notices.append(_skipped(path, error))
                continue
            for session, header in tables.headers.items():
                yield (
                    2 if session in tables.newest else 1,
                    Trace(path, session, 0, header.updated, header.archived),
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

    def read(self, trace: Trace, request: Request) -> Parsed:
        try:
            return self.read_or_raise(trace, request)
        except OSError as error:
            return Parsed(trace, None, [_skipped(trace.path, error)])

    def read_or_raise(self, trace: Trace, request: Request) -> Parsed:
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
        return Parsed(trace, session, notices)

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

    def read(self) -> tuple[Parsed, list[str]]:
        # A connection made before the stamp was taken would miss what was written in between.
        self._agent.close()
        parsed = self._agent.read_or_raise(self._trace, self._request)
        faults = [found.message for found in parsed.notices if found.message not in self._reported]
        self._reported = {found.message for found in parsed.notices}
        return parsed, faults


def _is_database(name: str) -> bool:
    return name.startswith("opencode") and name.endswith(".db")


def _in_tree(home: Path, walker: Walker) -> Iterator[tuple[int, Trace]]:
    for folder, name, parts, status in walker.files(
        home / "storage" / "session", 1, lambda n: n.endswith(".json")
    ):
        from worklog.sources.opencode import tree

        if parts:
            path = os.path.join(folder, name)
            written = min(tree.last_written(path, status.st_mtime_ns // 1_000_000), clock.LATEST)
            yield 0, Trace(path, name.removesuffix(".json"), 0, written)


def _skipped(path: str, error: OSError) -> Notice:
    return notice("opencode", "file_skipped", f"{os.path.basename(path)} could not be read: {reason(error)}")
