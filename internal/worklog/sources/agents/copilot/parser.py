"""Reads one `events.jsonl`, in which a session's lines and its subagents' are mixed."""

import os
import re

from msgspec import Struct

from worklog.core import clock
from worklog.model.session import Message, Session
from worklog.sources.agents.copilot.agent import EVENTS, Copilot, Subagents
from worklog.sources.agents.copilot.workspace import workspace_beside
from worklog.sources.reading.parser import Parser
from worklog.sources.reading.recorder import Author, Recorder
from worklog.sources.reading.records import Decoder, NotObject, table, tables, text
from worklog.sources.reading.request import Request


class Arguments(Struct, gc=False):
    path: object = None
    description: object = None


class Data(Struct, gc=False):
    sessionId: object = None
    copilotVersion: object = None
    context: object = None
    cwd: object = None
    branch: object = None
    selectedModel: object = None
    newModel: object = None
    model: object = None
    content: object = None
    attachments: object = None
    source: object = None
    delivery: object = None
    isAutopilotContinuation: object = None
    apiCallId: object = None
    toolCallId: object = None
    parentToolCallId: object = None
    toolName: object = None
    arguments: Arguments | NotObject = None
    success: object = None
    fileEdits: object = None
    isUserRequested: object = None
    actor: object = None
    decisionSource: object = None
    reason: object = None
    infoType: object = None
    message: object = None
    agentDescription: object = None


class Line(Struct, gc=False):
    type: object = None
    timestamp: object = None
    agentId: object = None
    data: Data | NotObject = None


_MESSAGES = ("user.message", "assistant.message")
_HEADLESS, _HEADLESS_WITHIN = "running in non-interactive mode", 300
_ID_IN_BRACKETS = re.compile(r"\(([0-9a-f-]{36})\)")


