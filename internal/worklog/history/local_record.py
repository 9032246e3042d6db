"""This machine's record of the ledger folders that it has saved to. It is kept outside the ledger.

It tells a drive that is not mounted from a first save and a renamed machine from another one, and shows a lost bill.
"""

from datetime import datetime
from pathlib import Path

import msgspec

from worklog.core import clock, files, paths
from worklog.core.errors import RunError, reason
from worklog.sources.reading.lines import open_regular


class _Record(msgspec.Struct):
    """The contents of the record's file. Its keys are machines' folders in a ledger."""

    version: int = 1
    saved: dict[str, datetime] = {}  # the last save, by folder
    bills: dict[str, list[str]] = {}  # the names of the bills closed, by folder


def _path() -> Path:
    return files.state_dir() / "ledger.json"


def _load() -> _Record:
    """Read the record. One that is missing or damaged is empty."""
    try:
        with open_regular(_path()) as file:
            return msgspec.json.decode(file.readall(), type=_Record)
    except (OSError, ValueError, RecursionError):
        return _Record()  # the next save writes it anew


def _key(folder: Path) -> str:
    """Spell a folder in ASCII with escapes, as JSON cannot hold every name that a folder can have."""
    return ascii(str(folder))[1:-1]


def last_saves(root: Path, names: list[str]) -> dict[str, int]:
    """Map those of the names under which this machine has saved in the ledger at `root` to its last save there."""
    saved = _load().saved
    times = {name: saved.get(_key(root / name)) for name in names}
    return {name: clock.instant(at) for name, at in times.items() if at and at.tzinfo}


def has_saved_in(root: Path) -> bool:
    """Tell whether this machine has saved in the ledger at `root`, under any name."""
    prefix = _key(root / "_")[:-1]  # the root, ending in one separator
    return any(folder.startswith(prefix) for folder in _load().saved)


def bills_closed(folder: Path) -> list[str]:
    """Return the names of the bills that this machine has closed in its folder of a ledger."""
    return _load().bills.get(_key(folder), [])


def record_save(folder: Path, at: int, bill: str = "") -> None:
    """Record that this machine has saved to its folder of a ledger, and the name of any bill that it closed."""
    record = _load()
    record.saved[_key(folder)] = clock.moment(at)
    if bill:
        record.bills.setdefault(_key(folder), []).append(bill)
    try:
        files.replace_file(_path(), msgspec.json.format(msgspec.json.encode(record)) + b"\n")
    except OSError as error:
        raise RunError(f"cannot write {paths.short(_path())}: {reason(error)}") from None
