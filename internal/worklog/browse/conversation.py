"""One session's conversation, kept up to date from its files. `show` reads it once, and `watch` again and again."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from worklog import clock, ranges
from worklog.browse.card import Card, card
from worklog.errors import RunError, reason
from worklog.masking import Masker
from worklog.model import Message, Notice
from worklog.ranges import Range
from worklog.reading.request import Depth, Request
from worklog.reading.scan import short_name
from worklog.settings.schema import masker
from worklog.sources.agent import Agent, Follower, Parsed, Trace
from worklog.timeline.merging import merge_sessions

Said = dict[str, Any]


class Choice(NamedTuple):
    inherited: bool = False
    undone: bool = False
    when: Range | None = None


class Shown(NamedTuple):
    card: Card
    messages: list[Said]


class UnreadableError(RunError):
    pass


class Conversation:
    def __init__(self, agent: Agent, choice: Choice) -> None:
        self._agent, self._choice = agent, choice
        self._mask: Masker = masker(agent.settings)
        # The window is left open: whether a turn was undone is decided by what came after it.
        self._request = Request(
            Depth.CONVERSATION, prompts=agent.settings.include_prompts, timezone=agent.settings.timezone
        )
        self._followers: dict[str, Follower] = {}
        self._stamps: dict[str, object] = {}
        self._parts: dict[str, Parsed] = {}
        self._masked: dict[str, str] = {}
        self.faults: list[str] = []

    def update(self, traces: list[Trace], partial_is_fine: bool = False) -> bool:
        """Read what changed in the session's traces, and say whether anything did."""
        paths = {trace.path for trace in traces}
        changed = paths != self._followers.keys()
        for gone in self._followers.keys() - paths:
            for table in (self._followers, self._stamps, self._parts):
                table.pop(gone, None)
        for trace in traces:
            if trace.path not in self._followers:
                self._followers[trace.path] = self._agent.follow(trace, self._request)
            follower = self._followers[trace.path]
            if (stamp := follower.stamp()) == self._stamps.get(trace.path):
                continue
            changed = True
            parsed: Parsed | None
            try:
                parsed, faults = follower.read()
            except OSError as error:
                # A file that is cut short still has a beginning to show, with a warning.
                parsed, faults = self._agent.read(trace, self._request) if partial_is_fine else None, []
                if not (parsed and parsed.session and (parsed.session.messages or len(traces) > 1)):
                    raise UnreadableError(
                        f"{short_name(trace.path)} could not be read: {reason(error)}"
                    ) from None
            # A file that was overwritten with garbage keeps its last good reading.
            if trace.path not in self._parts or not faults or (parsed.session and parsed.session.messages):
                self._parts[trace.path] = parsed._replace(trace=trace)
            self._stamps[trace.path] = stamp
            self.faults += faults
        return changed

    def notices(self) -> list[Notice]:
        found = [found for part in self._parts.values() for found in part.notices] + self._agent.notices
        return [replace(entry, message=self._mask.line(entry.message)) for entry in dict.fromkeys(found)]

    def shown(self, everything: list[Trace]) -> Shown:
        agent, choice = self._agent, self._choice
        parts = list(self._parts.values())
        messages = agent.conversation(parts, everything if choice.inherited else None)
        # Copies, as relating may change a session, and the parsers go on with theirs.
        copies = [part._replace(session=replace(part.session)) for part in parts if part.session]
        sessions = merge_sessions(agent.relate(copies) or [part.session for part in copies if part.session])
        updated, newest = max((agent.last_active(part.trace), part.trace) for part in parts)
        start, end = ranges.bounds(choice.when) if choice.when else (0, clock.LATEST)
        kept = (
            message
            for message in messages
            if start <= message.at < end
            and (choice.inherited or not message.inherited)
            and (choice.undone or not message.undone)
        )
        return Shown(
            card(sessions[0], newest, updated, agent.discovery, self._mask), [self._said(m) for m in kept]
        )

    def _said(self, message: Message) -> Said:
        if message.text not in self._masked:
            self._masked[message.text] = self._mask.text(message.text)
        said: Said = {"role": message.role, "time": clock.iso(message.at), "text": self._masked[message.text]}
        marks = {
            "phase": self._mask.line(message.phase),
            "inherited": message.inherited,
            "undone": message.undone,
        }
        return said | {name: value for name, value in marks.items() if value}
