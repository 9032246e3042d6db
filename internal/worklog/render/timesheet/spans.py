"""The formats that hold exact spans: hledger's timeclock, Timewarrior and iCalendar."""

from datetime import datetime, timedelta
from typing import NamedTuple

from worklog import clock
from worklog.render.json import document
from worklog.render.timesheet.basis import local
from worklog.results.timesheet import Timesheet


class _Punch(NamedTuple):
    start: datetime
    end: datetime
    account: str
    descriptions: list[str]


def _account(name: str) -> str:
    # A colon divides accounts, two spaces end one, and brackets make a posting virtual.
    return " ".join(name.translate(str.maketrans(":;", "-,", "()[]")).split()) or "unnamed"


def timeclock(sheet: Timesheet) -> str:
    """The format knows no offsets, so around a change of clocks it keeps lengths and order, not wall times."""
    punches: list[_Punch] = []
    for row in sheet.rows:
        account = f"{_account(row.project.client or 'no client')}:{_account(row.project.label)}"
        start, length = local(row.start, sheet).replace(tzinfo=None), timedelta(seconds=row.seconds)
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


def _utc(seconds: int) -> datetime:
    return clock.moment(seconds * clock.SECOND)


def timewarrior(sheet: Timesheet) -> str:
    return document(
        [
            {
                "start": f"{_utc(row.start):%Y%m%dT%H%M%SZ}",
                "end": f"{_utc(row.end):%Y%m%dT%H%M%SZ}",
                "tags": list(dict.fromkeys(filter(None, (row.project.client, row.project.label)))),
                "annotation": row.description,
            }
            for row in sheet.rows
        ]
    )


def ical(sheet: Timesheet) -> bytes:
    from icalendar import Calendar, Event

    calendar = Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", f"-//worklog//worklog {sheet.version}//EN")
    for row in sheet.rows:
        event = Event()
        event.add("uid", row.uid)
        # The span's own end, so that exporting twice gives the same file.
        event.add("dtstamp", _utc(row.end))
        event.add("dtstart", _utc(row.start))
        event.add("dtend", _utc(row.end))
        event.add(
            "summary",
            f"{row.project.client}: {row.project.label}" if row.project.client else row.project.label,
        )
        event.add("description", row.description)
        calendar.add_component(event)
    return bytes(calendar.to_ical())
