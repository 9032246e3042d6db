"""Reads the manual file into entries that never overlap."""

import re
from collections.abc import Sequence
from datetime import timedelta, tzinfo
from pathlib import Path

from worklog import clock, files, paths
from worklog.errors import reason
from worklog.model import Activity, ManualEntry, Session
from worklog.notices import Notice, notice
from worklog.reading.lines import open_regular
from worklog.settings.schema import home_zone
from worklog.sources.manual import table
from worklog.sources.manual.cells import DateHabits, has_meridiem, parse_date, parse_instant
from worklog.sources.source import Reading, Source, Window, census_of


class ManualFile(Source):
    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """The whole file, whatever the window: a fault anywhere in it stops a bill."""
        settings = self.job.settings
        path, zone = settings.sources.manual.path, home_zone(settings)
        assert path is not None, "without one, the source is off"
        try:
            with open_regular(path) as file:
                rows = list(table.rows(files.decode_text(file.readall())))
        except FileNotFoundError:
            missing = notice("manual", "file_missing", f"no file at {paths.short(path)}")
            return Reading(activity=None, census=census_of([path], 0), notices=[missing], complete=False)
        except (OSError, ValueError) as error:
            activity = None
            faults = [notice("manual", "file_skipped", f"{path.name} could not be read: {reason(error)}")]
        else:
            habits = DateHabits(settings.sources.manual.date_order, clock.moment(self.job.clock()).year)
            entries, faults = _entries(rows, path, zone, habits)
            activity = Activity(entries=entries)
        census = census_of([path], 1 if activity else 0)
        return Reading(
            activity=activity, census=census, notices=faults, complete=not faults, bars_to_billing=faults
        )


def _entries(
    rows: list[tuple[int, table.Row]], path: Path, zone: tzinfo, habits: DateHabits
) -> tuple[list[ManualEntry], list[Notice]]:
    numbered, faults = [], []
    for line, row in rows:
        try:
            numbered.append((_entry(row, path.parent, zone, habits), line))
        except ValueError as error:
            faults.append(notice("manual", "row_skipped", f"{path.name} line {line}: {error}."))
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
    if "surplus" in row:
        raise ValueError("it has more cells than the header. Put quotes around text that holds the separator")
    if missing := [name for name in table.REQUIRED if not row.get(name)]:
        raise ValueError(f"it has no {missing[0]}. Fill it in, or remove the row")
    day = parse_date(row["date"], habits)
    last_day = parse_date(row["enddate"], habits) if row.get("enddate") else day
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
    if paths.is_path(project):
        project = paths.absolute(project, str(folder))
    return ManualEntry(start, end, project, client=row.get("client", ""), note=row.get("note", ""))
