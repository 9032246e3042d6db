"""Compares a closed bill with the live figures, day by day, and names the causes of what differs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from msgspec.structs import replace

from worklog.bills import inputs, stored_rows
from worklog.bills.format import Bill, BillInputs
from worklog.model.rules import TimeRules
from worklog.publish.timesheet import LiveTimesheet
from worklog.results import sums
from worklog.results.bills import Change, Sum, money
from worklog.results.timesheet import By, Row


def sum_rows(rows: list[Row]) -> Sum:
    return Sum(sums.total(rows), sums.per_currency(rows))


def changed_days(
    bill: Bill, live: LiveTimesheet, *, first: date, last: date, by: By, all_sources: bool
) -> list[Change]:
    """Return the days from `first` to `last` whose live hours or amounts differ from the bill's.

    Another name or description is no change. `all_sources` is False if `--source` has narrowed `live`.
    """
    then = _group_by_day(stored_rows.published(bill, by, live.gate), first, last)
    now = _group_by_day((row for row in live.rows(by) if row.client_key == bill.client_key), first, last)
    differing = [day for day in sorted({*then, *now}) if _figures(then[day]) != _figures(now[day])]
    live_inputs = inputs.inputs_by_day(live, bill.client_key) if differing else {}

    def causes(day: date) -> Iterator[str]:
        yield from _changed_terms(then[day], now[day])
        if sums.total(then[day]).seconds == sums.total(now[day]).seconds:
            return
        if not all_sources:
            yield "--source leaves some of it out"
        elif _comparable(bill.rules) != _comparable(live.timeline.rules):
            yield "the [time] settings have changed"
        else:
            yield from inputs.causes(bill.inputs.get(day, BillInputs()), live_inputs.get(day, BillInputs()))

    return [
        Change(
            day=day,
            closed=sum_rows(then[day]),
            live=sum_rows(now[day]),
            causes=list(map(live.gate.line, causes(day))),
        )
        for day in differing
    ]


def _group_by_day(rows: Iterable[Row], first: date, last: date) -> dict[date, list[Row]]:
    """Group the rows from `first` to `last`. Any other day gives an empty list."""
    days = defaultdict(list)
    for row in rows:
        if first <= row.day <= last:
            days[row.day].append(row)
    return days


def _figures(rows: list[Row]) -> tuple[object, ...]:
    """Return what must be equal for a day to count as unchanged."""
    total = sums.total(rows)
    return total.seconds, total.billed_seconds, sums.per_currency(rows)


def _comparable(rules: TimeRules) -> TimeRules:
    """Return the rules with an unset `count_commits` as False, since both give the same hours."""
    return replace(rules, count_commits=bool(rules.count_commits))


def _changed_terms(then: list[Row], now: list[Row]) -> Iterator[str]:
    """Say which of a day's terms have changed: what is billable, the rates and the rounding."""
    if _unbillable_seconds(then) != _unbillable_seconds(now):
        yield "what is billable has changed"
    old_terms = {row.project.name: row.terms for row in then if row.billable}
    pairs = [
        (old_terms[row.project.name], row.terms)
        for row in now
        if row.billable and row.project.name in old_terms
    ]
    prices = (
        [money(terms.rate, terms.currency) or "none" for terms in (old, new)]
        for old, new in pairs
        if (old.rate, old.currency) != (new.rate, new.currency)
    )
    yield from dict.fromkeys(f"the rate has changed from {old} to {new}" for old, new in prices)
    if any((old.round_to, old.rounding) != (new.round_to, new.rounding) for old, new in pairs):
        yield "the rounding has changed"


def _unbillable_seconds(rows: list[Row]) -> int:
    return sum(row.seconds for row in rows if not row.billable)