class Thread:
    """The main agent or one subagent."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.session = recorder, recorder.session
        self.last_reply: tuple[str, Message | None] = ("", None)  # with the id of its call to the model

    def reply(self, at: int, data: Data, *, own: bool) -> None:
        said, call = text(data.content), text(data.apiCallId)
        if not said.strip():
            return
        earlier_call, earlier = self.last_reply
        if not call or call != earlier_call:
            self.last_reply = call, self.recorder.reply(at, said, inherited=not own)
        elif earlier:
            earlier.text += f"\n\n{said}"


class EventsParser(Parser[Line, Subagents]):
    """It never seeks, as whether a prompt was headless can stand on any earlier line.

    Its session is the file's, unless it was given a subagent's id.
    """

    decode = Decoder(Line)
    routine = re.compile(rb'\{"type":"(?:model\.|session\.usage_record")')

    def __init__(self, path: str, session: Session, request: Request) -> None:
        super().__init__(path, session, request)
        own_id = Copilot.id_of(*os.path.split(path))
        self._wanted_subagent = "" if session.id == own_id else session.id
        main = Recorder(Session(session.source, own_id), request) if self._wanted_subagent else self.recorder
        self._main = Thread(main)
        self.tolerates_damage = False  # until the first line, which tells the directory and a fork's copies
        self._subagents: dict[str, Thread] = {}
        self._started_by_call: dict[str, str] = {}
        self._running_tools: dict[str, tuple[object, Arguments]] = {}
        self._workspace = workspace_beside(path)
        self._first_prompt: str | None = None  # empty if it can no longer be known
        self._first_own_prompt = 0
        self._unanswered_since = 0  # the system message that governs these prompts may be yet to come
        self._is_headless = False
        main.session.originator, main.session.entry_point = self._workspace.client, "cli"

    @classmethod
    def time_of(cls, record: Line) -> int | None:
        return clock.from_iso(record.timestamp)

    def feed(self, record: Line) -> None:
        kind, data = text(record.type), record.data if isinstance(record.data, Data) else Data()
        call = text(data.toolCallId if kind == "subagent.started" else data.parentToolCallId)
        subagent = text(record.agentId) or self._started_by_call.get(call, call)
        if not subagent:
            self._note_first_prompt(kind, data)
        if (at := self.time_of(record)) is None:
            self.undated += kind in _MESSAGES
        elif kind == "session.start":
            self._start(at, data)
        elif at < self._main.session.created:
            if not subagent:
                self._inherited(at, kind, data)
        elif "human_response" in (data.actor, data.decisionSource):
            self._answer(at, self._subagents.get(subagent, self._main))
        elif subagent:
            self._at_work(self._subagent(subagent, at, kind, data), at, kind, data)
        else:
            self._in_main(at, kind, data)

    def _answer(self, at: int, asker: Thread) -> None:
        """It is the person who answers, in the main session, even when a subagent asks."""
        main, asked_at = self._main.recorder, asker.recorder.turns.latest
        if asker is not self._main:
            asker.recorder.turns.waited(None, at)
        main.answer(at, asked_at=max(asked_at, main.turns.latest), headless=False)

    def _note_first_prompt(self, kind: str, data: Data) -> None:
        is_prompt = kind == "user.message" and _author(data) is Author.PERSON
        if self._first_prompt is None and (is_prompt or data.infoType == "rewind"):
            self._first_prompt = "" if self.damaged else text(data.content)

    def _start(self, at: int, data: Data) -> None:
        session = self._main.session
        if not session.created:
            self.identified, self.tolerates_damage = not self._wanted_subagent, True
            session.id, session.created = text(data.sessionId) or session.id, at
            session.cwd, session.cli_version = text(table(data.context).get("cwd")), text(data.copilotVersion)
            self._move(at, data)

    def _move(self, at: int, data: Data) -> None:
        session, context = self._main.session, table(data.context)
        Recorder.label(session.directories, at, context.get("cwd") or data.cwd)
        Recorder.label(session.branches, at, context.get("branch") or data.branch)
        Recorder.label(session.models, at, data.selectedModel)

    def _inherited(self, at: int, kind: str, data: Data) -> None:
        if kind == "user.message" and (said := text(data.content)):
            self._main.recorder.prompt(at, said, author=_author(data), inherited=True)
        elif kind == "assistant.message":
            self._main.reply(at, data, own=False)
        elif kind == "system.message":
            self._govern(data)

    def _in_main(self, at: int, kind: str, data: Data) -> None:
        recorder = self._main.recorder
        if kind == "system.message":
            self._govern(data)
        elif kind == "system.notification":
            recorder.prompt(at, text(data.content), author=Author.BACKGROUND)
        elif kind == "tool.user_requested":
            recorder.end_turn()
            recorder.instant(at, headless=False)
        elif kind in ("session.resume", "session.context_changed"):
            if kind == "session.resume":
                recorder.end_turn()
                self._unanswered_since = 0
            self._move(at, data)
        elif kind == "session.info" and data.infoType == "fork":
            ids = _ID_IN_BRACKETS.findall(text(data.message))
            if len(ids) > 1 and ids[-1] == recorder.session.id:
                recorder.session.forked_from = ids[-2]
        else:
            self._at_work(self._main, at, kind, data)

    def _govern(self, system_message: Data) -> None:
        self._is_headless = _HEADLESS in text(system_message.content)[:_HEADLESS_WITHIN]
        if self._unanswered_since:
            self._main.recorder.mark_headless(self._unanswered_since, self._is_headless)
        governs_first_prompt = not self._first_own_prompt or self._first_own_prompt == self._unanswered_since
        if governs_first_prompt:
            session = self._main.session
            session.headless, session.entry_point = (
                self._is_headless,
                "headless" if self._is_headless else "cli",
            )

    def _subagent(self, id: str, at: int, kind: str, data: Data) -> Thread:
        if id not in self._subagents:
            main = self._main.session
            is_wanted = id == self._wanted_subagent
            recorder = self.recorder if is_wanted else Recorder(Session(main.source, id), self.request)
            self._subagents[id], self.identified = Thread(recorder), self.identified or is_wanted
            session = recorder.session
            session.parent, session.delegated, session.entry_point = main.id, True, "subagent"
            session.created, session.originator, session.cli_version = at, main.originator, main.cli_version
            session.cwd = main.directories[-1][1] if main.directories else main.cwd
            session.branches = main.branches[-1:]
        session = self._subagents[id].session
        if kind == "subagent.started":
            self._started_by_call[text(data.toolCallId)] = id
            # In 1.0.24 its own description is that of its type, and only the call has the task's.
            _, asked = self._running_tools.get(text(data.toolCallId), (None, Arguments()))
            session.title = text(asked.description) or text(data.agentDescription)
        elif (sender := text(data.source).removeprefix("agent-")) in self._subagents and sender != id:
            session.parent = session.parent if session.has_messages else sender
        return self._subagents[id]

    def _at_work(self, thread: Thread, at: int, kind: str, data: Data) -> None:
        recorder = thread.recorder
        recorder.label(thread.session.models, at, data.newModel)
        if kind == "user.message":
            return self._prompt(thread, at, data)
        if data.isUserRequested or not kind.startswith(("assistant.", "tool.execution_", "abort")):
            return None
        recorder.line(at)
        recorder.work(at, at)
        if thread is self._main:
            self._unanswered_since = 0
        if kind == "assistant.message":
            recorder.label(thread.session.models, at, data.model)
            thread.reply(at, data, own=True)
        elif kind == "tool.execution_start" and isinstance(data.arguments, Arguments):
            self._running_tools[text(data.toolCallId)] = data.toolName, data.arguments
        elif kind == "tool.execution_complete":
            for path in self._changed(data):
                recorder.file(at, path)
        elif kind == "abort":
            recorder.end_turn()
            if "user" in text(data.reason):
                recorder.instant(at, headless=self._is_headless)
        return None

    def _prompt(self, thread: Thread, at: int, data: Data) -> None:
        author = _author(data)
        if thread is self._main and author is Author.PERSON:
            self._first_own_prompt = self._first_own_prompt or at
            self._unanswered_since = self._unanswered_since or at
        thread.recorder.line(at)
        thread.recorder.prompt(
            at,
            text(data.content),
            author=author,
            headless=self._is_headless,
            steering=data.delivery == "steering",
        )

    def _changed(self, result: Data) -> list[str]:
        tool, arguments = self._running_tools.pop(text(result.toolCallId), (None, Arguments()))
        paths = [edit.get("path") for edit in tables(result.fileEdits)]
        if not paths and result.success is True and tool in ("edit", "create"):
            paths = [arguments.path]
        return list(filter(None, map(text, paths)))

    def finish(self) -> None:
        for thread in (self._main, *self._subagents.values()):
            thread.recorder.finish()

    def refresh(self) -> None:
        self._main.session.title = self._workspace.title(self._first_prompt)

    def links(self) -> Subagents:
        """Those below its session, at any depth."""
        below = {self.session.id: self.session}
        for thread in self._subagents.values():
            if thread.session.parent in below:
                below.setdefault(thread.session.id, thread.session)
        return list(below.values())[1:]

    @staticmethod
    def file_name(path: str) -> str:
        folder, name = os.path.split(path)
        return f"{os.path.basename(folder)}/{name}" if name == EVENTS else name


def _author(message: Data) -> Author:
    source = text(message.source)
    if source.startswith(("system", "skill-")):
        return Author.BACKGROUND
    is_empty = not text(message.content).strip() and not message.attachments
    is_typed = source in ("", "user") and not message.isAutopilotContinuation and not is_empty
    return Author.PERSON if is_typed else Author.MACHINE
