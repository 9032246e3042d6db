"""The closed bills in each machine's folder of the ledger, which is worklog's saved history.

No bill's file is ever replaced or removed.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from worklog.bills import format, old_formats
from worklog.bills.format import Bill
from worklog.core import clock, files, paths
from worklog.core.errors import RunError, reason
from worklog.core.notices import Notice
from worklog.history import local_record, location
from worklog.history.format import UnreadableError
from worklog.history.local_record import key
from worklog.history.machine_folder import BILLS, NOT_DOWNLOADED, evicted_name, names_in
from worklog.history.machines import Machines
from worklog.history.store import Ledger
from worklog.settings import Settings
from worklog.settings.schema import client_names
from worklog.sources.reading.lines import open_regular

_BILL, _REOPENED = ".json", ".reopened"
# The name holds the client's key, so that a damaged file stops no other client. A sync tool may add to it.
_NAME = re.compile(r"\d{4}-\d\d-\d\d_\d{4}-\d\d-\d\d_(?P<client>[a-z]{12})_[0-9a-f]{8}")


class BillFile(NamedTuple):
    """A bill's file, whether or not it could be read."""

    path: Path
    name: str  # the same for all copies of one file
    client_key: str  # "" if neither the file nor its name tells
    bill: Bill | None
    why_not: str = ""  # why there is no `bill`
    is_reopened: bool = False

    @property
    def fault(self) -> str:
        """The message for a file that cannot be read, with its remedies."""
        return (
            f"the closed bill {paths.short(self.path)} cannot be read: {self.why_not}. Restore it from a backup, "
            f"or give it up with `worklog bills reopen {self.name}`. `timesheet --live` ignores it."
        )


