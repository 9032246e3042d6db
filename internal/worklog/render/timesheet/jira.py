"""The file that the browser extension Jira Assistant imports. Each entry needs a ticket and a whole minute."""

from worklog.core.notices import Notice, notice
from worklog.render import words
from worklog.render.timesheet.basis import local
from worklog.render.timesheet.delimited import for_import
from worklog.results.timesheet import Timesheet


def jira(sheet: Timesheet) -> str:
    rows = [
        (row.ticket, local(row.start, sheet).isoformat(), _timespent(minutes), row.description)
        for row in sheet.rows
        if row.ticket and (minutes := words.nearest_minutes(row.billed_seconds))
    ]
    return for_import("Ticket No,Start Date,Timespent,Comment", rows)


def _timespent(minutes: int) -> str:
    """A bare number would mean hours."""
    return " ".join(f"{count}{unit}" for count, unit in zip(divmod(minutes, 60), "hm", strict=True) if count)


def left_out(sheet: Timesheet) -> list[Notice]:
    if not (rows := [row for row in sheet.rows if row.billable and not row.ticket]):
        return []
    length, days = words.duration(sum(row.seconds for row in rows)), len({row.day for row in rows})
    message = (
        f"{length} on {words.count(days, 'day')} has no ticket, and is not in the file. `--by ticket` lists it; "
        "set tickets.prefixes, or give it a ticket in the manual file."
    )
    return [notice("timesheet", "no_ticket", message)]
