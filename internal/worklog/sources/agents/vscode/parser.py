"""Reads one chat: a log of changes, or the single object that older releases wrote."""

from pathlib import Path

from worklog.core import clock
from worklog.model.session import Session
from worklog.sources.agents.editors import path_of, workspace_directory
from worklog.sources.agents.vscode.agent import Turns
from worklog.sources.agents.vscode.log import WHOLE, Log, Table
from worklog.sources.reading.documents import is_document
from worklog.sources.reading.parser import Replaying
from worklog.sources.reading.recorder import Author
from worklog.sources.reading.records import decode_object, table, tables, text
from worklog.sources.reading.request import Request

_CANCELLED = 2
_TELLING_LENGTH = 40


class ChatParser(Replaying[Table, Turns]):
    decode = decode_object
    lines_are_dated = False

    def __init__(self, path: str, session: Session, request: Request) -> None:
        super().__init__(path, session, request)
        self.tolerates_damage = False  # one line can hold many requests, and later ones count on it
        self._log = Log()
        self._turns: Turns = {}

    @classmethod
    def time_of(cls, record: Table) -> int | None:
        return None

    def feed(self, record: Table) -> None:
        self._log.apply({"kind": WHOLE, "v": record} if is_document(self.path) else record)
        self.identified = "sessionId" in self._log.chat

    def replay(self) -> None:
        session, chat, removed = self.session, self._log.chat, self._log.removed()
        session.id, session.entry_point = text(chat.get("sessionId")) or session.id, "editor"
        session.created = last_known = clock.from_epoch(chat.get("creationDate")) or 0
        session.title = text(chat.get("customTitle")) or text(chat.get("computedTitle"))
        session.cwd = path_of(chat.get("workingDirectory")) or workspace_directory(
            Path(self.path).parent.parent
        )
        self._turns = {}
        for key, (index, request) in self._log.held.items():
            if (at := clock.from_epoch(request.get("timestamp"))) is None:
                # Years-old requests have no time, and must not trouble each report of a chat that goes on.
                self.undated += not last_known or self.request.start <= last_known < self.request.end
                continue
            last_known, shown = at, len(session.messages)
            # A fork gives its copies new ids, and times one millisecond apart.
            is_copy = not text(key).startswith("request_") and at == session.created + index
            end = self._request(at, request, own=not is_copy)
            if is_copy and index == 0 and _is_named_after(request, session.title):
                session.title = ""
            if not is_copy:
                self._turns[str(key)] = at, end
            for message in session.messages[shown:]:
                message.undone = key in removed

    def _request(self, at: int, request: Table, *, own: bool) -> int:
        """The end of its turn."""
        recorder, parts = self.recorder, tables(request.get("response"))
        recorder.prompt(at, _said(request), author=_author(request), inherited=not own)
        recorded_end = _end(at, request) if own else None
        tools_ended = [clock.from_epoch(part.get("completedAt")) or at for part in parts if own]
        end = recorded_end or max([at, *tools_ended])
        if own:
            recorder.line(at)
            recorder.line(end)
            recorder.work(at, end)
            recorder.label(self.session.models, at, text(request.get("modelId")).removeprefix("copilot/"))
            for part in parts:
                if part.get("kind") in ("textEditGroup", "notebookEditGroup") and (
                    path := path_of(part.get("uri"))
                ):
                    recorder.file(at, path)
        if reply := _reply(request.get("response")):
            recorder.reply(end, reply, inherited=not own)
        recorder.end_turn()
        # Loading a chat marks what was left running as cancelled too, but gives it no result.
        if recorded_end and (
            request.get("isCanceled") or table(request.get("modelState")).get("value") == _CANCELLED
        ):
            recorder.instant(end)
        return end

    def links(self) -> Turns:
        return self._turns


def _said(request: Table) -> str:
    message = request.get("message")
    return text(message) or text(table(message).get("text"))


def _is_named_after(request: Table, title: str) -> bool:
    """A fork's title repeats its source's, for which an unnamed chat has only its first prompt."""
    start = _said(request).strip().partition("\n")[0][:_TELLING_LENGTH]
    return bool(start) and start in title


def _author(request: Table) -> Author:
    if request.get("isSystemInitiated"):
        return Author.MACHINE
    return Author.ACTION if request.get("confirmation") else Author.PERSON


def _end(at: int, request: Table) -> int | None:
    elapsed = table(table(request.get("result")).get("timings")).get("totalElapsed")
    return clock.from_epoch(at + elapsed) if isinstance(elapsed, int | float) and elapsed >= 0 else None


def _reply(response: object) -> str:
    """Empty if it has no words of its own. The edit tools write bare code fences around their edits."""
    pieces, has_words = [], False
    for part in response if isinstance(response, list) else [response]:
        fields = table(part)
        if fields.get("kind") == "inlineReference":
            target = table(fields.get("inlineReference"))
            path = text(target.get("path")) or text(table(target.get("uri")).get("path"))
            pieces.append(text(fields.get("name")) or text(target.get("name")) or path.rpartition("/")[2])
        elif not fields.get("kind"):
            words = text(part) or text(fields.get("value"))
            has_words = has_words or bool(words.replace("`", "").strip())
            pieces.append("" if words.strip() == "```" else words)
        elif pieces and pieces[-1] != "\n\n":
            pieces.append("\n\n")
    return "".join(pieces).strip() if has_words else ""
