"""Reduces a transcript's lines to a session. docs/sources/claude-code.md gives the rules."""

import os
import re

from msgspec import Struct

from worklog import clock
from worklog.model import Message, Session
from worklog.reading.branches import Branches
from worklog.reading.parser import Parser
from worklog.reading.records import Decoder, NotObject, table, text, text_blocks
from worklog.reading.request import Request
from worklog.sources.claude_code.links import TranscriptLinks
from worklog.sources.injected import typed_blocks


class Input(Struct, gc=False):
    file_path: object = None
    notebook_path: object = None


class Block(Struct, gc=False):
    type: object = None
    text: object = None
    id: object = None
    name: object = None
    input: Input | NotObject = None
    tool_use_id: object = None
    is_error: object = None


class Body(Struct, gc=False):
    id: object = None
    model: object = None
    content: list[Block | NotObject] | dict[str, object] | str | float | bool | None = None


class Attachment(Struct, gc=False):
    type: object = None
    commandMode: object = None
    prompt: object = None
    origin: object = None


class Line(Struct, gc=False):
    parentUuid: object = None
    isSidechain: object = None
    type: object = None
    message: Body | NotObject = None
    uuid: object = None
    timestamp: object = None
    cwd: object = None
    gitBranch: object = None
    attachment: Attachment | NotObject = None
    entrypoint: object = None
    version: object = None
    sessionId: object = None
    logicalParentUuid: object = None
    requestSessionId: object = None
    forkedFrom: object = None
    origin: object = None
    subtype: object = None
    isMeta: object = None
    isCompactSummary: object = None
    snapshot: object = None
    customTitle: object = None
    aiTitle: object = None
    summary: object = None
    leafUuid: object = None


_CONVERSATION = ("user", "assistant", "attachment", "system")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_USER_ACTIONS = ("[Request interrupted", "<command-name>", "<bash-input>")
_NOT_PROMPTS = ("<local-command-", "<bash-stdout>", "<bash-stderr>", "<task-notification>")
_COPY_TOLERANCE = clock.SECOND


