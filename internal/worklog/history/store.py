"""Reads and writes the ledger's files. It has a folder for each machine, with a file for each day in UTC.

A machine's folder also has its "profile", which is what it says of itself, and its "coverage": for each agent, the
stretches that were saved before the agent could delete any of them.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date
from pathlib import Path
from typing import TypeVar

from worklog.core import clock, files, paths
from worklog.core.errors import RunError, reason
from worklog.core.notices import Notice, notice
from worklog.history import format, local_record
from worklog.history.profile import Profile
from worklog.history.sealing import SEAL_START
from worklog.model.activity import Activity
from worklog.settings import Settings
from worklog.sources.reading.lines import open_regular

Content = TypeVar("Content")

_DAY_FILE = re.compile(r"(\d{4}-\d\d-\d\d)\.jsonl")
_CONFLICT_COPY = re.compile(r"(\d{4}-\d\d-\d\d).+\.jsonl")
_COVERAGE, _PROFILE = "coverage.jsonl", "machine.jsonl"


class Ledger:
    """The ledger on the disk. It reads every machine's folder, and writes only this machine's.

    `root` is the ledger's folder and `machine` this machine's name. What cannot be read raises no error, but is
    added to `notices`. What cannot be written raises a RunError.
    """

    def __init__(self, settings: Settings) -> None:
        self.root = settings.ledger.dir or files.data_dir() / "worklog" / "ledger"
        self.machine = settings.ledger.machine or _host_name()
        self._is_root_configured = settings.ledger.dir is not None
        self.notices: list[Notice] = []
        self.holds_seals = False  # whether any file that was read has a sealed name

    def warn_if_missing(self) -> None:
        """Add a notice if this machine's saves are gone, or if there is no ledger yet.

        The latter is a warning only if the user chose the folder, which may be on a drive that is not mounted.
        """
        if not self.warn_if_gone() and not os.path.lexists(self.root):
            message = f"no ledger at {paths.short(self.root)}; `worklog ledger save` starts one"
            self.notices.append(
                notice("ledger", "dir_missing", message, "warning" if self._is_root_configured else "info")
            )

    def warn_if_gone(self) -> bool:
        """Add a notice if the folder that this machine saved to is gone, and return whether it is."""
        if has_gone := self._has_gone():
            self.notices.append(notice("ledger", "dir_missing", self._gone_message()))
        return has_gone

    def _has_gone(self) -> bool:
        """Tell whether this machine has saved in this ledger, and its folder is no longer there.

        A renamed machine has no folder under its new name yet. That is no loss while a former name's is there.
        """
        if os.path.lexists(self.root / self.machine) or not local_record.has_saved_in(self.root):
            return False
        has_saved_under_this_name = bool(local_record.last_saves(self.root, [self.machine]))
        return has_saved_under_this_name or not self.former_names()

    def _gone_message(self) -> str:
        return (
            f"the ledger that this machine saved in {paths.short(self.root)} is gone. Mount its drive or restore it; "
            f"to start anew, create the folder {paths.short(self.root / self.machine)}."
        )

    def former_names(self) -> dict[str, int]:
        """Return the ledger's other folders that this machine has saved to, each with its last save there."""
        return local_record.last_saves(self.root, [name for name in self.machines() if name != self.machine])

    def begin_save(self, subfolder: str = "") -> None:
        """Create this machine's folder, or a subfolder of it, and delete any temporary files there.

        The caller holds the lock, so those were left by a save that was killed. Raises a RunError if the folder
        is gone, as its drive may not be mounted.
        """
        if self._has_gone():
            raise RunError(self._gone_message())
        folder = self.root / self.machine / subfolder
        try:
            (self.root / self.machine).mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise RunError(f"cannot write in {paths.short(self.root)}: {reason(error)}") from None
        for leftover in folder.glob(".worklog-*.tmp"):
            with suppress(OSError):
                leftover.unlink()

    def machines(self) -> list[str]:
        """Return the names of the machines' folders. This one's is first, as its word on its work counts most."""
        names = [
            name for name in self.names_in(self.root) if name[0] != "." and os.path.isdir(self.root / name)
        ]
        return sorted(names, key=lambda name: (name != self.machine, name))

    def days(self, machine: str) -> list[date]:
        """Return the days for which a machine has a file, in order."""
        matches = map(_DAY_FILE.fullmatch, self.names_in(self.root / machine))
        iso_dates = sorted(match[1] for match in matches if match)
        return [date.fromisoformat(text) for text in iso_dates if clock.from_iso(text)]

    def warn_of_copies(self, machine: str, first: date = date.min, last: date = date.max) -> None:
        """Add a notice for each conflict copy of a machine's days from `first` to `last`.

        A sync tool makes them when two machines share a name, and one's work is then in the copy alone.
        """
        for name in sorted(self.names_in(self.root / machine)):
            if (match := _CONFLICT_COPY.fullmatch(name)) and str(first) <= match[1] <= str(last):
                self._warn_of_skipped(
                    f"{machine}/{name}",
                    f"it looks like a conflict copy. To count it, make it {match[1]}.jsonl in a new folder "
                    f"beside {machine}. Give each machine its own ledger.machine.",
                )

    def load(self, start: int, end: int, quietly: bool = False) -> dict[str, Activity]:
        """Return what each machine has saved on the days in UTC that the window touches.

        A session appears once for each of its days, the latest first. `quietly` gives no notices of days' files.
        """
        first, last = clock.local_date(start, UTC), clock.local_date(end, UTC)
        by_machine = {}
        for machine in self.machines():
            if not quietly:
                self.warn_of_copies(machine, first, last)
            activity = Activity()
            for day in reversed(self.days(machine)):
                if first <= day <= last and (stored := self.read_day(machine, day, quietly)):
                    activity.extend(stored)
            by_machine[machine] = activity
        return by_machine

    def read_day(self, machine: str, day: date, quietly: bool = False) -> Activity | None:
        """Return a machine's saved day, which is empty if it has no file.

        None means that the file cannot be used, and so must not be replaced. `quietly` gives no notice of that, and
        is for days outside the range.
        """
        notices_before = len(self.notices)
        stored = self._read(machine, f"{day}.jsonl", format.decode_day, Activity())
        if quietly:
            del self.notices[notices_before:]
        return stored

    def write_day(self, machine: str, day: date, activity: Activity) -> bool:
        """Write a day's file, and return whether it had to change."""
        return self._write(machine, f"{day}.jsonl", format.encode_day(activity))

    def coverage(self, machine: str) -> format.Coverage | None:
        """Return a machine's coverage: empty if it has none, and None if its file cannot be used."""
        return self._read(machine, _COVERAGE, format.decode_coverage, format.Coverage())

    def write_coverage(self, coverage: format.Coverage) -> None:
        self._write(self.machine, _COVERAGE, format.encode_coverage(coverage))

    def profile(self, machine: str) -> Profile | None:
        """Return a machine's profile: empty if it has none, and None if its file cannot be used."""
        return self._read(machine, _PROFILE, format.decode_profile, Profile())

    def write_profile(self, machine: str, profile: Profile) -> None:
        self._write(machine, _PROFILE, format.encode_profile(profile))

    def files_of(self, machine: str) -> list[Path]:
        """Return the paths of a machine's days and of its coverage."""
        return [
            self.root / machine / name
            for name in (_COVERAGE, *(f"{day}.jsonl" for day in self.days(machine)))
        ]

    def names_in(self, folder: Path) -> list[str]:
        """List a folder. One that is missing is empty; so is one that cannot be read, with a notice."""
        try:
            return os.listdir(folder)
        except FileNotFoundError:
            return []
        except OSError as error:
            self._warn_of_skipped(folder.name, reason(error))
            return []

    def _read(
        self, machine: str, name: str, decode: Callable[[bytes], Content], missing: Content
    ) -> Content | None:
        """Decode one of a machine's files. Return `missing` if it is absent, or None with a notice if unusable."""
        try:
            with open_regular(self.root / machine / name) as file:
                data = file.readall()
            self.holds_seals = self.holds_seals or SEAL_START.encode() in data
            return decode(data)
        except FileNotFoundError:
            return missing
        except (OSError, format.UnreadableError) as error:
            self._warn_of_skipped(f"{machine}/{name}", reason(error))
            return None

    def _write(self, machine: str, name: str, data: bytes) -> bool:
        """Replace one of a machine's files atomically, unless it has these bytes. Return whether it changed."""
        path = self.root / machine / name
        try:
            if path.exists() and path.read_bytes() == data:
                return False
            files.replace_file(path, data)
        except OSError as error:
            raise RunError(
                f"cannot write {paths.short(path)}: {reason(error)}. What was saved before is whole."
            ) from None
        return True

    def _warn_of_skipped(self, name: str, why: str) -> None:
        self.notices.append(
            notice("ledger", "file_skipped", f"{name} was left as it is, and not used: {why}")
        )


def _host_name() -> str:
    """Return this machine's host name, made fit for a folder's name."""
    import platform

    # The domain is left out, as it changes with the network.
    return re.sub(r"[^\w-]", "-", platform.node().partition(".")[0]) or "machine"
