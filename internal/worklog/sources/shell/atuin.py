"""Atuin's database, the only shell history that records a directory."""

import os
import tomllib
from pathlib import Path
from typing import NamedTuple

from worklog.core import clock, files
from worklog.model.evidence import Command
from worklog.sources.reading import database
from worklog.sources.reading.records import text

_AGENTS = ("claude-code", "codex", "copilot", "opencode", "pi", "grok")
_PERSON, _AGENT = 1, 2  # its author_kind
_NANOSECONDS = 1_000_000


class Rows(NamedTuple):
    typed: list[Command]
    deleted: list[Command]
    by_agents: list[Command]


def default_path() -> Path:
    """Its variables beat its settings, and `db_path` beats `data_dir`."""
    folder = os.environ.get("ATUIN_CONFIG_DIR") or files.path_from_env("XDG_CONFIG_HOME", ".config") / "atuin"
    try:
        settings = tomllib.loads(Path(folder, "config.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError):
        settings = {}

    def moved(name: str) -> Path | None:
        value = os.environ.get(f"ATUIN_{name.upper()}") or text(settings.get(name))
        return Path(os.path.expanduser(os.path.expandvars(value))) if value and "\0" not in value else None

    return moved("db_path") or (moved("data_dir") or files.data_dir() / "atuin") / "history.db"


def read(path: Path, start: int, end: int) -> Rows:
    found = Rows([], [], [])
    with database.read_only(path) as connection:
        present = database.columns(connection, "history")
        optional = ", ".join(
            name if name in present else "null"
            for name in ("deleted_at", "author", "author_kind", "hostname")
        )
        query = f"select timestamp, command, cwd, {optional} from history where timestamp between ? and ?"
        rows = connection.execute(query, (start * _NANOSECONDS, min(end, clock.LATEST) * _NANOSECONDS - 1))
        for stamp, command, cwd, deleted, author, kind, host in rows:
            at = int(stamp) // _NANOSECONDS
            # Rows imported from a shell's own file have the directory "unknown".
            row = Command(
                start=at, end=at, text=text(command), directory="" if cwd == "unknown" else text(cwd)
            )
            # The host is "name:user", and people are called pi too.
            has_agents_name = author in _AGENTS and author != text(host).partition(":")[2]
            by_agent = kind == _AGENT or (kind != _PERSON and has_agents_name)
            (found.by_agents if by_agent else found.deleted if deleted else found.typed).append(row)
    return found
