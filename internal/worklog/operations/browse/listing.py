"""`worklog sessions`: the most recently active sessions, reading as little as will tell.

A "trace" is where a session, or a part of one, is stored: a file, or rows of a database.
"""

import heapq
import os
from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from worklog.compute.event_types import SessionDay
from worklog.core import paths, ranges
from worklog.core.files import real_path
from worklog.core.ids import Key
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.gather import filters
from worklog.gather.timeline import gather
from worklog.history.merging import merge_sessions
from worklog.model import catalog
from worklog.model.session import Session
from worklog.operations.browse.card import card, is_automation, may_name_another_project
from worklog.operations.browse.visibility import Visibility
from worklog.projects.clients import require_known
from worklog.publish.events import shown_events
from worklog.publish.gate import Gate
from worklog.results.sessions import SessionCard
from worklog.settings.job import Job
from worklog.settings.schema import time_rules
from worklog.sources.agents.abilities import AnyBrowsable, Browsable, Indexed, Nesting
from worklog.sources.agents.agent import AnyParsed, Trace, session_with_directory
from worklog.sources.agents.jsonl import FROZEN_MTIME
from worklog.sources.loading import load_agents
from worklog.sources.reading.request import Depth, Request


class Query(NamedTuple):
    """Which sessions to list, besides the job's filters."""

    limit: int = 50
    when: Range | None = None
    workspace: str | None = None
    everything: bool = False  # archived and internal threads too
    top_only: bool = False  # no subagents


class Candidate(NamedTuple):
    """A session that may be listed, with what has been read of each of its traces."""

    updated: int  # its last activity
    agent: AnyBrowsable
    parts: list[AnyParsed]  # newest first
    discovery: str  # how it was found, as `sessions` words it


def browsable_agents(job: Job) -> list[AnyBrowsable]:
    """Return the selected agents whose sessions can be listed and shown."""
    chosen = load_agents(job.settings, catalog.chosen(job.selection.sources))
    return [agent for agent in chosen if isinstance(agent, Browsable)]


