"""What `sessions`, `show` and `watch` give. The fields of a card and of a message are those of their JSON."""

from typing import Literal

from msgspec import Struct


def stand_in_title(source: str, id: str) -> str:
    """Return the title for a session that has no name."""
    return f"{source} session {id[:8]}"


class SessionCard(Struct, frozen=True, kw_only=True):
    """The facts about a session that `sessions` lists, and that head its conversation."""

    id: str
    title: str
    cwd: str
    updated_at: str
    source: str
    originator: str | None  # the program that started it
    entry_point: str | None
    parent: str | None
    archived: bool
    automation: bool
    path: str
    fingerprint: str
    discovery: str


class TranscriptMessage(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One message of a conversation."""

    role: str
    time: str
    text: str
    phase: str = ""
    inherited: bool = False
    undone: bool = False
    automatic: bool = False
    action: bool = False


class Transcript(Struct, frozen=True):
    """A session with its messages."""

    card: SessionCard
    messages: list[TranscriptMessage]


# `watch` numbers a session and its subagents, as their ids may be masked alike. The session is 0.
MemberNumber = int
SnapshotReason = Literal["initial", "history_rewritten", "source_changed"]


class Snapshot(Struct, frozen=True):
    """The whole conversation of a watched session and of its subagents."""

    reason: SnapshotReason
    members: dict[MemberNumber, Transcript]  # the session first


class Appended(Struct, frozen=True):
    """New messages of a watched session, or of one of its subagents."""

    member: MemberNumber
    session_id: str
    messages: list[TranscriptMessage]


class WatchError(Struct, frozen=True):
    """An error while watching, after which `watch` goes on."""

    message: str


WatchUpdate = Snapshot | Appended | WatchError
