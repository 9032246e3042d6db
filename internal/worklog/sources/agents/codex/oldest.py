"""The oldest rollouts, whose lines have no envelope. Only the header has a time, and all lines take it."""

import re
from datetime import tzinfo

from worklog.model.session import Session
from worklog.sources.agents.codex import names
from worklog.sources.agents.codex.dialogue import Dialogue
from worklog.sources.agents.codex.identity import describe
from worklog.sources.agents.codex.lines import Item, Line, Payload
from worklog.sources.agents.codex.patches import Patches
from worklog.sources.agents.injected import typed
from worklog.sources.reading.records import text_blocks

BODY_TYPES = ("message", "function_call_output")


def is_header(line: Line) -> bool:
    return line.type is None and isinstance(line.id, str)


def take_header(session: Session, header: Line, zone: tzinfo) -> None:
    describe(session, Payload(id=header.id, git=header.git))
    session.created = names.wall_time(header.timestamp, zone) or 0


def take_body(session: Session, line: Line, dialogue: Dialogue, patches: Patches) -> None:
    if line.role == "assistant":
        dialogue.assistant(session.created, Item(content=line.content))
    elif line.role == "user":
        session.cwd = session.cwd or _directory(line)
        dialogue.user(session.created, Item(content=line.content))
    else:
        patches.tool_output(session.created, line.output)


def _directory(line: Line) -> str:
    """From the context that was injected before the first prompt."""
    injected = (block for block in text_blocks(line.content) if typed(block) is None)
    return next((tag[1] for block in injected if (tag := re.search(r"<cwd>([^<]+)</cwd>", block))), "")
