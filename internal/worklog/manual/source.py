"""Reads the manual file into entries that never overlap."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from pathlib import Path

from worklog.core import clock, files, paths
from worklog.core.errors import reason
from worklog.core.notices import Notice, notice
from worklog.manual import conflict_copies, shifts, table
from worklog.manual.cells import (
    SWITCHES,
    DateHabits,
    TimeCells,
    parse_date,
    parse_start_and_end,
    parse_switch,
)
from worklog.manual.conflict_copies import Contents
from worklog.manual.old_formats import is_old_remark
from worklog.manual.spelling import DASHES, unguarded
from worklog.manual.zones import parse_zone
from worklog.model.activity import Activity, ManualEntry
from worklog.model.session import Session
from worklog.settings.job import Job
from worklog.settings.schema import home_zone
from worklog.settings.sources import usual_manual_file
from worklog.sources.reading.lines import open_regular
from worklog.sources.source import Reading, Source, Window, census_of

_LINES_TO_NAME = 10
_NAME_THE_CODE_PAGE = (
    ". Name the code page of the file in sources.manual.encoding, such as windows-1251, or save it as UTF-8"
)
# Any bytes decode as Windows-1252, but "План" then reads "Ïëàí". No Western word is made of accents and signs alone.
_ACCENT_OR_SIGN = rb"[^\x00-\x7f\x85\x91-\x97\xa0\xab\xbb]"  # not quotes, dashes or spaces
_NO_WESTERN_WORD = rb"%b{4}|(?<![A-Za-z\x80-\xff])(?:%b{3}|[\xc0-\xff]{2})(?![A-Za-z\x80-\xff])" % (
    (_ACCENT_OR_SIGN,) * 2
)


class ManualFile(Source):
    """The source that gives the manual file's entries."""

    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Read the whole file, whatever the window, as a fault anywhere in it stops a bill."""
        settings = self.job.settings.sources.manual
        path = settings.file
        try:
            text = self._text_of(path)
            entries, faults = EntryReader(self.job, path).entries(text)
        except FileNotFoundError:
            missing = notice("manual", "file_missing", f"no file at {paths.short(path)}")
            notices = [missing, *_usual_file_unread(path)]
            return Reading(activity=None, census=census_of([path], 0), notices=notices, complete=False)
        except (OSError, ValueError) as error:
            activity, conflicts = None, []
            faults = [notice("manual", "file_skipped", f"{path.name} could not be read: {reason(error)}")]
        else:
            activity = Activity(entries=list(entries))
            conflicts = list(self._conflicts(path, text, entries))
        return Reading(
            activity=activity,
            census=census_of([path], 1 if activity else 0),
            notices=faults + _usual_file_unread(path),
            complete=not faults,
            bars_to_billing=faults,
            dated_notices=conflicts,
        )

    def _text_of(self, path: Path) -> str:
        with open_regular(path) as file:
            return decoded(file.readall(), self.job.settings.sources.manual.encoding)

    def _conflicts(
        self, path: Path, text: str, entries: dict[ManualEntry, table.Row]
    ) -> Iterator[tuple[Window, Notice]]:
        """Yield a warning for the time of each row that only a conflict copy has. An unreadable one may have any."""
        for copy, likeness in conflict_copies.copies_of(path):
            original = Contents(
                table.header(text).columns, {entry: row.line for entry, row in entries.items()}
            )
            try:
                if not (copy_text := self._text_of(copy)).strip():
                    continue
                # Its rows may overlap each other, and still be missed.
                parsed, faults = EntryReader(self.job, path).parse_rows(list(table.rows(copy_text)))
                contents = Contents(
                    table.header(copy_text).columns, {entry: row.line for entry, row in parsed}
                )
                is_readable = not faults
            except (OSError, ValueError):
                contents, is_readable = Contents([], {}), False
            if likeness == "certain" and not is_readable:
                yield Window(0, clock.LATEST), _conflict_notice(copy, "cannot be read whole")
            elif lacking := conflict_copies.lacking_rows(contents, original, likeness):
                lines = ", ".join(map(str, sorted(lacking.values())[:_LINES_TO_NAME]))
                more = " and more" if len(lacking) > _LINES_TO_NAME else ""
                warning = _conflict_notice(copy, f"has rows that {path.name} lacks (line {lines}{more})")
                yield from ((Window(entry.start, entry.end), warning) for entry in lacking)


def _conflict_notice(copy: Path, fault: str) -> Notice:
    message = (
        f"{copy.name} looks like a conflict copy from a sync tool, and {fault}. Nothing in it counts. "
        "Move the rows that you want into the manual file, then delete the copy or move it away."
    )
    return notice("manual", "conflict_copy", message)


def _usual_file_unread(path: Path) -> list[Notice]:
    """Warn if the settings name another file while the usual one exists.

    What `add` wrote before the path was set would drop out of every bill.
    """
    usual = usual_manual_file()
    if not os.path.exists(usual) or os.path.realpath(usual) == os.path.realpath(path):
        return []
    message = (
        f"{paths.short(usual)} is not read, as sources.manual.path names another file. "
        "Move its rows there and remove it, or give it another name."
    )
    return [notice("manual", "file_unread", message)]


def decoded(data: bytes, encoding: str | None, remedy: str = _NAME_THE_CODE_PAGE) -> str:
    """Return the file's text without a byte order mark, or raise ValueError with the line that is no text."""
    try:
        codec = encoding or files.encoding_of(data)
        text = data.decode(codec).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding or "utf-8", "replace")
    else:
        if encoding or codec != "cp1252" or not (word := re.search(_NO_WESTERN_WORD, data)):
            return text
        before = text[: word.start()]
    line = len(re.findall(r"\r\n?|\n", before)) + 1
    raise ValueError(f"line {line} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}{remedy}")


