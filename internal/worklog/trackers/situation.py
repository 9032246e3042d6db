"""What the plan must know besides the rows and the entries, to tell a correction from work that is missing."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from worklog.core.clock import SECOND, LocalDays, Seconds
from worklog.core.stretches import Stretch, Stretches
from worklog.trackers.values import Content

MANUAL = "manual"


class Signs:
    """When a client's work left a sign, such as a prompt, a commit or a manual entry, and in which source.

    A correction can remove only the signs that are manual entries. If others are missing, a source is off, the ledger
    was erased or has not synced, or a rule hides a project.
    """

    def __init__(self, signs: Iterable[tuple[Seconds, str]]) -> None:
        self._signs = sorted(signs)

    def between(self, bounds: Stretch) -> dict[str, int]:
        """Count the signs within the bounds, by source."""
        first, last = (bisect_left(self._signs, (at, "")) for at in bounds)
        return dict(sorted(Counter(source for _, source in self._signs[first:last]).items()))

    def __contains__(self, at: Seconds) -> bool:
        return bool(self.between((at, at + 1)))


class Situation(Struct, frozen=True, kw_only=True):
    """The days and the client of a push, and what this machine knows of their work."""

    client: str  # its key
    first: date
    last: date
    days: LocalDays
    signs: Signs
    withheld: Stretches = Stretches(())  # time that still counts but is not sent, such as a private project's
    manual_files: list[str] = []  # as in a row's `Basis`
    machine_id: str = ""
    last_saves: dict[str, Seconds] = {}  # in the ledger as this machine has it, by machine's id
    other_trackers_clients: frozenset[str] = frozenset()  # keys; their entries are left to their own pushes
    moves_entries: bool = True  # an update can give an entry another place
    accepted: frozenset[str] = frozenset()  # the codes of `--accept`

    def covers(self, day: date) -> bool:
        return self.first <= day <= self.last

    def bounds_of(self, day: date) -> Stretch:
        return self.days.start_of(day) // SECOND, self.days.end_of(day) // SECOND

    def day_of(self, content: Content) -> date:
        return content.start if isinstance(content.start, date) else self.days.date_of(content.start * SECOND)
