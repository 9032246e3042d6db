"""Finds what a timesheet must say about the closed bills in its range."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cache, partial

from worklog.bills import notices, stored_rows
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill
from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.ids import client_key
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.results.timesheet import By


def change_notices(billed: BilledTimesheet, when: Range) -> list[Notice]:
    """Warn of closed days whose live figures differ, and of work that falls between two zones' days."""
    warnings = [
        notices.changed(billed.gate.line(bill.ref), change)
        for bill in billed.bills_in(when)
        for change in billed.changes(bill, when)
    ]
    if warnings:
        billed.job.advise(notices.CHANGE_REMEDY)
    return warnings + list(_between_zones_notices(billed, when))


def _between_zones_notices(billed: BilledTimesheet, when: Range) -> Iterator[Notice]:
    """Warn of work that is on a closed date here and yet on no bill, as the bill cut its days otherwise."""
    for bill in billed.bills:
        dates_here = ranges.of_days(bill.first, bill.last, when)
        if dates_here == bill.range or dates_here.end < when.start or when.end < dates_here.start:
            continue
        on_bills = Stretches(
            ranges.in_seconds(other.range) for other in billed.bills if other.client_key == bill.client_key
        )
        for start, end in on_bills.outside(*ranges.in_seconds(dates_here)):
            seam = ranges.between(start * SECOND, end * SECOND, when)
            if when.end < seam.start or seam.end < when.start:
                continue
            if rows := [
                row
                for row in billed.open_rows(seam, "span", whole_dates=False)
                if row.client_key == bill.client_key
            ]:
                yield from billed.gate.notices([notices.between_zones(bill, rows)])


def row_cut_notices(billed: BilledTimesheet, bills: list[Bill], when: Range, by: By | None) -> list[Notice]:
    """Warn of the stored rows that the range starts or ends in the middle of. Without `by`, each bill has its own."""
    if ranges.is_whole_days(when):
        return []
    edges, gate = ranges.in_seconds(when), billed.live(when).gate
    return billed.gate.notices(
        notices.row_cut(bill, row.day)
        for bill in bills
        for row in stored_rows.published(bill, by or bill.by, gate)
        if any(row.start < edge < row.end for edge in edges)
    )


def rounding_notices(billed: BilledTimesheet, bills: list[Bill], when: Range, by: By) -> list[Notice]:
    """Point out the bills that were closed with another `--by`, where that rounds to another total."""
    (first, last), gate = ranges.dates(when), billed.live(when).gate

    def billed_seconds(bill: Bill, by: By) -> int:
        rows = stored_rows.published(bill, by, gate)
        return sum(row.billed_seconds for row in rows if first <= bill.filed_under(row.day) <= last)

    return billed.gate.notices(
        notices.rounded_otherwise(bill)
        for bill in bills
        if bill.by != by and billed_seconds(bill, by) != billed_seconds(bill, bill.by)
    )


def billed_twice_notices(billed: BilledTimesheet, when: Range) -> list[Notice]:
    """Point out the open time that is left out, as it is on the bill of a client that was not asked for."""
    live, left_out = billed.live(when), Counter[date]()
    closed_time = cache(partial(billed.closed_time, view=when))
    for span, part in billed.matching(live).matches:
        is_shown = live.gate.shows(span.project) and live.gate.filter.shows_ticket(span.ticket)
        if is_shown and not billed.is_asked_for(part.bill.client_key):
            closed = closed_time(client_key(span.project.client)).covered(span.start, span.end)
            left_out[span.day] += span.end - span.start - closed
    return [notices.billed_twice(+left_out)] if left_out.total() else []
