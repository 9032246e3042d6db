"""The smallest agent that works, and the model for a new one. Its lines are {"at", "who", "said", "cwd"}."""

from msgspec import Struct

from worklog.core import clock
from worklog.sources.agents.jsonl import JsonlAgent
from worklog.sources.reading.parser import Parser
from worklog.sources.reading.records import Decoder, text


class Line(Struct):
    at: object = None
    who: object = None
    said: object = None
    cwd: object = None


class ToyParser(Parser[Line, None]):
    decode = Decoder(Line)

    @classmethod
    def time_of(cls, record: Line) -> int | None:
        return clock.from_iso(record.at)

    def feed(self, record: Line) -> None:
        if (at := self.time_of(record)) is None:
            self.undated += 1
            return
        if not self.settled:
            self.session.cwd, self.first_time = text(record.cwd), at
            self.identified = self.settled = True
        if record.who == "me":
            self.recorder.prompt(at, text(record.said))
        else:
            self.recorder.reply(at, text(record.said))

    def links(self) -> None:
        return None


class Toy(JsonlAgent[None]):
    history, depth = "chats", 1

    @staticmethod
    def is_session_file(name: str) -> bool:
        return name.endswith(".jsonl")

    @staticmethod
    def session_id_of(folder: str, name: str) -> str:
        return name.removesuffix(".jsonl")
