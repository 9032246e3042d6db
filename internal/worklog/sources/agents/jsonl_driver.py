"""Runs a `JsonlAgent`'s parser over a file, either once or again and again as the file grows.

It is apart from `jsonl`, so that an agent with no files need not load the scan.
"""

import os
from collections.abc import Callable
from typing import Any, Generic

from worklog.core.files import file_revision
from worklog.model.session import Session
from worklog.sources.agents.agent import Links, Parsed, Trace
from worklog.sources.reading.documents import is_document
from worklog.sources.reading.lines import Lines
from worklog.sources.reading.parser import AnyParser, Parser, ParserOf
from worklog.sources.reading.request import Request
from worklog.sources.reading.scan import Scan

_EDGE_BYTES = 4096


class JsonlDriver(Generic[Links]):
    """Makes a new parser for each file and runs it. It holds no open file, so worker processes can be sent it."""

    def __init__(self, parser_class: ParserOf[Links], source: str) -> None:
        self._parser_class, self._source = parser_class, source
        self.lines_are_dated = parser_class.lines_are_dated

    def file_name(self, path: str) -> str:
        return self._parser_class.file_name(path)

    def line_time(self, line: bytes) -> int | None:
        return self._parser_class.date(line)

    def read(self, trace: Trace, request: Request) -> Parsed[Links]:
        """Scan the file once, as far as the request needs, or whole if it asks that of a file of this size."""
        if trace.size <= request.whole_up_to:
            whole = self._scanned(trace, Scan(self._new_parser(trace, request.widened()), near=request))
            if not whole.notices:  # those may be about lines that are far from the window
                return whole
        return self._scanned(trace, Scan(self._new_parser(trace, request)))

    @staticmethod
    def _scanned(trace: Trace, scan: Scan) -> Parsed[Links]:
        notices = scan.run()
        return Parsed(
            trace=trace,
            session=scan.parser.session,
            notices=notices,
            links=scan.parser.links(),
            complete=not scan.failure,
            is_repeatable=scan.parser.is_repeatable and not (notices or scan.malformed),
            serves_any_window=scan.serves_any_window(),
        )

    def follow(self, trace: Trace, request: Request, beside: tuple[str, ...]) -> "FileFollower[Links]":
        """Return a follower of the file. `beside` names the files in its folder that the parser reads too."""
        tail = Tail(lambda: self._new_parser(trace, request))
        return FileFollower(trace, self.file_name(trace.path), tail, beside)

    def _new_parser(self, trace: Trace, request: Request) -> Parser[Any, Links]:
        session = Session(self._source, trace.id, archived=trace.archived)
        return self._parser_class(trace.path, session, request)


class FileFollower(Generic[Links]):
    """The `Follower` of a JSONL file. It reads only new lines, unless a file beside that one has changed."""

    def __init__(self, trace: Trace, name: str, tail: "Tail", beside: tuple[str, ...]) -> None:
        self._trace, self._name, self._tail = trace, name, tail
        self._beside = [os.path.join(os.path.dirname(trace.path), file) for file in beside]
        self._beside_revisions = self.revision()[1:]
        self._reported_faults = 0

    def revision(self) -> list[tuple[int, ...]]:
        """Return a value that changes when the file does, or one of those beside it."""
        return [file_revision(path) for path in (self._trace.path, *self._beside)]

    def read(self) -> tuple[Parsed[Links], list[str]]:
        if (revisions := self.revision()[1:]) != self._beside_revisions:
            self._beside_revisions = revisions
            self._tail.restart()
        self._tail.advance()
        scan = self._tail.scan
        faults = scan.malformed + scan.too_deep + scan.oversized
        new, self._reported_faults = faults - self._reported_faults, faults
        message = f"{self._name}: skipped {new} malformed or oversized {'line' if new == 1 else 'lines'}"
        parsed = Parsed(self._trace, scan.parser.session, scan.notices(), scan.parser.links())
        return parsed, [message] if new > 0 else []


class Tail:
    """Keeps a parser up to date with a growing file, at the cost of the new bytes alone.

    It holds a scan and how far that has read, and starts afresh if the file did anything but grow.
    """

    def __init__(self, new_parser: Callable[[], AnyParser]) -> None:
        self._new_parser = new_parser
        self.scan = Scan(new_parser())
        self._offset = self._inode = self._size = self._mtime = 0
        self._last_edges = b""

    def restart(self) -> None:
        self.scan, self._offset = Scan(self._new_parser()), 0

    def advance(self) -> None:
        """Feed the parser the lines that were added since the last call.

        Raises OSError if the file cannot be read; the next call then starts afresh if it must.
        """
        with Lines(self.scan.path, self.scan.parser.longest_line) as lines:
            if self._offset and not self._only_grew(lines):
                self.restart()
            lines.offset, status = self._offset, lines.status
            try:
                self.scan.read_on(lines)
            finally:
                self.scan.oversized += lines.oversized
                self._offset, self._inode = lines.offset, status.st_ino
                self._size, self._mtime = status.st_size, status.st_mtime_ns
                self.scan.parser.refresh()
            self._last_edges = self._edges(lines)

    def _only_grew(self, lines: Lines) -> bool:
        """Tell whether what was read of the file still stands, so that reading can go on from there."""
        status = lines.status
        if lines.packed or is_document(self.scan.path):
            return False
        if status.st_ino != self._inode or status.st_size < self._offset:
            return False
        rewritten_in_place = status.st_size == self._size and status.st_mtime_ns != self._mtime
        return not rewritten_in_place and self._edges(lines) == self._last_edges

    def _edges(self, lines: Lines) -> bytes:
        """Return the first and the last bytes of what was read, which show whether it was rewritten."""
        size = min(_EDGE_BYTES, self._offset)
        return lines.read_at(0, size) + lines.read_at(self._offset - size, size)
