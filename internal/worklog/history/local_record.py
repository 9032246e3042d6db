"""This machine's own note of the ledger folders that it has saved to. It is kept outside them.

It tells a drive that is not mounted from a first save, a renamed machine from another one, and a lost bill.
"""

from datetime import datetime
from pathlib import Path

import msgspec

from worklog.core import clock, files, paths
from worklog.core.errors import RunError, reason
from worklog.sources.reading.lines import open_regular


class _Visits(msgspec.Struct):
    version: int = 1
    saved: dict[str, datetime] = {}  # the last save, by folder
    bills: dict[str, list[str]] = {}  # the names of the bills closed, by folder


def _path() -> Path:
    return files.state_dir() / "ledger.json"


def _load() -> _Visits:
    try:
        with open_regular(_path()) as file:
            return msgspec.json.decode(file.readall(), type=_Visits)
    except (OSError, ValueError, RecursionError):
        return _Visits()  # the next save writes it anew


def _key(folder: Path) -> str:
    return ascii(str(folder))[1:-1]  # JSON cannot hold every name that a folder can have


def names_used(root: Path, names: list[str]) -> dict[str, int]:
    """Those of the names under which this machine has saved in `root`, each with its last save."""
    saved = _load().saved
    times = {name: saved.get(_key(root / name)) for name in names}
    return {name: clock.instant(at) for name, at in times.items() if at and at.tzinfo}


def has_saved_in(root: Path) -> bool:
    prefix = _key(root / "_")[:-1]
    return any(folder.startswith(prefix) for folder in _load().saved)


def bills_closed(folder: Path) -> list[str]:
    return _load().bills.get(_key(folder), [])


def note_save(folder: Path, at: int, bill: str = "") -> None:
    visits = _load()
    visits.saved[_key(folder)] = clock.moment(at)
    if bill:
        visits.bills.setdefault(_key(folder), []).append(bill)
    try:
        files.replace_file(_path(), msgspec.json.format(msgspec.json.encode(visits)) + b"\n")
    except OSError as error:
        raise RunError(f"cannot write {paths.short(_path())}: {reason(error)}") from None
