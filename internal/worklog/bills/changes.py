"""Compares a closed bill with the live figures, and words what it finds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from msgspec.structs import replace

from worklog.bills import inputs, stored_rows
from worklog.bills.format import Bill, BillInputs
from worklog.core import clock, ranges
from worklog.core.ids import client_key
from worklog.core.notices import Level, Notice, notice
from worklog.core.stretches import Stretches
from worklog.model.rules import TimeRules
from worklog.publish.doubts import named_days
from worklog.publish.timesheet import LiveTimesheet
from worklog.results import sums
from worklog.results.bills import Change, Sum, difference, money
from worklog.results.timesheet import By, Row

REMEDY = "A closed bill stands as it was. `timesheet --live` gives today's figures, and `bills reopen` undoes a bill."


def sum_of(rows: list[Row]) -> Sum:
    return Sum(sums.total(rows), sums.per_currency(rows))


def of_days(
    bill: Bill, live: LiveTimesheet, days: tuple[date, date], by: By, *, all_sources: bool
) -> list[Change]:
    """From the first of the `days` to the last. Names and descriptions are no figures."""
    then = _by_day(stored_rows.rows(bill, by, live.gate), *days)
    now = _by_day((row for row in live.rows(by) if row.client_key == bill.client_key), *days)
    differing = [day for day in sorted({*then, *now}) if _figures(then[day]) != _figures(now[day])]
    live_grounds = inputs.of_days(live, bill.client_key) if differing else {}

    def causes(day: date) -> Iterator[str]:
        yield from _of_terms(then[day], now[day])
        if sums.total(then[day]).seconds == sums.total(now[day]).seconds:
            return
        if not all_sources:
            yield "--source leaves some of it out"
        elif _settled(bill.rules) != _settled(live.timeline.rules):
            yield "the [time] settings have changed"
        else:
            yield from inputs.causes(bill.inputs.get(day, BillInputs()), live_grounds.get(day, BillInputs()))

    return [
        Change(
            day=day,
            closed=sum_of(then[day]),
            live=sum_of(now[day]),
            causes=list(map(live.gate.line, causes(day))),
        )
        for day in differing
    ]


def _by_day(rows: Iterable[Row], first: date, last: date) -> dict[date, list[Row]]:
    days = defaultdict(list)
    for row in rows:
        if first <= row.day <= last:
            days[row.day].append(row)
    return days


def _figures(rows: list[Row]) -> tuple[object, ...]:
    total = sums.total(rows)
    return total.seconds, total.billed_seconds, sums.per_currency(rows)


def _settled(rules: TimeRules) -> TimeRules:
    return replace(rules, count_commits=bool(rules.count_commits))


def _of_terms(then: list[Row], now: list[Row]) -> Iterator[str]:
    if sum(row.seconds for row in then if not row.billable) != sum(
        row.seconds for row in now if not row.billable
    ):
        yield "what is billable has changed"
    before = {row.project.name: row.terms for row in then if row.billable}
    pairs = [
        (before[row.project.name], row.terms) for row in now if row.billable and row.project.name in before
    ]
    prices = (
        [money(terms.rate, terms.currency) or "none" for terms in (old, new)]
        for old, new in pairs
        if (old.rate, old.currency) != (new.rate, new.currency)
    )
    yield from dict.fromkeys(f"the rate has changed from {old} to {new}" for old, new in prices)
    if any((old.round_to, old.rounding) != (new.round_to, new.rounding) for old, new in pairs):
        yield "the rounding has changed"


def warning(ref: str, change: Change) -> Notice:
    is_billed_alike = change.closed.figures.billed_seconds == change.live.figures.billed_seconds
    is_time_alike = change.closed.figures.seconds == change.live.figures.seconds

    def said(own: Sum) -> str:
        worked = f" ({own.figures.hours} h worked)" if is_billed_alike and not is_time_alike else ""
        amounts = (money(amount, currency) for currency, amount in own.amounts.items())
        return " and ".join([f"{own.figures.billed_hours} h{worked}", *amounts])

    why = f": {'; '.join(change.causes)}" if change.causes else ""
    message = (
        f"{change.day} is on the bill {ref} with {said(change.closed)}, "
        f"and would now have {said(change.live)} ({difference([change])}){why}."
    )
    return notice("timesheet", "changed", message)


def between_zones(bill: Bill, rows: list[Row]) -> list[Notice]:
    if not rows:
        return []
    message = (
        f"{clock.spelled(sums.total(rows).seconds)} on {named_days({row.day for row in rows})} is in no row: "
        f"the bill {bill.ref} closed that date, but its days began at {bill.day_start:%H:%M} in {bill.zone}. "
        "Cut the days next to it likewise, with --tz or time.day_start."
    )
    return [notice("timesheet", "between_zones", message)]


def row_cut(bill: Bill, day: date) -> Notice:
    message = (
        f"the range cuts through a row of {day} on the closed bill {bill.ref}. A stored row counts whole "
        "if it starts in the range, and else not at all. Ask for whole days, or add --live."
    )
    return notice("timesheet", "row_cut", message)


def rounded_otherwise(bill: Bill) -> Notice:
    message = (
        f"the bill {bill.ref} was closed with --by {bill.by}, whose rows round to another total than these."
    )
    return notice("timesheet", "rounded_otherwise", message, "info")


def billed_to_others(hidden: list[Bill], own: list[Bill], live: LiveTimesheet, level: Level) -> list[Notice]:
    """Of open time that a hidden client's bill has too, and has since lost. It names no client."""
    if not hidden:
        return []
    kept: Counter[tuple[str, date]] = Counter()
    for span in live.shown.hours.spans:
        kept[client_key(span.project.client), span.day] += span.end - span.start
    closed_days = [(bill.client_key, bill.first, bill.last) for bill in own]
    shown = Stretches(
        (row.start, row.end)
        for row in live.rows("span")
        if row.billable and not any(key == row.client_key and a <= row.day <= b for key, a, b in closed_days)
    )
    twice: Counter[date] = Counter()
    when = live.timeline.range
    for bill in hidden if ranges.is_whole_days(when) else ():
        lost, covered = Counter[date](), Counter[date]()
        for row in bill.rows["span"]:
            lost[row.day] += row.seconds
            covered[row.day] += sum(shown.covered(start, end) for start, end, _ in row.spans if row.billable)
        twice += {day: min(covered[day], lost[day] - kept[bill.client_key, day]) for day in +covered}
    if not twice:
        return []
    message = (
        f"{clock.spelled(twice.total())} on {named_days(set(twice))} is also on another client's closed bill. "
        "`worklog bills status` tells which."
    )
    return [notice("timesheet", "billed_twice", message, level)]
