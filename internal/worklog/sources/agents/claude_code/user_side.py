"""Tells the recorder of the lines that the agent did not write: prompts, the person's actions and machines' messages."""

from worklog.core import clock
from worklog.model.session import Message
from worklog.sources.agents.claude_code import authors, decisions
from worklog.sources.agents.claude_code.lines import Attachment, Block, Body, Line, blocks_of, texts_of
from worklog.sources.agents.claude_code.queue import Queue
from worklog.sources.agents.injected import typed_blocks
from worklog.sources.reading.recorder import Author, Recorder
from worklog.sources.reading.records import table, tables, text, text_blocks

_ATTACHED = ("image", "document")
_IDLE = 5 * clock.MINUTE
_FIRING = 5 * clock.SECOND  # from a schedule's own line to the prompt that it sends


class UserSide:
    """Holds what earlier lines say about later ones: the queue, when each tool started, and a schedule that fired.

    It notes in `keys` the time of all that it counts, by the line's id, so that a copy of the line can be dropped.
    """

    def __init__(self, recorder: Recorder, keys: dict[str, int]) -> None:
        self._recorder, self._session, self._keys = recorder, recorder.session, keys
        self._queue = Queue(recorder)
        self._started: dict[str, tuple[int, int]] = {}  # with how long the agent had been waiting
        self._fired_at = 0
        self._headless = False  # of the latest prompt
        self.has_begun = self.is_warmup = False

    def bookkeeping(self, at: int, record: Line) -> None:
        if record.type == "call-started":
            self._started[text(record.toolUseId)] = at, at - self._recorder.turns.latest
        elif record.type == "queue-operation":
            self._queue.take(at, record, self._headless)

    def system_line(self, at: int, record: Line) -> None:
        if record.subtype == "turn_duration":
            self._recorder.work(at, at)
        elif record.subtype == "scheduled_task_fire":
            self._fired_at = at

    def tool_result(self, at: int, record: Line, result: Block) -> None:
        """An approval is dated when its tool ended, but the key was pressed when it started."""
        recorder = self._recorder
        started = self._started.pop(text(result.tool_use_id), None) if self._started else None
        if decisions.is_ordinary(record, result):
            return recorder.work(at, at)
        pressed, waited = started if started and started[0] <= at else (at, at - recorder.turns.latest)
        if decisions.went_unanswered(record):
            recorder.turns.waited(None, at)
        elif decisions.is_decision(record, result, waited) and self._is_new(record, pressed):
            recorder.answer(pressed, headless=self._acts_headless(record))
        return recorder.work(at, at)

    def user_line(self, at: int, record: Line, body: Body, own: bool) -> Message | None:
        said = typed_blocks(texts_of(body))
        if said is None and any(block.type in _ATTACHED for block in blocks_of(body)):
            said = ""
        if record.isCompactSummary is True or (said or "").startswith(authors.OUTPUTS):
            return None
        author = None if said is None else self._author(at, record, said)
        if said is None or author is None:
            # Context that the program puts to an idle agent is no part of the last prompt's turn.
            if own and at - self._recorder.turns.latest > _IDLE:
                self._recorder.end_turn()
            return None
        if author is Author.PERSON and said.startswith((authors.BUILT_IN, *authors.INSTANTS)):
            if own:
                self._gesture(at, record, said)
            return None
        if own:
            self._queue.turn_began()
        return self._message(at, record, authors.as_typed(said), author=author, own=own)

    def attachment(self, at: int, record: Line, own: bool) -> Message | None:
        """What was sent while a tool ran."""
        queued = record.attachment
        if not isinstance(queued, Attachment) or queued.type != "queued_command":
            return None
        said = typed_blocks(text_blocks(queued.prompt))
        self._queue.delivered(at, said or "")
        if said is None and any(block.get("type") in _ATTACHED for block in tables(queued.prompt)):
            said = ""
        if said is None or said.startswith(authors.OUTPUTS):
            return None
        author = authors.author(queued, said) or Author.MACHINE
        if queued.commandMode == "task-notification":
            author = Author.BACKGROUND
        elif queued.commandMode != "prompt":
            return None
        return self._message(at, record, said, author=author, own=own, queued=queued)

    def _message(
        self, at: int, record: Line, said: str, *, author: Author, own: bool, queued: Attachment | None = None
    ) -> Message | None:
        marked_human = table((queued or record).origin).get("kind") == "human"
        headless = text(record.entrypoint).startswith("sdk") and not marked_human
        sent_at = clock.from_epoch(record.sentAtMs) if record.promptSource == "queued" else None
        typed_at = sent_at if sent_at and sent_at < at else None
        if own:
            if not self._session.has_messages:
                self.is_warmup = self._session.delegated and said == "Warmup"
            if not self.has_begun:
                self.has_begun, self._session.headless, self._headless = True, headless, headless
            if author is Author.PERSON:
                self._headless = headless
            if self._is_new(record, at) and typed_at and record.uuid:
                self._keys[f"{record.uuid} typed"] = typed_at
        return self._recorder.prompt(
            at,
            said,
            author=author,
            inherited=not own,
            headless=headless,
            steering=bool(queued),
            typed_at=typed_at,
        )

    def _author(self, at: int, record: Line, said: str) -> Author | None:
        was_fired, self._fired_at = 0 <= at - self._fired_at < _FIRING, 0
        if was_fired and table(record.origin).get("kind") != "human":
            return Author.MACHINE
        return authors.author(record, said)

    def _gesture(self, at: int, record: Line, said: str) -> None:
        """The person is back, so a reply to this is not part of the last prompt's turn."""
        self._recorder.end_turn()
        if said.startswith(authors.GOAL) and self._is_new(record, at):
            self._recorder.action(at, headless=self._acts_headless(record))
        elif said.startswith(authors.INSTANTS) and self._is_new(record, at):
            self._recorder.instant(at, headless=self._acts_headless(record))

    def _acts_headless(self, record: Line) -> bool:
        """An action bears no origin, so under a host it goes with the latest prompt."""
        return text(record.entrypoint).startswith("sdk") and (self._headless or not self.has_begun)

    def _is_new(self, record: Line, at: int) -> bool:
        key = text(record.uuid)
        if key in self._keys:
            return False
        if key:
            self._keys[key] = at
        return True
