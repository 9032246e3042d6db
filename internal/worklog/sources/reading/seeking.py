"""Finds the part of a plain file that can hold a range, by probing its lines' times."""

from collections.abc import Callable
from itertools import accumulate

from worklog.core import clock
from worklog.sources.reading.lines import Lines

# How far a clock may have stepped back without lines being missed.
SLACK = clock.DAY
SEEK_FROM = 2 << 20

_FEWEST_SAMPLES, _SAMPLES = 4, 48
_TAIL, _TAIL_LINES = 16 << 10, 16
_CLOSE_ENOUGH = 128 << 10
_PROBE_SIZES = (4 << 10, 32 << 10, 512 << 10, 8 << 20)

Dating = Callable[[bytes], int | None]


def time_after(
    lines: Lines, offset: int, date: Dating, sizes: tuple[int, ...] = _PROBE_SIZES
) -> tuple[int, int] | None:
    """The start and the time of the first dated line that begins after `offset`, or at 0."""
    for size in sizes:
        data = lines.read_at(offset, size)
        start = data.find(b"\n") + 1 if offset else 0
        while end := data.find(b"\n", start) + 1:
            if (at := date(data[start:end])) is not None:
                return offset + start, at
            start = end
        if len(data) < size:
            break
    return None


def last_time(lines: Lines, date: Dating) -> int | None:
    """The time of the file's last dated line."""
    for size in _PROBE_SIZES:
        offset = max(0, lines.status.st_size - size)
        data = lines.read_at(offset, size)
        end = len(data)
        while end > 0 and ((start := data.rfind(b"\n", 0, end - 1) + 1) or not offset):
            if (at := date(data[start:end])) is not None:
                return at
            end = start
        if not offset:
            break
    return None


def region(lines: Lines, date: Dating, start: int, end: int, first: int | None) -> tuple[int, int | None]:
    """Offsets between which lie all lines from `start` to `end`, with some lines to spare on each side.

    The spare lines show whether a turn was running at either edge. `first` is the time of the file's head.
    """
    size, low, high = lines.status.st_size, start - SLACK, end + SLACK
    last = last_time(lines, date)
    if first is None or last is None:
        return 0, None
    samples = [(0, first), (size, last)]
    if size >= SEEK_FROM or last < low or first >= high:
        count = max(_FEWEST_SAMPLES, min(_SAMPLES, size // (512 << 10)))
        probes = (time_after(lines, size * step // count, date) for step in range(1, count))
        samples[1:1] = filter(None, probes)
    if last < low:
        # The very last lines can be repeats of old ones.
        tail = lines.read_at(max(0, size - _TAIL), _TAIL).split(b"\n")[-_TAIL_LINES:]
        samples.insert(-1, (size, max(filter(None, map(date, tail)), default=last)))
    times = [at for _, at in samples]
    if any(at < latest - SLACK for at, latest in zip(times, accumulate(times, max), strict=True)):
        return 0, None  # too far out of order to trust a search
    if max(times) < low or min(times) >= high:
        return size, size
    if size < SEEK_FROM:
        return 0, None
    begin, stop = _crossing(lines, date, samples, low)[0], _crossing(lines, date, samples, high)[1]
    if begin:
        earlier = time_after(lines, max(0, begin - _CLOSE_ENOUGH), date)
        begin = min(begin, earlier[0]) if earlier else begin
    later = time_after(lines, stop + _CLOSE_ENOUGH, date) if stop < size else None
    return begin, later[0] if later else None


def _crossing(lines: Lines, date: Dating, samples: list[tuple[int, int]], at: int) -> tuple[int, int]:
    """The starts of a line before `at` and of a nearby line that is not."""
    index = next((index for index, (_, time) in enumerate(samples) if time >= at), len(samples) - 1)
    before, after = samples[max(0, index - 1)][0], samples[index][0]
    limit = after
    while limit - before > _CLOSE_ENOUGH:
        middle = (before + limit) // 2
        found = time_after(lines, middle, date)
        if found and found[1] < at and found[0] < limit:
            before = found[0]
        else:
            limit = middle
            after = min(after, found[0]) if found and found[1] >= at else after
    return before, after
