"""A session and its messages in the one form that all generations of store are read into."""

from typing import NamedTuple

Table = dict[str, object]


class Header(NamedTuple):
    """What describes a session. A field typed `object` is as it was stored, and may hold anything."""

    id: str
    directory: object
    title: object
    version: object
    parent: object
    forked_from: object
    created: int
    updated: int
    archived: bool
    permissions: object
    revert: object  # names the message from which the session was undone


class StoredMessage(NamedTuple):
    """One message with its parts, such as texts and tool calls."""

    id: str
    role: object
    created: int | None
    data: Table
    parts: list[Table]
