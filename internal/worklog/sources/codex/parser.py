"""Reduces a rollout's lines to a session. docs/sources/codex.md gives the rules."""

import os
import re
from collections import Counter
from typing import Any, Literal, NamedTuple

from worklog import clock
from worklog.model import Message, Notice, Session, notice
from worklog.ranges import zone_named
from worklog.reading.injected import typed, typed_blocks
from worklog.reading.parser import Parser
from worklog.reading.records import Decoder, decode_object, table, text, text_blocks
from worklog.reading.request import Request
from worklog.sources.codex import lines, names
from worklog.sources.codex.identity import describe
from worklog.sources.codex.inheritance import Inheritance
from worklog.sources.codex.lines import Item, Line, Payload

_EMPTY = Payload()
_from_iso = clock.from_iso


class Links(NamedTuple):
    base: str  # the rollout whose history this one continues
    base_end: int | None  # the first ordinal of that rollout that it leaves out
    stranger: str  # the id of another thread whose session_meta came after this one's turns began


class RolloutParser(Parser):
    decode = Decoder(Line)
    routine = lines.ROUTINE

    def __init__(self, path: str, session: Session, request: Request) -> None:
        super().__init__(path, session, request)
        session.part = names.plain_name(path)
        self._inherited = Inheritance()
        self._has_meta = self._has_body = self._any_message = self._completed_task = False
        self._in_head = True  # no own line has been seen, or an import has begun since
        self._patch_events = False
        self._base: dict[str, Any] = {}
        self._stranger = self._turn_cwd = ""
        self._directories: Counter[str] = Counter()
        self._review_prompts: list[str] | None = None
        self._ordinal: object = None
        self._turns: list[list[Message]] = []
        self._in_task = False

    @classmethod
    def time_of(cls, record: Line) -> int | None:
        return None if record.payload is None else _from_iso(record.timestamp)

    @classmethod
    def date(cls, line: bytes) -> int | None:
        if line.startswith(b'{"timestamp":"') and line[37:40] == b'Z",':
            return _from_iso(line[14:38].decode("latin-1"))
        return super().date(line)

    def feed(self, record: Line) -> None:
        payload, kind, in_head = record.payload, record.type, self._in_head
        if in_head:
            self._take_stamps()
            in_head = self._in_head
        if not isinstance(payload, Payload):
            if payload is None and (record.timestamp is None or (kind is None and not self.identified)):
                return self._bare(record)
            payload = _EMPTY
        body: Payload | Item = payload
        event = ""
        if kind == "event_msg":
            if payload.type == "item_completed" and isinstance(payload.item, Item):
                body = payload.item
            event = body.type if isinstance(body.type, str) else ""
            if event in lines.BOOKKEEPING:
                return None
        at = _from_iso(record.timestamp)
        if kind == "session_meta":
            return self._meta(payload, at)
        if at is None:
            self.undated += event in _MESSAGES
            return None
        if event in _REPLIES and not (in_head or self.recorder.keeps_text):
            self._any_message = True
            return self.recorder.reply(at)  # by far the commonest record, so it takes the shortest way
        if in_head or event == "task_started":
            self._follow_head(at, event, payload)
        if event in _MESSAGES:
            self._ordinal = record.ordinal
            return self._message(at, _MESSAGES[event], body)
        if self.recorder.keeps_text:
            self._track_turns(event, payload)
        if self._in_head:
            return None
        if event:
            return self._event(at, event, body)
        self.recorder.line(at)
        if kind == "turn_context":
            self._context(at, payload)
        elif kind == "response_item" and payload.type in lines.TOOL_OUTPUTS:
            self.recorder.work(at, at)
            self._tool_output(at, payload.output)
        elif kind in lines.WORK_LINES or (kind == "response_item" and payload.type in lines.WORK_RESPONSES):
            self.recorder.work(at, at)
        return None

    def pause(self) -> None:
        if self._in_head:
            self._take_stamps()
        super().pause()

    def _take_stamps(self) -> None:
        """Until the thread's own lines begin, routine lines are judged one by one, as any may be the first."""
        recorder = self.recorder
        work, other = recorder.work_stamps, recorder.other_stamps
        if not (work or other):
            return
        # Only a task or a prompt can end a copy whose tasks are dated.
        skippable = self._inherited.active and self._inherited.has_dated_task
        stamps = (
            [(max(work or other), True)]
            if skippable
            else sorted([*((s, True) for s in work), *((s, False) for s in other)])
        )
        work.clear()
        other.clear()
        for stamp, is_work in stamps:
            if (at := _from_iso(stamp.decode("latin-1"))) is not None:
                self._follow_head(at, "", _EMPTY)
                if not self._in_head:
                    (recorder.work_line if is_work else recorder.line)(at)

    def _follow_head(self, at: int, event: str, payload: Payload) -> None:
        inherited = self._inherited
        if event == "task_started":
            inherited.task(at, payload.turn_id, payload.started_at)
        if inherited.active:
            inherited.line(at, _MESSAGES.get(event) == "user")
        if not self._has_body:
            self._has_body = True
            self.first_time = self.first_time or at
            self.session.created = self.session.created or self._named_time() or at
            # Without a session_meta the directory is the most frequent one, which takes the whole file.
            self.seekable = self._has_meta
        if inherited.active and not self._in_head:
            self.recorder.catch_up()
        self._in_head = inherited.active
        self.settled = self.settled or not inherited.active

    def _meta(self, meta: Payload, at: int | None) -> None:
        session, given = self.session, text(meta.id)
        is_first_line = not (self._has_meta or self._has_body or self.damaged)
        if not self._has_meta and (is_first_line or given == session.id):
            self._has_meta = self.identified = True
            describe(session, meta)
            self.first_time = at or _from_iso(meta.timestamp)
            session.created = _from_iso(meta.timestamp) or at or 0
            self._base = table(meta.history_base)
            if session.forked_from and not self._base and not self._has_body:
                self._begin_copy(at)
        elif given and given != session.id:
            if not self._has_body:
                session.forked_from = session.forked_from or given
                self._begin_copy(at)
            elif self.recorder.turn_number:
                self._stranger = given

    def _begin_copy(self, at: int | None) -> None:
        first = self.first_time or at or 0
        self._inherited.begin_copy(names.uuid7_time(self.session.id) or self.session.created or first, first)

    def _event(self, at: int, event: str, body: Payload | Item) -> None:
        recorder = self.recorder
        if event == "task_started":
            return recorder.task(at)
        recorder.line(at)
        if event in _TURN_ENDS:
            recorder.end_turn(at)
            self._review_prompts = None
            if event == "task_complete" and recorder.start <= at < recorder.end:
                self._completed_task = True
        elif event in ("patch_apply_end", "FileChange"):
            recorder.work(at, at)
            self._patch_events = True
            failed = (
                body.status in ("failed", "declined") if isinstance(body, Item) else body.success is False
            )
            for path, change in ({} if failed else table(body.changes)).items():
                recorder.file(at, text(table(change).get("move_path")) or path, self._turn_cwd)
        elif event in ("entered_review_mode", "EnteredReviewMode"):
            self._review_prompts = []
        elif event in ("exited_review_mode", "ExitedReviewMode"):
            self._review_prompts = None
        elif event in lines.WORK_EVENTS or event in lines.WORK_ITEMS:
            recorder.work(at, at)
        return None

    def _message(self, at: int, role: Literal["user", "assistant"], body: Payload | Item) -> None:
        self._any_message = True
        recorder, own = self.recorder, not self._inherited.active
        if role == "assistant":
            if own:
                recorder.reply(at)
            if recorder.keeps_text:
                said = (
                    "\n\n".join(text_blocks(body.content)) if isinstance(body, Item) else text(body.message)
                )
                self._say(role, at, said).phase = text(body.phase)
            return
        blocks = text_blocks(body.content if isinstance(body, Item) else body.message)
        said = typed_blocks(blocks)
        injected = (blocks and not said) or (isinstance(body, Payload) and body.kind in _INJECTED_KINDS)
        if injected or said in (self._review_prompts or ()):
            if own:
                recorder.line(at)
            return
        if self._review_prompts is not None:
            self._review_prompts.append(said)
        if own:
            recorder.prompt(at, said)
        if recorder.keeps_text:
            self._say(role, at, said)

    def _say(self, role: Literal["user", "assistant"], at: int, said: str) -> Message:
        message = self.recorder.say(role, at, said, self._inherited.active)
        message.position = self._ordinal if isinstance(self._ordinal, int) else -1
        if role == "user" and not self._in_task:
            self._turns.append([])
        if self._turns:
            self._turns[-1].append(message)
        return message

    def _track_turns(self, event: str, payload: Payload) -> None:
        """Group the conversation into the turns that a rollback counts."""
        if event == "task_started":
            self._in_task = True
            if not (self._turns and [message.role for message in self._turns[-1]] == ["user"]):
                self._turns.append([])
        elif event in _TURN_ENDS:
            self._in_task, self._review_prompts = False, None
            self._turns.append([])
        elif event == "thread_rolled_back" and isinstance(left := payload.num_turns, int):
            while left > 0 and self._turns:
                turn = self._turns.pop()
                left -= any(message.role == "user" for message in turn)
                for message in turn:
                    message.undone = True

    def _context(self, at: int, context: Payload) -> None:
        self._turn_cwd = text(context.cwd)
        self.recorder.label(self.session.models, at, context.model)
        if self._turn_cwd and (self._directories or not self.session.cwd):
            self._directories[self._turn_cwd] += 1
            self.session.cwd = self._directories.most_common(1)[0][0]
            self.seekable = False

    def _tool_output(self, at: int, output: object) -> None:
        if self._patch_events or not isinstance(output, str):
            return
        if output.startswith('{"output":"Success. U'):
            try:
                output = text(table(decode_object(output.encode())).get("output"))
            except RecursionError:
                return
        if report := lines.PATCH_REPORT.match(output):
            for entry in filter(None, report[1].split("\n")):
                self.recorder.file(at, entry[2:], self._turn_cwd)

    def _bare(self, record: Line) -> None:
        """A line of a file with no envelope, where only the header has a time."""
        session = self.session
        if record.type is None and isinstance(record.id, str) and not (self._has_meta or self._has_body):
            self._has_meta = True
            describe(session, Payload(id=record.id, git=record.git))
            session.created = names.wall_time(record.timestamp, zone_named(self.request.timezone)) or 0
        if record.type not in ("message", "function_call_output"):
            return
        self._has_body, self.seekable = True, False
        at = session.created = session.created or self._named_time() or 0
        if not at:
            self.undated += record.type == "message"
        elif record.role == "assistant":
            self._message(at, "assistant", Item(content=record.content))
        elif record.role == "user":
            for block in text_blocks(record.content):
                if not session.cwd and not typed(block) and (tag := re.search(r"<cwd>([^<]*)</cwd>", block)):
                    session.cwd = tag[1]
            self._message(at, "user", Item(content=record.content))
            self.identified = self.settled = self.session.has_messages
        else:
            self._tool_output(at, record.output)

    def _named_time(self) -> int | None:
        return names.created(os.path.basename(self.path), zone_named(self.request.timezone))

    def links(self) -> Links:
        end = self._base.get("end_ordinal_exclusive")
        return Links(text(self._base.get("thread_id")), end if isinstance(end, int) else None, self._stranger)

    def notices(self, name: str) -> list[Notice]:
        if self._completed_task and not self._any_message:
            return [notice("codex", "format_unknown", f"{name} has tasks but no message in a known format")]
        return []


_MESSAGES: dict[str, Literal["user", "assistant"]] = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}
_REPLIES = ("agent_message", "AgentMessage")
_TURN_ENDS = ("task_complete", "turn_aborted")
_INJECTED_KINDS = ("user_instructions", "environment_context")
