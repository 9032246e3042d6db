"""Finds the shells' histories and lists each command once."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from worklog.core import clock, files, paths
from worklog.core.errors import reason
from worklog.core.notices import Notice, notice
from worklog.model.activity import Activity
from worklog.model.evidence import Command
from worklog.model.session import Session
from worklog.settings.schema import ShellSettings
from worklog.sources.agents.jsonl import FROZEN_MTIME, MTIME_SLACK
from worklog.sources.reading.lines import Lines, open_regular
from worklog.sources.shell import atuin, formats
from worklog.sources.source import Reading, Source, Window, census_of

_REMEDIES: dict[formats.Format, str] = {
    formats.zsh: "add `setopt EXTENDED_HISTORY` to ~/.zshrc",
    formats.bash: "add `HISTTIMEFORMAT='%F %T '` to ~/.bashrc",
}


class Shell(Source):
    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        options = self.job.settings.sources.shell
        histories = _places(options)
        commands, by_agents, notices = _read(histories, window.start, window.end)
        activity = Activity(commands=[command for command in commands if wanted(command, options)])
        census = census_of(histories, len(histories))
        return Reading(
            activity=activity,
            census=census,
            notices=notices,
            complete=not notices,
            agents_commands=frozenset(command.at for command in by_agents),
        )


def _places(settings: ShellSettings) -> list[Path]:
    if settings.files:
        return settings.files
    home, fish = paths.home(), os.environ.get("fish_history") or "fish"  # noqa: SIM112
    usual = [
        files.place("ZDOTDIR", "") / ".zsh_history",
        *(home / name for name in (".zsh_history", ".histfile", ".zhistory")),
    ]
    usual += [files.place("HISTFILE", ".bash_history"), home / ".bash_history"]
    usual += [files.data_dir() / "fish" / f"{fish}_history", atuin.default_path()]
    return [path for path in dict.fromkeys(usual) if os.path.isfile(path)]


def _read(histories: list[Path], start: int, end: int) -> tuple[list[Command], list[Command], list[Notice]]:
    """What the person typed, and what agents ran."""
    notices: list[Notice] = []
    recorded: list[Command] = []
    deleted: list[Command] = []
    by_agents: list[Command] = []
    logged: dict[tuple[int, str, int], Command] = {}
    if not histories:
        notices.append(
            notice("shell", "dir_missing", "no zsh, bash, fish or Atuin history was found", "info")
        )
    for path in {os.path.realpath(path): path for path in histories}.values():
        try:
            with open_regular(path) as file:
                is_database = file.read(16) == b"SQLite format 3\0"
            if is_database:
                rows = atuin.read(path, start - 2 * clock.SECOND, end + 2 * clock.SECOND)
                recorded = list(dict.fromkeys(recorded + rows.typed))
                deleted += rows.deleted
                by_agents += rows.by_agents
                continue
            repeats: dict[Command, int] = {}
            for command in _from_file(path, start, end, notices):
                repeats[command] = repeats.get(command, 0) + 1
                logged[command.at, command.text, repeats[command]] = command
        except FileNotFoundError:
            notices.append(notice("shell", "dir_missing", f"no history at {paths.short(path)}"))
        except OSError as error:
            notices.append(notice("shell", "file_skipped", f"{path.name} could not be read: {reason(error)}"))
    # Atuin imports the shells' files and records beside them, by a clock that can differ by a second.
    known = {
        (c.at // clock.SECOND + shift, c.text.strip())
        for c in recorded + deleted + by_agents
        for shift in (-1, 0, 1)
    }
    commands = recorded + [c for c in logged.values() if (c.at // clock.SECOND, c.text.strip()) not in known]
    return [command for command in commands if start <= command.at < end], by_agents, notices


def wanted(command: Command, settings: ShellSettings) -> bool:
    return bool(command.text.strip()) and not any(
        re.search(pattern, command.text) for pattern in settings.exclude
    )


def _from_file(path: Path, start: int, end: int, notices: list[Notice]) -> Iterator[Command]:
    if os.stat(path).st_mtime * clock.SECOND < start - MTIME_SLACK - FROZEN_MTIME:
        return
    shell = formats.recognise(path.name, _lines(path, []))
    ends_undated = False
    for seconds, entry in shell(_lines(path, notices)):
        at = clock.from_epoch(seconds, clock.SECOND)
        # An entry cut off within its header is still being written.
        if at is not None or (entry.strip() and not entry.startswith((b":", b"#"))):
            ends_undated = at is None
        if at is not None and start <= at < end:
            yield Command(at, entry.decode(errors="replace"))
    if ends_undated:
        message = f"the latest commands in {path.name} have no times; {_REMEDIES.get(shell, '')}"
        notices.append(notice("shell", "history_undated", message))


def _lines(path: Path, notices: list[Notice]) -> Iterator[bytes]:
    with Lines(str(path)) as lines:
        for buffer, end in lines.runs():
            yield from bytes(buffer[: end - 1]).split(b"\n")
        if lines.unfinished:
            yield lines.unfinished
        if lines.oversized:
            notices.append(notice("shell", "line_skipped", f"{path.name}: skipped a line that is too long"))
