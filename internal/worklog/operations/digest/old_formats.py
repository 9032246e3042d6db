"""Reads the bookmark files, which keep how far each destination's digests have got, as earlier releases wrote them."""

from datetime import date
from zoneinfo import ZoneInfo

import msgspec

from worklog.core import clock
from worklog.core.stored import Instant
from worklog.operations.digest.position import Position, Sent


class _Version1(msgspec.Struct):
    next: dict[str, dict[str, date]]  # the first day not yet sent, by scope and then by destination
    failing: list[str] = []  # the destinations that are owed a delivery


class _Place(msgspec.Struct):
    """A destination's position in version 2."""

    since: Instant
    looked: Instant
    sent: list[tuple[Instant, Instant]] = []  # the stretches of work that was sent, in order
    failing: bool = False
    early: "_Place | None" = None  # the stand-in for runs whose clocks were before `since`


class _Version2(msgspec.Struct):
    places: dict[str, dict[str, _Place]]


def read_version_1(data: bytes, zone: ZoneInfo) -> dict[str, dict[str, Position]]:
    """Return the positions in a file of version 1, by scope and then by destination.

    That version names no zone, so its days are taken to be in this run's.
    """
    old = msgspec.json.decode(data, type=_Version1)
    positions: dict[str, dict[str, Position]] = {}
    for scope, next_days in old.next.items():
        for destination, day in next_days.items():
            position = Position.starting_at(clock.day_start(day, zone))
            position.has_sent, position.failing = True, destination in old.failing
            positions.setdefault(scope, {})[destination] = position
    return positions


def read_version_2(data: bytes) -> dict[str, dict[str, Position]]:
    """Return the positions in a file of version 2, by scope and then by destination."""
    return {
        scope: {destination: _position(place) for destination, place in places.items()}
        for scope, places in msgspec.json.decode(data, type=_Version2).places.items()
    }


def _position(place: _Place) -> Position:
    """Convert a position of version 2. It starts after the work that was sent, for which that version has no figures."""
    if place.early and (place.early.sent or place.early.failing):
        return _position(place.early)
    return Position(
        since=max([place.since, *(end for _, end in place.sent if end <= place.looked)]),
        looked=place.looked,
        has_sent=bool(place.sent),
        failing=place.failing,
        earlier_start=place.early.since if place.early else None,
        sent=[Sent(start, end, None) for start, end in place.sent if end > place.looked],
    )
