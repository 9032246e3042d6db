"""What a caller wants from a file."""

from enum import Enum, auto

from msgspec import Struct

from worklog.core import clock
from worklog.core.stretches import Stretch

# Every zone's midnight falls on a quarter of an hour in UTC, so spans are always exact there.
GRID = 15 * clock.MINUTE


class Depth(Enum):
    """How much of a session to read. Each depth includes those before it."""

    IDENTITY = auto()  # only whose session it is
    SUMMARY = auto()  # also its title and first prompt
    ACTIVITY = auto()  # everything timed in the window
    CONVERSATION = auto()  # also the text of every message


class Request(Struct, frozen=True):
    """What to read from a trace: how deep, for which window of time, and how much of its text to keep."""

    depth: Depth = Depth.ACTIVITY
    start: int = 0
    end: int = clock.LATEST
    cuts: tuple[int, ...] = ()  # instants besides midnights at which spans must be exact
    prompts: bool = False  # keep the first line of each prompt
    query: str = ""  # with `prompts`, those that hold this text are kept whole
    timezone: str | None = None  # for times written without one; None is the machine's

    def cuts_off_grid(self) -> list[int]:
        """Return the cuts that do not fall on a quarter of an hour, where spans are exact anyway."""
        return [cut for cut in self.cuts if cut % GRID]

    def leaves_whole(self, stretch: Stretch) -> bool:
        """Tell whether the stretch lies inside the window, with no off-grid cut inside it."""
        first, last = stretch
        return (
            self.start <= first
            and last < self.end
            and not any(first < cut <= last for cut in self.cuts_off_grid())
        )
