"""The ledger's folders: one per machine, with one file per day in UTC."""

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
    """Reads every machine's folder, and writes only this one's. `notices` tells what it could not use."""

    def __init__(self, settings: Settings) -> None:
        self.root = settings.ledger.dir or files.data_dir() / "worklog" / "ledger"
        self.machine = settings.ledger.machine or _host_name()
        self._chosen = settings.ledger.dir is not None
        self.notices: list[Notice] = []
        self.holds_seals = False  # a file that was read has a masked name

    def warn_if_missing(self) -> None:
        """A folder that the user chose may be on a drive that is not mounted."""
        if not self.warn_if_gone() and not os.path.lexists(self.root):
            message = f"no ledger at {paths.short(self.root)}; `worklog ledger save` starts one"
            self.notices.append(
                notice("ledger", "dir_missing", message, "warning" if self._chosen else "info")
            )

    def warn_if_gone(self) -> bool:
        if has_gone := self._has_gone():
            self.notices.append(notice("ledger", "dir_missing", self._gone_message()))
        return has_gone

    def _has_gone(self) -> bool:
        if os.path.lexists(self.root / self.machine) or not local_record.has_saved_in(self.root):
            return False
        return bool(local_record.names_used(self.root, [self.machine])) or not self.former_names()

    def _gone_message(self) -> str:
        return (
            f"the ledger that this machine saved in {paths.short(self.root)} is gone. Mount its drive or restore it; "
            f"to start anew, create the folder {paths.short(self.root / self.machine)}."
        )

    def former_names(self) -> dict[str, int]:
        """The other folders that this machine has saved to, each with its last save there."""
        return local_record.names_used(self.root, [name for name in self.machines() if name != self.machine])

    def begin_save(self, inner: str = "") -> None:
        """The caller holds the lock, so any draft is a killed save's."""
        if self._has_gone():
            raise RunError(self._gone_message())
        folder = self.root / self.machine / inner
        try:
            (self.root / self.machine).mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise RunError(f"cannot write in {paths.short(self.root)}: {reason(error)}") from None
        for draft in folder.glob(".worklog-*.tmp"):
            with suppress(OSError):
                draft.unlink()

    def machines(self) -> list[str]:
        """This machine first, as its own word on its work counts most."""
        names = [
            name for name in self.names_in(self.root) if name[0] != "." and os.path.isdir(self.root / name)
        ]
        return sorted(names, key=lambda name: (name != self.machine, name))

    def days(self, machine: str) -> list[date]:
        named = (
            found[1] for name in self.names_in(self.root / machine) if (found := _DAY_FILE.fullmatch(name))
        )
        return [date.fromisoformat(name) for name in sorted(named) if clock.from_iso(name)]

    def warn_of_copies(self, machine: str, first: date = date.min, last: date = date.max) -> None:
        """A sync tool makes them when two machines share a name, and one's work is then in the copy alone."""
        for name in sorted(self.names_in(self.root / machine)):
            if (found := _CONFLICT_COPY.fullmatch(name)) and str(first) <= found[1] <= str(last):
                self._skipped(
                    f"{machine}/{name}",
                    f"it looks like a conflict copy. To count it, make it {found[1]}.jsonl in a new folder "
                    f"beside {machine}. Give each machine its own ledger.machine.",
                )

    def load(self, start: int, end: int, quietly: bool = False) -> dict[str, Activity]:
        """Each machine's files for the window. A session appears once for each of its days, the latest first."""
        first, last = clock.local_date(start, UTC), clock.local_date(end, UTC)
        loaded = {}
        for machine in self.machines():
            if not quietly:
                self.warn_of_copies(machine, first, last)
            whole = Activity()
            for day in reversed(self.days(machine)):
                if first <= day <= last and (stored := self.read_day(machine, day, quietly)):
                    whole.extend(stored)
            loaded[machine] = whole
        return loaded

    def read_day(self, machine: str, day: date, quietly: bool = False) -> Activity | None:
        """None if the file cannot be used, and so must not be replaced. `quietly` is for days outside the range."""
        told = len(self.notices)
        stored = self._read(machine, f"{day}.jsonl", format.decode_day, Activity())
        if quietly:
            del self.notices[told:]
        return stored

    def write_day(self, machine: str, day: date, activity: Activity) -> bool:
        return self._write(machine, f"{day}.jsonl", format.encode_day(activity))

    def coverage(self, machine: str) -> format.Coverage | None:
        """None if its file cannot be used."""
        return self._read(machine, _COVERAGE, format.decode_coverage, format.Coverage())

    def write_coverage(self, coverage: format.Coverage) -> None:
        self._write(self.machine, _COVERAGE, format.encode_coverage(coverage))

    def profile(self, machine: str) -> Profile | None:
        """None if its file cannot be used."""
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
        try:
            return os.listdir(folder)
        except FileNotFoundError:
            return []
        except OSError as error:
            self._skipped(folder.name, reason(error))
            return []

    def _read(
        self, machine: str, name: str, decode: Callable[[bytes], Content], missing: Content
    ) -> Content | None:
        try:
            with open_regular(self.root / machine / name) as file:
                data = file.readall()
            self.holds_seals = self.holds_seals or SEAL_START.encode() in data
            return decode(data)
        except FileNotFoundError:
            return missing
        except (OSError, format.UnreadableError) as error:
            self._skipped(f"{machine}/{name}", reason(error))
            return None

    def _write(self, machine: str, name: str, data: bytes) -> bool:
        """Whether the file had to change."""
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

    def _skipped(self, name: str, why: str) -> None:
        self.notices.append(
            notice("ledger", "file_skipped", f"{name} was left as it is, and not used: {why}")
        )


def _host_name() -> str:
    import platform

    # Without the domain, which changes with the network.
    return re.sub(r"[^\w-]", "-", platform.node().partition(".")[0]) or "machine"
