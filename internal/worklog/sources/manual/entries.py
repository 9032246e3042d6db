"""Reads the manual file into entries that never overlap."""

import re
from datetime import timedelta, tzinfo
from pathlib import Path

from worklog import clock, files
from worklog.errors import reason
from worklog.model import ManualEntry, Notice, notice
from worklog.reading.lines import open_regular
from worklog.sources.manual import table
from worklog.sources.manual.cells import has_meridiem, parse_date, parse_instant

# Notices after which the hours cannot be trusted enough to bill.
FATAL = ("manual_file_skipped", "manual_row_skipped", "manual_entries_overlap")


def read(path: Path, zone: tzinfo, date_order: str | None, notices: list[Notice]) -> list[ManualEntry] | None:
    """None if there is no file to speak for the manual entries."""

    def report(ending: str, problem: str) -> None:
        notices.append(notice("manual", ending, f"{path.name}{problem}"))

    try:
        with open_regular(path) as file:
            text = files.decode_text(file.readall())
        rows = list(table.rows(text))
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


def _entry(row: table.Row, zone: tzinfo, date_order: str | None) -> ManualEntry:
    if "surplus" in row:
        raise ValueError("it has more cells than the header. Put quotes around text that holds the separator")
    if missing := [name for name in table.REQUIRED if not row.get(name)]:
        raise ValueError(f"it has no {missing[0]}. Fill it in, or remove the row")
    day = parse_date(row["date"], date_order)
    last_day = parse_date(row["enddate"], date_order) if row.get("enddate") else day
    start, end = parse_instant(day, row["start"], zone), parse_instant(last_day, row["end"], zone)
    if end < start and last_day == day:
        end = parse_instant(day + timedelta(days=1), row["end"], zone)
    if end <= start:
        raise ValueError("it ends when it starts, or before. Correct one of the times")
    if has_meridiem(row["start"]) != has_meridiem(row["end"]) and end - start > 12 * clock.HOUR:
        raise ValueError("only one of its times has AM or PM, which makes it over 12 hours. Add it to both")
    # Spreadsheets keep a leading apostrophe, and turn a lone hyphen into a dash.
    project = re.sub(r"^'(?=[=+@-])", "", row["project"])
    project = "-" if project in ("–", "—", "−") else project
    return ManualEntry(start, end, project, row.get("client", ""), row.get("note", ""))
