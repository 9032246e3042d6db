"""Atuin's database, the only shell history that records a directory."""

import tomllib
from pathlib import Path

from worklog import clock, files
from worklog.errors import reason
from worklog.model import Command
from worklog.reading.records import text

_AGENTS = ("claude-code", "codex", "copilot", "opencode", "pi", "grok")
_NANOSECONDS = 1_000_000


def default_path() -> Path:
    config = files.place("XDG_CONFIG_HOME", ".config") / "atuin" / "config.toml"
    try:
        moved = text(tomllib.loads(config.read_text(encoding="utf-8-sig")).get("db_path"))
        if moved and "\0" not in moved:
            return Path(moved).expanduser()
    except (OSError, ValueError, RuntimeError):
        pass
    return files.data_dir() / "atuin" / "history.db"


def read(path: Path, start: int, end: int) -> tuple[list[Command], list[Command]]:
    """The commands that the person typed, and those that were deleted or that an agent ran."""
    from worklog.reading import database

    typed: list[Command] = []
    others: list[Command] = []
    try:
        with database.read_only(path) as connection:
            present = database.columns(connection, "history")
            optional = ", ".join(
                name if name in present else "null" for name in ("deleted_at", "author", "hostname")
            )
            query = f"select timestamp, command, cwd, {optional} from history where timestamp between ? and ?"
            rows = connection.execute(
                query, (start * _NANOSECONDS, min(end, clock.LATEST) * _NANOSECONDS - 1)
            )
            for stamp, command, cwd, deleted, author, host in rows:
                # Rows imported from a shell's own file have the directory "unknown".
                found = Command(
                    int(stamp) // _NANOSECONDS, text(command), "" if cwd == "unknown" else text(cwd)
                )
                # The host is "name:user", and people are called pi too.
                by_agent = author in _AGENTS and author != text(host).partition(":")[2]
                (others if deleted or by_agent else typed).append(found)
    except database.ERRORS as error:
        raise OSError(reason(error)) from None
    return typed, others
