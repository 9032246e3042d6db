"""The review page's month: each client's rows, what needs attention, and a closing before it is made."""

from datetime import date
from typing import Literal

from msgspec import Struct

from worklog.core.clock import Seconds
from worklog.results.timesheet import By


class Attention(Struct, frozen=True, kw_only=True):
    """Something to mend before a bill is closed, and the place on the page where that is done."""

    kind: Literal["no client", "terms", "weak", "warning", "late", "changed"]
    text: str
    place: Literal["calendar", "setup", "closing", ""]  # "" if it cannot be mended on the page
    day: date | None = None
    at: Seconds | None = None  # a time within the block that is meant
    subject: str = (
        ""  # in the set-up, the id of a project or client, or a field; for a closing, the client's id
    )


class MonthRow(Struct, frozen=True, kw_only=True):
    day: date
    day_name: str
    at: Seconds
    project: str
    description: str
    tickets: list[str]
    is_weak: bool
    hours: str
    billed_hours: str  # "" if it is not billable
    amount: str


class ClosedBill(Struct, frozen=True):
    file: str  # the name by which it is reopened
    ref: str
    days: str
    first: date
    last: date
    amounts: list[str]


class OpenDays(Struct, frozen=True):
    """The first run of a client's days that is on no bill."""

    days: str
    first: date
    last: date


class ClientMonth(Struct, frozen=True, kw_only=True):
    id: str  # "" for the time that has no client
    name: str
    rows: list[MonthRow]
    hours: str
    billed_hours: str
    amounts: list[str]
    bills: list[ClosedBill]
    open_days: OpenDays | None


class Month(Struct, frozen=True, kw_only=True):
    revision: str
    name: str
    first: date
    last: date
    is_over: bool
    clients: list[ClientMonth]
    amounts: list[str]
    attention: list[Attention]
    formats: list[str]


class ClosingWarning(Struct, frozen=True):
    code: str
    messages: list[str]


class Closing(Struct, frozen=True, kw_only=True):
    """The bill that closing a client's open days would make."""

    fingerprint: str  # of its rows, which must be the same when it is closed
    client: str
    days: str
    ref: str
    by: By
    billed_hours: str
    amounts: list[str]
    late_work: list[str]  # time that was added to the client's closed days
    warnings: list[ClosingWarning]  # each code must be accepted
