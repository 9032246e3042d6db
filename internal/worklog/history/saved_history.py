"""Adds what the ledger remembers to what the sources hold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.notices import Notice
from worklog.core.stretches import Stretch
from worklog.gather.meetings import with_saved
from worklog.history.machines import Machines
from worklog.history.merging import AsStored, merge_commands, merge_commits
from worklog.masking import Masker
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import CalendarScope, Command, Commit, Meeting
from worklog.model.session import Session
from worklog.settings import Settings
from worklog.sources.git import checkouts
from worklog.sources.source import Window

_RECENT_DAYS = 90  # of each machine, that say which repositories the user has
_BETWEEN_ZONES = 26 * clock.HOUR  # how far apart two machines can place one row of the manual file


def spelling_in_ledger(settings: Settings) -> AsStored:
    return Masker.of(settings).line if settings.ledger.enabled else str


def recent_repositories(machines: Machines) -> set[str]:
    """Those that the ledger's latest days knew to be repositories, whether or not they still exist."""
    roots = set[str]()
    for machine in machines.names:
        for day in machines.ledger.days(machine)[-_RECENT_DAYS:]:
            stored = machines.ledger.read_day(machine, day, quietly=True) or Activity()
            roots |= {commit.repository for commit in stored.commits}
            roots |= {
                s.repository
                for s in stored.sessions
                if s.in_repository or checkouts.is_repository(s.repository)
            }
    return {machines.opener(root) for root in roots if root.startswith("/")}


