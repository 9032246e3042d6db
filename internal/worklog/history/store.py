"""The ledger on the disk: a folder for each machine, under one "root".

A machine's "profile" is what it says of itself, and its "coverage" the stretches that were saved before an agent could
delete any of them.
"""

import os
from datetime import date
from functools import cached_property, reduce
from pathlib import Path

from worklog.core import clock, paths
from worklog.core.errors import RunError
from worklog.core.notices import Notice, notice
from worklog.history import local_record, location, moving, naming
from worklog.history.coverage import Coverage
from worklog.history.decoded_days import DecodedDays
from worklog.history.local_record import Holds, LocalRecord, key
from worklog.history.location import Location
from worklog.history.machine_folder import MachineFolder, names_in
from worklog.history.profile import Profile
from worklog.model.activity import Activity
from worklog.settings import Settings


def open_ledger(settings: Settings, decoded: DecodedDays | None = None) -> "Ledger":
    """Return the ledger of these settings' days. It is empty while the setting `ledger.enabled` is false."""
    return Ledger(location.of_days(settings), is_on=settings.ledger.enabled, decoded=decoded)


class Ledger:
    """Finds every machine's folder, and reads it by the machine's name. Nothing is read until it is asked for.

    If the ledger has moved, what is still only in a former root is read there. What cannot be read raises no error,
    but is added to `notices`.
    """

    def __init__(self, where: Location, *, is_on: bool = True, decoded: DecodedDays | None = None) -> None:
        self.location, self.root, self._is_on = where, where.root, is_on
        self.decoded = decoded or DecodedDays()
        self.notices: list[Notice] = []
        self._folders: dict[Path, MachineFolder] = {}

    @cached_property
    def record(self) -> LocalRecord:
        """What this machine remembers of its ledgers, outside them."""
        return local_record.load()

    @cached_property
    def machine_id(self) -> str:
        return local_record.machine_id()

    @cached_property
    def machine(self) -> str:
        """The name of this machine's folder."""
        return self._own_name_in(self.root)

    @property
    def own_folder(self) -> MachineFolder:
        """The folder that this machine saves to."""
        return self.folder_at(self.root / self.machine)

    @cached_property
    def former_roots(self) -> dict[Path, Holds]:
        """The folders in which the ledger was before, each with what this machine has there."""
        return self.location.former_roots(self.record)

    @property
    def holds_seals(self) -> bool:
        """Whether any file that was read has a sealed name."""
        return any(folder.holds_seals for folder in self._folders.values())

    def folder_at(self, path: Path) -> MachineFolder:
        return self._folders.setdefault(path, MachineFolder(path, self.notices, self.decoded))

    def _own_name_in(self, root: Path) -> str:
        return naming.own_name(
            root,
            self.location.settings,
            machine_id=self.machine_id,
            saved_as=self.record.last_saves(root),
            may_be_shared=not location.is_private(root),
        )

    def former_names(self, root: Path | None = None) -> dict[str, int]:
        """Return the other folders that this machine has saved to under a root, each with its last save there."""
        root = root or self.root
        present, saved_as = self._own_name_in(root), self.record.last_saves(root)
        return naming.former_names(root, present, machine_id=self.machine_id, saved_as=saved_as)

    def own_folders_in(self, root: Path) -> list[MachineFolder]:
        """Return this machine's folders under a root, with that of its present name first."""
        names = self._own_name_in(root), *self.former_names(root)
        return [self.folder_at(root / name) for name in names if os.path.isdir(root / name)]

    def left_folders(self) -> list[MachineFolder]:
        """Return the folders that this machine no longer saves days to: those of its former names and roots."""
        roots = self.root, *(root for root, holds in self.former_roots.items() if holds != "bills")
        return [
            folder for root in roots for folder in self.own_folders_in(root) if folder is not self.own_folder
        ]

    def all_folders_in(self, root: Path) -> list[MachineFolder]:
        names = sorted(name for name in names_in(root, self.notices) if not name.startswith("."))
        return [self.folder_at(root / name) for name in names if os.path.isdir(root / name)]

    @cached_property
    def _folders_by_machine(self) -> dict[str, list[MachineFolder]]:
        """The folders that are read for each machine, the latest first. Only this one can have several."""
        if not self._is_on:
            return {}
        by_machine = {folder.path.name: [folder] for folder in self.all_folders_in(self.root)}
        for root, holds in self.former_roots.items():
            if holds == "bills":
                continue
            own_folders = self.own_folders_in(root)
            if holds == "days" and own_folders:
                by_machine[self.machine] = own_folders + by_machine.get(self.machine, [])
            for folder in self.all_folders_in(root):
                if folder not in own_folders and folder.path.name != self.machine:
                    by_machine.setdefault(folder.path.name, [folder])  # that machine has not moved yet
        return by_machine

    def machines(self) -> list[str]:
        """Return the machines' names. This one's is first, as its word on its work counts most."""
        return sorted(self._folders_by_machine, key=lambda name: (name != self.machine, name))

    def folders(self, machine: str) -> list[MachineFolder]:
        return self._folders_by_machine.get(machine, [])

    def days(self, machine: str, first: date = date.min, last: date = date.max) -> list[date]:
        """Return the days from `first` to `last` for which a machine has a file, in order."""
        return sorted({day for folder in self.folders(machine) for day in folder.days(first, last)})

    def load(self, machine: str, start: int, end: int, *, quietly: bool = False) -> Activity:
        """Return what a machine has saved on the days in UTC that a stretch of time touches.

        A session appears once for each of its days, the latest first. `quietly` gives no notices of days' files.
        """
        first, last = clock.utc_dates(start, end)
        for folder in () if quietly else self.folders(machine):
            folder.warn_of_copies(first, last)
        return self.read_days(machine, self.days(machine, first, last), quietly=quietly, keep=True)

    def read_days(self, machine: str, days: list[date], *, quietly: bool, keep: bool = False) -> Activity:
        """Return the records of those of a machine's days that can be used, the latest first."""
        activity = Activity()
        self.decoded.fetch(folder.day_file(day) for folder in self.folders(machine) for day in days)
        for day in reversed(days):
            activity.extend(self.read_day(machine, day, quietly=quietly, keep=keep) or Activity())
        self.decoded.store()
        return activity

    def read_day(
        self, machine: str, day: date, *, quietly: bool = False, keep: bool = False
    ) -> Activity | None:
        """Return a machine's saved day, or None if no file of it can be used.

        `quietly` gives no notice of that, and is for days outside the range. `keep` spares a save the decoding.
        """
        notices_before = len(self.notices)
        copies = [stored for folder in self.folders(machine) if (stored := folder.read_day(day, keep=keep))]
        if quietly:
            del self.notices[notices_before:]
        return reduce(moving.joined_days, copies) if copies else None

    def coverage(self, machine: str) -> Coverage:
        return reduce(
            moving.joined_coverage, (folder.coverage() or {} for folder in self.folders(machine)), {}
        )

    def profile(self, machine: str) -> Profile | None:
        """Return a machine's profile, or None if it has none that can be used."""
        profiles = (folder.profile() for folder in self.folders(machine))
        written = [profile for profile in profiles if profile and profile.homes]
        return reduce(moving.joined_profiles, written) if written else None

    def warn_of_trouble(self) -> None:
        """Add a notice if the ledger is not where it should be, or if its saves keep failing."""
        if not self._is_on:
            return
        if not self.warn_if_gone() and self.location.is_chosen and not os.path.lexists(self.root):
            message = (
                f"there is no folder {paths.short(self.root)} yet, so a new ledger starts there. "
                "If you meant another, correct ledger.dir."
            )
            self.notices.append(notice("ledger", "dir_missing", message))
        self.warn_if_failing()

    def warn_if_failing(self) -> None:
        """Add a notice if the last two saves have failed. A single failure may well be made up by the next save."""
        if self.location.settings.saves and (state := self.record.state(self.root)).failures > 1:
            message = f"the ledger's last saves have failed: {state.last_failure}"
            self.notices.append(notice("ledger", "save_failed", message))

    def warn_if_gone(self) -> bool:
        """Add a notice if the folder that this machine last saved to is gone, and return whether it is."""
        if has_gone := self._has_gone():
            self.notices.append(notice("ledger", "dir_missing", self._gone_message()))
        elif not os.path.lexists(self.own_folder.path):
            for root, holds in self.former_roots.items():
                if holds == "days" and self.record.last_saves(root) and not self.own_folders_in(root):
                    message = f"the ledger was in {paths.short(root)}, which is gone. Mount its drive or restore it."
                    self.notices.append(notice("ledger", "dir_missing", message))
        return has_gone

    def _has_gone(self) -> bool:
        """Tell whether this machine has saved in this ledger, and its folder is no longer there.

        A renamed machine has no folder under its new name yet. That is no loss while a former name's is there.
        """
        saved_as = self.record.last_saves(self.root)
        if not saved_as or os.path.lexists(self.own_folder.path):
            return False
        return self.machine in saved_as or not any(os.path.isdir(self.root / name) for name in saved_as)

    def _gone_message(self) -> str:
        remedy = (
            f"Mount its drive or restore it; to start anew, create the folder {paths.short(self.own_folder.path)}."
            if self.location.is_chosen
            else "A new one starts there, so restore the old one beside it if you have a backup."
        )
        return f"the ledger that this machine saved in {paths.short(self.root)} is gone. {remedy}"

    def begin_writing(self, subfolder: str = "") -> None:
        """Make this machine's folder, or a subfolder of it, ready for writing. The caller holds the lock.

        Raises a RunError if a folder that the user chose is gone, as its drive may not be mounted.
        """
        if self.location.is_chosen and self._has_gone():
            raise RunError(self._gone_message())
        self.own_folder.begin_writing(subfolder)

    def note_write(self, record: LocalRecord, at: int) -> None:
        """Note in the local record that this machine has written to its folder, and where the ledger has been."""
        record.saved[key(self.own_folder.path)] = clock.moment(at)
        guessed = {key(root): holds for root, holds in self.former_roots.items()}
        record.roots.setdefault(key(self.location.settings_file), guessed)[key(self.root)] = "days"
