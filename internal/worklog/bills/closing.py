"""Makes the bill of one client's days, and refuses days that cannot be closed."""

from collections.abc import Iterator
from datetime import timedelta
from zoneinfo import available_timezones

from worklog.bills import caps, carrying, checks, heading, inputs, stored_rows
from worklog.bills import notices as bill_notices
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.carrying import Added
from worklog.bills.format import Bill
from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.errors import RunError, UsageError
from worklog.core.ids import client_key
from worklog.core.notices import Notice, distinct
from worklog.core.ranges import Range
from worklog.history import location
from worklog.results import sums
from worklog.results.bills import usual_reference
from worklog.results.timesheet import GROUPINGS, By, TimesheetRow
from worklog.settings.schema import time_rules
from worklog.version import __version__

_LONGEST_REF = 100
_DAY = timedelta(days=1)


def require_closable(when: Range, now: int) -> None:
    """Raise unless the range is whole days that are over, in a zone that has a name."""
    if not ranges.is_whole_days(when):
        raise UsageError("a bill closes whole days. Give days or a period, as in --period last-month.")
    if str(when.tz) not in available_timezones():
        raise UsageError(
            "this machine's time zone has no name that a bill can keep. Set `timezone` in the settings."
        )
    if ranges.bounds(when)[1] > now:
        day = max(ranges.dates(when)[0], ranges.local_days(when).date_of(now))
        raise RunError(f"{day} is not over yet. Close up to yesterday at most, as in --period last-month.")


def make_bill(
    days: Range, billed: BilledTimesheet, *, ref: str | None, by: By, allow_empty: bool, carry: bool
) -> tuple[Bill, list[Notice]]:
    """Return the bill of these days, not yet stored, and the notices to weigh before it is.

    The job of `billed` selects one client. Without a `ref`, the bill gets the usual one. Time that was added to
    the client's closed days goes on it with `carry`. Otherwise it gives warnings, and the bill lets it go.
    """
    job, (first, last) = billed.job, ranges.dates(days)
    key = client_key(job.selection.clients[0])
    _require_open(days, billed)
    earlier = carrying.clients_bills(billed, key)
    when = _open_time(days, billed, earlier)
    billed.require_trusted(when)
    live, added = billed.live(when), carrying.added_time(billed, key, earlier, when)
    own_rows = {grouping: billed.open_rows(when, grouping, whole_dates=False) for grouping in GROUPINGS}
    added_rows = {grouping: [row for some in added for row in some.rows[grouping]] for grouping in GROUPINGS}
    rows = {
        grouping: [*(added_rows[grouping] if carry else ()), *own_rows[grouping]] for grouping in GROUPINGS
    }
    client = heading.addressee(job, billed.gate, [row.project.client for row in rows[by]])
    ref = _checked_reference(
        usual_reference(client, first, last) if ref is None else ref, billed.store.standing
    )
    if not (rows[by] or added or allow_empty):
        unbilled = " that are not on a bill already" if checks.billed_twice_notices(billed, when) else ""
        raise RunError(
            f"{client} has no hours from {first} to {last}{unbilled}. To close those days anyway, add --force."
        )
    _, exceeded = caps.usage(when, billed, {(row.client_key, row.day) for row in own_rows[by]}, by)
    notices = [
        *live.notices(),
        *live.gate.notices(live.timeline.bars_to_closing),
        *billed.store_notices,
        *sums.unpriced(rows[by]),
        *exceeded,
        *checks.billed_twice_notices(billed, when),
        *kept_apart_notices(when, billed, own_rows["span"]),
        *_notices_of_earlier(earlier, added, days, billed),
        *(() if carry else map(bill_notices.added, added_rows[by])),
        *(bill_notices.weak(row) for row in rows[by] if row.weak),
    ]
    start, end = ranges.in_seconds(when)
    bill = Bill(
        ref=ref,
        client=client,
        client_key=key,
        first=first,
        last=last,
        zone=str(when.tz),
        day_start=when.day_start,
        start=start,
        end=end,
        by=by,
        closed=job.clock() // SECOND,
        machine=billed.store.ledger.machine,
        worklog=__version__,
        sender=heading.sender(job.settings, billed.gate),
        rules=time_rules(job.settings),
        rows={grouping: list(map(stored_rows.to_stored, rows[grouping])) for grouping in rows},
        inputs=inputs.inputs_by_day(live, key),
        let_go=[] if carry else list(map(stored_rows.to_stored, added_rows["span"])),
    )
    return bill, distinct(notices)


