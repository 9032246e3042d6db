"""The statement that a client is sent. It holds nothing of how the hours were found."""

from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from worklog.core import ranges
from worklog.core.money import rate_decimals
from worklog.render import words
from worklog.render.html import fill_template
from worklog.render.markdown import escape
from worklog.render.timesheet.basis import local_time, rounding_phrase
from worklog.results import sums
from worklog.results.bills import money
from worklog.results.timesheet import Timesheet, TimesheetRow

# It gives no cause, as a warning may be about any client.
_DRAFT = "These figures are not final."


class StatementLine(NamedTuple):
    """One row of the timesheet, as the cells that the client reads."""

    date: str
    project: str
    work: str
    tickets: list[str]
    time: str  # the hours as h:mm
    hours: str
    rate: str
    amount: str


class StatementTotal(NamedTuple):
    """A subtotal or a total, as the cells that the client reads."""

    name: str
    time: str
    hours: str
    rate: str
    amount: str


class Statement(NamedTuple):
    """All that a statement says, before it is laid out as HTML or Markdown."""

    draft: str  # the sentence that marks it as one, if it is
    facts: list[tuple[str, list[str]]]
    amounts: list[str]  # the total in each currency
    time: str  # in all, as h:mm
    hours: str
    lines: list[StatementLine]
    subtotals: list[StatementTotal]  # by rate, if there are several
    totals: list[StatementTotal]  # by currency
    currency: str  # of the rows, unless each has to name its own
    has_tickets: bool
    has_money: bool
    notes: list[str]


def _statement(sheet: Timesheet) -> Statement:
    rows, currencies = sheet.rows, list(sheet.amounts)
    # Two decimals hold only multiples of 36 s; four give the second.
    # All rows have as many, so that the column adds up by eye.
    decimals = 4 if any(row.billed_seconds % 36 for row in rows) else 2
    with_seconds = any(row.billed_seconds % 60 for row in rows)

    def time(seconds: int) -> str:
        return words.stopwatch(seconds, with_seconds)

    def hours(group: list[TimesheetRow]) -> str:
        return f"{sums.total(group).billed_hours:,.{decimals}f}"

    def priced(amount: Decimal | None, row: TimesheetRow) -> str:
        """Spell an amount or rate of this row. It names its currency only if the statement has several."""
        return money(amount, row.terms.currency if len(currencies) > 1 else "")

    def rate(row: TimesheetRow) -> str:
        if row.terms.rate is None or row.amount is None:
            return ""
        return priced(round(row.terms.rate, rate_decimals(row.terms.rate, row.amount)), row)

    by_rate: dict[tuple[Decimal | None, str], list[TimesheetRow]] = defaultdict(list)
    for row in (row for row in rows if row.billable):
        by_rate[row.terms.rate, row.terms.currency].append(row)
    subtotals = [
        StatementTotal(
            name="Subtotal",
            time=time(sums.total(group).billed_seconds),
            hours=hours(group),
            rate=rate(group[0]),
            amount=priced(sums.total(group).amount, group[0]),
        )
        for group in by_rate.values()
    ]
    totals = [
        StatementTotal(
            name="Total",
            time=time(client.billed_seconds),
            hours=f"{client.billed_hours:,.{decimals}f}",
            rate="",
            amount=money(client.amount, client.terms.currency),
        )
        for client in sheet.clients
    ]
    lines = [
        StatementLine(
            date=_date_cell(row, sheet),
            project=row.project.name,
            work=row.description + ("" if row.billable else f" ({words.duration(row.seconds)}, not billed)"),
            tickets=row.tickets,
            time=time(row.billed_seconds) if row.billable else "",
            hours=hours([row]) if row.billable else "",
            rate=rate(row),
            amount=priced(row.amount, row),
        )
        for row in rows
    ]
    facts = [
        ("From", sheet.sender),
        ("To", [sheet.addressee]),
        ("Period", [words.range_name(sheet.range, with_weekdays=False)]),
        ("Reference", [sheet.reference]),
    ]
    rounded = dict.fromkeys(rounding_phrase(row.terms, row.by) for row in rows if row.billable)
    which_hours = "Some hours" if len({row.by for row in rows}) > 1 and len(rounded) > 1 else "Hours"
    return Statement(
        draft=_DRAFT if sheet.is_draft else "",
        facts=[(name, values) for name, values in facts if any(values)],
        amounts=[money(amount, currency) for currency, amount in sheet.amounts.items()],
        time=time(sheet.total.billed_seconds),
        hours=hours(rows),
        lines=lines,
        subtotals=subtotals if len(subtotals) > 1 else [],
        totals=totals or [StatementTotal(name="Total", time=time(0), hours=hours(rows), rate="", amount="")],
        currency=currencies[0] if len(currencies) == 1 else "",
        has_tickets=any(row.tickets for row in rows),
        has_money=bool(currencies),
        notes=[
            *(f"{which_hours} are {how}." for how in rounded if how),
            "This is a statement of work, not a tax invoice.",
        ],
    )


def _date_cell(row: TimesheetRow, sheet: Timesheet) -> str:
    """Return the row's day, with its year unless that is the whole range's, and with its times if it is a span."""
    first, last = ranges.dates(sheet.range)
    day = words.day_name(row.day)
    day = day.removesuffix(f" {row.day.year}") if first.year == last.year == row.day.year else day
    times = "–".join(f"{local_time(at, sheet):%H:%M}" for at in (row.start, row.end))
    return f"{day}, {times}" if row.by == "span" else day


def statement_html(sheet: Timesheet) -> str:
    return fill_template("statement.html", sheet=sheet, statement=_statement(sheet)) + "\n"


def statement_markdown(sheet: Timesheet) -> str:
    statement = _statement(sheet)
    unit = f" ({escape(statement.currency)})" if statement.currency else ""
    amounts = f"{escape(' and '.join(statement.amounts))} for " if statement.amounts else ""
    has_column = (
        True,
        True,
        True,
        statement.has_tickets,
        True,
        True,
        statement.has_money,
        statement.has_money,
    )

    def row(*cells: str) -> str:
        return (
            "| "
            + " | ".join(cell for cell, is_shown in zip(cells, has_column, strict=True) if is_shown)
            + " |"
        )

    def total_row(total: StatementTotal, emphasis: str) -> str:
        name, *figures = (f"{emphasis}{escape(cell)}{emphasis}" if cell else "" for cell in total)
        return row(name, "", "", "", *figures)

    lines = [
        "# Statement of work",
        "",
        *([f"**Draft.** {statement.draft}", ""] if statement.draft else []),
        *(f"- **{name}:** {escape(', '.join(values))}" for name, values in statement.facts),
        f"- **Total:** {amounts}{statement.time} ({statement.hours} hours)",
        "",
        row("Date", "Project", "Work", "Ticket", "Time", "Hours", f"Rate{unit}", f"Amount{unit}"),
        row("---", "---", "---", "---", "--:", "--:", "--:", "--:"),
        *(
            row(
                *map(
                    escape,
                    (
                        line.date,
                        line.project,
                        line.work,
                        ", ".join(line.tickets),
                        line.time,
                        line.hours,
                        line.rate,
                        line.amount,
                    ),
                )
            )
            for line in statement.lines
        ),
        *(total_row(total, "") for total in statement.subtotals),
        *(total_row(total, "**") for total in statement.totals),
        "",
        " ".join(statement.notes),
    ]
    return "\n".join(lines) + "\n"
