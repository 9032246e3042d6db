"""Reads the sources themselves, as opposed to the ledger's memory of them.

"Evidence" is a record of work that is no session, such as a commit or a meeting. The "window" is the time that is
read: a range, and as much around it as can change its hours.
"""

from collections.abc import Sequence
from contextlib import closing

from worklog.gather.branches import BranchFinder
from worklog.gather.exclusions import Exclusions
from worklog.history.decoded_days import DecodedDays
from worklog.history.folders import LedgerFolders
from worklog.history.machines import Machines
from worklog.history.merging import merge_sessions
from worklog.history.store import open_ledger
from worklog.model import catalog
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import Evidence
from worklog.model.session import Session
from worklog.projects.finder import Projects
from worklog.projects.repositories import Repositories
from worklog.settings import Settings
from worklog.settings.job import Job
from worklog.sources.agents.abilities import Recovering
from worklog.sources.agents.agent import AnyAgent, Related
from worklog.sources.cache.commits import CommitCache
from worklog.sources.cache.readings import ParseCache
from worklog.sources.cache.store import Cache
from worklog.sources.git.commits import Git
from worklog.sources.loading import load_agents, load_source
from worklog.sources.reading.request import Request
from worklog.sources.source import EvidenceSource, Reading, Window, census_of


def project_finder(settings: Settings) -> Projects:
    """Return a finder of projects that knows the ledger's folders, for a command that gathers no range."""
    return Projects(settings, _repositories(settings))


def recalled_project_finder(job: Job) -> Projects:
    """Return a new finder of projects that need not look again at the folders which the job remembers."""
    return Projects(job.settings, job.recall("repositories", lambda: _repositories(job.settings)))


def cache_for(job: Job) -> Cache:
    # With a finder of its own, so that what is cached cannot change what the run's finder meets first.
    return Cache(job, Exclusions(job.settings, lambda: project_finder(job.settings)))


def _repositories(settings: Settings) -> Repositories:
    return Repositories(settings, LedgerFolders(settings, Machines(settings)))


class Gatherer:
    """Reads those of the named sources that are on, for a report and for a save alike.

    `readings` keeps what each source gave, in the order in which they were read.
    """

    def __init__(self, job: Job, names: frozenset[str], *, is_for_hours: bool = False) -> None:
        """Agents that are not named are read too, with `is_for_hours`, if they can tell whose the evidence is."""
        self._is_for_hours = is_for_hours
        self._job, settings = job, job.settings
        self.settings = settings
        self._asked_names, self.names = names, frozenset(filter(settings.reads, names))
        self.cache = cache_for(job)
        self.machines = Machines(settings, open_ledger(settings, DecodedDays(self.cache)))
        self.repositories = Repositories(settings, LedgerFolders(settings, self.machines))
        self.readings: dict[str, Reading] = {}
        self._branches = BranchFinder(self.repositories) if settings.reads("git") else None
        self._evidence_facts = [
            facts for facts in catalog.EVIDENCE_SOURCES.values() if facts.name in self.names
        ]
        self._evidence_sources: dict[str, EvidenceSource[Evidence]] = {}

    def evidence_source(self, name: str) -> EvidenceSource[Evidence]:
        """Return the run's one instance of a source. It can merge saved records even if it is not read."""
        if name not in self._evidence_sources:
            source = load_source(name, self._job, self.repositories)
            assert isinstance(source, EvidenceSource)
            if isinstance(source, Git):
                source.answers = CommitCache(self.cache)
            self._evidence_sources[name] = source
        return self._evidence_sources[name]

    def read_entries(self) -> list[ManualEntry] | None:
        """Return all entries of the manual file, as they can widen the window; None if no file could be read."""
        # Asked anew each time, as the first correction creates the file.
        if not ("manual" in self._asked_names and self.settings.reads("manual")):
            self.readings.pop("manual", None)
            return None
        reading = load_source("manual", self._job, self.repositories).read(Window(0, 0), ())
        self.readings["manual"] = reading
        return reading.activity.entries if reading.activity else None

    def read_sessions(self, request: Request) -> list[Session]:
        """Return the agents' live sessions, even those started by a program in `exclude_originators`."""
        settings = self.settings
        needs_all = any(
            facts.needs_sessions or (self._is_for_hours and facts.needs_turns)
            for facts in self._evidence_facts
        )
        cache = ParseCache(self.cache, request)
        sessions: list[Session] = []
        for agent in load_agents(settings, frozenset(catalog.AGENTS) if needs_all else self.names):
            self.readings[agent.name] = reading = self._read_agent(agent, request, cache)
            if not any(place.exists for place in reading.census.places):
                self.repositories.known.remember_absent(agent.name)
            sessions += reading.activity.sessions if reading.activity else ()
        if self._branches:
            for session in sessions:
                self._branches.fill_in(session)
        return sessions

    def read_evidence(self, window: Window, sessions: Sequence[Session]) -> dict[str, list[Evidence]]:
        """Return the live evidence of each source. `sessions` are the live and the saved ones."""
        included = [session for session in sessions if not self.settings.sources.excludes(session)]
        by_source = {}
        for facts in sorted(self._evidence_facts, key=lambda facts: facts.needs_sessions):
            self.readings[facts.name] = reading = self.evidence_source(facts.name).read(window, included)
            records = reading.activity.evidence if reading.activity else []
            by_source[facts.name] = (
                list(map(self._branches.with_branch, records)) if self._branches else records
            )
        return by_source

    def _is_private(self, session: Session | None) -> bool:
        """Tell whether the run is for others, and the session lies wholly in private projects."""
        settings = self.settings
        if not (session and self._job.hides_private and any(rule.private for rule in settings.projects)):
            return False
        placed = Projects(settings, self.repositories).place(session)
        return all(stay.project.private for stay in placed.all_stays)

    def _read_agent(self, agent: AnyAgent, request: Request, cache: ParseCache) -> Reading:
        with closing(agent):
            listed = agent.find(request)
            parts = cache.read(agent, listed.traces)
            self.repositories.known.remember_starts(parts)
            related = agent.relate(parts)
            recovered = agent.recover(listed, request) if isinstance(agent, Recovering) else Related([])
        # An excluded originator's files are dropped silently, however damaged.
        excludes = self.settings.sources.excludes
        troubled = [part for part in parts if part.notices and not (part.session and excludes(part.session))]
        sessions = [
            session
            for session in merge_sessions(related.sessions + recovered.sessions)
            if session.turns or session.marks or session.times()
        ]
        return Reading(
            activity=Activity(sessions),
            census=census_of(dict.fromkeys(agent.places()), len({trace.path for trace in listed.traces})),
            notices=listed.notices
            + related.notices
            + recovered.notices
            + [notice for part in troubled if not self._is_private(part.session) for notice in part.notices],
            complete=not listed.skipped and all(part.complete for part in troubled),
        )
