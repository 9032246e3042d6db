"""How much of each client's monthly cap is used. A month counts whole, whatever range or project is shown."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.core import clock, ranges
from worklog.core.ids import client_key
from worklog.core.notices import Notice, notice
from worklog.core.ranges import Range
from worklog.results.report import Cap
from worklog.results.timesheet import By


class _CappedMonth(NamedTuple):
    shown_client: str
    month: date  # its first day
    client_key: str
    cap: clock.Seconds


def usage(
    when: Range, billed: BilledTimesheet, worked: Iterable[tuple[str, date]], by: By = "day"
) -> tuple[list[Cap], list[Notice]]:
    """Return how much of its cap each client has used, and a warning for each cap that is exceeded.

    `worked` holds pairs of a client's key and a day. Only the months of those days are looked at. Open days are
    rounded as `by` says, and closed days as they were billed.
    """
    capped = _capped_months(billed, worked)
    if not capped:
        return [], []
    job = billed.job
    if job.selection.projects or job.selection.tickets:
        unfiltered = job._replace(selection=job.selection._replace(projects=(), tickets=()))
        billed = BilledTimesheet(unfiltered, ignore_bills=billed.ignores_bills)
    months = [capped_month.month for capped_month in capped]
    whole_months = ranges.of_days(min(months), ranges.month_of(max(months))[1], when)
    billed_seconds: Counter[tuple[str, date]] = Counter()
    for row in billed.rows(whole_months, "day" if by == "span" else by, as_closed=True):
        billed_seconds[row.client_key, row.day.replace(day=1)] += row.billed_seconds
    caps = [Cap(client, month, cap, billed_seconds[key, month]) for client, month, key, cap in sorted(capped)]
    return caps, [_exceeded_notice(cap) for cap in caps if cap.billed_seconds > cap.seconds]


def _capped_months(billed: BilledTimesheet, worked: Iterable[tuple[str, date]]) -> list[_CappedMonth]:
    """Return each month with work for a client that has a cap and was asked for."""
    caps_by_key = {
        client_key(name): (billed.gate.line(name), clock.in_seconds(client.monthly_cap))
        for name, client in billed.job.settings.clients.items()
        if client.monthly_cap is not None
    }
    capped = []
    for key, month in {(key, day.replace(day=1)) for key, day in worked}:
        if key in caps_by_key and billed.is_asked_for(key):
            shown_client, cap = caps_by_key[key]
            capped.append(_CappedMonth(shown_client, month, key, cap))
    return capped


def _exceeded_notice(cap: Cap) -> Notice:
    billed, most, over = map(
        clock.duration_text, (cap.billed_seconds, cap.seconds, cap.billed_seconds - cap.seconds)
    )
    message = (
        f"{cap.client} has {billed} billed in {cap.month:%Y-%m}, {over} over the monthly cap of {most}. "
        "Nothing was cut: agree on the rest, or mark it as not billable with `worklog edit`."
    )
    return notice("timesheet", "cap_exceeded", message)
