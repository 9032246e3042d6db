"""Finds the undone messages of a file whose lines form a tree."""

from worklog.model.session import Message

_ROOT = -1


class MessageTree:
    """A message is retained if the last line descends from the message, or from the one it hangs on."""

    def __init__(self) -> None:
        self._node_of_line: dict[str, int] = {}
        self._parents: list[int] = []
        self._messages: list[tuple[Message, int]] = []
        self._tip = _ROOT
        self._linked = False

    def add(self, line: str, parent: str | None, message: Message | None = None, forks: bool = False) -> None:
        """`forks` says that the conversation can be taken up again just before this message."""
        self._linked = self._linked or bool(parent)
        # An empty parent starts over. None, an unknown one, or a file that links nothing simply continues.
        node = _ROOT if parent == "" and self._linked else self._node_of_line.get(parent or "", self._tip)
        if message and forks:
            self._parents.append(node)
            node = len(self._parents) - 1
        if message:
            self._messages.append((message, node))
        self._tip = node
        if line:
            self._node_of_line[line] = node

    def mark(self) -> None:
        retained, node = {_ROOT}, self._tip
        while node != _ROOT:
            retained.add(node)
            node = self._parents[node]
        for message, node in self._messages:
            message.undone = node not in retained
