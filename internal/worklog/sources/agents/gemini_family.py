"""What Gemini CLI shares with the agents that descend from it: the parts of a message, and a log of typed input."""

from bisect import bisect_left
from functools import lru_cache

import msgspec
from msgspec import Struct

from worklog.core import clock
from worklog.core.files import file_revision
from worklog.model.session import Session
from worklog.sources.reading.documents import read_small
from worklog.sources.reading.records import NotList, NotObject, items, text

_ATTACHED_FILES = "--- Content from referenced files ---"
# Input is logged as it is sent, and stored as a prompt once its files are read and its hooks have run.
_LOGGED_BEFORE, _LOGGED_AFTER = 5 * clock.MINUTE, 5 * clock.SECOND  # at most


class Arguments(Struct, gc=False):
    file_path: object = None
    notebook_path: object = None


class Outcome(Struct, gc=False):
    error: object = None


class Function(Struct, gc=False):
    """A call of a tool, or the tool's response."""

    id: object = None
    name: object = None
    args: Arguments | NotObject = None
    response: Outcome | NotObject = None

    @property
    def path(self) -> str:
        """The file that the call names, or "" if it names none."""
        if not isinstance(args := self.args, Arguments):
            return ""
        return text(args.file_path) or text(args.notebook_path)

    @property
    def has_failed(self) -> bool:
        return isinstance(self.response, Outcome) and self.response.error is not None


class ContentPart(Struct, gc=False):
    """One piece of a message: text, reasoning, a tool's call or response, or a picture."""

    text: object = None
    thought: object = None
    functionCall: Function | NotObject = None
    functionResponse: Function | NotObject = None
    inlineData: msgspec.Raw = msgspec.Raw()


Content = list[ContentPart | NotObject] | NotList


def texts(content: Content) -> list[str]:
    """Return a message's texts, without reasoning and without the files that an @ brought in."""
    if isinstance(content, str):
        return [content] if content.strip() else []
    passages = []
    for part in items(content, ContentPart):
        if (words := text(part.text).strip()) == _ATTACHED_FILES:
            break
        if words and not part.thought:
            passages.append(words)
    return passages


def responses(content: Content) -> list[Function]:
    """Return the tools' responses in a message."""
    return [
        p.functionResponse for p in items(content, ContentPart) if isinstance(p.functionResponse, Function)
    ]


def has_picture(content: Content) -> bool:
    return any(len(part.inlineData) for part in items(content, ContentPart))


def hash_of(directory: str) -> str:
    """Return the hash by which these agents name a directory's folder."""
    from hashlib import sha256  # slow to import, and a run with no chats needs none

    return sha256(directory.encode(errors="replace")).hexdigest()


def describe_start(session: Session, *, headless: bool) -> None:
    """Set the session's headless flag, originator and entry point, given how its first prompt was sent.

    Headless means that a script sent that prompt, with nobody at the keyboard. The originator and the entry point name
    what started the session.
    """
    session.headless = headless and not session.delegated
    session.originator = "headless" if session.headless else ""
    session.entry_point = "subagent" if session.delegated else session.originator or "cli"


def may_have_been_typed(log: str, at: int) -> bool:
    """Return whether a prompt at this time may have come from the terminal.

    `log` is its directory's `logs.json`, which lists what was typed. A missing log means no; an unreadable
    one, yes.
    """
    if (times := _typing_times(log, file_revision(log))) is None:
        return True
    index = bisect_left(times, at - _LOGGED_BEFORE)
    return index < len(times) and times[index] <= at + _LOGGED_AFTER


class _LoggedInput(Struct, gc=False):
    timestamp: object = None


@lru_cache(maxsize=32)
def _typing_times(log: str, revision: tuple[int, ...]) -> list[int] | None:
    """Return the sorted times of the input in a `logs.json`, or None if it exists and cannot be read.

    `revision` is empty for a missing file. It changes with the file, so that a cached answer is never stale.
    """
    if not revision:
        return []
    try:
        inputs = msgspec.json.decode(read_small(log), type=list[_LoggedInput])
    except (OSError, ValueError, RecursionError):
        return None
    return sorted(filter(None, (clock.from_iso(logged.timestamp) for logged in inputs)))
