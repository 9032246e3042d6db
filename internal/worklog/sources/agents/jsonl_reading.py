"""Drives a `JsonlAgent`'s parser. It is apart, so that an agent with no files need not load the scan."""

import os
from typing import Any, Generic

from worklog.model.session import Session
from worklog.sources.agents.agent import Links, Parsed, Trace
from worklog.sources.agents.jsonl import JsonlAgent
from worklog.sources.reading.follow import Tail, file_stamp
from worklog.sources.reading.parser import Parser, ParserOf
from worklog.sources.reading.request import Request
from worklog.sources.reading.scan import Scan


def _new_parser(kind: ParserOf[Links], source: str, trace: Trace, request: Request) -> Parser[Any, Links]:
    return kind(trace.path, Session(source, trace.id, archived=trace.archived), request)


def read(kind: ParserOf[Links], source: str, trace: Trace, request: Request) -> Parsed[Links]:
    parser = _new_parser(kind, source, trace, request)
    scan = Scan(parser)
    notices = scan.run()
    return Parsed(
        trace,
        parser.session,
        notices,
        parser.links(),
        complete=not scan.failure,
        is_repeatable=parser.is_repeatable,
        life=scan.life() if parser.is_repeatable else None,
    )


class FileFollower(Generic[Links]):
    def __init__(self, agent: JsonlAgent[Links], trace: Trace, request: Request) -> None:
        self._trace, self._name = trace, agent.name_of(trace)
        self._tail = Tail(lambda: _new_parser(agent.parser(), agent.name, trace, request))
        self._beside = [os.path.join(os.path.dirname(trace.path), name) for name in agent.beside]
        self._beside_stamps = self.stamp()[1:]
        self._faults = 0

    def stamp(self) -> list[tuple[int, ...]]:
        return [file_stamp(path) for path in (self._trace.path, *self._beside)]

    def read(self) -> tuple[Parsed[Links], list[str]]:
        if (stamps := self.stamp()[1:]) != self._beside_stamps:
            self._beside_stamps = stamps
            self._tail.restart()
        self._tail.advance()
        scan = self._tail.scan
        faults = scan.malformed + scan.too_deep + scan.oversized
        new, self._faults = faults - self._faults, faults
        message = f"{self._name}: skipped {new} malformed or oversized {'line' if new == 1 else 'lines'}"
        parsed = Parsed(self._trace, scan.parser.session, scan.notices(), scan.parser.links())
        return parsed, [message] if new > 0 else []
