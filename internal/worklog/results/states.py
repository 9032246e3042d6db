"""The results of `sources`, `ledger status` and `ledger save`."""

from datetime import date, datetime
from typing import Literal

from msgspec import Struct

from worklog.core.notices import Notice


class SourceState(Struct, frozen=True, kw_only=True):
    """Where one source looked, and what it found there."""

    name: str
    enabled: bool
    places: list[str]
    files: int
    count: int  # sessions, commits, commands or entries
    originators: dict[str, int]  # how many sessions each program started
    excluded: dict[str, int]
    notices: list[Notice]
    unread_places: list[str]  # folders that hold its history while it is off


class CacheState(Struct, frozen=True, kw_only=True):
    enabled: bool
    path: str
    size: int  # in bytes


class Overview(Struct, frozen=True, kw_only=True):
    """The result of `sources`."""

    sources: list[SourceState]
    unread_agents: dict[str, list[str]]  # those that worklog cannot read, with their folders
    cache: CacheState


class MachineStatus(Struct, frozen=True, kw_only=True):
    """What the ledger holds from one machine."""

    name: str
    is_this_one: bool
    days: list[date]
    sessions: int
    commits: int
    last_save: datetime | None  # None if it records none
    state: Literal["active", "retired", "renamed"]


class LedgerStatus(Struct, frozen=True, kw_only=True):
    enabled: bool
    folder: str
    machines: list[MachineStatus]
    notices: list[Notice]


class SaveResult(Struct, frozen=True, kw_only=True):
    """How many days `ledger save` saved, and how many files that changed."""

    folder: str
    days: int
    changed: int
    source_notices: list[Notice]
    ledger_notices: list[Notice]
