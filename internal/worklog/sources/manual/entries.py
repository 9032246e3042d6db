"""Reads the manual file into entries that never overlap."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta, tzinfo
from pathlib import Path

from worklog import clock, files
from worklog.errors import reason
from worklog.model import ManualEntry, Notice, notice
from worklog.reading.lines import open_regular
from worklog.sources.manual.cells import parse_date, parse_time

# Notices after which the hours cannot be trusted enough to bill.
FATAL = ("manual_file_skipped", "manual_row_skipped", "manual_entries_overlap")

_REQUIRED = ("date", "start", "end", "project")
_SYNONYMS = {
    **{name: name for name in (*_REQUIRED, "client", "note")},
    "starttime": "start",
    "from": "start",
    "endtime": "end",
    "to": "end",
    "customer": "client",
    "notes": "note",
    "description": "note",
    "comment": "note",
    "projectname": "project",
    "clientname": "client",
}
_HEADER_WITHIN = 50


def read(path: Path, zone: tzinfo, date_order: str | None, notices: list[Notice]) -> list[ManualEntry] | None:
    """None if there is no file to speak for the manual entries."""

    def report(ending: str, problem: str) -> None:
        notices.append(notice("manual", ending, f"{path.name}{problem}"))

    try:
        with open_regular(path) as file:
            text = files.decode_text(file.readall())
        rows = list(_rows(text))
    except FileNotFoundError:
        notices.append(notice("manual", "file_missing", f"no file at {files.short(path)}"))
        return None
    except (OSError, ValueError) as error:
        report("file_skipped", f" could not be read: {reason(error)}")
        return None
    numbered = []
    for line, row in rows:
        try:
            numbered.append((_entry(row, zone, date_order), line))
        except ValueError as error:
            report("row_skipped", f" line {line}: {error}.")
    entries: list[ManualEntry] = []
    last_line = 0
    for entry, line in sorted(numbered, key=lambda pair: (pair[0].start, pair[1])):
        if entries and entry.start < entries[-1].end:
            report(
                "entries_overlap",
                f" line {line} overlaps line {last_line}, and is left out. Shorten one of them.",
            )
        else:
            entries.append(entry)
            last_line = line
    return entries


def _column(cell: str) -> str:
    return _SYNONYMS.get(re.sub(r"[^a-z]", "", cell.lower()), "")


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each filled row below the header, with the number of its first line."""
    lines = io.StringIO(text, newline="").readlines()
    if not text.strip():
        return
    skipped, delimiter, columns = _header(lines)
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            row = {name: cell.strip() for name, cell in zip(columns, cells, strict=False) if name}
            surplus = [cell.strip() for cell in cells[len(columns) :] if cell.strip()]
            if surplus and columns[-1] == "note":
                row["note"] = f"{delimiter} ".join([row["note"], *surplus])
            elif surplus:
                row["surplus"] = surplus[0]
            is_comment = bool(cells) and cells[0].lstrip().startswith("# ")
            if any(row.values()) and not is_comment and [_column(cell) for cell in cells] != columns:
                yield line, row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {line}: {error}. Close the quotes, and double any quote inside them"
        ) from None


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for delimiter in ",;\t|":
            try:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != "\t"), [])
            except csv.Error:
                continue
            columns = [_column(cell) for cell in cells]
            if all(name in columns for name in _REQUIRED):
                # Where a column has its own name, a look-alike beside it is something else.
                exact = {cell.strip().lower() for cell in cells}
                columns = [
                    "" if n in exact and c.strip().lower() != n else n
                    for n, c in zip(columns, cells, strict=True)
                ]
                if twice := [name for name in columns if name and columns.count(name) > 1]:
                    raise ValueError(f"line {number} has two columns for '{twice[0]}'. Rename one")
                return number, delimiter, columns
    raise ValueError(
        "line 1 is no header, nor does one follow. Save it as CSV with the columns date, start, end, project"
    )


def _entry(row: dict[str, str], zone: tzinfo, date_order: str | None) -> ManualEntry:
    if "surplus" in row:
        raise ValueError("it has more cells than the header. Put quotes around text that holds the separator")
    if missing := [name for name in _REQUIRED if not row.get(name)]:
        raise ValueError(f"it has no {missing[0]}. Fill it in, or remove the row")
    midnight = datetime.combine(parse_date(row["date"], date_order), time(), zone)
    start, end = parse_time(row["start"]), parse_time(row["end"])
    if start == end:
        raise ValueError("it ends when it starts. Correct one of the times")
    if end < start:
        end += timedelta(days=1)
    first, last = clock.instant(midnight + start), clock.instant(midnight + end)
    if last <= first:
        raise ValueError("the clocks skipped its start that night. Correct the time")
    # Spreadsheets keep a leading apostrophe, and turn a lone hyphen into a dash.
    project = re.sub(r"^'(?=[=+@-])", "", row["project"])
    project = "-" if project in ("–", "—", "−") else project
    return ManualEntry(first, last, project, row.get("client", ""), row.get("note", ""))
