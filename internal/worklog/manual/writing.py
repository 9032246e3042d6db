"""Spells entries as rows, and changes those rows of the manual file while leaving every other byte as it is."""

import io
import os
import re
from collections.abc import Mapping
from datetime import timedelta, tzinfo
from typing import NamedTuple

from msgspec.structs import replace

from worklog.core import clock, files, paths
from worklog.core.errors import RunError, StaleError, UsageError, reason
from worklog.manual import table
from worklog.manual.source import EntryReader, decoded
from worklog.manual.spelling import COLUMNS, ZONE_HEADING, csv_line, guarded, path_cell, time_cell
from worklog.manual.zones import parse_zone, zone_cell
from worklog.model.activity import ManualEntry
from worklog.settings.job import Job
from worklog.settings.schema import home_zone
from worklog.sources.reading.lines import open_regular

# For the columns whose heading is not their name.
HEADINGS = {"enddate": "end date", "timesin": ZONE_HEADING, "wordsonly": "words only"}
_SURELY_ONE_NIGHT = 11 * clock.HOUR  # a longer row that runs past midnight may be taken for a slip


def entry_cells(entry: ManualEntry, zone: tzinfo) -> dict[str, str]:
    """Return the text of an entry's cell in every column that worklog reads. Its own zone beats `zone`."""
    zone = parse_zone(entry.zone) if entry.zone else zone
    start, end = clock.moment(entry.start, zone), clock.moment(entry.end, zone)
    ends_the_day = end.time() == clock.MIDNIGHT and end.date() == start.date() + timedelta(days=1)
    passes_midnight = end.date() > start.date() and not ends_the_day
    needs_end_date = passes_midnight and entry.end - entry.start > _SURELY_ONE_NIGHT
    project = path_cell(entry.project) if paths.is_path(entry.project) else guarded(entry.project)
    return {
        "date": str(start.date()),
        "start": time_cell(start),
        "end": "24:00" if ends_the_day else time_cell(end),
        "project": "-" if entry.removes else project,
        "client": guarded(entry.client),
        "note": guarded(entry.note),
        "ticket": guarded(entry.ticket),
        "billable": {None: "", True: "yes", False: "no"}[entry.billable],
        "enddate": str(end.date()) if needs_end_date else "",
        "wordsonly": "yes" if entry.words_only else "",
        "timesin": entry.zone,
    }


def entry_times(entry: ManualEntry, zone: tzinfo) -> str:
    """Name an entry for a message by its date and times alone, as its project may be hidden."""
    return "{date} {start}–{end}".format_map(entry_cells(replace(entry, zone=""), zone))


class Undo(NamedTuple):
    """The manual file's bytes before and after one change."""

    before: bytes
    after: bytes