class BillStore:
    """Reads every machine's closed bills, and closes and reopens bills by writing to this machine's folder.

    It does so even if the setting `ledger.enabled` is false and no history is saved. The files are read once, on
    first use, so it does not see what is written after that.
    """

    def __init__(self, settings: Settings) -> None:
        self.ledger, self._settings = Ledger(location.of_bills(settings)), settings
        self._machines = Machines(settings, self.ledger)

    def _folders(self) -> list[Path]:
        """Return the user's folders of bills, wherever the ledger has been, and any other that this machine closed in.

        A ledger that is only read, such as the sample's, has just its own.
        """
        ledger = self.ledger
        folders = [
            folder.path
            for root in (ledger.root, *ledger.former_roots)
            for folder in ledger.all_folders_in(root)
            if folder.path.name not in self._machines.other_peoples
        ]
        folders += () if self._settings.ledger.read_only else map(local_record.path_of, ledger.record.bills)
        return [folder / BILLS for folder in dict.fromkeys(folders)]

    @cached_property
    def files(self) -> list[BillFile]:
        """Every bill's file, once however many copies it has, in the order of their days."""
        listed = [
            folder / name
            for folder in self._folders()
            for name in sorted(names_in(folder, self.ledger.notices))
        ]
        reopened = {
            _original_name(path)
            for path in listed
            if (evicted_name(path.name) or path.name).endswith(_REOPENED)
        }
        by_name = {file.name: file for file in self._stand_ins(listed)}
        for path in listed:
            name = _original_name(path)
            has_readable_copy = name in by_name and by_name[name].bill
            if path.suffix == _BILL and not path.name.startswith(".") and not has_readable_copy:
                by_name[name] = _read(path)
        bill_files = [file._replace(is_reopened=name in reopened) for name, file in by_name.items()]
        return sorted(
            _without_copies(_with_present_keys(bill_files, self._settings)),
            key=lambda file: (file.name[:10], file.bill.closed if file.bill else 0),
        )

    def _stand_ins(self, listed: list[Path]) -> Iterator[BillFile]:
        """Yield a stand-in for each bill that should be there, as a lost one must not open its days again.

        These are the bills that this machine has closed, and those that iCloud has yet to download.
        """
        ledger, folder = self.ledger, self._own_folder
        could_be_listed = not os.path.lexists(folder) or os.access(folder, os.R_OK)
        for closed_in, names in ledger.record.bills.items():
            path = local_record.path_of(closed_in)
            is_here = path == folder.parent and path.is_dir() and could_be_listed
            for name in names if is_here or path.parent in ledger.former_roots else ():
                yield _unreadable(path / BILLS / (name + _BILL), "it is gone")
        for path in listed:
            if (evicted := evicted_name(path.name)) and evicted.endswith(_BILL):
                yield _unreadable(path.with_name(evicted), NOT_DOWNLOADED)

    @property
    def standing(self) -> list[Bill]:
        """The bills that can be read and have not been reopened."""
        return [file.bill for file in self.files if file.bill and not file.is_reopened]

    @property
    def damaged(self) -> list[BillFile]:
        """The files that cannot be read and have not been given up by reopening."""
        return [file for file in self.files if not (file.bill or file.is_reopened)]

    @cached_property
    def notices(self) -> list[Notice]:
        """The warnings about folders that may hold bills, and could not be read or were left out."""
        if not any(file.path.is_relative_to(self._own_folder) for file in self.files):
            self.ledger.warn_if_gone()
        left_out = self._machines.other_people_notices(lambda folder: (folder.path / BILLS).is_dir())
        return [*self.ledger.notices, *left_out]

    @property
    def _own_folder(self) -> Path:
        return self.ledger.own_folder.path / BILLS

    @property
    def _is_a_trial(self) -> bool:
        """Whether these are other settings that only read a ledger of their own. Their bills are not the user's."""
        settings = self._settings
        return bool(settings.other_file and settings.ledger.read_only) and (
            self.ledger.root != location.own_location().root
        )

    def close(self, bill: Bill) -> BillFile:
        """Write a new bill, and record on this machine that it exists, so that its loss is noticed."""
        name = f"{bill.first}_{bill.last}_{bill.client_key}_{os.urandom(4).hex()}"
        path = self._write(name + _BILL, format.encode(bill), bill.closed)
        if not self._is_a_trial:
            with suppress(RunError), local_record.editing() as record:  # the bill is closed all the same
                record.bills.setdefault(key(self._own_folder.parent), []).append(name)
        return BillFile(path, name, bill.client_key, bill)

    def reopen(self, file: BillFile, at: clock.Seconds) -> None:
        """Write a file that marks the bill as reopened. The bill itself may be in another machine's folder."""
        self._write(file.name + _REOPENED, format.encode_reopening(at), at)

    def _write(self, name: str, data: bytes, at: clock.Seconds) -> Path:
        """Write a file into this machine's folder of bills. The caller holds the lock on bills."""
        self.ledger.begin_writing(BILLS)
        with local_record.editing() as record:
            if not self._is_a_trial:
                self.ledger.note_write(record, at * clock.SECOND)
            # These settings must still find the bill if they are given a ledger of their own.
            record.roots.setdefault(key(self._settings.other_file), {}).setdefault(
                key(self.ledger.root), "bills"
            )
        path = self._own_folder / name
        try:
            files.replace_file(path, data)
        except OSError as error:
            raise RunError(
                f"cannot write {paths.short(path)}: {reason(error)}. Nothing has changed."
            ) from None
        return path


def _original_name(path: Path) -> str:
    """Return the name that a bill's file was written under, without what a sync tool has added."""
    match = _NAME.search(path.name)
    return match[0] if match else path.stem


def _read(path: Path) -> BillFile:
    try:
        with open_regular(path) as file:
            bill = format.decode(file.readall())
    except (OSError, UnreadableError) as error:
        return _unreadable(path, reason(error))
    return BillFile(path, _original_name(path), bill.client_key, bill)


def _unreadable(path: Path, why_not: str) -> BillFile:
    """Describe a file that gave no bill by what its name tells."""
    match = _NAME.search(path.name)
    return BillFile(path, _original_name(path), match["client"] if match else "", None, why_not=why_not)


def _with_present_keys(bill_files: list[BillFile], settings: Settings) -> list[BillFile]:
    """Give each file and its bill the key that their client has today."""
    on_bills = {file.bill.client for file in bill_files if file.bill}
    keys = old_formats.present_keys([*on_bills, *client_names(settings).values()] if bill_files else ())

    def with_key(file: BillFile, key: str) -> BillFile:
        return file._replace(client_key=key, bill=file.bill and replace(file.bill, client_key=key))

    return [with_key(file, keys.get(file.client_key, file.client_key)) for file in bill_files]


def _without_copies(bill_files: list[BillFile]) -> list[BillFile]:
    """Drop the copies that someone made under a name of their own, such as `November.json`."""
    originals = [file.bill for file in bill_files if file.bill and _NAME.fullmatch(file.name)]
    return [file for file in bill_files if _NAME.fullmatch(file.name) or file.bill not in originals]
