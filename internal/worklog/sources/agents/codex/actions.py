"""Finds what the person did besides writing prompts: answers, refusals, interrupts, `!` lines and `/goal`."""

from worklog.core import clock
from worklog.sources.agents.codex import authors
from worklog.sources.agents.codex.dialogue import Dialogue
from worklog.sources.agents.codex.lines import ABORTED, ANSWERS, QUESTION_TOOL, Item, Payload
from worklog.sources.reading.recorder import Recorder
from worklog.sources.reading.records import decode_object, table, tables, text

_SAME_MOMENT = 5 * clock.SECOND


class Actions:
    """Holds the questions that are open, as the wait for an answer is known only when it ends."""

    def __init__(self, recorder: Recorder, dialogue: Dialogue) -> None:
        self._recorder, self._dialogue = recorder, dialogue
        self._asked: dict[str, int] = {}
        self._declined: tuple[int, int] | None = None  # when a command was proposed, and when it was refused
        self._shell_lines_told = 0  # by their commands, before the message that repeats each

    def call(self, at: int, call: Payload) -> None:
        if call.name == QUESTION_TOOL:
            self._asked[text(call.call_id)] = at

    def output(self, at: int, output: Payload) -> None:
        said = text(output.output)
        if not said.startswith((ANSWERS, ABORTED)) or text(output.call_id) not in self._asked:
            return
        if _holds_an_answer(said):
            self.answered(at, output)
        else:
            self._recorder.turns.waited(self._asked.pop(text(output.call_id)), at)

    def answered(self, at: int, record: Payload) -> None:
        asked_at = self._asked.pop(text(record.call_id), None)
        self._recorder.answer(at, asked_at=asked_at, headless=self._dialogue.headless)

    def command(self, at: int, event: Payload, command: Item) -> None:
        """It is dated at its end."""
        started = min(at, clock.from_epoch(event.started_at_ms) or at)
        if command.source == "user_shell":
            self._shell_lines_told += 1
            self._recorder.instant(started if event.started_at_ms else self._typing(at))
        elif command.status == "declined":
            self._declined = started, at

    def context(self, at: int, message: Payload) -> None:
        """A message that the program gave the model in the user's role."""
        said = "".join(text(part.get("text")) for part in tables(message.content)[:1])
        if said.startswith(authors.USERS_GOAL):
            self._recorder.action(at, headless=self._dialogue.headless)
        elif said.startswith(authors.GOAL_CONTINUATION):
            self._dialogue.began_by_machine(at)
        elif said.startswith(authors.SHELL_LINE) and self._shell_lines_told:
            self._shell_lines_told -= 1
        elif said.startswith(authors.SHELL_LINE):
            self._recorder.instant(self._typing(at))

    def aborted(self, at: int, event: Payload) -> None:
        if (asked := max(self._asked.values(), default=0)) and self._recorder.turns.is_idle_since(asked):
            self._recorder.turns.waited(asked, at)
        self._asked.clear()
        if event.reason != "interrupted":
            return
        if self._declined and 0 <= at - self._declined[1] < _SAME_MOMENT:
            self._recorder.turns.waited(self._declined[0], at)
        self._recorder.instant(at, headless=self._dialogue.headless)

    def _typing(self, ended: int) -> int:
        """A `!` line has a task of its own, unless the agent was at work."""
        return self._recorder.turns.start_if_unprompted() or ended


def _holds_an_answer(output: str) -> bool:
    """A client closes a question with an empty one if nobody is there."""
    try:
        answers = table(table(decode_object(output.encode())).get("answers"))
    except RecursionError:
        return False
    return any(table(answer).get("answers") for answer in answers.values())
