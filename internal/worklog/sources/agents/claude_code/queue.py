"""Finds text that was typed while the agent was busy, in releases that keep it only in the queue's lines."""

from collections import deque

from worklog.core import clock
from worklog.model.session import Prompt
from worklog.sources.agents.claude_code import authors
from worklog.sources.agents.claude_code.lines import Attachment, Line
from worklog.sources.reading.recorder import Author, Recorder
from worklog.sources.reading.records import text

_LONGEST_WAIT = 12 * clock.HOUR  # an older item was lost when the program was killed
_UNMARKED = Attachment()


class Queue:
    """Follows the queue in order. What is dequeued becomes a user line, and is judged there.

    What is removed was taken into the running turn. It is an action, unless an attachment then says whose it was.
    """

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._items: deque[tuple[int, str]] = deque()
        self._actions: dict[str, Prompt] = {}
        self._delivered: set[str] = set()  # the attachments' texts, which may come before their removal

    def take(self, at: int, record: Line, headless: bool) -> None:
        items, content = self._items, text(record.content)
        while items and at - items[0][0] > _LONGEST_WAIT:
            items.popleft()
        if record.operation == "enqueue":
            items.append((at, content))
            self._delivered.discard(content)
        elif record.operation == "popAll":
            items.clear()
        elif items and record.operation == "dequeue":
            items.popleft()
        elif record.operation == "remove" and (
            item := next((i for i in items if content in ("", i[1])), None)
        ):
            items.remove(item)
            typed_at, said = item
            if said not in self._delivered and _was_typed(said):
                action = self._recorder.action(typed_at, headless=headless, steering=True, text=said)
                if action:
                    self._actions[said] = action

    def delivered(self, at: int, said: str) -> None:
        """An attachment is dated when it was queued, and holds the text again."""
        self._delivered.add(said)
        for queued, action in list(self._actions.items()):
            if queued == said or abs(action.at - at) < clock.SECOND:
                self._recorder.retract_action(self._actions.pop(queued))

    def turn_began(self) -> None:
        self._actions.clear()
        self._delivered.clear()


def _was_typed(said: str) -> bool:
    """Tasks' records are JSON, and programs' messages start with a tag."""
    if not said.strip() or said.lstrip().startswith(("{", "<")) or authors.built_in(said):
        return False
    return authors.author(_UNMARKED, said) is Author.PERSON
