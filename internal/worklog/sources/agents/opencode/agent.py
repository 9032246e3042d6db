"""Finds OpenCode's sessions in all of its stores.

A trace says where one session is stored: in a database, or in a JSON file.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from worklog.core import clock, files
from worklog.core.notices import Notice
from worklog.sources.agents.agent import Listing, Parsed, Trace, import_named
from worklog.sources.agents.jsonl import MTIME_SLACK
from worklog.sources.agents.opencode import tree
from worklog.sources.agents.opencode.tables import Tables
from worklog.sources.agents.stores import StoreAgent
from worklog.sources.reading import database
from worklog.sources.reading.request import Request
from worklog.sources.reading.walk import Walker

if TYPE_CHECKING:
    from sqlite3 import Connection


_TREE, _TABLES_V1, _TABLES_V2 = range(3)  # the generations of its store


class OpenCode(StoreAgent[Tables, None]):
    """OpenCode has had three generations of store. A session is read from the newest that holds it."""

    def home(self) -> Path:
        return self.agent_settings.home or files.data_dir() / "opencode"

    def places(self) -> list[Path]:
        """Return the database that its variable names, if any, and then the homes."""
        named = "" if self.agent_settings.home else os.environ.get(self.facts.variable, "")
        first = [self.home() / os.path.expanduser(named)] if named not in ("", ":memory:") else []
        return first + super().places()

    def find(self, request: Request) -> Listing:
        self.close()
        walker = Walker(self.name)
        homes = [path for path in self.places() if not os.path.isfile(path)]
        databases = [str(path) for path in self.places() if path not in homes]
        for home in homes:
            databases += sorted(
                os.path.join(folder, name) for folder, name, _, _ in walker.files(home, 0, _is_database)
            )
        self.databases = list({os.path.realpath(path): path for path in databases}.values())
        stored: list[tuple[int, Trace]] = []
        for path in self.databases:
            try:
                stored += _traces_in_database(path, self.store(path), request.end)
            except OSError as error:
                walker.skipped.append(self.skipped_notice(path, error))
        for home in homes:
            stored += _traces_in_tree(home, walker)
        newest: dict[str, int] = {}
        for generation, trace in stored:
            newest[trace.id] = max(generation, newest.get(trace.id, _TREE))
        fresh = request.start - MTIME_SLACK
        traces = [
            trace for generation, trace in stored if generation == newest[trace.id] and trace.mtime >= fresh
        ]
        return Listing(
            traces=traces,
            missing=self.missing_place_notices(),
            skipped=walker.skipped,
            folders=walker.folders,
        )

    def open_store(self, connection: "Connection", path: str) -> Tables:
        return Tables(connection, os.path.basename(path))

    def no_links(self) -> None:
        return None

    def read_or_raise(self, trace: Trace, request: Request) -> Parsed[None]:
        notices: list[Notice] = []
        # A day to spare shows the turns that run over the window's edges.
        start, end = request.start - clock.DAY, request.end + clock.DAY
        if trace.path.endswith(".json"):
            header = tree.read_header(trace.path)
            messages = tree.read_messages(trace.path, start, end, notices)
        elif trace.id in (tables := self.store(trace.path)).headers:
            header, messages = tables.headers[trace.id], tables.messages(trace.id, start, end, notices)
        else:
            raise OSError("the session is no longer in it")
        with database.errors_as_os_errors():
            session, undated = import_named(self.facts.parser)(header, messages, request)
        return Parsed(trace, session, notices + self.undated_notices(trace, undated), None)

    def last_active(self, trace: Trace) -> int:
        if not trace.path.endswith(".json"):
            return trace.mtime
        try:
            return tree.read_header(trace.path).updated or trace.mtime
        except OSError:
            return trace.mtime

    def trace_at(self, path: str) -> Trace | None:
        file = Path(path)
        is_session = file.suffix == ".json" and len(file.parents) > 2 and file.parents[1].name == "session"
        return Trace(path, file.stem, 0, 0) if is_session else None

    def revision(self, trace: Trace) -> object:
        return tree.revision(trace.path) if trace.path.endswith(".json") else super().revision(trace)


def _is_database(name: str) -> bool:
    return name.startswith("opencode") and name.endswith(".db")


def _traces_in_database(path: str, tables: Tables, end: int) -> Iterator[tuple[int, Trace]]:
    """Yield the generation and the trace of each session in the database that began before `end`."""
    for session, header in tables.headers.items():
        if header.created >= end:
            continue  # any earlier message in it is inherited
        generation = _TABLES_V2 if session in tables.in_v2 else _TABLES_V1
        yield generation, Trace(path, session, 0, header.updated, archived=header.archived)


def _traces_in_tree(home: Path, walker: Walker) -> Iterator[tuple[int, Trace]]:
    """Yield the generation and the trace of each session in the home's tree of JSON files."""
    for folder, name, parts, status in walker.files(
        home / "storage" / "session", 1, lambda name: name.endswith(".json")
    ):
        if parts:
            path = os.path.join(folder, name)
            written = min(tree.last_written(path, status.st_mtime_ns // 1_000_000), clock.LATEST)
            yield _TREE, Trace(path, name.removesuffix(".json"), 0, written)
