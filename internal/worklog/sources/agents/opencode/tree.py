"""Reads the first generation of store: one JSON file per session, message and part."""

import os
from collections.abc import Iterator
from pathlib import Path

from worklog.core import clock
from worklog.core.errors import reason
from worklog.core.files import file_revision
from worklog.core.notices import Notice, notice
from worklog.sources.agents.opencode.records import Header, StoredMessage, Table
from worklog.sources.reading.documents import read_document
from worklog.sources.reading.records import table, text


def _storage(session_file: str) -> Path:
    return Path(session_file).parents[2]


def _documents(folder: Path) -> list[Path]:
    """Return a folder's JSON files in order of creation, which their ids follow."""
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(".json")]
    except FileNotFoundError:
        return []


def _message_folder(session_file: str) -> Path:
    return _storage(session_file) / "message" / Path(session_file).stem


def last_written(session_file: str, mtime: int) -> int:
    """Return when the session's file or its folder of messages last changed, given the file's mtime."""
    messages = file_revision(str(_message_folder(session_file)))
    return max(mtime, messages[2] // 1_000_000 if messages else 0)


def read_header(session_file: str) -> Header:
    """Read the session's file. Raises OSError."""
    data = read_document(session_file)
    times = table(data.get("time"))
    created = clock.from_epoch(times.get("created")) or 0
    return Header(
        id=Path(session_file).stem,
        directory=data.get("directory"),
        title=data.get("title"),
        version=data.get("version"),
        parent=data.get("parentID"),
        forked_from=None,
        created=created,
        updated=clock.from_epoch(times.get("updated")) or created,
        archived=bool(times.get("archived")),
        permissions=data.get("permission"),
        revert=data.get("revert"),
    )


def read_messages(session_file: str, start: int, end: int, notices: list[Notice]) -> Iterator[StoredMessage]:
    """Yield the session's messages between these times, and undated ones, in order.

    A notice is added to `notices` for each file that cannot be read.
    """

    def readable(folder: Path) -> Iterator[tuple[str, Table]]:
        problems: list[tuple[Path, OSError]] = []
        try:
            files = _documents(folder)
        except OSError as error:
            files, problems = [], [(folder, error)]
        for file in files:
            try:
                yield file.stem, read_document(file)
            except OSError as error:
                problems.append((file, error))
        for path, problem in problems:
            notices.append(
                notice("opencode", "file_skipped", f"{path.name} could not be read: {reason(problem)}")
            )

    dated = [
        (clock.from_epoch(table(data.get("time")).get("created")), name, data)
        for name, data in readable(_message_folder(session_file))
    ]
    for created, name, data in sorted(dated, key=lambda message: (message[0] or 0, message[1])):
        if created is None or start <= created < end:
            parts = [part for _, part in readable(_storage(session_file) / "part" / name)]
            yield StoredMessage(id=name, role=text(data.get("role")), created=created, data=data, parts=parts)


def revision(session_file: str) -> list[tuple[int, ...]]:
    """Return a value that changes when the session does.

    A reply's parts are rewritten in place as it streams, so the latest messages' files are watched too.
    """
    folder, parts = _message_folder(session_file), _storage(session_file) / "part"
    watched = [Path(session_file), folder]
    try:
        files = _documents(folder)
        watched += [parts / file.stem for file in files]
        for file in files[-4:]:
            watched += [file, *_documents(parts / file.stem)]
    except OSError:
        pass  # reading gives the reason
    return [file_revision(str(path)) for path in watched]
