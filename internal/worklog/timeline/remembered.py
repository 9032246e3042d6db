"""Adds what the ledger remembers to what the sources hold."""

from worklog.model import Activity, ManualEntry, Notice, Session
from worklog.settings import Settings
from worklog.timeline.merging import merge_commands, merge_commits, merge_sessions


class Remembered:
    """Settings apply to it as they do to the sources. It is empty while the ledger is off."""

    def __init__(self, settings: Settings, start: int, end: int, notices: list[Notice]) -> None:
        self._sources = settings.sources
        self._machines: list[Activity] = []
        self.claude_coverage: list[tuple[int, int]] = []
        if settings.ledger.enabled:
            from worklog.ledger.store import Ledger

            ledger = Ledger(settings, notices)
            self._machines, self.claude_coverage = ledger.load(start, end), ledger.coverage("claude-code")

    def entries(self) -> list[ManualEntry]:
        """Several machines may have saved the same one."""
        kept: list[ManualEntry] = []
        for entry in sorted(
            (e for machine in self._machines for e in machine.entries), key=lambda e: e.start
        ):
            if not kept or entry.start >= kept[-1].end:
                kept.append(entry)
        return kept

    def sessions(self, live: list[Session]) -> list[Session]:
        stored = [
            session for machine in self._machines for session in machine.sessions if self._wanted(session)
        ]
        return merge_sessions(live + stored) if stored else live

    def _wanted(self, session: Session) -> bool:
        hidden = session.source == "codex" and session.archived and not self._sources.codex.include_archived
        return self._sources.agent(session.source).enabled and not hidden

    def add_to(self, found: Activity, shown: frozenset[str]) -> None:
        for machine in self._machines:
            if "git" in shown and self._sources.git.enabled:
                found.commits = merge_commits(found.commits, machine.commits)
            if "shell" in shown and self._sources.shell.enabled:
                from worklog.sources.shell.history import wanted

                stored = [command for command in machine.commands if wanted(command, self._sources.shell)]
                found.commands = merge_commands(found.commands, stored)
