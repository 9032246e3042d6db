"""The timesheet, with all that any format needs."""

from datetime import date
from decimal import Decimal
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from msgspec import Struct

from worklog.core.clock import Seconds
from worklog.core.notices import Notice, warnings
from worklog.core.ranges import Range
from worklog.model.rules import Terms, TimeRules
from worklog.results.report import Cap, Project, Span

By = Literal["day", "ticket", "span"]  # what one row stands for
GROUPINGS: tuple[By, ...] = get_args(By)


class Figures(Struct, frozen=True, kw_only=True):
    """Actual time, billed time and money, of a row or of a total."""

    seconds: Seconds
    billed_seconds: Seconds
    hours: Decimal
    billed_hours: Decimal
    amount: Decimal | None


class ExplainedTouch(Struct, frozen=True):
    """A sign that the person was there, as `--explain` lists it."""

    start: Seconds
    end: Seconds
    kind: str
    title: str  # of its session or commit


class ExplainedBlock(Struct, frozen=True):
    """One project's joined touches, as `--explain` lists them."""

    start: Seconds
    end: Seconds
    touches: list[ExplainedTouch]  # none for a short pause before the next work
    is_padded: bool  # False for evidence of a known length, such as a meeting


class Explanation(Struct, frozen=True):
    """What lies behind a row: the spans of time that count, and the blocks that they came from."""

    spans: list[Span]
    blocks: list[ExplainedBlock]


class TimesheetRow(Figures, frozen=True, kw_only=True):
    """One row of a timesheet: a project's day, a ticket's share of that, or one span."""

    uid: str  # the same in every export
    by: By  # on a closed day this may be the bill's, and not the timesheet's
    day: date
    start: Seconds
    end: Seconds
    project: Project
    client_key: str  # keeps apart clients that are masked alike, and joins a closed bill's rows to live ones
    ticket: str | None  # "" for none, and None if rows are not by ticket
    tickets: list[str]  # all that its time went to
    filter_keys: list[str]  # for its project and its ticket, where they are masked
    billable: bool
    description: str
    items: list[str]  # all of the phrases, of which the description may hold only the first
    weak: bool  # they are only filler, such as a branch's words
    terms: Terms
    spans: list[Span]
    explanation: Explanation | None  # only with `--explain`
    carried_from: str = ""  # the reference of the bill to whose days its time was added


class ClientTotal(Figures, frozen=True, kw_only=True):
    """The sum of one client's rows in one currency."""

    client: str
    terms: Terms  # with a rate only if the rows have just one
    rates: list[Decimal]
    groupings: list[By]  # of its rows; several if its bills were closed with different ones


class CitedBill(Struct, frozen=True):
    """A closed bill that some of the rows are from."""

    ref: str
    client: str
    first: date
    last: date
    by: By


class Account(Struct, frozen=True, kw_only=True):
    """The `[timesheet]` settings: who the user is at an importer, and how it wants times written."""

    email: str
    first_name: str
    last_name: str
    user: str
    task: str
    clockify_date: str
    clockify_time: str
    clockify_duration: str


class Timesheet(Struct, frozen=True, kw_only=True):
    """The rows and totals of a range, and the settings that they were made with."""

    version: str  # of worklog
    range: Range
    by: By
    rules: TimeRules
    account: Account
    sender: list[str]  # the user's name and address, as far as they are set
    addressee: str  # the client, if just one was asked for
    reference: str  # "" if none can be given
    is_draft: bool  # whether a statement of it must not look final
    rows: list[TimesheetRow]
    clients: list[ClientTotal]
    total: Figures
    amounts: dict[str, Decimal]  # by currency
    bills: list[CitedBill]
    caps: list[Cap]
    notices: list[Notice]
    reminders: list[Notice]  # such as of history that will expire; told even where other `info` is not

    @property
    def warnings(self) -> list[Notice]:
        return warnings(self.notices)

    @property
    def has_ticket_column(self) -> bool:
        return self.by == "ticket" or any(row.by == "ticket" for row in self.rows)


class Gap(Struct, frozen=True, kw_only=True):
    """A stretch that was not counted but may have been work, proposed as a manual entry."""

    start: Seconds
    end: Seconds
    project: Project  # that of the work before it
    anchor: str  # the folder or name by which a row follows that project's rule; "" if it needs its client
    agent_seconds: Seconds  # for how much of it any agent was running
    at_keyboard_seconds: Seconds | None  # None if that is not known, or may not be shown
    note: str  # names the meeting, the session or the commit that it is offered for
    ticket: str


class Gaps(Struct, frozen=True):
    """The result of `timesheet --gaps`."""

    gaps: list[Gap]
    zone: ZoneInfo  # the one that the manual file is read in
    notices: list[Notice]
