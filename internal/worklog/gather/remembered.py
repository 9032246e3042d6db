"""Adds what the ledger remembers to what the sources hold."""

from worklog import clock
from worklog.gather.merging import AsStored, merge_commands, merge_commits
from worklog.masking import Masker
from worklog.model import Activity, Command, Commit, ManualEntry, Session
from worklog.notices import Notice, notice
from worklog.reading.checkouts import is_repository
from worklog.settings import Settings
from worklog.sources.source import Window
from worklog.stretches import Stretch

_RECENT_DAYS = 90  # of each machine, that say which repositories the user has


def spelling_in_ledger(settings: Settings) -> AsStored:
    return Masker.of(settings).line if settings.ledger.enabled else str


def recent_repositories(settings: Settings) -> set[str]:
    """Those that the ledger's latest days knew to be repositories, whether or not they still exist."""
    if not settings.ledger.enabled:
        return set()
    from worklog.ledger.store import Ledger

    ledger, roots = Ledger(settings), set[str]()
    for machine in ledger.machines():
        for day in ledger.days(machine)[-_RECENT_DAYS:]:
            stored = ledger.read_day(machine, day) or Activity()
            roots |= {commit.repository for commit in stored.commits}
            roots |= {s.repository for s in stored.sessions if s.in_repository or is_repository(s.repository)}
    return {root for root in roots if root.startswith("/")}


class Remembered:
    """Each machine's days in the window; empty while the ledger is off. Settings apply as they do to the sources."""

    def __init__(self, settings: Settings, window: Window, asked: frozenset[str]) -> None:
        self._sources, self._asked = settings.sources, asked
        self._machines: dict[str, Activity] = {}
        self._here = ""
        self.notices: list[Notice] = []
        self.coverage: dict[str, list[Stretch]] = {}
        self.as_stored = spelling_in_ledger(settings)
        self._command_as_stored: AsStored = str
        if settings.ledger.enabled:
            from worklog.ledger.store import Ledger

            ledger = Ledger(settings)
            ledger.warn_if_missing()
            self._here, self._machines = ledger.machine, ledger.load(window.start, window.end)
            self.coverage = ledger.coverage() or {}
            self.notices = list(ledger.notices)
            self._command_as_stored = Masker.of(settings).text

    def entries(self, live: list[ManualEntry] | None) -> list[ManualEntry]:
        """This machine's, from its file if that could be read, and then the other machines' where they fit."""
        if "manual" not in self._asked or not self._sources.manual.enabled:
            return []
        kept = list(live or ())
        for machine, activity in self._machines.items():
            if machine == self._here and live is not None:
                continue
            for entry in dict.fromkeys(activity.entries):
                overlapping = [other for other in kept if other.start < entry.end and entry.start < other.end]
                if not overlapping:
                    kept.append(entry)
                elif [(other.start, other.end) for other in overlapping] != [(entry.start, entry.end)]:
                    message = f"left out {machine}'s manual entry of {clock.iso(entry.start)}, which overlaps another"
                    self.notices.append(notice("ledger", "entries_overlap", message))
        return sorted(kept, key=lambda entry: entry.start)

    def sessions(self) -> list[Session]:
        return [
            session
            for machine in self._machines.values()
            for session in machine.sessions
            if self._reads(session)
        ]

    def _reads(self, session: Session) -> bool:
        agent = self._sources.agent(session.source)
        return agent.enabled and (agent.reads_archived or not session.archived)

    def commits(self, live: list[Commit]) -> list[Commit]:
        if "git" in self._asked and self._sources.git.enabled:
            for machine in self._machines.values():
                live = merge_commits(live, machine.commits, self.as_stored)
        return live

    def commands(self, live: list[Command], by_agents: frozenset[int]) -> list[Command]:
        if "shell" in self._asked and self._sources.shell.enabled:
            from worklog.sources.shell.history import wanted

            for machine in self._machines.values():
                stored = [
                    c for c in machine.commands if c.at not in by_agents and wanted(c, self._sources.shell)
                ]
                live = merge_commands(live, stored, self._command_as_stored)
        return live
