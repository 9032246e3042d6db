"""Gives a client another name throughout the settings, so that its terms, rules and trackers stay its own."""

import re
import tomllib
from contextlib import suppress

import tomlkit

from worklog.core.errors import RunError, UsageError
from worklog.core.names import folded
from worklog.settings.editing import Put, edited

_KEY = r"""([\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')(?=[ \t]*[\].=])"""
# Where a client's name is a key: as in `[clients.Acme]`, or else as in `Acme.rate = 1` under `[clients]`.
_BEFORE_THE_KEY = (r"\bclients[ \t]*\.[ \t]*", r"\bclients[ \t]*\.[ \t]*|^[ \t]*|[{,][ \t]*")


def with_client_renamed(text: str, old: str, new: str) -> str:
    """Return the text of the settings with `new` wherever it had the client `old`. Comments and order stay."""
    settings = tomllib.loads(text)
    tables = {
        "projects": enumerate(settings.get("projects", [])),
        "meetings": enumerate(settings.get("meetings", [])),
        "trackers": settings.get("trackers", {}).items(),
    }
    edits = [
        Put((kind, key, "client"), new)
        for kind, keyed_tables in tables.items()
        for key, table in keyed_tables
        if folded(table.get("client", "")) == folded(old)
    ]
    text = edited(text, edits)
    with_terms = {folded(name): name for name in settings.get("clients", {})}
    if folded(new) in with_terms.keys() - {folded(old)}:
        raise UsageError(
            f"{new} has terms of its own. Give them in the row of {old}, or choose another name."
        )
    return _with_terms_moved(text, with_terms[folded(old)], new) if folded(old) in with_terms else text


def _with_terms_moved(text: str, old: str, new: str) -> str:
    """Change the key of a table under `[clients]` in its place, for which tomlkit has no call."""
    expected = tomllib.loads(text)
    expected["clients"][new] = expected["clients"].pop(old)

    def renamed(match: re.Match[str]) -> str:
        with suppress(tomllib.TOMLDecodeError):  # a comment may look like a key
            if old in tomllib.loads(f"{match[2]} = 0"):
                return match[1] + tomlkit.key(new).as_string()
        return match[0]

    for before in _BEFORE_THE_KEY:
        result = re.sub(f"(?m)({before}){_KEY}", renamed, text)
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(result) == expected:
                return result
    raise RunError(
        f"the settings file is laid out so that {old} cannot be renamed safely. Edit that by hand."
    )