class Listing:
    """Merges the agents' sessions, newest first, and reads no further than the query's limit needs.

    It collects notices on the way. After `cards`, `listed` holds the sessions behind them.
    """

    def __init__(self, job: Job, query: Query) -> None:
        settings = job.settings
        self._job, self._query = job, query
        self.listed: list[Candidate] = []
        self._trace_notices: list[Notice] = []
        self._agent_notices: dict[str, list[Notice]] = defaultdict(list)
        require_known(job.selection.clients, settings, [])
        self._visibility = Visibility(settings, job.selection)
        for suggestion in filters.suggestions(job, self._visibility.projects, ()):
            job.advise(suggestion)
        self._on_tickets = _sessions_on_tickets(query.when, job) if job.selection.tickets else None
        self._workspace = query.workspace and _directory_key(query.workspace)
        self._summary_request = Request(
            Depth.SUMMARY, prompts=settings.include_prompts, timezone=settings.timezone
        )
        self._window_request = self._summary_request
        self._traces: dict[str, dict[str, list[Trace]]] = {}  # by agent, then by session
        if query.when:
            start, end = ranges.bounds(query.when)
            self._window_request = replace(self._summary_request, depth=Depth.ACTIVITY, start=start, end=end)

    def cards(self) -> tuple[list[SessionCard], list[Notice]]:
        """Return a card for each listed session, newest first, and the notices."""
        sessions: dict[Key, Session] = {}
        with ExitStack() as stack:
            agents = [stack.enter_context(closing(agent)) for agent in browsable_agents(self._job)]
            newest = heapq.merge(*map(self._newest_first, agents), key=lambda candidate: -candidate.updated)
            self.listed = list(islice(newest, self._query.limit))
            automated = list(map(self._is_automation, self.listed))
            strayed = list(map(self._may_be_filed_under_hidden_project, self.listed))
            notices = list(self._trace_notices)
            for agent in agents:
                candidates = [candidate for candidate in self.listed if candidate.agent is agent]
                related = agent.relate([part for candidate in candidates for part in candidate.parts])
                sessions |= {session.key: session for session in merge_sessions(related.sessions)}
                notices += self._agent_notices[agent.name] + related.notices
        visibility = self._visibility
        owners = filters.owners(
            visibility.filter, visibility.projects, (), (notice.directory for notice in notices)
        )
        gate = Gate(self._job.settings, visibility.filter, owners)
        cards = [
            card(
                visibility.with_shown_words(sessions[session.key]),
                candidate.parts[0].trace,
                gate,
                updated=candidate.updated,
                discovery=candidate.discovery,
                automation=is_automated,
                was_in_hidden_project=has_strayed,
            )
            for candidate, is_automated, has_strayed in zip(self.listed, automated, strayed, strict=True)
            if (session := candidate.parts[0].session) and session.key in sessions
        ]
        return cards, gate.notices(notices)

    def _may_be_filed_under_hidden_project(self, candidate: Candidate) -> bool:
        """Say whether the session was in a hidden project. It is read only if its path could name that project."""
        part = candidate.parts[0]
        if not (
            self._visibility.filter.may_hide
            and part.session
            and may_name_another_project(part.trace, part.session)
        ):
            return False
        whole = candidate.agent.read(part.trace, replace(self._summary_request, depth=Depth.ACTIVITY)).session
        return whole is not None and not self._visibility.shows_all_of(whole)

    def _is_automation(self, candidate: Candidate) -> bool:
        """Say whether only machines drove the session.

        A person may have written into it later, so one that starts as automation is read whole.
        """

        def looks_automated(parts: list[AnyParsed]) -> bool:
            return is_automation(
                [part.session for part in parts if part.session], time_rules(self._job.settings)
            )

        if not looks_automated(candidate.parts):
            return False
        full_reading = replace(self._summary_request, depth=Depth.ACTIVITY)
        return looks_automated([candidate.agent.read(part.trace, full_reading) for part in candidate.parts])

    def _newest_first(self, agent: AnyBrowsable) -> Iterator[Candidate]:
        """Return an agent's wanted sessions, from its index if that can serve, and else from its traces."""
        index = agent.index() if isinstance(agent, Indexed) else None
        if isinstance(index, Notice):
            self._agent_notices[agent.name].append(index)
        elif index is not None:
            return self._from_index(agent, index)
        candidates = self._from_traces(agent)
        if isinstance(agent, Nesting):
            candidates = self._with_subagents(agent, candidates)
        return filter(self._is_wanted, candidates)

    def _with_subagents(self, agent: Nesting[Any], sessions: Iterator[Candidate]) -> Iterator[Candidate]:
        """Yield the sessions and the subagents inside their traces, all newest first.

        This relies on no subagent having been active later than the trace that holds it.
        """
        waiting: list[Candidate] = []  # oldest first
        start, end = self._window_request.start, self._window_request.end
        for candidate in sessions:
            while waiting and waiting[-1].updated > candidate.updated:
                yield waiting.pop()
            yield candidate
            for inner in (inner for part in candidate.parts for inner in agent.within(part)):
                if inner.session and any(start <= at < end for at in inner.session.active_times()):
                    subagent = Candidate(inner.trace.mtime, agent, [inner], agent.discovery)
                    insort(waiting, subagent, key=lambda other: other.updated)
        yield from reversed(waiting)

    def _from_index(self, agent: AnyBrowsable, index: Iterator[AnyParsed | Notice]) -> Iterator[Candidate]:
        """Yield the wanted sessions in an agent's index, which has them newest first."""
        for part in index:
            if isinstance(part, Notice):
                self._agent_notices[agent.name].append(part)
                continue
            candidate = Candidate(part.trace.mtime, agent, [part], "state_db")
            if not self._is_wanted(candidate):
                continue
            if not self._query.when or self._was_active(
                agent, self._traces_by_id(agent).get(part.trace.id, [])
            ):
                yield candidate

    def _from_traces(self, agent: AnyBrowsable) -> Iterator[Candidate]:
        """Yield an agent's sessions that are not empty and were active in the range, newest first."""
        groups = (
            [trace for trace in traces if self._query.everything or not trace.archived]
            for traces in self._traces_by_id(agent).values()
        )
        for updated, traces in _by_last_activity(agent, list(filter(None, groups))):
            if self._query.when and not self._was_active(agent, traces):
                continue
            parts = [
                part
                for part in self._read(agent, traces, self._summary_request)
                if part.session and not agent.is_noise(part)
            ]
            sessions = [part.session for part in parts if part.session]
            if any(
                session.has_messages or (agent.facts.any_line_counts and session.created)
                for session in sessions
            ):
                yield Candidate(updated, agent, parts, agent.discovery)

    def _traces_by_id(self, agent: AnyBrowsable) -> dict[str, list[Trace]]:
        """Return an agent's traces by session. They are listed only once."""
        if agent.name not in self._traces:
            listed = agent.find(self._window_request)
            self._agent_notices[agent.name] += listed.notices
            self._traces[agent.name] = {}
            for trace in listed.traces:
                self._traces[agent.name].setdefault(trace.id, []).append(trace)
        return self._traces[agent.name]

    def _read(self, agent: AnyBrowsable, traces: list[Trace], request: Request) -> list[AnyParsed]:
        """Read the traces, and keep their notices."""
        parts = [agent.read(trace, request) for trace in traces]
        self._trace_notices += [notice for part in parts for notice in part.notices]
        return parts

    def _was_active(self, agent: AnyBrowsable, traces: list[Trace]) -> bool:
        """Say whether the traces hold any activity in the query's range."""
        return any(
            part.session and part.session.active_times()
            for part in self._read(agent, traces, self._window_request)
        )

    def _is_wanted(self, candidate: Candidate) -> bool:
        """Say whether the settings, the query and the filters all let the session through."""
        session, query = session_with_directory(candidate.parts), self._query
        if session is None or self._job.settings.sources.excludes(session):
            return False
        if (session.archived or session.internal) and not query.everything:
            return False
        if self._on_tickets is not None and session.key not in self._on_tickets:
            return False
        if session.delegated and query.top_only:
            return False
        if self._workspace and not (
            session.cwd and self._workspace in paths.lineage(_directory_key(session.cwd))
        ):
            return False
        return self._visibility.shows(session)


