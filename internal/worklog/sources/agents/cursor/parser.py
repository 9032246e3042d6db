"""Turns one chat's bubbles (Cursor's word for messages) into a session."""

from contextlib import suppress

from msgspec import Struct

from worklog.core import clock
from worklog.core.notices import Notice
from worklog.model.session import Session
from worklog.sources.agents.cursor.agent import Fingerprints
from worklog.sources.agents.cursor.records import Bubble, Tool
from worklog.sources.agents.cursor.store import Store
from worklog.sources.reading.documents import parse_document
from worklog.sources.reading.recorder import Author, Recorder
from worklog.sources.reading.records import items, table, text
from worklog.sources.reading.request import Depth, Request

_USER, _AGENT = 1, 2
_EDIT = 38  # the tool's name changes between releases
_BUTTON, _TASK_ENDED = 1, 3  # why Cursor wrote a message in the user's role


class Step(Struct, gc=False):
    """What is kept of a bubble, which can be many megabytes."""

    at: int | None
    author: Author | None  # None for the agent
    text: str | None  # None if it has none, and empty if the request does not keep it
    content: int | None  # a hash of its text and its tool call, if it has either
    sent_at: int | None  # in old replies, when their prompt was sent
    edited_file: str
    is_listed: bool = False  # it is in the chat's list of messages, and so was not undone


class CursorParser:
    """Reads one chat. After `run` it holds the session, the bubbles' fingerprints and the faults that it met."""

    def __init__(self, store: Store, id: str, request: Request) -> None:
        self._store, self._request = store, request
        self.session = Session("cursor", id)
        self._recorder = Recorder(self.session, request)
        self.fingerprints: Fingerprints = {}
        self.notices: list[Notice] = []
        self.undated = 0

    def run(self) -> None:
        self._describe()
        if self._request.depth is Depth.IDENTITY:
            return
        steps = self._steps()
        self._date_prompts(steps)
        # Neighbours can share a time, and then the sort keeps their order.
        for step in sorted(steps, key=lambda step: step.at or 0):
            if step.at:
                self._record(step, step.at)
        self._recorder.finish()

    def _describe(self) -> None:
        """Fill in what the chat's own record says: its title, directory, parent and model."""
        session, store = self.session, self._store
        composer = store.composers[session.id]
        session.title, session.created = text(composer.name), composer.created
        session.cwd = store.directory(session.id)
        session.parent, session.delegated = store.parents.get(session.id, ""), session.id in store.parents
        session.entry_point = "subagent" if session.delegated else "editor"
        if (model := table(composer.modelConfig).get("modelName")) != "default":
            Recorder.label(session.models, 0, model)

    def _steps(self) -> list[Step]:
        """Return the bubbles as steps: first in the chat's order, then those that were edited away or regenerated."""
        contents = self._store.contents(self.session.id)
        inline = items(contents.conversation, Bubble)
        bubbles = {text(bubble.bubbleId) or str(index): bubble for index, bubble in enumerate(inline)}
        order = [text(head.bubbleId) for head in items(contents.fullConversationHeadersOnly, Bubble)]
        if isinstance(contents.conversationMap, dict):
            bubbles |= {
                id: bubble for id, bubble in contents.conversationMap.items() if isinstance(bubble, Bubble)
            }
        steps = {id: self._step(bubble) for id, bubble in bubbles.items()}
        steps |= {id: self._step(bubble) for id, bubble in self._store.bubbles(self.session.id, self.notices)}
        listed = [step for id in order or list(steps) if (step := steps.pop(id, None))]
        for step in listed:
            step.is_listed = True
        return listed + sorted(filter(None, steps.values()), key=lambda step: step.author is None)

    def _step(self, bubble: Bubble) -> Step | None:
        """Reduce a bubble to a step, or return None if it is neither the user's nor the agent's."""
        written, timing = text(bubble.text).strip(), table(bubble.timingInfo)
        if bubble.type not in (_USER, _AGENT):
            return None
        tool = bubble.toolFormerData if isinstance(bubble.toolFormerData, Tool) else Tool()
        ended = clock.from_epoch(timing.get("clientEndTime")) or clock.from_epoch(
            timing.get("clientSettleTime")
        )
        is_wanted = self._recorder.keeps_text or (self._request.prompts and bubble.type == _USER)
        return Step(
            at=bubble.at or ended,
            author=_author(bubble),
            text=(written if is_wanted else "") if written else None,
            content=hash((written, text(tool.toolCallId))) if written or tool.toolCallId else None,
            sent_at=clock.from_epoch(timing.get("clientRpcSendTime")),
            edited_file=_edited_file(tool),
        )

    def _date_prompts(self, steps: list[Step]) -> None:
        """Date old prompts by their replies, and count the undated messages that may belong to the window."""
        prompt = None
        for step in steps:
            if step.author:
                prompt = step
            elif prompt and prompt.is_listed and step.is_listed:
                prompt.at = prompt.at or step.sent_at
        last_known = self.session.created
        for step in steps:
            if step.at is None and step.text is not None and step.is_listed:
                self.undated += not last_known or self._request.start <= last_known < self._request.end
            last_known = step.at or last_known

    def _record(self, step: Step, at: int) -> None:
        """Tell the recorder of one step, unless it repeats an earlier one."""
        recorder, message = self._recorder, None
        recorder.line(at)
        if step.content is not None:
            if (fingerprint := hash((step.author, at, step.content))) in self.fingerprints:
                return
            self.fingerprints[fingerprint] = at
        if step.author and step.text is None:
            recorder.end_turn()  # no prompt, but what follows answers it
        elif step.author:
            message = recorder.prompt(at, step.text or "", author=step.author)
        else:
            recorder.work(at, at)
            message = None if step.text is None else recorder.reply(at, step.text)
        if step.edited_file:
            recorder.file(at, step.edited_file)
        if message:
            message.undone = not step.is_listed


def _author(bubble: Bubble) -> Author | None:
    """Return who wrote a bubble in the user's role, or None if it is the agent's."""
    if bubble.type == _AGENT:
        return None
    if not bubble.isSimulatedMsg:
        return Author.PERSON
    if bubble.simulatedMsgReason == _BUTTON:
        return Author.ACTION
    return Author.BACKGROUND if bubble.simulatedMsgReason == _TASK_ENDED else Author.MACHINE


def _edited_file(tool: Tool) -> str:
    """Return the path that a completed edit changed, or "" for any other call."""
    if tool.tool == _EDIT and tool.status == "completed":
        with suppress(OSError):
            return text((table(tool.params) or parse_document(tool.params)).get("relativeWorkspacePath"))
    return ""
