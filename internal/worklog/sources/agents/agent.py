"""What every coding agent's source offers. What only some offer is in `abilities`.

To relate is to apply what takes more than one session's file to know, such as which lines are copies.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct

from worklog.core import files, paths
from worklog.core.notices import Notice, notice
from worklog.model.catalog import AgentFacts
from worklog.model.session import Session
from worklog.settings import Settings
from worklog.sources.reading.request import Request

# What an agent needs from each trace, once all are read, to relate it to the others.
Links = TypeVar("Links")


class Trace(NamedTuple):
    """The file or database rows that store a session, or a part of one. All of this is known without reading it."""

    path: str
    id: str
    size: int
    mtime: int
    archived: bool = False


class Listing(Struct, frozen=True, kw_only=True):
    """The traces that an agent found, and what it learned of its folders while looking."""

    traces: list[Trace]
    missing: list[Notice]  # of the places that do not exist
    skipped: list[Notice]  # of the files and folders that could not be read
    folders: dict[str, int]  # the folders that were listed, with their mtimes
    names: list[str] = []  # of all session files, however old, for an agent that is `Recovering`

    @property
    def notices(self) -> list[Notice]:
        return self.missing + self.skipped


class Parsed(Struct, Generic[Links], frozen=True):
    """The result of reading one trace. `session` is None if the trace holds none."""

    trace: Trace
    session: Session | None
    notices: list[Notice]
    links: Links
    complete: bool = True  # the trace could be read to its end
    is_repeatable: bool = False  # only the file and the request went into it, so it may be cached
    serves_any_window: bool = False  # it is of the whole file, and needs only to be cut to another window


class Related(Struct, frozen=True):
    """An agent's sessions, once its traces have been related to each other."""

    sessions: list[Session]
    notices: list[Notice] = []


class Agent(ABC, Generic[Links]):
    """One coding agent's source: it finds traces, reads each by itself, and then relates them.

    It holds its row of the catalog and the settings. It holds no notices: each step returns its own.
    """

    history: ClassVar[str] = ""  # the folder, under its home, that holds the sessions

    def __init__(self, facts: AgentFacts, settings: Settings) -> None:
        self.facts, self.name = facts, facts.name
        self.settings, self.agent_settings = settings, settings.sources.agent(facts.name)

    @abstractmethod
    def find(self, request: Request) -> Listing:
        """List the traces that may hold activity in the request's window."""

    @abstractmethod
    def read(self, trace: Trace, request: Request) -> Parsed[Links]:
        """Read one trace by itself. What cannot be read becomes a notice."""

    def latest(self, count: int) -> list[Trace]:
        """Return the newest traces, newest first."""
        return newest(self.find(Request()).traces, count)

    def relate(self, parsed: Sequence[Parsed[Links]]) -> Related:
        """Apply what needs more than one trace, such as titles kept elsewhere."""
        return Related([part.session for part in parsed if part.session])

    def close(self) -> None:
        """Release whatever `find` and `read` left open."""
        return None

    def home(self) -> Path:
        """Return the agent's home folder: from the settings, else from its variable, else the usual one."""
        if self.agent_settings.home:
            return self.agent_settings.home
        folder = files.path_from_env(self.facts.variable, self.facts.home)
        return folder / self.facts.under_variable if os.environ.get(self.facts.variable) else folder

    def places(self) -> list[Path]:
        """Return the paths to search for sessions, the main one first."""
        return [
            paths.joined(str(home), self.history) for home in (self.home(), *self.agent_settings.extra_homes)
        ]

    def own_paths(self) -> list[Path]:
        """Return the folders and files that are the agent's, besides `places`. No output may be written there."""
        return [self.home(), *self.agent_settings.extra_homes]

    def existing_places(self, homes: Iterable[Path]) -> list[Path]:
        """Return `places` for an agent that has several usual homes: those that exist, or else the first."""
        usual = [
            paths.joined(str(home), self.history)
            for home in ([self.agent_settings.home] if self.agent_settings.home else homes)
        ]
        existing = [path for path in dict.fromkeys(usual) if not _is_missing(path)]
        return (existing or usual[:1]) + [home / self.history for home in self.agent_settings.extra_homes]

    def place_was_chosen(self) -> bool:
        """Tell whether the user has moved the main place, by a setting or a variable."""
        return bool(self.agent_settings.home or os.environ.get(self.facts.variable))

    def missing_place_notices(self) -> list[Notice]:
        """Return a notice if the main place or an extra home is missing: a warning if the user chose that path."""
        expected = [(self.places()[0], self.place_was_chosen())]
        expected += [(home / self.history, True) for home in self.agent_settings.extra_homes]
        return [
            notice(
                self.name,
                "dir_missing",
                f"no history at {paths.short(path)}",
                "warning" if chosen else "info",
            )
            for path, chosen in expected
            if _is_missing(path)
        ]


AnyAgent = Agent[Any]
AnyParsed = Parsed[Any]


def import_named(reference: str) -> Any:
    """Import the class or function that an agent's row in the catalog names as "module:name"."""
    module, _, name = reference.partition(":")
    return getattr(import_module(f"worklog.sources.agents.{module}"), name)


def newest(traces: list[Trace], count: int) -> list[Trace]:
    """Return the traces that were written last, newest first."""
    return sorted(traces, key=lambda trace: (trace.mtime, trace.path), reverse=True)[:count]


def session_with_directory(copies: Sequence[AnyParsed]) -> Session | None:
    """Return the session of the first copy that knows its directory, or else of the first copy."""
    sessions = [copy.session for copy in copies]
    return next((session for session in sessions if session and session.cwd), sessions[0])


def _is_missing(path: Path) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        # For any other error, listing it gives the reason.
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
