"""What `sessions`, `show` and `watch` give. The fields of a card and of a message are those of their JSON."""

from typing import Literal

from msgspec import Struct


def stand_in_title(source: str, id: str) -> str:
    """For a session that has no name."""
    return f"{source} session {id[:8]}"


class Card(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    cwd: str
    updated_at: str
    source: str
    originator: str | None
    entry_point: str | None
    parent: str | None
    archived: bool
    automation: bool
    path: str
    fingerprint: str
    discovery: str


class Said(Struct, frozen=True, kw_only=True, omit_defaults=True):
    role: str
    time: str
    text: str
    phase: str = ""
    inherited: bool = False
    undone: bool = False
    automatic: bool = False
    action: bool = False


class Transcript(Struct, frozen=True):
    card: Card
    messages: list[Said]


# `watch` numbers a session and its subagents, as their ids may be masked alike. The session is 0.
Member = int
Reason = Literal["initial", "history_rewritten", "source_changed"]


class Snapshot(Struct, frozen=True):
    reason: Reason
    members: dict[Member, Transcript]  # the session first


class Appended(Struct, frozen=True):
    member: Member
    session_id: str
    messages: list[Said]


class Trouble(Struct, frozen=True):
    message: str


Change = Snapshot | Appended | Trouble