class TranscriptParser(Parser[Line, TranscriptLinks]):
    """Lines dated before the file was made, or marked as forked, are inherited. Each message counts once by its id."""

    decode = Decoder(Line)
    routine = re.compile(rb'\{"type":"(?:api-request|last-prompt"|cost-state"|mode"|permission-mode")')
    untitled = re.compile(rb'\{"(?:parentUuid"|type":"(?:api-request|file-history|queue-operation))')

    def __init__(self, path: str, session: Session, request: Request) -> None:
        super().__init__(path, session, request)
        session.delegated = os.path.basename(path).startswith("agent-")
        self._forked_at = 0
        self._begun = self._is_warmup = self._titled_by_summary = False
        self._titles = {"custom-title": "", "ai-title": ""}
        self._summaries: list[tuple[str, str]] = []
        self._lines: set[str] = set()
        self._keys: dict[str, int] = {}
        self._seen: set[str] = set()
        self._edits: dict[str, tuple[int, str]] = {}
        self._replies: dict[str, Message] = {}
        self._branches = Branches()

    @classmethod
    def time_of(cls, record: Line) -> int | None:
        return clock.from_iso(record.timestamp) if record.type in _CONVERSATION else None

    def feed_title(self, record: Line) -> None:
        if record.type in ("custom-title", "ai-title"):
            self._titles[text(record.type)] = text(record.customTitle) or text(record.aiTitle)
        elif record.type == "summary" and (summary := text(record.summary)):
            self._summaries.append((text(record.leafUuid), summary))

    def feed(self, record: Line) -> None:
        kind = record.type
        if kind not in _CONVERSATION:
            return self._bookkeeping(record)
        at, uuid = clock.from_iso(record.timestamp), text(record.uuid)
        if not self._begun:
            self._begin(record, at)
        if self._titled_by_summary:
            self._lines.add(uuid)
        if record.isSidechain is True and not self.session.delegated:
            return None
        body = record.message if isinstance(record.message, Body) else _NO_BODY
        if at is None:
            self.undated += kind in ("user", "assistant") and bool(_texts(body))
            return None
        own = not record.forkedFrom and at >= self._forked_at - _COPY_TOLERANCE
        if not own:
            self._note_origin(record)
        else:
            if not self.settled:
                self._identify(record)
            self.recorder.line(at)
            self.recorder.label(self.session.branches, at, record.gitBranch)
        message = None
        if kind == "assistant":
            message = self._assistant(at, uuid, body, own)
        elif kind == "user":
            message = self._user(at, uuid, record, body, own)
        elif kind == "attachment":
            message = self._attachment(at, uuid, record, own)
        elif own and record.subtype == "turn_duration":
            self.recorder.work(at, at)
        if self.recorder.keeps_text and uuid not in self._seen:
            self._seen.update([uuid] if uuid else [])
            parent = text(record.parentUuid) or text(record.logicalParentUuid)
            # A compaction with no parent continues the conversation; only a prompt can start it over.
            is_prompt = message is not None and kind == "user"
            self._branches.add(uuid, parent or ("" if is_prompt else None), message, forks=kind == "user")
        return None

    def _bookkeeping(self, record: Line) -> None:
        self.feed_title(record)
        if not self._begun and record.type in ("queue-operation", "file-history-snapshot"):
            stamp = record.timestamp or table(record.snapshot).get("timestamp")
            self._forked_at = max(self._forked_at, clock.from_iso(stamp) or 0)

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
        session = self.session
        session.cwd = session.cwd or text(record.cwd)
        session.cli_version = session.cli_version or text(record.version)
        session.created = session.created or clock.from_iso(record.timestamp) or 0
        self._enter(text(record.entrypoint))
        self.identified = True

    def _enter(self, entry_point: str) -> None:
        session = self.session
        session.originator, session.headless = entry_point, entry_point.startswith("sdk")
        session.entry_point = "subagent" if session.delegated else entry_point

    def _note_origin(self, record: Line) -> None:
        marks = (table(record.forkedFrom).get("sessionId"), record.requestSessionId, record.sessionId)
        origin = next((mark for mark in map(text, marks) if mark not in ("", self.session.id)), "")
        if origin and not self.session.delegated:
            self.session.forked_from = origin

    def _user(self, at: int, uuid: str, record: Line, body: Body, own: bool) -> Message | None:
        recorder = self.recorder
        results = [block for block in _blocks(body) if block.type == "tool_result"]
        if results:
            if own:
                recorder.work(at, at)
            for result in results:
                change = self._edits.pop(text(result.tool_use_id), None)
                if change and result.is_error is True:
                    recorder.retract_file(change)
            return None
        if record.isMeta is True or record.isCompactSummary is True:
            return None
        said = typed_blocks(_texts(body))
        if said.startswith(_USER_ACTIONS):
            # The person is back; a reply to this is not part of the last prompt's turn.
            if own:
                recorder.end_turn()
        elif said and not said.startswith(_NOT_PROMPTS) and _is_human(record.origin):
            return self._prompt(at, uuid, record, _command_line(said), own)
        return None

    def _attachment(self, at: int, uuid: str, record: Line, own: bool) -> Message | None:
        queued = record.attachment
        if not isinstance(queued, Attachment) or (queued.type, queued.commandMode) != (
            "queued_command",
            "prompt",
        ):
            return None
        said = typed_blocks(text_blocks(queued.prompt))
        if not said or said.startswith(_NOT_PROMPTS) or not _is_human(queued.origin):
            return None
        return self._prompt(at, uuid, record, said, own, steering=True)

    def _prompt(
        self, at: int, uuid: str, record: Line, said: str, own: bool, steering: bool = False
    ) -> Message | None:
        if uuid in self._keys or uuid in self._seen:
            return None
        headless = text(record.entrypoint).startswith("sdk") and table(record.origin).get("kind") != "human"
        if own:
            if not self.session.has_messages:
                self._is_warmup = self.session.delegated and said == "Warmup"
            self._remember(uuid, at)
            if not self.settled:
                self.settled, self.session.headless = True, headless
        return self.recorder.prompt(at, said, inherited=not own, headless=headless, steering=steering)

    def _assistant(self, at: int, uuid: str, body: Body, own: bool) -> Message | None:
        """A reply is written as one line per block, and counts at the first that has text."""
        recorder, key = self.recorder, text(body.id) or uuid
        if body.model == "<synthetic>":
            return None
        texts, message = _texts(body), None
        if own:
            recorder.work(at, at)
            recorder.label(self.session.models, at, body.model)
            if texts and key not in self._keys:
                self._remember(key, at)
                recorder.count_reply(at)
            for block in _blocks(body):
                if block.name in _EDITORS and isinstance(block.input, Input):
                    path = text(block.input.file_path) or text(block.input.notebook_path)
                    if path:
                        self._edits[text(block.id)] = recorder.file(at, path)
        if texts and recorder.keeps_text and uuid not in self._seen:
            if key and key in self._replies:
                self._replies[key].text += "\n\n" + "\n\n".join(texts)
            elif message := recorder.messages.add("assistant", at, "\n\n".join(texts), not own):
                self._replies[key] = message
        return message

    def _remember(self, key: str, at: int) -> None:
        if key:
            self._keys[key] = at

    def refresh(self) -> None:
        described = [summary for line, summary in self._summaries if not line or line in self._lines]
        self.session.title = (
            self._titles["custom-title"] or self._titles["ai-title"] or "".join(described[-1:])
        )
        self._branches.mark()

    def links(self) -> TranscriptLinks:
        start, end = self.request.start, self.request.end
        keys = {key: at for key, at in self._keys.items() if start <= at < end}
        return TranscriptLinks(
            keys, self._summaries, set() if self.session.title else self._lines, self._is_warmup
        )


_NO_BODY = Body()


def _blocks(body: Body) -> list[Block]:
    return (
        [block for block in body.content if isinstance(block, Block)]
        if isinstance(body.content, list)
        else []
    )


def _texts(body: Body) -> list[str]:
    if isinstance(body.content, str):
        return text_blocks(body.content)
    return [said for block in _blocks(body) if block.type == "text" and (said := text(block.text)).strip()]


def _is_human(origin: object) -> bool:
    return table(origin).get("kind") != "task-notification"


def _command_line(said: str) -> str:
    """A custom slash command, as it was typed."""
    if not said.startswith("<command-message>"):
        return said
    parts = [
        said.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0] for tag in ("command-name", "command-args")
    ]
    return " ".join(filter(None, parts)) or said


def _owner(path: str) -> str:
    """The session in whose folder a subagent's file lies."""
    above, found, _ = path.rpartition(f"{os.sep}subagents{os.sep}")
    return os.path.basename(above) if found else ""
