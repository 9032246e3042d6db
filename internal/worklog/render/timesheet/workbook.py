"""The timesheet as a workbook, with real dates and numbers."""

import io
import math
from functools import cache
from typing import Any

import xlsxwriter

from worklog.core.money import decimals_of, rate_decimals
from worklog.render import outline
from worklog.render.terminal import cells
from worklog.render.timesheet.basis import facts, local_time
from worklog.results.report import NO_CLIENT
from worklog.results.timesheet import Timesheet, TimesheetRow

_DESCRIPTION_WIDTH = 56
_LINE_HEIGHT = 15
_LONGEST_TEXT = 32_767  # that a cell can hold
_HOURS, _MONEY = "0.0000", "#,##0"
# Each column's title, least width and number format; "@" is text. Money gets its decimals row by row.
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
    with xlsxwriter.Workbook(data, {"in_memory": True, "remove_timezone": True}) as workbook:
        _write_rows(workbook, sheet)
        _write_about(workbook, sheet)
    return data.getvalue()


def _write_cell(worksheet: Any, position: tuple[int, int], value: object, style: Any) -> None:
    """Write a value at a line and column. Text is always written as a string, which no spreadsheet runs."""
    if isinstance(value, str):
        worksheet.write_string(*position, value[:_LONGEST_TEXT], style)
    elif value is not None:
        worksheet.write(*position, value, style)


def _style(number_format: str) -> dict[str, object]:
    text = {"text_wrap": True, "indent": 1}
    return {
        "num_format": number_format,
        "valign": "top",
        **(text if number_format == "@" else {"align": "right"}),
    }


def _money_format(decimals: int) -> str:
    return f"{_MONEY}.{'0' * decimals}" if decimals else _MONEY


def _number_formats(row: TimesheetRow) -> list[str]:
    """Return the number format of each of a row's cells."""
    formats = {title: number_format for title, _, number_format in _COLUMNS}
    if row.terms.rate is not None and row.amount is not None:
        formats["Rate"] = _money_format(rate_decimals(row.terms.rate, row.amount))
        formats["Amount"] = _money_format(decimals_of(row.amount))
    return list(formats.values())


def _write_rows(workbook: Any, sheet: Timesheet) -> None:
    """Add the worksheet "Timesheet", with the rows and their totals."""
    worksheet = workbook.add_worksheet("Timesheet")
    style = cache(lambda number_format: workbook.add_format(_style(number_format)))
    names_by_column = {
        1: [row.project.client for row in sheet.rows],
        2: [row.project.export_name for row in sheet.rows],
    }
    columns = _COLUMNS if sheet.has_ticket_column else _COLUMNS[:-1]
    for column, (title, width, number_format) in enumerate(columns):
        heading = workbook.add_format(_style(number_format) | {"bold": True, "bottom": 1})
        worksheet.write_string(0, column, title, heading)
        name_widths = [cells(name) + 4 for name in names_by_column.get(column, ())]
        worksheet.set_column(column, column, min(60, max([width, *name_widths])))
    for line, row in enumerate(sheet.rows, 1):
        values = (
            *(row.day, row.project.client or NO_CLIENT, row.project.export_name, row.description),
            *(local_time(row.start, sheet), local_time(row.end, sheet)),
            *(row.hours, row.billed_hours),
            *(row.terms.rate, row.amount, row.terms.currency or None, row.ticket or None),
        )
        for column, (value, number_format) in enumerate(zip(values, _number_formats(row), strict=True)):
            _write_cell(worksheet, (line, column), value, style(number_format))
        wrapped = math.ceil(cells(row.description) / (_DESCRIPTION_WIDTH - 4))
        worksheet.set_row(line, min(400, _LINE_HEIGHT * max(1, wrapped)))
    if sheet.rows:
        _write_totals(workbook, worksheet, sheet)
    worksheet.freeze_panes(1, 0)
    worksheet.set_landscape()
    worksheet.fit_to_pages(1, 0)
    worksheet.repeat_rows(0)


def _write_totals(workbook: Any, worksheet: Any, sheet: Timesheet) -> None:
    """Write formulas under the rows that sum the hours, and the amounts in each currency."""
    last = len(sheet.rows) + 1
    line, whole = last + 1, sheet.total

    def bold(number_format: str) -> Any:
        return workbook.add_format({"bold": True, "num_format": number_format})

    hours = bold(_HOURS)
    worksheet.write_string(line, 0, "Total", bold("General"))
    worksheet.write_formula(line, 6, f"=SUM(G2:G{last})", hours, whole.hours)
    worksheet.write_formula(line, 7, f"=SUM(H2:H{last})", hours, whole.billed_hours)
    for currency, amount in sheet.amounts.items():
        money = bold(_money_format(decimals_of(amount)))
        worksheet.write_formula(
            line, 9, f"=SUMPRODUCT(--EXACT(K2:K{last},K{line + 1}),J2:J{last})", money, amount
        )
        _write_cell(
            worksheet, (line, 10), currency or None, workbook.add_format(_style("@") | {"bold": True})
        )
        line += 1


def _write_about(workbook: Any, sheet: Timesheet) -> None:
    """Add the worksheet "About", with the basis of the figures and any warnings."""
    worksheet = workbook.add_worksheet("About")
    bold = workbook.add_format({"bold": True})
    about = facts(sheet)
    if caution := outline.caution(sheet.warnings):
        about += [("Caution", caution), *((warning.code, warning.message) for warning in sheet.warnings)]
    for line, (name, value) in enumerate(about):
        _write_cell(worksheet, (line, 0), name, bold)
        _write_cell(worksheet, (line, 1), value, None)
    worksheet.set_column(0, 0, min(40, max(cells(name) for name, _ in about) + 2))
    worksheet.set_column(1, 1, 80)
    worksheet.set_landscape()
    worksheet.fit_to_pages(1, 0)
