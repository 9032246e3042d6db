"""The errors that users see. Bad data is never an error: it becomes a notice."""

from collections.abc import Iterable


class UsageError(ValueError):
    """A flag, range or setting is wrong. The message gives the cause and the remedy."""


class StaleError(UsageError):
    """A change was asked for on the strength of something that has changed since it was shown."""


class RunError(Exception):
    """The request was sound but could not be carried out."""


class BusyError(RunError):
    """Another run holds a lock that this one needs."""


def closest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` is most likely a typo for, ignoring letter case; None if none is close."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in choices}
    matches = get_close_matches(word.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the choice closest to `word`, or else lists all choices."""
    names = sorted(set(choices))
    if close := closest(word, names):
        return f"Did you mean '{close}'?"
    return f"Choose from: {', '.join(names)}." if names else "None is defined."


def reason(error: BaseException) -> str:
    """Say why a call failed, without the path that `str(OSError)` would add."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) or type(error).__name__
