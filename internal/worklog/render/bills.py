"""What `bills close`, `bills status` and `bills reopen` print."""

import os
from collections.abc import Collection

from worklog.core import clock
from worklog.core.notices import Notice, warnings
from worklog.render.json import SCHEMA, Json, notice_json
from worklog.render.terminal import Terminal, table, wrap
from worklog.render.timesheet.json import times_json
from worklog.render.words import count
from worklog.results.bills import BilledTotal, BillsStatus, BillState, BillSummary, difference, money


def _amounts(total: BilledTotal) -> str:
    return ", ".join(money(amount, currency) for currency, amount in total.amounts.items())


def _describe(bill: BillSummary) -> str:
    """Return the bill's reference, client, days, hours and amounts on one line."""
    figures = ", ".join(filter(None, (f"{bill.sum.figures.billed_hours} h", _amounts(bill.sum))))
    return f"{bill.ref}: {bill.client}, {bill.first} to {bill.last}, {figures}"


def closed_text(bill: BillState) -> str:
    assert bill.summary
    return f"Closed {_describe(bill.summary)}.\nIt is kept in {bill.file}\n"


def refusal_text(notices: list[Notice], accepted: Collection[str]) -> str:
    """Say how to get past the warnings that kept a bill from closing."""
    codes = [
        code for code in dict.fromkeys(warning.code for warning in warnings(notices)) if code not in accepted
    ]
    sentences = ["nothing was closed."]
    if "timesheet_changed" in codes:
        codes.remove("timesheet_changed")
        sentences.append(
            "Time was added to closed days. Put it on this bill with --carry, "
            "or let it go for good with --accept timesheet_changed."
        )
    if codes:
        flags = " ".join(f"--accept {code}" for code in codes)
        sentences.append(f"Settle the warnings above, or waive them with {flags}.")
    return " ".join(sentences)


def reopened_text(bill: BillState) -> str:
    return f"Reopened {_describe(bill.summary) if bill.summary else 'a damaged bill'}.\nIts file stays: {bill.file}\n"


def status_text(status: BillsStatus, terminal: Terminal) -> str:
    if not status.bills:
        return "No bill is closed. Close one with `worklog bills close --period last-month --client NAME`.\n"
    heading = ("Reference", "Client", "From", "To", "Hours", "Amount", "State")
    # Nothing is cut: `reopen` takes the reference, and two clients' names may begin alike.
    heading_line, *lines = table([heading, *map(_table_row, status.bills)], terminal.width, numeric=(4, 5))
    output = [terminal.bold(heading_line)]
    for bill, line in zip(status.bills, lines, strict=True):
        output.append(terminal.dim(line) if bill.state == "reopened" else line)
        if detail := _detail(bill):
            output += map(terminal.alert, wrap(detail, terminal.width, "  "))
    return "\n".join(output) + "\n"


def _table_row(bill: BillState) -> tuple[str, ...]:
    if not (summary := bill.summary):
        return "(unknown)", "", "", "", "", "", bill.state
    hours = str(summary.sum.figures.billed_hours)
    return (
        summary.ref,
        summary.client,
        str(summary.first),
        str(summary.last),
        hours,
        _amounts(summary.sum),
        bill.state,
    )


def _detail(bill: BillState) -> str:
    """Return the line under a bill's row: how it has changed, the name of a damaged file, or ""."""
    if not bill.changes:
        return "" if bill.summary else os.path.basename(bill.file)
    causes = "; ".join(dict.fromkeys(cause for change in bill.changes for cause in change.causes))
    change = f"Now {difference(bill.changes)}, on {count(len(bill.changes), 'day')}"
    return f"{change}: {causes}" if causes else change


def status_json(status: BillsStatus) -> Json:
    return {
        "schema": SCHEMA,
        "bills": list(map(_bill_json, status.bills)),
        "warnings": list(map(notice_json, status.notices)),
    }


def _total_json(total: BilledTotal) -> Json:
    return times_json(total.figures) | {"amounts": total.amounts}


def _bill_json(bill: BillState) -> Json:
    summary = bill.summary
    return {
        **{
            name: summary and getattr(summary, name)
            for name in ("ref", "client", "first", "last", "by", "machine")
        },
        "closed": summary and clock.iso(summary.closed),
        "file": bill.file,
        "state": bill.state,
        "totals": summary and _total_json(summary.sum),
        "changes": [
            {
                "date": change.day,
                "closed": _total_json(change.closed),
                "live": _total_json(change.live),
                "causes": change.causes,
            }
            for change in bill.changes
        ],
    }
