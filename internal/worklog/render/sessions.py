"""Lists of sessions, their conversations, and the changes that `watch` reports."""

import re
from datetime import tzinfo

from msgspec.structs import asdict

from worklog.core import clock, paths
from worklog.core.notices import Notice
from worklog.render import words
from worklog.render.json import SCHEMA, document, line, notice_json
from worklog.render.markdown import escape
from worklog.render.terminal import Terminal, table, wrap
from worklog.results.sessions import Appended, Card, Change, Member, Said, Transcript, Trouble, stand_in_title


def _time(stamp: str, zone: tzinfo) -> str:
    return f"{clock.moment(clock.from_iso(stamp) or 0, zone):%Y-%m-%d %H:%M}"


def sessions_json(cards: list[Card], notices: list[Notice]) -> str:
    return document({"schema": SCHEMA, "sessions": cards, "warnings": list(map(notice_json, notices))})


def sessions_table(cards: list[Card], zone: tzinfo, terminal: Terminal) -> str:
    if not cards:
        return "No sessions. `worklog sources` shows where worklog looks.\n"
    rows = [
        (
            words.short_id(card.id),
            _time(card.updated_at, zone),
            card.source,
            paths.portable(card.cwd).rpartition("/")[2],
            _title(card),
        )
        for card in cards
    ]
    top, *lines = table(
        [("ID", "Last active", "Source", "Folder", "Title"), *rows], terminal.width, flexible=(3, 4)
    )
    return "\n".join([terminal.bold(top), *lines]) + "\n"


def _title(card: Card) -> str:
    """Marks come first, where a long title cannot push them out."""
    is_unnamed = card.title == stand_in_title(card.source, card.id)  # which would be a second id
    marks = (("↳", card.parent), ("(automation)", card.automation), ("(archived)", card.archived))
    title = card.title if not is_unnamed else "" if card.automation else "(unnamed)"
    return " ".join([*(mark for mark, applies in marks if applies), title])


def _facts(card: Card) -> str:
    parent = f"subagent of {card.parent}" if card.parent else ""
    return " · ".join(filter(None, (card.source, card.id, paths.short(card.cwd), parent)))


def _speaker(said: Said, zone: tzinfo) -> tuple[str, str]:
    facts = (
        _time(said.time, zone),
        said.phase.replace("_", " "),
        "automatic" if said.automatic else "",
        "action" if said.action else "",
        "inherited" if said.inherited else "",
        "undone" if said.undone else "",
    )
    return said.role.capitalize(), " · ".join(filter(None, facts))


def _messages_text(messages: list[Said], zone: tzinfo, terminal: Terminal, prefix: str = "") -> str:
    text = ""
    for said in messages:
        name, facts = _speaker(said, zone)
        name = terminal.accent(prefix + name) if said.role == "user" else terminal.bold(prefix + name)
        # Indented, so that no message can pass for another's heading; not wrapped, so that code stays whole.
        body = "\n".join(f"  {line}".rstrip() for line in (said.text or "(no text)").strip("\n").split("\n"))
        text += f"\n{name} {terminal.dim(facts)}\n{body}\n"
    return text


def conversation_text(transcript: Transcript, zone: tzinfo, terminal: Terminal) -> str:
    heading = [
        *map(terminal.bold, wrap(transcript.card.title, terminal.width)),
        *map(terminal.dim, wrap(_facts(transcript.card), terminal.width)),
    ]
    return (
        "\n".join(heading)
        + "\n"
        + (_messages_text(transcript.messages, zone, terminal) or "\nNo messages.\n")
    )


def conversation_markdown(transcript: Transcript, zone: tzinfo) -> str:
    parts = [f"# {escape(transcript.card.title)}", escape(_facts(transcript.card))]
    for said in transcript.messages:
        name, facts = _speaker(said, zone)
        # Fenced, so that the text stays as it was written and no markup in it takes effect.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", said.text))])
        parts += [f"## {name} · {escape(facts)}", f"{fence}text\n{said.text.rstrip()}\n{fence}"]
    return "\n\n".join(parts) + "\n"


def conversation_json(transcript: Transcript) -> str:
    return document({"session": transcript.card, "messages": transcript.messages})


class WatchJson:
    """A stream of changes as numbered lines."""

    def __init__(self) -> None:
        self._sequence = 0

    def __call__(self, change: Change) -> str:
        fields: dict[str, object]
        if isinstance(change, Trouble):
            kind, fields = "watch_error", {"message": change.message, "recoverable": True}
        elif isinstance(change, Appended):
            kind, fields = "messages_appended", {"session_id": change.session_id, "messages": change.messages}
        else:
            top, *subagents = (
                asdict(each.card) | {"messages": each.messages} for each in change.members.values()
            )
            kind, fields = (
                "session_snapshot",
                {"reason": change.reason, "session": top | {"subagents": subagents}},
            )
        self._sequence += 1
        return line({"type": kind, "sequence": self._sequence, **fields})


class WatchText:
    """A stream of changes as a transcript that prints no message twice, unless history is rewritten."""

    def __init__(self, zone: tzinfo, terminal: Terminal) -> None:
        self._zone, self._terminal = zone, terminal
        self._printed: dict[Member, int] = {}

    def __call__(self, change: Change) -> str:
        if isinstance(change, Trouble):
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

    def _append(self, member: Member, id: str, messages: list[Said]) -> str:
        self._printed[member] = self._printed.get(member, 0) + len(messages)
        return _messages_text(
            messages, self._zone, self._terminal, f"↳ {words.short_id(id)} " if member else ""
        )
