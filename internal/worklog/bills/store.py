"""The closed bills in each machine's folder of the ledger. No file there is ever replaced or removed."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from worklog.bills import format
from worklog.bills.format import Bill
from worklog.core import clock, files, paths
from worklog.core.errors import RunError, reason
from worklog.core.notices import Notice
from worklog.history import local_record
from worklog.history.format import UnreadableError
from worklog.history.store import Ledger
from worklog.settings import Settings
from worklog.sources.reading.lines import open_regular

_FOLDER, _BILL, _REOPENED, _IN_ICLOUD = "bills", ".json", ".reopened", ".icloud"
# The name holds the client's key, so that a damaged file stops no other client. A sync tool may add to it.
_NAME = re.compile(r"\d{4}-\d\d-\d\d_\d{4}-\d\d-\d\d_(?P<client>[a-z]{12})_[0-9a-f]{8}")


class BillFile(NamedTuple):
    path: Path
    name: str  # the same for all copies of one file
    client_key: str  # "" if neither the file nor its name tells
    bill: Bill | None
    why_not: str = ""
    is_reopened: bool = False

    @property
    def fault(self) -> str:
        return (
            f"the closed bill {paths.short(self.path)} cannot be read: {self.why_not}. Restore it from a backup, "
            f"or give it up with `worklog bills reopen {self.name}`. `timesheet --live` ignores it."
        )


class BillStore:
    """Reads every machine's, and writes only this one's. It does so while the ledger is off too."""

    def __init__(self, settings: Settings) -> None:
        self.ledger = Ledger(settings)

    @cached_property
    def entries(self) -> list[BillFile]:
        """In the order of their days."""
        folders = [self.ledger.root / machine / _FOLDER for machine in self.ledger.machines()]
        listed = [folder / name for folder in folders for name in sorted(self.ledger.names_in(folder))]
        reopened = {_name(path) for path in listed if path.suffix == _REOPENED}
        by_name = {entry.name: entry for entry in self._absent(listed)}
        for path in listed:
            is_read = (name := _name(path)) in by_name and by_name[name].bill
            if path.suffix == _BILL and not path.name.startswith(".") and not is_read:
                by_name[name] = _entry(path)
        entries = (entry._replace(is_reopened=name in reopened) for name, entry in by_name.items())
        return sorted(
            _without_copies(list(entries)),
            key=lambda entry: (entry.name[:10], entry.bill.closed if entry.bill else 0),
        )

    def _absent(self, listed: list[Path]) -> Iterator[BillFile]:
        """What is known of bills without their files, as a lost one must not open its days again."""
        own = self._own_folder
        is_listed = not os.path.lexists(own) or os.access(own, os.R_OK)
        for name in local_record.bills_closed(own.parent) if own.parent.is_dir() and is_listed else ():
            yield _unread(own / (name + _BILL), "it is gone")
        for path in listed:
            if path.name.endswith(_BILL + _IN_ICLOUD):
                yield _unread(path.with_name(path.stem.lstrip(".")), "iCloud has not downloaded it")

    @property
    def standing(self) -> list[Bill]:
        return [entry.bill for entry in self.entries if entry.bill and not entry.is_reopened]

    @property
    def damaged(self) -> list[BillFile]:
        return [entry for entry in self.entries if not (entry.bill or entry.is_reopened)]

    @cached_property
    def notices(self) -> list[Notice]:
        """Of folders that may hold bills, and could not be read."""
        if not any(entry.path.is_relative_to(self._own_folder) for entry in self.entries):
            self.ledger.warn_if_gone()
        return self.ledger.notices

    @property
    def _own_folder(self) -> Path:
        return self.ledger.root / self.ledger.machine / _FOLDER

    def close(self, bill: Bill) -> Path:
        name = f"{bill.first}_{bill.last}_{bill.client_key}_{os.urandom(4).hex()}"
        path = self._write(name + _BILL, format.encode(bill), bill.closed)
        with suppress(RunError):  # the bill is closed all the same
            local_record.note(self._own_folder.parent, bill.closed * clock.SECOND, bill=name)
        return path

    def reopen(self, entry: BillFile, at: clock.Seconds) -> None:
        """By a mark, as the file may be in another machine's folder."""
        self._write(entry.name + _REOPENED, format.encode_reopening(at), at)

    def _write(self, name: str, data: bytes, at: clock.Seconds) -> Path:
        """The caller holds the ledger's lock."""
        self.ledger.begin_save(_FOLDER)
        local_record.note(self._own_folder.parent, at * clock.SECOND)
        path = self._own_folder / name
        try:
            files.replace_file(path, data)
        except OSError as error:
            raise RunError(
                f"cannot write {paths.short(path)}: {reason(error)}. Nothing has changed."
            ) from None
        return path


def _name(path: Path) -> str:
    return found[0] if (found := _NAME.search(path.name)) else path.stem


def _entry(path: Path) -> BillFile:
    try:
        with open_regular(path) as file:
            bill = format.decode(file.readall())
    except (OSError, UnreadableError) as error:
        return _unread(path, reason(error))
    return BillFile(path, _name(path), bill.client_key, bill)


def _unread(path: Path, why_not: str) -> BillFile:
    found = _NAME.search(path.name)
    return BillFile(path, _name(path), found["client"] if found else "", None, why_not=why_not)


def _without_copies(entries: list[BillFile]) -> list[BillFile]:
    """Those that someone made under a name of their own, such as `November.json`."""
    originals = [entry.bill for entry in entries if entry.bill and _NAME.fullmatch(entry.name)]
    return [entry for entry in entries if _NAME.fullmatch(entry.name) or entry.bill not in originals]
