"""Finds the session that an id, a part of one, or a path means."""

import os
from contextlib import closing
from typing import NamedTuple

from worklog.core import paths
from worklog.core.errors import RunError, reason
from worklog.core.ids import Key
from worklog.core.notices import Notice, notice
from worklog.job import Job
from worklog.model import catalog
from worklog.operations.browse.listing import Listing, Query, browsable_agents
from worklog.projects.finder import Projects
from worklog.projects.repositories import Repositories
from worklog.publish.gate import Gate
from worklog.publish.sessions import candidate
from worklog.settings import Settings
from worklog.sources.agents.abilities import AnyBrowsable, Browsable, Nesting
from worklog.sources.agents.agent import Trace, located, newest
from worklog.sources.loading import load_agent
from worklog.sources.reading.request import Depth, Request

_CANDIDATES_SHOWN = 20

Traces = dict[AnyBrowsable, list[Trace]]
Match = tuple[AnyBrowsable, list[Trace]]  # one session's, newest first


class Target(NamedTuple):
    agent: AnyBrowsable
    id: str
    outside: Trace | None = None  # one that the agent need not list: named by its path, or inside another
    listed: list[Trace] | None = None  # all of the agent's traces, if the look-up had to list them


class Lookup:
    """`notices` counts what could not be searched, which matters most when nothing is found."""

    def __init__(self, job: Job) -> None:
        self._job, self._settings = job, job.settings
        self.notices: list[Notice] = []

    def latest(self, workspace: str | None) -> Target:
        listing = Listing(self._job, Query(limit=1, workspace=workspace, top_only=True))
        cards, _ = listing.cards()
        if not cards:
            raise RunError("there is no session to watch. `worklog sources` shows where worklog looks.")
        return Target(listing.listed[0].agent, listing.listed[0].parts[0].trace.id)

    def find(self, wanted: str) -> Target:
        agents = browsable_agents(self._job)
        if os.path.isfile(path := os.path.expanduser(wanted)) or os.sep in wanted:
            return _by_path(os.path.abspath(path), self._settings)
        listed = {agent: self._traces(agent) for agent in agents}
        with_traces = _fitting(wanted, listed)
        # Looking inside costs a reading of every such trace.
        matches = self._not_excluded(with_traces or _fitting(wanted, self._nested(listed)))
        if not matches:
            raise RunError(
                f"no session's id starts or ends with '{wanted}'. `worklog sessions --all` lists them."
            )
        if len(matches) > 1:
            problem = f"'{wanted}' fits {len(matches)} sessions. Give more of the id:"
            raise RunError("\n  ".join([problem, *self._described(matches)]))
        agent, (trace, *_) = matches[0]
        return Target(agent, trace.id, outside=None if with_traces else trace, listed=listed[agent])

    def _nested(self, listed: Traces) -> Traces:
        request = Request(Depth.SUMMARY, timezone=self._settings.timezone)
        return {
            agent: [inner.trace for trace in traces for inner in agent.within(agent.read(trace, request))]
            for agent, traces in listed.items()
            if isinstance(agent, Nesting)
        }

    def _traces(self, agent: AnyBrowsable) -> list[Trace]:
        with closing(agent):
            listed = agent.find(Request())
        if count := len(listed.skipped):
            what = "1 file or folder" if count == 1 else f"{count} files or folders"
            self.notices.append(
                notice(agent.name, "file_skipped", f"{what} could not be read while looking for the session")
            )
        return listed.traces

    def _not_excluded(self, matches: list[Match]) -> list[Match]:
        projects = Projects(self._settings, Repositories(self._settings))
        request = Request(Depth.IDENTITY, timezone=self._settings.timezone)

        def is_excluded(agent: AnyBrowsable, traces: list[Trace]) -> bool:
            with closing(agent):
                session = located([agent.read(trace, request) for trace in traces])
            return session is not None and projects.of(session.cwd, session.remote).excluded

        return [match for match in matches if not (projects.has_exclusions and is_excluded(*match))]

    def _described(self, matches: list[Match]) -> list[str]:
        gate, request, lines = (
            Gate(self._settings),
            Request(Depth.SUMMARY, timezone=self._settings.timezone),
            [],
        )
        for agent, (trace, *_) in sorted(matches, key=lambda match: -match[1][0].mtime)[:_CANDIDATES_SHOWN]:
            with closing(agent):
                sessions = agent.relate([agent.read(trace, request)]).sessions
            lines.append(candidate(agent.name, trace.id, sessions[0] if sessions else None, gate))
        if len(matches) > len(lines):
            lines.append(f"and {len(matches) - len(lines)} more")
        return lines


def _fitting(wanted: str, listed: Traces) -> list[Match]:
    """The sessions with that id, or else those whose id starts or ends so."""
    edge = wanted.lstrip("…").casefold()

    def fits(trace: Trace) -> bool:
        return bool(edge) and (trace.id.casefold().startswith(edge) or trace.id.casefold().endswith(edge))

    fitting: dict[Key, Match] = {}
    for agent, traces in listed.items():
        for trace in newest(list(filter(fits, traces)), len(traces)):
            fitting.setdefault((agent.name, trace.id), (agent, []))[1].append(trace)
    return [match for (_, id), match in fitting.items() if id == wanted] or list(fitting.values())


def _by_path(path: str, settings: Settings) -> Target:
    """Several agents name their files alike, so each one's parser is tried, whether or not it is on."""
    problem = "it is not a session of a known agent"
    request = Request(Depth.SUMMARY, timezone=settings.timezone)
    without_messages: Target | None = None
    for agent in (load_agent(name, settings) for name in catalog.AGENTS):
        try:
            os.stat(path)
            if not isinstance(agent, Browsable) or (trace := agent.trace_at(path)) is None:
                continue
        except OSError as error:
            problem = reason(error)
            continue
        part = agent.read(trace, request)
        if part.session and part.session.has_messages:
            return Target(agent, trace.id, trace)
        if part.session and (part.session.created or part.session.times()):
            without_messages = without_messages or Target(agent, trace.id, trace)
        problem = part.notices[0].message if part.notices else problem
    if without_messages:
        return without_messages
    raise RunError(f"cannot show {paths.short(path)}: {problem}")
