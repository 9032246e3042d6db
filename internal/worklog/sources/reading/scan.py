"""Drives a parser over a JSONL file, reading no more of it than the request needs.

The head is a file's first lines, up to the first that its session did not inherit from another; the parser is
`settled` once it is over. The window is the stretch of time that the request asks for.
"""

import re
from itertools import chain

from worklog.core import clock
from worklog.core.errors import reason
from worklog.core.notices import Notice, notice
from worklog.core.stretches import Stretch
from worklog.sources.reading import seeking
from worklog.sources.reading.documents import is_document, parse_record, read_small
from worklog.sources.reading.lines import FIRST_READ, MAX_LINE, Lines
from worklog.sources.reading.parser import AnyParser
from worklog.sources.reading.request import Depth

_NOTHING = re.compile(rb"(?!)")
_SUMMARY_BYTES = 8 << 20
_FIRST_LINES = 4 << 10


class Scan:
    """Feeds one file to a parser: the head in order, then only the part that can hold the window.

    It counts the lines that it skips, and holds the reason if the file could not be read.
    """

    def __init__(self, parser: AnyParser) -> None:
        self.path, self.parser = parser.path, parser
        self.lines_read = self.malformed = self.too_deep = self.oversized = 0
        self.failure = ""
        # A window that holds these times reads the whole file, without seeking.
        self._edge_times: list[int] = []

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
            return Lines(self.path)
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
                self._set_edge_times(lines)
                if not lines.packed:
                    return self._read_range(lines)
                if (parser.first_time or 0) >= request.end + seeking.SLACK:
                    return None
        return self._feed_unfinished(lines)

    def _set_edge_times(self, lines: Lines) -> None:
        """Remember the times that a window must hold for this file to be read whole."""
        first, written = self.parser.first_time or 0, lines.status.st_mtime_ns // 1_000_000
        self._edge_times = [first]
        if not lines.packed and lines.status.st_size >= seeking.SEEK_FROM:
            self._edge_times.append(written if written >= first else clock.LATEST)

    def life(self) -> Stretch | None:
        """Return the stretch from the file's first time to its last, or None if the request cut that.

        Any other request that leaves it whole gives the same result.
        """
        session = self.parser.session
        times = [*session.times(), *self._edge_times, *chain.from_iterable(session.turns)]
        times += (at for at, _ in session.files)
        if self.parser.recorder.has_dropped_any or not times:
            return None
        # The margin is for what the recorder takes for a repeat, and so does not keep.
        life = min(times) - clock.MINUTE, max(times) + clock.MINUTE
        return life if self.parser.request.leaves_whole(life) else None

    def _has_read_summary(self, lines: Lines) -> bool:
        """Tell whether the first message has come, or too much of the file has gone by without one."""
        return self.parser.session.has_messages or lines.offset > _SUMMARY_BYTES

    def _read_range(self, lines: Lines) -> None:
        """Feed the parser the part of a plain file that can hold the window, and skim the rest for titles."""
        parser, request, size = self.parser, self.parser.request, lines.status.st_size
        written = lines.status.st_mtime_ns // 1_000_000
        if request.start <= (parser.first_time or 0) <= written < request.end:
            return self.read_on(lines)  # its whole life lies in the window, so probing could save nothing
        begin, stop = seeking.region(lines, parser.date, request.start, request.end, parser.first_time)
        if begin == size:
            parser.recorder.finish()
            if parser.session.times():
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
        if data := read_small(self.path):
            self.parser.feed(parse_record(data, self.parser.decode))
            lines.offset = len(data)

    def _feed_unfinished(self, lines: Lines) -> None:
        """Feed the parser a last line that only lacks its newline, but not one that is still being written."""
        try:
            record = self.parser.decode(lines.unfinished) if lines.unfinished else None
        except RecursionError:
            return
        if record is not None:
            self.lines_read += 1
            lines.offset += len(lines.unfinished)
            self.parser.feed(record)

    def feed(self, buffer: bytearray, limit: int) -> None:
        """Feed the parser each line up to `limit`. Of a routine one, which needs no decoding, record only the time.

        This is the hot loop: each step here is paid once for every line of the store.
        """
        parser = self.parser
        find, match, view = buffer.find, (parser.routine or _NOTHING).match, memoryview(buffer)
        strict, feed = parser.decode.strict, parser.feed
        work, other = parser.recorder.work_stamps, parser.recorder.other_stamps
        start = count = 0
        while start < limit:
            end = find(10, start)  # a newline
            count += 1
            routine = match(buffer, start, end)
            if routine is not None and buffer[end - 1] == 125:  # a closing brace
                if (group := routine.lastindex) == 1:
                    work.append(routine[1])
                elif group:
                    other.append(routine[1])
            else:
                try:
                    record = strict(view[start:end])
                except (ValueError, RecursionError):
                    record = self._decode_leniently(view[start:end])
                if record is not None:
                    feed(record)
            start = end + 1
        parser.pause()
        self.lines_read += count

    def _decode_leniently(self, line: memoryview) -> object:
        """Decode a line that the strict decoder refused. If that fails too, count the fault and return None."""
        if len(line) < 80 and not bytes(line).strip():
            self.lines_read -= 1
            return None
        try:
            record = self.parser.decode(line)
        except RecursionError:
            self.too_deep += 1
            return None
        if record is None:
            self.malformed += 1
            self.parser.damaged = True
        return record

    def _skim(self, lines: Lines, stop: int | None) -> None:
        """Look for titles alone, in a format that keeps them among its lines."""
        parser = self.parser
        if parser.untitled is None:
            return
        for buffer, limit in lines.runs(stop):
            start = 0
            while start < limit:
                end = buffer.find(10, start)
                if not parser.untitled.match(buffer, start, end):
                    self._take_title(memoryview(buffer)[start:end])
                start = end + 1
        if stop is None and lines.unfinished:
            self._take_title(memoryview(lines.unfinished))

    def _take_title(self, line: memoryview) -> None:
        try:
            if (record := self.parser.decode(line)) is not None:
                self.parser.feed_title(record)
        except RecursionError:
            pass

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
        for count, why in (
            (self.oversized, f"over {MAX_LINE >> 20} MiB long"),
            (self.too_deep, "nested too deep"),
            (self.parser.undated, "with a message but no usable time"),
        ):
            if count:
                message = f"{name}: skipped {count} {'line' if count == 1 else 'lines'} {why}"
                notices.append(notice(source, "line_skipped", message))
        return notices
