"""What `sessions`, `show` and `watch` all say about a session.

A "trace" is where a session, or a part of one, is stored: a file, or rows of a database.
"""

import hashlib
import os
import re

from worklog.compute.pace import Pace
from worklog.model import catalog
from worklog.model.rules import TimeRules
from worklog.model.session import Session
from worklog.publish import sessions as published
from worklog.publish.gate import Gate
from worklog.results.sessions import SessionCard
from worklog.sources.agents.agent import Trace


def card(
    session: Session,
    trace: Trace,
    gate: Gate,
    *,
    updated: int,
    discovery: str,
    automation: bool,
    was_in_hidden_project: bool,
) -> SessionCard:
    """Publish the facts about a session that stand at its head. `trace` is its newest.

    When a session moves to another project, its agent may move the file to a folder named after that project. So
    with `was_in_hidden_project` the path is cut to the file's name, unless the folder is named after the start.
    """
    hides_folder = was_in_hidden_project and may_name_another_project(trace, session)
    return published.card(
        session,
        gate,
        path=os.path.basename(trace.path) if hides_folder else trace.path,
        fingerprint=_fingerprint(trace),
        updated=updated,
        discovery=discovery,
        automation=automation,
    )


def may_name_another_project(trace: Trace, session: Session) -> bool:
    """Tell whether the folder of a session's trace may be named after another directory than its start."""
    start = re.sub(r"[\W_]+", "-", session.cwd).strip("-").casefold()
    folders = (re.sub(r"[\W_]+", "-", name).strip("-").casefold() for name in re.split(r"[/\\]", trace.path))
    return catalog.facts(session.source).folders_name_projects and start not in folders


def is_automation(parts: list[Session], rules: TimeRules) -> bool:
    """Say whether machines drove the session, and nothing in it earns time.

    A subagent never counts as automation: its card names its parent instead. A "headless" prompt, which came through a
    script or SDK, earns time only by its pace, or if the settings count the program that started the session.
    """
    if any(part.delegated for part in parts):
        return False
    if any(any(map(Pace(part, rules).is_persons, part.prompts + part.actions)) for part in parts):
        return False
    return any(
        part.prompts
        or part.actions
        or part.automatic
        or (part.headless and not rules.counts_headless(part.originator))
        for part in parts
    )


def _fingerprint(trace: Trace) -> str:
    """Return a short hash that changes whenever the trace does."""
    state: tuple[object, ...] = (trace.id, trace.size, trace.mtime)
    # A database holds many sessions; a file of its own has a finer mtime than the trace.
    if trace.size:
        try:
            status = os.stat(trace.path)
            state = (trace.id, status.st_size, status.st_mtime_ns)
        except OSError:
            pass
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:16]
