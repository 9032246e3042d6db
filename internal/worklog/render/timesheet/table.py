"""The timesheet for a terminal.

`--explain` adds a row's "touches" (signs of work, such as prompts), the "blocks" that they form when joined across
short pauses, and the "spans" of time that were counted.
"""

from collections.abc import Callable

from worklog.render import outline, words
from worklog.render.terminal import Terminal, fit, table, wrap
from worklog.render.timesheet.basis import facts, local_time
from worklog.render.timesheet.grid import grid
from worklog.results.bills import money
from worklog.results.report import NO_CLIENT, NO_TICKET, NOT_BILLABLE
from worklog.results.timesheet import By, Explanation, Timesheet

_WEAK = " (weak)"
_HOW_TO_REWORD = "Reword with `worklog edit`, or name tickets under [tickets.names]."
_SpellLength = Callable[[int], str]  # from seconds


def timesheet_table(sheet: Timesheet, terminal: Terminal) -> str:
    # Below the grid, lengths are never rounded for show, so every total is the sum of what stands above it.
    with_seconds = any(row.seconds % 60 or row.billed_seconds % 60 for row in sheet.rows)

    def length(seconds: int) -> str:
        return words.stopwatch(seconds, with_seconds)

    parts = [[terminal.bold(f"Timesheet for {words.range_name(sheet.range)}")]]
    if not sheet.rows:
        parts.append(["No hours."])
    else:
        parts += [
            grid(sheet, terminal),
            _row_lines(sheet, length, terminal),
            _total_lines(sheet, length, terminal),
        ]
    footnotes = [f"{name}: {value}" for name, value in facts(sheet)[1:]]
    if weak := sum(row.weak for row in sheet.rows):
        footnotes.insert(0, f"Weak: {words.count(weak, 'row')} with only filler. {_HOW_TO_REWORD}")
    parts.append(
        [
            terminal.dim(line)
            for footnote in footnotes
            for line in wrap(footnote, terminal.width, "  ", first="")
        ]
    )
    if caution := outline.caution(sheet.warnings, "timesheet"):
        parts.append([terminal.alert(caution)])
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _row_lines(sheet: Timesheet, length: _SpellLength, terminal: Terminal) -> list[str]:
    """Return the table of rows, with each row's description and any explanation under it."""
    # A column with nothing in it is left out.
    groupings = {row.by for row in sheet.rows}
    time, billed = "Time" if "span" in groupings else "", "" if groupings == {"span"} else "Billed"
    ticket = "Ticket" if "ticket" in groupings else ""
    heading = ["Date", time, "Client", "Project", ticket, "Actual", billed, "Amount"]
    body = [
        [
            str(row.day),
            _time_range(row.start, row.end, sheet) if row.by == "span" else "",
            row.project.client or NO_CLIENT,
            row.project.label,
            (row.ticket or NO_TICKET) if row.by == "ticket" else "",
            length(row.seconds),
            length(row.billed_seconds) if billed else "",
            money(row.amount, row.terms.currency) if row.billable else NOT_BILLABLE,
        ]
        for row in sheet.rows
    ]
    heading_line, *lines = table([heading, *body], terminal.width, numeric=(5, 6, 7), flexible=(2, 3))
    output = [terminal.bold(heading_line)]
    for row, line in zip(sheet.rows, lines, strict=True):
        output += [
            line,
            *map(terminal.dim, wrap(row.description + _WEAK * row.weak, terminal.width, " " * 12)),
        ]
        if row.explanation:
            output += [
                fit(" " * 12 + detail, terminal.width)
                for detail in _explanation_lines(row.explanation, row.by, sheet)
            ]
    return output


def _time_range(start: int, end: int, sheet: Timesheet) -> str:
    return "–".join(dict.fromkeys(f"{local_time(at, sheet):%H:%M:%S}" for at in (start, end)))


def _explanation_lines(explanation: Explanation, by: By, sheet: Timesheet) -> list[str]:
    """List the blocks, touches and spans behind a row, and how much of the blocks was not counted."""
    lines = []
    for block in explanation.blocks:
        padding = ", padding included" if block.is_padded else ""
        lines.append(
            f"{'block' if block.touches else 'short pause'} {_time_range(block.start, block.end, sheet)}{padding}"
        )
        for touch in block.touches:
            lines.append(
                f"  {_time_range(touch.start, touch.end, sheet):17}  {touch.kind}  {touch.title}".rstrip()
            )
    for span in explanation.spans:
        kind = "manual entry" if span.manual else "counted"
        lines.append(
            f"{kind} {_time_range(span.start, span.end, sheet)} = {words.stopwatch(span.end - span.start)}"
        )
    inferred = sum(span.end - span.start for span in explanation.spans if not span.manual)
    uncounted = sum(block.end - block.start for block in explanation.blocks) - inferred
    if by != "span" and uncounted > 0:
        lines.append(f"not counted {words.stopwatch(uncounted)}: shared, replaced, or on another day")
    return lines


def _total_lines(sheet: Timesheet, length: _SpellLength, terminal: Terminal) -> list[str]:
    """Return the table of each client's total, and the grand total with a line for each currency."""
    rows = [["Client", "Actual", "Billed", "Rate", "Amount"]]
    for total in sheet.clients:
        rate, amount = (money(value, total.terms.currency) for value in (total.terms.rate, total.amount))
        rate = "several" if len(total.rates) > 1 else rate
        rows.append(
            [total.client or NO_CLIENT, length(total.seconds), length(total.billed_seconds), rate, amount]
        )
    whole = sheet.total
    amounts = [money(amount, currency) for currency, amount in sheet.amounts.items()] or [""]
    rows.append(["Total", length(whole.seconds), length(whole.billed_seconds), "", amounts[0]])
    rows += [["", "", "", "", amount] for amount in amounts[1:]]
    heading_line, *lines = table(rows, terminal.width, numeric=(1, 2, 3, 4), flexible=(0,))
    return [terminal.bold(heading_line), *lines[: -len(amounts)], *map(terminal.bold, lines[-len(amounts) :])]
