"""Reads one of Grok Build's session folders."""

import os
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from worklog.core import clock
from worklog.core.errors import reason
from worklog.core.notices import Notice, notice
from worklog.model.session import Message, Session
from worklog.sources.agents.grok.agent import SUMMARY, Parents
from worklog.sources.agents.injected import typed
from worklog.sources.reading.documents import read_document
from worklog.sources.reading.parser import Parser
from worklog.sources.reading.recorder import Author
from worklog.sources.reading.records import Decoder, NotObject, table, tables, text
from worklog.sources.reading.request import Request


class Update(Struct, gc=False, rename={"meta": "_meta"}):
    sessionUpdate: object = None
    content: object = None
    meta: object = None
    toolCallId: object = None
    kind: object = None
    status: object = None
    locations: object = None
    target_prompt_index: object = None
    parent_session_id: object = None
    child_session_id: object = None
    description: object = None
    stop_reason: object = None


class Params(Struct, gc=False, rename={"meta": "_meta"}):
    update: Update | NotObject = None
    meta: object = None


class Line(Struct, gc=False):
    timestamp: object = None
    params: Params | NotObject = None


_WORK = ("agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update", "turn_completed")


class GrokParser(Parser[Line, Parents]):
    decode = Decoder(Line)

    def __init__(self, path: str, session: Session, request: Request) -> None:
        super().__init__(path, session, request)
        self._problem = ""
        self._forked_at = 0
        self._prompt_run: tuple[object, Message | None] | None = None
        self._prompt_index = 0
        self._steerable = False  # a numbered prompt's turn is running, so input with no number joins it
        self._streams: dict[object, Message | None] = {}
        self._edits: dict[str, list[tuple[int, str]]] = {}
        self._spawned: Parents = {}
        self._scheduled: set[str] = set()  # the subagents that a schedule began
        self._schedule_reports = False  # the next notice is that of one of those
        self._describe(Path(path).parent)
        self.identified = True

    def _describe(self, folder: Path) -> None:
        session = self.session
        try:
            summary = read_document(folder / SUMMARY)
        except OSError as error:
            summary, self._problem = {}, reason(error)
        info, kind = table(summary.get("info")), text(summary.get("session_kind"))
        encoded = unquote(folder.parent.name)
        session.id = text(info.get("id")) or session.id
        session.cwd = text(info.get("cwd")) or (encoded if "/" in encoded or "\\" in encoded else "")
        session.title = text(summary.get("generated_title"))
        session.created = clock.from_iso(summary.get("created_at")) or 0
        session.originator, session.headless = kind, kind == "headless"
        session.delegated = kind.startswith("subagent")
        session.entry_point = "subagent" if session.delegated else "headless" if session.headless else "cli"
        session.forked_from = text(summary.get("parent_session_id"))
        self._forked_at = clock.from_iso(summary.get("forked_at")) or 0
        self.recorder.label(session.branches, 0, summary.get("head_branch"))
        self.recorder.label(session.models, 0, summary.get("current_model_id"))
        if session.delegated:
            session.parent = _spawner(folder)

    @classmethod
    def time_of(cls, record: Line) -> int | None:
        meta = table(record.params.meta) if isinstance(record.params, Params) else {}
        return clock.from_epoch(meta.get("agentTimestampMs")) or clock.from_epoch(
            record.timestamp, clock.SECOND
        )

    def feed(self, record: Line) -> None:
        if not isinstance(record.params, Params) or not isinstance(update := record.params.update, Update):
            return
        at, meta, kind = self.time_of(record), table(record.params.meta), update.sessionUpdate
        if kind != "user_message_chunk":
            self._prompt_run = None
        if kind == "rewind_marker" and isinstance(update.target_prompt_index, int):
            for message in self.session.messages:
                message.undone = message.undone or message.position >= update.target_prompt_index
        if at is None:
            self.undated += kind in ("user_message_chunk", "agent_message_chunk")
            return
        own = self._is_own(at, text(meta.get("eventId")))
        if own:
            self.settled, self.first_time = True, self.first_time or at
            self.recorder.line(at)
            if kind in _WORK:
                self.recorder.work(at, at)
                self._steerable = self._steerable and kind != "turn_completed"
        if kind == "user_message_chunk":
            self._user(at, update, own)
        elif kind == "agent_message_chunk":
            self._agent(at, text(table(update.content).get("text")), meta.get("streamStartMs"), own)
        elif kind in ("subagent_spawned", "subagent_finished"):
            self._subagent(update)
        elif own and kind == "turn_completed" and update.stop_reason == "cancelled":
            self.recorder.instant(at)
        elif own and kind in ("tool_call", "tool_call_update"):
            self._tool(at, update)

    def _subagent(self, update: Update) -> None:
        child = text(update.child_session_id)
        if update.sessionUpdate == "subagent_finished":
            self._schedule_reports = child in self._scheduled
            return
        self._spawned[child] = text(update.parent_session_id)
        if text(update.description).startswith("loop: "):
            self._scheduled.add(child)

    def _author(self, meta: dict[str, object]) -> Author:
        if meta.get("hideFromScrollback"):
            return Author.MACHINE if self._schedule_reports else Author.BACKGROUND
        return Author.MACHINE if meta.get("hostTurn") else Author.PERSON

    def _is_own(self, at: int, event: str) -> bool:
        maker = event.rpartition("-")[0]
        if maker and (self.session.forked_from or self._problem):
            return maker == self.session.id
        return at >= self._forked_at

    def _user(self, at: int, update: Update, own: bool) -> None:
        recorder, meta, content = self.recorder, table(update.meta), table(update.content)
        index, author, whole = meta.get("promptIndex"), self._author(meta), text(content.get("text"))
        said = typed(whole) if author is Author.PERSON else whole
        self._prompt_index = index if isinstance(index, int) else self._prompt_index
        self._steerable = self._steerable or index is not None
        if table(content.get("_meta")).get("bash_command"):
            self._prompt_run = None
            if own:
                recorder.end_turn()
                recorder.instant(at)
        elif self._prompt_run and self._prompt_run[0] == (index, author):
            if (message := self._prompt_run[1]) and said:
                message.text = f"{message.text}\n\n{said}".lstrip()
        elif said is not None or content.get("type") != "text":
            steering = index is None and self._steerable
            message = recorder.prompt(at, said or "", author=author, inherited=not own, steering=steering)
            self._prompt_run = (index, author), self._numbered(message)
            if own:
                recorder.label(self.session.models, at, meta.get("modelId"))

    def _agent(self, at: int, said: str, stream: object, own: bool) -> None:
        key = stream if isinstance(stream, int | str) else (at,)
        if key in self._streams:
            if message := self._streams[key]:
                message.text += said
        elif said.strip():
            self._streams[key] = self._numbered(self.recorder.reply(at, said, inherited=not own))

    def _numbered(self, message: Message | None) -> Message | None:
        if message:
            message.position = self._prompt_index
        return message

    def _tool(self, at: int, update: Update) -> None:
        call = text(update.toolCallId)
        if update.kind in ("edit", "delete", "move") and not self._edits.get(call):
            paths = (text(entry.get("path")) for entry in tables(update.locations) + tables(update.content))
            self._edits[call] = [self.recorder.file(at, path) for path in dict.fromkeys(paths) if path]
        if update.status in ("completed", "failed"):
            for change in self._edits.pop(call, []):
                if update.status == "failed":
                    self.recorder.retract_file(change)

    def links(self) -> Parents:
        return self._spawned

    def notices(self) -> list[Notice]:
        if not self._problem:
            return []
        name = self.file_name(os.path.join(os.path.dirname(self.path), SUMMARY))
        return [notice("grok", "file_skipped", f"{name} could not be read: {self._problem}")]

    @staticmethod
    def file_name(path: str) -> str:
        """With its folder's, as every session's files have the same names."""
        folder, name = os.path.split(path)
        return f"{os.path.basename(folder)}/{name}"


def _spawner(child: Path) -> str:
    """The session that keeps a record of this subagent: most often a sibling, else one in another directory."""
    for level, pattern in ((child.parent, "*"), (child.parent.parent, "*/*")):
        try:
            for session in level.glob(pattern):
                if os.path.exists(record := session / "subagents" / child.name / "meta.json"):
                    return text(read_document(record).get("parent_session_id")) or session.name
        except OSError:
            continue
    return ""
