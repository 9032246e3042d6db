"""What only some agents offer. An agent has an ability by deriving from its class.

A trace is where a session, or a part of one, is stored. It is a file, or rows of a database.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Protocol

from msgspec import Struct

from worklog.core import clock
from worklog.core.notices import Notice
from worklog.model.session import Message
from worklog.sources.agents.agent import Agent, AnyParsed, Links, Listing, Parsed, Related, Trace
from worklog.sources.reading.request import Request


class Follower(Protocol[Links]):
    """Reads one trace's conversation again and again."""

    def revision(self) -> object:
        """Return a cheap value that changes when the conversation may have."""

    def read(self) -> tuple[Parsed[Links], list[str]]:
        """Return the conversation so far, and the faults met since the last call. Raises OSError."""


class Browsable(Agent[Links]):
    """An agent whose sessions can be listed, shown and watched."""

    discovery: ClassVar[str] = "files"  # how `sessions` says that they were found

    @abstractmethod
    def follow(self, trace: Trace, request: Request) -> Follower[Links]:
        """Return a follower of the trace's conversation."""

    def last_active(self, trace: Trace) -> int:
        """Return the time of the trace's last activity."""
        return trace.mtime

    def trace_at(self, path: str) -> Trace | None:
        """Return the trace at a path that the user gave, if it looks like one of this agent's. Raises OSError."""
        return None

    def trace_name(self, trace: Trace) -> str:
        """Return what messages call the trace."""
        return os.path.basename(trace.path)

    def is_noise(self, parsed: Parsed[Links]) -> bool:
        """Tell whether the trace is one that the agent writes for itself, and no session."""
        return False

    def may_be_child(self, trace: Trace) -> bool:
        """Return False if it is clear, without reading the trace, that it is no subagent's."""
        return True

    def conversation(
        self, parts: Sequence[Parsed[Links]], everything: list[Trace] | None
    ) -> tuple[list[Message], list[Notice]]:
        """Join the parts of one session into its messages.

        Given `everything`, which is all of the agent's traces, add the messages that it inherits from those.
        """
        return joined_copies(parts), []

    def companions(self) -> list[str]:
        """Return the files, besides the traces, whose change can change a session."""
        return []


AnyBrowsable = Browsable[Any]


def joined_copies(copies: Sequence[AnyParsed]) -> list[Message]:
    """Return the longest copy's messages, with any that only another copy has."""
    versions = sorted((copy.session.messages for copy in copies if copy.session), key=len, reverse=True)
    if len(versions) < 2:
        return versions[0] if versions else []
    longest, *others = versions
    in_longest = {(message.role, message.at) for message in longest}
    extra = {
        (message.role, message.at): message
        for messages in others
        for message in messages
        if (message.role, message.at) not in in_longest
    }
    return sorted([*longest, *extra.values()], key=lambda message: message.at) if extra else longest


class Nesting(Browsable[Links]):
    """An agent whose subagents have no traces of their own, and are found only by reading their session's."""

    @abstractmethod
    def within(self, parsed: Parsed[Links]) -> list[Parsed[Links]]:
        """Return a result for each subagent inside the parsed trace.

        Each has a trace that reads as that subagent alone, and whose mtime is its last activity.
        """


class Indexed(Agent[Links]):
    """An agent with an index that lists its sessions quicker than their traces do."""

    @abstractmethod
    def index(self) -> Iterator[Parsed[Links] | Notice] | Notice | None:
        """Return the sessions in the index, newest first, with a notice in place of each stale one.

        A lone notice says why the index cannot serve, and None that the user has not allowed it.
        """


class ReadsInWorkers(Agent[Links]):
    """An agent whose traces can be read in other processes."""

    @abstractmethod
    def reader(self) -> Callable[[Trace, Request], Parsed[Links]]:
        """Return `read` in a form that can be pickled."""

    @abstractmethod
    def bytes_to_read(self, trace: Trace, request: Request) -> int:
        """Estimate how many bytes must be read of the trace for this request."""


class Cacheable(Agent[Links]):
    """An agent whose results can be cached.

    Each of its traces is one file, and its parser says when nothing else went into a result.
    """

    links_type: type[Links]

    def links_within(self, links: Links, start: int, end: int) -> Links:
        """Return a whole file's links as reading it between two instants would give them."""
        return links


class Recovering(Agent[Links]):
    """An agent that keeps a list of what was typed, which outlives its traces."""

    @abstractmethod
    def recover(self, listed: Listing, request: Request) -> Related:
        """Return the sessions in the window that have no trace, with their prompts marked as recovered."""


class Retention(Struct, frozen=True, kw_only=True):
    """An agent's rule for deleting old sessions."""

    period: int  # for how long the agent keeps a session after its last activity
    program: str  # the agent's name, as people write it
    remedy: str  # how to lengthen the period, as the rest of "To keep it, …"
    last_cleaned: int = clock.LATEST  # the agent has deleted nothing since this time
    last_launched: int = 0  # the agent ran at this time, perhaps without leaving a session


class Expiring(ABC):
    """An agent that deletes old sessions. The module `expiry` derives notices and the ledger's coverage from it."""

    name: str

    @abstractmethod
    def retention(self) -> Retention | None:
        """Return the rule for deleting sessions, or None if the agent is not in use."""

    @abstractmethod
    def expiring_activity(self) -> list[int]:
        """Return the time of the last activity of each session that the agent will delete."""

    def has_never_cleaned(self, overdue_before: int) -> bool:
        """Tell whether a session from before this time is still there, which any clean-up would have deleted."""
        return False
