"""What worklog remembers of the job, in two files of its state folder. A lost or damaged file is no error."""

from contextlib import suppress
from datetime import time
from typing import TypeVar

import msgspec
from msgspec import Struct

from worklog.core import files, paths
from worklog.core.errors import RunError, reason
from worklog.core.stored import Instant


class Installed(Struct, frozen=True, kw_only=True):
    """The job as it was last installed."""

    scheduler: str
    program: str
    command: list[str]
    at: time
    since: Instant


class LastRun(Struct, frozen=True, kw_only=True):
    command: list[str]
    started: Instant
    exit_code: int
    error: str  # one masked line


Record = TypeVar("Record", Installed, LastRun)
_NAMES = {Installed: "schedule.json", LastRun: "schedule-run.json"}


def load(kind: type[Record]) -> Record | None:
    try:
        return msgspec.json.decode((files.state_dir() / _NAMES[kind]).read_bytes(), type=kind)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError):
        return None


def store(record: Installed | LastRun) -> None:
    folder = files.state_dir()
    try:
        files.make_private_folder(folder)
        files.replace_file(folder / _NAMES[type(record)], msgspec.json.encode(record) + b"\n")
    except OSError as error:
        raise RunError(f"cannot write in {paths.short(folder)}: {reason(error)}") from None


def forget() -> None:
    for name in _NAMES.values():
        with suppress(OSError):
            (files.state_dir() / name).unlink()
