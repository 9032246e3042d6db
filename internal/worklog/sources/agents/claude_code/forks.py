"""Tells when a transcript's file was made. A line that is older than that was copied into it by a fork."""

from worklog.core import clock
from worklog.sources.agents.claude_code.lines import Line
from worklog.sources.reading.records import table, text

_TOLERANCE = clock.SECOND


class FileStart:
    """Holds the times of the snapshots and queue records that stand before a file's conversation.

    The latest of them is when the file was made, as a fork copies its original's snapshots too.
    """

    def __init__(self) -> None:
        self.made_at = 0
        self.own_from = 0  # a line from this time on is the session's own
        self._queued_at = 0
        self._snapshots: dict[str, int] = {}  # by the id of the line that each was taken for

    def add(self, record: Line) -> None:
        """Take in a snapshot or a queue record."""
        snapshot = table(record.snapshot)
        at = clock.from_iso(record.timestamp or snapshot.get("timestamp")) or 0
        if line_id := text(record.messageId) or text(snapshot.get("messageId")):
            self._snapshots[line_id] = max(at, self._snapshots.get(line_id, 0))
        else:
            self._queued_at = max(at, self._queued_at)
        self._set(max(at, self.made_at))

    def is_own_after_all(self, record: Line, at: int) -> bool:
        """Tell whether a line only seems older than the file, as the file was dated by that line's own snapshot.

        2.1.5 to 2.1.81 can open a new file with the first prompt's snapshot, dated minutes after the prompt.
        Once the agent has replied, that prompt is past.
        """
        if record.type == "assistant":
            self._snapshots.clear()
        elif self._snapshots.pop(text(record.uuid), None) == self.made_at:
            self._set(max([self._queued_at, *self._snapshots.values()]))
        return at >= self.own_from

    def _set(self, made_at: int) -> None:
        self.made_at, self.own_from = made_at, made_at - _TOLERANCE
