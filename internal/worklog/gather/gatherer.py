"""Reads the sources themselves, as opposed to the ledger's memory of them."""

from collections.abc import Sequence
from contextlib import closing

from worklog import catalog, sources
from worklog.gather.merging import merge_sessions
from worklog.gather.repositories import Repositories
from worklog.job import Job
from worklog.model import Activity, ManualEntry, Session
from worklog.reading.request import Request
from worklog.sources.abilities import Recovering
from worklog.sources.agent import AnyAgent, Related
from worklog.sources.batches import read_all
from worklog.sources.source import Reading, Window, census_of


class Gatherer:
    """Reads the named sources that are on, for a report and for `ledger save` alike.

    `readings` keeps what each one gave, in the order in which they were read.
    """

    def __init__(self, job: Job, names: frozenset[str]) -> None:
        self._job = job
        self.names = frozenset(filter(job.settings.reads, names))
        self.repositories = Repositories(job.settings)
        self.readings: dict[str, Reading] = {}

    @property
    def agents_commands(self) -> frozenset[int]:
        return self.readings["shell"].agents_commands if "shell" in self.readings else frozenset()

    def entries(self) -> list[ManualEntry] | None:
        """All of the manual file's, as they can widen a report's window; None if no file could be read."""
        if "manual" not in self.names:
            return None
        activity = self._read("manual", Window(0, 0), ())
        return activity.entries if activity else None

    def activity(self, request: Request, remembered: Sequence[Session] = ()) -> Activity:
        """All but the manual entries. Sessions of excluded originators are among them."""
        settings = self._job.settings
        others = [facts for name, facts in catalog.OTHER_SOURCES.items() if name in self.names - {"manual"}]
        agents = frozenset(catalog.AGENTS) if any(facts.needs_sessions for facts in others) else self.names
        gathered = Activity()
        for agent in sources.agents(settings, agents):
            self.readings[agent.name] = reading = self._read_agent(agent, request)
            gathered.extend(reading.activity or Activity())
        if remembered:
            gathered.sessions = merge_sessions([*gathered.sessions, *remembered])
        included = [session for session in gathered.sessions if not settings.sources.excludes(session)]
        for facts in sorted(others, key=lambda facts: facts.needs_sessions):
            gathered.extend(
                self._read(facts.name, Window(request.start, request.end), included) or Activity()
            )
        return gathered

    def _read(self, name: str, window: Window, sessions: Sequence[Session]) -> Activity | None:
        self.readings[name] = sources.source(name, self._job, self.repositories.root).read(window, sessions)
        return self.readings[name].activity

    def _read_agent(self, agent: AnyAgent, request: Request) -> Reading:
        with closing(agent):
            listed = agent.find(request)
            parts = read_all(agent, listed.traces, request, self._job)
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
