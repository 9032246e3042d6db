"""How far one destination has got, and what it was told of each day.

    sent         ▇▇▇ ▇▇▇     ▇▇▇
    time  ──┴──┴─────────────────────┴───────────┴──▶
          since└────── compared ─────┴─── new ───┘
                                   looked       end

A wrong clock only moves `looked`. What lies before that is compared with `sent`, so nothing is lost or sent twice.
"""

from collections.abc import Iterable

from msgspec import Struct

from worklog.core import clock
from worklog.core.stored import Instant
from worklog.core.stretches import Stretch

# Limited, so that a digest does not get slower each day.
_COMPARED = 45 * clock.DAY
_RECORDS_KEPT = 100


class Sent(Struct, frozen=True, omit_defaults=True):
    """What a destination was told of one day, or of a part of it. Projects and items are fingerprints."""

    start: Instant
    end: Instant
    seconds: dict[str, int] | None  # by project; None if an earlier release sent it, and kept no figures
    items: list[str] = []


class Position(Struct, kw_only=True, omit_defaults=True):
    """What one destination has been sent, and from when on it is owed the rest. The bookmark stores it."""

    since: Instant  # nothing before it is owed
    looked: Instant  # where the last successful digest ended, by its own clock
    has_sent: bool = False  # whether any work was sent; until then, `since` may come from a wrong clock
    failing: bool = False  # it is owed a delivery
    earlier_start: Instant | None = None  # where a stand-in starts while the clock is before `since`
    sent: list[Sent] = []  # in order, and none overlaps another

    @classmethod
    def starting_at(cls, instant: int) -> "Position":
        """Return the position of a destination that is owed all work from this instant on."""
        instant = min(max(0, instant), clock.LATEST)
        return cls(since=instant, looked=instant)

    @property
    def sent_until(self) -> int:
        """The end of all that was sent."""
        return self.sent[-1].end if self.sent else self.since

    def starts_after(self, now: int) -> bool:
        """Say whether the position starts after `now`, by more than a change of zone explains."""
        return self.since > now + clock.DAY

    def is_due(self, end: int) -> bool:
        """Say whether a digest that ends at `end` has anything to look at."""
        return self.since < end and (self.looked != end or self.failing)

    def compared(self, end: int) -> Stretch:
        """Return the time in which a digest that ends at `end` looks for changes. All after that is new."""
        last_sent = max([self.since, *(record.end for record in self.sent if record.start < end)])
        # If `looked` is ahead of the clock, it does not tell how long ago the last digest was.
        reached = self.looked if self.looked <= end else min(last_sent, end)
        return max(self.since, reached - _COMPARED), min(max(self.looked, last_sent), end)

    def mark_sent(self, records: Iterable[Sent], looked: int) -> None:
        """Note that a digest has arrived, which ended at `looked`. Its records replace those of the same time."""
        by_start = {record.start: record for record in (*self.sent, *records)}
        in_order = [by_start[start] for start in sorted(by_start)]
        if forgotten := in_order[:-_RECORDS_KEPT]:
            self.since = forgotten[-1].end
        self.sent, self.looked, self.failing = in_order[-_RECORDS_KEPT:], looked, False
        self.has_sent, self.earlier_start = self.has_sent or bool(self.sent), None
