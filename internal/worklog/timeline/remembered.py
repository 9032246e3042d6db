"""Adds what the ledger remembers to what the sources hold."""

from worklog import clock
from worklog.model import Activity, ManualEntry, Notice, Session, notice
from worklog.settings.schema import Settings, masker
from worklog.timeline.merging import masked_commands, merge_commands, merge_commits, merge_sessions


class Remembered:
    """Settings apply to it as they do to the sources. It is empty while the ledger is off."""

    def __init__(self, settings: Settings, start: int, end: int, notices: list[Notice]) -> None:
        self._sources = settings.sources
        self._machines: dict[str, Activity] = {}
        self._here, self._notices, self._mask = "", notices, masker(settings)
        self.claude_coverage: list[tuple[int, int]] = []
        if settings.ledger.enabled:
            from worklog.ledger.store import Ledger

            ledger = Ledger(settings, notices)
            ledger.warn_if_missing()
            self._here = ledger.machine
            self._machines, self.claude_coverage = ledger.load(start, end), ledger.coverage("claude-code")

    def entries(self, live: list[ManualEntry] | None) -> list[ManualEntry]:
        """This machine's, from its file if that could be read, and then the other machines' where they fit."""
        kept = list(live or ())
        for machine, activity in self._machines.items():
            for entry in (
                () if machine == self._here and live is not None else dict.fromkeys(activity.entries)
            ):
                overlapping = [other for other in kept if other.start < entry.end and entry.start < other.end]
                if not overlapping:
                    kept.append(entry)
                elif [(other.start, other.end) for other in overlapping] != [(entry.start, entry.end)]:
                    message = f"left out {machine}'s manual entry of {clock.iso(entry.start)}, which overlaps another"
                    self._notices.append(notice("ledger", "entries_overlap", message))
        return sorted(kept, key=lambda entry: entry.start)

    def sessions(self, live: list[Session]) -> list[Session]:
        stored = [
            session
            for machine in self._machines.values()
            for session in machine.sessions
            if self._wanted(session)
        ]
        return merge_sessions(live + stored) if stored else live

    def _wanted(self, session: Session) -> bool:
        hidden = session.source == "codex" and session.archived and not self._sources.codex.include_archived
        return self._sources.agent(session.source).enabled and not hidden

    def add_to(self, found: Activity, shown: frozenset[str]) -> None:
        for machine in self._machines.values():
            if "git" in shown and self._sources.git.enabled:
                found.commits = merge_commits(found.commits, machine.commits)
            if "shell" in shown and self._sources.shell.enabled:
                from worklog.sources.shell.history import wanted

                stored = [command for command in machine.commands if wanted(command, self._sources.shell)]
                found.commands = merge_commands(found.commands, masked_commands(stored, self._mask))
