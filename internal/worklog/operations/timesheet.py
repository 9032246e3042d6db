"""The timesheet of a range, and its gaps."""

from typing import Literal

import msgspec
from msgspec.structs import replace

from worklog.bills import caps
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill
from worklog.bills.reference import reference
from worklog.core import ranges
from worklog.core.notices import distinct
from worklog.core.ranges import Range
from worklog.gather.expiry import expiring
from worklog.gather.timeline import gather
from worklog.job import Job
from worklog.publish import gaps as published_gaps
from worklog.publish.gate import Gate
from worklog.results import sums
from worklog.results.timesheet import Account, By, Closed, Gaps, Timesheet
from worklog.settings.schema import Settings, client_names, home_zone, time_rules
from worklog.version import __version__

ClosedDays = Literal["stored", "live", "left out"]


def account(settings: Settings) -> Account:
    return msgspec.convert(settings.timesheet, Account, from_attributes=True)


def sender(settings: Settings, gate: Gate) -> list[str]:
    own = settings.timesheet
    return list(filter(None, map(gate.phrase, (f"{own.first_name} {own.last_name}", own.email))))


def timesheet(
    when: Range, job: Job, *, by: By | None = None, explain: bool = False, closed_days: ClosedDays = "stored"
) -> Timesheet:
    """Without `by`, one client's rows are those that its closed bills were totalled by."""
    books = BilledTimesheet(job, ignore_bills=closed_days == "live")
    books.require_trusted(when)
    live, gate, bills = books.live(when), books.gate, books.bills_in(when)
    shown_bills = bills if closed_days == "stored" else []
    billed_by = {bill.by for bill in shown_bills}
    by = by or (billed_by.pop() if len(billed_by) == 1 and _is_for_one_client(job) else "day")
    rows = books.rows(when, by, explain=explain, with_stored=closed_days == "stored")
    changes = books.change_notices(when, by) + books.cut_notices(shown_bills, when, by)
    used, exceeded = caps.usage(when, books, {(row.client_key, row.day) for row in rows}, by)
    client = addressee(job, gate, [row.project.client for row in rows] + [bill.client for bill in bills])
    sheet = Timesheet(
        version=__version__,
        range=when,
        by=by,
        rules=time_rules(job.settings),
        account=account(job.settings),
        sender=sender(job.settings, gate),
        addressee=client,
        reference=reference(client, when, job, bills=bills, shown=shown_bills, gate=gate),
        rows=rows,
        clients=sums.per_client(rows),
        total=sums.total(rows),
        amounts=sums.per_currency(rows),
        bills=[
            Closed(gate.line(bill.ref), gate.line(bill.client), bill.first, bill.last) for bill in shown_bills
        ],
        caps=used,
        notices=distinct([*live.notices, *books.notices, *changes, *sums.unpriced(rows), *exceeded]),
        reminders=[
            *gate.notices(expiring(when, job)),
            *live.reminders,
            *books.billed_to_others(when, "info"),
            *books.rounded_otherwise(shown_bills, when, by),
        ],
    )
    first, last = ranges.dates(when)
    closed = sum((min(last, bill.last) - max(first, bill.first)).days + 1 for bill in shown_bills)
    is_all_closed = client and closed == (last - first).days + 1
    return _as_closed(sheet, bills[-1], job, gate) if is_all_closed else sheet


def _is_for_one_client(job: Job) -> bool:
    return len({name.casefold() for name in job.selection.clients}) == 1


def addressee(job: Job, gate: Gate, shown_clients: list[str]) -> str:
    """The one client that was asked for, as the settings or the rows spell it."""
    if not _is_for_one_client(job):
        return ""
    typed = job.selection.clients[0]
    return next(iter(shown_clients), gate.line(client_names(job.settings).get(typed.casefold(), typed)))


def _as_closed(sheet: Timesheet, bill: Bill, job: Job, gate: Gate) -> Timesheet:
    """With what stood around the rows too, so that every machine writes the same file."""
    (first, last), when = ranges.dates(sheet.range), sheet.range
    is_usual_view = when.tz == home_zone(job.settings) and ranges.is_whole_days(when)
    return replace(
        sheet,
        version=gate.line(bill.worklog),
        range=ranges.of_days(first, last, bill.range) if is_usual_view else when,
        rules=bill.rules,
        sender=list(map(gate.line, bill.sender)) or sheet.sender,
    )


def gaps(when: Range, job: Job) -> Gaps:
    timeline = gather(when, job)
    gate = Gate.of(timeline, job.settings)
    gate.require_billable(timeline)
    return published_gaps.gaps(timeline, gate, home_zone(job.settings))
