"""Changes single settings in a settings file, and keeps its comments, order, encoding and line ends."""

import os
import re
import tomllib
from collections.abc import Iterable, MutableMapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from worklog.core import files, paths
from worklog.core.errors import RunError, reason
from worklog.settings.loading import KeyPath

# The comments and blank lines above a table's header, and that header's line.
_ABOVE_A_HEADER = re.compile(r"(?m)^((?:[ \t]*(?:#.*)?\n)*)([ \t]*\[\[?[^\n=,]*\][ \t]*(?:#.*)?)$")
_NEW_HEADER = re.compile(r"(?m)(?<=[^\n]\n)(?=\[.*\]$)")
_PARKED = re.compile(r"(?m)^(.*) #parked(\d+)#$")


class Put(NamedTuple):
    """Give a setting a value, or with None take it out."""

    key: KeyPath
    value: object


class Insert(NamedTuple):
    """Put a rule into a list such as `projects`, before the one at `position`."""

    name: str
    position: int
    rule: dict[str, object]


class Drop(NamedTuple):
    """Take a rule out of its list."""

    name: str
    position: int


Edit = Put | Insert | Drop


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Return the text of a settings file after these edits. Raises RunError if anything else would change."""
    for edit in edits:
        text = _after(edit, text if text.endswith("\n") else text + "\n")
    return text


def _after(edit: Edit, text: str) -> str:
    expected = tomllib.loads(text, parse_float=Decimal)
    _apply(edit, expected)
    # A table that only dotted keys make goes with its last key.
    compared = _without_empty_tables if isinstance(edit, Put) and edit.value is None else dict
    for attempt in (_in_place, _at_the_end):
        with suppress(TOMLKitError, tomllib.TOMLDecodeError):
            result = attempt(_for_tomlkit(edit), text)
            if compared(tomllib.loads(result, parse_float=Decimal)) == compared(expected):
                return result
    setting = ".".join(map(str, edit.key)) if isinstance(edit, Put) else edit.name
    raise RunError(
        f"the settings file is laid out so that {setting} cannot be changed safely. Edit that by hand."
    )


def _in_place(edit: Edit, text: str) -> str:
    # To tomlkit, the comments above a header end the table before it, so new lines would part the two.
    above: list[str] = []

    def park(match: re.Match[str]) -> str:
        # The file's opening comments stay at its top.
        opening = "".join(match[1].rpartition("\n\n")[:2]) if match.start() == 0 else ""
        above.append(match[1].removeprefix(opening))
        return f"{opening}{match[2]} #parked{len(above) - 1}#"

    document = tomlkit.parse(_ABOVE_A_HEADER.sub(park, text))
    _apply(edit, document)
    spaced = _NEW_HEADER.sub("\n", tomlkit.dumps(document))
    return _PARKED.sub(lambda match: above[int(match[2])] + match[1], spaced)


def _at_the_end(edit: Edit, text: str) -> str:
    """Put a new table at the file's end, as tomlkit cannot put one among dotted keys."""
    addition = tomlkit.document()
    if isinstance(edit, Put) and all(isinstance(name, str) for name in edit.key):
        _apply(edit, addition)
    return f"{text}\n{tomlkit.dumps(addition)}"


def _without_empty_tables(table: dict[str, Any]) -> dict[str, Any]:
    inner = {
        key: _without_empty_tables(value) if isinstance(value, dict) else value
        for key, value in table.items()
    }
    return {key: value for key, value in inner.items() if value != {}}


def _for_tomlkit(edit: Edit) -> Edit:
    def item(value: object) -> object:
        return tomlkit.value(f"{value:f}") if isinstance(value, Decimal) else value

    if isinstance(edit, Insert):
        return edit._replace(rule={key: item(value) for key, value in edit.rule.items()})
    return edit._replace(value=item(edit.value)) if isinstance(edit, Put) else edit


def _apply(edit: Edit, settings: MutableMapping[str, Any]) -> None:
    if isinstance(edit, Drop):
        del settings[edit.name][edit.position]
        if not settings[edit.name]:
            del settings[edit.name]
    elif isinstance(edit, Insert):
        if settings.get(edit.name):
            settings[edit.name].insert(edit.position, dict(edit.rule))
        else:
            settings.pop(edit.name, None)
            settings[edit.name] = [dict(edit.rule)]
    else:
        table: Any = settings
        key, value = list(edit.key), edit.value
        while len(key) > 1 and (isinstance(key[0], int) or key[0] in table):
            table = table[key.pop(0)]
        if value is not None:
            for name in reversed(key[1:]):
                value = {name: value}
            table[key[0]] = value
        elif len(key) == 1 and key[0] in table:
            del table[key[0]]


def read_text(file: Path) -> str:
    """Return a settings file's text with plain line ends; "" if there is no such file."""
    return files.decode_text(_bytes_of(file)).replace("\r\n", "\n").replace("\r", "\n")


def write_text(file: Path, text: str) -> None:
    """Replace a settings file's text, in its encoding and with its line ends. Raises RunError if it cannot be."""
    old = _bytes_of(file)
    encoding = files.encoding_of(old)
    old_text = old.decode(encoding)
    text = "\ufeff" * old_text.startswith("\ufeff") + text.replace(
        "\n", "\r\n" if "\r\n" in old_text else "\n"
    )
    try:
        if file.exists() and not (file.is_file() and os.access(file, os.W_OK)):
            raise PermissionError("it is read-only")
        file.parent.mkdir(parents=True, exist_ok=True)
        files.replace_file(file, text.encode(encoding), keep_mode=True)
    except (OSError, UnicodeEncodeError) as error:
        why = reason(error) if isinstance(error, OSError) else "its encoding lacks a letter. Save it as UTF-8"
        raise RunError(f"cannot write {paths.short(file)}: {why}. Nothing has changed.") from None


def _bytes_of(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""
