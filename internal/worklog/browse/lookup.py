"""Finds the session that an id, a part of one, or a path means."""

import os
from contextlib import closing
from typing import NamedTuple

from worklog import files, sources
from worklog.browse.listing import Listing, Query
from worklog.errors import RunError, reason
from worklog.events import title_of
from worklog.model import Notice, notice
from worklog.reading.request import Depth, Request
from worklog.settings.schema import Settings, masker
from worklog.sources.agent import Agent, Trace
from worklog.timeline.build import Selection
from worklog.timeline.live import recent_workplaces
from worklog.timeline.projects import Projects
from worklog.timeline.repositories import Repositories

_CANDIDATES_SHOWN = 20


class Target(NamedTuple):
    agent: Agent
    id: str
    outside: Trace | None = None  # a file named by its path, which need not lie in the agent's home
    listed: list[Trace] | None = None  # all of the agent's traces, if the look-up had to list them


def look_up(wanted: str, settings: Settings, names: frozenset[str], notices: list[Notice]) -> Target:
    if os.path.isfile(path := os.path.expanduser(wanted)) or os.sep in wanted:
        return _by_path(os.path.abspath(path), settings)
    listed: dict[str, list[Trace]] = {}
    key = wanted.lstrip("…").casefold()
    matches: dict[tuple[str, str], tuple[Agent, Trace]] = {}
    for agent in sources.agents(settings, names):
        with closing(agent):
            listed[agent.name] = agent.find(Request())
            for trace in listed[agent.name]:
                folded = trace.id.casefold()
                if key and (folded.startswith(key) or folded.endswith(key)):
                    matches[agent.name, trace.id] = agent, trace
        if count := sum(found.code.endswith("_file_skipped") for found in agent.notices):
            what = "1 file or folder" if count == 1 else f"{count} files or folders"
            notices.append(
                notice(agent.name, "file_skipped", f"{what} could not be read while looking for the session")
            )
        agent.notices.clear()
    found = [match for match in matches.values() if match[1].id == wanted] or list(matches.values())
    projects = Projects(settings, Repositories(lambda: recent_workplaces(settings)), masker(settings))
    if projects.has_exclusions:
        found = [(agent, trace) for agent, trace in found if not _is_excluded(agent, trace, projects)]
    if not found:
        raise RunError(
            f"no session's id starts or ends with '{wanted}'. `worklog sessions --all` lists them."
        )
    if len(found) > 1:
        raise RunError(
            "\n".join(
                [f"'{wanted}' fits {len(found)} sessions. Give more of the id:", *_named(found, settings)]
            )
        )
    return Target(found[0][0], found[0][1].id, listed=listed[found[0][0].name])


def _is_excluded(agent: Agent, trace: Trace, projects: Projects) -> bool:
    with closing(agent):
        session = agent.read(trace, Request(Depth.IDENTITY, timezone=agent.settings.timezone)).session
    return session is not None and projects.of(session.cwd, session.remote).excluded


def latest(settings: Settings, names: frozenset[str], workspace: str | None) -> Target:
    query = Query(limit=1, workspace=workspace, top_only=True, selection=Selection(sources=sorted(names)))
    listing = Listing(settings, query)
    if not listing.cards():
        raise RunError("there is no session to watch. `worklog sources` shows where worklog looks.")
    return Target(listing.listed[0].agent, listing.listed[0].parts[0].trace.id)


def _named(found: list[tuple[Agent, Trace]], settings: Settings) -> list[str]:
    mask, lines = masker(settings), []
    for agent, trace in sorted(found, key=lambda match: -match[1].mtime)[:_CANDIDATES_SHOWN]:
        with closing(agent):
            sessions = agent.relate([agent.read(trace, Request(Depth.SUMMARY, timezone=settings.timezone))])
        title, is_named = title_of(sessions[0], "", mask) if sessions else ("", False)
        lines.append(f"  {mask.line(trace.id)}  {agent.name}  {title if is_named else ''}".rstrip())
    return lines + [f"  and {len(found) - len(lines)} more"] * (len(found) > len(lines))


def _by_path(path: str, settings: Settings) -> Target:
    """Several agents name their files alike, so each one's parser is tried."""
    problem = "it is not a session of a known agent"
    request = Request(Depth.SUMMARY, timezone=settings.timezone)
    file = os.path.join(path, "updates.jsonl") if os.path.isdir(path) else path
    for agent in (sources.agent(name, settings) for name in sources.AGENTS):
        try:
            os.stat(file)
            trace = agent.trace_at(file)
            if trace is None and agent.name == "codex" and file.endswith((".jsonl", ".zst")):
                trace = _renamed_rollout(agent, file)
        except OSError as error:
            problem = reason(error)
            break
        if trace is None:
            continue
        parsed = agent.read(trace, request)
        if parsed.session and (parsed.session.created or parsed.session.times()):
            return Target(agent, trace.id, trace)
        problem = next((found.message for found in parsed.notices), problem)
    raise RunError(f"cannot show {files.short(path)}: {problem}")


def _renamed_rollout(agent: Agent, file: str) -> Trace | None:
    """A rollout saved under another name is known by its session_meta."""
    trace = Trace(file, "", os.stat(file).st_size, 0)
    session = agent.read(trace, Request(Depth.IDENTITY, timezone="UTC")).session
    return trace._replace(id=session.id) if session and session.id else None