class ManualText:
    """The manual file as it was read, with its encoding and layout, from which a changed file can be written.

    `rows` gives the row of each entry, and `is_blank` tells that the file is missing or has not even a header.
    Whoever writes must hold the lock from before making this.
    """

    def __init__(self, job: Job) -> None:
        self._settings, self._zone = job.settings.sources.manual, home_zone(job.settings)
        if not self._settings.enabled:
            raise UsageError("manual entries are off. Remove `enabled = false` under [sources.manual].")
        self.path = self._settings.file
        self._reader = EntryReader(job, self.path)
        try:
            self._data = data = self._read()
            self._encoding = _exact_codec(self._settings.encoding or files.encoding_of(data), data)
            decoded(data, self._settings.encoding)  # for its error, which names the line
            text = data.decode(self._encoding)
            self._byte_order_mark = "\ufeff" * text.startswith("\ufeff")
            self.is_blank = not text.strip("\ufeff \r\n")
            self._text = (
                ",".join(COLUMNS) + "\n" if self.is_blank else text.removeprefix(self._byte_order_mark)
            )
            self._header = table.header(self._text)
            self.rows, self._faults = self._reader.entries(self._text)
        except (OSError, ValueError) as error:
            raise UsageError(f"{paths.short(self.path)} could not be read: {reason(error)}.") from None

    def _read(self) -> bytes:
        try:
            with open_regular(self.path) as file:
                return file.readall()
        except FileNotFoundError:
            return b""

    def write(
        self,
        added: Mapping[ManualEntry, ManualEntry | None],
        replaced: Mapping[ManualEntry, ManualEntry | None],
    ) -> tuple[dict[ManualEntry, str], Undo]:
        """Append and replace entries, and return the line that was written for each, and what undoes it all.

        Each `added` entry comes with the entry of the file that it was split from, or None. An entry that is
        `replaced` by None is removed. A new row keeps the zone and the user's own columns of the row that it
        replaces or was split from. Any other gives the present zone.

        Raises RunError, having changed nothing, unless the new file would be read back as exactly the expected entries.
        """
        origins = {**{new: old for old, new in replaced.items() if new}, **added}
        zoned = {
            entry: replace(entry, zone=(origin and origin.zone) or zone_cell(self._zone, entry.start))
            for entry, origin in origins.items()
        }
        written, data = self._write_checked(
            {zoned[entry]: origin for entry, origin in added.items()},
            {old: new and zoned[new] for old, new in replaced.items()},
        )
        # A missing file comes back as a header, or else the rows that the ledger saved would stand in for it.
        undo = Undo(before=self._encoded(self._text), after=data)
        return {entry: written[zoned[entry]] for entry in zoned}, undo

    def restore(self, undo: Undo) -> None:
        """Undo a change. Raises StaleError unless the file is as that change left it."""
        if self._data != undo.after:
            raise StaleError(f"{self.path.name} has been changed since, so this can no longer be undone.")
        self._store(undo.before)

    def _write_checked(
        self,
        added: Mapping[ManualEntry, ManualEntry | None],
        replaced: Mapping[ManualEntry, ManualEntry | None],
    ) -> tuple[dict[ManualEntry, str], bytes]:
        expected = set(self.rows) - set(replaced) | {*added, *filter(None, replaced.values())}
        # Quotes around every cell settle a name that the reader would otherwise doubt.
        for quote_all in (False, True):
            text, written = self._changed_text(added, replaced, quote_all)
            data = self._encoded(text)
            try:
                read_back, faults = self._reader.entries(decoded(data, self._settings.encoding))
            except ValueError:
                read_back, faults = {}, []
            if set(read_back) == expected and len(faults) <= len(self._faults):
                self._store(data)
                return written, data
        raise RunError(self._refusal(set(read_back), expected))

    def _changed_text(
        self,
        added: Mapping[ManualEntry, ManualEntry | None],
        replaced: Mapping[ManualEntry, ManualEntry | None],
        quote_all: bool,
    ) -> tuple[str, dict[ManualEntry, str]]:
        """Return the file's new text, with any columns that it lacked, and the line of each new entry."""
        lines, header = io.StringIO(self._text, newline="").readlines(), self._header
        first_ending = re.search(r"\r\n?|\n", self._text)
        ending = first_ending[0] if first_ending else "\n"
        cells = {
            entry: entry_cells(entry, self._zone) for entry in (*filter(None, replaced.values()), *added)
        }
        filled = (column for by_column in cells.values() for column, text in by_column.items() if text)
        # The zone comes last, where the reader can tell it from the rest of an older row's note.
        needed = sorted(dict.fromkeys(filled), key=lambda column: column == "timesin")
        lacking = [column for column in needed if column not in header.columns]
        headings = lines[header.line - 1].rstrip("\r\n")
        new_headings = "".join(header.delimiter + HEADINGS.get(column, column) for column in lacking)
        lines[header.line - 1] = headings + new_headings + lines[header.line - 1][len(headings) :]
        written = {}

        def line(entry: ManualEntry, before: table.Row | None) -> str:
            """Spell an entry's line. The user's own columns keep what they held in the row `before`."""
            kept = [cell.text for cell in before.cells] if before and _is_under(header, before) else []
            texts = (
                cells[entry][column] if column else "".join(kept[index : index + 1])
                for index, column in enumerate([*header.columns, *lacking])
            )
            written[entry] = csv_line(texts, header.delimiter, quote_all=quote_all)
            return written[entry] + ending

        for old, new in replaced.items():
            row = self.rows[old]
            # Empty strings stand in for the lines that go, so that later rows keep their numbers.
            lines[row.line - 1 : row.last_line] = [
                line(new, row) if new else "",
                *[""] * (row.last_line - row.line),
            ]
        text = "".join(lines)
        if added and not text.endswith(("\r", "\n")):
            text += ending
        new_lines = (line(entry, self.rows[origin] if origin else None) for entry, origin in added.items())
        return text + "".join(new_lines), written

    def _encoded(self, text: str) -> bytes:
        try:
            return (self._byte_order_mark + text).encode(self._encoding)
        except UnicodeEncodeError as error:
            raise RunError(
                f"{self.path.name} is read as {self._encoding}, which has no {error.object[error.start]!a}. "
                "Leave that out, correct sources.manual.encoding, or save the file as UTF-8. Nothing has changed."
            ) from None

    def _refusal(self, read_back: set[ManualEntry], expected: set[ManualEntry]) -> str:
        """Explain why a change is refused, given the entries that the changed file would be read as."""
        misread = sorted(self.rows[entry].line for entry in expected - read_back if entry in self.rows)
        if misread and read_back:
            return (
                f"{self.path.name} line {misread[0]} would be misread or overlapped after this change. "
                "Put quotes around its note, or shorten it. Nothing has changed."
            )
        return (
            f"{self.path.name} would not be read back as it was meant. Mend the rows that `worklog sources` warns of, "
            "or save it as UTF-8. Nothing has changed."
        )

    def _store(self, data: bytes) -> None:
        try:
            # A folder that the user named may be on a drive that is not mounted.
            if self._settings.path is None:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.path.exists() and not os.access(self.path, os.W_OK):
                raise PermissionError("it is read-only")
            files.replace_file(self.path, data, keep_mode=True)
        except OSError as error:
            raise RunError(
                f"cannot write {paths.short(self.path)}: {reason(error)}. Nothing has changed."
            ) from None


def _is_under(header: table.Header, row: table.Row) -> bool:
    """Tell whether a row's cells stand in the header's columns, as those pasted from `--gaps` need not."""
    return header.columns in (row.columns, [*row.columns, "timesin"])


def _exact_codec(encoding: str, data: bytes) -> str:
    """Return the codec that keeps the file's byte order, and neither drops nor adds a byte order mark."""
    mark = "".encode(encoding)
    by_mark_length = {3: ["utf-8"], 2: ["utf-16-le", "utf-16-be"], 4: ["utf-32-le", "utf-32-be"]}
    candidates = by_mark_length.get(len(mark), [encoding])
    return next((name for name in candidates[1:] if data.startswith("\ufeff".encode(name))), candidates[0])
