"""How much of each client's monthly cap is used. A month counts whole, whatever range or project is shown."""

from collections import Counter
from collections.abc import Collection
from datetime import date

from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.core import clock, ranges
from worklog.core.ids import client_key
from worklog.core.notices import Notice, notice
from worklog.core.ranges import Range
from worklog.results.report import Cap
from worklog.results.timesheet import By


def used(
    when: Range, books: BilledTimesheet, worked: Collection[tuple[str, date]], by: By = "day"
) -> tuple[list[Cap], list[Notice]]:
    """For the months in which `worked` has a day of the client, which it names as published."""
    job, months = books.job, {(client, day.replace(day=1)) for client, day in worked}
    capped = [
        (books.gate.line(name), month, client_key(name), clock.in_seconds(own.monthly_cap))
        for name, own in job.settings.clients.items()
        for client, month in months
        if own.monthly_cap is not None
        and client == books.gate.line(name)
        and books.is_asked_for(client_key(name))
    ]
    if not capped:
        return [], []
    if job.selection.projects or job.selection.tickets:
        unfiltered = job._replace(selection=job.selection._replace(projects=(), tickets=()))
        books = BilledTimesheet(unfiltered, ignore_bills=books.ignores_bills)
    firsts = [month for _, month, _, _ in capped]
    billed: Counter[tuple[str, date]] = Counter()
    whole_months = ranges.of_days(min(firsts), ranges.month_of(max(firsts))[1], when)
    for row in books.rows(whole_months, "day" if by == "span" else by):
        billed[row.client_key, row.day.replace(day=1)] += row.billed_seconds
    caps = [Cap(client, month, seconds, billed[key, month]) for client, month, key, seconds in sorted(capped)]
    return caps, [_exceeded(cap) for cap in caps if cap.billed_seconds > cap.seconds]


def _exceeded(cap: Cap) -> Notice:
    billed, most, over = map(
        clock.spelled, (cap.billed_seconds, cap.seconds, cap.billed_seconds - cap.seconds)
    )
    message = (
        f"{cap.client} has {billed} billed in {cap.month:%Y-%m}, {over} over the monthly cap of {most}. "
        "Nothing was cut: agree on the rest, or mark it as not billable with `worklog edit`."
    )
    return notice("timesheet", "cap_exceeded", message)
