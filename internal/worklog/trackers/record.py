"""The file that records a month's pushed entries. Every later release must read it. docs/formats/pushes.md describes it."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

import msgspec
from msgspec import Struct

from worklog.core.clock import Seconds
from worklog.history.format import UnreadableError
from worklog.trackers.values import Basis, Draft

VERSION = 1
_FORMAT = "worklog-pushes"

# "creating" and "deleting" are written before the request, so that the next run knows what to look for.
State = Literal["creating", "standing", "deleting", "gone"]


class Pushed(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What is known of one entry that worklog has made, or has set out to make. It holds no description."""

    ref: str = ""  # random; it joins the copies in several machines' files
    revision: int = 0  # the copy with the highest counts
    machine_id: str = ""  # that wrote this revision
    at: Seconds = 0  # when that machine read the row
    state: State
    id: str = ""  # the tracker's
    key: str
    client: str
    day: date
    filed: date
    place: str
    start: Seconds
    seconds: Seconds
    basis: Basis
    # Digests of its content: as it was sent, as the tracker then gave it, and as an unanswered update would leave it.
    sent: str
    seen: str = ""
    sending: str = ""
    beside: list[str] = []  # while it is being created: the ids of the entries that were in its place before
    has_failed: bool = False  # its last write was refused, or did not show


def pushed_as(draft: Draft, state: State, earlier: Pushed | None = None) -> Pushed:
    """Describe a draft's entry, as a further revision of `earlier` if there is one."""
    row = draft.row
    return Pushed(
        ref=earlier.ref if earlier else "",
        revision=earlier.revision if earlier else 0,
        state=state,
        key=row.key,
        client=row.client,
        day=row.day,
        filed=row.filed,
        place=draft.content.place,
        start=row.basis.spans[0][0],
        seconds=draft.content.seconds,
        basis=row.basis,
        sent=draft.content.digest,
    )


def latest(copies: Iterable[Pushed]) -> dict[str, Pushed]:
    """Return the latest revision for each `ref`. No clock decides unless two machines wrote the same revision."""
    return {
        pushed.ref: pushed
        for pushed in sorted(copies, key=lambda some: (some.revision, some.at, some.machine_id))
    }


class _Header(Struct):
    format: str
    version: int


class _File(_Header):
    entries: list[Pushed]


def encode(entries: Iterable[Pushed]) -> bytes:
    """Write JSON with one entry on each line."""
    in_order = sorted(entries, key=lambda pushed: (pushed.start, pushed.ref))
    lines = b",\n".join(map(msgspec.json.encode, in_order))
    return b'{"format":"%s","version":%d,"entries":[\n%s\n]}\n' % (_FORMAT.encode(), VERSION, lines)


def decode(data: bytes) -> list[Pushed]:
    """Return the entries in a file's bytes, or raise UnreadableError with the reason."""
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        header = msgspec.json.decode(data, type=_Header)
        if header.version > VERSION:
            raise UnreadableError(f"it is of version {header.version}; update worklog to read it")
        entries = msgspec.json.decode(data, type=_File).entries
    except (ValueError, RecursionError):
        raise UnreadableError("it is damaged") from None
    if header.format != _FORMAT or not all(pushed.ref for pushed in entries):
        raise UnreadableError("it is damaged")
    return entries
