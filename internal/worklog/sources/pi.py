"""Pi's session files. docs/sources/pi.md gives the rules."""

import os
import re
from pathlib import Path

from msgspec import Struct

from worklog import clock
from worklog.model import Message, Session
from worklog.reading.branches import Branches
from worklog.reading.documents import optional_document
from worklog.reading.parser import Parser
from worklog.reading.records import Decoder, NotObject, table, tables, text, text_blocks
from worklog.reading.request import Request
from worklog.sources.injected import typed_blocks
from worklog.sources.jsonl import JsonlAgent


class Body(Struct, gc=False):
    role: object = None
    content: object = None
    model: object = None
    toolCallId: object = None
    isError: object = None


class Line(Struct, gc=False):
    type: object = None
    id: object = None
    parentId: object = None
    timestamp: object = None
    message: Body | NotObject = None
    name: object = None
    cwd: object = None
    parentSession: object = None


# Written at launch, perhaps long before any work.
_BOOKKEEPING = ("model_change", "thinking_level_change", "session_info", "label")


class PiParser(Parser[Line, None]):
    decode = Decoder(Line)
    untitled = re.compile(rb'\{"type":"message"')

    def __init__(self, path: str, session: Session, request: Request) -> None:
        super().__init__(path, session, request)
        self._edits: dict[str, tuple[int, str]] = {}
        self._branches = Branches()

    @classmethod
    def time_of(cls, record: Line) -> int | None:
        return clock.from_iso(record.timestamp)

    def feed_title(self, record: Line) -> None:
        if record.type == "session_info":
            self.session.title = text(record.name)

    def feed(self, record: Line) -> None:
        session, at = self.session, self.time_of(record)
        if record.type == "session":
            return self._header(record, at)
        self.feed_title(record)
        body = record.message if record.type == "message" and isinstance(record.message, Body) else Body()
        if at is None:
            self.undated += body.role in ("user", "assistant")
            return None
        own = not session.forked_from or at >= session.created
        if own and record.type not in _BOOKKEEPING:
            self.settled, self.first_time = True, self.first_time or at
            self.recorder.line(at)
        message = self._message(at, body, own)
        if self.recorder.keeps_text:
            self._branches.add(text(record.id), text(record.parentId), message, forks=True)
        return None

    def _header(self, header: Line, at: int | None) -> None:
        if not self.identified:
            session, self.identified = self.session, True
            session.id, session.cwd = text(header.id) or session.id, text(header.cwd)
            session.created = at or 0
            if source := text(header.parentSession):
                session.forked_from = Pi.id_of("", re.split(r"[\\/]", source)[-1])

    def _message(self, at: int, body: Body, own: bool) -> Message | None:
        recorder = self.recorder
        if body.role == "user" and ((said := typed_blocks(text_blocks(body.content))) or _is_picture(body)):
            return recorder.prompt(at, said, inherited=not own)
        if body.role == "assistant":
            if own:
                self._at_work(at, body)
            said = "\n\n".join(text_blocks(body.content))
            return recorder.reply(at, said, inherited=not own) if said else None
        if own and body.role == "toolResult":
            recorder.work(at, at)
            if (change := self._edits.pop(text(body.toolCallId), None)) and body.isError is True:
                recorder.retract_file(change)
        return None

    def _at_work(self, at: int, body: Body) -> None:
        recorder = self.recorder
        recorder.work(at, at)
        recorder.label(self.session.models, at, body.model)
        for block in tables(body.content):
            path = text(table(block.get("arguments")).get("path"))
            if path and block.get("type") == "toolCall" and block.get("name") in ("edit", "write"):
                self._edits[text(block.get("id"))] = recorder.file(at, path)

    def refresh(self) -> None:
        self._branches.mark()

    def links(self) -> None:
        return None


def _is_picture(body: Body) -> bool:
    return any(block.get("type") == "image" for block in tables(body.content))


class Pi(JsonlAgent[None]):
    history, depth = "sessions", 3

    @staticmethod
    def parser() -> type[PiParser]:
        return PiParser

    @staticmethod
    def wanted(name: str) -> bool:
        return name.endswith(".jsonl")

    @staticmethod
    def id_of(folder: str, name: str) -> str:
        return name.removesuffix(".jsonl").rpartition("_")[2]

    def places(self) -> list[Path]:
        """A moved sessions folder comes first; the usual one may still hold earlier work."""
        moved = "" if self.block.home else os.environ.get("PI_CODING_AGENT_SESSION_DIR", "")
        moved = moved or text(optional_document(self.home() / "settings.json").get("sessionDir"))
        first = [self.home() / os.path.expanduser(moved)] if moved and "\0" not in moved else []
        return first + super().places()

    def may_be_child(self, trace: object) -> bool:
        return False
