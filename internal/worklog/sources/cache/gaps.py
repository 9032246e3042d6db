"""Lets a session with a secret be cached: the secret stays in the agent's file, and the cache says where.

Masking the session instead could change a result, as rules and tickets are matched with the real text.
"""

import os
from collections.abc import Callable
from itertools import takewhile

import msgspec
from msgspec import Struct

from worklog.masking import printable
from worklog.model.session import Session
from worklog.model.session_fields import map_text, texts_in
from worklog.sources.cache.database import Row
from worklog.sources.cache.revisions import revision_of
from worklog.sources.reading.lines import open_regular

_SEARCHED_BYTES = 16 << 20


class Gap(Struct, array_like=True):
    """A text whose middle was left out. Its file has that middle at `offset`, spelled as in a JSON string."""

    before: str
    offset: int
    length: int
    after: str


Gaps = dict[str, Gap]  # by the stand-in that the cached session has in each text's place


def without_secrets(
    session: Session, path: bytes, masked: Callable[[str], str]
) -> tuple[Session, Gaps] | None:
    """Replace each text that masking changes, and say how to restore it from the file at `path`.

    Return None if that cannot be done, as when the file is compressed or spells the secret otherwise.
    """
    secret_texts = sorted(text for text in texts_in(session) if masked(text) != text)
    # The cache must hold the file's path, in which an agent may spell a directory in a way of its own.
    spelled_path = printable(os.fsdecode(path))
    if session.cwd in secret_texts or masked(spelled_path) != spelled_path:
        return None
    if not secret_texts:
        return session, {}
    stand_ins = {text: f"{masked(text)}\0{number}" for number, text in enumerate(secret_texts)}
    try:
        with open_regular(os.fsdecode(path)) as file:
            data = file.read(_SEARCHED_BYTES)
        gaps = {stand_ins[text]: _gap(text, masked(text), data) for text in secret_texts}
    except (OSError, ValueError):
        return None
    return _replaced(session, stand_ins), gaps


def with_secrets(session: Session, gaps: Gaps, row: Row) -> Session:
    """Undo `without_secrets` for a row's session. Raises OSError, or ValueError if the row's file has changed."""
    if not gaps:
        return session
    texts = {}
    with open_regular(os.fsdecode(row.path)) as file:
        for stand_in, gap in gaps.items():
            file.seek(gap.offset)
            middle = msgspec.json.decode(b'"%b"' % file.read(gap.length), type=str)
            texts[stand_in] = gap.before + middle + gap.after
    if revision_of(row.path) != row.revision:
        raise ValueError("the file has changed")
    return _replaced(session, texts)


def _gap(text: str, masked: str, data: bytes) -> Gap:
    """Keep only the ends that a text shares with its masked form. Raises ValueError if `data` lacks the rest."""
    start = _shared_length(text, masked)
    end = len(text) - _shared_length(text[start:][::-1], masked[start:][::-1])
    middle = msgspec.json.encode(text[start:end])[1:-1]
    if not middle or (offset := data.find(middle)) < 0:
        raise ValueError("the file does not spell it so")
    return Gap(text[:start], offset, len(middle), text[end:])


def _shared_length(text: str, other: str) -> int:
    """Count the characters with which both texts begin."""
    return sum(takewhile(bool, map(str.__eq__, text, other)))


def _replaced(session: Session, replacements: dict[str, str]) -> Session:
    def replacement(text: str) -> str:
        return replacements.get(text, text)

    return map_text(session, key=replacement, name=replacement, prose=replacement, id=str)
