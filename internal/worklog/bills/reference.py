"""The reference on a statement, which must never be that of other rows than it shows."""

from datetime import timedelta

from worklog.bills.format import Bill
from worklog.core import ranges
from worklog.core.ranges import Range
from worklog.job import Job
from worklog.publish.gate import Gate
from worklog.results.bills import usual_reference


def reference(client: str, when: Range, job: Job, *, bills: list[Bill], shown: list[Bill], gate: Gate) -> str:
    """Those of the bills that are `shown`, then the one that closing the days on none of the `bills` would give."""
    first, last = ranges.dates(when)
    is_narrowed = bool(job.selection.projects or job.selection.tickets) or not ranges.is_whole_days(when)
    named = [(gate.line(bill.ref), is_narrowed or bill.first < first or bill.last > last) for bill in shown]
    days = (first + timedelta(days=offset) for offset in range((last - first).days + 1))
    if open_days := [day for day in days if not any(bill.touches(day, day) for bill in bills)]:
        named.append((usual_reference(client, open_days[0], open_days[-1]), is_narrowed))
    return ", ".join(f"part of {ref}" if is_part else ref for ref, is_part in named)
