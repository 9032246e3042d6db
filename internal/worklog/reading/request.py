"""What a caller wants from a file."""

from enum import Enum, auto

from msgspec import Struct

from worklog import clock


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
