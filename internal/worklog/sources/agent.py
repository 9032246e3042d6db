"""What every coding agent's source offers."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from worklog import files
from worklog.model import Message, Notice, Session, notice
from worklog.reading.request import Request
from worklog.settings import Settings


class Trace(NamedTuple):
    """Where one session, or one part of it, is stored. All of this is known without reading it."""

    path: str
    id: str
    size: int
    mtime: int
    archived: bool = False


class Parsed(NamedTuple):
    trace: Trace
    session: Session | None
    notices: list[Notice]
    links: Any = None


def joined_copies(copies: list[Parsed]) -> list[Message]:
    """The longest copy's messages, with any that only another copy has."""
    longest, *others = sorted((c.session.messages for c in copies if c.session), key=len, reverse=True) or [
        []
    ]
    known = {(message.role, message.at) for message in longest} if others else set()
    extra = {(m.role, m.at): m for messages in others for m in messages if (m.role, m.at) not in known}
    return sorted([*longest, *extra.values()], key=lambda message: message.at) if extra else longest


class Follower(Protocol):
    """Reads one trace's conversation again and again."""

    def stamp(self) -> object:
        """A cheap value that changes when the conversation may have."""

    def read(self) -> tuple[Parsed, list[str]]:
        """The conversation so far, and the faults met since the last call. Raises OSError."""


class Agent(ABC):
    name: ClassVar[str]
    variable: ClassVar[str]  # the environment variable that moves its home
    default_home: ClassVar[str]  # under the user's home
    history: ClassVar[str] = ""  # the folder, under its home, that holds the sessions
    discovery: ClassVar[str] = "files"
    # Whether a session is active on a day without a prompt or a reply.
    any_line_counts: ClassVar[bool] = False

    def __init__(self, settings: Settings) -> None:
        self.settings, self.block = settings, settings.sources.agent(self.name)
        self.notices: list[Notice] = []
        self.folders: dict[str, int] = {}  # those that `find` listed, with their mtimes

    def home(self) -> Path:
        return self.block.home or files.place(self.variable, self.default_home)

    def places(self) -> list[Path]:
        """Where it looks, the main place first."""
        return [home / self.history for home in (self.home(), *self.block.extra_homes)]

    def place_was_chosen(self) -> bool:
        return bool(self.block.home or os.environ.get(self.variable))

    def warn_if_missing(self, place: Path, chosen: bool) -> None:
        try:
            os.stat(place)
        except (FileNotFoundError, NotADirectoryError):
            message = f"no history at {files.short(place)}"
            self.notices.append(notice(self.name, "dir_missing", message, "warning" if chosen else "info"))
        except OSError:
            pass  # listing it gives the reason

    def check_places(self) -> None:
        self.warn_if_missing(self.places()[0], self.place_was_chosen())
        for home in self.block.extra_homes:
            self.warn_if_missing(home / self.history, chosen=True)

    @abstractmethod
    def find(self, request: Request) -> list[Trace]:
        """The traces that may hold activity in the request's window."""

    @abstractmethod
    def read(self, trace: Trace, request: Request) -> Parsed: ...

    @abstractmethod
    def follow(self, trace: Trace, request: Request) -> Follower: ...

    def last_active(self, trace: Trace) -> int:
        return trace.mtime

    def relate(self, parsed: list[Parsed]) -> list[Session]:
        """Apply what needs more than one trace, such as titles kept elsewhere."""
        return [entry.session for entry in parsed if entry.session]

    def is_noise(self, parsed: Parsed) -> bool:
        """Whether the trace is one that the agent writes for itself, and no session."""
        return False

    def indexed(self) -> Iterator[Parsed] | None:
        """Its sessions, newest first, from an index that the user allowed; None to read the traces instead."""
        return None

    def trace_at(self, path: str) -> Trace | None:
        """The trace that a file is, if it is one of this agent's."""
        return None

    def may_be_child(self, trace: Trace) -> bool:
        """False if the trace's place alone shows that it is no subagent."""
        return True

    def conversation(self, parts: list[Parsed], everything: list[Trace] | None) -> list[Message]:
        """One session's messages. With `everything`, also those that it inherits from other traces."""
        return joined_copies(parts)

    def companions(self) -> list[str]:
        """Files besides the traces whose change can change a session."""
        return []

    def close(self) -> None:
        return None
