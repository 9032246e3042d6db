"""The timesheet as a workbook, with real dates and numbers."""

import io
import math
from typing import Any

import xlsxwriter

from worklog.render import outline
from worklog.render.terminal import cells
from worklog.render.timesheet.basis import facts, local
from worklog.results.report import NO_CLIENT
from worklog.results.timesheet import Timesheet

_DESCRIPTION_WIDTH = 56
_LINE_HEIGHT = 15
_HOURS, _MONEY = "0.0000", "#,##0.00"
_COLUMNS = (
    ("Date", 11, "yyyy-mm-dd"),
    ("Client", 14, "@"),
    ("Project", 12, "@"),
    ("Description", _DESCRIPTION_WIDTH, "@"),
    ("Start", 7, "hh:mm"),
    ("End", 7, "hh:mm"),
    ("Hours", 10, _HOURS),
    ("Billed hours", 14, _HOURS),
    ("Rate", 10, _MONEY),
    ("Amount", 13, _MONEY),
    ("Currency", 11, "@"),
    ("Ticket", 14, "@"),  # only for rows by ticket
)


def xlsx(sheet: Timesheet) -> bytes:
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True, "remove_timezone": True}) as book:
        _rows(book, sheet)
        _about(book, sheet)
    return data.getvalue()


def _put(page: Any, line: int, column: int, value: object, style: Any) -> None:
    # Text is always written as a string, which no spreadsheet runs.
    if isinstance(value, str):
        page.write_string(line, column, value[:32_767], style)
    elif value is not None:
        page.write(line, column, value, style)


def _style(form: str) -> dict[str, object]:
    text = {"text_wrap": True, "indent": 1}
    return {"num_format": form, "valign": "top", **(text if form == "@" else {"align": "right"})}


def _rows(book: Any, sheet: Timesheet) -> None:
    page = book.add_worksheet("Timesheet")
    styles = [book.add_format(_style(form)) for _, _, form in _COLUMNS]
    names = {
        1: [row.project.client for row in sheet.rows],
        2: [row.project.export_name for row in sheet.rows],
    }
    for column, (title, width, form) in enumerate(_COLUMNS if sheet.by == "ticket" else _COLUMNS[:-1]):
        heading = book.add_format(_style(form) | {"bold": True, "bottom": 1})
        page.write_string(0, column, title, heading)
        page.set_column(
            column, column, min(60, max([width, *(cells(name) + 4 for name in names.get(column, ()))]))
        )
    for line, row in enumerate(sheet.rows, 1):
        values = (
            *(row.day, row.project.client or NO_CLIENT, row.project.export_name, row.description),
            *(local(row.start, sheet), local(row.end, sheet)),
            *(row.hours, row.billed_hours),
            *(row.terms.rate, row.amount, row.terms.currency or None, row.ticket or None),
        )
        for column, value in enumerate(values):
            _put(page, line, column, value, styles[column])
        wrapped = math.ceil(cells(row.description) / (_DESCRIPTION_WIDTH - 4))
        page.set_row(line, min(400, _LINE_HEIGHT * max(1, wrapped)))
    if sheet.rows:
        _totals(book, page, sheet)
    page.freeze_panes(1, 0)
    page.set_landscape()
    page.fit_to_pages(1, 0)
    page.repeat_rows(0)


def _totals(book: Any, page: Any, sheet: Timesheet) -> None:
    last = len(sheet.rows) + 1
    line, whole = last + 1, sheet.total
    bold, hours, money = (
        book.add_format({"bold": True, "num_format": form}) for form in ("General", _HOURS, _MONEY)
    )
    page.write_string(line, 0, "Total", bold)
    page.write_formula(line, 6, f"=SUM(G2:G{last})", hours, whole.hours)
    page.write_formula(line, 7, f"=SUM(H2:H{last})", hours, whole.billed_hours)
    for currency, amount in sheet.amounts.items():
        page.write_formula(line, 9, f"=SUMPRODUCT(--EXACT(K2:K{last},K{line + 1}),J2:J{last})", money, amount)
        _put(page, line, 10, currency or None, book.add_format(_style("@") | {"bold": True}))
        line += 1


def _about(book: Any, sheet: Timesheet) -> None:
    page = book.add_worksheet("About")
    bold = book.add_format({"bold": True})
    about = facts(sheet)
    if caution := outline.caution(sheet.warnings):
        about += [("Caution", caution), *((warning.code, warning.message) for warning in sheet.warnings)]
    for line, (name, value) in enumerate(about):
        _put(page, line, 0, name, bold)
        _put(page, line, 1, value, None)
    page.set_column(0, 0, min(40, max(cells(name) for name, _ in about) + 2))
    page.set_column(1, 1, 80)
    page.set_landscape()
    page.fit_to_pages(1, 0)
