"""Reduces a rollout's lines to a session. docs/sources/codex.md gives the rules."""

import os
from collections import Counter
from datetime import tzinfo

from worklog.core import clock
from worklog.core.notices import Notice, notice
from worklog.core.ranges import zone_named
from worklog.model.session import Session
from worklog.sources.agents.codex import lines, names, oldest
from worklog.sources.agents.codex.actions import Actions
from worklog.sources.agents.codex.dialogue import Dialogue
from worklog.sources.agents.codex.identity import describe, follow_branch
from worklog.sources.agents.codex.inheritance import Inheritance
from worklog.sources.agents.codex.lines import MESSAGES, PROMPTS, REPLIES, Item, Line, Payload
from worklog.sources.agents.codex.links import RolloutLinks
from worklog.sources.agents.codex.patches import Patches
from worklog.sources.reading.marks import parse_stamp
from worklog.sources.reading.parser import Parser
from worklog.sources.reading.records import Decoder, table, text
from worklog.sources.reading.request import Request

_EMPTY = Payload()
_from_iso = clock.from_iso


class RolloutParser(Parser[Line, RolloutLinks]):
    """Follows the file's head until the thread's own lines begin, and then sorts each line by its kind."""

    decode = Decoder(Line)
    routine = lines.ROUTINE

    def __init__(self, path: str, session: Session, request: Request) -> None:
        super().__init__(path, session, request)
        session.part = names.plain_name(path)
        self.is_repeatable = True
        self._inherited = Inheritance()
        self._dialogue, self._patches = Dialogue(self.recorder), Patches(self.recorder)
        self._actions = Actions(self.recorder, self._dialogue)
        self._has_meta = self._has_body = self._completed_task = False
        self._in_head = True  # no own line has been seen, or an import has begun since
        self._base: dict[str, object] = {}
        self._stranger = ""
        self._directories: Counter[str] = Counter()

    @classmethod
    def time_of(cls, record: Line) -> int | None:
        return None if record.payload is None else _from_iso(record.timestamp)

    @classmethod
    def date(cls, line: bytes) -> int | None:
        if line.startswith(b'{"timestamp":"') and line[37:40] == b'Z",':
            return _from_iso(line[14:38].decode("latin-1"))
        return super().date(line)

    def feed(self, record: Line) -> None:  # noqa: C901 (each call here would be paid per line)
        payload, kind = record.payload, record.type
        if self._in_head:
            self._take_stamps()
        if not isinstance(payload, Payload):
            if payload is None and (record.timestamp is None or (kind is None and not self.identified)):
                return self._without_envelope(record)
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
            self.undated += event in MESSAGES
            return None
        if event in REPLIES and not (self._in_head or self.recorder.keeps_text):
            self._dialogue.has_any = True
            return self.recorder.count_reply(at)  # by far the commonest record, so it takes the shortest way
        if self._in_head or event == "task_started":
            self._follow_head(at, event, payload)
        if event in MESSAGES:
            take = self._dialogue.user if event in PROMPTS else self._dialogue.assistant
            return take(at, body, record.ordinal, self._inherited.active)
        if self.recorder.keeps_text:
            self._dialogue.follow_turns(event, payload)
            if event == "Plan" and isinstance(body, Item):
                self._dialogue.plan(at, body, record.ordinal, self._inherited.active)
        if self._in_head:
            return None
        if event:
            return self._event(at, event, payload, body)
        self.recorder.line(at)
        if kind == "turn_context":
            self._context(at, payload)
        elif kind == "response_item":
            self._response(at, payload)
        elif kind in lines.WORK_LINES:
            self.recorder.work(at, at)
        elif kind == "retained_context" and payload.type == "verified_answer":
            self._actions.answered(at, payload)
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
        if self._inherited.active and self._inherited.has_dated_task:
            # Only a task or a prompt can end such a copy, so the latest stamp serves for all.
            stamps = [(max(work or other), True)]
        else:
            stamps = sorted([(stamp, True) for stamp in work] + [(stamp, False) for stamp in other])
        work.clear()
        other.clear()
        for stamp, is_work in stamps:
            if (at := parse_stamp(stamp)) is None:
                continue
            self._follow_head(at, "", _EMPTY)
            if not self._in_head:
                if is_work:
                    recorder.work(at, at)
                recorder.line(at)

    def _follow_head(self, at: int, event: str, payload: Payload) -> None:
        inherited = self._inherited
        if event == "task_started":
            inherited.task(at, payload.turn_id, payload.started_at)
        if inherited.active:
            inherited.line(at, is_prompt=event in PROMPTS)
        if not self._has_body:
            self._has_body = True
            self.first_time = self.first_time or at
            self.session.created = self.session.created or self._named_time() or at
            # Unless a session_meta names it, the directory is the most frequent one, which takes the whole file.
            self.seekable = self._has_meta and bool(self.session.cwd)
        if inherited.active and not self._in_head:
            self.recorder.catch_up()
        self._in_head = inherited.active
        self.settled = self.settled or not inherited.active

    def _meta(self, meta: Payload, at: int | None) -> None:
        session, thread = self.session, text(meta.id)
        is_first_line = not (self._has_meta or self._has_body or self.damaged)
        if not self._has_meta and (is_first_line or thread == session.id):
            describe(session, meta)
            self._has_meta, self.identified = True, bool(session.cwd)
            self._dialogue.is_scheduled = meta.thread_source == "automation"
            self.first_time = at or _from_iso(meta.timestamp)
            session.created = _from_iso(meta.timestamp) or at or 0
            self._base = table(meta.history_base)
            if session.forked_from and not self._base and not self._has_body:
                self._begin_copy(at)
        elif thread and thread != session.id:
            if not self._has_body:
                session.forked_from = session.forked_from or thread
                self._begin_copy(at)
            elif self.recorder.turns.any_began:
                self._stranger = thread

    def _begin_copy(self, at: int | None) -> None:
        first = self.first_time or at or 0
        self._inherited.begin_copy(names.uuid7_time(self.session.id) or self.session.created or first, first)

    def _event(self, at: int, event: str, payload: Payload, body: Payload | Item) -> None:
        recorder = self.recorder
        if event == "task_started":
            recorder.task(at)
            self._dialogue.begin_task(at, payload.turn_attribution)
            return
        recorder.line(at)
        if event in lines.TURN_ENDS:
            if event == "turn_aborted":
                self._actions.aborted(at, payload)
            recorder.end_turn(at)
            self._dialogue.end_task()
            if event == "task_complete" and recorder.start <= at < recorder.end:
                self._completed_task = True
        elif event in ("patch_apply_end", "FileChange"):
            recorder.work(at, at)
            self._patches.event(at, body)
        elif event in ("entered_review_mode", "EnteredReviewMode"):
            self._dialogue.begin_review()
        elif event in ("exited_review_mode", "ExitedReviewMode"):
            self._dialogue.end_review()
        elif event in lines.WORK_EVENTS or event in lines.WORK_ITEMS or event == "Plan":
            if event == "CommandExecution" and isinstance(body, Item):
                self._actions.command(at, payload, body)
            recorder.work(at, at)

    def _response(self, at: int, item: Payload) -> None:
        if item.type in lines.TOOL_OUTPUTS:
            self._actions.output(at, item)
            self.recorder.work(at, at)
            self._patches.tool_output(at, item.output)
        elif item.type in lines.WORK_RESPONSES:
            self.recorder.work(at, at)
            if item.type == "function_call":
                self._actions.call(at, item)
        elif item.type == "message" and item.role == "user":
            self._actions.context(at, item)

    def _context(self, at: int, context: Payload) -> None:
        self._patches.cwd = cwd = text(context.cwd)
        self.recorder.label(self.session.models, at, context.model)
        # Older releases write it just after the turn's prompt.
        began = self.recorder.turns.start_if_just_begun(at)
        self.recorder.label(self.session.directories, began, cwd)
        follow_branch(self.session, began, cwd)
        if cwd and (self._directories or not self.session.cwd):
            self._directories[cwd] += 1
            self.session.cwd = self._directories.most_common(1)[0][0]
            self.seekable = False

    def _without_envelope(self, record: Line) -> None:
        session = self.session
        if oldest.is_header(record) and not (self._has_meta or self._has_body):
            self._has_meta = True
            oldest.take_header(session, record, self._zone())
        if record.type not in oldest.BODY_TYPES:
            return
        self._has_body, self.seekable = True, False
        session.created = session.created or self._named_time() or 0
        if not session.created:
            self.undated += record.type == "message"
            return
        oldest.take_body(session, record, self._dialogue, self._patches)
        if record.role == "user":
            self.identified = self.settled = session.has_messages

    def _named_time(self) -> int | None:
        return names.created(os.path.basename(self.path), self._zone())

    def _zone(self) -> tzinfo:
        self.is_repeatable = False  # the machine's can change
        return zone_named(self.request.timezone)

    def links(self) -> RolloutLinks:
        end = self._base.get("end_ordinal_exclusive")
        return RolloutLinks(
            text(self._base.get("thread_id")), end if isinstance(end, int) else None, self._stranger
        )

    def notices(self) -> list[Notice]:
        if self._completed_task and not self._dialogue.has_any:
            message = f"{self.file_name(self.path)} has tasks but no message in a known format"
            return [notice("codex", "format_unknown", message)]
        return []
