"""Lists of sessions and their conversations, for people."""

import re
from datetime import tzinfo
from typing import Any

from worklog import clock, files
from worklog.browse.card import Card
from worklog.browse.conversation import Said
from worklog.render.markdown import escape
from worklog.render.terminal import Terminal, table, wrap
from worklog.timeline import paths


def _time(stamp: str, zone: tzinfo) -> str:
    return f"{clock.moment(clock.from_iso(stamp) or 0, zone):%Y-%m-%d %H:%M}"


def sessions_table(cards: list[Card], zone: tzinfo, terminal: Terminal) -> str:
    if not cards:
        return "No sessions. `worklog sources` shows where worklog looks.\n"
    rows = [
        (
            card["id"][-8:],
            _time(card["updated_at"], zone),
            card["source"],
            paths.portable(card["cwd"]).rpartition("/")[2],
            ("↳ " if card["parent"] else "") + card["title"] + (" (archived)" if card["archived"] else ""),
        )
        for card in cards
    ]
    top, *lines = table(
        [("ID", "Last active", "Source", "Folder", "Title"), *rows], terminal.width, flexible=(3, 4)
    )
    return "\n".join([terminal.bold(top), *lines]) + "\n"


def _facts(card: Card) -> str:
    parent = f"subagent of {card['parent']}" if card["parent"] else ""
    return " · ".join(filter(None, (card["source"], card["id"], files.short(card["cwd"]), parent)))


def _speaker(said: Said, zone: tzinfo) -> tuple[str, str]:
    marks = [
        said.get("phase", "").replace("_", " "),
        *(mark for mark in ("inherited", "undone") if mark in said),
    ]
    return said["role"].capitalize(), " · ".join(filter(None, (_time(said["time"], zone), *marks)))


def _messages_text(messages: list[Said], zone: tzinfo, terminal: Terminal, prefix: str = "") -> str:
    text = ""
    for said in messages:
        name, facts = _speaker(said, zone)
        name = terminal.accent(prefix + name) if said["role"] == "user" else terminal.bold(prefix + name)
        # Indented, so that no message can pass for another's heading; not wrapped, so that code stays whole.
        body = "\n".join(
            f"  {line}".rstrip() for line in (said["text"] or "(no text)").strip("\n").split("\n")
        )
        text += f"\n{name} {terminal.dim(facts)}\n{body}\n"
    return text


def conversation_text(card: Card, messages: list[Said], zone: tzinfo, terminal: Terminal) -> str:
    heading = [
        *map(terminal.bold, wrap(card["title"], terminal.width)),
        *map(terminal.dim, wrap(_facts(card), terminal.width)),
    ]
    return "\n".join(heading) + "\n" + (_messages_text(messages, zone, terminal) or "\nNo messages.\n")


def conversation_markdown(card: Card, messages: list[Said], zone: tzinfo) -> str:
    parts = [f"# {escape(card['title'])}", escape(_facts(card))]
    for said in messages:
        name, facts = _speaker(said, zone)
        # Fenced, so that the text stays as it was written and no markup in it takes effect.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", said["text"]))])
        parts += [f"## {name} · {escape(facts)}", f"{fence}text\n{said['text'].rstrip()}\n{fence}"]
    return "\n\n".join(parts) + "\n"


class WatchText:
    """A stream of changes as a transcript that prints no message twice, unless history is rewritten."""

    def __init__(self, zone: tzinfo, terminal: Terminal) -> None:
        self._zone, self._terminal = zone, terminal
        self._top = ""
        self._printed: dict[str, int] = {}

    def __call__(self, change: dict[str, Any]) -> str:
        if change["type"] == "watch_error":
            return "\n" + self._terminal.alert(f"! {change['message']}") + "\n"
        if change["type"] == "messages_appended":
            return self._append(change["session_id"], change["messages"])
        session, text = change["session"], ""
        if change["reason"] != "source_changed":
            self._top, self._printed = session["id"], {session["id"]: len(session["messages"])}
            rewritten = "\n" + self._terminal.alert("History was rewritten. It now reads:") + "\n\n"
            text = rewritten * (change["reason"] != "initial")
            text += conversation_text(session, session["messages"], self._zone, self._terminal)
        for member in (session, *session["subagents"]):
            text += self._append(member["id"], member["messages"][self._printed.get(member["id"], 0) :])
        return text

    def _append(self, member: str, messages: list[Said]) -> str:
        self._printed[member] = self._printed.get(member, 0) + len(messages)
        prefix = "" if member == self._top else f"↳ {member[-8:]} "
        return _messages_text(messages, self._zone, self._terminal, prefix)
