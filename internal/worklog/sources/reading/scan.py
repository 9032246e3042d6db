"""Drives a parser over a JSONL file, reading no more of it than the request needs.

The head is a file's first lines, up to the first that its session did not inherit from another; the parser is
`settled` once it is over. The window is the stretch of time that the request asks for.
"""

import re
from collections.abc import Callable
from typing import Any

from worklog.core import clock
from worklog.core.errors import reason
from worklog.core.notices import Notice, notice
from worklog.core.stretches import Stretch
from worklog.sources.reading import seeking
from worklog.sources.reading.documents import is_document, parse_record, read_small
from worklog.sources.reading.lines import FIRST_READ, Lines
from worklog.sources.reading.parser import AnyParser
from worklog.sources.reading.request import Depth, Request
from worklog.sources.reading.torn import ONLY_NULS, records_in, salvage

_NOTHING = re.compile(rb"(?!)")
_SUMMARY_BYTES = 8 << 20
_FIRST_LINES = 4 << 10
_TITLE_TAIL = 512  # how near a line's end its format's `title_mark` is looked for
_NUL = re.compile(rb"\0")


class Scan:
    """Feeds one file to a parser: the head in order, then only the part that can hold the window.

    It counts the lines that it skips, and holds the reason if the file could not be read. Given a request to
    stay `near`, it feeds the whole file, or only the head if no line comes near that request's window.
    """

    def __init__(self, parser: AnyParser, near: Request | None = None) -> None:
        self.path, self.parser = parser.path, parser
        self.lines_read = self.malformed = self.too_deep = self.oversized = 0
        self.failure = ""
        self._has_nuls = False  # some line that is not JSON holds them
        self._window: Stretch = (near or parser.request).start, (near or parser.request).end
        self._is_whole = near is not None  # every line has been fed, or is going to be
        # A window that lies outside this stretch gets only the head.
        self._reach: Stretch = 0, clock.LATEST

    def run(self) -> list[Notice]:
        """Read the file once and finish its session."""
        try:
            with self._open() as lines:
                try:
                    self._read(lines)
                finally:
                    self.oversized += lines.oversized
        except OSError as error:
            self.failure = reason(error)
        except MemoryError:
            self.failure = "out of memory"
        self.parser.finish()
        self.parser.refresh()
        return self.notices()

    def _open(self) -> Lines:
        try:
            return Lines(self.path, self.parser.longest_line)
        except FileNotFoundError:
            # Codex packs and unpacks files in place, perhaps since they were listed.
            plain = self.path.removesuffix(".zst")
            return Lines(self.path + ".zst" if plain == self.path else plain)

    def _read(self, lines: Lines) -> None:
        """Read the head, and then stop, seek or read on, as the request's depth and the parser's flags allow."""
        parser, request = self.parser, self.parser.request
        if request.depth is Depth.CONVERSATION or is_document(self.path):
            return self.read_on(lines)
        is_past_seeking = request.depth is not Depth.ACTIVITY
        for buffer, end in lines.runs(first=_FIRST_LINES if request.depth is Depth.IDENTITY else FIRST_READ):
            self.feed(buffer, end)
            if parser.identified and request.depth is Depth.IDENTITY:
                return None
            if request.depth is Depth.SUMMARY and parser.settled and self._has_read_summary(lines):
                return self._skim(lines, None)
            if not is_past_seeking and parser.settled and parser.seekable:
                is_past_seeking = True
                if not lines.packed:
                    return self._read_range(lines)
                self._reach = (parser.first_time or 0) - seeking.SLACK, clock.LATEST
                if self._reach[0] >= self._window[1]:
                    self._is_whole = False
                    return None
        return self._feed_unfinished(lines)

    def serves_any_window(self) -> bool:
        """Tell whether the result, once it is cut to any window, is what a scan near that window would give.

        It is not if some lines are so far out of order that such a scan could stop at the head and miss them.
        """
        if not self._is_whole:
            return False
        times = self.parser.session.times()
        return not times or self._reach[0] <= times[0] <= times[-1] <= self._reach[1]

    def _has_read_summary(self, lines: Lines) -> bool:
        """Tell whether the first message has come, or too much of the file has gone by without one."""
        return self.parser.session.has_messages or lines.offset > _SUMMARY_BYTES

    def _read_range(self, lines: Lines) -> None:
        """Feed the parser the part of a plain file that can hold the window, and skim the rest for titles."""
        parser, size, (start, end) = self.parser, lines.status.st_size, self._window
        first, written = parser.first_time or 0, lines.status.st_mtime_ns // 1_000_000
        if self._is_whole and lines.offset >= size:
            return None
        if self._is_whole:
            last = seeking.last_time(lines, parser.date) or clock.LATEST
            self._reach = first - seeking.SLACK, last + seeking.SLACK
        if start <= first <= written < end:
            return self.read_on(lines)  # all of it lies in the window, so probing could save nothing
        begin, stop = seeking.region(
            lines, parser.date, self._window, parser.first_time, all_or_nothing=self._is_whole
        )
        if begin == size:
            self._is_whole = False
            parser.recorder.finish()
            if any(start <= at < end for at in parser.session.times()):
                self._skim(lines, None)
            return None
        if begin > lines.offset:
            self._skim(lines, begin)
            parser.recorder.turns.jump()
            lines.offset = begin
        self.read_on(lines, stop)
        return None if stop is None else self._skim(lines, None)

    def read_on(self, lines: Lines, stop: int | None = None) -> None:
        """Feed the parser every whole line from where `lines` stands."""
        if is_document(self.path):
            return self._read_document(lines)
        for buffer, end in lines.runs(stop):
            self.feed(buffer, end)
        return self._feed_unfinished(lines) if stop is None else None

    def _read_document(self, lines: Lines) -> None:
        """Feed the parser a whole file as one record."""
        if data := read_small(self.path, self.parser.longest_line):
            self.parser.feed(parse_record(data, self.parser.decode))
            lines.offset = len(data)

    def _feed_unfinished(self, lines: Lines) -> None:
        """Feed the parser the whole records in a last line that lacks its newline, and leave the rest for later."""
        if not (line := lines.unfinished):
            return
        try:
            record = self.parser.decode(line)
        except RecursionError:
            record = None
        if record is None:
            # It may still be being written, so an object that could be a value inside it is taken for one.
            lines.offset += self._feed_salvaged(line, lambda record: False)
        else:
            self.lines_read += 1
            lines.offset += len(line)
            self.parser.feed(record)

    def feed(self, buffer: bytearray, limit: int) -> None:
        """Feed the parser each line up to `limit`. Of a routine one, which needs no decoding, record only the time.

        This is the hot loop: each step here is paid once for every line of the store.
        """
        parser = self.parser
        find, match, view = buffer.find, (parser.routine or _NOTHING).match, memoryview(buffer)
        strict, feed, is_one_record = parser.decode.strict, parser.feed, parser.is_one_record
        work, other = parser.recorder.work_stamps, parser.recorder.other_stamps
        start = count = 0
        while start < limit:
            end = find(10, start)  # a newline
            count += 1
            routine = match(buffer, start, end)
            if routine is not None and is_one_record(buffer, start, end):
                if (group := routine.lastindex) == 1:
                    work.append(routine[1])
                elif group:
                    other.append(routine[1])
            else:
                try:
                    record = strict(view[start:end])
                except (ValueError, RecursionError):
                    self._feed_refused(view[start:end])
                else:
                    feed(record)
            start = end + 1
        parser.pause()
        self.lines_read += count

    def _feed_refused(self, line: memoryview) -> None:
        """Feed the parser what can be made of a line that the strict decoder refused, and count what is lost."""
        if len(line) < 80 and not bytes(line).strip():
            self.lines_read -= 1
            return
        try:
            record, is_too_deep = self.parser.decode(line), False
        except RecursionError:
            record, is_too_deep = None, True
        if record is not None:
            self.parser.feed(record)
            return
        self.lines_read -= 1  # its records and its damage are counted instead
        taken = self._feed_salvaged(line, self.parser.stands_alone)
        if is_too_deep and not taken:
            self.lines_read += 1
            self.too_deep += 1
        elif not taken or len(line) - taken > 1:  # more is left than a carriage return
            self._count_damage()

    def _feed_salvaged(self, line: bytes | memoryview, stands_alone: Callable[[Any], bool]) -> int:
        """Feed the parser a damaged line's whole records, and return where the last one ends.

        Whatever lies before a record, be it a torn one or NULs in the place of some, counts as one malformed line.
        """
        self._has_nuls = self._has_nuls or bool(_NUL.search(line))
        taken = 0
        for record, start, end in salvage(line, self.parser.decode, stands_alone):
            if start > taken:
                self._count_damage()
            self.lines_read += 1
            self.parser.feed(record)
            taken = end
        return taken

    def _count_damage(self) -> None:
        self.lines_read += 1
        self.malformed += 1
        self.parser.damaged = True

    def _skim(self, lines: Lines, stop: int | None) -> None:
        """Look for titles alone, in a format that keeps them among its lines."""
        parser = self.parser
        if parser.untitled is None:
            return
        match, mark = parser.untitled.match, parser.title_mark
        for buffer, limit in lines.runs(stop):
            start = 0
            while start < limit:
                end = buffer.find(10, start)
                tail = end - _TITLE_TAIL if end - start > _TITLE_TAIL else start
                if not match(buffer, start, end) or buffer.rfind(mark, tail, end) >= 0:
                    self._take_title(memoryview(buffer)[start:end])
                start = end + 1
        if stop is None and lines.unfinished:
            self._take_title(memoryview(lines.unfinished))

    def _take_title(self, line: memoryview) -> None:
        for record in records_in(line, self.parser.decode, self.parser.stands_alone):
            self.parser.feed_title(record)

    def notices(self) -> list[Notice]:
        """Return the parser's notices, and those about the file and the lines that could not be read."""
        source, name = self.parser.session.source, self.parser.file_name(self.path)
        notices = self.parser.notices()
        if self.failure:
            notices.append(notice(source, "file_skipped", f"{name} could not be read: {self.failure}"))
        is_widespread = self.lines_read >= 10 and self.malformed * 5 > self.lines_read
        if is_widespread or (self.malformed and not self.parser.tolerates_damage):
            message = f"{name}: {self.malformed} of {self.lines_read} lines are not JSON objects"
            notices.append(notice(source, "malformed_lines", message))
        elif self._has_nuls and self.lines_read == self.malformed:
            notices.append(notice(source, "malformed_lines", f"{name} {ONLY_NULS}"))
        for count, why in (
            (self.oversized, f"over {self.parser.longest_line >> 20} MiB long"),
            (self.too_deep, "nested too deep"),
            (self.parser.undated, "with a message but no usable time"),
        ):
            if count:
                message = f"{name}: skipped {count} {'line' if count == 1 else 'lines'} {why}"
                notices.append(notice(source, "line_skipped", message))
        return notices
