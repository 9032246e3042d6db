"""Finds the shells' histories and lists each command once."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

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
from worklog.sources.shell.saved import merge_commands, numbered
from worklog.sources.source import EvidenceSource, Reading, SavedEvidence, Window, census_of

_REMEDIES: dict[formats.Format, str] = {
    formats.zsh: "add `setopt EXTENDED_HISTORY` to ~/.zshrc",
    formats.bash: "add `HISTTIMEFORMAT='%F %T '` to ~/.bashrc",
}


class Shell(EvidenceSource[Command]):
    """The commands that the user typed. Those that agents ran are left out, also where the ledger holds them."""

    _times_of_agents_commands: frozenset[int] = frozenset()  # known once the histories are read

    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        histories = _places(self.job.settings.sources.shell)
        commands, by_agents, notices = _read(histories, window.start, window.end)
        self._times_of_agents_commands = frozenset(command.start for command in by_agents)
        return Reading(
            activity=Activity(evidence=[*filter(self._is_wanted, commands)]),
            census=census_of(histories, len(histories)),
            notices=notices,
            complete=not notices,
        )

    def merge(self, live: list[Command], saved: Sequence[SavedEvidence[Command]]) -> list[Command]:
        for machine in saved:
            typed = [
                command for command in machine.records if command.start not in self._times_of_agents_commands
            ]
            live = merge_commands(live, typed, machine.as_saved)
        return live

    def to_report(self, live: list[Command], saved: Sequence[SavedEvidence[Command]]) -> list[Command]:
        """Return the commands with their ids. `exclude` hides saved ones too, though the ledger keeps them."""
        wanted = [
            replace(machine, records=list(filter(self._is_wanted, machine.records))) for machine in saved
        ]
        return numbered(self.merge(live, wanted))

    def _is_wanted(self, command: Command) -> bool:
        excluded = self.job.settings.sources.shell.exclude
        return bool(command.text.strip()) and not any(
            re.search(pattern, command.text) for pattern in excluded
        )


def _places(settings: ShellSettings) -> list[Path]:
    if settings.files:
        return settings.files
    home, fish = paths.home(), os.environ.get("fish_history") or "fish"  # noqa: SIM112
    usual = [
        files.path_from_env("ZDOTDIR", "") / ".zsh_history",
        *(home / name for name in (".zsh_history", ".histfile", ".zhistory")),
    ]
    usual += [files.path_from_env("HISTFILE", ".bash_history"), home / ".bash_history"]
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
                logged[command.start, command.text, repeats[command]] = command
        except FileNotFoundError:
            notices.append(notice("shell", "dir_missing", f"no history at {paths.short(path)}"))
        except OSError as error:
            notices.append(notice("shell", "file_skipped", f"{path.name} could not be read: {reason(error)}"))
    # Atuin imports the shells' files and records beside them, by a clock that can differ by a second.
    known = {
        (c.start // clock.SECOND + shift, c.text.strip())
        for c in recorded + deleted + by_agents
        for shift in (-1, 0, 1)
    }
    commands = recorded + [
        c for c in logged.values() if (c.start // clock.SECOND, c.text.strip()) not in known
    ]
    return [command for command in commands if start <= command.start < end], by_agents, notices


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
            yield Command(start=at, end=at, text=entry.decode(errors="replace"))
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
