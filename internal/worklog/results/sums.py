"""Sums a timesheet's rows. A total is the sum of the rows as they are shown."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from msgspec.structs import asdict, replace

from worklog.core.notices import Notice, notice
from worklog.results.bills import money
from worklog.results.timesheet import ClientTotal, Figures, TimesheetRow

_ZERO = Decimal("0.00")


def total(rows: Sequence[TimesheetRow]) -> Figures:
    """Sum the rows. The total has an amount only if theirs are all in one currency."""
    amounts = list(per_currency(rows).values())
    return Figures(
        seconds=sum(row.seconds for row in rows),
        billed_seconds=sum(row.billed_seconds for row in rows),
        hours=sum((row.hours for row in rows), _ZERO),
        billed_hours=sum((row.billed_hours for row in rows), _ZERO),
        amount=amounts[0] if len(amounts) == 1 else None,
    )


def per_currency(rows: Iterable[TimesheetRow]) -> dict[str, Decimal]:
    """Sum the rows' amounts in each currency."""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for row in rows:
        if row.amount is not None:
            sums[row.terms.currency] += row.amount
    return dict(sorted(sums.items()))


def spelled_amounts(rows: Iterable[TimesheetRow]) -> list[str]:
    """Sum the rows' amounts in each currency, and spell each as in "1,200.00 EUR"."""
    return [money(amount, currency) for currency, amount in per_currency(rows).items()]


def per_client(rows: Iterable[TimesheetRow]) -> list[ClientTotal]:
    """Sum the rows of each client, in order of name, with those that have no client last.

    A client that has changed its currency has a total in each.
    """
    groups: dict[tuple[bool, str, str, str], list[TimesheetRow]] = defaultdict(list)
    for row in rows:
        groups[not row.project.client, row.project.client, row.client_key, row.terms.currency].append(row)
    return [_client_total(groups[key]) for key in sorted(groups)]


def rates(rows: Iterable[TimesheetRow]) -> list[Decimal]:
    """Return the rows' distinct rates, in the order of their first use."""
    return list(dict.fromkeys(row.terms.rate for row in rows if row.terms.rate is not None))


def _client_total(rows: list[TimesheetRow]) -> ClientTotal:
    client_rates = rates(rows)
    terms = replace(rows[-1].terms, rate=client_rates[0] if len(client_rates) == 1 else None)
    return ClientTotal(
        client=rows[0].project.client,
        terms=terms,
        rates=client_rates,
        groupings=list(dict.fromkeys(row.by for row in rows)),
        **asdict(total(rows)),
    )


def unpriced(rows: Sequence[TimesheetRow]) -> list[Notice]:
    """Warn of each client that has an amount while some of its hours have no rate, as the amount looks whole."""
    priced = {row.client_key for row in rows if row.amount is not None and row.project.client}
    lacking: dict[str, list[TimesheetRow]] = defaultdict(list)
    for row in rows:
        if row.billed_seconds and row.amount is None and row.client_key in priced:
            lacking[row.client_key].append(row)
    return [
        notice(
            "timesheet",
            "no_rate",
            f"{total(client_rows).billed_hours} h of {client_rows[0].project.client}, "
            f"the first on {client_rows[0].day}, "
            "have no rate and are not in its amount. Give the client a `rate`.",
        )
        for client_rows in lacking.values()
    ]
