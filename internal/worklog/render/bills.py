"""What `bills close`, `bills status` and `bills reopen` print."""

import os

from worklog.core import clock
from worklog.render.json import SCHEMA, Json, notice_json
from worklog.render.terminal import Terminal, table, wrap
from worklog.render.timesheet.json import times_json
from worklog.render.words import count
from worklog.results.bills import BillsStatus, BillState, Sum, Summary, difference, money


def _amounts(own: Sum) -> str:
    return ", ".join(money(amount, currency) for currency, amount in own.amounts.items())


def _sentence(bill: Summary) -> str:
    figures = ", ".join(filter(None, (f"{bill.sum.figures.billed_hours} h", _amounts(bill.sum))))
    return f"{bill.ref}: {bill.client}, {bill.first} to {bill.last}, {figures}"


def closed_text(bill: BillState) -> str:
    assert bill.summary
    return f"Closed {_sentence(bill.summary)}.\nIt is kept in {bill.file}\n"


def reopened_text(bill: BillState) -> str:
    return f"Reopened {_sentence(bill.summary) if bill.summary else 'a damaged bill'}.\nIts file stays: {bill.file}\n"


def status_text(status: BillsStatus, terminal: Terminal) -> str:
    if not status.bills:
        return "No bill is closed. Close one with `worklog bills close --period last-month --client NAME`.\n"
    heading = ("Reference", "Client", "From", "To", "Hours", "Amount", "State")
    # The reference is what `reopen` takes, so it is never cut.
    top, *lines = table([heading, *map(_cells, status.bills)], terminal.width, numeric=(4, 5), flexible=(1,))
    output = [terminal.bold(top)]
    for bill, line in zip(status.bills, lines, strict=True):
        output.append(terminal.dim(line) if bill.state == "reopened" else line)
        if detail := _detail(bill):
            output += map(terminal.alert, wrap(detail, terminal.width, "  "))
    return "\n".join(output) + "\n"


def _cells(bill: BillState) -> tuple[str, ...]:
    if not (own := bill.summary):
        return "(unknown)", "", "", "", "", "", bill.state
    hours = str(own.sum.figures.billed_hours)
    return own.ref, own.client, str(own.first), str(own.last), hours, _amounts(own.sum), bill.state


def _detail(bill: BillState) -> str:
    if not bill.changes:
        return "" if bill.summary else os.path.basename(bill.file)
    causes = "; ".join(dict.fromkeys(cause for change in bill.changes for cause in change.causes))
    return f"Now {difference(bill.changes)}, on {count(len(bill.changes), 'day')}" + (
        f": {causes}" if causes else ""
    )


def status_json(status: BillsStatus) -> Json:
    return {
        "schema": SCHEMA,
        "bills": list(map(_bill_json, status.bills)),
        "warnings": list(map(notice_json, status.notices)),
    }


def _sum_json(own: Sum) -> Json:
    return times_json(own.figures) | {"amounts": own.amounts}


def _bill_json(bill: BillState) -> Json:
    own = bill.summary
    return {
        **{name: own and getattr(own, name) for name in ("ref", "client", "first", "last", "by", "machine")},
        "closed": own and clock.iso(own.closed),
        "file": bill.file,
        "state": bill.state,
        "totals": own and _sum_json(own.sum),
        "changes": [
            {
                "date": each.day,
                "closed": _sum_json(each.closed),
                "live": _sum_json(each.live),
                "causes": each.causes,
            }
            for each in bill.changes
        ],
    }
