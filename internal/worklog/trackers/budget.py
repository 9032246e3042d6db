"""Counts the requests of the last hour, across runs, so that a push stays within a tracker's limit."""

from contextlib import suppress

import msgspec
from msgspec import Struct

from worklog.core import files
from worklog.core.clock import DAY, HOUR, SECOND, Clock, Seconds
from worklog.sources.reading.lines import open_regular

_LONGEST_PAUSE = DAY


class _Usage(Struct):
    requests: list[int] = []  # the instant of each
    paused_until: int = 0


class Budget:
    """The requests that one workspace still allows.

    It counts this machine's own requests against `per_hour`, where 0 is no limit, unless the tracker has said what is
    left. The count is kept in a file whose loss costs at most a refused request. The caller holds the lock on pushing.
    """

    def __init__(self, name: str, per_hour: int, clock: Clock) -> None:
        self._path, self._per_hour, self.clock = files.state_dir() / f"requests-{name}.json", per_hour, clock
        self._told: tuple[int, int] | None = None  # the requests left, and when there are more
        self._usage = _Usage()
        with suppress(OSError, ValueError, RecursionError), open_regular(self._path) as file:
            self._usage = msgspec.json.decode(file.readall(), type=_Usage)

    @property
    def _recent(self) -> list[int]:
        now = self.clock()
        return [at for at in self._usage.requests if abs(now - at) < HOUR]

    @property
    def left(self) -> int | None:
        """How many requests may still be made; None if there is no limit."""
        if self._told:
            return self._told[0]
        return max(0, self._per_hour - len(self._recent)) if self._per_hour else None

    @property
    def renews_at(self) -> int:
        """The instant from which the whole allowance is there again."""
        return self._told[1] if self._told else max(self._recent, default=self.clock()) + HOUR

    @property
    def paused_until(self) -> int | None:
        """The instant before which the tracker has asked not to be called, if that is still ahead."""
        until = self._usage.paused_until
        return until if 0 < until - self.clock() <= _LONGEST_PAUSE else None

    def trust(self, left: int, renews_in: Seconds) -> None:
        """Go by what the tracker says is left, which covers the user's plan and their other programs."""
        wait = renews_in * SECOND if 0 < renews_in <= 3600 else HOUR
        self._told = max(0, left), self.clock() + wait

    def spend(self) -> None:
        if self._told:
            self._told = max(0, self._told[0] - 1), self._told[1]
        if self._per_hour:
            self._usage.requests = [*self._recent, self.clock()]
            self._store()

    def pause(self, seconds: Seconds) -> int:
        """Keep later runs away for as long as the tracker has asked, and return the instant at which that ends."""
        self._usage.paused_until = self.clock() + min(seconds * SECOND, _LONGEST_PAUSE)
        self._store()
        return self._usage.paused_until

    def _store(self) -> None:
        with suppress(OSError):
            files.replace_file(self._path, msgspec.json.encode(self._usage))
