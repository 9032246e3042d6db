"""What `sessions`, `show` and `watch` all say about a session."""

import hashlib
import os
from typing import Any

from worklog import clock
from worklog.events import title_of
from worklog.masking import Masker
from worklog.model import Session
from worklog.sources.agent import Trace

Card = dict[str, Any]


def card(session: Session, trace: Trace, updated: int, discovery: str, mask: Masker) -> Card:
    prompt = next((prompt.text for prompt in session.prompts if prompt.text), "")

    def optional(value: str) -> str | None:
        return mask.line(value) or None

    return {
        "id": mask.line(session.id),
        "title": title_of(session, prompt, mask)[0],
        "cwd": mask.line(session.cwd),
        "updated_at": clock.iso(updated),
        "source": session.source,
        "originator": optional(session.originator),
        "entry_point": optional(session.entry_point),
        "parent": optional(session.parent),
        "archived": session.archived,
        "path": mask.line(trace.path),
        "fingerprint": _fingerprint(trace),
        "discovery": discovery,
    }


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
