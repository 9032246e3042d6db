"""What a caller wants from a file."""

from enum import Enum, auto

from msgspec import Struct

from worklog.core import clock
from worklog.core.stretches import Stretch

# Every zone's midnight falls on a quarter of an hour in UTC, so a day's first and last times are exact.
GRID = 15 * clock.MINUTE


class Depth(Enum):
    """How much of a session to read. Each depth includes those before it."""

    IDENTITY = auto()  # only whose session it is
    SUMMARY = auto()  # also its title and first prompt
    ACTIVITY = auto()  # everything timed in the window
    CONVERSATION = auto()  # also the text of every message


class Request(Struct, frozen=True):
    """What to read of a stored session: how deep, for which window of time, and how much of its text to keep."""

    depth: Depth = Depth.ACTIVITY
    start: int = 0
    end: int = clock.LATEST
    cuts: tuple[
        int, ...
    ] = ()  # instants besides midnights around which a session's first and last times must be exact
    prompts: bool = False  # keep the first line of each prompt
    query: str = ""  # with `prompts`, those that hold this text are kept whole
    timezone: str | None = None  # for times written without one; None is the machine's

    def cuts_off_grid(self) -> list[int]:
        """Return the cuts that do not fall on a quarter of an hour, where those times are exact anyway."""
        return [cut for cut in self.cuts if cut % GRID]

    def leaves_whole(self, stretch: Stretch) -> bool:
        """Tell whether the stretch lies inside the window, and any cut in it is on a quarter of an hour."""
        first, last = stretch
        return (
            self.start <= first
            and last < self.end
            and not any(first < cut <= last for cut in self.cuts_off_grid())
        )
