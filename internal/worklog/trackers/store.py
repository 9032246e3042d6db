"""The record of what was pushed to one account, in each machine's folder of the ledger."""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from worklog.core import clock, files, paths
from worklog.core.errors import RunError, UsageError, reason
from worklog.core.notices import Notice
from worklog.history import local_record, location
from worklog.history.format import UnreadableError
from worklog.history.machine_folder import NOT_DOWNLOADED, PUSHES, evicted_name, names_in
from worklog.history.store import Ledger
from worklog.settings import Settings
from worklog.sources.reading.lines import open_regular
from worklog.trackers import record
from worklog.trackers.record import Pushed


def require_writable(settings: Settings) -> None:
    if settings.ledger.read_only:
        raise UsageError(
            "nothing was sent. A push must be recorded in the ledger, and ledger.read_only is set. Turn that off."
        )


class PushStore:
    """Reads every machine's record of an account, and writes this machine's.

    It lies where the bills do, so it is kept even if `ledger.enabled` is false, and other settings files find it. A
    file is named after the account and a month, and has all that its machine knew of that month.
    """

    def __init__(self, settings: Settings, account: str, at: clock.Seconds) -> None:
        """Open the record of an account, for a push that read its rows at the time `at`."""
        self._settings, self._account, self._at = settings, account, at
        self._ledger, self._has_begun = Ledger(location.of_bills(settings)), False
        self._by_ref: dict[str, Pushed] = {}

    def load(self, first: date, last: date) -> list[Pushed]:
        """Read the record. Raises UsageError if a part of it that may tell of these days cannot be read."""
        copies: list[Pushed] = []
        for path, month in self._files():
            try:
                if evicted_name(path.name):
                    raise UnreadableError(NOT_DOWNLOADED)
                with open_regular(path) as file:
                    copies += record.decode(file.readall())
            except (OSError, UnreadableError) as error:
                if f"{first:%Y-%m}" <= month <= f"{last:%Y-%m}":
                    raise UsageError(
                        f"the record of pushes {paths.short(path)} cannot be read: {reason(error)}. Restore it from "
                        "a backup. If you move it away instead, its entries are no longer changed or deleted."
                    ) from None
        self._by_ref = record.latest(copies)
        return list(self._by_ref.values())

    def _files(self) -> Iterator[tuple[Path, str]]:
        """Yield the account's files with their months, wherever the ledger has been. A conflict copy counts too."""
        ledger = self._ledger
        folders = [
            folder.path
            for root in (ledger.root, *ledger.former_roots)
            for folder in ledger.all_folders_in(root)
        ]
        folders += () if self._settings.ledger.read_only else map(local_record.path_of, ledger.record.saved)
        for folder in dict.fromkeys(folders):
            faults: list[Notice] = []
            for name in sorted(names_in(folder / PUSHES, faults)):
                if match := re.fullmatch(
                    rf"{self._account}_(\d{{4}}-\d\d).*\.json", evicted_name(name) or name
                ):
                    yield folder / PUSHES / name, match[1]
            if faults:
                raise UsageError(f"{paths.short(folder / PUSHES)} cannot be read. Check its permissions.")

    def save(self, *changed: Pushed) -> list[Pushed]:
        """Store and return a new revision of each entry. Raises RunError. The caller holds the lock on pushing."""
        if changed and not self._has_begun:
            self._begin()
        revised = [
            replace(
                pushed,
                ref=(ref := pushed.ref or self._free_ref(pushed)),
                revision=(self._by_ref[ref].revision if ref in self._by_ref else 0) + 1,
                machine_id=self._ledger.machine_id,
                at=self._at,
            )
            for pushed in changed
        ]
        self._by_ref |= {pushed.ref: pushed for pushed in revised}
        for month in {f"{pushed.filed:%Y-%m}" for pushed in revised}:
            self._write(month, (some for some in self._by_ref.values() if f"{some.filed:%Y-%m}" == month))
        return revised

    def _free_ref(self, new: Pushed) -> str:
        """Return a new `ref`, or that of this machine's refused attempt, so that daily refusals do not pile up."""
        attempt = "gone", "", new.key, new.filed, self._ledger.machine_id
        for old in self._by_ref.values():
            if (old.state, old.id, old.key, old.filed, old.machine_id) == attempt:
                return old.ref
        return os.urandom(8).hex()

    def _begin(self) -> None:
        require_writable(self._settings)
        self._ledger.begin_writing(PUSHES)
        with local_record.editing() as local:
            self._ledger.note_write(local, self._at * clock.SECOND)
        self._has_begun = True

    def _write(self, month: str, entries: Iterable[Pushed]) -> None:
        path = self._ledger.own_folder.path / PUSHES / f"{self._account}_{month}.json"
        try:
            files.replace_file(path, record.encode(entries))
        except OSError as error:
            raise RunError(f"cannot write {paths.short(path)}: {reason(error)}.") from None
