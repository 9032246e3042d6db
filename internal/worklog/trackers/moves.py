"""Follows time from the entry that holds it to the row that has it now, so that it never stands in two entries."""

from collections.abc import Iterable

from worklog.core.stretches import Stretch, Stretches
from worklog.trackers.ownership import Owned
from worklog.trackers.situation import MANUAL, Situation
from worklog.trackers.step import Step


class Surplus:
    """The time that some steps' entries hold, and their rows have lost. No write may add it while they hold it.

    A step outside the range comes without its row, so only those in `other_days` are known to have shrunk.
    """

    def __init__(self, steps: Iterable[Step], situation: Situation, other_days: Iterable[Step] = ()) -> None:
        self._situation = situation
        self._time = Stretches(())
        self._stretches: list[Stretch] = []
        self._shrunk = [step for step in other_days if step.growth < 0 and _time_lost(step, situation)]
        for step in steps:
            self.add(step)

    def add(self, step: Step) -> None:
        if lost := _time_lost(step, self._situation):
            self._stretches += lost
            self._time = Stretches(self._stretches)
            if step.growth < 0 and self._situation.covers(step.filed):
                self._shrunk.append(step)

    def is_added_by(self, step: Step) -> bool:
        """Tell whether a step makes the tracker gain this very time, or a manual entry that it seems to have become."""
        if not (gained := _time_gained(step)):
            return False
        if overlaps(gained, self._time):
            return True
        looks_moved = any(_looks_moved(shrunk, step) for shrunk in self._shrunk)
        return looks_moved and gains_entered_time(step, self._situation)


def gains_entered_time(step: Step, situation: Situation) -> bool:
    """Tell whether a step makes the tracker gain time of a manual entry. Only such time can come from another day."""
    spans = step.draft.row.basis.spans if step.draft else []
    entered = Stretches(span for span in spans if MANUAL in situation.signs.between(span))
    return overlaps(_time_gained(step), entered)


def _time_gained(step: Step) -> list[Stretch]:
    """Return the time that a step's row has and its entry lacks, if the entry is to grow."""
    if not step.draft or step.growth <= 0:
        return []
    had = step.owned.pushed.basis.spans if step.owned and step.owned.pushed else []
    return _without(step.draft.row.basis.spans, had)


def _looks_moved(shrunk: Step, grown: Step) -> bool:
    """Tell whether the grown row shares a phrase with the shrunk entry, or has its place and gains exactly its loss."""
    assert shrunk.entry
    assert grown.draft
    old, new = shrunk.entry.content, grown.draft.content
    return old.shares_a_phrase_with(new) or (old.place, -shrunk.growth) == (new.place, grown.growth)


def _time_lost(step: Step, situation: Situation) -> list[Stretch]:
    """Return the time that a step's entry holds and its row has lost. Parallel work can move without a loss."""
    if not (step.owned and step.entry):
        return []
    had, has = time_of(step.owned, situation), step.draft.row.basis.spans if step.draft else []
    is_as_recorded = step.owned.pushed and not step.owned.is_edited
    has_lost = _length(has) < _length(had) if is_as_recorded else step.growth < 0
    return _without(had, has) if has_lost else []


def time_of(owned: Owned, situation: Situation) -> list[Stretch]:
    """Return the counted time behind an entry. Without its record, that may be any of its day's."""
    return owned.pushed.basis.spans if owned.pushed else [situation.bounds_of(owned.filed)]


def overlaps(stretches: list[Stretch], time: Stretches) -> bool:
    return any(time.covered(start, end) for start, end in stretches)


def _without(stretches: list[Stretch], cut: list[Stretch]) -> list[Stretch]:
    union = Stretches(cut)
    return [piece for stretch in stretches for piece in union.outside(*stretch)]


def _length(stretches: list[Stretch]) -> int:
    return sum(end - start for start, end in stretches)
