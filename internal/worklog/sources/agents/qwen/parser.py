"""Reads one of Qwen Code's chats, in the order of its lines."""

import re
from pathlib import Path

from msgspec import Struct

from worklog.core import clock
from worklog.model.session import Message, Session
from worklog.sources.agents import gemini_family as family
from worklog.sources.agents.gemini_family import Content, Function, Part
from worklog.sources.reading.documents import optional_document
from worklog.sources.reading.message_tree import MessageTree
from worklog.sources.reading.parser import Parser
from worklog.sources.reading.recorder import Author
from worklog.sources.reading.records import Decoder, NotObject, items, table, text
from worklog.sources.reading.request import Request


class Body(Struct, gc=False):
    parts: Content = None


class Telemetry(Struct, gc=False):
    function_name: object = None
    decision: object = None


class Payload(Struct, gc=False):
    customTitle: object = None
    displayText: object = None
    rawCommand: object = None
    sentToModel: object = None
    uiEvent: Telemetry | NotObject = None


class Line(Struct, gc=False):
    uuid: object = None
    parentUuid: object = None
    sessionId: object = None
    timestamp: object = None
    type: object = None
    subtype: object = None
    provenance: object = None
    cwd: object = None
    version: object = None
    gitBranch: object = None
    model: object = None
    isSidechain: object = None
    agentId: object = None
    forkedFrom: object = None
    message: Body | NotObject = None
    systemPayload: Payload | NotObject = None

    @property
    def parts(self) -> Content:
        return self.message.parts if isinstance(self.message, Body) else None

    @property
    def payload(self) -> Payload:
        return self.systemPayload if isinstance(self.systemPayload, Payload) else Payload()


_AUTHORS = {
    "": Author.PERSON,
    "mid_turn_user_message": Author.PERSON,
    "realtime_message": Author.ACTION,
    "notification": Author.BACKGROUND,
}
_EDITORS = ("edit", "write_file", "notebook_edit")
_QUESTION = "ask_user_question"
# A decision is logged when its tool ends, which tells when it was made only if the tool takes no time.
_INSTANT_TOOLS = (*_EDITORS, _QUESTION, "exit_plan_mode")
_FIRST_WITH_SNAPSHOTS = (0, 24)  # as far as is known


