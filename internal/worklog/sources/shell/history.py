"""Finds the shells' histories and lists each command once.

Live commands were just read from them. Saved ones come from the ledger, worklog's copy of past days.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from worklog.core import clock, files, paths
from worklog.core.errors import reason
from worklog.core.notices import Notice, notice
from worklog.model.activity import Activity
from worklog.model.evidence import Command
from worklog.model.session import Session
from worklog.settings.sources import ShellSettings
from worklog.sources.agents.jsonl import FROZEN_MTIME, MTIME_SLACK
from worklog.sources.reading.lines import Lines, open_regular
from worklog.sources.shell import atuin, formats
from worklog.sources.shell.saved import merge_commands, numbered
from worklog.sources.source import EvidenceSource, Reading, SavedEvidence, Window, census_of

# How to make each shell write down when its commands were typed.
_REMEDIES: dict[formats.Format, str] = {
    formats.zsh: "add `setopt EXTENDED_HISTORY` to ~/.zshrc",
    formats.bash: "add `HISTTIMEFORMAT='%F %T '` to ~/.bashrc",
}
_COMMANDS_HIDDEN = notice(
    "shell",
    "commands_hidden",
    "commands with no directory are left out, as they may be an excluded project's. Only Atuin records directories.",
    "info",
)


class Shell(EvidenceSource[Command]):
    """The commands that the user typed. Those that agents ran are left out, also where the ledger holds them."""

    _times_of_agents_commands: frozenset[int] = frozenset()  # known once the histories are read

    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Return the commands that the user typed in the window, without those that the settings exclude."""
        histories = _history_paths(self.job.settings.sources.shell)
        commands, by_agents, notices = _read_histories(histories, window.start, window.end)
        self._times_of_agents_commands = frozenset(command.start for command in by_agents)
        wanted = list(filter(self._is_wanted, commands))
        kept = (
            _with_directories(wanted) if any(rule.exclude for rule in self.job.settings.projects) else wanted
        )
        return Reading(
            activity=Activity(evidence=list(kept)),
            census=census_of(histories, len(histories)),
            notices=[*notices, _COMMANDS_HIDDEN] if len(kept) < len(wanted) else notices,
            complete=not notices,
        )

    def merge(self, live: list[Command], saved: Sequence[SavedEvidence[Command]]) -> list[Command]:
        """Return each live or saved command once, without the saved ones that Atuin now shows to be an agent's."""
        for machine in saved:
            typed = [
                command for command in machine.records if command.start not in self._times_of_agents_commands
            ]
            live = merge_commands(live, typed, machine.as_saved)
        return live

    def to_report(self, live: list[Command], saved: Sequence[SavedEvidence[Command]]) -> list[Command]:
        """Return the commands with their ids. The settings hide saved commands too, though the ledger keeps them."""
        wanted = [
            replace(machine, records=list(filter(self._is_wanted, machine.records))) for machine in saved
        ]
        commands = self.merge(live, wanted)
        hides_a_project = any(
            rule.exclude or (rule.private and self.job.hides_private) for rule in self.job.settings.projects
        )
        return numbered(_with_directories(commands) if hides_a_project else commands)

    def _is_wanted(self, command: Command) -> bool:
        """Tell whether a command is neither blank nor matched by `sources.shell.exclude`.

        In a shell's own history `^` matches at each line, as the undated commands that bash appends look like more
        lines of a dated one. A command with a directory earns time, and is matched as a whole.
        """
        excluded = self.job.settings.sources.shell.exclude
        flags = re.NOFLAG if command.folder else re.MULTILINE
        return bool(command.text.strip()) and not any(
            re.search(pattern, command.text, flags) for pattern in excluded
        )


def _with_directories(commands: list[Command]) -> list[Command]:
    """Drop the commands whose directory is unknown, as any of them may be a hidden project's."""
    return [command for command in commands if command.folder]


def _history_paths(settings: ShellSettings) -> list[Path]:
    """Return the histories that the settings name, or else those of the usual ones that exist."""
    return settings.files or [path for path in usual_histories() if os.path.isfile(path)]


