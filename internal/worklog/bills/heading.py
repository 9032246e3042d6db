"""The heading of a statement or a bill: who sends it, to whom, under which reference, and whether it is a draft."""

from datetime import timedelta

from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill
from worklog.core import ranges
from worklog.core.names import folded
from worklog.core.notices import Notice, warnings
from worklog.core.ranges import Range
from worklog.publish.gate import Gate
from worklog.results.bills import usual_reference
from worklog.settings.job import Job
from worklog.settings.schema import Settings, client_names

# One is about the live figures of closed days, which no statement shows. The other says nothing of any hours.
_HARMLESS_TO_A_STATEMENT = ("timesheet_changed", "ledger_save_failed")


def sender(settings: Settings, gate: Gate) -> list[str]:
    """Return the user's name and email address, as far as they are set."""
    user = settings.timesheet
    return list(filter(None, map(gate.phrase, (f"{user.first_name} {user.last_name}", user.email))))


def is_for_one_client(job: Job) -> bool:
    return len({folded(name) for name in job.selection.clients}) == 1


def addressee(job: Job, gate: Gate, shown_clients: list[str]) -> str:
    """Return the one client that was asked for, as the rows or else the settings spell it.

    It is empty if none or several were asked for.
    """
    if not is_for_one_client(job):
        return ""
    if shown_clients:
        return shown_clients[0]
    typed = job.selection.clients[0]
    return gate.line(client_names(job.settings).get(folded(typed), typed))


def reference(client: str, when: Range, billed: BilledTimesheet, *, shown: list[Bill]) -> str:
    """Return a statement's reference, which must never be that of other rows than it shows.

    It lists the bills that are `shown`, and then the reference that closing the remaining days would give:
    those on no bill. "part of" stands before each whose rows may not all be shown. Live rows get no reference if
    their days are closed, or if a closed bill has taken it.
    """
    if not client or reworks_closed_days(when, billed):
        return ""
    job, gate, bills = billed.job, billed.gate, billed.bills_in(when)
    first, last = ranges.dates(when)
    is_narrowed = bool(job.selection.projects or job.selection.tickets) or not ranges.is_whole_days(when)
    refs = [(gate.line(bill.ref), is_narrowed or bill.first < first or bill.last > last) for bill in shown]
    days = (first + timedelta(days=offset) for offset in range((last - first).days + 1))
    if open_days := [day for day in days if not any(bill.has_days_in(day, day) for bill in bills)]:
        usual = usual_reference(client, open_days[0], open_days[-1])
        if any(gate.line(bill.ref).casefold() == usual.casefold() for bill in billed.store.standing):
            return ""
        refs.append((usual, is_narrowed))
    return ", ".join(f"part of {ref}" if is_part else ref for ref, is_part in refs)


def reworks_closed_days(when: Range, billed: BilledTimesheet) -> bool:
    """Tell whether `--live` works out days anew that are on a bill of the client, or may be on a damaged one."""
    if not (billed.ignores_bills and is_for_one_client(billed.job)):
        return False
    return any(
        file.bill is None or file.bill.has_days_in(*ranges.dates(when))
        for file in billed.store.files
        if not file.is_reopened and billed.is_asked_for(file.client_key)
    )


def is_draft(notices: list[Notice], *, is_all_closed: bool) -> bool:
    """Tell whether a warning stands that bears on a statement's rows.

    If those are all stored, its warnings were waived at the closing or concern the live figures, unless a row is cut.
    """
    codes = {warning.code for warning in warnings(notices)}
    return "timesheet_row_cut" in codes if is_all_closed else not codes.issubset(_HARMLESS_TO_A_STATEMENT)
