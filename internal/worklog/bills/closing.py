"""`bills close`, `bills status` and `bills reopen`."""

from zoneinfo import available_timezones

from worklog.bills import caps, changes, inputs, stored_rows
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill
from worklog.bills.store import BillFile, BillStore
from worklog.core import clock, files, paths, ranges
from worklog.core.clock import SECOND
from worklog.core.errors import RunError, UsageError, nearest
from worklog.core.ids import client_key
from worklog.core.notices import Notice, distinct, notice, warnings
from worklog.core.ranges import Range
from worklog.job import Job
from worklog.operations.timesheet import addressee, sender
from worklog.publish.gate import Gate
from worklog.results import sums
from worklog.results.bills import BillsStatus, BillState, Change, State, Summary, usual_reference
from worklog.results.timesheet import By, Row
from worklog.settings.schema import time_rules
from worklog.version import __version__

_LONGEST_REF = 100


def close(
    when: Range, job: Job, *, ref: str | None, by: By, force: bool
) -> tuple[BillState | None, list[Notice]]:
    """The job selects one client. Without `force`, warnings leave the days open, and no bill is returned."""
    _require_over(when, job.clock())
    with files.locked("ledger"):
        books, (first, last) = BilledTimesheet(job), ranges.dates(when)
        for other in books.bills_in(when):
            raise RunError(
                books.gate.line(
                    f"the bill {other.ref} has already closed {other.first} to {other.last}. "
                    "Close the other days, or undo that bill with `worklog bills reopen`."
                )
            )
        when = _without_neighbours(when, books.bills)
        books.require_trusted(when)
        live = books.live(when)
        rows: dict[By, list[Row]] = {each: live.rows(each) for each in ("day", "ticket", "span")}
        client = addressee(job, books.gate, [row.project.client for row in rows[by]])
        ref = _free_reference(usual_reference(client, first, last) if ref is None else ref, books.folder)
        if not (rows[by] or force):
            raise RunError(
                f"{client} has no hours from {first} to {last}. To close those days anyway, add --force."
            )
        _, exceeded = caps.usage(when, books, {(row.client_key, row.day) for row in rows[by]}, by)
        notices = distinct(
            [
                *live.notices,
                *books.notices,
                *sums.unpriced(rows[by]),
                *exceeded,
                *books.billed_to_others(when, "warning"),
            ]
        )
        if warnings(notices) and not force:
            return None, notices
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
            machine=books.folder.ledger.machine,
            worklog=__version__,
            sender=sender(job.settings, books.gate),
            rules=time_rules(job.settings),
            rows={each: list(map(stored_rows.stored, own)) for each, own in rows.items()},
            inputs=inputs.of_days(live, key),
        )
        path = books.folder.close(bill)
    return _state(BillFile(path, path.stem, key, bill), "unchanged", books.gate), notices + _save(when, job)


def _save(when: Range, job: Job) -> list[Notice]:
    """So that every machine has the work behind the bill, should it be reopened there."""
    if not job.settings.ledger.enabled:
        return []
    from worklog.operations.ledger import save

    try:
        return save(when, job).ledger_notices
    except RunError as error:
        return Gate(job.settings).notices([notice("ledger", "save_failed", str(error))])


def _require_over(when: Range, now: int) -> None:
    if not ranges.is_whole_days(when):
        raise UsageError("a bill closes whole days. Give days or a period, as in --period last-month.")
    if str(when.tz) not in available_timezones():
        raise UsageError(
            "this machine's time zone has no name that a bill can keep. Set `timezone` in the settings."
        )
    if ranges.bounds(when)[1] > now:
        day = max(ranges.dates(when)[0], ranges.local_days(when).date_of(now))
        raise RunError(f"{day} is not over yet. Close up to yesterday at most, as in --period last-month.")


def _without_neighbours(when: Range, own: list[Bill]) -> Range:
    """One that was closed in another zone may have some hours of the first or the last day."""
    (first, last), (start, end) = ranges.dates(when), ranges.bounds(when)
    start = max([start, *(bill.end * SECOND for bill in own if bill.last < first)])
    end = min([end, *(bill.start * SECOND for bill in own if bill.first > last)])
    if start >= end:
        raise RunError("that time is already closed, by a bill whose days were cut in another zone.")
    return ranges.between(start, end, when)