def _notices_of_earlier(
    earlier: list[Bill], added: list[Added], days: Range, billed: BilledTimesheet
) -> Iterator[Notice]:
    """Yield what puts the time that was added to the client's earlier bills in doubt.

    Lost time is pointed out only where it may have become added time, or time of these days.
    """
    first, last = ranges.dates(days)
    for bill in earlier:
        live = billed.live_as_closed(bill)
        yield from live.gate.notices(
            doubt for doubt in live.timeline.notices if doubt.code == "manual_conflict_copy"
        )
        may_have_moved = bill.has_days_in(first - _DAY, last + _DAY) or any(
            some.bill is bill for some in added
        )
        if may_have_moved and (seconds := carrying.lost_time(billed, bill)):
            yield from billed.gate.notices([bill_notices.removed(bill, seconds)])


def kept_apart_notices(when: Range, billed: BilledTimesheet, rows: list[TimesheetRow]) -> list[Notice]:
    """Warn if settings that keep their days apart would close less than the user's own ledger has. The bill is real."""
    job = billed.job
    if not (job.settings.ledger.enabled and location.is_kept_apart(job.settings)):
        return []
    yours = location.own_location()
    ledger = yours.settings.model_copy(update={"enabled": True, "dir": yours.root})
    settings = job.settings.model_copy(update={"ledger": ledger})
    with_own = BilledTimesheet(job._replace(settings=settings, on_gathered=lambda past: None))
    missing = (
        sums.total(with_own.open_rows(when, "span", whole_dates=False)).seconds - sums.total(rows).seconds
    )
    return [bill_notices.kept_apart(missing)] if missing > 0 else []


def _require_open(days: Range, billed: BilledTimesheet) -> None:
    """Raise RunError if one of the days is closed."""
    if in_range := billed.bills_in(days):
        other = in_range[0]
        message = (
            f"the bill {other.ref} has already closed {other.first} to {other.last}. "
            "Close the other days, or undo that bill with `worklog bills reopen`."
        )
        raise RunError(billed.gate.line(message))


def _open_time(days: Range, billed: BilledTimesheet, clients_bills: list[Bill]) -> Range:
    """Return the time of the days, from where the client's bill of the day before ends to where the next one starts.

    Such a bill may have been closed in another zone, and so reach into these days or stop short of them.
    """
    (first, last), (start, end) = ranges.dates(days), ranges.bounds(days)
    start = min([start, *(bill.end * SECOND for bill in clients_bills if (first - bill.last).days == 1)])
    end = max([end, *(bill.start * SECOND for bill in clients_bills if (bill.first - last).days == 1)])
    start = max([start, *(bill.end * SECOND for bill in billed.bills if bill.last < first)])
    end = min([end, *(bill.start * SECOND for bill in billed.bills if bill.first > last)])
    if start >= end:
        raise RunError("that time is already closed, by a bill whose days were cut in another zone.")
    return ranges.between(start, end, days)


def _checked_reference(ref: str, standing: list[Bill]) -> str:
    """Return the reference with its white space folded, and raise if it is unfit or another bill has it."""
    ref = " ".join(ref.split())
    if not (ref and ref.isprintable() and len(ref) <= _LONGEST_REF):
        raise UsageError(
            f"a reference is 1 to {_LONGEST_REF} printable characters. Give one such as --ref 2026-041."
        )
    if any(bill.ref.casefold() == ref.casefold() for bill in standing):
        raise RunError(f"another closed bill has the reference {ref}. Give this one its own with --ref.")
    return ref
