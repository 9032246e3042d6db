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


class _InputLine(Struct, gc=False):
    """One line of history.jsonl: a prompt, a command or a `!` line that was typed in the terminal."""

    display: object = None
    timestamp: object = None
    project: object = None
    sessionId: object = None


class _Whereabouts(Struct):
    """Where a session started and where it is now, as far back as the file was read."""

    first_time: int
    start: str
    launched_in: str = ""  # the only directory that a line records, even after `/cd`
    directory: str = ""


def recover_sessions(path: str, request: Request, transcripts: Container[str]) -> Related:
    """Rebuild the sessions in the window whose ids are not among the `transcripts`.

    The file is read from further and further back, until it has shown where each of those sessions started.
    """
    parser = _HistoryParser(path, request, request.start, transcripts)
    notices, since = Scan(parser).run(), request.start
    while since > 0 and parser.may_have_missed_a_start():
        since = max(0, since - (request.start - since) - _FIRST_LOOK_BACK)
        parser = _HistoryParser(path, request, since, transcripts)
        Scan(parser).run()
    return Related(list(parser.recovered_sessions.values()), notices)


class _HistoryParser(Parser[_InputLine, None]):
    """Builds the sessions that have no transcript.

    Nothing tells how long a turn took, so all their prompts take no time. Lines between `since` and the
    request's start only tell where each session was.
    """

    decode = Decoder(_InputLine)

    def __init__(self, path: str, request: Request, since: int, transcripts: Container[str]) -> None:
        super().__init__(path, Session("claude-code", ""), replace(request, start=since))
        self._wanted_from, self._transcripts = request.start, transcripts
        self._titles = Messages(self.session, request)
        self.whereabouts: dict[str, _Whereabouts] = {}
        self.recovered_sessions: dict[str, Session] = {}

    @classmethod
    def time_of(cls, record: _InputLine) -> int | None:
        return clock.from_epoch(record.timestamp)

    def feed(self, record: _InputLine) -> None:
        if (at := self.time_of(record)) is None:
            return
        if not self.settled:
            self.first_time, self.settled = at, True
        session_id, typed = text(record.sessionId), text(record.display)
        # Without an id, as in 1.0, there is no telling whether its transcript is still there.
        if (
            not session_id
            or session_id in self._transcripts
            or not self.request.start <= at < self.request.end
        ):
            return
        whereabouts = self._follow_directory(session_id, at, typed, text(record.project))
        command = built_in(typed)
        is_action = typed.startswith("!") or (command == "goal" and typed.split()[1:] not in ([], ["clear"]))
        if at < self._wanted_from or not typed.strip() or (command and not is_action):
            return
        if session_id not in self.recovered_sessions:
            self.recovered_sessions[session_id] = Session(
                "claude-code", session_id, cwd=whereabouts.start, originator="cli", entry_point="cli"
            )
        session = self.recovered_sessions[session_id]
        # Add it even if it has not changed: a saved day in between may have ended elsewhere.
        session.directories.append((at, whereabouts.directory))
        if is_action:
            session.actions.append(Prompt(at, at, recovered=True))
        else:
            session.prompts.append(Prompt(at, at, self._titles.prompt_text(typed), recovered=True))

    def may_have_missed_a_start(self) -> bool:
        """Return whether any recovered session may have begun before the lines that were read."""
        first_times = (self.whereabouts[session_id].first_time for session_id in self.recovered_sessions)
        return any(first_time - self.request.start < _LONGEST_PAUSE for first_time in first_times)

    def _follow_directory(self, session_id: str, at: int, typed: str, launched_in: str) -> _Whereabouts:
        """Return a session's whereabouts after this line.

        A launch in another directory or a typed `/cd` moves it.
        """
        whereabouts = self.whereabouts.get(session_id) or self.whereabouts.setdefault(
            session_id, _Whereabouts(at, launched_in)
        )
        if launched_in and launched_in != whereabouts.launched_in:
            whereabouts.launched_in = whereabouts.directory = launched_in
        if (
            typed.startswith("/cd ")
            and (target := typed[4:].strip())
            and whereabouts.directory.startswith("/")
        ):
            target = checkouts.home() + target[1:] if (target + "/").startswith("~/") else target
            whereabouts.directory = posixpath.normpath(posixpath.join(whereabouts.directory, target))
        return whereabouts

    def links(self) -> None:
        return None
