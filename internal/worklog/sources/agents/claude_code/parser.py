"""Reduces a transcript's lines to a session. docs/sources/claude-code.md gives the rules."""

import os
import re

from worklog.core import clock
from worklog.model.session import Message, Session
from worklog.sources.agents.claude_code.lines import Block, Body, Input, Line, texts_of, tool_results_of
from worklog.sources.agents.claude_code.links import TranscriptLinks
from worklog.sources.agents.claude_code.user_side import UserSide
from worklog.sources.reading.message_tree import MessageTree
from worklog.sources.reading.parser import Parser
from worklog.sources.reading.records import Decoder, table, text
from worklog.sources.reading.request import Request

_CONVERSATION = ("user", "assistant", "attachment", "system")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_COPY_TOLERANCE = clock.SECOND
_NO_BODY = Body()


class TranscriptParser(Parser[Line, TranscriptLinks]):
    """Lines dated before the file was made, or marked as forked, are inherited. Each message counts once by its id."""

    decode = Decoder(Line)
    # A progress line has its type after any number of plain fields, and just before its first inner object.
    routine = re.compile(
        rb'\{(?:"type":"(?:api-request|last-prompt"|cost-state"|mode"|permission-mode")'
        rb'|[^{]*+(?<=[{,]"type":"progress","data":))'
    )
    untitled = re.compile(rb'\{"(?:parentUuid"|type":"(?:api-request|file-history|queue-operation))')

    def __init__(self, path: str, session: Session, request: Request) -> None:
        super().__init__(path, session, request)
        session.delegated = os.path.basename(path).startswith("agent-")
        self.is_repeatable = True
        self._forked_at = 0
        self._begun = self._titled_by_summary = False
        self._titles = {"custom-title": "", "ai-title": ""}
        self._summaries: list[tuple[str, str]] = []
        self._lines: set[str] = set()
        self._keys: dict[str, int] = {}
        self._seen: set[str] = set()
        self._edits: dict[str, tuple[int, str]] = {}
        self._replies: dict[str, Message] = {}
        self._branches = MessageTree()
        self._user_side = UserSide(self.recorder, self._keys)
        self._cwd: object = None
        self._branch: object = None
        self._model: object = None

    @classmethod
    def time_of(cls, record: Line) -> int | None:
        return clock.from_iso(record.timestamp) if record.type in _CONVERSATION else None

    def feed_title(self, record: Line) -> None:
        if record.type in ("custom-title", "ai-title"):
            self._titles[text(record.type)] = text(record.customTitle) or text(record.aiTitle)
        elif record.type == "summary" and (summary := text(record.summary)):
            self._summaries.append((text(record.leafUuid), summary))
            self.is_repeatable = False  # the cache looks for secrets in the session alone

    def feed(self, record: Line) -> None:  # noqa: C901 (each call here would be paid per line)
        kind = record.type
        if kind not in _CONVERSATION:
            return self._bookkeeping(record)
        at, uuid = clock.from_iso(record.timestamp), record.uuid if isinstance(record.uuid, str) else ""
        if not self._begun:
            self._begin(record, at)
        if self._titled_by_summary:
            self._lines.add(uuid)
        if record.isSidechain is True and not self.session.delegated:
            return None
        body = record.message if isinstance(record.message, Body) else _NO_BODY
        if at is None:
            self.undated += kind in ("user", "assistant") and bool(texts_of(body))
            return None
        own = not record.forkedFrom and at >= self._forked_at - _COPY_TOLERANCE
        if not own:
            self._note_origin(record)
        else:
            if not self.settled:
                self._identify(record)
            self.recorder.line(at)
            if record.cwd != self._cwd or record.gitBranch != self._branch:
                self._note_place(at, record)
        message = None
        if kind == "assistant":
            message = self._assistant(at, uuid, body, own)
        elif kind == "system":
            if own:
                self._user_side.system_line(at, record)
        elif kind == "user" and (results := tool_results_of(body)):
            self._tool_results(at, record, results, own)
        elif uuid not in self._keys and uuid not in self._seen:
            if kind == "user":
                message = self._user_side.user_line(at, record, body, own)
            else:
                message = self._user_side.attachment(at, record, own)
            self.settled = self._user_side.has_begun
        if self.recorder.keeps_text and uuid not in self._seen:
            self._seen.update([uuid] if uuid else [])
            parent = text(record.parentUuid) or text(record.logicalParentUuid)
            # A compaction with no parent continues the conversation; only a prompt can start it over.
            is_prompt = message is not None and kind == "user"
            self._branches.add(uuid, parent or ("" if is_prompt else None), message, forks=kind == "user")
        return None

    def _bookkeeping(self, record: Line) -> None:
        if record.type not in ("queue-operation", "file-history-snapshot", "call-started"):
            return self.feed_title(record)
        if not self._begun:
            stamp = record.timestamp or table(record.snapshot).get("timestamp")
            if record.type != "call-started":
                self._forked_at = max(self._forked_at, clock.from_iso(stamp) or 0)
        elif (at := clock.from_iso(record.timestamp)) and at >= self._forked_at:
            self._user_side.bookkeeping(at, record)
        return None

    def _begin(self, record: Line, at: int | None) -> None:
        self._begun, self.first_time = True, at
        # A summary can describe any line, so all lines' ids are needed.
        version = text(record.version)
        is_old = not version or version.startswith(("0.", "1.", "2.0."))
        self._titled_by_summary = is_old or bool(self._summaries)
        self.seekable = not self._titled_by_summary
        if self.session.delegated:
            self.session.parent = text(record.sessionId) or _owner(self.path)

    def _identify(self, record: Line) -> None:
        session, entry_point = self.session, text(record.entrypoint)
        session.cwd = session.cwd or text(record.cwd)
        session.cli_version = session.cli_version or text(record.version)
        session.created = session.created or clock.from_iso(record.timestamp) or 0
        session.originator, session.headless = entry_point, entry_point.startswith("sdk")
        session.entry_point = "subagent" if session.delegated else entry_point
        self.identified = True

    def _note_place(self, at: int, record: Line) -> None:
        self._cwd, self._branch = record.cwd, record.gitBranch
        self.recorder.label(self.session.directories, at, record.cwd)
        branches = self.session.branches
        self.recorder.label(branches, at, record.gitBranch)
        if record.gitBranch == "" and branches and branches[-1][1]:
            branches.append((at, ""))  # it has left the repository

    def _note_origin(self, record: Line) -> None:
        marks = (table(record.forkedFrom).get("sessionId"), record.requestSessionId, record.sessionId)
        origin = next((mark for mark in map(text, marks) if mark not in ("", self.session.id)), "")
        if origin and not self.session.delegated:
            self.session.forked_from = origin

    def _tool_results(self, at: int, record: Line, results: list[Block], own: bool) -> None:
        if own:
            self._user_side.tool_result(at, record, results[0])
        for result in results if self._edits else ():
            change = self._edits.pop(text(result.tool_use_id), None)
            if change and result.is_error is True:
                self.recorder.retract_file(change)

    def _assistant(self, at: int, uuid: str, body: Body, own: bool) -> Message | None:
        if body.model == "<synthetic>":
            return None
        recorder, may_have_text = self.recorder, isinstance(body.content, str)
        if own:
            recorder.work(at, at)
            if body.model != self._model:
                self._model = body.model
                recorder.label(self.session.models, at, body.model)
        # One pass and no call, as most of these lines hold only reasoning or a command.
        for block in body.content if isinstance(body.content, list) else ():
            if not isinstance(block, Block):
                continue
            may_have_text = may_have_text or block.type == "text"
            if block.name in _EDITORS and own and isinstance(block.input, Input):
                path = text(block.input.file_path) or text(block.input.notebook_path)
                if path:
                    self._edits[text(block.id)] = recorder.file(at, path)
        return self._reply(at, uuid, body, own) if may_have_text else None

    def _reply(self, at: int, uuid: str, body: Body, own: bool) -> Message | None:
        """It is written as one line per block, and counts at the first that has text."""
        recorder, key, texts, message = self.recorder, text(body.id) or uuid, texts_of(body), None
        if own and texts and key not in self._keys:
            if key:
                self._keys[key] = at
            recorder.count_reply(at)
        if texts and recorder.keeps_text and uuid not in self._seen:
            if key and key in self._replies:
                self._replies[key].text += "\n\n" + "\n\n".join(texts)
            elif message := recorder.messages.add("assistant", at, "\n\n".join(texts), not own):
                self._replies[key] = message
        return message

    def refresh(self) -> None:
        described = [summary for line, summary in self._summaries if not line or line in self._lines]
        self.session.title = (
            self._titles["custom-title"] or self._titles["ai-title"] or "".join(described[-1:])
        )
        self._branches.mark()

    def links(self) -> TranscriptLinks:
        start, end = self.request.start, self.request.end
        keys = {key: at for key, at in self._keys.items() if start <= at < end}
        lines = set() if self.session.title else self._lines
        return TranscriptLinks(keys, self._summaries, lines, is_warmup=self._user_side.is_warmup)


def _owner(path: str) -> str:
    """The session in whose folder a subagent's file lies."""
    above, is_inside, _ = path.rpartition(f"{os.sep}subagents{os.sep}")
    return os.path.basename(above) if is_inside else ""
