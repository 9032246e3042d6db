"""Reads the manual file into entries that never overlap."""

import re
from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path

from worklog import clock, files, paths
from worklog.errors import reason
from worklog.model import Activity, ManualEntry, Session
from worklog.notices import Notice, notice
from worklog.reading.lines import open_regular
from worklog.settings.schema import Settings, home_zone
from worklog.sources.manual import pasted, shifts, table
from worklog.sources.manual.cells import DateHabits
from worklog.sources.manual.spans import span
from worklog.sources.source import Reading, Source, Window, census_of


class ManualFile(Source):
    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """The whole file, whatever the window: a fault anywhere in it stops a bill."""
        settings = self.job.settings
        path = settings.sources.manual.path
        assert path is not None, "without one, the source is off"
        try:
            with open_regular(path) as file:
                rows = list(table.rows(_text(file.readall(), settings.sources.manual.encoding)))
        except FileNotFoundError:
            missing = notice("manual", "file_missing", f"no file at {paths.short(path)}")
            return Reading(activity=None, census=census_of([path], 0), notices=[missing], complete=False)
        except (OSError, ValueError) as error:
            activity = None
            faults = [notice("manual", "file_skipped", f"{path.name} could not be read: {reason(error)}")]
        else:
            habits = DateHabits(settings.sources.manual.date_order, clock.moment(self.job.clock()).year)
            entries, faults = _entries(rows, path, settings, habits)
            activity = Activity(entries=entries)
        census = census_of([path], 1 if activity else 0)
        return Reading(
            activity=activity, census=census, notices=faults, complete=not faults, bars_to_billing=faults
        )


def _text(data: bytes, encoding: str | None) -> str:
    try:
        return (data.decode(encoding) if encoding else files.decode_text(data)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding or "utf-8", "replace")
        line = len(re.findall(r"\r\n?|\n", before)) + 1
        raise ValueError(
            f"line {line} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Name the code page of the file in sources.manual.encoding"
        ) from None


def _entries(
    rows: list[table.Row], path: Path, settings: Settings, habits: DateHabits
) -> tuple[list[ManualEntry], list[Notice]]:
    zone, known = home_zone(settings), shifts.known_names(rows, settings)
    numbered, faults = [], []
    for row in rows:
        try:
            shifts.require_in_place(row, known)
            numbered.append((_entry(row, path.parent, zone, habits), row.line))
        except ValueError as error:
            faults.append(notice("manual", "row_skipped", f"{path.name} line {row.line}: {error}."))
    entries: list[ManualEntry] = []
    last_line = 0
    for entry, line in sorted(numbered, key=lambda pair: (pair[0].start, pair[1])):
        if entries and entry.start < entries[-1].end:
            message = (
                f"{path.name} line {line} overlaps line {last_line}, and is left out. Shorten one of them."
            )
            faults.append(notice("manual", "entries_overlap", message))
        else:
            entries.append(entry)
            last_line = line
    return entries, faults


def _entry(row: table.Row, folder: Path, zone: tzinfo, habits: DateHabits) -> ManualEntry:
    if missing := [name for name in table.REQUIRED if not row.get(name)]:
        raise ValueError(f"it has no {missing[0]}. Fill it in, or remove the row")
    start, end = span(row, zone, habits)
    project = pasted.unguarded(row.get("project"))
    # Spreadsheets turn a lone hyphen into a dash.
    project = "-" if project in ("–", "—", "−") else project
    if paths.is_path(project):
        project = paths.absolute(project, str(folder))
    client, ticket = (pasted.unguarded(row.get(column)) for column in ("client", "ticket"))
    return ManualEntry(start, end, project, client=client, note=_note(row), ticket=ticket)


def _note(row: table.Row) -> str:
    """Any surplus cells are the rest of it."""
    parts = [row.get("note"), *(cell.text for cell in row.surplus)]
    said = [part for part in parts if part and not pasted.is_old_remark(part)]
    return pasted.unguarded(f"{row.delimiter} ".join(said))
