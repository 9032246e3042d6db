"""Reads the sources themselves, as opposed to the ledger's memory of them."""

from collections.abc import Sequence
from contextlib import closing
from functools import cached_property, partial
from typing import TYPE_CHECKING

from worklog.history.merging import merge_sessions
from worklog.job import Job
from worklog.model import catalog
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import CalendarScope
from worklog.model.session import Session
from worklog.projects.repositories import Repositories
from worklog.sources.agents.abilities import Cacheable, Recovering
from worklog.sources.agents.agent import AnyAgent, Related
from worklog.sources.agents.batches import read_all
from worklog.sources.loading import load_agents, load_source
from worklog.sources.reading.request import Request
from worklog.sources.source import Reading, Window, census_of

if TYPE_CHECKING:
    from worklog.gather.branches import BranchFinder
    from worklog.sources.cache.readings import ParseCache


class Gatherer:
    """Reads the named sources that are on, for a report and for `ledger save` alike.

    `readings` keeps what each one gave, in the order in which they were read.
    """

    def __init__(self, job: Job, names: frozenset[str]) -> None:
        self._job = job
        self.names = frozenset(filter(job.settings.reads, names))
        self.repositories = Repositories(job.settings)
        self._others = [f for name, f in catalog.OTHER_SOURCES.items() if name in self.names - {"manual"}]
        self.readings: dict[str, Reading] = {}

    @cached_property
    def _branches(self) -> "BranchFinder | None":
        from worklog.gather.branches import BranchFinder

        return BranchFinder(self.repositories) if self._job.settings.reads("git") else None

    @property
    def agents_commands(self) -> frozenset[int]:
        return self.readings["shell"].agents_commands if "shell" in self.readings else frozenset()

    @property
    def calendars(self) -> Sequence[CalendarScope]:
        return self.readings["calendar"].calendars if "calendar" in self.readings else ()

    def entries(self) -> list[ManualEntry] | None:
        """All of the manual file's, as they can widen a report's window; None if no file could be read."""
        if "manual" not in self.names:
            return None
        activity = self._read("manual", Window(0, 0), ())
        return activity.entries if activity else None

    def sessions(self, request: Request) -> list[Session]:
        """The live ones, with those of excluded originators."""
        needs_all = any(facts.needs_sessions for facts in self._others)
        sessions: list[Session] = []
        cache = self._cache(request)
        for agent in load_agents(self._job.settings, frozenset(catalog.AGENTS) if needs_all else self.names):
            self.readings[agent.name] = reading = self._read_agent(agent, request, cache)
            sessions += reading.activity.sessions if reading.activity else ()
        if cache:
            cache.tidy()
        if sessions and self._branches:
            for session in sessions:
                self._branches.note_in(session)
        return sessions

    def rest(self, window: Window, sessions: Sequence[Session]) -> Activity:
        """Commits, commands and meetings. `sessions` are the live and the remembered ones."""
        included = [session for session in sessions if not self._job.settings.sources.excludes(session)]
        gathered = Activity()
        for facts in sorted(self._others, key=lambda facts: facts.needs_sessions):
            gathered.extend(self._read(facts.name, window, included) or Activity())
        if gathered.commands and self._branches:
            gathered.commands = list(map(self._branches.of_command, gathered.commands))
        return gathered

    def _read(self, name: str, window: Window, sessions: Sequence[Session]) -> Activity | None:
        self.readings[name] = load_source(name, self._job, self.repositories.root).read(window, sessions)
        return self.readings[name].activity

    def _cache(self, request: Request) -> "ParseCache | None":
        if not self._job.settings.cache.enabled:
            return None
        from worklog.sources.cache.readings import ParseCache

        return ParseCache(self._job.settings, request)

    def _read_agent(self, agent: AnyAgent, request: Request, cache: "ParseCache | None") -> Reading:
        with closing(agent):
            listed = agent.find(request)
            read = partial(read_all, agent, request=request, job=self._job)
            if cache and isinstance(agent, Cacheable):
                read = partial(cache.read, agent, read_all=read)
            parts = read(listed.traces)
            self.repositories.known.note_read(parts)
            related = agent.relate(parts)
            recovered = agent.recover(listed, request) if isinstance(agent, Recovering) else Related([])
        # An excluded originator's files are dropped silently, however damaged.
        excludes = self._job.settings.sources.excludes
        troubled = [part for part in parts if part.notices and not (part.session and excludes(part.session))]
        sessions = [
            s
            for s in merge_sessions(related.sessions + recovered.sessions)
            if s.turns or s.marks or s.times()
        ]
        return Reading(
            activity=Activity(sessions),
            census=census_of(dict.fromkeys(agent.places()), len({trace.path for trace in listed.traces})),
            notices=listed.notices
            + related.notices
            + recovered.notices
            + [notice for part in troubled for notice in part.notices],
            complete=not listed.skipped and all(part.complete for part in troubled),
        )
