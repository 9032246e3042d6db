"""Events, one class per kind. docs/api.md gives their JSON."""

from datetime import date

from msgspec import Struct


class Event(Struct, frozen=True, kw_only=True):
    """What every event says. Evidence of a kind that has no class below is published as just this."""

    kind: str
    source: str
    day: date
    start: int
    end: int
    directory: str
    ref: str
    title: str
    is_named: bool = True  # whether the title says anything


class SessionEvent(Event, frozen=True, kw_only=True):
    kind: str = "agent_session"
    user_messages: int
    agent_messages: int
    user_actions: int
    automatic_messages: int
    tasks: int | None  # None if the agent records none
    originator: str
    cli_version: str
    parent: str
    forked_from: str
    archived: bool
    headless: bool
    recovered: bool
    directories: list[str]  # of its prompts, if any is not the one that it started in
    branch: str
    model: str
    files_changed: list[str]
    delegated: bool
    works_for: str  # the session at the top of its parents, if it has any


class CommitEvent(Event, frozen=True, kw_only=True):
    kind: str = "commit"


class CommandEvent(Event, frozen=True, kw_only=True):
    kind: str = "command"
    command: str


class ManualEvent(Event, frozen=True, kw_only=True):
    kind: str = "manual"
    client: str
    ticket: str
    billable: bool


class MeetingEvent(ManualEvent, frozen=True, kw_only=True):
    """A meeting, which is shown as a manual entry is, with its title for a note."""

    kind: str = "meeting"
