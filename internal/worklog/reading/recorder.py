"""Builds a session from what a parser finds, and decides where turns start and end."""

import ntpath
import posixpath
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from worklog import clock
from worklog.model import Message, Prompt, Session
from worklog.reading.request import Depth, Request

Stamp = TypeVar("Stamp", int, bytes)

# Every zone's midnight falls on a quarter of an hour in UTC.
_GRID = 15 * clock.MINUTE
_SAME_TURN = 5 * clock.SECOND
# Shorter than the day that is read on each side of a range, so that no turn's end depends on the range.
_SILENCE = 12 * clock.HOUR
_TITLE_SOURCE = 4096
_UNTHINNED = 4096


def first_line(text: str) -> str:
    line = text.lstrip()[: _TITLE_SOURCE + 1].partition("\n")[0]
    # Half a secret would escape masking, so a long line is cut between words where it has any.
    return line if len(line) <= _TITLE_SOURCE else line.rpartition(" ")[0] or line


class Recorder:
    """Takes a session's own lines in file order. Times outside the request's window are dropped."""

    def __init__(self, session: Session, request: Request) -> None:
        self.session, self.request = session, request
        self.start, self.end = request.start, request.end
        self.keeps_text = request.depth is Depth.CONVERSATION
        self.turn_number = 0
        self._turn_start: int | None = None
        self._turn_last = self._ended = 0
        self._turn_is_task = self._has_tasks = False
        self._silence_ends_turns = session.source != "codex"  # which records their ends
        self._waiting: list[Prompt] = []
        # The scan appends the UTC times of routine lines here, spelled 2026-09-29T09:00:00.000Z.
        # They wait until a turn is about to start or end, which is the only time that their order matters.
        self.work_stamps: list[bytes] = []
        self.other_stamps: list[bytes] = []
        self._stamps: list[bytes] = []
        self._thinned = 0

    def task(self, at: int) -> None:
        """The start of a turn that lasts until `end_turn`, whatever prompts steer it."""
        if self.work_stamps:
            self.catch_up()
        # Prompts that were written just before their own task's start move into it.
        early = [p for p in self._waiting if p.at >= self._turn_last and 0 <= at - p.at < _SAME_TURN]
        if early:
            del self._waiting[-len(early) :]
        if early and self._turn_start == early[0].at and not self._turn_is_task:
            self._turn_start = None
        self._begin_turn(early[0].at if early else at)
        self._waiting += early
        self._turn_is_task = self._has_tasks = True
        if self.start <= at < self.end:
            self.session.tasks.append(at)

    def prompt(self, at: int, text: str, headless: bool | None = None, steering: bool = False) -> None:
        """`headless` is for formats that record it per prompt; `steering` joins the running turn."""
        if self.work_stamps:
            self.catch_up()
        if self._turn_start is None or not (self._turn_is_task or steering):
            self._begin_turn(at)
        if self.session.delegated:
            self.line(at)  # an agent wrote it
        elif self.start <= at < self.end:
            title = first_line(text) if self.request.prompts else ""
            prompt = Prompt(at, at, title, self.session.headless if headless is None else headless)
            self.session.prompts.append(prompt)
            self._waiting.append(prompt)
        self.session.has_messages = True

    def reply(self, at: int) -> None:
        self.work(at, at)
        self.session.has_messages = True
        if self.start <= at < self.end:
            self.session.replies.append(at)

    def work(self, first: int, last: int) -> None:
        """The agent was busy from `first` to `last`."""
        if self._turn_start is None:
            # Between tasks, or before the last turn's end, a line is a stray or a repeat.
            if self._has_tasks or last <= self._ended:
                return
            self.catch_up()
        if self._turn_start is None or (self._silence_ends_turns and first - self._turn_last > _SILENCE):
            self._begin_turn(first)
        if last > self._turn_last:
            self._turn_last = last

    def jump(self) -> None:
        """Lines were passed over, so a turn may be running that was never seen to start."""
        self.end_turn()
        self._has_tasks = False

    def work_line(self, at: int) -> None:
        self.work(at, at)
        self.line(at)

    def end_turn(self, at: int | None = None) -> None:
        """End the running turn at `at`, or else at the agent's last line."""
        if self.work_stamps:
            self.catch_up()
        if self._turn_start is None:
            return
        end = self._turn_last if at is None or at < self._turn_last else at
        for prompt in self._waiting:
            prompt.until = max(prompt.at, end)
        if self._turn_start < self.end and end >= self.start:
            self.session.turns.append((self._turn_start, end))
        self._turn_start, self._turn_is_task, self._waiting, self._ended = None, False, [], end

    def _begin_turn(self, at: int) -> None:
        if self._turn_start is not None:
            self.end_turn()
        self._turn_start = self._turn_last = at
        self.turn_number += 1

    def line(self, at: int) -> None:
        """A line that counts for the session's span."""
        if self.start <= at < self.end:
            marks = self.session.marks
            marks.append(at)
            if len(marks) > 2 * self._thinned + _UNTHINNED:
                self._thin()

    def catch_up(self) -> None:
        """`work_line` and `line` for the routine lines' stamps, of which few need parsing."""
        if work := self.work_stamps:
            last = _parse(max(work))
            first = _parse(work[0]) if self._turn_start is None and not self._has_tasks else last
            times = (first, last) if first and last else tuple(filter(None, map(_parse, work)))
            self._stamps += work
            work.clear()
            for at in times:
                self.work(at, at)
        self._stamps += self.other_stamps
        self.other_stamps.clear()
        if len(self._stamps) > _UNTHINNED:
            self._thin_stamps()

    def _thin_stamps(self) -> None:
        self._stamps.sort()
        for at in self._edges(self._stamps, _parse, _spell):
            self.line(at)
        self._stamps = []

    def file(self, at: int, path: str, cwd: str = "") -> tuple[int, str]:
        if not path.startswith(("/", "~/")) and (cwd := cwd or self.session.cwd):
            flavour = posixpath if cwd.startswith("/") else ntpath
            path = flavour.normpath(flavour.join(cwd, path))
        if self.start <= at < self.end:
            self.session.files.append((at, path))
        return at, path

    def retract_file(self, change: tuple[int, str]) -> None:
        """The tool call that `file` recorded has failed."""
        if change in self.session.files:
            self.session.files.remove(change)

    @staticmethod
    def label(labels: list[tuple[int, str]], at: int, name: object) -> None:
        if name and isinstance(name, str) and (not labels or labels[-1][1] != name):
            labels.append((at, name))

    def say(self, role: Literal["user", "assistant"], at: int, text: str, inherited: bool) -> Message:
        message = Message(role, at, text, inherited=inherited)
        self.session.messages.append(message)
        return message

    def finish(self) -> None:
        self.catch_up()
        self.end_turn()
        self._thin_stamps()
        self._thin()

    def _thin(self) -> None:
        marks = self.session.marks
        marks[:] = self._edges(sorted(marks), lambda at: at, lambda at: at)
        self._thinned = len(marks)

    def _edges(
        self, stamps: Sequence[Stamp], parse: Callable[[Stamp], int | None], spell: Callable[[int], Stamp]
    ) -> list[int]:
        """The first and last time between each two instants at which a day or the range could be cut."""
        edges, index = [], 0
        while index < len(stamps):
            first = parse(stamps[index])
            index += 1
            if first is None:
                continue
            edges.append(first)
            limit = first - first % _GRID + _GRID
            for cut in self.request.cuts:
                if first < cut < limit:
                    limit = cut
            after = bisect_left(stamps, spell(limit), index)
            for candidate in range(after - 1, index - 1, -1):
                if (last := parse(stamps[candidate])) is not None:
                    edges.append(last)
                    break
            index = after
        return edges


def _parse(stamp: bytes) -> int | None:
    return clock.from_iso(stamp.decode("latin-1"))


def _spell(at: int) -> bytes:
    return clock.iso(at).encode()
