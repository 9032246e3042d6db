"""The timesheet of a range, and its gaps."""

from typing import Literal

import msgspec
from msgspec.structs import replace

from worklog.bills import caps, checks, heading
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill
from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.notices import distinct
from worklog.core.ranges import Range
from worklog.gather.expiry import expiring
from worklog.gather.gatherer import project_finder
from worklog.gather.timeline import gather
from worklog.manual.anchors import Anchors
from worklog.publish import ticket_prefixes
from worklog.publish import timesheet as published
from worklog.publish.gate import Gate
from worklog.results import sums
from worklog.results.timesheet import Account, By, CitedBill, Gaps, Timesheet
from worklog.settings.job import Job
from worklog.settings.schema import Settings, home_zone, time_rules
from worklog.version import __version__

ClosedDays = Literal["stored", "live", "left out"]


def account(settings: Settings) -> Account:
    """Return the `[timesheet]` settings, which the exports for other programs need."""
    return msgspec.convert(settings.timesheet, Account, from_attributes=True)


def timesheet(
    when: Range, job: Job, *, by: By | None = None, explain: bool = False, closed_days: ClosedDays = "stored"
) -> Timesheet:
    """Return the range's timesheet. `closed_days` says what becomes of the days that are on closed bills.

    Without `by`, each closed bill gives the rows that it was totalled by, so that its total stays as it was billed.
    """
    billed = BilledTimesheet(job, ignore_bills=closed_days == "live")
    return timesheet_of(billed, when, by=by, explain=explain, closed_days=closed_days)


def timesheet_of(
    billed: BilledTimesheet,
    when: Range,
    *,
    by: By | None = None,
    explain: bool = False,
    closed_days: ClosedDays = "stored",
) -> Timesheet:
    """Return what `timesheet` does, for a caller that goes on to use what `billed` has gathered."""
    job = billed.job
    billed.require_trusted(when)
    live, gate, bills = billed.live(when), billed.gate, billed.bills_in(when)
    shown_bills = bills if closed_days == "stored" else []
    open_by = by or _default_by(shown_bills, job)
    rows = billed.rows(when, open_by, explain=explain, with_stored=closed_days == "stored", as_closed=not by)
    regrouped = checks.rounding_notices(billed, shown_bills, when, by) if by else []
    for hint in ticket_prefixes.hints(live.timeline, live.gate):
        job.advise(hint)
    changes = checks.change_notices(billed, when) + checks.row_cut_notices(billed, shown_bills, when, by)
    used_caps, exceeded = caps.usage(when, billed, {(row.client_key, row.day) for row in rows}, open_by)
    client = heading.addressee(
        job, gate, [row.project.client for row in rows] + [bill.client for bill in bills]
    )
    first, last = ranges.dates(when)
    days_closed = sum((min(last, bill.last) - max(first, bill.first)).days + 1 for bill in shown_bills)
    is_all_closed = bool(client) and days_closed == (last - first).days + 1
    of_live = live.notices(billed.was_closed_by_earlier_rules)
    notices = distinct([*of_live, *billed.store_notices, *changes, *sums.unpriced(rows), *exceeded])
    # What would stop a closing makes a draft too, once the days are over.
    is_due = not is_all_closed and ranges.bounds(when)[1] <= job.clock()
    early_ends = [
        bar for bar in live.gate.notices(live.timeline.bars_to_closing) if is_due and bar not in notices
    ]
    sheet = Timesheet(
        version=__version__,
        range=when,
        by=open_by,
        rules=time_rules(job.settings),
        account=account(job.settings),
        sender=heading.sender(job.settings, gate),
        addressee=client,
        reference=heading.reference(client, when, billed, shown=shown_bills),
        is_draft=heading.is_draft(notices + early_ends, is_all_closed=is_all_closed)
        or heading.reworks_closed_days(when, billed)
        or bool(regrouped),
        rows=rows,
        clients=sums.per_client(rows),
        total=sums.total(rows),
        amounts=sums.per_currency(rows),
        bills=[
            CitedBill(gate.line(bill.ref), gate.line(bill.client), bill.first, bill.last, bill.by)
            for bill in shown_bills
        ],
        caps=used_caps,
        notices=notices,
        reminders=[
            *gate.notices(expiring(when, job)),
            *(replace(bar, level="info") for bar in early_ends),
            *checks.billed_twice_notices(billed, when),
            *regrouped,
        ],
    )
    return _as_closed(sheet, bills[-1], job, gate) if is_all_closed else sheet


def _default_by(bills: list[Bill], job: Job) -> By:
    """Return the `--by` that one client's bills were all closed with, or else "day"."""
    closed_by = {bill.by for bill in bills}
    return closed_by.pop() if len(closed_by) == 1 and heading.is_for_one_client(job) else "day"


def _as_closed(sheet: Timesheet, bill: Bill, job: Job, gate: Gate) -> Timesheet:
    """Give the sheet the bill's version, zone, rules and sender, so that every machine writes the same file."""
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
    """Return the stretches that earned no time but may have been work, for `timesheet --gaps`."""
    timeline = gather(when, job)
    gate = Gate.for_timeline(timeline, job.settings)
    gate.require_billable(timeline)
    anchors = Anchors(timeline, project_finder(job.settings))
    return published.gaps(
        timeline,
        gate,
        home_zone(job.settings),
        anchor_of=lambda gap: anchors.for_inferred(gap.project, gap.start * SECOND, gap.end * SECOND),
    )
