"""One session's conversation, kept up to date from its files. `show` reads it once, and `watch` again and again.

A "trace" is where a session, or a part of one, is stored: a file, or rows of a database.
"""

from typing import Any, NamedTuple

from msgspec.structs import replace

from worklog.core import clock, ranges
from worklog.core.errors import RunError, reason
from worklog.core.notices import Notice, notice
from worklog.core.ranges import Range
from worklog.history.merging import merge_sessions
from worklog.model.session import Message, Session
from worklog.operations.browse.card import card, is_automation
from worklog.operations.browse.visibility import Visibility
from worklog.publish.gate import Gate
from worklog.publish.sessions import transcript_message
from worklog.results.sessions import Transcript
from worklog.settings.schema import time_rules
from worklog.sources.agents.abilities import AnyBrowsable, Follower, Nesting
from worklog.sources.agents.agent import AnyParsed, Trace
from worklog.sources.reading.request import Depth, Request


class MessageChoice(NamedTuple):
    """Which of a conversation's messages to show: inherited and undone ones too, and those of which range."""

    inherited: bool = False
    undone: bool = False
    when: Range | None = None

    def wants(self, message: Message) -> bool:
        return (self.inherited or not message.inherited) and (self.undone or not message.undone)


class ConversationError(RunError):
    """A session's traces are gone or cannot be read."""


class ExcludedError(RunError):
    """A session started in an excluded project."""


class Conversation:
    """Reads one session's traces again whenever they change, and gives the transcript so far.

    For each trace, by its path, it holds a follower that reads it, a revision that tells whether it has changed since,
    and the last good reading.
    """

    def __init__(self, agent: AnyBrowsable, choice: MessageChoice, visibility: Visibility) -> None:
        self._visibility = visibility
        self._agent, self._choice, self._gate = agent, choice, Gate(agent.settings)
        # All times are read: whether a turn was undone is decided by what came after it.
        self._request = Request(
            Depth.CONVERSATION, prompts=agent.settings.include_prompts, timezone=agent.settings.timezone
        )
        self._followers: dict[str, Follower[Any]] = {}
        self._revisions: dict[str, object] = {}
        self._parts: dict[str, AnyParsed] = {}
        self.faults: list[str] = []  # the lines that were skipped, until `watch` has told of them

    def update(self, traces: list[Trace], partial_is_fine: bool = False) -> bool:
        """Read what changed in the session's traces, and say whether anything did.

        A trace that cannot be read raises ConversationError, unless `partial_is_fine` and some messages are left.
        """
        paths = {trace.path for trace in traces}
        changed = paths != self._followers.keys()
        for gone_path in self._followers.keys() - paths:
            for table in (self._followers, self._revisions, self._parts):
                table.pop(gone_path, None)
        for trace in traces:
            if trace.path not in self._followers:
                self._followers[trace.path] = self._agent.follow(trace, self._request)
            follower = self._followers[trace.path]
            if (revision := follower.revision()) == self._revisions.get(trace.path):
                continue
            changed = True
            part: AnyParsed | None
            try:
                part, faults = follower.read()
            except OSError as error:
                # A file that is cut short still has a beginning to show, with a warning.
                part, faults = self._agent.read(trace, self._request) if partial_is_fine else None, []
                if not (part and part.session and (part.session.messages or len(traces) > 1)):
                    raise ConversationError(
                        f"{self._agent.trace_name(trace)} could not be read: {reason(error)}"
                    ) from None
            # A file that was overwritten with garbage keeps its last good reading.
            if trace.path not in self._parts or not faults or (part.session and part.session.messages):
                self._parts[trace.path] = replace(part, trace=trace)
            self._revisions[trace.path] = revision
            self.faults += faults
        return changed

    def transcript(self, all_traces: list[Trace]) -> tuple[Transcript, list[Notice]]:
        """Return the conversation as last read, and the notices about it.

        `all_traces` are all of the agent's, among which inherited history is found. Raises ExcludedError if the
        session may not be shown at all.
        """
        return self._transcript(list(self._parts.values()), all_traces)

    def nested(self, all_traces: list[Trace]) -> dict[str, Transcript]:
        """Return, by id, the transcripts of the subagents that are stored inside the session's own traces."""
        if not isinstance(agent := self._agent, Nesting):
            return {}
        subagents = (inner for part in self._parts.values() for inner in agent.within(part))
        shown = (inner for inner in subagents if inner.session and self._visibility.shows(inner.session))
        return {inner.trace.id: self._transcript([inner], all_traces)[0] for inner in shown}

    def _transcript(self, parts: list[AnyParsed], all_traces: list[Trace]) -> tuple[Transcript, list[Notice]]:
        agent, choice, gate, visibility = self._agent, self._choice, self._gate, self._visibility
        messages, broken_links = agent.conversation(parts, all_traces if choice.inherited else None)
        # Copies, as relating may change a session, and the parsers go on with theirs.
        copies = [replace(part, session=replace(part.session)) for part in parts if part.session]
        related = agent.relate(copies)
        session = merge_sessions(related.sessions or [part.session for part in copies if part.session])[0]
        if not visibility.shows(session):
            raise ExcludedError("that session is in a project that your settings exclude.")
        messages = visibility.shown_messages(session, messages)
        messages, withheld = self._without_hidden_inheritance(session, messages, all_traces)
        updated, newest = max((agent.last_active(part.trace), part.trace) for part in parts)
        start, end = ranges.bounds(choice.when) if choice.when else (0, clock.LATEST)
        transcript = Transcript(
            card(
                visibility.with_shown_words(session),
                newest,
                gate,
                updated=updated,
                discovery=agent.discovery,
                automation=is_automation([session], time_rules(agent.settings)),
                was_in_hidden_project=not visibility.shows_all_of(session),
            ),
            [
                transcript_message(message, gate)
                for message in messages
                if start <= message.at < end and choice.wants(message)
            ],
        )
        of_parts = [problem for part in parts for problem in part.notices]
        return transcript, gate.notices([*of_parts, *broken_links, *related.notices, *withheld])

    def _without_hidden_inheritance(
        self, session: Session, messages: list[Message], all_traces: list[Trace]
    ) -> tuple[list[Message], list[Notice]]:
        """Drop the inherited messages, unless no session that this one descends from was in a hidden project.

        Inherited messages do not say where they were written. So they are dropped too, with a warning, if such a
        session is deleted, or the agent does not name it.
        """
        not_inherited = [message for message in messages if not message.inherited]
        shows_inherited = self._choice.inherited and len(not_inherited) < len(messages)
        if not (shows_inherited and self._visibility.filter.may_hide):
            return messages, []
        message = (
            "inherited messages are left out, as the session that they came from was not found "
            "and may have been in an excluded project"
        )
        origin_unknown = notice(self._agent.name, "history_missing", message)
        if not (session.forked_from or session.parent):
            return not_inherited, [origin_unknown]
        request = replace(self._request, depth=Depth.ACTIVITY)
        seen, generation = {session.id, ""}, [session]
        while ids := {id for heir in generation for id in (heir.forked_from, heir.parent)} - seen:
            seen |= ids
            parts = [self._agent.read(trace, request) for trace in all_traces if trace.id in ids]
            generation = [part.session for part in parts if part.session]
            if not all(map(self._visibility.shows_all_of, generation)):
                return not_inherited, []
            if ids - {part.trace.id for part in parts if part.session}:
                return not_inherited, [origin_unknown]
        return messages, []
