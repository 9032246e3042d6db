"""Tells the recorder of a rollout's messages."""

from worklog.model.session import Message
from worklog.sources.agents.codex import authors
from worklog.sources.agents.codex.identity import DRIVEN_BY_AGENTS
from worklog.sources.agents.codex.lines import TURN_ENDS, Item, Payload
from worklog.sources.agents.codex.rollbacks import Rollbacks
from worklog.sources.agents.injected import typed_blocks
from worklog.sources.reading.recorder import Author, Recorder
from worklog.sources.reading.records import tables, text, text_blocks

_INJECTED_KINDS = ("user_instructions", "environment_context")
_PICTURES = ("image", "local_image", "input_image")


class Dialogue:
    """Gives each message its author, leaves out context and the echo of a review, and marks what was rolled back.

    What a task's start says of its author holds only for a message that comes before the agent's first work.
    """

    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._session, self._rollbacks = recorder, recorder.session, Rollbacks()
        self.has_any = False  # a message in a known spelling was met, own or not
        self.is_scheduled = False  # a schedule began the thread
        self.headless: bool | None = None  # of the running task, if its trigger says
        self._began_by: Author | None = None
        self._has_opened = False  # the task has had a message
        self._is_counted = False  # a machine's start of the task has been counted
        self._review_prompts: list[str] | None = None

    def begin_task(self, at: int, attribution: object) -> None:
        trigger = authors.trigger(attribution) if attribution else ""
        self._began_by, self._is_counted = authors.began_by(attribution) if attribution else None, False
        self._has_opened = trigger == "goal"  # it has no message, so any is a steer
        self.headless = None
        if trigger == "exec":
            self.headless = True
        elif self._began_by is Author.PERSON and self._session.originator not in DRIVEN_BY_AGENTS:
            self.headless = False
        # A schedule or a goal may begin a task with no message. A subagent's is counted by its own.
        if self._began_by is Author.MACHINE and not self._session.delegated:
            self.began_by_machine(at)

    def began_by_machine(self, at: int) -> None:
        if not self._is_counted:
            self._is_counted = True
            self._recorder.automatic(at, steering=True)

    def user(self, at: int, body: Payload | Item, ordinal: object = None, inherited: bool = False) -> None:
        self.has_any = True
        said = _typed(body)
        if said is None or said in (self._review_prompts or ()):
            if not inherited:
                self._recorder.line(at)
            return
        if self._review_prompts is not None:
            self._review_prompts.append(said)
        opens_task, self._has_opened = not (self._has_opened or inherited), True
        marked = self._began_by if opens_task and not self._recorder.turns.has_work() else None
        if (
            self.is_scheduled
            and marked is None
            and (not self._session.has_messages or said.startswith("Automation: "))
        ):
            marked = Author.MACHINE
        author = authors.author(
            said, marked, self._session.headless if self.headless is None else self.headless
        )
        if opens_task and self._is_counted and author is Author.MACHINE:
            self._session.has_messages = True
            message = self._recorder.show_prompt(at, said, author, inherited)
        else:
            message = self._recorder.prompt(
                at, authors.spoken(said), author=author, inherited=inherited, headless=self.headless
            )
        if message:
            self._place(message, ordinal)

    def assistant(
        self, at: int, body: Payload | Item, ordinal: object = None, inherited: bool = False
    ) -> None:
        self.has_any = True
        said = ""
        if self._recorder.keeps_text:
            said = "\n\n".join(text_blocks(body.content)) if isinstance(body, Item) else text(body.message)
        if message := self._recorder.reply(at, said, inherited=inherited):
            message.phase = text(body.phase)
            self._place(message, ordinal)

    def plan(self, at: int, item: Item, ordinal: object, inherited: bool) -> None:
        """It is shown, but is no reply."""
        if message := self._recorder.messages.add("assistant", at, text(item.text), inherited):
            message.phase = "plan"
            self._place(message, ordinal)

    def _place(self, message: Message, ordinal: object) -> None:
        message.position = ordinal if isinstance(ordinal, int) else -1
        self._rollbacks.add(message)

    def begin_review(self) -> None:
        self._review_prompts = []

    def end_review(self) -> None:
        self._review_prompts = None

    def end_task(self) -> None:
        self._began_by, self._is_counted, self.headless = None, False, None
        self.end_review()

    def follow_turns(self, event: str, payload: Payload) -> None:
        """Needed only while the messages are kept, and then for inherited lines too."""
        if event == "task_started":
            self._rollbacks.task_started()
        elif event in TURN_ENDS:
            self._rollbacks.task_ended()
            self.end_review()
        elif event == "thread_rolled_back" and isinstance(payload.num_turns, int):
            self._rollbacks.roll_back(payload.num_turns)


def _typed(body: Payload | Item) -> str | None:
    """None for injected context; empty for a picture with no words."""
    if isinstance(body, Payload) and body.kind in _INJECTED_KINDS:
        return None
    blocks = text_blocks(body.content if isinstance(body, Item) else body.message)
    said = typed_blocks(blocks)
    if said is None and (not blocks or any(part.get("type") in _PICTURES for part in tables(body.content))):
        return ""
    return said
