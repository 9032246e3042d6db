"""Lists of sessions, their conversations, and the changes that `watch` reports."""

import re
from datetime import tzinfo

from msgspec.structs import asdict

from worklog.core import clock, paths
from worklog.core.notices import Notice
from worklog.render import words
from worklog.render.json import SCHEMA, document, json_line, notice_json
from worklog.render.markdown import escape
from worklog.render.terminal import Terminal, table, wrap
from worklog.results.sessions import (
    Appended,
    MemberNumber,
    SessionCard,
    Transcript,
    TranscriptMessage,
    WatchError,
    WatchUpdate,
    stand_in_title,
)


def _local_time(iso_time: str, zone: tzinfo) -> str:
    return f"{clock.moment(clock.from_iso(iso_time) or 0, zone):%Y-%m-%d %H:%M}"


def sessions_json(cards: list[SessionCard], notices: list[Notice]) -> str:
    return document({"schema": SCHEMA, "sessions": cards, "warnings": list(map(notice_json, notices))})


def sessions_table(cards: list[SessionCard], zone: tzinfo, terminal: Terminal) -> str:
    if not cards:
        return "No sessions. `worklog sources` shows where worklog looks.\n"
    rows = [
        (
            words.short_id(card.id),
            _local_time(card.updated_at, zone),
            card.source,
            paths.portable(card.cwd).rpartition("/")[2],
            _marked_title(card),
        )
        for card in cards
    ]
    heading_line, *lines = table(
        [("ID", "Last active", "Source", "Folder", "Title"), *rows], terminal.width, flexible=(3, 4)
    )
    return "\n".join([terminal.bold(heading_line), *lines]) + "\n"


def _marked_title(card: SessionCard) -> str:
    """Return the title after marks such as "(archived)", which a long title then cannot push out."""
    is_unnamed = card.title == stand_in_title(card.source, card.id)  # that title would be a second id
    marks = (("↳", card.parent), ("(automation)", card.automation), ("(archived)", card.archived))
    title = card.title
    if is_unnamed:
        title = "" if card.automation else "(unnamed)"
    return " ".join([*(mark for mark, applies in marks if applies), title])


def _subtitle(card: SessionCard) -> str:
    """Return the line under a conversation's title: its source, id, folder and parent."""
    parent = f"subagent of {card.parent}" if card.parent else ""
    return " · ".join(filter(None, (card.source, card.id, paths.short(card.cwd), parent)))


def _message_heading(message: TranscriptMessage, zone: tzinfo) -> tuple[str, str]:
    """Return who wrote the message, and a line with its time and marks."""
    facts = (
        _local_time(message.time, zone),
        message.phase.replace("_", " "),
        "automatic" if message.automatic else "",
        "action" if message.action else "",
        "inherited" if message.inherited else "",
        "undone" if message.undone else "",
    )
    return message.role.capitalize(), " · ".join(filter(None, facts))


def _messages_text(
    messages: list[TranscriptMessage], zone: tzinfo, terminal: Terminal, prefix: str = ""
) -> str:
    text = ""
    for message in messages:
        name, facts = _message_heading(message, zone)
        name = terminal.accent(prefix + name) if message.role == "user" else terminal.bold(prefix + name)
        # Indented, so that no message can pass for another's heading; not wrapped, so that code stays whole.
        body = "\n".join(
            f"  {line}".rstrip() for line in (message.text or "(no text)").strip("\n").split("\n")
        )
        text += f"\n{name} {terminal.dim(facts)}\n{body}\n"
    return text


def conversation_text(transcript: Transcript, zone: tzinfo, terminal: Terminal) -> str:
    heading = [
        *map(terminal.bold, wrap(transcript.card.title, terminal.width)),
        *map(terminal.dim, wrap(_subtitle(transcript.card), terminal.width)),
    ]
    return (
        "\n".join(heading)
        + "\n"
        + (_messages_text(transcript.messages, zone, terminal) or "\nNo messages.\n")
    )


def conversation_markdown(transcript: Transcript, zone: tzinfo) -> str:
    parts = [f"# {escape(transcript.card.title)}", escape(_subtitle(transcript.card))]
    for message in transcript.messages:
        name, facts = _message_heading(message, zone)
        # Fenced, so that the text stays as it was written and no markup in it takes effect.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", message.text))])
        parts += [f"## {name} · {escape(facts)}", f"{fence}text\n{message.text.rstrip()}\n{fence}"]
    return "\n\n".join(parts) + "\n"


def conversation_json(transcript: Transcript) -> str:
    return document({"session": transcript.card, "messages": transcript.messages})


class WatchJson:
    """Renders each change as a numbered line of JSON. It holds the last number."""

    def __init__(self) -> None:
        self._sequence = 0

    def __call__(self, change: WatchUpdate) -> str:
        fields: dict[str, object]
        if isinstance(change, WatchError):
            kind, fields = "watch_error", {"message": change.message, "recoverable": True}
        elif isinstance(change, Appended):
            kind, fields = "messages_appended", {"session_id": change.session_id, "messages": change.messages}
        else:
            session, *subagents = (
                asdict(transcript.card) | {"messages": transcript.messages}
                for transcript in change.members.values()
            )
            kind, fields = (
                "session_snapshot",
                {"reason": change.reason, "session": session | {"subagents": subagents}},
            )
        self._sequence += 1
        return json_line({"type": kind, "sequence": self._sequence, **fields})


class WatchText:
    """Renders changes as a growing transcript.

    It counts the messages printed for each member, so that none is printed twice unless history is rewritten.
    """

    def __init__(self, zone: tzinfo, terminal: Terminal) -> None:
        self._zone, self._terminal = zone, terminal
        self._printed: dict[MemberNumber, int] = {}

    def __call__(self, change: WatchUpdate) -> str:
        if isinstance(change, WatchError):
            return "\n" + self._terminal.alert(f"! {change.message}") + "\n"
        if isinstance(change, Appended):
            return self._append(change.member, change.session_id, change.messages)
        text = ""
        if change.reason == "history_rewritten":
            text = "\n" + self._terminal.alert("History was rewritten. It now reads:") + "\n\n"
        if change.reason != "source_changed":
            self._printed = {0: len(change.members[0].messages)}
            text += conversation_text(change.members[0], self._zone, self._terminal)
        for member, transcript in change.members.items():
            text += self._append(
                member, transcript.card.id, transcript.messages[self._printed.get(member, 0) :]
            )
        return text

    def _append(self, member: MemberNumber, id: str, messages: list[TranscriptMessage]) -> str:
        """Render a member's new messages, and count them as printed. A subagent's are marked with its id."""
        self._printed[member] = self._printed.get(member, 0) + len(messages)
        return _messages_text(
            messages, self._zone, self._terminal, f"↳ {words.short_id(id)} " if member else ""
        )
