"""Tells the recorder of a rollout's prompts and replies."""

from worklog.model import Message
from worklog.reading.recorder import Recorder
from worklog.reading.records import text, text_blocks
from worklog.sources.codex.lines import TURN_ENDS, Item, Payload
from worklog.sources.codex.rollbacks import Rollbacks
from worklog.sources.injected import typed_blocks

_INJECTED_KINDS = ("user_instructions", "environment_context")


class Dialogue:
    """Leaves out injected context and the echo of a review's prompt, and marks what was rolled back."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._rollbacks = recorder, Rollbacks()
        self.has_any = False  # a message in a known spelling was met, own or not
        self._review_prompts: list[str] | None = None

    def user(self, at: int, body: Payload | Item, ordinal: object = None, inherited: bool = False) -> None:
        self.has_any = True
        blocks = text_blocks(body.content if isinstance(body, Item) else body.message)
        said = typed_blocks(blocks)
        is_injected = (blocks and not said) or (isinstance(body, Payload) and body.kind in _INJECTED_KINDS)
        if is_injected or said in (self._review_prompts or ()):
            if not inherited:
                self._recorder.line(at)
            return
        if self._review_prompts is not None:
            self._review_prompts.append(said)
        if message := self._recorder.prompt(at, said, inherited=inherited):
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

    def _place(self, message: Message, ordinal: object) -> None:
        message.position = ordinal if isinstance(ordinal, int) else -1
        self._rollbacks.add(message)

    def begin_review(self) -> None:
        self._review_prompts = []

    def end_review(self) -> None:
        self._review_prompts = None

    def follow_turns(self, event: str, payload: Payload) -> None:
        """Needed only while the messages are kept, and then for inherited lines too."""
        if event == "task_started":
            self._rollbacks.task_started()
        elif event in TURN_ENDS:
            self._rollbacks.task_ended()
            self.end_review()
        elif event == "thread_rolled_back" and isinstance(payload.num_turns, int):
            self._rollbacks.roll_back(payload.num_turns)
