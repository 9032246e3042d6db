"""Builds a session from what a parser finds."""

import ntpath
import posixpath

from worklog.model import Labels, Message, Prompt, Session
from worklog.reading.marks import Marks
from worklog.reading.messages import Messages
from worklog.reading.request import Request
from worklog.reading.turns import Turns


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

    def task(self, at: int) -> None:
        self.turns.begin_task(at)
        if self.start <= at < self.end:
            self.session.tasks.append(at)

    def prompt(
        self,
        at: int,
        text: str,
        *,
        inherited: bool = False,
        headless: bool | None = None,
        steering: bool = False,
    ) -> Message | None:
        """`headless` is for formats that record it per prompt; `steering` joins the running turn."""
        session = self.session
        if not inherited:
            session.has_messages = True
            self.turns.prompted(at, steering)
            if session.delegated:
                self.line(at)  # an agent wrote it
            elif self.start <= at < self.end:
                headless = session.headless if headless is None else headless
                prompt = Prompt(at, at, self.messages.title(text), headless)
                session.prompts.append(prompt)
                self.turns.lasts_until_end(prompt)
        return self.messages.add("user", at, text, inherited) if self.keeps_text else None

    def reply(self, at: int, text: str, *, inherited: bool = False) -> Message | None:
        if not inherited:
            self.count_reply(at)
        return self.messages.add("assistant", at, text, inherited)

    def count_reply(self, at: int) -> None:
        """For a parser that keeps the text by itself, or knows that none is wanted."""
        self.work(at, at)
        self.session.has_messages = True
        if self.start <= at < self.end:
            self.session.replies.append(at)

    def file(self, at: int, path: str, cwd: str = "") -> tuple[int, str]:
        """The agent changed a file. The result is what `retract_file` takes."""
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
