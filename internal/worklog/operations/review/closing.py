"""Shows the bill that closing a client's days would make, and closes just that one."""

from collections import defaultdict
from datetime import date, timedelta
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from worklog.bills import closing, stored_rows
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill
from worklog.bills.store import BillStore
from worklog.core import ranges
from worklog.core.errors import RunError, StaleError
from worklog.core.ids import client_key, fingerprint
from worklog.core.notices import Notice, warnings
from worklog.core.ranges import Range
from worklog.gather.timeline import gather
from worklog.operations import bills
from worklog.operations.timesheet import timesheet
from worklog.publish.gate import Gate
from worklog.render import words
from worklog.results import sums
from worklog.results.review.month import Closing, ClosingWarning
from worklog.results.timesheet import By, Timesheet
from worklog.settings.job import Job, Selection
from worklog.settings.schema import client_names

_LATE_WORK = "timesheet_changed"
_DAY = timedelta(days=1)


class ClosingChoices(Struct, frozen=True, kw_only=True):
    """What the user chooses of a closing."""

    client: str  # its id
    ref: str = ""  # "" for the usual one
    by: By | None = None  # None for that of the client's last bill
    carry: bool = True  # if not, late work is let go


class _Draft(NamedTuple):
    job: Job
    days: Range
    bill: Bill
    notices: list[Notice]


def for_client(key: str, when: Range, job: Job) -> Job:
    """Return the job that selects the client with this id, who is in the settings, in the range or on a bill."""
    names = list(client_names(job.settings).values())
    if key not in map(client_key, names):
        names = [entry.client for entry, _ in gather(when, job).entries]
        names += (bill.client for bill in BillStore(job.settings).standing)
    if not (name := next((name for name in names if name and client_key(name) == key), None)):
        raise StaleError("that client is no longer known.")
    return job._replace(selection=Selection(clients=[name]))


def open_days(key: str, when: Range, standing: list[Bill]) -> Range | None:
    """Return the range's first unbroken run of days that are on none of a client's bills, or None if all are."""
    own_bills = [bill for bill in standing if bill.client_key == key]
    first, last = ranges.dates(when)

    def is_open(day: date) -> bool:
        return day <= last and not any(bill.has_days_in(day, day) for bill in own_bills)

    while first <= last and not is_open(first):
        first += _DAY
    end = first
    while is_open(end + _DAY):
        end += _DAY
    return ranges.of_days(first, end, when) if first <= last else None


def _draft(choices: ClosingChoices, when: Range, job: Job) -> _Draft:
    job = for_client(choices.client, when, job)
    billed = BilledTimesheet(job)
    if not (days := open_days(choices.client, when, billed.bills)):
        raise StaleError("those days have been closed already.")
    closing.require_closable(days, job.clock())
    by = choices.by or next((bill.by for bill in reversed(billed.bills)), "day")
    bill, notices = closing.make_bill(
        days, billed, ref=choices.ref.strip() or None, by=by, allow_empty=False, carry=choices.carry
    )
    return _Draft(job, days, bill, notices)


def _fingerprint(bill: Bill) -> str:
    """Return a stand-in for all that a bill says, whenever it is closed."""
    return fingerprint(msgspec.json.encode([bill.ref, bill.by, bill.sender, bill.rows, bill.let_go]).decode())


def preview(choices: ClosingChoices, when: Range, job: Job) -> Closing:
    draft, gate = _draft(choices, when, job), Gate(job.settings)
    bill = draft.bill
    rows = stored_rows.published(bill, bill.by, gate)
    # Late work is told of only where it is not carried.
    uncarried = _draft(replace(choices, carry=False), when, job) if choices.carry else draft
    messages: dict[str, list[str]] = defaultdict(list)
    for warning in warnings(uncarried.notices):
        messages[warning.code].append(words.with_remedy(warning))
    late_work = messages.pop(_LATE_WORK, [])
    return Closing(
        fingerprint=_fingerprint(bill),
        client=bill.client,
        days=words.days_name(bill.first, bill.last),
        ref=gate.line(bill.ref),
        by=bill.by,
        billed_hours=str(sums.total(rows).billed_hours),
        amounts=sums.spelled_amounts(rows),
        late_work=late_work,
        warnings=[ClosingWarning(code, texts) for code, texts in messages.items()],
    )


def statement_to_close(choices: ClosingChoices, when: Range, job: Job) -> Timesheet:
    """Return the timesheet that those days will have once they are closed, with any rows that are carried."""
    draft, gate = _draft(choices, when, job), Gate(job.settings)
    rows = stored_rows.published(draft.bill, draft.bill.by, gate)
    return replace(
        timesheet(draft.days, draft.job, by=draft.bill.by),
        reference=gate.line(draft.bill.ref),
        rows=rows,
        clients=sums.per_client(rows),
        total=sums.total(rows),
        amounts=sums.per_currency(rows),
    )


def close(choices: ClosingChoices, when: Range, job: Job, *, previewed: str, accepted: list[str]) -> None:
    """Close the client's open days, if their bill still has the fingerprint that was `previewed`."""
    draft = _draft(choices, when, job)
    if _fingerprint(draft.bill) != previewed:
        raise StaleError("the hours have changed since the preview, so nothing was closed.")
    bill, notices = bills.close(
        draft.days,
        draft.job,
        ref=draft.bill.ref,
        by=draft.bill.by,
        force=False,
        accepted=accepted if choices.carry else [*accepted, _LATE_WORK],
        carry=choices.carry,
    )
    if not bill:
        standing = (warning.message for warning in warnings(notices) if warning.code not in accepted)
        raise RunError(f"nothing was closed, as a warning stands: {next(standing)}")
