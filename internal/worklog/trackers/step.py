"""One step of a plan."""

from datetime import date

from msgspec import Struct

from worklog.results.push import Action, Reason
from worklog.trackers.ownership import Owned
from worklog.trackers.values import Draft, Entry


class Step(Struct, frozen=True):
    """What becomes of one row, one entry, or both."""

    action: Action
    draft: Draft | None = None
    owned: Owned | None = None
    reason: Reason | None = None  # why it is left

    @property
    def filed(self) -> date:
        subject = self.draft.row if self.draft else self.owned
        assert subject
        return subject.filed

    @property
    def entry(self) -> Entry | None:
        return self.owned.entry if self.owned else None

    @property
    def growth(self) -> int:
        """How many seconds the tracker would gain; less than 0 for a loss."""
        wanted = self.draft.content.seconds if self.draft else 0
        return wanted - self.entry.content.seconds if self.entry else wanted
