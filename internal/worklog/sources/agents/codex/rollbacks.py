"""Finds the messages that a rollback undid."""

from worklog.model.session import Message


class Rollbacks:
    """Groups a rollout's messages into the turns that `thread_rolled_back` counts: those with a prompt."""

    def __init__(self) -> None:
        self._turns: list[list[Message]] = []
        self._in_task = False

    def add(self, message: Message) -> None:
        if message.role == "user" and not self._in_task:
            self._turns.append([])
        if self._turns:
            self._turns[-1].append(message)

    def task_started(self) -> None:
        self._in_task = True
        follows_its_prompt = self._turns and [message.role for message in self._turns[-1]] == ["user"]
        if not follows_its_prompt:
            self._turns.append([])

    def task_ended(self) -> None:
        self._in_task = False
        self._turns.append([])

    def roll_back(self, count: int) -> None:
        while count > 0 and self._turns:
            turn = self._turns.pop()
            if any(message.role == "user" for message in turn):
                count -= 1
            for message in turn:
                message.undone = True
