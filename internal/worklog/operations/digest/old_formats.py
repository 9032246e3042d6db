"""Reads the bookmark files, which keep how far each destination's digests have got, as earlier releases wrote them."""

from datetime import date
from zoneinfo import ZoneInfo

import msgspec

from worklog.core import clock
from worklog.operations.digest.position import Position


class _Version1(msgspec.Struct):
    next: dict[str, dict[str, date]]  # the first day not yet sent, by scope and then by destination
    failing: list[str] = []  # the destinations that are owed a delivery


def read_version_1(data: bytes, zone: ZoneInfo) -> dict[str, dict[str, Position]]:
    """Return the positions in a file of version 1, by scope and then by destination.

    That version names no zone, so its days are taken to be in this run's.
    """
    old = msgspec.json.decode(data, type=_Version1)
    positions: dict[str, dict[str, Position]] = {}
    for scope, next_days in old.next.items():
        for destination, day in next_days.items():
            position = Position.starting_at(clock.day_start(day, zone))
            position.failing = destination in old.failing
            positions.setdefault(scope, {})[destination] = position
    return positions
