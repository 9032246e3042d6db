"""Finds what the person did besides writing prompts: answers, refusals, interrupts, `!` lines and `/goal`.

These are actions. One that takes no time is brief, and one that a script made is headless. A `!` line is
a shell command that the person typed, and a task is a turn whose start and end Codex wrote down.
"""

from worklog.core import clock
from worklog.sources.agents.codex import authors
from worklog.sources.agents.codex.dialogue import Dialogue
from worklog.sources.agents.codex.lines import ABORTED, ANSWERS, QUESTION_TOOL, Item, Payload
from worklog.sources.reading.recorder import Recorder
from worklog.sources.reading.records import decode_object, table, tables, text

_SAME_MOMENT = 5 * clock.SECOND


class Actions:
    """Tells the recorder of the person's actions, and of the time that the agent spent waiting for them.

    It holds the questions that are open and the last refused command, as a wait is known only when it ends.
    """

    def __init__(self, recorder: Recorder, dialogue: Dialogue) -> None:
        self._recorder, self._dialogue = recorder, dialogue
        self._open_questions: dict[str, int] = {}  # when each was asked, by its call's id
        self._declined: tuple[int, int] | None = None  # when a command was proposed, and when it was refused
        self._shell_echoes_due = 0  # `!` lines that were counted, and that a message will yet repeat

    def on_tool_call(self, at: int, call: Payload) -> None:
        """Remember when a question was asked, if the call asks one."""
        if call.name == QUESTION_TOOL:
            self._open_questions[text(call.call_id)] = at

    def on_tool_output(self, at: int, output: Payload) -> None:
        """If the output closes a question, record the answer, or only the wait if nobody answered."""
        output_text = text(output.output)
        if not output_text.startswith((ANSWERS, ABORTED)) or text(output.call_id) not in self._open_questions:
            return
        if _holds_an_answer(output_text):
            self.on_answer(at, output)
        else:
            self._recorder.turns.waited(self._open_questions.pop(text(output.call_id)), at)

    def on_answer(self, at: int, record: Payload) -> None:
        """Record that the person answered a question, and close it."""
        asked_at = self._open_questions.pop(text(record.call_id), None)
        self._recorder.answer(at, asked_at=asked_at, headless=self._dialogue.headless)

    def on_command(self, at: int, event: Payload, command: Item) -> None:
        """Record a `!` line at the time that it was typed, or remember a refused command.

        `at` is the command's end.
        """
        started = min(at, clock.from_epoch(event.started_at_ms) or at)
        if command.source == "user_shell":
            self._shell_echoes_due += 1
            self._recorder.brief_action(started if event.started_at_ms else self._shell_line_time(at))
        elif command.status == "declined":
            self._declined = started, at

    def on_context_message(self, at: int, message: Payload) -> None:
        """Find `/goal`, a goal's continuation or a `!` line in a message that Codex wrote in the user's role."""
        words = "".join(text(part.get("text")) for part in tables(message.content)[:1])
        if words.startswith(authors.USERS_GOAL):
            self._recorder.action(at, headless=self._dialogue.headless)
        elif words.startswith(authors.GOAL_CONTINUATION):
            self._dialogue.count_machine_start(at)
        elif words.startswith(authors.SHELL_LINE) and self._shell_echoes_due:
            self._shell_echoes_due -= 1
        elif words.startswith(authors.SHELL_LINE):
            self._recorder.brief_action(self._shell_line_time(at))

    def on_turn_aborted(self, at: int, event: Payload) -> None:
        """Record an interrupt, and the wait before it if a question or a command was awaiting the person."""
        if (asked_at := max(self._open_questions.values(), default=0)) and self._recorder.turns.is_idle_since(
            asked_at
        ):
            self._recorder.turns.waited(asked_at, at)
        self._open_questions.clear()
        if event.reason != "interrupted":
            return
        if self._declined and 0 <= at - self._declined[1] < _SAME_MOMENT:
            self._recorder.turns.waited(self._declined[0], at)
        self._recorder.brief_action(at, headless=self._dialogue.headless)

    def _shell_line_time(self, ended: int) -> int:
        """Return when a `!` line was typed: the start of its own task, or its end if it ran within the agent's task."""
        return self._recorder.turns.start_if_unprompted() or ended


def _holds_an_answer(output: str) -> bool:
    """Return whether a question's output has an answer. A client sends an empty one if nobody is there."""
    try:
        answers = table(table(decode_object(output.encode())).get("answers"))
    except RecursionError:
        return False
    return any(table(answer).get("answers") for answer in answers.values())
