"""What only some agents offer. An agent has an ability by deriving from its class."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Protocol

from msgspec import Struct

from worklog.core import clock
from worklog.core.notices import Notice
from worklog.model.session import Message
from worklog.sources.agents.agent import Agent, AnyParsed, Links, Listed, Parsed, Related, Trace
from worklog.sources.reading.request import Request


class Follower(Protocol[Links]):
    """Reads one trace's conversation again and again."""

    def stamp(self) -> object:
        """A cheap value that changes when the conversation may have."""

    def read(self) -> tuple[Parsed[Links], list[str]]:
        """The conversation so far, and the faults met since the last call. Raises OSError."""


class Browsable(Agent[Links]):
    """Its sessions can be listed, shown and watched."""

    discovery: ClassVar[str] = "files"  # how `sessions` says that they were found

    @abstractmethod
    def follow(self, trace: Trace, request: Request) -> Follower[Links]: ...

    def last_active(self, trace: Trace) -> int:
        return trace.mtime

    def trace_at(self, path: str) -> Trace | None:
        """The trace that the user's path may name, if it looks like one of this agent's. Raises OSError."""
        return None

    def name_of(self, trace: Trace) -> str:
        """What messages call it."""
        return os.path.basename(trace.path)

    def is_noise(self, parsed: Parsed[Links]) -> bool:
        """Whether the trace is one that the agent writes for itself, and no session."""
        return False

    def may_be_child(self, trace: Trace) -> bool:
        """False if the trace's place alone shows that it is no subagent."""
        return True

    def conversation(
        self, parts: Sequence[Parsed[Links]], everything: list[Trace] | None
    ) -> tuple[list[Message], list[Notice]]:
        """One session's messages. With `everything`, also those that it inherits from other traces."""
        return joined_copies(parts), []

    def companions(self) -> list[str]:
        """Files besides the traces whose change can change a session."""
        return []


AnyBrowsable = Browsable[Any]


def joined_copies(copies: Sequence[AnyParsed]) -> list[Message]:
    """The longest copy's messages, with any that only another copy has."""
    versions = sorted((copy.session.messages for copy in copies if copy.session), key=len, reverse=True)
    if len(versions) < 2:
        return versions[0] if versions else []
    longest, *others = versions
    known = {(message.role, message.at) for message in longest}
    extra = {(m.role, m.at): m for messages in others for m in messages if (m.role, m.at) not in known}
    return sorted([*longest, *extra.values()], key=lambda message: message.at) if extra else longest


class Nesting(Browsable[Links]):
    """Its subagents have no traces of their own, and are found only by reading their session's."""

    @abstractmethod
    def within(self, parsed: Parsed[Links]) -> list[Parsed[Links]]:
        """Each subagent, with a trace that reads as that subagent alone and whose mtime is its last activity."""


class Indexed(Agent[Links]):
    """It has an index that lists sessions quicker than their traces do."""

    @abstractmethod
    def index(self) -> Iterator[Parsed[Links] | Notice] | Notice | None:
        """Its sessions, newest first, with a notice in place of each stale one.

        A lone notice says why the index cannot serve, and None that the user has not allowed it.
        """


class ReadsInWorkers(Agent[Links]):
    """Its traces can be read in other processes."""

    @abstractmethod
    def reader(self) -> Callable[[Trace, Request], Parsed[Links]]:
        """`read`, in a form that can be pickled."""

    @abstractmethod
    def effort(self, trace: Trace, request: Request) -> int:
        """About how many bytes reading it will take."""


class Cacheable(Agent[Links]):
    """Each of its traces is one file, and its parser says when nothing else went into a result."""

    links_type: type[Links]


class Recovering(Agent[Links]):
    """It keeps a list of what was typed, which outlives its traces."""

    @abstractmethod
    def recover(self, listed: Listed, request: Request) -> Related:
        """The sessions in the window that have no trace, with their prompts marked as recovered."""


class Retention(Struct, frozen=True, kw_only=True):
    period: int  # for how long it keeps a session after its last activity
    program: str  # its name, as people write it
    remedy: str  # how to lengthen the period, as the rest of "To keep it, …"
    cleans_everywhere: bool = True  # so one old session shows that it has deleted none
    last_cleaned: int = clock.LATEST  # it has deleted nothing since


class Expiring(ABC):
    """It deletes old sessions. `expiry` makes the notices and the ledger's coverage of this."""

    name: str

    @abstractmethod
    def retention(self) -> Retention | None:
        """None if it is not in use."""

    @abstractmethod
    def expiring_activity(self) -> list[int]:
        """The last activity of each session that it will delete."""
