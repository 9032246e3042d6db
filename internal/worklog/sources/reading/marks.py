"""Keeps enough of a session's lines' times to give its span on any day, in any zone."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeVar

from worklog.core import clock
from worklog.sources.reading.request import GRID, Request

Time = TypeVar("Time", int, bytes)

_UNTHINNED = 4096


class Marks:
    """Thins the times in `kept` to the first and last of each quarter of an hour, as they grow.

    A routine line's time comes as a stamp: bytes spelled 2026-09-29T09:00:00.000Z. Stamps sort as their times do,
    so only those that survive the thinning are ever parsed.
    """

    def __init__(self, kept: list[int], request: Request) -> None:
        self._kept, self._cuts = kept, request.cuts_off_grid()
        self._start, self._end = request.start, request.end
        self._stamps: list[bytes] = []
        self._thinned_length = 0
        self.any_outside = False  # a time of any kind was dropped for lying outside the window

    def add(self, at: int) -> None:
        if self._start <= at < self._end:
            kept = self._kept
            kept.append(at)
            if len(kept) > 2 * self._thinned_length + _UNTHINNED:
                self._thin()
        else:
            self.any_outside = True

    def take_stamps(self, stamps: list[bytes]) -> None:
        """Empties the list."""
        self._stamps += stamps
        stamps.clear()
        if len(self._stamps) > _UNTHINNED:
            self._thin_stamps()

    def finish(self) -> None:
        self._thin_stamps()
        self._thin()

    def _thin_stamps(self) -> None:
        self._stamps.sort()
        for at in self._edges(self._stamps, parse_stamp, _spell_stamp):
            self.add(at)
        self._stamps = []

    def _thin(self) -> None:
        self._kept[:] = self._edges(sorted(self._kept), int, int)
        self._thinned_length = len(self._kept)

    def _edges(
        self, times: Sequence[Time], parse: Callable[[Time], int | None], spell: Callable[[int], Time]
    ) -> list[int]:
        """The first and last time between each two instants at which a day or the range could be cut."""
        edges, index = [], 0
        while index < len(times):
            first = parse(times[index])
            index += 1
            if first is None:
                continue
            edges.append(first)
            limit = first - first % GRID + GRID
            for cut in self._cuts:
                if first < cut < limit:
                    limit = cut
            after = bisect_left(times, spell(limit), index)
            for candidate in range(after - 1, index - 1, -1):
                if (last := parse(times[candidate])) is not None:
                    edges.append(last)
                    break
            index = after
        return edges


def parse_stamp(stamp: bytes) -> int | None:
    return clock.from_iso(stamp.decode("latin-1"))


def _spell_stamp(at: int) -> bytes:
    return clock.iso(at).encode()
