"""`worklog watch`: turns successive readings of a session into a stream of changes.

A "trace" is where a session, or a part of one, is stored: a file, or rows of a database.
"""

import os
import time
from collections.abc import Iterator
from operator import attrgetter

from worklog.core.errors import RunError
from worklog.core.files import file_revision
from worklog.operations.browse.conversation import (
    Conversation,
    ConversationError,
    ExcludedError,
    MessageChoice,
)
from worklog.operations.browse.lookup import Target
from worklog.operations.browse.visibility import Visibility
from worklog.publish.gate import Gate
from worklog.results.sessions import (
    Appended,
    MemberNumber,
    Snapshot,
    SnapshotReason,
    Transcript,
    WatchError,
    WatchUpdate,
)
from worklog.sources.agents.agent import Trace
from worklog.sources.agents.jsonl import FROZEN_MTIME
from worklog.sources.reading.request import Depth, Request

# The fields of a card whose change calls for a new snapshot.
_identity = attrgetter("id", "title", "cwd", "path", "parent", "archived")
# A folder changed this lately can change again within the same tick of its mtime.
_UNSETTLED_NS = 2_000_000_000


class Watch:
    """Follows a session and its subagents, together called its members, and tells what has changed in them.

    It holds a conversation for each member, and what was last shown of each. The agent's files are listed again
    only when one of its folders has changed.
    """

    def __init__(self, target: Target, choice: MessageChoice) -> None:
        self._target, self._agent, self._choice = target, target.agent, choice
        self._gate, self._visibility = Gate(self._agent.settings), Visibility(self._agent.settings)
        self._created: int | None = None  # when the session began
        self._errors: set[str] = set()  # of the last poll
        # The last listing of the agent's files.
        self._all_traces: list[Trace] = []
        self._folders: dict[str, int] = {}  # with their mtimes
        self._listed_at = 0
        self._companions: object = None  # the revisions of other files that bear on sessions
        # What the traces' heads say, by path and id.
        self._parents: dict[tuple[str, str], str] = {}
        # Heads not yet whole, with revisions.
        self._undecided: dict[tuple[str, str], tuple[Trace, object]] = {}
        # The members, by id.
        self._members: dict[str, list[Trace]] = {}
        self._conversations: dict[str, Conversation] = {}
        self._nested: dict[str, Transcript] = {}  # the subagents that have no trace
        self._shown: dict[str, Transcript] = {}
        self._stale: set[str] = set()  # whose transcript must be made anew
        self._numbers: dict[str, MemberNumber] = {target.id: 0}

    def poll(self) -> Iterator[WatchUpdate]:
        """Yield the changes since the last call. The first call raises RunError if the session cannot be shown."""
        before = self._shown
        errors = self._refresh()
        if before and errors:
            # Most often the file has only just been moved or compressed.
            self._list_traces()
            errors = self._refresh()
        if self._target.id not in self._shown:
            raise RunError(errors[0])
        if self._shown is not before:
            yield from _differences(self._numbered(before), self._numbered(self._shown))
        faults = [fault for conversation in self._conversations.values() for fault in conversation.faults]
        for conversation in self._conversations.values():
            conversation.faults.clear()
        # An error that lasts is told once.
        for message in (*(error for error in errors if error not in self._errors), *faults):
            yield WatchError(self._gate.line(message))
        self._errors = set(errors)

    def _numbered(self, shown: dict[str, Transcript]) -> dict[MemberNumber, Transcript]:
        """Key the transcripts by each member's lasting number, with the session first."""
        ids = sorted(shown, key=lambda id: id != self._target.id)
        return {self._numbers.setdefault(id, len(self._numbers)): shown[id] for id in ids}

    def _refresh(self) -> list[str]:
        """Bring the members and their transcripts up to date, and return the errors met."""
        companions = [file_revision(path) for path in self._agent.companions()]
        if companions != self._companions:
            self._stale |= self._shown.keys()
        if companions != self._companions or self._folders_changed():
            self._companions = companions
            self._list_traces()
        elif any(file_revision(trace.path) != revision for trace, revision in self._undecided.values()):
            self._find_members()
        errors, updated = [], {}
        for member, traces in self._members.items():
            if member not in self._conversations:
                self._conversations[member] = Conversation(self._agent, self._choice, self._visibility)
            try:
                if not traces:
                    raise ConversationError(f"the session {member} is no longer there")
                # Stale until shown, so that a failure on the way is tried again.
                if self._conversations[member].update(traces):
                    self._stale.add(member)
                if member in self._stale:
                    updated[member], _ = self._conversations[member].transcript(self._all_traces)
                    if member == self._target.id:
                        self._nested = self._conversations[member].nested(self._all_traces)
                    self._stale.discard(member)
            except ExcludedError as error:
                if member == self._target.id:
                    errors.append(str(error))
                else:
                    self._stale.discard(member)  # a subagent is left out silently
            except RunError as error:
                errors.append(str(error))
        kept = {member: self._shown[member] for member in self._members if member in self._shown}
        # `poll` takes a new dictionary as the sign of a change.
        if updated or len(kept | self._nested) < len(self._shown):
            self._shown = kept | updated | self._nested
        self._agent.close()
        return errors

    def _folders_changed(self) -> bool:
        """Say whether a folder has changed since it was listed, or may have without its mtime showing it."""
        for folder, listed_mtime in self._folders.items():
            try:
                mtime = os.stat(folder).st_mtime_ns
            except OSError:
                mtime = 0
            if mtime != listed_mtime or 0 <= self._listed_at - mtime < _UNSETTLED_NS:
                return True
        return False

    def _list_traces(self) -> None:
        self._listed_at = time.time_ns()
        listed = self._agent.find(Request())
        self._all_traces, self._folders = listed.traces, listed.folders
        self._find_members()

    def _find_members(self) -> None:
        """Find the traces of the session, and then of its subagents at any depth."""
        session_traces = self._target.traces_among(self._all_traces)
        if not session_traces:
            # The session is gone, so no new subagent is looked for. Those already shown are still followed.
            members = [self._target.id, *(member for member in self._shown if member not in self._nested)]
            self._members = {
                member: [trace for trace in self._all_traces if trace.id == member] for member in members
            }
            return
        self._members = {self._target.id: session_traces}
        created = self._creation_time(session_traces[0])
        recent = [trace for trace in self._all_traces if trace.mtime >= created - FROZEN_MTIME]
        self._undecided = {key: head for key, head in self._undecided.items() if os.path.exists(key[0])}
        children: dict[str, list[Trace]] = {}
        for trace in filter(self._agent.may_be_child, recent):
            children.setdefault(self._parent_id(trace), []).append(trace)
        waiting = [self._target.id]
        while waiting:
            for trace in children.pop(waiting.pop(0), []):
                if trace.id != self._target.id:
                    self._members.setdefault(trace.id, []).append(trace)
                    waiting.append(trace.id)

    def _creation_time(self, trace: Trace) -> int:
        """Return when the session began. It is read only once, from the first trace given."""
        if self._created is None:
            session = self._agent.read(trace, Request(Depth.IDENTITY, timezone="UTC")).session
            self._created = min(session.created if session else 0, trace.mtime)
        return self._created

    def _parent_id(self, trace: Trace) -> str:
        """Return the id of the session that started this trace's, or "" if there is none or it is not yet known.

        It is read once from each file's head, as soon as the head is whole.
        """
        key = trace.path, trace.id
        if key in self._parents:
            return self._parents[key]
        revision = file_revision(trace.path)
        if key in self._undecided and self._undecided[key][1] == revision:
            return ""
        parsed = self._agent.read(trace, Request(Depth.IDENTITY, timezone="UTC"))
        session = parsed.session
        if session and (session.parent or (session.created and (session.internal or not session.delegated))):
            self._undecided.pop(key, None)
            self._parents[key] = "" if self._agent.is_noise(parsed) else session.parent
            return self._parents[key]
        self._undecided[key] = trace, revision
        return ""


def _differences(
    before: dict[MemberNumber, Transcript], after: dict[MemberNumber, Transcript]
) -> Iterator[WatchUpdate]:
    """Yield the messages that were added, or a whole snapshot if anything else has changed."""
    if reason := _reason_for_snapshot(before, after):
        yield Snapshot(reason, after)
        return
    for member, transcript in after.items():
        if new := transcript.messages[len(before[member].messages) :]:
            yield Appended(member, transcript.card.id, new)


def _reason_for_snapshot(
    before: dict[MemberNumber, Transcript], after: dict[MemberNumber, Transcript]
) -> SnapshotReason | None:
    """Return why the change cannot be told as added messages, or None if it can."""
    if not before:
        return "initial"
    pairs = [(before[member], after[member]) for member in after if member in before]
    if any(new.messages[: len(old.messages)] != old.messages for old, new in pairs):
        return "history_rewritten"
    if before.keys() != after.keys() or any(_identity(old.card) != _identity(new.card) for old, new in pairs):
        return "source_changed"
    return None
