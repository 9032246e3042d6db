"""Finds where the history that a rollout copied from elsewhere ends, without the other file."""

from worklog.core import clock
from worklog.sources.agents.codex.names import uuid7_time

_BURST = clock.SECOND
_STILL_COPYING = 100  # a long copy can outlast the burst, but its lines follow closely
_IMPORTED = "external-import-turn-"


class Inheritance:
    """A copy's lines are stamped when they are copied, so it ends at the first task that is newer than the thread.

    Where tasks have no date, it ends with the burst of lines that were written together.
    """

    def __init__(self) -> None:
        self.active = False  # the current line is not the thread's own
        self._imported = self.has_dated_task = False
        self._thread_created = self._first = self._latest = 0

    def begin_copy(self, thread_created: int, first_line: int) -> None:
        if not self.active:
            self.active = True
            self._thread_created, self._first, self._latest = thread_created, first_line, first_line

    def task(self, at: int, turn_id: object, started_at: object) -> None:
        if isinstance(turn_id, str) and turn_id.startswith(_IMPORTED):
            self.has_dated_task = self.has_dated_task or not self.active
            self.active = self._imported = True
            return
        if not self.active:
            return
        if (turn_created := uuid7_time(turn_id)) is not None:
            self.active = turn_created < self._thread_created
            self.has_dated_task = True
        elif (started := clock.from_epoch(started_at, clock.SECOND)) is not None:
            self.active = started < self._thread_created - self._thread_created % clock.SECOND
            self.has_dated_task = True
        else:
            self.active = self._in_burst(at)
        self._imported = False

    def line(self, at: int, is_prompt: bool = False) -> None:
        # Were the thread's first task event lost, its whole history would otherwise pass for a copy.
        typed_later = is_prompt and not self._imported and at > self._latest + clock.MINUTE
        if typed_later or not (self.has_dated_task or self._in_burst(at)):
            self.active = False
        self._latest = max(self._latest, at)

    def _in_burst(self, at: int) -> bool:
        return at <= self._first + _BURST or at <= self._latest + _STILL_COPYING
