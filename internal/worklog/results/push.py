"""What `push` plans, and what came of it."""

from datetime import date
from typing import Literal, get_args

from msgspec import Struct

from worklog.core.clock import Seconds
from worklog.core.notices import Notice
from worklog.core.ranges import Range

Action = Literal["create", "update", "delete", "keep", "leave"]
WRITES: tuple[Action, ...] = ("create", "update", "delete")

# Why a row or an entry waits for the user.
HeldBack = Literal["archived", "work_missing", "withheld", "record_missing", "lookalike", "double"]
HELD_BACK: tuple[HeldBack, ...] = get_args(HeldBack)

# Why a row or an entry is left.
Reason = Literal[
    # It is not for this push to change.
    "locked",
    "edited",
    "deleted_there",
    "already_there",
    "other_client",
    # The row cannot be sent.
    "private",
    "not_billable",
    "no_ticket",
    "too_short",
    HeldBack,
]
# The code with which `--accept` has it written all the same.
WAIVERS: dict[Reason, str] = {
    "deleted_there": "push_deleted_there",
    "work_missing": "push_work_missing",
    "withheld": "push_work_missing",
    "record_missing": "push_record_missing",
    "lookalike": "push_maybe_duplicate",
    "double": "push_maybe_duplicate",
}


class Line(Struct, frozen=True, kw_only=True):
    """A row, an entry at the tracker, or the two together."""

    action: Action
    day: date
    place: str  # a project or a ticket
    seconds: Seconds | None  # the row's
    seconds_there: Seconds | None  # the entry's
    description: str
    reason: Reason | None = None
    detail: str = ""  # the kind of lock, what an update changes, or why a write failed


class PushPlan(Struct, frozen=True, kw_only=True):
    """What a push would do."""

    tracker: str  # its name in the settings
    service: str
    client: str
    range: Range
    lines: list[Line]
    by_hand: list[Line]  # other entries on the day and place of a row
    requests_left: int | None  # in this hour; None if there is no limit
    renews_at: int  # the instant from which there are more
    notices: list[Notice]

    @property
    def writes(self) -> list[Line]:
        return [line for line in self.lines if line.action in WRITES]

    @property
    def held_back(self) -> list[Line]:
        return [line for line in self.lines if line.reason in HELD_BACK]


class PushOutcome(Struct, frozen=True, kw_only=True):
    """What a push has done."""

    plan: PushPlan
    done: list[Line]
    failed: list[Line]
    stop: str  # what ended it early, or ""
    resume_at: int | None  # the instant from which the tracker takes requests again
    notices: list[Notice]

    @property
    def is_partial(self) -> bool:
        return bool(self.stop or self.failed or self.plan.held_back)
