"""The timesheet as CSV: worklog's own columns, and a function for each tracker that imports CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import replace

from worklog.core.notices import Notice, notice
from worklog.render import words
from worklog.render.timesheet import names
from worklog.render.timesheet.basis import local_time
from worklog.results.timesheet import Timesheet, TimesheetRow

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _csv_text(header: str, rows: Iterable[Sequence[object]], guard: str) -> str:
    """Write the rows as CSV. `guard` goes before any text that a spreadsheet would run as a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header.split(","))
    for row in rows:
        writer.writerow(
            guard + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for cell in row
        )
    return text.getvalue()


def _rate(row: TimesheetRow) -> str | None:
    return None if row.terms.rate is None else f"{row.terms.rate:f}"


def timesheet_csv(sheet: Timesheet) -> str:
    """Return the timesheet in worklog's own columns."""
    has_tickets = sheet.has_ticket_column
    rows = (
        (
            row.day,
            row.project.client,
            row.project.export_name,
            row.description,
            local_time(row.start, sheet).time(),
            local_time(row.end, sheet).time(),
            row.hours,
            row.billed_hours,
            _rate(row),
            row.amount,
            row.terms.currency,
            *([row.ticket] if has_tickets else []),
        )
        for row in sheet.rows
    )
    header = "date,client,project,description,start,end,hours,billed_hours,rate,amount,currency"
    # Excel needs the BOM to read UTF-8.
    return "\ufeff" + _csv_text(header + (",ticket" if has_tickets else ""), rows, "'")


def _importer_csv(header: str, rows: Iterable[Sequence[object]]) -> str:
    return _csv_text(header, rows, " ")  # an importer would keep an apostrophe


def _importer_rows(sheet: Timesheet) -> list[tuple[TimesheetRow, datetime]]:
    """Return the rows that are not rounded away, each with its local start.

    `day_start` can put that start on a later date than the row's. A row that is not billable lasts its actual time.
    """
    rows = (
        row if row.billable else replace(row, billed_seconds=row.seconds, billed_hours=row.hours)
        for row in sheet.rows
    )
    return [(naming_its_ticket(row), local_time(row.start, sheet)) for row in rows if row.billed_seconds]


def _is_billed_to_a_client(row: TimesheetRow) -> bool:
    return row.billable and bool(row.project.client)


def naming_its_ticket(row: TimesheetRow) -> TimesheetRow:
    """Put the row's ticket into its description, as these importers have no column for it."""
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
            "Yes" if _is_billed_to_a_client(row) else "No",
            start.date(),
            start.time(),
            words.stopwatch(row.billed_seconds).zfill(8),
        )
        for row, start in _importer_rows(sheet)
    ]
    return _importer_csv("Email,Client,Project,Description,Billable,Start date,Start time,Duration", rows)


def clockify(sheet: Timesheet) -> str:
    account = sheet.account
    layout = account.clockify_date.replace("YYYY", "%Y").replace("MM", "%m").replace("DD", "%d")

    def time(start: datetime) -> str:
        if account.clockify_time == "24h":
            return f"{start:%H:%M}"
        return f"{(start.hour + 11) % 12 + 1}:{start:%M} {'AM' if start.hour < 12 else 'PM'}"

    def duration(row: TimesheetRow) -> object:
        if account.clockify_duration == "decimal":
            return row.billed_hours
        seconds = row.billed_seconds
        # Seconds are written whenever there are any, as cutting them would change the bill.
        return words.stopwatch(seconds, account.clockify_duration == "h:mm:ss" or seconds % 60 > 0)

    rows: list[Sequence[object]] = [
        (
            names.clockify(row.project).project,
            names.clockify(row.project).client,
            row.description[:2999],
            "",
            account.email,
            "",
            "Yes" if _is_billed_to_a_client(row) else "No",
            start.strftime(layout),
            time(start),
            duration(row),
        )
        for row, start in _importer_rows(sheet)
    ]
    header = "Project,Client,Description,Task,Email,Tags,Billable,Start Date,Start Time,Duration (h)"
    return _importer_csv(header, rows)


def harvest(sheet: Timesheet) -> str:
    account = sheet.account
    rows: list[Sequence[object]] = [
        (
            row.day,
            *names.harvest(row.project),
            account.task,
            row.description,
            row.billed_hours,
            account.first_name,
            account.last_name,
        )
        for row, _ in _importer_rows(sheet)
        if row.billable  # the file has no column to say otherwise
    ]
    return _importer_csv("Date,Client,Project,Task,Notes,Hours,First name,Last name", rows)


def kimai(sheet: Timesheet) -> str:
    account = sheet.account
    rows: list[Sequence[object]] = [
        (
            start.date(),
            f"{start:%H:%M}",
            f"{local_time(row.start - start.second + row.billed_seconds, sheet):%H:%M}",
            row.billed_seconds,
            account.user or account.email,
            account.email,
            *names.kimai(row.project),
            names.kimai_name(account.task),
            row.description,
            row.amount,
            _rate(row),
            1 if _is_billed_to_a_client(row) else 0,  # Kimai reads "Yes" as false
        )
        for row, start in _importer_rows(sheet)
    ]
    header = "Date,From,To,Duration,User,Email,Customer,Project,Activity,Description,Rate,HourlyRate,Billable"
    return _importer_csv(header, [list(map(_for_php, row)) for row in rows])


def _for_php(cell: object) -> object:
    """Change a cell so that Kimai's CSV reader, which is PHP's, does not misread it.

    It takes a backslash before a quote as an escape, even before the quote that ends a cell.
    """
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
        (row.ticket, local_time(row.start, sheet).isoformat(), _timespent(minutes), row.description)
        for row in sheet.rows
        if _has_jira_key(row) and (minutes := words.nearest_minutes(row.billed_seconds))
    ]
    return _importer_csv("Ticket No,Start Date,Timespent,Comment", rows)


def _has_jira_key(row: TimesheetRow) -> bool:
    """Tell whether a row has a ticket that Jira can know, as it cannot an issue's number such as `#63`."""
    return bool(row.ticket) and not str(row.ticket).startswith("#")


def _timespent(minutes: int) -> str:
    """Spell minutes as in "1h 5m". A bare number would mean hours to Jira."""
    return " ".join(f"{count}{unit}" for count, unit in zip(divmod(minutes, 60), "hm", strict=True) if count)


def no_ticket_warnings(sheet: Timesheet) -> list[Notice]:
    """Warn of billable time that the Jira file lacks because it has no ticket."""
    if not (rows := [row for row in sheet.rows if row.billable and not _has_jira_key(row)]):
        return []
    length, days = words.duration(sum(row.seconds for row in rows)), len({row.day for row in rows})
    message = (
        f"{length} on {words.count(days, 'day')} has no ticket, and is not in the file. `--by ticket` lists it; "
        "set tickets.prefixes, or give it a ticket in the manual file."
    )
    return [notice("timesheet", "no_ticket", message)]
