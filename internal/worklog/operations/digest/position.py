"""How far one destination has got, in a form that a wrong clock cannot spoil.

A clock can be wrong either way, so it never moves the position: only work that was sent does.

    sent    ████████         ██████
    time  ──┴────────────────┴─────┴───────┴───────────┴──▶
          since             sent_until   looked      midnight

`sent_until` to `looked` held nothing when a digest last looked. It stays open, as that run's clock may have
been ahead. So do the longer pauses between sent work, in case the work itself was dated by such a clock.
"""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

from worklog.core import clock

Instant = Annotated[int, Meta(ge=0, le=clock.LATEST)]
Stretch = tuple[Instant, Instant]

_LONGEST_CLOSED_PAUSE = clock.DAY
_STRETCHES_KEPT = 20


class Position(Struct, kw_only=True, omit_defaults=True):
    """What one destination has been sent, and from when on it is owed the rest. The bookmark stores it."""

    since: Instant  # nothing before it is owed
    looked: Instant  # where the last successful digest ended, by its own clock
    sent: list[Stretch] = []  # in order
    failing: bool = False  # it is owed a delivery
    # Used instead while the clock is before `since` and no work was sent, as `since` may be what is wrong.
    early: "Position | None" = None

    @classmethod
    def starting_at(cls, instant: int) -> "Position":
        """Return the position of a destination that is owed all work from this instant on."""
        instant = min(max(0, instant), clock.LATEST)
        return cls(since=instant, looked=instant)

    @property
    def sent_until(self) -> int:
        """The end of all that was sent. It never moves back."""
        return self.sent[-1][1] if self.sent else self.since

    def starts_after(self, now: int) -> bool:
        """Say whether it starts later than `now`, by more than a change of zone explains."""
        return self.since > now + clock.DAY

    def unsent(self, until: int) -> list[Stretch]:
        """Return the open stretches up to `until`, from the one in which the last digest or this one ends."""
        if until == self.looked:
            return []
        starts = [self.since, *(end for _, end in self.sent)]
        ends = [*(start for start, _ in self.sent), until]
        return [
            (start, min(end, until))
            for start, end in zip(starts, ends, strict=True)
            if start < min(end, until) and (end > self.looked or end >= until)
        ]

    def mark_sent(self, work: Iterable[Stretch], looked: int) -> None:
        """Record that a digest has arrived, which showed this work and ended at `looked`."""
        joined: list[Stretch] = []
        for start, end in sorted([*self.sent, *work]):
            # A pause that reaches past `looked` is still to come, however short it is.
            longest_pause = _LONGEST_CLOSED_PAUSE if start <= looked else 0
            if joined and start - joined[-1][1] <= longest_pause:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        self.sent, self.looked, self.failing = joined[-_STRETCHES_KEPT:], looked, False
        if len(joined) > _STRETCHES_KEPT:
            self.since = self.sent[0][0]
