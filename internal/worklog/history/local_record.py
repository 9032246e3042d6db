"""What this machine remembers of its ledgers, outside them. docs/formats/local-state.md describes the file.

It tells a drive that is not mounted from a first save, and a renamed machine from another one. It also finds a ledger
that has moved, and shows a lost bill.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from worklog.core import clock, files, paths
from worklog.core.errors import RunError, reason
from worklog.sources.reading.lines import open_regular

VERSION = 2
# What this machine has in a ledger's folder: days that no later folder has yet, days that one has, or only bills.
Holds = Literal["days", "copied days", "bills"]


class KeptSessions(Struct, frozen=True):
    """The sessions that an agent will delete, as the last save found them."""

    activity: dict[str, list[int]] = {}  # by agent, the last activity of each
    settings: str = ""  # a fingerprint of the settings that decided how much of them was stored


class LedgerState(Struct, omit_defaults=True):
    """How the saves to one ledger have gone."""

    was_announced: bool = False  # the user has been told what it keeps
    failures: int = 0  # since the last save that worked
    last_failure: str = ""
    kept: KeptSessions = KeptSessions()


class LocalRecord(Struct):
    """The contents of the record's file. Its keys are paths, as `key` spells them."""

    version: int = VERSION
    saved: dict[str, datetime] = {}  # the last save, by this machine's folder in a ledger
    bills: dict[str, list[str]] = {}  # the names of the bills closed, likewise
    roots: dict[str, dict[str, Holds]] = {}  # the ledgers' folders, by settings file; "" is the usual one
    ledgers: dict[str, LedgerState] = {}  # by the ledger's folder

    def last_saves(self, root: Path) -> dict[str, int]:
        """Map the names under which this machine has saved in the ledger at `root` to its last save there."""
        folders = ((path_of(folder), at) for folder, at in self.saved.items() if at.tzinfo)
        return {folder.name: clock.instant(at) for folder, at in folders if folder.parent == root}

    def state(self, root: Path) -> LedgerState:
        return self.ledgers.setdefault(key(root), LedgerState())


def key(path: Path | str) -> str:
    """Spell a path in ASCII with escapes, as JSON cannot hold every name that a folder can have."""
    return ascii(str(path))[1:-1]


def path_of(spelled: str) -> Path:
    """Return the path that `key` has spelled."""
    return Path(spelled.encode().decode("unicode_escape", errors="replace"))


def load() -> LocalRecord:
    """Read the record. One that is missing or damaged is empty, and the next save writes it anew."""
    try:
        return msgspec.json.decode(_read("ledger.json"), type=LocalRecord)
    except (ValueError, RecursionError):
        return LocalRecord()


@contextmanager
def editing() -> Iterator[LocalRecord]:
    """Lend the record, and then store what was changed in it. Raises RunError."""
    with files.locked("ledger record"):
        record = load()
        yield record
        record.version = VERSION
        _write("ledger.json", msgspec.json.encode(record))


def machine_id() -> str:
    """Return the id that tells this machine from others of its name, or "" before its first save."""
    text = _read("machine-id").strip()
    return text.decode() if text.isalnum() else ""


def require_machine_id() -> None:
    """Give this machine an id if it has none. Raises RunError."""
    if not machine_id():
        with files.locked("ledger record"):
            if not machine_id():
                _write("machine-id", os.urandom(16).hex().encode())


def _read(name: str) -> bytes:
    try:
        with open_regular(files.state_dir() / name) as file:
            return file.readall()
    except OSError:
        return b""


def _write(name: str, line: bytes) -> None:
    path = files.state_dir() / name
    try:
        files.replace_file(path, line + b"\n")
    except OSError as error:
        raise RunError(f"cannot write {paths.short(path)}: {reason(error)}") from None
