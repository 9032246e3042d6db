"""The stretches that were saved before an agent could delete any of their history.

Each recent save keeps a stretch of its own, so that one made with the clock ahead can be told and taken back.
"""

from collections.abc import Iterable

from worklog.core import clock
from worklog.core.stretches import Stretch, Stretches

_KEPT_APART = 60 * clock.DAY


def trusted(stretches: Iterable[Stretch], now: int) -> list[Stretch]:
    return [(start, end) for start, end in stretches if end <= now + clock.DAY]


def extended(stretches: list[Stretch], new: Stretch, now: int) -> list[Stretch]:
    settled = Stretches(stretch for stretch in stretches if stretch[1] < now - _KEPT_APART)
    recent = {stretch for stretch in stretches if stretch[1] >= now - _KEPT_APART}
    adds_something = new[0] < new[1] and any(Stretches(trusted(stretches, now)).outside(*new))
    return sorted({*settled, *recent, *([new] if adds_something else ())})
