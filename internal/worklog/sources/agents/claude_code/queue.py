"""Finds text that was typed while the agent was busy, in releases that keep it only in the queue's lines.

The queue is where Claude Code holds such input. An action is something that the person did, which counts for
time but is no prompt. It is `headless` if a script or an SDK sent it.
"""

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
    """Follows the queue of input, and records as an action what was typed into a running turn.

    An item that is dequeued becomes a user line, and is judged there. One that is removed was taken into the
    running turn. That is an action, unless an attachment holds the same input, as the attachment says who
    wrote it.
    """

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._items: deque[tuple[int, str]] = deque()  # when each waiting text was queued, and the text
        self._actions: dict[str, Prompt] = {}  # those recorded in this turn, by their text
        self._delivered: set[str] = set()  # the attachments' texts, which may come before their removal

    def on_operation(self, at: int, record: Line, headless: bool) -> None:
        """Apply a `queue-operation` line, and record an action if it removes text that the person typed."""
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
        elif record.operation == "remove":
            # A removal that names no text takes the oldest item.
            item = next((queued for queued in items if content in ("", queued[1])), None)
            if item is None:
                return
            items.remove(item)
            typed_at, words = item
            if words not in self._delivered and _was_typed(words):
                action = self._recorder.action(typed_at, headless=headless, steering=True, text=words)
                if action:
                    self._actions[words] = action

    def on_attachment(self, at: int, words: str) -> None:
        """Take back the action for input that an attachment holds again, so that it does not count twice.

        The attachment is matched by its text or by its time, which is when the input was queued.
        """
        self._delivered.add(words)
        for queued, action in list(self._actions.items()):
            if queued == words or abs(action.at - at) < clock.SECOND:
                self._recorder.retract_action(self._actions.pop(queued))

    def on_new_turn(self) -> None:
        """Forget the last turn's actions and attachments."""
        self._actions.clear()
        self._delivered.clear()


def _was_typed(words: str) -> bool:
    """Return whether queued text is a person's prompt.

    Tasks' records are JSON, and programs' messages start with a tag.
    """
    if not words.strip() or words.lstrip().startswith(("{", "<")) or authors.built_in(words):
        return False
    return authors.author(_UNMARKED, words) is Author.PERSON
