"""Publishes what `sessions`, `show` and `watch` say about a session."""

from worklog.core import clock
from worklog.model.session import Message, Session
from worklog.publish.gate import Gate
from worklog.results.sessions import SessionCard, TranscriptMessage


def card(
    session: Session,
    gate: Gate,
    *,
    path: str,
    fingerprint: str,
    updated: int,
    discovery: str,
    automation: bool,
) -> SessionCard:
    """Return the masked facts about a session. If it has no name, its first prompt with any text is its title."""
    first_prompt = next((prompt.text for prompt in session.prompts if prompt.text), "")
    title, _ = gate.title(session, first_prompt)
    return SessionCard(
        id=gate.line(session.id),
        title=title,
        cwd=gate.line(session.cwd),
        updated_at=clock.iso(updated),
        source=session.source,
        originator=gate.line(session.originator) or None,
        entry_point=gate.line(session.entry_point) or None,
        parent=gate.line(session.parent) or None,
        archived=session.archived,
        automation=automation,
        path=gate.line(path),
        fingerprint=fingerprint,
        discovery=discovery,
    )


def transcript_message(message: Message, gate: Gate) -> TranscriptMessage:
    """Mask one message of a conversation."""
    return TranscriptMessage(
        role=message.role,
        time=clock.iso(message.at),
        text=gate.text(message.text),
        phase=gate.line(message.phase),
        inherited=message.inherited,
        undone=message.undone,
        automatic=message.automatic,
        action=message.action,
    )


def candidate_line(source: str, id: str, session: Session | None, gate: Gate) -> str:
    """Return the masked line that names one of the sessions that an ambiguous id fits."""
    title = gate.phrase(session.title) if session else ""
    return f"{gate.line(id)}  {source}  {title}".rstrip()
