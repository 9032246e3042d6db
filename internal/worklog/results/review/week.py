"""The review page's calendar: a week's blocks, the evidence beside them, and the totals."""

from datetime import date
from typing import Literal

from msgspec import Struct

from worklog.core.clock import Seconds

# "elsewhere" is an entry of another machine's manual file, and "removed" one that only removes time.
BlockKind = Literal["inferred", "entered", "elsewhere", "proposal", "removed"]
Lane = Literal["keyboard", "agent", "meeting", "touch"]


class ProjectChoice(Struct, frozen=True):
    """A project that a block can have."""

    id: str
    label: str
    client: str
    billable: bool


class Sign(Struct, frozen=True, kw_only=True):
    """One piece of evidence, within a day."""

    lane: Lane
    kind: str  # such as "prompt", "commit" or "save"
    start: Seconds
    end: Seconds
    time: str
    project: str  # its id; "" if it has none
    title: str
    earns: bool


class CalendarBlock(Struct, frozen=True, kw_only=True):
    """One day's part of a row that counts, is proposed, or removes time."""

    row: str  # the id by which a request names it
    kind: BlockKind
    start: Seconds
    end: Seconds
    is_whole: bool  # the row lies within this day
    starts: str  # the whole row's times, as they would be typed
    ends: str
    length: str
    project: str
    words: str
    filler: str  # what it is called while it has no words
    ticket: str
    billable: bool
    lock: str  # why it cannot be changed; "" if it can
    covers_work: bool  # it is a proposal, and claiming it replaces time that counts
    reasons: list[str]
    signs: list[int]  # the indexes of its evidence among the day's


class Total(Struct, frozen=True, kw_only=True):
    """The time and money of a day, a client or a week."""

    seconds: Seconds
    length: str
    amounts: list[str]  # one for each currency


class ClientSum(Struct, frozen=True):
    client: str  # "" for the time that has none
    total: Total


class CalendarDay(Struct, frozen=True, kw_only=True):
    date: date
    name: str
    start: Seconds
    end: Seconds
    quarters: list[Seconds | None]  # when it has each quarter of an hour on the axis; None if it lacks one
    total: Total
    closed_for: list[str]  # clients
    blocks: list[CalendarBlock]
    signs: list[Sign]


class Bundle(Struct, frozen=True):
    """All proposals under some length, to be claimed at once."""

    under: str
    rows: list[str]
    length: str


class Week(Struct, frozen=True, kw_only=True):
    revision: str  # that a request must give, to show that it is based on this view
    name: str
    now: Seconds
    axis: list[str]  # the time on the clock of each quarter of an hour that any of the days has
    days: list[CalendarDay]
    projects: list[ProjectChoice]  # this week's first
    clients: list[ClientSum]
    total: Total
    bundles: list[Bundle]
    warnings: list[str]
    can_undo: bool
