"""Finds the messages that a rewind or an edit undid, in a file whose lines form a tree."""

from worklog.model.session import Message

_ROOT = -1


class MessageTree:
    """Follows the lines' links to their parents, to tell which messages lie on abandoned branches.

    Only a message at which the conversation can fork is a node; other lines and messages hang on the node before
    them. A message is retained if the last line descends from its node.
    """

    def __init__(self) -> None:
        self._node_of_line: dict[str, int] = {}
        self._parents: list[int] = []
        self._messages: list[tuple[Message, int]] = []
        self._tip = _ROOT
        self._has_links = False

    def add(self, line: str, parent: str | None, message: Message | None = None, forks: bool = False) -> None:
        """Add a line by its id and its parent's id, with the message that it holds, if any.

        `forks` says that the conversation can be taken up again just before this message.
        """
        self._has_links = self._has_links or bool(parent)
        # An empty parent starts over. None, an unknown one, or a file that links nothing simply continues.
        node = _ROOT if parent == "" and self._has_links else self._node_of_line.get(parent or "", self._tip)
        if message and forks:
            self._parents.append(node)
            node = len(self._parents) - 1
        if message:
            self._messages.append((message, node))
        self._tip = node
        if line:
            self._node_of_line[line] = node

    def mark(self) -> None:
        """Set `undone` on each message that is not on the path from the root to the last line."""
        retained, node = {_ROOT}, self._tip
        while node != _ROOT:
            retained.add(node)
            node = self._parents[node]
        for message, node in self._messages:
            message.undone = node not in retained
