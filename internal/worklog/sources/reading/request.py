"""What a caller wants from a file."""

from enum import Enum, auto

from msgspec import Struct

from worklog.core import clock
from worklog.core.stretches import Stretch

# Every zone's midnight falls on a quarter of an hour in UTC, so spans are always exact there.
GRID = 15 * clock.MINUTE


class Depth(Enum):
    IDENTITY = auto()  # only whose session it is
    SUMMARY = auto()  # also its title and first prompt
    ACTIVITY = auto()  # everything timed in the window
    CONVERSATION = auto()  # also the text of every message


class Request(Struct, frozen=True):
    depth: Depth = Depth.ACTIVITY
    start: int = 0
    end: int = clock.LATEST
    cuts: tuple[int, ...] = ()  # instants besides midnights at which spans must be exact
    prompts: bool = False
    sought: str = ""  # with `prompts`, those that hold this text are kept whole
    timezone: str | None = None  # for times written without one; None is the machine's

    def cuts_off_grid(self) -> list[int]:
        return [cut for cut in self.cuts if cut % GRID]

    def leaves_whole(self, stretch: Stretch) -> bool:
        """Whether its window holds the stretch, and nothing cuts that."""
        first, last = stretch
        return (
            self.start <= first
            and last < self.end
            and not any(first < cut <= last for cut in self.cuts_off_grid())
        )
