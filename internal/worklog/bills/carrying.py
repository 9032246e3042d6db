"""Finds the time that was added to a client's closed days, and makes rows of it for the next bill.

A "span" is a stretch of counted time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from msgspec.structs import asdict, replace

from worklog.bills import stored_rows
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill, StoredRow
from worklog.bills.matching import BilledSpan, Matching, by_project
from worklog.compute import billing
from worklog.compute.hours import Span
from worklog.core import clock, ranges
from worklog.core.clock import SECOND
from worklog.core.ids import client_key
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch, Stretches
from worklog.publish.timesheet import LiveTimesheet
from worklog.results.report import Project
from worklog.results.timesheet import GROUPINGS, By, TimesheetRow


class Added(NamedTuple):
    """The time that the days of one closed bill have gained, as rows for each `--by`."""

    bill: Bill
    rows: dict[By, list[TimesheetRow]]


def clients_bills(billed: BilledTimesheet, key: str) -> list[Bill]:
    """Return a client's standing bills, with those that it got under a former name.

    A name is a former one if its bills all came before this client's first, and their time is now this client's. While
    a rule still has the name, none of that time may have kept it.
    """
    standing = billed.store.standing
    first_closed = min((bill.first for bill in standing if bill.client_key == key), default=date.max)
    contemporaries = {bill.client_key for bill in standing if bill.last >= first_closed} - {key}
    candidates = [bill for bill in standing if bill.client_key not in contemporaries]
    billed.gather_for(candidates)
    # By the client that was billed, then by today's.
    seconds_now: dict[str, Counter[str]] = defaultdict(Counter)
    for bill in candidates:
        has_left = billed.has_left(bill)
        for span, part in billed.matching(billed.live_as_closed(bill)).matches:
            now = client_key(span.project.client)
            if part.bill is bill and not (has_left and now == bill.client_key):
                seconds_now[bill.client_key][now] += span.end - span.start
    formerly = (
        name
        for name, seconds in seconds_now.items()
        if not seconds[name] and 2 * seconds[key] > seconds.total()
    )
    names = {key, *formerly}
    return [bill for bill in candidates if bill.client_key in names]


def added_time(billed: BilledTimesheet, key: str, bills: list[Bill], closing: Range) -> list[Added]:
    """Return the billable time of a client that lies on the days of its `bills`, and is on no bill.

    It is worked out by each bill's own rules and `[time]` settings, as a change of those adds no work. What lies in
    the range that is `closing` now is left to that.
    """
    added, taken = [], [ranges.in_seconds(closing)]
    for bill in sorted(bills, key=lambda bill: bill.client_key != key):
        live = billed.live_as_closed(bill)
        matching, stretch = billed.matching(live), _with_seam(bill, bills)
        closed = Stretches(Stretches(taken).outside(*stretch))
        taken.append(stretch)
        spans = [
            replace(span, start=max(start, span.start), end=min(end, span.end))
            for span in matching.unbilled
            if span.is_billable and client_key(span.project.client) == key
            for start, end in closed
            if span.start < end and start < span.end
        ]
        spans, _ = _without_moves(spans, bill, matching)
        if spans:
            rows = {by: _carried_rows(spans, bill, live, by, bills=bills) for by in GROUPINGS}
            for by in GROUPINGS:
                if by not in (bill.by, "span"):
                    rows[by] = list(_billed_like(rows[by], rows[bill.by]))
            added.append(Added(bill, rows))
    return sorted(added, key=lambda some: some.bill.start)


def lost_time(billed: BilledTimesheet, bill: Bill) -> int:
    """Return the billed seconds that a bill's days no longer have, other than those that have only moved in them."""
    matching = billed.matching(billed.live_as_closed(bill))
    within = [span for span in matching.unbilled if bill.start <= span.start < bill.end]
    _, lost = _without_moves(within, bill, matching)
    return sum(part.unmatched for part in lost)


def _with_seam(bill: Bill, bills: list[Bill]) -> Stretch:
    """Return a bill's time, with any hours up to the next one. Release 1.1 left those out after a change of zone."""
    following = (other.start for other in bills if (other.first - bill.last).days == 1)
    return bill.start, max(bill.end, min(following, default=0))


