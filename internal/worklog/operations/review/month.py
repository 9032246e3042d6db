"""Publishes a month for the review page: each client's rows, and what needs attention."""

from itertools import chain

from worklog.bills import stored_rows
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill
from worklog.core import ranges
from worklog.core.ranges import Range
from worklog.operations.review.attention import late_work, needing_attention
from worklog.operations.review.closing import open_days
from worklog.operations.timesheet import timesheet
from worklog.publish.gate import Gate
from worklog.render import words
from worklog.render.timesheet.formats import FORMATS
from worklog.results import sums
from worklog.results.bills import money
from worklog.results.review.month import ClientMonth, ClosedBill, Month, MonthRow, OpenDays
from worklog.results.timesheet import TimesheetRow
from worklog.settings.job import Job


def published_month(when: Range, job: Job, *, revision: str) -> Month:
    """Return the month, or any other range of whole days. Closed days have the rows that their bills were totalled by."""
    sheet, billed = timesheet(when, job), BilledTimesheet(job)
    rows, late = billed.rows(when, "day", as_closed=True), late_work(when, billed)
    names = {bill.client_key: billed.gate.line(bill.client) for bill in billed.bills_in(when)}
    names |= {row.client_key: row.project.client for row in chain(*late.values(), rows)}
    clients = [
        _client_month(key if name else "", name, [row for row in rows if row.client_key == key], when, billed)
        for key, name in names.items()
    ]
    clients.sort(key=lambda client: (not client.id, client.name.casefold()))
    first, last = ranges.dates(when)
    is_one_month = (first, last) == ranges.month_of(first)
    return Month(
        revision=revision,
        name=words.month_name(first) if is_one_month else words.days_name(first, last),
        first=first,
        last=last,
        is_over=ranges.bounds(when)[1] <= job.clock(),
        clients=clients,
        amounts=sums.spelled_amounts(rows),
        attention=list(needing_attention(sheet, clients, late, billed)),
        formats=[name for name in FORMATS if name != "table"],
    )


def _client_month(
    key: str, name: str, rows: list[TimesheetRow], when: Range, billed: BilledTimesheet
) -> ClientMonth:
    bills, total = [bill for bill in billed.bills_in(when) if bill.client_key == key], sums.total(rows)
    still_open = open_days(key, when, billed.bills) if key else None
    dates = ranges.dates(still_open) if still_open else None
    return ClientMonth(
        id=key,
        name=name,
        rows=list(map(_month_row, rows)),
        hours=str(total.hours),
        billed_hours=str(total.billed_hours),
        amounts=sums.spelled_amounts(rows),
        bills=[
            _closed_bill(file.name, bill, billed.gate)
            for file in billed.store.files
            for bill in bills
            if file.bill is bill
        ],
        open_days=OpenDays(words.days_name(*dates), *dates) if dates else None,
    )


def _closed_bill(file: str, bill: Bill, gate: Gate) -> ClosedBill:
    return ClosedBill(
        file=file,
        ref=gate.line(bill.ref),
        days=words.days_name(bill.first, bill.last),
        first=bill.first,
        last=bill.last,
        amounts=sums.spelled_amounts(stored_rows.published(bill, bill.by, gate)),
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
