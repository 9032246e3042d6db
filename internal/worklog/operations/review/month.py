"""Publishes a month for the review page: each client's rows, and what needs attention."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from worklog.bills import carrying
from worklog.bills import notices as bill_notices
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.core import ranges
from worklog.core.notices import Notice, distinct, warnings
from worklog.core.ranges import Range
from worklog.job import Job
from worklog.operations.review.closing import for_client, open_days
from worklog.operations.review.listing import project_id
from worklog.operations.timesheet import timesheet
from worklog.render import words
from worklog.render.timesheet.formats import FORMATS
from worklog.results import sums
from worklog.results.bills import money
from worklog.results.review.month import Attention, ClientMonth, ClosedBill, Month, MonthRow
from worklog.results.timesheet import Timesheet, TimesheetRow

# The warnings that the set-up can mend, each with its field there. Those that name a day lead to the calendar.
_SETUP_FIELDS = {
    "calendar_emails_missing": "calendar_emails",
    "calendar_export_stale": "calendars",
    "calendar_file_missing": "calendars",
    "calendar_file_skipped": "calendars",
    "calendar_other_person": "calendar_emails",
    "projects_folder_gone": "projects",
    "settings_client_unclear": "projects",
    "timesheet_no_rate": "clients",
}
_MENDED_ON_A_DAY = ("hours_", "manual_project", "calendar_project", "timesheet_changed")


def published_month(when: Range, job: Job, *, revision: str) -> Month:
    """Return the month, or any other range of whole days. A client's rows are those of `timesheet --client`."""
    sheet, billed = timesheet(when, job), BilledTimesheet(job)
    rows_by_client: dict[str, list[TimesheetRow]] = defaultdict(list)
    for row in sheet.rows:
        rows_by_client[row.client_key if row.project.client else ""].append(row)
    for bill in billed.bills_in(when):
        # Rounding, and so the total, depends on how it was closed.
        is_by_day = bill.by == "day"
        rows = [] if is_by_day else timesheet(when, for_client(bill.client_key, when, job)).rows
        rows_by_client[bill.client_key] = rows or rows_by_client[bill.client_key]
    clients = [_client_month(key, rows, when, billed) for key, rows in rows_by_client.items()]
    clients.sort(key=lambda client: (not client.id, client.name.casefold()))
    all_rows = [row for rows in rows_by_client.values() for row in rows]
    first, last = ranges.dates(when)
    is_one_month = (first, last) == ranges.month_of(first)
    return Month(
        revision=revision,
        name=words.month_name(first) if is_one_month else words.days_name(first, last),
        first=first,
        last=last,
        is_over=ranges.bounds(when)[1] <= job.clock(),
        clients=clients,
        amounts=_amounts(all_rows),
        attention=list(_attention(sheet, clients, billed)),
        formats=[name for name in FORMATS if name != "table"],
    )


def _client_month(key: str, rows: list[TimesheetRow], when: Range, billed: BilledTimesheet) -> ClientMonth:
    bills = [bill for bill in billed.bills_in(when) if bill.client_key == key]
    total, gate = sums.total(rows), billed.gate
    return ClientMonth(
        id=key,
        name=rows[0].project.client if rows else gate.line(bills[0].client),
        rows=list(map(_month_row, rows)),
        hours=str(total.hours),
        billed_hours=str(total.billed_hours),
        amounts=_amounts(rows),
        bills=[
            ClosedBill(file.name, gate.line(bill.ref), words.days_name(bill.first, bill.last))
            for file in billed.store.files
            for bill in bills
            if file.bill is bill
        ],
        has_open_days=bool(key) and open_days(key, when, billed.bills) is not None,
    )


def _month_row(row: TimesheetRow) -> MonthRow:
    return MonthRow(
        day=row.day,
        day_name=" ".join(words.day_name(row.day).split()[:3]),
        at=row.start,
        project=row.project.label,
        description=row.description,
        tickets=row.tickets,
        is_weak=row.weak,
        hours=words.stopwatch(words.nearest_minutes(row.seconds) * 60, with_seconds=False),
        billed_hours=str(row.billed_hours) if row.billable else "",
        amount=money(row.amount, row.terms.currency),
    )


def _amounts(rows: list[TimesheetRow]) -> list[str]:
    return [money(amount, currency) for currency, amount in sums.per_currency(rows).items()]


def _attention(sheet: Timesheet, clients: list[ClientMonth], billed: BilledTimesheet) -> Iterator[Attention]:
    """Yield what to mend, with what costs money first."""
    when = sheet.range
    open_rows = billed.open_rows(when, "day")
    yield from _without_client(when, billed)
    for client in (client for client in clients if client.has_open_days):
        rows = [row for row in open_rows if row.client_key == client.id and row.billable]
        if rows and not sums.rates(rows):
            text = f"{client.name} has no rate, so its statement will show only hours."
            yield Attention(kind="terms", text=text, place="setup", subject=client.id)
        earlier = carrying.clients_bills(billed, client.id)
        for added in carrying.added_time(billed, client.id, earlier, when):
            for row in added.rows["day"]:
                text = f"{client.name}: {bill_notices.added(row).message}"
                yield Attention(kind="late", text=text, place="closing", subject=client.id)
    live = billed.live(when)
    bars = (
        live.gate.notices(live.timeline.bars_to_closing)
        if ranges.bounds(when)[1] <= billed.job.clock()
        else []
    )
    yield from (_of_warning(warning, when) for warning in distinct([*sheet.warnings, *warnings(bars)]))
    if not sheet.sender and any(client.has_open_days for client in clients):
        text = "Your statements do not say who they are from."
        yield Attention(kind="terms", text=text, place="setup", subject="first_name")
    for row in (row for row in open_rows if row.weak and row.project.client):
        text = f"{words.day_name(row.day)} in {row.project.label} says only “{row.description}”."
        yield Attention(kind="weak", text=text, place="calendar", day=row.day, at=row.start)


def _without_client(when: Range, billed: BilledTimesheet) -> Iterator[Attention]:
    """Yield each project whose hours are on no client's bill, unless its rule says that they are not for one."""
    live = billed.live(when)
    spans_by_project = defaultdict(list)
    for span in billed.matching(live).unbilled:
        project = span.project
        if span.is_billable and live.gate.shows(project) and not (project.client or project.private):
            spans_by_project[project].append(span)
    for project, spans in sorted(spans_by_project.items()):
        shown, seconds = live.visible.project(project), sum(span.end - span.start for span in spans)
        yield Attention(
            kind="no client",
            text=f"{words.duration(seconds)} in {shown.label} has no client.",
            place="setup" if shown.is_known else "calendar",
            day=spans[0].day,
            at=spans[0].start,
            subject=project_id(project),
        )


def _of_warning(warning: Notice, when: Range) -> Attention:
    text = words.with_remedy(warning)
    if field := _SETUP_FIELDS.get(warning.code):
        return Attention(kind="warning", text=text, place="setup", subject=field)
    if warning.code == "timesheet_cap_exceeded":
        return Attention(kind="warning", text=text, place="calendar", day=ranges.dates(when)[0])
    if warning.code.startswith(_MENDED_ON_A_DAY) and (day := re.search(r"\d{4}-\d\d-\d\d", warning.message)):
        return Attention(
            kind="late" if warning.code == "timesheet_changed" else "warning",
            text=text,
            place="calendar",
            day=date.fromisoformat(day[0]),
        )
    return Attention(kind="warning", text=text, place="")
