"""Reduces a session's stored messages, of any generation. docs/sources/opencode.md gives the rules."""

from collections.abc import Iterable, Iterator

from worklog.core import clock
from worklog.model.session import Session
from worklog.sources.agents.injected import typed_blocks
from worklog.sources.agents.opencode.records import Header, Stored, Table
from worklog.sources.reading.recorder import Author, Recorder
from worklog.sources.reading.records import table, tables, text, text_blocks
from worklog.sources.reading.request import Depth, Request

_EDITORS = ("edit", "multiedit", "write", "patch", "apply_patch")
_DISMISSED = "user dismissed this question"
_SHELL_LINE = "The following tool was executed by the user"


def parse(header: Header, messages: Iterable[Stored], request: Request) -> tuple[Session, int]:
    """The session, and how many of its messages have no usable time."""
    session = _describe(header)
    recorder, undated = Recorder(session, request), 0
    undo_from, undone = table(header.revert).get("messageID"), False
    is_busy = False  # the agent has yet to answer, or has called a tool
    for stored in () if request.depth is Depth.IDENTITY else messages:
        if (at := stored.created) is None:
            undated += stored.role in ("user", "assistant")
            continue
        own, count = at >= header.created, len(session.messages)
        if own:
            recorder.line(at)
        if stored.role == "user":
            is_busy = _user(recorder, at, stored, own=own, is_busy=is_busy)
        elif stored.role == "assistant" and stored.data.get("summary") is not True:
            _assistant(recorder, at, stored, own)
            is_busy = stored.data.get("finish") == "tool-calls"
        elif own and stored.role == "shell":
            _shell_line(recorder, at)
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


def _user(recorder: Recorder, at: int, stored: Stored, *, own: bool, is_busy: bool) -> bool:
    """Whether the agent is busy afterwards."""
    if (said := _typed(stored)) is not None:
        recorder.prompt(at, said, inherited=not own)
        return True
    written = "\n\n".join(text_blocks(stored.parts))
    if any(part.get("auto") is True for part in stored.parts):
        return True  # a compaction in mid-turn
    if written and not written.startswith(_SHELL_LINE):
        recorder.prompt(at, written, author=Author.MACHINE, inherited=not own, steering=is_busy)
        return is_busy
    if own and written:
        _shell_line(recorder, at)
    elif own:
        recorder.end_turn()  # a compaction that the person asked for
    return False


def _typed(stored: Stored) -> str | None:
    """None if the person wrote none of it. The program's parts are `synthetic`, and a plugin's notices `ignored`."""
    parts = [
        part for part in stored.parts if part.get("synthetic") is not True and part.get("ignored") is not True
    ]
    if (said := typed_blocks(text_blocks(stored.data.get("text")) + text_blocks(parts))) is not None:
        return said
    for part in parts:
        if part.get("type") == "subtask":
            return f"/{command}" if (command := text(part.get("command"))) else text(part.get("description"))
    return "" if stored.data.get("files") or any(part.get("type") == "file" for part in parts) else None


def _shell_line(recorder: Recorder, at: int) -> None:
    recorder.end_turn()
    recorder.instant(at)


def _assistant(recorder: Recorder, at: int, stored: Stored, own: bool) -> None:
    if own:
        _at_work(recorder, at, stored)
    if texts := text_blocks(stored.parts):
        recorder.reply(at, "\n\n".join(texts), inherited=not own)


def _at_work(recorder: Recorder, at: int, stored: Stored) -> None:
    data = stored.data
    completed = max(at, clock.from_epoch(table(data.get("time")).get("completed")) or at)
    resumed = at
    for asked, answered in _answers(stored.parts):
        recorder.work(resumed, asked)
        recorder.answer(resumed := answered)
    recorder.work(resumed, completed)
    error = table(data.get("error"))
    if error.get("name") == "MessageAbortedError" or error.get("type") == "aborted":
        recorder.instant(completed)
    recorder.line(completed)
    recorder.label(recorder.session.models, at, data.get("modelID") or table(data.get("model")).get("id"))
    for part in stored.parts:
        for path in _changed(part):
            recorder.file(at, path)


def _answers(parts: list[Table]) -> Iterator[tuple[int, int]]:
    """When each question was asked, and when the person answered or dismissed it."""
    for part in parts:
        state = table(part.get("state"))
        if part.get("tool") == "question" and (
            table(state.get("metadata")).get("answers") or _DISMISSED in text(state.get("error"))
        ):
            asked, answered = (
                clock.from_epoch(table(state.get("time")).get(end)) for end in ("start", "end")
            )
            if asked and answered and asked <= answered:
                yield asked, answered


def _changed(part: Table) -> list[str]:
    state = table(part.get("state"))
    paths: object = part.get("files") if part.get("type") == "patch" else None
    if (part.get("tool") or part.get("name")) in _EDITORS and state.get("status") == "completed":
        given = table(state.get("input"))
        patched = [entry.get("filePath") for entry in tables(table(state.get("metadata")).get("files"))]
        paths = [given.get("filePath") or given.get("path"), *patched]
    return [path for path in paths if text(path)] if isinstance(paths, list) else []
