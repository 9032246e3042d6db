"""Recovers prompts from history.jsonl, the terminal's list of input, which outlives the transcripts."""

import posixpath
from collections.abc import Container

from msgspec import Struct
from msgspec.structs import replace

from worklog.core import clock
from worklog.model.session import Prompt, Session
from worklog.sources.agents.agent import Related
from worklog.sources.agents.claude_code.authors import built_in
from worklog.sources.git import checkouts
from worklog.sources.reading.messages import Messages
from worklog.sources.reading.parser import Parser
from worklog.sources.reading.records import Decoder, text
from worklog.sources.reading.request import Request
from worklog.sources.reading.scan import Scan

_LONGEST_PAUSE = 30 * clock.DAY  # after which the usual clean-up leaves nothing to resume
_FIRST_LOOK_BACK = 35 * clock.DAY  # enough for most sessions; it is doubled for the rest


class Input(Struct, gc=False):
    display: object = None
    timestamp: object = None
    project: object = None
    sessionId: object = None


class _Course(Struct):
    """Where a session has been, as far back as the file was read."""

    first_time: int
    start: str
    launched_in: str = ""  # which is all that an entry records, even after `/cd`
    directory: str = ""


def recover(path: str, request: Request, transcripts: Container[str]) -> Related:
    """The sessions that have no transcript. It looks back until it has seen where each of them started."""
    parser = _HistoryParser(path, request, request.start, transcripts)
    notices, since = Scan(parser).run(), request.start
    while since > 0 and any(parser.courses[id].first_time - since < _LONGEST_PAUSE for id in parser.lost):
        since = max(0, since - (request.start - since) - _FIRST_LOOK_BACK)
        parser = _HistoryParser(path, request, since, transcripts)
        Scan(parser).run()
    return Related(list(parser.lost.values()), notices)


class _HistoryParser(Parser[Input, None]):
    """Nothing tells how long a turn took, so all are instants."""

    decode = Decoder(Input)

    def __init__(self, path: str, request: Request, since: int, transcripts: Container[str]) -> None:
        super().__init__(path, Session("claude-code", ""), replace(request, start=since))
        self._wanted_from, self._transcripts = request.start, transcripts
        self._titles = Messages(self.session, request)
        self.courses: dict[str, _Course] = {}
        self.lost: dict[str, Session] = {}

    @classmethod
    def time_of(cls, record: Input) -> int | None:
        return clock.from_epoch(record.timestamp)

    def feed(self, record: Input) -> None:
        if (at := self.time_of(record)) is None:
            return
        if not self.settled:
            self.first_time, self.settled = at, True
        id, typed = text(record.sessionId), text(record.display)
        # Without an id, as in 1.0, there is no telling whether its transcript is still there.
        if not id or id in self._transcripts or not self.request.start <= at < self.request.end:
            return
        course = self._follow(id, at, typed, text(record.project))
        command = built_in(typed)
        is_action = typed.startswith("!") or (command == "goal" and typed.split()[1:] not in ([], ["clear"]))
        if at < self._wanted_from or not typed.strip() or (command and not is_action):
            return
        if id not in self.lost:
            self.lost[id] = Session("claude-code", id, cwd=course.start, originator="cli", entry_point="cli")
        session = self.lost[id]
        # Even if it is the same as before: a saved day in between may have ended elsewhere.
        session.directories.append((at, course.directory))
        if is_action:
            session.actions.append(Prompt(at, at, recovered=True))
        else:
            session.prompts.append(Prompt(at, at, self._titles.title(typed), recovered=True))

    def _follow(self, id: str, at: int, typed: str, launched_in: str) -> _Course:
        course = self.courses.get(id) or self.courses.setdefault(id, _Course(at, launched_in))
        if launched_in and launched_in != course.launched_in:
            course.launched_in = course.directory = launched_in
        if typed.startswith("/cd ") and (target := typed[4:].strip()) and course.directory.startswith("/"):
            target = checkouts.home() + target[1:] if (target + "/").startswith("~/") else target
            course.directory = posixpath.normpath(posixpath.join(course.directory, target))
        return course

    def links(self) -> None:
        return None
