"""A session and its messages in the one form that all generations of store are read into."""

from typing import NamedTuple

Table = dict[str, object]


class Header(NamedTuple):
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
    revert: object


class Stored(NamedTuple):
    id: str
    role: object
    created: int | None
    data: Table
    parts: list[Table]