def usual_histories() -> list[Path]:
    """Return where the shells and Atuin keep their histories, whether or not those exist."""
    home, fish_session = paths.home(), os.environ.get("fish_history") or "fish"  # noqa: SIM112
    usual = [
        files.path_from_env("ZDOTDIR", "") / ".zsh_history",
        *(home / name for name in (".zsh_history", ".histfile", ".zhistory")),
    ]
    usual += [files.path_from_env("HISTFILE", ".bash_history"), home / ".bash_history"]
    usual += [files.data_dir() / "fish" / f"{fish_session}_history", atuin.default_path()]
    return list(dict.fromkeys(usual))


def _read_histories(
    histories: list[Path], start: int, end: int
) -> tuple[list[Command], list[Command], list[Notice]]:
    """Return the commands that the user typed between two instants, those that agents ran, and any notices.

    A command that several histories hold is listed once.
    """
    notices: list[Notice] = []
    typed_in_atuin: list[Command] = []
    deleted: list[Command] = []
    by_agents: list[Command] = []
    # By time, text and which repeat of those it is in its file, so that only copies in other files are dropped.
    in_files: dict[tuple[int, str, int], Command] = {}
    if not histories:
        notices.append(
            notice("shell", "dir_missing", "no zsh, bash, fish or Atuin history was found", "info")
        )
    by_real_path = {os.path.realpath(path): path for path in histories}
    for path in by_real_path.values():
        try:
            with open_regular(path) as file:
                is_database = file.read(16) == b"SQLite format 3\0"
            if is_database:
                in_database = atuin.read(path, start - 2 * clock.SECOND, end + 2 * clock.SECOND)
                typed_in_atuin = list(dict.fromkeys(typed_in_atuin + in_database.typed))
                deleted += in_database.deleted
                by_agents += in_database.by_agents
                continue
            repeats: dict[Command, int] = {}
            for command in _read_file(path, start, end, notices):
                repeats[command] = repeats.get(command, 0) + 1
                in_files[command.start, command.text, repeats[command]] = command
        except FileNotFoundError:
            notices.append(notice("shell", "dir_missing", f"no history at {paths.short(path)}"))
        except OSError as error:
            notices.append(notice("shell", "file_skipped", f"{path.name} could not be read: {reason(error)}"))
    only_in_files = _not_in_atuin(in_files.values(), typed_in_atuin + deleted + by_agents)
    typed = [command for command in typed_in_atuin + only_in_files if start <= command.start < end]
    return typed, by_agents, notices


def _not_in_atuin(in_files: Iterable[Command], in_atuin: list[Command]) -> list[Command]:
    """Return the commands of the shells' own files that Atuin does not hold too.

    Atuin imports those files and records beside them, by a clock that can differ by a second.
    """
    atuin_keys = {
        (command.start // clock.SECOND + shift, command.text.strip())
        for command in in_atuin
        for shift in (-1, 0, 1)
    }
    return [
        command
        for command in in_files
        if (command.start // clock.SECOND, command.text.strip()) not in atuin_keys
    ]


def _read_file(path: Path, start: int, end: int, notices: list[Notice]) -> Iterator[Command]:
    """Yield a shell's dated commands between two instants, and add to `notices` if its latest have no times.

    A file that was last written long before `start` is not opened.
    """
    if os.stat(path).st_mtime * clock.SECOND < start - MTIME_SLACK - FROZEN_MTIME:
        return
    parse = formats.recognise(path.name, _lines(path, []))
    ends_undated = False
    for seconds, raw_text in parse(_lines(path, notices)):
        at = clock.from_epoch(seconds, clock.SECOND)
        # A command that is cut off within its header is still being written, so it is not taken for undated.
        if at is not None or (raw_text.strip() and not raw_text.startswith((b":", b"#"))):
            ends_undated = at is None
        if at is not None and start <= at < end:
            yield Command(start=at, end=at, text=raw_text.decode(errors="replace"))
    if ends_undated:
        message = f"the latest commands in {path.name} have no times; {_REMEDIES.get(parse, '')}"
        notices.append(notice("shell", "history_undated", message))


def _lines(path: Path, notices: list[Notice]) -> Iterator[bytes]:
    """Yield a file's lines, an unfinished last one included, and add to `notices` if one was too long to read."""
    with Lines(str(path)) as lines:
        for buffer, end in lines.runs():
            yield from bytes(buffer[: end - 1]).split(b"\n")
        if lines.unfinished:
            yield lines.unfinished
        if lines.oversized:
            notices.append(notice("shell", "line_skipped", f"{path.name}: skipped a line that is too long"))
