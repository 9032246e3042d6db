"""The statement that a client is sent. It holds nothing of how the hours were found."""

from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from worklog.core import ranges
from worklog.render import words
from worklog.render.html import fill_template
from worklog.render.markdown import escape
from worklog.render.timesheet.basis import local, rounding
from worklog.results import sums
from worklog.results.bills import money
from worklog.results.timesheet import Row, Timesheet


class Line(NamedTuple):
    date: str
    project: str
    work: str
    tickets: list[str]
    hours: str
    rate: str
    amount: str


class Total(NamedTuple):
    name: str
    hours: str
    rate: str
    amount: str


class Statement(NamedTuple):
    facts: list[tuple[str, list[str]]]
    lines: list[Line]
    subtotals: list[Total]  # by rate, if there are several
    totals: list[Total]  # by currency
    currency: str  # of the rows, unless each has to name its own
    has_tickets: bool
    has_money: bool
    notes: list[str]


def _statement(sheet: Timesheet) -> Statement:
    rows, currencies = sheet.rows, list(sheet.amounts)
    # Four places give the second. All rows then have them, so that the column adds up by eye.
    places = 4 if any(row.billed_seconds % 36 for row in rows) else 2

    def hours(own: list[Row]) -> str:
        return f"{sums.total(own).billed_hours:,.{places}f}"

    def priced(amount: Decimal | None, row: Row) -> str:
        if amount is not None and amount == round(amount, 2):
            amount = round(amount, 2)
        return money(amount, row.terms.currency if len(currencies) > 1 else "")

    by_rate: dict[tuple[Decimal | None, str], list[Row]] = defaultdict(list)
    for row in (row for row in rows if row.billable):
        by_rate[row.terms.rate, row.terms.currency].append(row)
    subtotals = [
        Total(
            "Subtotal", hours(own), priced(own[0].terms.rate, own[0]), priced(sums.total(own).amount, own[0])
        )
        for own in by_rate.values()
    ]
    totals = [
        Total("Total", f"{own.billed_hours:,.{places}f}", "", money(own.amount, own.terms.currency))
        for own in sheet.clients
    ]
    lines = [
        Line(
            date=_when(row, sheet),
            project=row.project.name,
            work=row.description + ("" if row.billable else f" ({words.duration(row.seconds)}, not billed)"),
            tickets=row.tickets,
            hours=hours([row]) if row.billable else "",
            rate=priced(row.terms.rate, row),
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
    rounded = dict.fromkeys(rounding(row.terms, sheet.by) for row in rows if row.billable)
    return Statement(
        facts=[(name, values) for name, values in facts if values],
        lines=lines,
        subtotals=subtotals if len(subtotals) > 1 else [],
        totals=totals or [Total("Total", hours(rows), "", "")],
        currency=currencies[0] if len(currencies) == 1 else "",
        has_tickets=any(row.tickets for row in rows),
        has_money=bool(currencies),
        notes=[
            *(f"Hours are {how}." for how in rounded if how),
            "This is a statement of work, not a tax invoice.",
        ],
    )


def _when(row: Row, sheet: Timesheet) -> str:
    first, last = ranges.dates(sheet.range)
    day = words.day_name(row.day)
    day = day.removesuffix(f" {row.day.year}") if first.year == last.year else day
    times = "–".join(f"{local(at, sheet):%H:%M}" for at in (row.start, row.end))
    return f"{day}, {times}" if sheet.by == "span" else day


def statement_html(sheet: Timesheet) -> str:
    return fill_template("statement.html", sheet=sheet, statement=_statement(sheet)) + "\n"


def statement_markdown(sheet: Timesheet) -> str:
    statement = _statement(sheet)
    unit = f" ({escape(statement.currency)})" if statement.currency else ""
    shown = (True, True, True, statement.has_tickets, True, statement.has_money, statement.has_money)

    def row(*cells: str) -> str:
        return "| " + " | ".join(cell for cell, is_shown in zip(cells, shown, strict=True) if is_shown) + " |"

    def total(own: Total, mark: str) -> str:
        name, *figures = (f"{mark}{escape(cell)}{mark}" if cell else "" for cell in own)
        return row(name, "", "", "", *figures)

    lines = [
        "# Statement of work",
        "",
        *(f"- **{name}:** {escape(', '.join(values))}" for name, values in statement.facts),
        "",
        row("Date", "Project", "Work", "Ticket", "Hours", f"Rate{unit}", f"Amount{unit}"),
        row("---", "---", "---", "---", "--:", "--:", "--:"),
        *(
            row(*map(escape, (line.date, line.project, line.work, ", ".join(line.tickets), *line[-3:])))
            for line in statement.lines
        ),
        *(total(own, "") for own in statement.subtotals),
        *(total(own, "**") for own in statement.totals),
        "",
        " ".join(statement.notes),
    ]
    return "\n".join(lines) + "\n"
