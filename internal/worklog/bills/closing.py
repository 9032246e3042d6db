"""Makes the bill of one client's days, and refuses days that cannot be closed."""

from zoneinfo import available_timezones

from worklog.bills import caps, heading, inputs, stored_rows
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill
from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.errors import RunError, UsageError
from worklog.core.ids import client_key
from worklog.core.notices import Notice, distinct
from worklog.core.ranges import Range
from worklog.results import sums
from worklog.results.bills import usual_reference
from worklog.results.timesheet import By, TimesheetRow
from worklog.settings.schema import time_rules
from worklog.version import __version__

_LONGEST_REF = 100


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
    days: Range, billed: BilledTimesheet, *, ref: str | None, by: By, allow_empty: bool
) -> tuple[Bill, list[Notice]]:
    """Return the bill of these days, not yet stored, and the notices to weigh before it is.

    The job of `billed` selects one client. Without a `ref`, the bill gets the usual one.
    """
    job, (first, last) = billed.job, ranges.dates(days)
    when = _open_time(days, billed)
    billed.require_trusted(when)
    live = billed.live(when)
    rows: dict[By, list[TimesheetRow]] = {
        grouping: live.rows(grouping) for grouping in ("day", "ticket", "span")
    }
    client = heading.addressee(job, billed.gate, [row.project.client for row in rows[by]])
    ref = _checked_reference(
        usual_reference(client, first, last) if ref is None else ref, billed.store.standing
    )
    if not (rows[by] or allow_empty):
        raise RunError(
            f"{client} has no hours from {first} to {last}. To close those days anyway, add --force."
        )
    _, exceeded = caps.usage(when, billed, {(row.client_key, row.day) for row in rows[by]}, by)
    notices = [
        *live.notices,
        *billed.store_notices,
        *sums.unpriced(rows[by]),
        *exceeded,
        *billed.billed_twice_notices(when, "warning"),
    ]
    key, (start, end) = client_key(job.selection.clients[0]), ranges.bounds(when)
    bill = Bill(
        ref=ref,
        client=client,
        client_key=key,
        first=first,
        last=last,
        zone=str(when.tz),
        day_start=when.day_start,
        start=start // SECOND,
        end=end // SECOND,
        by=by,
        closed=job.clock() // SECOND,
        machine=billed.store.ledger.machine,
        worklog=__version__,
        sender=heading.sender(job.settings, billed.gate),
        rules=time_rules(job.settings),
        rows={grouping: list(map(stored_rows.to_stored, rows[grouping])) for grouping in rows},
        inputs=inputs.inputs_by_day(live, key),
    )
    return bill, distinct(notices)


def _open_time(days: Range, billed: BilledTimesheet) -> Range:
    """Return the part of the days that no bill covers yet, and raise RunError if one of them is closed.

    A neighbouring bill that was closed in another zone may have some hours of the first or the last day.
    """
    if in_range := billed.bills_in(days):
        other = in_range[0]
        message = (
            f"the bill {other.ref} has already closed {other.first} to {other.last}. "
            "Close the other days, or undo that bill with `worklog bills reopen`."
        )
        raise RunError(billed.gate.line(message))
    (first, last), (start, end) = ranges.dates(days), ranges.bounds(days)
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
