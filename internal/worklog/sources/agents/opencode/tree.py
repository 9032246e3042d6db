"""The first generation of store: one JSON file per session, message and part."""

import os
from collections.abc import Iterator
from pathlib import Path

from worklog.core import clock
from worklog.core.errors import reason
from worklog.core.notices import Notice, notice
from worklog.sources.agents.opencode.records import Header, Stored, Table
from worklog.sources.reading.documents import read_document
from worklog.sources.reading.follow import file_stamp
from worklog.sources.reading.records import table, text


def _storage(session_file: str) -> Path:
    return Path(session_file).parents[2]


def _documents(folder: Path) -> list[Path]:
    """In order of creation, which their ids follow."""
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(".json")]
    except FileNotFoundError:
        return []


def _message_folder(session_file: str) -> Path:
    return _storage(session_file) / "message" / Path(session_file).stem


def last_written(session_file: str, mtime: int) -> int:
    messages = file_stamp(str(_message_folder(session_file)))
    return max(mtime, messages[2] // 1_000_000 if messages else 0)


def header(session_file: str) -> Header:
    data = read_document(session_file)
    times = table(data.get("time"))
    created = clock.from_epoch(times.get("created")) or 0
    return Header(
        Path(session_file).stem,
        data.get("directory"),
        data.get("title"),
        data.get("version"),
        data.get("parentID"),
        None,
        created,
        clock.from_epoch(times.get("updated")) or created,
        bool(times.get("archived")),
        data.get("permission"),
        data.get("revert"),
    )


def messages(session_file: str, start: int, end: int, notices: list[Notice]) -> Iterator[Stored]:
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

    found = [
        (clock.from_epoch(table(data.get("time")).get("created")), name, data)
        for name, data in readable(_message_folder(session_file))
    ]
    for created, name, data in sorted(found, key=lambda entry: (entry[0] or 0, entry[1])):
        if created is None or start <= created < end:
            parts = [part for _, part in readable(_storage(session_file) / "part" / name)]
            yield Stored(name, text(data.get("role")), created, data, parts)


def stamp(session_file: str) -> list[tuple[int, ...]]:
    """A reply's parts are rewritten in place as it streams, so the latest messages' files are watched too."""
    folder, parts = _message_folder(session_file), _storage(session_file) / "part"
    watched = [Path(session_file), folder]
    try:
        files = _documents(folder)
        watched += [parts / file.stem for file in files]
        for file in files[-4:]:
            watched += [file, *_documents(parts / file.stem)]
    except OSError:
        pass  # reading gives the reason
    return [file_stamp(str(path)) for path in watched]
