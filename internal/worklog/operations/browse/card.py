"""What `sessions`, `show` and `watch` all say about a session."""

import hashlib
import os

from worklog.model.rules import TimeRules
from worklog.model.session import Session
from worklog.publish import sessions as published
from worklog.publish.gate import Gate
from worklog.results.sessions import Card
from worklog.sources.agents.agent import Trace


def card(
    session: Session, trace: Trace, gate: Gate, *, updated: int, discovery: str, automation: bool
) -> Card:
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
    """Whether machines drove it, and nothing in it earns time. A subagent is told by its parent instead."""
    if any(part.delegated for part in parts):
        return False
    by_person = [(each, part) for part in parts for each in part.prompts + part.actions]
    if any(not each.headless or rules.counts_headless(part.originator) for each, part in by_person):
        return False
    return bool(by_person) or any(
        part.automatic or (part.headless and not rules.counts_headless(part.originator)) for part in parts
    )


def _fingerprint(trace: Trace) -> str:
    state: tuple[object, ...] = (trace.id, trace.size, trace.mtime)
    # A database holds many sessions; a file of its own has a finer mtime than the trace.
    if trace.size:
        try:
            status = os.stat(trace.path)
            state = (trace.id, status.st_size, status.st_mtime_ns)
        except OSError:
            pass
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:16]
