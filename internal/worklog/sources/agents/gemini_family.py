"""What Gemini CLI shares with the agents that descend from it: the parts of a message, and a log of typed input."""

from bisect import bisect_left
from functools import lru_cache

import msgspec
from msgspec import Struct

from worklog.core import clock
from worklog.model.session import Session
from worklog.sources.reading.documents import read_small
from worklog.sources.reading.follow import file_stamp
from worklog.sources.reading.records import NotList, NotObject, items, text

_ATTACHED_FILES = "--- Content from referenced files ---"
# Input is logged as it is sent, and stored as a prompt once its files are read and its hooks have run.
_LONGEST_DELAY, _LOGGED_LATE = 5 * clock.MINUTE, 5 * clock.SECOND


class Arguments(Struct, gc=False):
    file_path: object = None
    notebook_path: object = None


class Outcome(Struct, gc=False):
    error: object = None


class Function(Struct, gc=False):
    """A call of one, or its response."""

    id: object = None
    name: object = None
    args: Arguments | NotObject = None
    response: Outcome | NotObject = None

    @property
    def path(self) -> str:
        if not isinstance(args := self.args, Arguments):
            return ""
        return text(args.file_path) or text(args.notebook_path)

    @property
    def has_failed(self) -> bool:
        return isinstance(self.response, Outcome) and self.response.error is not None


class Part(Struct, gc=False):
    text: object = None
    thought: object = None
    functionCall: Function | NotObject = None
    functionResponse: Function | NotObject = None
    inlineData: msgspec.Raw = msgspec.Raw()


Content = list[Part | NotObject] | NotList


def texts(content: Content) -> list[str]:
    """Without reasoning, and without the files that an @ brought in."""
    if isinstance(content, str):
        return [content] if content.strip() else []
    said = []
    for part in items(content, Part):
        if (words := text(part.text).strip()) == _ATTACHED_FILES:
            break
        if words and not part.thought:
            said.append(words)
    return said


def responses(content: Content) -> list[Function]:
    return [p.functionResponse for p in items(content, Part) if isinstance(p.functionResponse, Function)]


def has_picture(content: Content) -> bool:
    return any(len(part.inlineData) for part in items(content, Part))


def hash_of(directory: str) -> str:
    from hashlib import sha256  # slow to import, and a run with no chats needs none

    return sha256(directory.encode(errors="replace")).hexdigest()


def describe_start(session: Session, *, headless: bool) -> None:
    """By how its first prompt was sent."""
    session.headless = headless and not session.delegated
    session.originator = "headless" if session.headless else ""
    session.entry_point = "subagent" if session.delegated else session.originator or "cli"


def may_have_been_typed(log: str, at: int) -> bool:
    """False if the `logs.json` of its directory shows that a prompt did not come from the terminal."""
    if (times := _typing_times(log, file_stamp(log))) is None:
        return True
    index = bisect_left(times, at - _LONGEST_DELAY)
    return index < len(times) and times[index] <= at + _LOGGED_LATE


class _Typed(Struct, gc=False):
    timestamp: object = None


@lru_cache(maxsize=32)
def _typing_times(log: str, stamp: tuple[int, ...]) -> list[int] | None:
    """None if the log is there and cannot be read. `stamp` keeps the cache true."""
    if not stamp:
        return []
    try:
        entries = msgspec.json.decode(read_small(log), type=list[_Typed])
    except (OSError, ValueError, RecursionError):
        return None
    return sorted(filter(None, (clock.from_iso(entry.timestamp) for entry in entries)))
