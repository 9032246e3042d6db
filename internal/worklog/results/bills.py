"""Closed bills, as `worklog bills` reports them."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from worklog.core import ranges
from worklog.core.notices import Notice
from worklog.results.timesheet import By, Figures

BillCondition = Literal["unchanged", "changed", "unknown", "reopened", "damaged"]


class BilledTotal(Struct, frozen=True):
    """The time and money of some rows."""

    figures: Figures
    amounts: dict[str, Decimal]  # by currency


class ChangedDay(Struct, frozen=True, kw_only=True):
    """A closed day whose live figures differ."""

    day: date
    closed: BilledTotal
    live: BilledTotal
    causes: list[str]


class BillSummary(Struct, frozen=True, kw_only=True):
    """A closed bill without its rows: its client, days and total, and when and where it was closed."""

    ref: str
    client: str
    first: date
    last: date
    by: By
    closed: int  # the time of the closing
    machine: str
    sum: BilledTotal


class BillState(Struct, frozen=True, kw_only=True):
    """A bill's file, and how the live figures compare with it."""

    file: str
    state: BillCondition
    summary: BillSummary | None  # None if the file is damaged
    changes: list[ChangedDay] = []


class BillsStatus(Struct, frozen=True):
    """The result of `bills status`."""

    bills: list[BillState]
    notices: list[Notice]


def usual_reference(client: str, first: date, last: date) -> str:
    """Return a bill's default reference, as in "Acme-2026-11".

    A statement has it before the closing too, so that the two agree.
    """
    days = f"{first:%Y-%m}" if (first, last) == ranges.month_of(first) else f"{first:%Y%m%d}-{last:%Y%m%d}"
    return "-".join([*client.split(), days])


def money(amount: Decimal | None, currency: str, sign: str = "") -> str:
    """Spell an amount as in "1,200.00 EUR", or None as "". With `sign="+"`, a positive one has its sign too."""
    return "" if amount is None else f"{amount:{sign},f} {currency}".rstrip()


def difference(changes: list[ChangedDay]) -> str:
    """Say how the live figures differ from the closed ones in billed hours and money, as in "-1.75 h, -210.00 EUR"."""
    hours = sum(change.live.figures.billed_hours - change.closed.figures.billed_hours for change in changes)
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for change in changes:
        for sign, total in ((-1, change.closed), (1, change.live)):
            for currency, amount in total.amounts.items():
                amounts[currency] += sign * amount
    return ", ".join([f"{hours:+} h", *(money(amounts[name], name, sign="+") for name in sorted(amounts))])
