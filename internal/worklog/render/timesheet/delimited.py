"""CSV: worklog's own, and the importers'."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import replace

from worklog.core.notices import Notice, notice
from worklog.render import words
from worklog.render.timesheet import names
from worklog.render.timesheet.basis import local
from worklog.results.timesheet import Row, Timesheet

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(header: str, rows: Iterable[Sequence[object]], guard: str) -> str:
    """`guard` goes before text that a spreadsheet would run."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header.split(","))
    for row in rows:
        writer.writerow(guard + c if isinstance(c, str) and c.startswith(_FORMULA_STARTS) else c for c in row)
    return text.getvalue()


def _rate(row: Row) -> str | None:
    return None if row.terms.rate is None else f"{row.terms.rate:f}"


def timesheet_csv(sheet: Timesheet) -> str:
    rows = (
        (
            row.day,
            row.project.client,
            row.project.export_name,
            row.description,
            local(row.start, sheet).time(),
            local(row.end, sheet).time(),
            row.hours,
            row.billed_hours,
            _rate(row),
            row.amount,
            row.terms.currency,
            *([row.ticket] if sheet.by == "ticket" else []),
        )
        for row in sheet.rows
    )
    header = "date,client,project,description,start,end,hours,billed_hours,rate,amount,currency"
    # Excel needs the BOM to read UTF-8.
    return "\ufeff" + csv_text(header + (",ticket" if sheet.by == "ticket" else ""), rows, "'")


def for_import(header: str, rows: Iterable[Sequence[object]]) -> str:
    return csv_text(header, rows, " ")  # an importer would keep an apostrophe


def _entries(sheet: Timesheet) -> list[tuple[Row, datetime]]:
    """The rows that are not rounded away, with their local starts, which `day_start` can put on a later date.

    One that is not billable lasts its actual time.
    """
    rows = (
        row if row.billable else replace(row, billed_seconds=row.seconds, billed_hours=row.hours)
        for row in sheet.rows
    )
    return [(_naming_its_ticket(row), local(row.start, sheet)) for row in rows if row.billed_seconds]


def _is_billed(row: Row) -> bool:
    return row.billable and bool(row.project.client)


def _naming_its_ticket(row: Row) -> Row:
    """These importers have no column for it."""
    if not row.ticket or words.mentions(row.description, row.ticket):
        return row
    return replace(row, description=f"{row.ticket}: {row.description}")


def toggl(sheet: Timesheet) -> str:
    email = sheet.account.email
    rows: list[Sequence[object]] = [
        (
            email,
            row.project.client,
            row.project.export_name,
            row.description,
            "Yes" if _is_billed(row) else "No",
            start.date(),
            start.time(),
            words.stopwatch(row.billed_seconds).zfill(8),
        )
        for row, start in _entries(sheet)
    ]
    return for_import("Email,Client,Project,Description,Billable,Start date,Start time,Duration", rows)


def clockify(sheet: Timesheet) -> str:
    options = sheet.account
    layout = options.clockify_date.replace("YYYY", "%Y").replace("MM", "%m").replace("DD", "%d")

    def time(start: datetime) -> str:
        if options.clockify_time == "24h":
            return f"{start:%H:%M}"
        return f"{(start.hour + 11) % 12 + 1}:{start:%M} {'AM' if start.hour < 12 else 'PM'}"

    def duration(row: Row) -> object:
        if options.clockify_duration == "decimal":
            return row.billed_hours
        seconds = row.billed_seconds
        # Seconds are written whenever there are any, as cutting them would change the bill.
        return words.stopwatch(seconds, options.clockify_duration == "h:mm:ss" or seconds % 60 > 0)

    rows: list[Sequence[object]] = [
        (
            names.clockify(row.project).project,
            names.clockify(row.project).client,
            row.description[:2999],
            "",
            options.email,
            "",
            "Yes" if _is_billed(row) else "No",
            start.strftime(layout),
            time(start),
            duration(row),
        )
        for row, start in _entries(sheet)
    ]
    header = "Project,Client,Description,Task,Email,Tags,Billable,Start Date,Start Time,Duration (h)"
    return for_import(header, rows)


def harvest(sheet: Timesheet) -> str:
    options = sheet.account
    rows: list[Sequence[object]] = [
        (
            row.day,
            *names.harvest(row.project),
            options.task,
            row.description,
            row.billed_hours,
            options.first_name,
            options.last_name,
        )
        for row, _ in _entries(sheet)
        if row.billable  # the file has no column to say otherwise
    ]
    return for_import("Date,Client,Project,Task,Notes,Hours,First name,Last name", rows)


def kimai(sheet: Timesheet) -> str:
    options = sheet.account
    rows: list[Sequence[object]] = [
        (
            start.date(),
            f"{start:%H:%M}",
            f"{local(row.start - start.second + row.billed_seconds, sheet):%H:%M}",
            row.billed_seconds,
            options.user or options.email,
            options.email,
            *names.kimai(row.project),
            names.kimai_name(options.task),
            row.description,
            row.amount,
            _rate(row),
            1 if _is_billed(row) else 0,  # it reads "Yes" as false
        )
        for row, start in _entries(sheet)
    ]
    header = "Date,From,To,Duration,User,Email,Customer,Project,Activity,Description,Rate,HourlyRate,Billable"
    return for_import(header, [list(map(_for_php, row)) for row in rows])


def _for_php(cell: object) -> object:
    """PHP's reader takes a backslash before a quote as an escape, even before the quote that ends a cell."""
    if not isinstance(cell, str):
        return cell
    text = cell.replace('\\"', "\\”")
    is_quoted = any(mark in text for mark in ',"\r\n')
    return text + " " if is_quoted and text.endswith("\\") else text  # Kimai trims the space


def jira(sheet: Timesheet) -> str:
    """Return the CSV that the browser extension Jira Assistant imports.

    Each of its rows needs a ticket and a whole minute.
    """
    rows = [
        (row.ticket, local(row.start, sheet).isoformat(), _timespent(minutes), row.description)
        for row in sheet.rows
        if row.ticket and (minutes := words.nearest_minutes(row.billed_seconds))
    ]
    return for_import("Ticket No,Start Date,Timespent,Comment", rows)


def _timespent(minutes: int) -> str:
    """A bare number would mean hours."""
    return " ".join(f"{count}{unit}" for count, unit in zip(divmod(minutes, 60), "hm", strict=True) if count)


def no_ticket_warnings(sheet: Timesheet) -> list[Notice]:
    if not (rows := [row for row in sheet.rows if row.billable and not row.ticket]):
        return []
    length, days = words.duration(sum(row.seconds for row in rows)), len({row.day for row in rows})
    message = (
        f"{length} on {words.count(days, 'day')} has no ticket, and is not in the file. `--by ticket` lists it; "
        "set tickets.prefixes, or give it a ticket in the manual file."
    )
    return [notice("timesheet", "no_ticket", message)]
