"""What `sessions`, `show` and `watch` all say about a session.

A "trace" is where a session, or a part of one, is stored: a file, or rows of a database.
"""

import hashlib
import os

from worklog.model.rules import TimeRules
from worklog.model.session import Session
from worklog.publish import sessions as published
from worklog.publish.gate import Gate
from worklog.results.sessions import SessionCard
from worklog.sources.agents.agent import Trace


def card(
    session: Session, trace: Trace, gate: Gate, *, updated: int, discovery: str, automation: bool
) -> SessionCard:
    """Publish the facts about a session that stand at its head. `trace` is its newest."""
    return published.card(
        session,
        gate,
        path=trace.path,
        fingerprint=_fingerprint(trace),
        updated=updated,
        discovery=discovery,
        automation=automation,
    )


def is_automation(parts: list[Session], rules: TimeRules) -> bool:
    """Say whether machines drove the session, and nothing in it earns time.

    A subagent never counts as automation: its card names its parent instead. A "headless" prompt, which came through a
    script or SDK, earns time only if the settings count the program that started the session (its "originator").
    """
    if any(part.delegated for part in parts):
        return False
    prompts = [(prompt, part) for part in parts for prompt in part.prompts + part.actions]
    if any(not prompt.headless or rules.counts_headless(part.originator) for prompt, part in prompts):
        return False
    return bool(prompts) or any(
        part.automatic or (part.headless and not rules.counts_headless(part.originator)) for part in parts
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
