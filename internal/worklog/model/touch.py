"""A touch, which is all that hours know of the person's presence."""

from msgspec import Struct

from worklog.core.clock import Seconds
from worklog.core.ids import Key
from worklog.model.project import Project

ALONE_WITHIN: Seconds = 15 * 60  # a prompt is alone if its session has no other this near
DOZEN = 12  # this many touches in a row at a steady interval are a scheduler's
# An hour and its jitter. A dozen at a slower beat may reach beyond what is read for one day, so they still count.
LONGEST_BEAT: Seconds = 63 * 60


class Touch(Struct, frozen=True, gc=False):
    """A sign that the person was at work in a project, at an instant or for a short stretch."""

    start: Seconds
    end: Seconds
    project: Project
    kind: str  # "prompt", "action", or that of its evidence
    key: Key  # of its session or evidence, which joins it to its event
    branch: str = ""
    ticket: str = ""  # set only in the copies that `Tickets` makes
    # Its length is known, as a meeting's is, so it gets no padding and bridges no pause.
    is_exact: bool = False
    beat: Seconds = 0  # the fixed interval at which it followed others, if it did

    @property
    def is_withheld(self) -> bool:
        """Whether it earns nothing, as it came at a scheduler's beat."""
        return 0 < self.beat <= LONGEST_BEAT
