"""Finds the session that an id, a part of one, or a path means.

A "trace" is where a session, or a part of one, is stored: a file, or rows of a database.
"""

import os
from contextlib import closing
from typing import NamedTuple

from worklog.core import paths
from worklog.core.errors import RunError, reason
from worklog.core.ids import Key
from worklog.core.notices import Notice, notice
from worklog.model import catalog
from worklog.operations.browse.listing import Listing, Query, browsable_agents
from worklog.operations.browse.visibility import Visibility
from worklog.publish.gate import Gate
from worklog.publish.sessions import candidate_line
from worklog.settings import Settings
from worklog.settings.job import Job
from worklog.sources.agents.abilities import AnyBrowsable, Browsable, Nesting
from worklog.sources.agents.agent import Trace, newest, session_with_directory
from worklog.sources.loading import load_agent
from worklog.sources.reading.request import Depth, Request

_CANDIDATES_SHOWN = 20

TracesByAgent = dict[AnyBrowsable, list[Trace]]
Match = tuple[AnyBrowsable, list[Trace]]  # one session's traces, newest first


class Target(NamedTuple):
    """The session to show or watch."""

    agent: AnyBrowsable
    id: str
    unlisted: Trace | None = None  # one that the agent need not list: named by its path, or inside another
    all_traces: list[Trace] | None = None  # the agent's, if the look-up had to list them

    def traces_among(self, all_traces: list[Trace]) -> list[Trace]:
        """Return the session's traces, given all that the agent lists.

        A file outside the agent's home stands alone; one inside it brings the session's other files.
        """
        traces = [trace for trace in all_traces if trace.id == self.id]
        if self.unlisted is None:
            return traces
        path = os.path.realpath(self.unlisted.path)
        is_listed = any(os.path.realpath(trace.path) == path for trace in traces)
        return [self.unlisted] if not is_listed and os.path.exists(self.unlisted.path) else traces


class Lookup:
    """Finds the session that the user means, among the agents that the job selects.

    `notices` counts what could not be searched, which matters most when nothing is found.
    """

    def __init__(self, job: Job) -> None:
        self._job, self._settings = job, job.settings
        self.notices: list[Notice] = []

    def latest(self, workspace: str | None) -> Target:
        """Return the most recently active session that is no subagent, in the workspace if one is given."""
        listing = Listing(self._job, Query(limit=1, workspace=workspace, top_only=True))
        cards, _ = listing.cards()
        if not cards:
            raise RunError("there is no session to watch. `worklog sources` shows where worklog looks.")
        latest = listing.listed[0]
        return Target(latest.agent, latest.parts[0].trace.id)

    def find(self, wanted: str) -> Target:
        """Return the session with this id, start or end of an id, or path. Raise RunError unless just one fits."""
        agents = browsable_agents(self._job)
        if os.path.isfile(path := os.path.expanduser(wanted)) or os.sep in wanted:
            return _by_path(os.path.abspath(path), self._settings)
        listed = {agent: self._list_traces(agent) for agent in agents}
        top_matches = _matching(wanted, listed)
        # Subagents inside other traces come last, as finding them costs a reading of every such trace.
        matches = self._not_excluded(top_matches or _matching(wanted, self._nested_traces(listed)))
        if not matches:
            raise RunError(
                f"no session's id starts or ends with '{wanted}'. `worklog sessions --all` lists them."
            )
        if len(matches) > 1:
            problem = f"'{wanted}' fits {len(matches)} sessions. Give more of the id:"
            raise RunError("\n  ".join([problem, *self._describe(matches)]))
        agent, (trace, *_) = matches[0]
        return Target(agent, trace.id, unlisted=None if top_matches else trace, all_traces=listed[agent])

    def _nested_traces(self, listed: TracesByAgent) -> TracesByAgent:
        """Return the traces of the subagents that are stored inside the listed ones."""
        request = Request(Depth.SUMMARY, timezone=self._settings.timezone)
        return {
            agent: [inner.trace for trace in traces for inner in agent.within(agent.read(trace, request))]
            for agent, traces in listed.items()
            if isinstance(agent, Nesting)
        }

    def _list_traces(self, agent: AnyBrowsable) -> list[Trace]:
        with closing(agent):
            listed = agent.find(Request())
        if count := len(listed.skipped):
            what = "1 file or folder" if count == 1 else f"{count} files or folders"
            self.notices.append(
                notice(agent.name, "file_skipped", f"{what} could not be read while looking for the session")
            )
        return listed.traces

    def _not_excluded(self, matches: list[Match]) -> list[Match]:
        """Drop the sessions of excluded projects."""
        visibility = Visibility(self._settings)
        request = Request(Depth.IDENTITY, timezone=self._settings.timezone)

        def is_excluded(agent: AnyBrowsable, traces: list[Trace]) -> bool:
            with closing(agent):
                session = session_with_directory([agent.read(trace, request) for trace in traces])
            return session is not None and not visibility.shows(session)

        return [match for match in matches if not (visibility.filter.may_hide and is_excluded(*match))]

    def _describe(self, matches: list[Match]) -> list[str]:
        """Return a line for each of the newest matches, for the user to choose from."""
        gate, request = Gate(self._settings), Request(Depth.SUMMARY, timezone=self._settings.timezone)
        visibility = Visibility(self._settings)
        newest_first = sorted(matches, key=lambda match: -match[1][0].mtime)
        lines = []
        for agent, (trace, *_) in newest_first[:_CANDIDATES_SHOWN]:
            with closing(agent):
                sessions = agent.relate([agent.read(trace, request)]).sessions
            shown = visibility.with_shown_words(sessions[0]) if sessions else None
            lines.append(candidate_line(agent.name, trace.id, shown, gate))
        if len(matches) > len(lines):
            lines.append(f"and {len(matches) - len(lines)} more")
        return lines


def _matching(wanted: str, listed: TracesByAgent) -> list[Match]:
    """Return the sessions with that id, or else those whose id starts or ends so."""
    id_part = wanted.lstrip("…").casefold()

    def fits(trace: Trace) -> bool:
        return bool(id_part) and (
            trace.id.casefold().startswith(id_part) or trace.id.casefold().endswith(id_part)
        )

    fitting: dict[Key, Match] = {}
    for agent, traces in listed.items():
        for trace in newest(list(filter(fits, traces)), len(traces)):
            fitting.setdefault((agent.name, trace.id), (agent, []))[1].append(trace)
    return [match for (_, id), match in fitting.items() if id == wanted] or list(fitting.values())


def _by_path(path: str, settings: Settings) -> Target:
    """Return the session in a file, or raise RunError.

    Several agents name their files alike, so each one's parser is tried, whether or not it is on.
    """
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
