"""The exact spans of counted time, for other trackers: hledger's timeclock and Timewarrior."""

from datetime import datetime, timedelta
from typing import NamedTuple

from worklog.core import clock
from worklog.render.json import document
from worklog.render.timesheet import names
from worklog.render.timesheet.basis import local_time
from worklog.results.report import NOT_BILLABLE
from worklog.results.timesheet import Timesheet, TimesheetRow


class _Punch(NamedTuple):
    """One clock-in and its clock-out, in local time."""

    start: datetime
    end: datetime
    account: str
    descriptions: list[str]


def _billing_tags(row: TimesheetRow) -> tuple[str, ...]:
    return () if row.billable else (NOT_BILLABLE,)


def timeclock(sheet: Timesheet) -> str:
    """Return the spans in hledger's timeclock format.

    The format knows no offsets, so around a change of clocks it keeps lengths and order, not wall times.
    """
    punches: list[_Punch] = []
    for row in sheet.rows:
        account = ":".join((*names.timeclock(row.project), *_billing_tags(row)))
        start, length = local_time(row.start, sheet).replace(tzinfo=None), timedelta(seconds=row.seconds)
        start = max(start, punches[-1].end) if punches else start
        # Some versions of hledger refuse spans of one account that touch.
        if punches and (punches[-1].account, punches[-1].end) == (account, start):
            last = punches.pop()
            punches.append(_Punch(last.start, start + length, account, [*last.descriptions, row.description]))
        else:
            punches.append(_Punch(start, start + length, account, [row.description]))
    return "".join(
        f"i {start} {account}  {', '.join(dict.fromkeys(descriptions)).replace(';', ',')}\no {end}\n"
        for start, end, account, descriptions in punches
    )


def _utc(seconds: int) -> str:
    return f"{clock.moment(seconds * clock.SECOND):%Y%m%dT%H%M%SZ}"


def timewarrior(sheet: Timesheet) -> str:
    """Return the spans as the JSON that Timewarrior imports."""
    return document(
        [
            {
                "start": _utc(row.start),
                "end": _utc(row.end),
                "tags": list(
                    dict.fromkeys(filter(None, (*names.timewarrior(row.project), *_billing_tags(row))))
                ),
                "annotation": names.timewarrior_text(row.description),
            }
            for row in sheet.rows
        ]
    )
