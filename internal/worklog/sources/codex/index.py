"""Thread names, from session_index.jsonl."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from worklog.errors import reason
from worklog.model import Level, Notice, notice
from worklog.reading.lines import Lines
from worklog.reading.records import Decoder

MAX_LINES = 1_000_000


class _Naming(Struct, gc=False):
    id: Any = None
    thread_name: Any = None


_decode = Decoder(_Naming)


def thread_names(index: Path, wanted: set[str], notices: list[Notice]) -> dict[str, str]:
    """The last name that each wanted thread was given."""
    names: dict[str, str] = {}

    def take(line: bytes) -> None:
        try:
            entry = _decode(line) if line else None
        except RecursionError:
            return
        if entry and isinstance(entry.id, str) and entry.id in wanted and isinstance(entry.thread_name, str):
            names[entry.id] = entry.thread_name

    def report(problem: str, level: Level = "warning") -> dict[str, str]:
        notices.append(notice("codex", "index_unreadable", f"{index.name} {problem}", level))
        return names

    room = MAX_LINES
    try:
        with Lines(str(index)) as lines:
            for buffer, end in lines.runs():
                run = bytes(buffer[: end - 1]).split(b"\n")
                for line in run[:room]:
                    take(line)
                if (room := room - len(run)) < 0:
                    break
            if room < bool(lines.unfinished):
                return report(f"has over {MAX_LINES:,} lines; later names were not read")
            take(lines.unfinished)
    except (FileNotFoundError, NotADirectoryError):
        return report("does not exist, so threads have no names", "info")
    except OSError as error:
        return report(f"could not be read: {reason(error)}")
    return names