class EntryReader:
    """Turns the text of a manual file into entries, and its bad rows into notices.

    Relative projects start in the folder of `path`. Notices call the file `name`, or else by its base name.
    A row that gives no zone is in `zone`, or else in that of the settings.
    """

    def __init__(self, job: Job, path: Path, name: str = "", zone: tzinfo | None = None) -> None:
        self._settings, self._folder, self._name = job.settings, path.parent, name or path.name
        self._zone = zone or home_zone(job.settings)
        self._habits = DateHabits(job.settings.sources.manual.date_order, clock.moment(job.clock()).year)

    def entries(self, text: str) -> tuple[dict[ManualEntry, table.Row], list[Notice]]:
        """Return the entries in order of time, each with its row, and a notice for each row that is left out.

        Of two that count time and overlap, the later is left out. Raises ValueError if the text is no table.
        """
        parsed, faults = self.parse_rows(list(table.rows(text)))
        entries: dict[ManualEntry, table.Row] = {}
        last_end = last_line = 0
        for entry, row in sorted(parsed, key=lambda pair: (pair[0].start, pair[1].line)):
            if entry.words_only:
                entries[entry] = row
            elif entry.start < last_end:
                message = f"{self._name} line {row.line} overlaps line {last_line}, and is left out. Shorten one of them."
                faults.append(notice("manual", "entries_overlap", message))
            else:
                entries[entry], last_end, last_line = row, entry.end, row.line
        return entries, faults

    def parse_rows(self, rows: list[table.Row]) -> tuple[list[tuple[ManualEntry, table.Row]], list[Notice]]:
        """Return the entry of each readable row, overlapping or not, and a notice for each other row."""
        known_names = shifts.known_names(rows, self._settings)
        parsed, faults = [], []
        for row in rows:
            try:
                shifts.require_in_place(row, known_names)
                parsed.append((self._entry(row), row))
            except ValueError as error:
                faults.append(notice("manual", "row_skipped", f"{self._name} line {row.line}: {error}."))
        return parsed, faults

    def _entry(self, row: table.Row) -> ManualEntry:
        words_only = parse_switch(row.get("wordsonly"), "it gives only words") or False
        is_for_whole_day = words_only and not (row.get("start") or row.get("end"))
        required = (*(("date", "project") if is_for_whole_day else table.REQUIRED), *(["note"] * words_only))
        if missing := [name for name in required if not row.get(name)]:
            raise ValueError(f"it has no {missing[0]}. Fill it in, or remove the row")
        zone = row.zone or row.get("timesin")
        times_in = parse_zone(zone) if zone else self._zone
        if is_for_whole_day:
            days = clock.LocalDays(times_in, self._settings.time.day_start)
            day = parse_date(row.get("date"), self._habits)
            start, end = days.start_of(day), days.end_of(day)
        else:
            time_cells = TimeCells(*map(row.get, ("date", "start", "end", "enddate")))
            start, end = parse_start_and_end(time_cells, times_in, self._habits)
        project, client = (unguarded(row.get(column)) for column in ("project", "client"))
        ticket = unguarded(row.get("ticket")) or row.ticket
        project = "-" if project in DASHES else project
        if paths.is_path(project):
            project = paths.absolute(project, str(self._folder))
        if ticket.isalpha() and ticket.casefold() in SWITCHES:
            raise ValueError(f"'{ticket}' stands under ticket. Move it under billable")
        if words_only and project == "-":
            raise ValueError("it gives words to no project. Name one, or empty `words only`")
        return ManualEntry(
            start,
            end,
            project,
            client=client,
            note=_note(row),
            ticket=ticket,
            billable=None if words_only else parse_switch(row.get("billable"), "it is billable"),
            zone=zone,
            words_only=words_only,
        )


def _note(row: table.Row) -> str:
    """Return the row's note, of which any surplus cells are the rest."""
    parts = [row.get("note"), *(cell.text for cell in row.surplus)]
    note_parts = [part for part in parts if part and not is_old_remark(part)]
    return unguarded(f"{row.delimiter} ".join(note_parts))