class SavedHistory:
    """Each machine's days in the window; empty while the ledger is off. Settings apply as they do to the sources."""

    def __init__(self, settings: Settings, machines: Machines, window: Window, asked: frozenset[str]) -> None:
        self._settings, self._sources, self._asked = settings, settings.sources, asked
        self._machines, self._window = machines, window
        self._stored: dict[str, Activity] = {}
        self._of_entries: list[Notice] = []
        self._holder = cache(checkouts.holding_recorded)
        self.as_stored = spelling_in_ledger(settings)
        if settings.ledger.enabled:
            machines.ledger.warn_if_missing()
            self._stored = machines.ledger.load(window.start, window.end)

    @property
    def notices(self) -> list[Notice]:
        return self._machines.ledger.notices + self._of_entries if self._settings.ledger.enabled else []

    def coverage(self, now: int) -> dict[str, list[Stretch]]:
        if not self._machines.names:
            return {}
        from worklog.history.coverage import trusted

        covered: dict[str, list[Stretch]] = {}
        for name in self._machines.own_names:
            for source, stretches in (self._machines.ledger.coverage(name) or {}).items():
                covered.setdefault(source, []).extend(trusted(stretches, now))
        return covered

    def entries(self, live: list[ManualEntry] | None) -> list[ManualEntry]:
        """This machine's, from its file if that could be read, and then the other machines' where they fit."""
        if "manual" not in self._asked or not self._sources.manual.enabled:
            return []
        if not self._stored:
            return list(live or ())
        from worklog.manual.saved_rows import SharedRows, with_fingerprints

        self._machines.open_with(text for e in live or () for text in (e.project, e.client))
        saved = {machine: list(activity.entries) for machine, activity in self._stored.items()}
        if sum(1 for profile in self._machines.profiles.values() if profile.manual) > (live is not None):
            for machine, entries in self._entries_around():
                saved[machine] += entries
        live = live and self.with_saved_places(with_fingerprints(live, self._settings))
        rows = SharedRows(self._settings, self._machines, self._window, live)
        merged = rows.merge(
            {machine: self._open(Activity(entries=own)).entries for machine, own in saved.items()}
        )
        self._of_entries = rows.notices
        return merged

    def with_saved_places(self, live: list[ManualEntry]) -> list[ManualEntry]:
        saved = (entry for machine in reversed(self._stored.values()) for entry in machine.entries)
        places = {entry.row: self._machines.opener(entry.repository) for entry in saved if entry.repository}
        return [replace(entry, repository=places.get(entry.row, "")) for entry in live]

    def _entries_around(self) -> Iterator[tuple[str, list[ManualEntry]]]:
        start, end = self._window.start, self._window.end
        sides = (max(0, start - _BETWEEN_ZONES), start), (end, min(clock.LATEST, end + _BETWEEN_ZONES))
        for side in sides:
            for machine, activity in self._machines.ledger.load(*side, quietly=True).items():
                if machine in self._stored:
                    yield machine, activity.entries

    def sessions(self, live: list[Session]) -> list[Session]:
        """A session that is live here is this machine's, whichever saved it."""
        self._machines.open_with(_names_in(live))
        here = {session.key for session in live} if len(self._stored) > 1 else set()
        stored = (s for machine in self.activities.values() for s in machine.sessions if self._reads(s))
        return [self._own_session(session) if session.key in here else session for session in stored]

    def prompts_by_machine(self, live: list[Session]) -> dict[str, set[int]]:
        machines, times = self._machines, defaultdict[str, set[int]](set)
        saved = ((machines.present_names.get(name, name), own.sessions) for name, own in self._stored.items())
        for machine, sessions in ((machines.ledger.machine, live), *saved):
            times[machine].update(prompt.at for session in sessions for prompt in session.prompts)
        return dict(times)

    def _reads(self, session: Session) -> bool:
        agent = self._sources.agent(session.source)
        return agent.enabled and (agent.reads_archived or not session.archived)

    def commits(self, live: list[Commit]) -> list[Commit]:
        """One copy for each clone that has held it."""
        if "git" in self._asked and self._sources.git.enabled and self._stored:
            live = self.with_copies_marked(live)
            for machine in self.activities.values():
                live = merge_commits(live, machine.commits)
        return live

    def with_copies_marked(self, live: list[Commit]) -> list[Commit]:
        saved = {commit.hash for machine in self.activities.values() for commit in machine.commits}
        originals = {
            (commit.hash, commit.repository)
            for machine in self.activities.values()
            for commit in machine.commits
            if not commit.copy
        }
        return [replace(c, copy=c.hash in saved and (c.hash, c.repository) not in originals) for c in live]

    def commands(self, live: list[Command], by_agents: frozenset[int]) -> list[Command]:
        if "shell" in self._asked and self._sources.shell.enabled and self._stored:
            from worklog.sources.shell.history import wanted

            as_stored = Masker.of(self._settings).text
            for machine in self.activities.values():
                stored = [
                    c for c in machine.commands if c.at not in by_agents and wanted(c, self._sources.shell)
                ]
                live = merge_commands(live, stored, as_stored)
        return live

    def meetings(self, live: list[Meeting], calendars: Sequence[CalendarScope]) -> list[Meeting]:
        if not ("calendar" in self._asked and self._sources.calendar.enabled):
            return []
        own, others = list[Meeting](), list[Meeting]()
        for machine, activity in self._stored.items():
            (own if machine in self._machines.own_names else others).extend(activity.meetings)
        return with_saved(live, calendars, own, others)

    @cached_property
    def activities(self) -> dict[str, Activity]:
        """This machine's disk says nothing of another's folders, so their repositories stand as they were saved."""
        return {
            machine: self.own(stored) if machine == self._machines.ledger.machine else self._open(stored)
            for machine, stored in self._stored.items()
        }

    def own(self, stored: Activity) -> Activity:
        """A folder that is still on this disk may have become part of a repository since it was saved."""
        activity, holder = self._open(stored), self._holder
        return replace(
            activity,
            sessions=list(map(self._own_session, activity.sessions)),
            commits=[replace(c, repository=holder(c.repository) or c.repository) for c in activity.commits],
            commands=[replace(c, repository=holder(c.cwd) or c.repository) for c in activity.commands],
        )

    def _own_session(self, session: Session) -> Session:
        root = self._holder(session.cwd)
        return replace(
            session,
            repository=root or session.repository,
            in_repository=session.in_repository or bool(root and root != checkouts.home()),
            repositories={
                place: own for place, own in session.repositories.items() if not self._holder(place)
            },
        )

    def _open(self, stored: Activity) -> Activity:
        from worklog.history.masked import opened

        return opened(stored, self._machines.opener) if self._machines.ledger.holds_seals else stored


def _names_in(sessions: Iterable[Session]) -> Iterator[str]:
    for session in sessions:
        yield from (session.cwd, session.originator)
        yield from (path for _, path in session.directories + session.files)
