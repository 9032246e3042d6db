"""The types of value that settings hold, such as tables, durations, paths and globs, and how each is checked."""

import os
import re
from datetime import time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    SerializationInfo,
    ValidationInfo,
)

from worklog.core import clock, paths, ranges

_ON_DRIVE = r"[A-Za-z]:[\\/]"
# Further down a path, a dollar is more likely part of a name, as in `routes/$id`.
_VARIABLE = r"(?:^|[/\\])(%[A-Za-z_][\w()]*%)(?=[/\\%]|$)|^(\$(?:env:|\{)?[A-Za-z_]\w*\}?)(?=[/\\]|$)"
_UNITS = {"h": 3600, "m": 60, "s": 1}
_TERM = r"(\d{1,6}(?:\.\d+)?) ?(h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?) ?"


class SettingsTable(BaseModel):
    """A table of the settings file. It is frozen, and refuses unknown keys."""

    # Deferred, so that one validator is built for the whole tree instead of one per table.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def duration(value: Any, most_hours: int = 24) -> timedelta:
    """Parse a duration such as `1h30m` or `90 seconds`. Raises ValueError if it is none, or too long."""
    if isinstance(value, timedelta):
        return value
    text = str(value).strip().lower()
    if text != "0" and not re.fullmatch(f"(?:{_TERM})+", text):
        raise ValueError(f'\'{value}\' is not a duration. Give it a unit, as in "15m", "1h30m" or "90s".')
    seconds = sum(float(count) * _UNITS[unit[0]] for count, unit in re.findall(_TERM, text))
    if seconds > most_hours * 3600:
        raise ValueError(f"'{value}' is too long. Use {most_hours}h at most.")
    return timedelta(seconds=round(seconds))


def _duration_text(value: timedelta) -> str:
    return clock.duration_text(clock.in_seconds(value))


def _absolute_path(text: str, info: ValidationInfo) -> str:
    """Check a path and make it absolute. A relative one starts at the settings file's folder."""
    if not text.strip():
        raise ValueError("the path is empty. Give a path, or leave the setting out.")
    if not text.isprintable() and re.search(r"[\x00-\x1f]", text):
        raise ValueError("the path holds a control character. Put Windows paths in 'single quotes'.")
    base = (info.context or {}).get("base", "")
    return os.path.abspath(os.path.join(base, paths.expanded(text)))


def _location(value: Any, info: ValidationInfo) -> Any:
    """Make the path of a file or folder absolute. Outside Windows, a drive is looked for where WSL has it."""
    if not isinstance(value, str | Path):
        return value
    text = os.fspath(value)
    is_other_systems = not paths.ON_WINDOWS and re.match(_ON_DRIVE, text)
    return _absolute_path(paths.portable(text) if is_other_systems else text, info)


def _is_for_sharing(info: SerializationInfo) -> bool:
    """Tell whether the settings are being dumped for a file that other machines may read."""
    return bool(info.context and info.context.get("shareable"))


def _path_text(value: str | Path, info: SerializationInfo) -> str:
    """Spell a location, or a project's name or path, for a dump of the settings."""
    return paths.shareable(value) if _is_for_sharing(info) and paths.is_path(str(value)) else str(value)


def _name_or_path(value: str, info: ValidationInfo) -> str:
    """Check a project that is given by its name or by its path, and make a path absolute."""
    if not value.strip():
        raise ValueError("it is empty. Give a project's name or path, or leave the setting out.")
    if not paths.is_path(value):
        return value.strip()
    return paths.absolute(value, str((info.context or {}).get("base", "")))


class HomeGlob(str):
    """A glob that was written with `~`. It is expanded here, but stands for each machine's own home folder."""

    prefix = "~"


class ProfileGlob(HomeGlob):
    """A glob that was written with `%USERPROFILE%`. It stands for the home folder on Windows too, as WSL has both."""

    prefix = "%USERPROFILE%"


def _glob(value: str, info: ValidationInfo) -> str:
    """Make a rule's glob absolute, and mark one that starts at the home folder as a `HomeGlob`."""
    if isinstance(value, HomeGlob):
        return value
    prefix = paths.home_prefix(value)
    if variable := re.search(_VARIABLE, value[len(prefix) :]):
        raise ValueError(
            f"{variable[1] or variable[2]} is not expanded, as it differs between machines. "
            "Write the folder's path, with ~ for the home folder."
        )
    if prefix:
        kind = HomeGlob if prefix in ("~", "$HOME", "${HOME}") else ProfileGlob
        return kind(_absolute_path(value, info))
    # A glob that starts with a wildcard, or names another system's drive, has no folder to start at.
    if re.match(rf"\*|/|\\\\|{_ON_DRIVE}", value):
        return value
    return "C:" + value if value.startswith("\\") else _absolute_path(value, info)


def _glob_text(glob: str, info: SerializationInfo) -> str:
    """Spell a glob for a dump of the settings."""
    if _is_for_sharing(info) and isinstance(glob, HomeGlob):
        return re.sub("^~", glob.prefix, paths.shareable(glob))
    return str(glob)


def _check_pattern(value: str) -> str:
    try:
        re.compile(value)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression ({error}). Escape special characters with \\.") from None
    return value


def _prefix(value: str) -> str:
    """Check a ticket prefix, and return it without spaces or a final hyphen. `#` stands for issues' numbers."""
    if not (match := re.fullmatch(r"\s*([A-Za-z0-9_]+|#)-?\s*", value)):
        raise ValueError(
            f'\'{value}\' is no prefix. Write ["ACME", "OPS"] for ACME-123 and OPS-7, or use `pattern`.'
        )
    return match[1]


def _check_encoding(value: str) -> str:
    try:
        "a".encode(value)
    except (LookupError, ValueError):
        raise ValueError(f"'{value}' is no known encoding. Write it as in \"windows-1251\".") from None
    return value


def _as_list(value: Any) -> Any:
    """Let a single text stand for a list of one."""
    return [value] if isinstance(value, str) else value


Duration = Annotated[
    timedelta, BeforeValidator(lambda value: duration(value)), PlainSerializer(_duration_text)
]
PartOfAMonth = Annotated[
    timedelta,
    BeforeValidator(lambda value: duration(value, most_hours=31 * 24)),
    PlainSerializer(_duration_text),
]
Rate = Annotated[Decimal, Field(ge=0, lt=10**12)]
DayStart = Annotated[
    time, BeforeValidator(ranges.start_of_day), PlainSerializer(lambda value: f"{value:%H:%M}")
]
Weekday = Annotated[str, BeforeValidator(ranges.weekday_named)]
Encoding = Annotated[str, AfterValidator(_check_encoding)]
Location = Annotated[Path, BeforeValidator(_location), PlainSerializer(_path_text, when_used="json")]
NameOrPath = Annotated[str, AfterValidator(_name_or_path), PlainSerializer(_path_text, when_used="json")]
Texts = Annotated[list[str], BeforeValidator(_as_list)]
Locations = Annotated[list[Location], BeforeValidator(_as_list)]
Glob = Annotated[str, AfterValidator(_glob), PlainSerializer(_glob_text, when_used="json")]
Globs = Annotated[list[Glob], BeforeValidator(_as_list)]
Pattern = Annotated[str, AfterValidator(_check_pattern)]
Patterns = Annotated[list[Pattern], BeforeValidator(_as_list)]
Prefixes = Annotated[list[Annotated[str, AfterValidator(_prefix)]], BeforeValidator(_as_list)]
