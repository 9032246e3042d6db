"""Keeps enough of a session's lines' times to tell its first and last activity on any day, in any zone."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeVar

from worklog.core import clock
from worklog.sources.reading.request import GRID, Request

Time = TypeVar("Time", int, bytes)

_UNTHINNED = 4096  # how many times may pile up before they are thinned


class Marks:
    """Collects lines' times, and thins them to the first and last of each quarter of an hour as they grow.

    The times, called marks, go into the list that it is given. The time of a line that was never decoded comes
    as a stamp: bytes spelled 2026-09-29T09:00:00.000Z. Stamps sort as their times do, so only those that
    survive the thinning are ever parsed.
    """

    def __init__(self, times: list[int], request: Request) -> None:
        self._times, self._cuts = times, request.cuts_off_grid()
        self._start, self._end = request.start, request.end
        self._stamps: list[bytes] = []
        self._thinned_length = 0

    def add(self, at: int) -> None:
        """Keep a line's time, if it lies in the window: the stretch of time that the request asks for."""
        if self._start <= at < self._end:
            times = self._times
            times.append(at)
            if len(times) > 2 * self._thinned_length + _UNTHINNED:
                self._thin()

    def take_stamps(self, stamps: list[bytes]) -> None:
        """Move the stamps out of the given list, to be thinned with the others."""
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
        self._times[:] = self._edges(sorted(set(self._times)), int, int)
        self._thinned_length = len(self._times)

    def _edges(
        self, times: Sequence[Time], parse: Callable[[Time], int | None], spell: Callable[[int], Time]
    ) -> list[int]:
        """Return the first and last of the sorted times between each two instants where a day or range can be cut.

        `parse` turns an item of `times` into an instant, and `spell` does the reverse.
        """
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


def divides_a_quarter(cuts: Sequence[int], marks: Sequence[int]) -> bool:
    """Tell whether any cut has some of the sorted marks on each side of it, within its own quarter of an hour.

    Marks that were thinned without that cut do not tell the last time before it, nor the first after it.
    """
    for cut in cuts:
        after = bisect_left(marks, cut)
        if 0 < after < len(marks) and marks[after - 1] // GRID == marks[after] // GRID:
            return True
    return False


def parse_stamp(stamp: bytes) -> int | None:
    return clock.from_iso(stamp.decode("latin-1"))


def _spell_stamp(at: int) -> bytes:
    return clock.iso(at).encode()
