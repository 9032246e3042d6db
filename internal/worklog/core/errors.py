"""The two errors that users see. Bad data is never an error: it becomes a notice."""

from collections.abc import Iterable


class UsageError(ValueError):
    """A flag, range or setting is wrong. The message gives the cause and the remedy."""


class RunError(Exception):
    """The request was sound but could not be carried out."""


def closest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    return next((by_folded[close] for close in get_close_matches(word.casefold(), by_folded, n=1)), None)


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest known word, or else lists them all."""
    names = sorted(set(known))
    if close := closest(word, names):
        return f"Did you mean '{close}'?"
    return f"Choose from: {', '.join(names)}." if names else "None is defined."


def reason(error: BaseException) -> str:
    """Why a call failed, without the path that `str(OSError)` would add."""
    return (error.strerror if isinstance(error, OSError) else None) or str(error) or type(error).__name__
