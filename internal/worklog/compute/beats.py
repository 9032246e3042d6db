"""Finds the touches that came at a fixed beat, as a scheduler's do and no person's. docs/hours.md gives the rule.

A "touch" is a sign of work, such as a prompt or a commit.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import attrgetter

from msgspec.structs import replace

from worklog.core.clock import Seconds
from worklog.model.touch import DOZEN, Touch

_SHORTEST_BEAT: Seconds = 30
# Steady lengths differ by no more than this part of the shortest one, kept within these bounds.
_JITTER = 0.05
_LEAST_JITTER, _MOST_JITTER = 10, 300
# Of a dozen's eleven intervals, this many may hold other touches. With more, a busy person's could form a beat.
_MOST_INTERRUPTED = 4


def with_beats(touches: list[Touch], groups: Iterable[list[Touch]]) -> list[Touch]:
    """Return the touches, and set `beat` on each that is one of a steady dozen in some group, but not its first.

    A scheduler keeps either the interval between its starts, or the pause after each turn.
    """
    beats: dict[Touch, Seconds] = {}
    for group in groups:
        if len(group) < DOZEN:
            continue
        in_order = sorted(group, key=attrgetter("start"))
        for dozen in (*_dozens_by_interval(in_order), *_dozens_by_pause(in_order)):
            beat = (dozen[-1].start - dozen[0].start) // (DOZEN - 1)
            for touch in dozen[1:]:
                beats[touch] = min(beat, beats.get(touch, beat))
    if not beats:
        return touches
    return [replace(touch, beat=beats[touch]) if touch in beats else touch for touch in touches]


def _dozens_by_pause(in_order: list[Touch]) -> Iterator[list[Touch]]:
    pauses = [touch.start - before.end for before, touch in pairwise(in_order)]
    return (in_order[first : first + DOZEN] for first in _starts_of_steady_dozens(pauses))


def _dozens_by_interval(in_order: list[Touch]) -> Iterator[list[Touch]]:
    """Yield each dozen that starts at a steady interval, even if the person's own touches fall between some."""
    starts = [touch.start for touch in in_order]
    for chain in _chains(starts):
        steps = list(pairwise(chain))
        is_interrupted = [later - earlier > 1 for earlier, later in steps]
        for first in _starts_of_steady_dozens([starts[later] - starts[earlier] for earlier, later in steps]):
            if sum(is_interrupted[first : first + DOZEN - 1]) <= _MOST_INTERRUPTED:
                yield [in_order[index] for index in chain[first : first + DOZEN]]


def _chains(starts: list[Seconds]) -> Iterator[list[int]]:
    """Yield the indexes of each series at about one interval that has three neighbours in it.

    Every dozen has such three, as so few of its intervals may be interrupted.
    """
    chained_steps: set[tuple[int, int]] = set()
    intervals = [later - earlier for earlier, later in pairwise(starts)]
    for index, (interval, next_interval) in enumerate(pairwise(intervals)):
        is_seed = interval >= _SHORTEST_BEAT and abs(next_interval - interval) <= _jitter(interval)
        if is_seed and not {(index, index + 1), (index + 1, index + 2)} <= chained_steps:
            earlier, later = _continued(starts, index + 1, index), _continued(starts, index + 1, index + 2)
            chain = [*reversed(earlier), index + 1, *later]
            chained_steps.update(pairwise(chain))
            if len(chain) >= DOZEN:
                yield chain


def _continued(starts: list[Seconds], previous: int, current: int) -> list[int]:
    """Return `current`, and the indexes that go on from it in the same direction at about the same interval."""
    indexes, interruptions = [current], 0  # in a row; no dozen reaches across more
    while interruptions <= _MOST_INTERRUPTED:
        step = starts[current] - starts[previous]
        expected = starts[current] + step
        after = min(bisect_left(starts, expected), len(starts) - 1)
        before = max(0, after - 1)
        nearest = before if expected - starts[before] < starts[after] - expected else after
        if abs(step) < _SHORTEST_BEAT or abs(starts[nearest] - expected) > _jitter(abs(step)):
            break
        interruptions = interruptions + 1 if abs(nearest - current) > 1 else 0
        previous, current = current, nearest
        indexes.append(current)
    return indexes


def _starts_of_steady_dozens(lengths: list[Seconds]) -> Iterator[int]:
    """Yield each index from which the eleven lengths between a dozen touches are steady."""
    first, before = 0, 0  # from `first` on, each length is much like the one before it
    for index, length in enumerate(lengths):
        if abs(length - before) > _jitter(before):
            first = index
        elif index - first == DOZEN - 2:
            shortest, longest = min(lengths[first : index + 1]), max(lengths[first : index + 1])
            if shortest >= _SHORTEST_BEAT and longest - shortest <= _jitter(shortest):
                yield first
            first += 1
        before = length


def _jitter(length: Seconds) -> float:
    jitter = _JITTER * length
    # This runs for every prompt, and `min` and `max` would take thrice as long.
    return _LEAST_JITTER if jitter < _LEAST_JITTER else _MOST_JITTER if jitter > _MOST_JITTER else jitter
