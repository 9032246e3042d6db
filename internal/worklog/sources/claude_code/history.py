"""Recovers prompts from history.jsonl, the terminal's list of input, which outlives the transcripts."""

from collections.abc import Container

from msgspec import Struct

from worklog import clock
from worklog.model import Prompt, Session
from worklog.reading.messages import Messages
from worklog.reading.parser import Parser
from worklog.reading.recorder import Recorder
from worklog.reading.records import Decoder, text
from worklog.reading.request import Request
from worklog.sources.claude_code.authors import built_in


class Input(Struct, gc=False):
    display: object = None
    timestamp: object = None
    project: object = None
    sessionId: object = None


class HistoryParser(Parser[Input, list[Session]]):
    """Its links are the sessions that have no transcript. Nothing tells how long a turn took, so all are instants."""

    decode = Decoder(Input)

    def __init__(self, path: str, request: Request, transcripts: Container[str]) -> None:
        super().__init__(path, Session("claude-code", ""), request)
        self._transcripts = transcripts
        self._titles = Messages(self.session, request)
        self._lost: dict[str, Session] = {}

    @classmethod
    def time_of(cls, record: Input) -> int | None:
        return clock.from_epoch(record.timestamp)

    def feed(self, record: Input) -> None:
        if (at := self.time_of(record)) is None:
            return
        if not self.settled:
            self.first_time, self.settled = at, True
        id, typed, directory = text(record.sessionId), text(record.display), text(record.project)
        # Without an id, as in 1.0, there is no telling whether its transcript is still there.
        if (
            not (self.request.start <= at < self.request.end and id and typed.strip())
            or id in self._transcripts
        ):
            return
        command = built_in(typed)
        is_action = typed.startswith("!") or (command == "goal" and typed.split()[1:] not in ([], ["clear"]))
        if command and not is_action:
            return
        if id not in self._lost:
            self._lost[id] = Session("claude-code", id, cwd=directory, originator="cli", entry_point="cli")
        session = self._lost[id]
        Recorder.label(session.directories, at, directory)
        if is_action:
            session.actions.append(Prompt(at, at, recovered=True))
        else:
            session.prompts.append(Prompt(at, at, self._titles.title(typed), recovered=True))

    def links(self) -> list[Session]:
        return list(self._lost.values())