def _sessions_on_tickets(when: Range | None, job: Job) -> set[Key]:
    """Return the sessions that worked on the job's tickets. Only gathering the whole range tells those."""
    timeline = gather(when or ranges.all_time(Range.parse(tz=job.settings.timezone)), job)
    # A card tells of where its session started, so that project must not be hidden.
    return {
        event.key
        for event in shown_events(timeline, Gate.for_timeline(timeline, job.settings))
        if isinstance(event, SessionDay) and event.started_in.may_describe(event.project)
    }


def _directory_key(directory: str) -> str:
    """Return a text that is equal for every way to write one directory."""
    path = paths.portable(paths.expanded(directory))
    if os.name != "nt" and not path.startswith("/"):
        path = os.path.realpath(directory.replace("\0", ""))
    return paths.identity(real_path(path if path.startswith("/") else paths.portable(os.path.abspath(path))))


def _by_last_activity(agent: AnyBrowsable, sessions: list[list[Trace]]) -> Iterator[tuple[int, list[Trace]]]:
    """Yield each session's last activity and its traces, newest first.

    An mtime only bounds a file's last line, so tails are read until no unread one could come first.
    """

    def last_written(traces: list[Trace]) -> int:
        return max(trace.mtime for trace in traces)

    unread = sorted(sessions, key=last_written)
    dated: list[tuple[int, str, list[Trace]]] = []  # a heap, by negated time
    while unread or dated:
        if unread and (not dated or last_written(unread[-1]) + FROZEN_MTIME > -dated[0][0]):
            tails = sorted(((agent.last_active(trace), trace) for trace in unread.pop()), reverse=True)
            updated, newest = tails[0]
            heapq.heappush(dated, (-updated, newest.id, [trace for _, trace in tails]))
        else:
            negated, _, traces = heapq.heappop(dated)
            yield -negated, traces
