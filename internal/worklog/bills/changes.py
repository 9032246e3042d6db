"""Compares a closed bill with the live figures, day by day, and names the causes of what differs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from msgspec.structs import replace

from worklog.bills import inputs, stored_rows
from worklog.bills.format import Bill, BillInputs
from worklog.bills.stored_rows import KeyedRow
from worklog.model.rules import TimeRules
from worklog.publish.timesheet import LiveTimesheet
from worklog.results import sums
from worklog.results.bills import BilledTotal, ChangedDay, money
from worklog.results.timesheet import By, TimesheetRow


def sum_rows(rows: list[TimesheetRow]) -> BilledTotal:
    return BilledTotal(sums.total(rows), sums.per_currency(rows))


def changed_days(
    bill: Bill, live: LiveTimesheet, *, first: date, last: date, by: By, all_sources: bool
) -> list[ChangedDay]:
    """Return the days from `first` to `last` whose live hours or amounts differ from the bill's.

    Another name or description is no change. `all_sources` is False if `--source` has narrowed `live`.
    """
    stored = stored_rows.keyed(bill, by, live.gate)
    live_rows = stored_rows.keyed_live(
        [row for row in live.rows(by) if row.client_key == bill.client_key], live
    )
    then, now = _group_by_day(stored, first, last), _group_by_day(live_rows, first, last)
    differing = [day for day in sorted({*then, *now}) if _figures(then[day]) != _figures(now[day])]
    live_inputs = inputs.inputs_by_day(live, bill.client_key) if differing else {}

    def causes(day: date) -> Iterator[str]:
        yield from _changed_terms(then[day], now[day])
        if _sum(then[day]).figures.seconds == _sum(now[day]).figures.seconds:
            return
        if not all_sources:
            yield "--source leaves some of it out"
        elif _comparable(bill.rules) != _comparable(live.timeline.rules):
            yield "the [time] settings have changed"
        else:
            yield from inputs.causes(bill.inputs.get(day, BillInputs()), live_inputs.get(day, BillInputs()))

    return [
        ChangedDay(
            day=day,
            closed=_sum(then[day]),
            live=_sum(now[day]),
            causes=list(map(live.gate.line, causes(day))),
        )
        for day in differing
    ]


def _group_by_day(rows: Iterable[KeyedRow], first: date, last: date) -> dict[date, list[KeyedRow]]:
    """Group the rows from `first` to `last`. Any other day gives an empty list."""
    days = defaultdict(list)
    for keyed in rows:
        if first <= keyed.row.day <= last:
            days[keyed.row.day].append(keyed)
    return days


def _sum(rows: list[KeyedRow]) -> BilledTotal:
    return sum_rows([row for _, row in rows])


def _figures(rows: list[KeyedRow]) -> tuple[object, ...]:
    """Return what must be equal for a day to count as unchanged."""
    total = _sum(rows)
    return total.figures.seconds, total.figures.billed_seconds, total.amounts


def _comparable(rules: TimeRules) -> TimeRules:
    """Return the rules with an unset `count_commits` as False, since both give the same hours."""
    return replace(rules, count_commits=bool(rules.count_commits))


def _changed_terms(then: list[KeyedRow], now: list[KeyedRow]) -> Iterator[str]:
    """Say which of a day's terms have changed: what is billable, the rates and the rounding."""
    if _unbillable_seconds(then) != _unbillable_seconds(now):
        yield "what is billable has changed"
    # A project is followed by its name, so that it is still found after its folder has moved.
    old_terms = {(key.name, row.project.name): row.terms for key, row in then if row.billable}
    pairs = [
        (old_terms[key.name, row.project.name], row.terms)
        for key, row in now
        if row.billable and (key.name, row.project.name) in old_terms
    ]
    prices = (
        [money(terms.rate, terms.currency) or "none" for terms in (old, new)]
        for old, new in pairs
        if (old.rate, old.currency) != (new.rate, new.currency)
    )
    yield from dict.fromkeys(f"the rate has changed from {old} to {new}" for old, new in prices)
    if any((old.round_to, old.rounding) != (new.round_to, new.rounding) for old, new in pairs):
        yield "the rounding has changed"


def _unbillable_seconds(rows: list[KeyedRow]) -> int:
    return sum(row.seconds for _, row in rows if not row.billable)
