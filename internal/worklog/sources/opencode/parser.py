"""Reduces a session's stored messages, of any generation. docs/sources/opencode.md gives the rules."""

from collections.abc import Iterable
from typing import NamedTuple

from worklog import clock
from worklog.model import Session
from worklog.reading.recorder import Recorder
from worklog.reading.records import table, tables, text, text_blocks
from worklog.reading.request import Depth, Request
from worklog.sources.injected import typed_blocks

Table = dict[str, object]


class Header(NamedTuple):
    id: str
    directory: object
    title: object
    version: object
    parent: object
    forked_from: object
    created: int
    updated: int
    archived: bool
    permissions: object
    revert: object


class Stored(NamedTuple):
    id: str
    role: object
    created: int | None
    data: Table
    parts: list[Table]


_EDITORS = ("edit", "multiedit", "write", "patch", "apply_patch")


def parse(header: Header, messages: Iterable[Stored], request: Request) -> tuple[Session, int]:
    """The session, and how many of its messages have no usable time."""
    session = _describe(header)
    recorder, undated = Recorder(session, request), 0
    undo_from, undone = table(header.revert).get("messageID"), False
    for stored in () if request.depth is Depth.IDENTITY else messages:
        if (at := stored.created) is None:
            undated += stored.role in ("user", "assistant")
            continue
        own, count = at >= header.created, len(session.messages)
        if own:
            recorder.line(at)
        if stored.role == "user":
            _user(recorder, at, stored, own)
        elif stored.role == "assistant" and stored.data.get("summary") is not True:
            _assistant(recorder, at, stored, own)
        elif own and stored.role == "shell":
            recorder.end_turn()
        # An undo is only marked until the next prompt, which deletes its messages.
        undone = undone or stored.id == undo_from
        for message in session.messages[count:]:
            message.undone = undone
        if request.depth is Depth.SUMMARY and session.has_messages:
            break
    recorder.finish()
    return session, undated


def _describe(header: Header) -> Session:
    session = Session("opencode", header.id, created=header.created, archived=header.archived)
    session.cwd, session.title = text(header.directory), text(header.title)
    session.cli_version = text(header.version)
    session.parent, session.forked_from = text(header.parent), text(header.forked_from)
    session.delegated = bool(session.parent)
    # `opencode run` forbids the agent to ask questions, as nobody is there to answer.
    rules = [(rule.get("permission"), rule.get("action")) for rule in tables(header.permissions)]
    session.headless = ("question", "deny") in rules and not session.delegated
    session.originator = "run" if session.headless else ""
    session.entry_point = "subagent" if session.delegated else session.originator or "cli"
    return session


def _user(recorder: Recorder, at: int, stored: Stored, own: bool) -> None:
    typed_parts = [part for part in stored.parts if part.get("synthetic") is not True]
    said = typed_blocks(text_blocks(stored.data.get("text")) + text_blocks(typed_parts))
    if said or stored.data.get("files"):
        recorder.prompt(at, said, inherited=not own)
    elif own and not any(part.get("auto") is True for part in stored.parts):
        # A shell line or a manual compaction: the person is back, and the last prompt's turn is over.
        recorder.end_turn()


def _assistant(recorder: Recorder, at: int, stored: Stored, own: bool) -> None:
    if own:
        _at_work(recorder, at, stored)
    if texts := text_blocks(stored.parts):
        recorder.reply(at, "\n\n".join(texts), inherited=not own)


def _at_work(recorder: Recorder, at: int, stored: Stored) -> None:
    data = stored.data
    completed = max(at, clock.from_epoch(table(data.get("time")).get("completed")) or at)
    recorder.work(at, completed)
    recorder.line(completed)
    recorder.label(recorder.session.models, at, data.get("modelID") or table(data.get("model")).get("id"))
    for part in stored.parts:
        for path in _changed(part):
            recorder.file(at, path)


def _changed(part: Table) -> list[str]:
    state = table(part.get("state"))
    paths: object = part.get("files") if part.get("type") == "patch" else None
    if (part.get("tool") or part.get("name")) in _EDITORS and state.get("status") == "completed":
        given = table(state.get("input"))
        patched = [entry.get("filePath") for entry in tables(table(state.get("metadata")).get("files"))]
        paths = [given.get("filePath") or given.get("path"), *patched]
    return [path for path in paths if text(path)] if isinstance(paths, list) else []
