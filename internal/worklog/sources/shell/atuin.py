"""Reads Atuin's database, the only shell history that records a directory."""

import os
import tomllib
from pathlib import Path
from typing import NamedTuple

from worklog.core import clock, files
from worklog.model.evidence import Command
from worklog.sources.reading import database
from worklog.sources.reading.records import text

_AGENT_NAMES = ("claude-code", "codex", "copilot", "opencode", "pi", "grok")
_PERSON, _AGENT = 1, 2  # values of the column author_kind
_NANOSECONDS = 1_000_000  # in a millisecond


class Commands(NamedTuple):
    """The commands in Atuin's history, each in one of three lists."""

    typed: list[Command]  # by the user
    deleted: list[Command]  # typed by the user, and since deleted from the history
    by_agents: list[Command]


def default_path() -> Path:
    """Return where Atuin keeps its database.

    Its environment variables beat its settings, and `db_path` beats `data_dir`.
    """
    folder = os.environ.get("ATUIN_CONFIG_DIR") or files.path_from_env("XDG_CONFIG_HOME", ".config") / "atuin"
    try:
        settings = tomllib.loads(Path(folder, "config.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError):
        settings = {}

    def configured_path(name: str) -> Path | None:
        value = os.environ.get(f"ATUIN_{name.upper()}") or text(settings.get(name))
        return Path(os.path.expanduser(os.path.expandvars(value))) if value and "\0" not in value else None

    if db_path := configured_path("db_path"):
        return db_path
    return (configured_path("data_dir") or files.data_dir() / "atuin") / "history.db"


def read(path: Path, start: int, end: int) -> Commands:
    """Return the commands from `start` up to, but not including, `end`. Raises OSError if they cannot be read."""
    commands = Commands(typed=[], deleted=[], by_agents=[])
    with database.read_only(path) as connection:
        # Older versions of Atuin lack some of these columns.
        columns = database.columns(connection, "history")
        optional = ", ".join(
            name if name in columns else "null"
            for name in ("deleted_at", "author", "author_kind", "hostname")
        )
        query = f"select timestamp, command, cwd, {optional} from history where timestamp between ? and ?"
        rows = connection.execute(query, (start * _NANOSECONDS, min(end, clock.LATEST) * _NANOSECONDS - 1))
        for timestamp, line, cwd, deleted_at, author, author_kind, host in rows:
            at = int(timestamp) // _NANOSECONDS
            # Rows imported from a shell's own file have the directory "unknown".
            command = Command(
                start=at, end=at, text=text(line), directory="" if cwd == "unknown" else text(cwd)
            )
            # The host is "name:user", and people are called pi too.
            has_agents_name = author in _AGENT_NAMES and author != text(host).partition(":")[2]
            if author_kind == _AGENT or (author_kind != _PERSON and has_agents_name):
                commands.by_agents.append(command)
            elif deleted_at:
                commands.deleted.append(command)
            else:
                commands.typed.append(command)
    return commands
