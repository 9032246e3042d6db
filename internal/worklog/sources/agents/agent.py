"""What every coding agent's source offers. What only some offer is in `abilities`."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct

from worklog.core import files, paths
from worklog.core.notices import Notice, notice
from worklog.core.stretches import Stretch
from worklog.model.catalog import AgentFacts
from worklog.model.session import Session
from worklog.settings import Settings
from worklog.sources.reading.request import Request

# What an agent needs from each trace, once all are read, to relate it to the others.
Links = TypeVar("Links")


class Trace(NamedTuple):
    """Where one session, or one part of it, is stored. All of this is known without reading it."""

    path: str
    id: str
    size: int
    mtime: int
    archived: bool = False


class Listed(Struct, frozen=True, kw_only=True):
    traces: list[Trace]
    missing: list[Notice]  # of the places that do not exist
    skipped: list[Notice]  # of the files and folders that could not be read
    folders: dict[str, int]  # those that were listed, with their mtimes
    names: list[str] = []  # of all of its files, however old, where it is `Recovering`

    @property
    def notices(self) -> list[Notice]:
        return self.missing + self.skipped


class Parsed(Struct, Generic[Links], frozen=True):
    trace: Trace
    session: Session | None
    notices: list[Notice]
    links: Links
    complete: bool = True  # the trace could be read to its end
    # For the cache: whether the same request would give this again, and what any other must leave whole to do so.
    is_repeatable: bool = False
    life: Stretch | None = None


class Related(Struct, frozen=True):
    sessions: list[Session]
    notices: list[Notice] = []


class Agent(ABC, Generic[Links]):
    """Finds traces, reads each by itself, and then relates them. It holds no notices: each step returns its own."""

    history: ClassVar[str] = ""  # the folder, under its home, that holds the sessions

    def __init__(self, facts: AgentFacts, settings: Settings) -> None:
        self.facts, self.name = facts, facts.name
        self.settings, self.block = settings, settings.sources.agent(facts.name)

    @abstractmethod
    def find(self, request: Request) -> Listed:
        """The traces that may hold activity in the request's window."""

    @abstractmethod
    def read(self, trace: Trace, request: Request) -> Parsed[Links]: ...

    def latest(self, count: int) -> list[Trace]:
        """The newest traces, newest first."""
        return newest(self.find(Request()).traces, count)

    def relate(self, parsed: Sequence[Parsed[Links]]) -> Related:
        """Apply what needs more than one trace, such as titles kept elsewhere."""
        return Related([part.session for part in parsed if part.session])

    def close(self) -> None:
        return None

    def home(self) -> Path:
        if self.block.home:
            return self.block.home
        place = files.place(self.facts.variable, self.facts.home)
        return place / self.facts.under_variable if os.environ.get(self.facts.variable) else place

    def places(self) -> list[Path]:
        """Where it looks, the main place first."""
        return [home / self.history for home in (self.home(), *self.block.extra_homes)]

    def places_among(self, homes: Iterable[Path]) -> list[Path]:
        """`places`, for an agent that has several usual homes: those that exist, or else the first."""
        usual = [home / self.history for home in ([self.block.home] if self.block.home else homes)]
        existing = [place for place in dict.fromkeys(usual) if not _is_missing(place)]
        return (existing or usual[:1]) + [home / self.history for home in self.block.extra_homes]

    def place_was_chosen(self) -> bool:
        return bool(self.block.home or os.environ.get(self.facts.variable))

    def missing_places(self) -> list[Notice]:
        chosen_or_not = [(self.places()[0], self.place_was_chosen())]
        chosen_or_not += [(home / self.history, True) for home in self.block.extra_homes]
        return [
            notice(
                self.name,
                "dir_missing",
                f"no history at {paths.short(place)}",
                "warning" if chosen else "info",
            )
            for place, chosen in chosen_or_not
            if _is_missing(place)
        ]


AnyAgent = Agent[Any]
AnyParsed = Parsed[Any]


def import_named(reference: str) -> Any:
    """Import the class or function that an agent's row in the catalog names as "module:name"."""
    module, _, name = reference.partition(":")
    return getattr(import_module(f"worklog.sources.agents.{module}"), name)


def newest(traces: list[Trace], count: int) -> list[Trace]:
    return sorted(traces, key=lambda trace: (trace.mtime, trace.path), reverse=True)[:count]


def located(copies: Sequence[AnyParsed]) -> Session | None:
    """The first that knows its directory, or else the first."""
    sessions = [copy.session for copy in copies]
    return next((session for session in sessions if session and session.cwd), sessions[0])


def _is_missing(place: Path) -> bool:
    try:
        os.stat(place)
    except OSError as error:
        # For any other error, listing it gives the reason.
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
