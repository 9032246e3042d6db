"""The base of the agents that keep each session in a JSONL file.

A trace is one such file, as it is known before it is read. A follower reads one again as it grows.
"""

import math
import os
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Protocol

from worklog.core import clock
from worklog.sources.agents.abilities import Browsable, Follower, ReadsInWorkers
from worklog.sources.agents.agent import Links, Listing, Parsed, Trace, import_named
from worklog.sources.reading import seeking
from worklog.sources.reading.documents import is_document
from worklog.sources.reading.lines import Lines
from worklog.sources.reading.request import Request
from worklog.sources.reading.walk import Parts, Walker

MTIME_SLACK = 2 * clock.DAY  # a file last written this long before the window is still read
# Windows leaves the mtime of a file alone for as long as the file is open.
FROZEN_MTIME = 14 * clock.DAY


class Driver(Protocol[Links]):
    """What runs an agent's parser over its files. The class that does so is imported only when a file is read."""

    lines_are_dated: bool  # so a file's tail tells when it was last active

    def read(self, trace: Trace, request: Request) -> Parsed[Links]:
        """Read the file once."""

    def follow(self, trace: Trace, request: Request, beside: tuple[str, ...]) -> Follower[Links]:
        """Return a follower of the file. `beside` names the files in its folder that the parser reads too."""

    def file_name(self, path: str) -> str:
        """Return what notices call the file."""

    def line_time(self, line: bytes) -> int | None:
        """Return the time of one undecoded line, if it has one."""


class JsonlAgent(Browsable[Links], ReadsInWorkers[Links]):
    """Finds, reads and follows an agent's session files.

    A subclass says where the files lie and what they are called, and its row in the catalog names their parser.
    """

    depth: ClassVar[int] = 0  # how many folders below `history` a file can be
    # In place of that, where only some folders hold sessions: their paths below `history`, with * for any name.
    layout: ClassVar[tuple[Parts, ...]] = ()
    # The file's name, if each session has a folder of its own. A path to that folder then names the session too.
    file_in_session_folder: ClassVar[str] = ""
    beside: ClassVar[tuple[str, ...]] = ()  # files in a session's folder that its parser reads too

    @cached_property
    def driver(self) -> Driver[Links]:
        """The driver of the parser that the catalog names. Its first use imports both."""
        driver: Driver[Links] = import_named(self.facts.driver)(import_named(self.facts.parser), self.name)
        return driver

    @staticmethod
    @abstractmethod
    def is_session_file(name: str) -> bool:
        """Tell by its name whether a file holds a session."""

    @staticmethod
    @abstractmethod
    def session_id_of(folder: str, name: str) -> str:
        """Return the session's id, as far as the file's folder and name tell it."""

    @staticmethod
    def is_archive(folder: str) -> bool:
        """Tell whether the sessions in this folder are archived ones."""
        return False

    def find(self, request: Request) -> Listing:
        walker = Walker(self.name)
        traces = [
            trace
            for root in self.places()
            for trace in self.recent_traces(walker, root, request, enter=self._leads_to_sessions)
        ]
        return Listing(
            traces=traces,
            missing=self.missing_place_notices(),
            skipped=walker.skipped,
            folders=walker.folders,
            names=walker.names,
        )

    def _leads_to_sessions(self, parts: Parts) -> bool:
        """Tell whether `layout` allows sessions in this folder or below it."""
        return not self.layout or any(_fits(parts, pattern[: len(parts)]) for pattern in self.layout)

    def _holds_sessions(self, parts: Parts) -> bool:
        """Tell whether `layout` allows sessions in this very folder."""
        return not self.layout or any(_fits(parts, pattern) for pattern in self.layout)

    def recent_traces(
        self,
        walker: Walker,
        root: Path,
        request: Request,
        *,
        always: frozenset[Parts] = frozenset(),
        enter: Callable[[Parts], bool] = lambda _: True,
    ) -> list[Trace]:
        """List the files under `root` that were written lately enough for the request, each once.

        Those in the `always` folders are listed however old they are. `enter` says which folders to go into.
        """
        fresh = request.start - MTIME_SLACK

        def written_since(parts: Parts) -> float:
            if not self._holds_sessions(parts):
                return math.inf
            return -math.inf if parts in always else (fresh - FROZEN_MTIME) / clock.SECOND

        traces: dict[object, Trace] = {}
        depth = max(map(len, self.layout), default=self.depth)
        files = walker.files(root, depth, self.is_session_file, enter=enter, written_since=written_since)
        for folder, name, parts, status in files:
            trace = self._trace(folder, name, status)
            if trace.mtime >= fresh or parts in always or (self._last_time(trace) or 0) >= request.start:
                traces.setdefault((status.st_dev, status.st_ino) if status.st_ino else trace.path, trace)
        return sorted(traces.values())

    def _trace(self, folder: str, name: str, status: os.stat_result) -> Trace:
        mtime = min(max(status.st_mtime_ns // 1_000_000, 0), clock.LATEST)
        id, archived = self.session_id_of(folder, name), self.is_archive(folder)
        return Trace(folder + os.sep + name, id, status.st_size, mtime, archived=archived)

    def trace_at(self, path: str) -> Trace | None:
        if self.file_in_session_folder and os.path.isdir(path):
            path = os.path.join(path, self.file_in_session_folder)
        folder, name = os.path.split(path)
        return self._trace(folder, name, os.stat(path)) if self.is_session_file(name) else None

    def trace_name(self, trace: Trace) -> str:
        return self.driver.file_name(trace.path)

    def _last_time(self, trace: Trace) -> int | None:
        """Return the time of the file's last dated line: None if it has none, and its mtime if it cannot be read."""
        if trace.path.endswith(".zst") or not self._has_dated_tail(trace):
            return None
        try:
            with Lines(trace.path) as lines:
                return seeking.last_time(lines, self.driver.line_time)
        except FileNotFoundError:
            return None
        except OSError:
            return trace.mtime

    def _has_dated_tail(self, trace: Trace) -> bool:
        return self.driver.lines_are_dated and not is_document(trace.path)

    def last_active(self, trace: Trace) -> int:
        """Return the time of the last dated line, or read the whole session if its lines are not dated."""
        if self._has_dated_tail(trace):
            return self._last_time(trace) or trace.mtime
        session = self.read(trace, Request()).session
        last = max(session.times(), default=session.created) if session else 0
        return last or trace.mtime

    def bytes_to_read(self, trace: Trace, request: Request) -> int:
        return trace.size if trace.mtime >= request.start - seeking.SLACK else 0

    def read(self, trace: Trace, request: Request) -> Parsed[Links]:
        return self.driver.read(trace, request)

    def reader(self) -> Callable[[Trace, Request], Parsed[Links]]:
        return self.driver.read

    def follow(self, trace: Trace, request: Request) -> Follower[Links]:
        return self.driver.follow(trace, request, self.beside)


def _fits(parts: Parts, pattern: Parts) -> bool:
    """Tell whether the folders match the pattern one by one, where * stands for any name."""
    return len(parts) == len(pattern) and all(
        expected in ("*", part) for part, expected in zip(parts, pattern, strict=True)
    )
