"""The timesheet as JSON. Decimals are strings, so that no reader turns money into a float."""

from worklog.core import clock
from worklog.core.clock import Seconds
from worklog.model.rules import TimeRules
from worklog.render.json import SCHEMA, Json, cap_json, document, notice_json, range_json
from worklog.render.timesheet.basis import commit_settings, day_start_setting, length_settings
from worklog.results.timesheet import ClientTotal, Explanation, Figures, Timesheet, TimesheetRow


def timesheet_json(sheet: Timesheet) -> str:
    return document(
        {
            "schema": SCHEMA,
            "version": sheet.version,
            "range": range_json(sheet.range),
            "by": sheet.by,
            "time": _time_settings(sheet.rules) | day_start_setting(sheet),
            "rows": list(map(_row_json, sheet.rows)),
            "clients": list(map(_client_json, sheet.clients)),
            "totals": times_json(sheet.total) | {"amounts": sheet.amounts},
            "caps": list(map(cap_json, sheet.caps)),
            "bills": [
                {
                    "ref": bill.ref,
                    "client": bill.client,
                    "first": bill.first,
                    "last": bill.last,
                    "by": bill.by,
                }
                for bill in sheet.bills
            ],
            "warnings": list(map(notice_json, sheet.notices + sheet.reminders)),
        }
    )


def _time_settings(rules: TimeRules) -> Json:
    settings: Json = {**length_settings(rules), "count_headless": rules.count_headless}
    return settings | commit_settings(rules)


def _stretch_json(start: Seconds, end: Seconds) -> Json:
    return {"start": clock.iso(start * clock.SECOND), "end": clock.iso(end * clock.SECOND)}


def times_json(figures: Figures) -> Json:
    """Return the actual and the billed time, each in seconds and in hours."""
    return {name: getattr(figures, name) for name in ("seconds", "billed_seconds", "hours", "billed_hours")}


def _row_json(row: TimesheetRow) -> Json:
    return {
        "date": row.day,
        "client": row.project.client or None,
        "project": row.project.export_name,
        "path": row.project.path,
        **({} if row.ticket is None else {"ticket": row.ticket or None}),
        "description": row.description,
        "items": row.items,
        "weak": row.weak,
        **_stretch_json(row.start, row.end),
        **times_json(row),
        "billable": row.billable,
        "rate": row.terms.rate,
        "amount": row.amount,
        "currency": row.terms.currency or None,
        **({"carried_from": row.carried_from} if row.carried_from else {}),
        **(_explanation_json(row.explanation) if row.explanation else {}),
    }


def _client_json(total: ClientTotal) -> Json:
    terms = total.terms
    return {
        "client": total.client or None,
        "rate": terms.rate,
        "rates": total.rates,
        "currency": terms.currency or None,
        "round_to": clock.duration_text(terms.round_to) if terms.round_to else None,
        "rounding": terms.rounding,
        **times_json(total),
        "amount": total.amount,
    }


def _explanation_json(explanation: Explanation) -> Json:
    blocks = []
    for block in explanation.blocks:
        touches = [
            _stretch_json(touch.start, touch.end) | {"kind": touch.kind, "title": touch.title}
            for touch in block.touches
        ]
        blocks.append(_stretch_json(block.start, block.end) | {"touches": touches})
    spans = [_stretch_json(span.start, span.end) | {"manual": span.manual} for span in explanation.spans]
    return {"spans": spans, "blocks": blocks}
