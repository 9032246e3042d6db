"""`worklog sessions`: the most recently active sessions, reading as little as will tell."""

import heapq
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from worklog import ranges, sources
from worklog.browse.card import Card, card
from worklog.model import Notice, Session
from worklog.ranges import Range
from worklog.reading.request import Depth, Request
from worklog.settings.schema import Settings, masker
from worklog.sources.agent import Agent, Parsed, Trace
from worklog.sources.jsonl import FROZEN_MTIME
from worklog.timeline import paths
from worklog.timeline.build import Selection
from worklog.timeline.clients import require_known
from worklog.timeline.live import recent_workplaces
from worklog.timeline.merging import merge_sessions
from worklog.timeline.projects import Projects
from worklog.timeline.repositories import Repositories
from worklog.timeline.view import View


class Query(NamedTuple):
    limit: int = 50
    when: Range | None = None
    workspace: str | None = None
    everything: bool = False  # archived and internal threads too
    top_only: bool = False
    selection: Selection = Selection()


class Listed(NamedTuple):
    updated: int
    agent: Agent
    parts: list[Parsed]  # newest first
    discovery: str


class Listing:
    def __init__(self, settings: Settings, query: Query) -> None:
        self.settings, self.query, self.mask = settings, query, masker(settings)
        self.notices: list[Notice] = []
        self.listed: list[Listed] = []
        require_known(query.selection.clients, settings, [])
        self._projects = Projects(settings, Repositories(lambda: recent_workplaces(settings)), self.mask)
        self._view = View(self._projects, query.selection.projects, query.selection.clients)
        self._workspace = query.workspace and _spelling(query.workspace)
        self._summary = Request(Depth.SUMMARY, prompts=settings.include_prompts, timezone=settings.timezone)
        self._window = self._summary
        self._traces: list[Trace] | None = None
        if query.when:
            start, end = ranges.bounds(query.when)
            self._window = replace(self._summary, depth=Depth.ACTIVITY, start=start, end=end)

    def cards(self) -> list[Card]:
        with ExitStack() as stack:
            chosen = sources.agents(self.settings, sources.chosen(self.query.selection.sources))
            agents = [stack.enter_context(closing(agent)) for agent in chosen]
            newest = heapq.merge(*map(self._newest_first, agents), key=lambda entry: -entry.updated)
            self.listed = listed = list(islice(newest, self.query.limit))
            named: dict[tuple[str, str], Session] = {}
            for agent in agents:
                parts = [part for entry in listed if entry.agent is agent for part in entry.parts]
                named |= {(s.source, s.id): s for s in merge_sessions(agent.relate(parts))}
                self.notices += agent.notices
        self.notices = [self._view.public(found, self.mask) for found in dict.fromkeys(self.notices)]
        return [
            card(named[key], entry.parts[0].trace, entry.updated, entry.discovery, self.mask)
            for entry in listed
            if (session := entry.parts[0].session) and (key := (session.source, session.id)) in named
        ]

    def _newest_first(self, agent: Agent) -> Iterator[Listed]:
        if (indexed := agent.indexed()) is not None:
            candidates = (Listed(entry.trace.mtime, agent, [entry], "state_db") for entry in indexed)
            return (entry for entry in candidates if self._wanted(entry) and self._in_range_by_index(entry))
        return (entry for entry in self._read_in_order(agent) if self._wanted(entry))

    def _read_in_order(self, agent: Agent) -> Iterator[Listed]:
        groups: dict[str, list[Trace]] = defaultdict(list)
        for trace in agent.find(self._window):
            if self.query.everything or not trace.archived:
                groups[trace.id].append(trace)
        for updated, traces in _by_last_activity(agent, groups):
            if self.query.when and not self._active(agent, traces):
                continue
            parts = [agent.read(trace, self._summary) for trace in traces]
            self.notices += [found for part in parts for found in part.notices]
            parts = [part for part in parts if part.session and not agent.is_noise(part)]
            if any(
                part.session
                and (part.session.has_messages or (agent.any_line_counts and part.session.created))
                for part in parts
            ):
                yield Listed(updated, agent, parts, agent.discovery)

    def _active(self, agent: Agent, traces: list[Trace]) -> bool:
        parts = [agent.read(trace, self._window) for trace in traces]
        self.notices += [found for part in parts for found in part.notices]
        sessions = [part.session for part in parts if part.session]
        return any(s.times() if agent.any_line_counts else s.prompts or s.replies for s in sessions)

    def _in_range_by_index(self, entry: Listed) -> bool:
        if self.query.when is None:
            return True
        if self._traces is None:
            self._traces = entry.agent.find(self._window)
        return self._active(
            entry.agent, [trace for trace in self._traces if trace.id == entry.parts[0].trace.id]
        )

    def _wanted(self, entry: Listed) -> bool:
        session, query = entry.parts[0].session, self.query
        if session is None or session.originator in entry.agent.block.exclude_originators:
            return False
        if (not query.everything and (session.archived or session.internal)) or (
            query.top_only and session.delegated
        ):
            return False
        if self._workspace and (
            not session.cwd or self._workspace not in paths.lineage(_spelling(session.cwd))
        ):
            return False
        needs_project = self._view.is_filtered or self._projects.has_exclusions
        return not needs_project or self._view.shows(self._projects.of(session.cwd, session.remote))


def _spelling(directory: str) -> str:
    """Equal for every way to write one directory."""
    path = paths.portable(os.path.expanduser(directory))
    if os.name != "nt" and not path.startswith("/"):
        path = os.path.realpath(directory.replace("\0", ""))
    return paths.identity(paths.real(path if path.startswith("/") else paths.portable(os.path.abspath(path))))


def _by_last_activity(agent: Agent, groups: dict[str, list[Trace]]) -> Iterator[tuple[int, list[Trace]]]:
    """An mtime only bounds a file's last line, so tails are read until no unread one could come first."""
    waiting = sorted(groups.values(), key=lambda traces: max(trace.mtime for trace in traces))
    known: list[tuple[int, str, list[Trace]]] = []
    while waiting or known:
        if waiting and (not known or max(trace.mtime for trace in waiting[-1]) + FROZEN_MTIME > -known[0][0]):
            dated = sorted(((agent.last_active(trace), trace) for trace in waiting.pop()), reverse=True)
            heapq.heappush(known, (-dated[0][0], dated[0][1].id, [trace for _, trace in dated]))
        else:
            updated, _, traces = heapq.heappop(known)
            yield -updated, traces
