"""Thread names, from session_index.jsonl."""

from pathlib import Path

from msgspec import Struct

from worklog.core.errors import reason
from worklog.core.notices import Level, Notice, notice
from worklog.sources.reading.lines import Lines
from worklog.sources.reading.records import Decoder

MAX_LINES = 1_000_000


class _Naming(Struct, gc=False):
    id: object = None
    thread_name: object = None


_decode = Decoder(_Naming)


def thread_names(index: Path, wanted: set[str]) -> tuple[dict[str, str], list[Notice]]:
    """The last name that each wanted thread was given."""
    names: dict[str, str] = {}

    def take(line: bytes) -> None:
        try:
            naming = _decode(line) if line else None
        except RecursionError:
            return
        if (
            naming
            and isinstance(naming.id, str)
            and naming.id in wanted
            and isinstance(naming.thread_name, str)
        ):
            names[naming.id] = naming.thread_name

    def report(problem: str, level: Level = "warning") -> tuple[dict[str, str], list[Notice]]:
        return names, [notice("codex", "index_unreadable", f"{index.name} {problem}", level)]

    room = MAX_LINES
    try:
        with Lines(str(index)) as lines:
            for buffer, end in lines.runs():
                run = bytes(buffer[: end - 1]).split(b"\n")
                for line in run[:room]:
                    take(line)
                if (room := room - len(run)) < 0:
                    break
            if room < 0 or (room == 0 and lines.unfinished):
                return report(f"has over {MAX_LINES:,} lines; later names were not read")
            take(lines.unfinished)
    except (FileNotFoundError, NotADirectoryError):
        return report("does not exist, so threads have no names", "info")
    except OSError as error:
        return report(f"could not be read: {reason(error)}")
    return names, []
