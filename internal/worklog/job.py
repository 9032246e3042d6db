"""What a caller asks for, and what it lends the run."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from worklog.core.clock import Clock, now
from worklog.settings import Settings

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Selection(NamedTuple):
    """`--source`, `--project`, `--client` and `--ticket`, as they were typed."""

    sources: Sequence[str] = ()
    projects: Sequence[str] = ()
    clients: Sequence[str] = ()
    tickets: Sequence[str] = ()


class Job(NamedTuple):
    settings: Settings
    selection: Selection = Selection()
    clock: Clock = now
    executor: "Callable[[], Executor | None]" = lambda: None  # asked only when workers would pay
    progress: Callable[[str, float], None] = lambda source, fraction: None
    # For whoever typed the command. The advice is raw, and in no result.
    advise: Callable[[str], None] = lambda advice: None