class ChatParser(Parser[Line, None]):
    decode = Decoder(Line)
    untitled = re.compile(rb'\{"uuid":[^{]{1,300}?,"type":"(?:user|assistant|tool_result)"')

    def __init__(self, path: str, session: Session, request: Request) -> None:
        super().__init__(path, session, request)
        self._branches = MessageTree()
        self._edits: dict[str, str] = {}  # the path of each call that has no result yet
        self._command = ""  # as typed, until its expansion comes
        self._first_prompt = 0
        self._unanswered_prompt = 0  # a snapshot may yet show that it was typed
        self._is_headless = False  # the latest prompt
        self._model: object = None  # a subagent's, which its lines lack

    @classmethod
    def time_of(cls, record: Line) -> int | None:
        return clock.from_iso(record.timestamp)

    def feed_title(self, record: Line) -> None:
        if record.subtype == "custom_title":
            self.session.title = text(record.payload.customTitle)

    def feed(self, record: Line) -> None:
        self.feed_title(record)
        if (at := self.time_of(record)) is None:
            self.undated += record.type in ("user", "assistant") and bool(family.texts(record.parts))
            return
        if own := not record.forkedFrom:
            self._locate(at, record)
        else:
            self.session.forked_from = text(table(record.forkedFrom).get("sessionId"))
        message = None
        if record.type == "user":
            message = self._user(at, record, own)
        elif record.type == "assistant":
            message = self._assistant(at, record, own)
        elif own and record.type == "tool_result":
            self._results(at, record)
        elif record.type == "system":
            self._system(at, record, own)
        if self.recorder.keeps_text:
            self._branches.add(text(record.uuid), text(record.parentUuid), message, forks=True)

    def _locate(self, at: int, line: Line) -> None:
        session, recorder = self.session, self.recorder
        if not self.identified and text(line.sessionId):
            self._identify(at, line)
        if line.type in ("user", "assistant", "tool_result"):
            self.first_time = self.first_time or at
            recorder.line(at)
            recorder.label(session.directories, at, line.cwd)
            recorder.label(session.branches, at, line.gitBranch)

    def _identify(self, at: int, line: Line) -> None:
        session, self.identified = self.session, True
        session.created, session.cwd, session.cli_version = at, text(line.cwd), text(line.version)
        if line.isSidechain is True:
            record = optional_document(self.path.removesuffix(".jsonl") + ".meta.json")
            session.id, session.delegated = text(line.agentId) or session.id, True
            session.parent = text(record.get("parentAgentId")) or text(line.sessionId)
            session.title = text(record.get("description"))
            self._model = table(record.get("persistedCliFlags")).get("model")
        else:
            session.id = text(line.sessionId)
        family.describe_start(session, headless=False)

    def _user(self, at: int, line: Line, own: bool) -> Message | None:
        command, self._command = self._command, ""
        said = command or text(line.payload.displayText) or "\n\n".join(family.texts(line.parts))
        if not said and not family.has_picture(line.parts):
            return None
        author = _AUTHORS.get(text(line.subtype), Author.MACHINE)
        if author is Author.PERSON and line.provenance == "system":
            author = Author.MACHINE
        steering = line.subtype == "mid_turn_user_message"
        if own and author is Author.PERSON and not steering:
            self._first_prompt, self._unanswered_prompt = self._first_prompt or at, at
            self._judge(headless=not self._may_have_been_typed(at, line))
        headless = self._is_headless and author is not Author.ACTION
        return self.recorder.prompt(
            at, said, author=author, inherited=not own, headless=headless, steering=steering
        )

    def _may_have_been_typed(self, at: int, line: Line) -> bool:
        version = tuple(map(int, re.findall(r"[0-9]{1,9}", text(line.version)[:40])))
        projects = next((folder for folder in Path(self.path).parents if folder.name == "projects"), None)
        if version < _FIRST_WITH_SNAPSHOTS or projects is None:
            return True
        logs = (projects.parent / "tmp" / family.hash_of(cwd) for cwd in {text(line.cwd), self.session.cwd})
        return any(family.may_have_been_typed(str(folder / "logs.json"), at) for folder in logs)

    def _judge(self, *, headless: bool) -> None:
        self._is_headless = headless
        self.recorder.mark_headless(self._unanswered_prompt, headless)
        if self._unanswered_prompt == self._first_prompt:
            family.describe_start(self.session, headless=headless)

    def _assistant(self, at: int, line: Line, own: bool) -> Message | None:
        if own:
            self.settled, self._unanswered_prompt = self.identified, 0
            self.recorder.work(at, at)
            self.recorder.label(self.session.models, at, line.model or self._model)
            for part in items(line.parts, Part):
                if isinstance(call := part.functionCall, Function) and call.name in _EDITORS and call.path:
                    self._edits[text(call.id)] = call.path
        said = "\n\n".join(family.texts(line.parts))
        return self.recorder.reply(at, said, inherited=not own) if said else None

    def _results(self, at: int, line: Line) -> None:
        for result in family.responses(line.parts):
            if result.name == _QUESTION and not result.has_failed:
                self._decision(at)
            if (path := self._edits.pop(text(result.id), "")) and not result.has_failed:
                self.recorder.file(at, path, text(line.cwd))
        self.recorder.work(at, at)

    def _system(self, at: int, line: Line, own: bool) -> None:
        payload = line.payload
        if line.subtype == "slash_command" and payload.sentToModel is not None:
            self._command = text(payload.rawCommand) if payload.sentToModel else ""
            self.recorder.end_turn()
        elif own and line.subtype == "file_history_snapshot" and self._unanswered_prompt:
            self._judge(headless=False)
        elif own and isinstance(event := payload.uiEvent, Telemetry):
            is_approval = event.decision in ("accept", "modify") and event.function_name in _INSTANT_TOOLS
            if is_approval or event.decision == "reject":
                self._decision(at)

    def _decision(self, at: int) -> None:
        if not self.session.delegated:
            self.recorder.answer(at, headless=self._is_headless)

    def refresh(self) -> None:
        self._branches.mark()

    def links(self) -> None:
        return None
