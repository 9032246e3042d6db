"""Keeps a parser up to date with a growing file, at the cost of the new bytes alone."""

import os
from collections.abc import Callable

from worklog.sources.reading.documents import is_document
from worklog.sources.reading.lines import Lines
from worklog.sources.reading.parser import AnyParser
from worklog.sources.reading.scan import Scan

_WITNESS = 4096


def file_stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode


class Tail:
    """Holds a scan and how far it has read. It starts afresh if the file did anything but grow."""

    def __init__(self, new_parser: Callable[[], AnyParser]) -> None:
        self._new_parser = new_parser
        self.scan = Scan(new_parser())
        self._offset = self._inode = self._size = self._mtime = 0
        self._witness = b""

    def restart(self) -> None:
        self.scan, self._offset = Scan(self._new_parser()), 0

    def advance(self) -> None:
        """Raises OSError if the file cannot be read; the next call then starts afresh if it must."""
        with Lines(self.scan.path) as lines:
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
            self._witness = self._edges(lines)

    def _only_grew(self, lines: Lines) -> bool:
        status = lines.status
        if lines.packed or is_document(self.scan.path):
            return False
        if status.st_ino != self._inode or status.st_size < self._offset:
            return False
        rewritten_in_place = status.st_size == self._size and status.st_mtime_ns != self._mtime
        return not rewritten_in_place and self._edges(lines) == self._witness

    def _edges(self, lines: Lines) -> bytes:
        size = min(_WITNESS, self._offset)
        return lines.read_at(0, size) + lines.read_at(self._offset - size, size)
