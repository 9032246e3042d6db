"""Tells worklog's own entries from all others, by the record and by their markers."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from worklog.trackers.record import Pushed
from worklog.trackers.values import Entry


class Owned(Struct, frozen=True, kw_only=True):
    """An entry that worklog has made."""

    key: str
    client: str
    filed: date
    place: str  # that it was sent to
    entry: Entry | None  # None if it was deleted at the tracker, or moved far away
    pushed: Pushed | None  # None if the record does not have it
    is_edited: bool = False  # at the tracker
    is_ahead: bool = False  # another machine has written it, and that machine's record has not arrived


class Ownership(NamedTuple):
    owned: list[Owned]
    others: list[Entry]
    settled: list[Pushed]  # the writes without an answer whose outcome now shows


def recognise(entries: Sequence[Entry], record: Iterable[Pushed]) -> Ownership:
    """Sort the tracker's entries. Whatever the record has and `entries` lacks is taken to be gone."""
    others = {entry.id: entry for entry in entries}
    owned: list[Owned] = []
    settled: list[Pushed] = []

    def own(pushed: Pushed, entry: Entry | None) -> None:
        now = _settled(pushed, entry)
        if now != pushed:
            settled.append(now)
        if now.state != "gone":
            owned.append(_by_record(now, entry))

    # Two machines may each have recorded one entry before they synced.
    in_order = sorted(
        record, key=lambda pushed: (pushed.state == "gone", pushed.at, pushed.revision, pushed.ref)
    )
    for pushed in {pushed.id: pushed for pushed in in_order if pushed.id}.values():
        if pushed.state != "gone":
            own(pushed, others.pop(pushed.id, None))

    intents = [pushed for pushed in in_order if pushed.state == "creating"]
    for intent in list(intents):
        if entry := next((entry for entry in others.values() if is_as_intended(entry, intent)), None):
            intents.remove(intent)
            own(intent, others.pop(entry.id))
    for entry in list(others.values()):
        if entry.marker and entry.marker.digest == entry.content.digest:
            owned.append(_by_marker(others.pop(entry.id)))

    # What is left has been edited. If its row already has an entry, it is more likely a copy that someone made by hand.
    present = {(some.key, some.filed) for some in owned if some.entry}
    for intent in intents:
        entry = next((entry for entry in others.values() if may_be_intended(entry, intent)), None)
        if entry and (intent.key, intent.filed) not in present:
            present.add((intent.key, intent.filed))
            own(intent, others.pop(entry.id))
    for entry in list(others.values()):
        if entry.marker and (entry.marker.key, entry.marker.filed) not in present:
            owned.append(_by_marker(others.pop(entry.id)))
    return Ownership(owned, list(others.values()), settled)


def is_as_intended(entry: Entry, intent: Pushed) -> bool:
    """Tell whether an entry is just what a create without an answer would have made."""
    is_its_row = not entry.marker or entry.marker.key == intent.key
    return is_its_row and entry.content.digest == intent.sent and entry.id not in intent.beside


def may_be_intended(entry: Entry, intent: Pushed) -> bool:
    """Tell whether an entry is new where a create without an answer would have put it, whatever it says now."""
    if entry.marker:
        return (entry.marker.key, entry.marker.digest) == (intent.key, intent.sent)
    is_in_its_place = (entry.content.place, entry.content.start) == (intent.place, intent.start)
    return is_in_its_place and entry.id not in intent.beside


def _settled(pushed: Pushed, entry: Entry | None) -> Pushed:
    """Bring the record of an entry up to what has become of its last write."""
    if not entry:
        return replace(pushed, state="gone") if pushed.state == "deleting" else pushed
    if pushed.state == "creating":
        return replace(pushed, state="standing", id=entry.id, seen=pushed.sent, beside=[], has_failed=False)
    if (digest := entry.content.digest) == pushed.sending:
        return replace(
            pushed, sent=digest, seen=digest, sending="", seconds=entry.content.seconds, has_failed=False
        )
    return pushed


def _by_record(pushed: Pushed, entry: Entry | None) -> Owned:
    is_known = not entry or entry.content.digest in (pushed.sent, pushed.seen)
    marker = entry and entry.marker
    is_ahead = bool(not is_known and entry and marker and marker.digest == entry.content.digest)
    return Owned(
        key=pushed.key,
        client=pushed.client,
        filed=pushed.filed,
        place=pushed.place,
        entry=entry,
        pushed=pushed,
        is_edited=not (is_known or is_ahead),
        is_ahead=is_ahead,
    )


def _by_marker(entry: Entry) -> Owned:
    marker = entry.marker
    assert marker
    is_edited = marker.digest != entry.content.digest
    return Owned(
        key=marker.key,
        client=marker.client,
        filed=marker.filed,
        place=entry.content.place,
        entry=entry,
        pushed=None,
        is_edited=is_edited,
        is_ahead=not is_edited,
    )
