"""The inputs of one run: its settings, its filters, and the caller's clock, workers and callbacks."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from worklog.core.clock import Clock, now
from worklog.settings import Settings

if TYPE_CHECKING:  # importing it loads `logging`, which a run without workers can do without
    from concurrent.futures import Executor

Read = TypeVar("Read")


class Selection(NamedTuple):
    """The values of `--source`, `--project`, `--client` and `--ticket`, as they were typed."""

    sources: Sequence[str] = ()
    projects: Sequence[str] = ()
    clients: Sequence[str] = ()
    tickets: Sequence[str] = ()


class Job(NamedTuple):
    """Everything that an operation gets from its caller, but for the range."""

    settings: Settings
    selection: Selection = Selection()
    clock: Clock = now
    executor: "Callable[[], Executor | None]" = lambda: None  # called only when workers would save time
    progress: Callable[[str, float], None] = lambda source, fraction: None
    # Shows a hint to whoever typed the command. The hint is not masked, so it goes into no result.
    advise: Callable[[str], None] = lambda advice: None
    # Is handed each `gather.past.Past` that the run reads, so that the caller can save it afterwards.
    on_gathered: Callable[[object], None] = lambda past: None
    fills_cache: bool = True  # if not, the cache is only read
    # `--prompts` shows prompts' text for one run, and only the setting lets the ledger and the cache keep it.
    may_store_prompts: bool = True
    hides_private: bool = False  # the result is for others, as a stand-up is
    # Keeps what is read for later jobs that are given it too. Whoever lends it empties it to have all read anew.
    memory: dict[Hashable, object] | None = None

    @property
    def stores_prompts(self) -> bool:
        """Whether the ledger and the cache may keep the first lines of the prompts that this run reads."""
        return self.may_store_prompts and self.settings.include_prompts

    def recall(self, key: Hashable, read: Callable[[], Read]) -> Read:
        """Return what `read` gives, or what the `memory` has of an earlier call with this key and these settings."""
        if self.memory is None:
            return read()
        # Settings cannot be hashed. They are kept with the value, so that no others can get their id.
        if (key := (id(self.settings), key)) not in self.memory:
            self.memory[key] = read(), self.settings
        return cast(tuple[Read, Settings], self.memory[key])[0]
