"""`bills close`, `bills status` and `bills reopen`."""

from collections.abc import Collection

from msgspec.structs import replace

from worklog.bills import changes, closing, stored_rows
from worklog.bills import notices as bill_notices
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.store import BillFile, BillStore
from worklog.core import clock, files, paths
from worklog.core.clock import SECOND
from worklog.core.errors import RunError, suggestion
from worklog.core.ids import client_key
from worklog.core.notices import Notice, distinct, notice, warnings
from worklog.core.ranges import Range
from worklog.history import local_record
from worklog.publish.gate import Gate
from worklog.results.bills import (
    BillCondition,
    BillsStatus,
    BillState,
    BillSummary,
    ChangedDay,
    usual_reference,
)
from worklog.results.timesheet import By
from worklog.settings.job import Job
from worklog.settings.schema import client_names


def close(
    when: Range,
    job: Job,
    *,
    ref: str | None,
    by: By,
    force: bool,
    accepted: Collection[str] = (),
    carry: bool = False,
) -> tuple[BillState | None, list[Notice]]:
    """Close the days of the one client that the job selects.

    Without `force`, a warning whose code is not `accepted` leaves the days open, and no bill is returned.
    """
    closing.require_closable(when, job.clock())
    local_record.require_machine_id()
    with files.locked("bills"):
        billed = BilledTimesheet(job)
        bill, notices = closing.make_bill(when, billed, ref=ref, by=by, allow_empty=force, carry=carry)
        # A failing save says nothing of these hours.
        waived = sorted({warning.code for warning in warnings(notices)} - {"ledger_save_failed"})
        if not force and not set(waived).issubset(accepted):
            return None, notices
        file = billed.store.close(replace(bill, waived=waived))
    return _bill_state(file, "unchanged", billed.gate), notices


def status(job: Job) -> BillsStatus:
    """List the bills of the clients that the job selects, and compare each standing one with the live figures."""
    billed = BilledTimesheet(job)
    billed_keys = {file.client_key for file in billed.store.files}
    if any(client_key(name) not in billed_keys for name in job.selection.clients):
        # Gathering any range refuses a client that is misspelt.
        billed.live(Range.parse(now=clock.moment(job.clock()), tz="UTC"))
    billed.gather_for(billed.bills)
    states, notices = [], list(billed.store_notices)
    for file in billed.store.files:
        if billed.is_asked_for(file.client_key):
            state, file_notices = _check(file, billed)
            states.append(state)
            notices += file_notices
    return BillsStatus(states, distinct(notices + billed.closed_twice_notices(billed.bills)))


def _check(file: BillFile, billed: BilledTimesheet) -> tuple[BillState, list[Notice]]:
    """Return the state of one bill, and the warnings that explain it."""
    bill, gate = file.bill, billed.gate
    if file.is_reopened:
        return _bill_state(file, "reopened", gate), []
    if not bill:
        return _bill_state(file, "damaged", gate), gate.notices([notice("bills", "file_skipped", file.fault)])
    live = billed.live_around(bill.range)
    if bars := live.gate.notices(live.timeline.bars_to_billing):
        return _bill_state(file, "unknown", gate), bars
    differing = billed.changes(bill, bill.range)
    state = _bill_state(file, "changed" if differing else "unchanged", gate, differing)
    return state, [bill_notices.changed(gate.line(bill.ref), change) for change in differing]


def reopen(ref: str, job: Job) -> BillState:
    """Undo the closing of the bill with this reference.

    `ref` may be a file's name too, as a damaged bill has no other, and two machines can give one reference.
    """
    gate, typed = Gate(job.settings), " ".join(ref.split())
    local_record.require_machine_id()
    with files.locked("bills"):
        store = BillStore(job.settings)
        # A usual reference holds the client's name as it was masked, and another client's may be masked alike.
        named = _files_called(typed, store) or [
            file
            for file in _files_called(gate.line(typed), store)
            if not _names_another_client(typed, file, job)
        ]
        standing = [file for file in named if not file.is_reopened]
        if len(standing) > 1:
            choices = " or ".join(f"{file.name} of {file.path.parent.parent.name}" for file in standing)
            raise RunError(
                gate.line(f"several bills have the reference {ref}. Name one by its file: {choices}.")
            )
        if not standing:
            remedy = "It has been reopened already." if named else _suggestion(ref, store)
            raise RunError(gate.line(f"no closed bill has the reference '{ref}'. {remedy}"))
        store.reopen(standing[0], job.clock() // SECOND)
    return _bill_state(standing[0], "reopened", gate)


def _files_called(name: str, store: BillStore) -> list[BillFile]:
    """Return the bills that have this reference or file name, in any letter case."""

    def names(file: BillFile) -> list[str]:
        return [file.name, file.path.name, *([file.bill.ref] if file.bill else [])]

    return [file for file in store.files if name.casefold() in map(str.casefold, names(file))]


def _names_another_client(ref: str, file: BillFile, job: Job) -> bool:
    """Say whether `ref` is the usual reference of the bill's days for other clients in the settings only."""
    if not (bill := file.bill):
        return False
    named_keys = {
        client_key(name)
        for name in client_names(job.settings).values()
        if usual_reference(name, bill.first, bill.last).casefold() == ref.casefold()
    }
    return bool(named_keys) and bill.client_key not in named_keys


def _suggestion(ref: str, store: BillStore) -> str:
    """Say which bill may have been meant by a reference that none has."""
    refs = [bill.ref for bill in store.standing] + [file.name for file in store.damaged]
    return suggestion(ref, refs) if refs else "None is closed."


def _bill_state(
    file: BillFile, state: BillCondition, gate: Gate, differing: list[ChangedDay] | None = None
) -> BillState:
    """Publish a bill's file with its state and, if it can be read, its totals."""
    summary = None
    if bill := file.bill:
        summary = BillSummary(
            ref=gate.line(bill.ref),
            client=gate.line(bill.client),
            first=bill.first,
            last=bill.last,
            by=bill.by,
            closed=bill.closed * SECOND,
            machine=gate.line(bill.machine),
            sum=changes.sum_rows(stored_rows.published(bill, bill.by, gate)),
        )
    return BillState(
        file=gate.line(paths.short(file.path)), state=state, summary=summary, changes=differing or []
    )
