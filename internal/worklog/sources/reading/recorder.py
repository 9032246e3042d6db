"""Builds a session from what a parser finds."""

import ntpath
import posixpath
from enum import Enum, auto
from itertools import takewhile
from operator import itemgetter

from worklog.core import clock
from worklog.model.session import Labels, Message, Prompt, Session
from worklog.sources.reading.marks import Marks
from worklog.sources.reading.messages import Messages
from worklog.sources.reading.request import Request
from worklog.sources.reading.turns import Turns

_ONE_KEY_PRESS = clock.SECOND  # it can leave several records, such as a refusal and an interrupt


class Author(Enum):
    """Who wrote a message in the user's role. docs/hours.md says what each earns."""

    PERSON = auto()  # a prompt, or the start of a headless run
    ACTION = auto()  # the program worded it, for something that the person did
    MACHINE = auto()  # a scheduler, another agent or a plugin
    BACKGROUND = auto()  # a machine's too: the notice of a task that the running turn began


class Recorder:
    """A parser says what each record is, in file order, and the recorder decides what to count and keep.

    Inherited messages are shown but never counted. Times outside the request's window are dropped.
    """

    def __init__(self, session: Session, request: Request) -> None:
        self.session = session
        self.start, self.end = request.start, request.end
        self.messages = Messages(session, request)
        self.keeps_text = self.messages.are_kept
        self._marks = Marks(session.marks, request)
        self.turns = Turns(session, request, self._marks)
        # These are called for most lines, so they are the parts' own methods.
        self.line, self.work, self.end_turn = self._marks.add, self.turns.work, self.turns.end
        # Where the scan puts the stamps of routine lines that show the agent at work, and of the others.
        self.work_stamps = self.turns.stamps
        self.other_stamps: list[bytes] = []
        self._last_action = 0

    def _admits(self, at: int) -> bool:
        if self.start <= at < self.end:
            return True
        self._marks.any_outside = True
        return False

    @property
    def has_dropped_any(self) -> bool:
        return self._marks.any_outside

    def task(self, at: int) -> None:
        self.turns.begin_task(at)
        if self._admits(at):
            self.session.tasks.append(at)

    def prompt(
        self,
        at: int,
        text: str,
        *,
        author: Author = Author.PERSON,
        inherited: bool = False,
        headless: bool | None = None,
        steering: bool = False,
        typed_at: int | None = None,
    ) -> Message | None:
        """Any message in the user's role.

        `headless` is for formats that record it per prompt, `steering` joins the running turn, and `typed_at` is
        for a prompt that waited in a queue until `at`.
        """
        if self.session.delegated and author is not Author.BACKGROUND:
            author = Author.MACHINE
        if not inherited:
            self.session.has_messages = True
            if author is Author.PERSON:
                self.turns.prompted(at, steering)
                if prompt := self._keep(self.session.prompts, typed_at or at, headless):
                    prompt.text = self.messages.title(text)
                    self.turns.lasts_until_end(prompt)
            elif author is Author.ACTION:
                self.action(at, headless=headless, steering=steering, text=text)
            else:
                self.automatic(at, steering=steering or author is Author.BACKGROUND)
        return self.show_prompt(at, text, author, inherited) if self.keeps_text else None

    def show_prompt(self, at: int, text: str, author: Author, inherited: bool) -> Message | None:
        """Without counting it."""
        if message := self.messages.add("user", at, text, inherited):
            message.action = author is Author.ACTION
            message.automatic = author in (Author.MACHINE, Author.BACKGROUND)
        return message

    def automatic(self, at: int, *, steering: bool = False) -> None:
        self.turns.prompted(at, steering)
        if self._admits(at):
            self.session.automatic.append(at)

    def action(
        self, at: int, *, headless: bool | None = None, steering: bool = False, text: str = ""
    ) -> Prompt | None:
        """Something that the person did, and that lasts as a prompt does."""
        self.turns.prompted(at, steering)
        action = self._keep_action(at, headless)
        if action and self.messages.is_sought(text):
            action.text = text
        # If this is a second record of one key press, the first goes on lasting.
        for last in self.session.actions[-1:]:
            if abs(at - last.at) < _ONE_KEY_PRESS:
                self.turns.lasts_until_end(last)
        return action

    def answer(self, at: int, *, asked_at: int | None = None, headless: bool | None = None) -> None:
        """The person answered a question, or decided on a plan or a tool. The wait for that was no turn."""
        self.turns.waited(asked_at, at)
        self.action(at, headless=headless, steering=True)

    def instant(self, at: int, *, headless: bool | None = None) -> None:
        """An interrupt or a `!` line. A subagent's may be its parent's doing."""
        if not self.session.delegated:
            self._keep_action(at, headless)

    def mark_headless(self, since: int, headless: bool) -> None:
        """A later record has told how the latest prompts were sent."""
        for prompt in takewhile(lambda prompt: prompt.at >= since, reversed(self.session.prompts)):
            prompt.headless = headless

    def retract_action(self, action: Prompt) -> None:
        """A later record has told what it really was."""
        self.session.actions[:] = [other for other in self.session.actions if other is not action]

    def _keep_action(self, at: int, headless: bool | None) -> Prompt | None:
        if abs(at - self._last_action) < _ONE_KEY_PRESS:
            return None
        self._last_action = at
        return self._keep(self.session.actions, at, headless)

    def _keep(self, kept: list[Prompt], at: int, headless: bool | None) -> Prompt | None:
        if not self._admits(at):
            return None
        kept.append(Prompt(at, at, headless=self.session.headless if headless is None else headless))
        return kept[-1]

    def reply(self, at: int, text: str, *, inherited: bool = False) -> Message | None:
        if not inherited:
            self.count_reply(at)
        return self.messages.add("assistant", at, text, inherited)

    def count_reply(self, at: int) -> None:
        """For a parser that keeps the text by itself, or knows that none is wanted."""
        self.work(at, at)
        self.session.has_messages = True
        if self._admits(at):
            self.session.replies.append(at)

    def file(self, at: int, path: str, cwd: str = "") -> tuple[int, str]:
        """The agent changed a file. The result is what `retract_file` takes."""
        if not path.startswith(("/", "~/")) and (cwd := cwd or self.session.cwd):
            flavour = posixpath if cwd.startswith("/") else ntpath
            path = flavour.normpath(flavour.join(cwd, path))
        if self._admits(at):
            self.session.files.append((at, path))
        return at, path

    def retract_file(self, change: tuple[int, str]) -> None:
        """The tool call that `file` recorded has failed."""
        if change in self.session.files:
            self.session.files.remove(change)

    @staticmethod
    def label(labels: Labels, at: int, name: object) -> None:
        if name and isinstance(name, str) and (not labels or labels[-1][1] != name):
            labels.append((at, name))

    def catch_up(self) -> None:
        """Take in the stamps that are waiting."""
        self.turns.catch_up()
        self._marks.take_stamps(self.other_stamps)

    def finish(self) -> None:
        self.catch_up()
        self.end_turn()
        self._marks.finish()
        # Lines can be written out of order.
        for labels in (self.session.models, self.session.branches, self.session.directories):
            labels.sort(key=itemgetter(0))
