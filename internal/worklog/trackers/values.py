"""The values that the plan, the record and the services share.

A "row" is the timesheet's, and an "entry" the tracker's. A "place" is what an entry is booked on: a project or a ticket.
"""

import re
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from worklog.core import clock
from worklog.core.clock import Seconds
from worklog.core.ids import fingerprint
from worklog.core.stretches import Stretch

ZonedTime = Annotated[datetime, Meta(tz=True)]  # in a service's reply

_MARKER = re.compile(r"worklog:1:(\d{4}-\d\d-\d\d):([a-z]{12}):([a-z]+):([a-z]{12})")


def in_seconds(moment: datetime) -> Seconds:
    return clock.instant(moment) // clock.SECOND


def in_utc(at: Seconds) -> str:
    """Spell a time as in `2026-09-29T08:15:00Z`."""
    return f"{clock.moment(at * clock.SECOND):%Y-%m-%dT%H:%M:%SZ}"


class Basis(Struct, frozen=True, kw_only=True):
    """What a row was worked out from. It tells a later correction from work that has gone missing."""

    spans: list[Stretch]  # its counted time
    day_bounds: Stretch  # of the day that it counts under
    signs: dict[str, int]  # by source, how many signs of work its client had on that day
    manual_files: list[
        str
    ] = []  # the ids of the machines whose manual file was read, there or from the ledger


class Row(Struct, frozen=True, kw_only=True):
    """A timesheet's row as it is to be sent. Its text is masked."""

    key: str
    client: str  # the client's key
    day: date
    filed: date  # the day that it counts under; for a carried row, its bill's first
    start: datetime  # in the range's zone
    seconds: Seconds  # as billed, or else as worked if it is not billable
    hours: Decimal  # the same, as the exports spell it
    billable: bool
    project: str
    ticket: str
    description: str
    basis: Basis


class Content(Struct, frozen=True, kw_only=True):
    """What an entry says, as far as its service keeps that. A record holds digests of it, so its fields must stay."""

    place: str  # a project's id, or a ticket
    task: str = ""  # its id
    start: Seconds | date  # a date where entries have no time of day
    seconds: Seconds
    description: str
    billable: bool | None = None  # None where it cannot be written
    extras: tuple[str, ...] = ()  # what worklog never sets, such as tags

    @property
    def digest(self) -> str:
        return fingerprint(msgspec.json.encode(msgspec.structs.astuple(self)).decode())

    def shares_a_phrase_with(self, other: "Content") -> bool:
        """Tell whether two descriptions have a part in common, other than an ending such as "and 2 more"."""
        shared = set(self.description.split("; ")) & set(other.description.split("; "))
        return any(not phrase.startswith("and ") for phrase in shared)


class Marker(Struct, frozen=True):
    """What an entry says of itself in the tracker's own field for an id, where there is one."""

    filed: date
    client: str
    key: str
    digest: str  # of the content that was sent

    def __str__(self) -> str:
        return f"worklog:1:{self.filed}:{self.client}:{self.key}:{self.digest}"


def marker_in(text: object) -> Marker | None:
    """Read a marker, or return None for any other value, such as another program's id."""
    if not (isinstance(text, str) and (parts := _MARKER.fullmatch(text))):
        return None
    try:
        return Marker(date.fromisoformat(parts[1]), parts[2], parts[3], parts[4])
    except ValueError:
        return None


class Entry(Struct, frozen=True, kw_only=True):
    """One of the user's entries at the tracker, whoever made it."""

    id: str
    content: Content
    label: str  # of its place, unmasked
    marker: Marker | None = None
    lock: str = ""  # why it may not be changed, such as "invoiced"


class Draft(Struct, frozen=True, kw_only=True):
    """A row, with the entry that it should have."""

    row: Row
    content: Content
    label: str  # of its place, unmasked
    is_archived: bool = False  # its project takes no more time
    sends_time_of_day: bool = False  # although its content has only a date

    @property
    def marker(self) -> Marker:
        return Marker(self.row.filed, self.row.client, self.row.key, self.content.digest)