def _without_moves(spans: list[Span], bill: Bill, matching: Matching) -> tuple[list[Span], list[BilledSpan]]:
    """Return the new spans and the bill's lost ones, without each pair that has one project and one length.

    So a billed entry or meeting that was only moved to another hour or day adds nothing.
    """
    lost = [
        part
        for part in matching.billed
        if part.unmatched and part.row.billable and not part.only_covers
        if bill.start <= part.start < bill.end and part.bill.client_key == bill.client_key
    ]
    new = []
    for span in spans:
        likeness = (
            stored_rows.raw_key(span.project.name, span.project.path),
            span.manual,
            span.end - span.start,
        )
        alike = (part for part in lost if (part.project_key, part.manual, part.unmatched) == likeness)
        is_exact = span.manual or matching.is_meeting(span)
        if is_exact and (moved := next(alike, None)):
            lost.remove(moved)
        else:
            new.append(span)
    return new, lost


def _carried_rows(
    spans: list[Span], bill: Bill, live: LiveTimesheet, by: By, *, bills: list[Bill]
) -> list[TimesheetRow]:
    """Return rows of the spans that name the bill, each with what it would have added to that bill."""
    times = by_project(spans)
    rows = live.rows(
        by,
        closed=lambda project: Stretches(Stretches(times[project]).outside(0, clock.LATEST // SECOND)),
        describes_spans=True,
    )
    earlier: dict[object, list[StoredRow]] = defaultdict(list)
    for other in sorted(bills, key=lambda other: other is not bill):
        for stored in other.rows[by]:
            if stored.billable and stored.carried_from == ("" if other is bill else bill.ref):
                # A bill by span charged the exact time, whatever its other kinds of row say.
                as_billed = replace(stored, billed_seconds=stored.seconds) if other.by == "span" else stored
                earlier[stored.day, stored_rows.stored_key(stored, other)].append(as_billed)
    remark = live.gate.line(f"Added after {bill.ref}")
    return [
        replace(
            _as_difference(row, earlier[row.day, project_key], by),
            carried_from=bill.ref,
            description=f"{remark}: {row.description}",
            items=[remark, *row.items],
        )
        for project_key, row in stored_rows.keyed_live(rows, live)
    ]


def _as_difference(row: TimesheetRow, earlier: list[StoredRow], by: By) -> TimesheetRow:
    """Price a row on the terms that its day and project were billed on, and round it with its ticket's earlier rows."""
    if not earlier:
        return row
    terms, billed_seconds = earlier[0].terms, row.seconds
    if by != "span":
        same_ticket = [stored for stored in earlier if stored.ticket == row.ticket]
        all_seconds = row.seconds + sum(stored.seconds for stored in same_ticket)
        billed_before = sum(stored.billed_seconds for stored in same_ticket)
        billed_seconds = max(0, billing.rounded(all_seconds, terms) - billed_before)
    return _with_billed_time(replace(row, terms=terms), billed_seconds)


def _billed_like(rows: list[TimesheetRow], as_closed: list[TimesheetRow]) -> Iterator[TimesheetRow]:
    """Yield the rows with the billed time that `as_closed` has for each day and project.

    Those are the same time in the kind of row that the earlier bill was totalled by. Only they know how much its
    rounding has already charged for.
    """
    due: Counter[tuple[date, Project]] = Counter()
    for row in as_closed:
        due[row.day, row.project] += row.billed_seconds
    last_rows = {(row.day, row.project): row for row in rows}
    for row in rows:
        key = row.day, row.project
        billed_seconds = due[key] if row is last_rows[key] else min(due[key], row.billed_seconds)
        due[key] -= billed_seconds
        yield _with_billed_time(row, billed_seconds)


def _with_billed_time(row: TimesheetRow, billed_seconds: int) -> TimesheetRow:
    priced = billing.figures(billed_seconds, row.terms, "span", billable=True)
    return replace(row, **asdict(replace(priced, seconds=row.seconds, hours=row.hours)))