def _free_reference(ref: str, folder: BillStore) -> str:
    ref = " ".join(ref.split())
    if not (ref and ref.isprintable() and len(ref) <= _LONGEST_REF):
        raise UsageError(
            f"a reference is 1 to {_LONGEST_REF} printable characters. Give one such as --ref 2026-041."
        )
    if any(bill.ref.casefold() == ref.casefold() for bill in folder.standing):
        raise RunError(f"another closed bill has the reference {ref}. Give this one its own with --ref.")
    return ref


def status(job: Job) -> BillsStatus:
    books = BilledTimesheet(job)
    known = {entry.client_key for entry in books.folder.entries}
    if any(client_key(name) not in known for name in job.selection.clients):
        books.live(
            Range.parse(now=clock.moment(job.clock()), tz="UTC")
        )  # it refuses a client that is misspelt
    states, notices = [], list(books.notices)
    for entry in (entry for entry in books.folder.entries if books.is_asked_for(entry.client_key)):
        bill = entry.bill
        if entry.is_reopened or not bill:
            states.append(_state(entry, "reopened" if entry.is_reopened else "damaged", books.gate))
            notices += (
                []
                if entry.is_reopened
                else books.gate.notices([notice("bills", "file_skipped", entry.fault)])
            )
            continue
        live = books.live(bill.range)
        bars = live.gate.notices(live.timeline.bars_to_billing)
        differing = [] if bars else books.changes(bill, bill.range, bill.by)
        states.append(
            _state(
                entry, "unknown" if bars else "changed" if differing else "unchanged", books.gate, differing
            )
        )
        notices += [*bars, *(changes.warning(books.gate.line(bill.ref), change) for change in differing)]
    return BillsStatus(states, distinct(notices + books.closed_twice(books.bills)))


def reopen(ref: str, job: Job) -> BillState:
    """`ref` may be a file's name too, as a damaged bill has no other, and two machines can give one reference."""
    gate, typed = Gate(job.settings), " ".join(ref.split())
    with files.locked("ledger"):
        folder = BillStore(job.settings)
        # A usual reference holds the client's name as it was masked.
        named = _called(typed, folder.entries) or _called(gate.line(typed), folder.entries)
        standing = [entry for entry in named if not entry.is_reopened]
        if len(standing) > 1:
            choices = " or ".join(f"{entry.name} of {entry.path.parent.parent.name}" for entry in standing)
            raise RunError(
                gate.line(f"several bills have the reference {ref}. Name one by its file: {choices}.")
            )
        if not standing:
            refs = [bill.ref for bill in folder.standing] + [entry.name for entry in folder.damaged]
            remedy = (
                "It has been reopened already."
                if named
                else nearest(ref, refs)
                if refs
                else "None is closed."
            )
            raise RunError(gate.line(f"no closed bill has the reference '{ref}'. {remedy}"))
        folder.reopen(standing[0], job.clock() // SECOND)
    return _state(standing[0], "reopened", gate)


def _called(name: str, entries: list[BillFile]) -> list[BillFile]:
    return [entry for entry in entries if name.casefold() in _names(entry)]


def _names(entry: BillFile) -> set[str]:
    return {
        name.casefold() for name in (entry.name, entry.path.name, *([entry.bill.ref] if entry.bill else ()))
    }


def _state(entry: BillFile, state: State, gate: Gate, differing: list[Change] | None = None) -> BillState:
    summary = None
    if bill := entry.bill:
        summary = Summary(
            ref=gate.line(bill.ref),
            client=gate.line(bill.client),
            first=bill.first,
            last=bill.last,
            by=bill.by,
            closed=bill.closed * SECOND,
            machine=gate.line(bill.machine),
            sum=changes.sum_of(stored_rows.rows(bill, bill.by, gate)),
        )
    return BillState(
        file=gate.line(paths.short(entry.path)), state=state, summary=summary, changes=differing or []
    )
