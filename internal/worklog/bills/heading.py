"""The heading of a statement or a bill: who sends it, to whom, and under which reference."""

from datetime import timedelta

from worklog.bills.format import Bill
from worklog.core import ranges
from worklog.core.ranges import Range
from worklog.job import Job
from worklog.publish.gate import Gate
from worklog.results.bills import usual_reference
from worklog.settings.schema import Settings, client_names


def sender(settings: Settings, gate: Gate) -> list[str]:
    """Return the user's name and email address, as far as they are set."""
    user = settings.timesheet
    return list(filter(None, map(gate.phrase, (f"{user.first_name} {user.last_name}", user.email))))


def is_for_one_client(job: Job) -> bool:
    return len({name.casefold() for name in job.selection.clients}) == 1


def addressee(job: Job, gate: Gate, shown_clients: list[str]) -> str:
    """Return the one client that was asked for, as the rows or else the settings spell it.

    It is empty if none or several were asked for.
    """
    if not is_for_one_client(job):
        return ""
    if shown_clients:
        return shown_clients[0]
    typed = job.selection.clients[0]
    return gate.line(client_names(job.settings).get(typed.casefold(), typed))


def reference(client: str, when: Range, job: Job, *, bills: list[Bill], shown: list[Bill], gate: Gate) -> str:
    """Return a statement's reference, which must never be that of other rows than it shows.

    It lists the bills that are `shown`, and then the reference that closing the remaining days would give:
    those on none of the `bills`. "part of" stands before each whose rows may not all be shown.
    """
    first, last = ranges.dates(when)
    is_narrowed = bool(job.selection.projects or job.selection.tickets) or not ranges.is_whole_days(when)
    refs = [(gate.line(bill.ref), is_narrowed or bill.first < first or bill.last > last) for bill in shown]
    days = (first + timedelta(days=offset) for offset in range((last - first).days + 1))
    if open_days := [day for day in days if not any(bill.has_days_in(day, day) for bill in bills)]:
        refs.append((usual_reference(client, open_days[0], open_days[-1]), is_narrowed))
    return ", ".join(f"part of {ref}" if is_part else ref for ref, is_part in refs)
