"""Tells whether a script or a person drives one launch of Copilot CLI, which no field says."""

from worklog.core import clock

_OPENING_LENGTH = 300
_NON_INTERACTIVE = "running in non-interactive mode"
_INTERACTIVE = "You are an interactive CLI tool"
_ASKING_TOOL = "ask_user"
_AT_ONCE = 5 * clock.SECOND


class Launch:
    """Holds what the latest system message says, and how quickly this launch's prompts have come.

    With `-p`, the system message says that nobody is there. Under the SDK it says "interactive", but lacks the tool
    for asking the person. A person's `--no-ask-user` gives the same message. So such a launch is taken for a
    script's only while each prompt has come sooner than anyone reads and types.
    """

    def __init__(self, client: str) -> None:
        self._is_in_editor = client.startswith("vscode")  # which starts the program for a typed prompt
        self._is_non_interactive = self._cannot_ask = False
        self._shows_a_person = False
        self._ready_at = 0  # when the program started, or the agent last did anything
        self.first_prompt_at = 0

    @property
    def is_headless(self) -> bool:
        has_person = self._shows_a_person or self._is_in_editor
        return self._is_non_interactive or (self._cannot_ask and not has_person)

    def begin(self, at: int) -> None:
        """Start over at a launch or a resume. The system message stays, as it is written only when it changes."""
        self._ready_at, self.first_prompt_at = at, 0
        # A host in which a person chats may resume the session for their next prompt.
        self._shows_a_person = self._shows_a_person and self._cannot_ask

    def on_system_message(self, content: str) -> None:
        opening = content[:_OPENING_LENGTH]
        self._is_non_interactive = _NON_INTERACTIVE in opening
        self._cannot_ask = _INTERACTIVE in opening and _ASKING_TOOL not in content

    def on_work(self, at: int) -> None:
        self._ready_at = at

    def on_prompt(self, at: int, *, was_queued: bool) -> None:
        """Take in a prompt. One that came while the agent was busy is dated at its delivery, and was typed."""
        self.first_prompt_at = self.first_prompt_at or at
        if was_queued or at - self._ready_at > _AT_ONCE:
            self._shows_a_person = True
