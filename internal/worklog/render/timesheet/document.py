"""The timesheet as JSON. Decimals are strings, so that no reader turns money into a float."""

from typing import Any

from worklog import clock
from worklog.render.json import SCHEMA, notice_json, range_json
from worklog.render.timesheet.basis import evidence, time_settings
from worklog.settings.values import duration_text
from worklog.timesheet.rows import Row, Timesheet, Total, decimal_hours
from worklog.version import __version__


def timesheet_json(sheet: Timesheet, explain: bool) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "version": __version__,
        "range": range_json(sheet.report.timeline.range),
        "by": "span" if sheet.by_span else "day",
        "time": time_settings(sheet),
        "rows": [_row(row) | (_evidence(row, sheet) if explain else {}) for row in sheet.rows],
        "clients": [
            {
                "client": total.client or None,
                "rate": total.terms.rate,
                "currency": total.terms.currency or None,
                "round_to": duration_text(total.terms.round_to) if total.terms.round_to else None,
                "rounding": total.terms.rounding,
                **_sums(total),
                "amount": total.amount,
            }
            for total in sheet.per_client()
        ],
        "totals": _sums(Total.of(sheet.rows)) | {"amounts": sheet.per_currency()},
        "warnings": [notice_json(found) for found in sheet.notices],
    }


def _stretch(start: int, end: int) -> dict[str, Any]:
    return {"start": clock.iso(start * clock.SECOND), "end": clock.iso(end * clock.SECOND)}


def _row(row: Row) -> dict[str, Any]:
    return {
        "date": row.day,
        "client": row.project.client or None,
        "project": row.label,
        "path": row.project.path,
        "description": row.description,
        **_stretch(row.start, row.end),
        "seconds": row.seconds,
        "billed_seconds": row.billed_seconds,
        "hours": decimal_hours(row.seconds),
        "billed_hours": decimal_hours(row.billed_seconds),
        "rate": row.terms.rate,
        "amount": row.amount,
        "currency": row.terms.currency or None,
    }


def _sums(total: Total) -> dict[str, Any]:
    return {name: getattr(total, name) for name in ("seconds", "billed_seconds", "hours", "billed_hours")}


def _evidence(row: Row, sheet: Timesheet) -> dict[str, Any]:
    return {
        "spans": [_stretch(span.start, span.end) | {"manual": span.manual} for span in row.spans],
        "blocks": [
            _stretch(block.start, block.end)
            | {
                "touches": [
                    _stretch(touch.start, touch.end)
                    | dict(zip(("kind", "title"), evidence(touch, sheet), strict=True))
                    for touch in block.touches
                ]
            }
            for block in row.blocks
        ],
    }
