"""The ledger's folders: one per machine, with one file per day in UTC."""

import os
import re
from collections.abc import Callable
from datetime import UTC, date
from pathlib import Path
from typing import TypeVar

from worklog import clock, files, paths
from worklog.errors import RunError, reason
from worklog.ledger import format
from worklog.model import Activity
from worklog.notices import Notice, notice
from worklog.reading.lines import open_regular
from worklog.settings import Settings
from worklog.stretches import Stretches

Content = TypeVar("Content")

_DAY_FILE = re.compile(r"(\d{4}-\d\d-\d\d)\.jsonl")
_CONFLICT_COPY = re.compile(r"(\d{4}-\d\d-\d\d).+\.jsonl")
_COVERAGE = "coverage.jsonl"


class Ledger:
    """Reads every machine's folder, and writes only this one's. `notices` tells what it could not use."""

    def __init__(self, settings: Settings) -> None:
        self.root = settings.ledger.dir or files.data_dir() / "worklog" / "ledger"
        self.machine = settings.ledger.machine or _host_name()
        self._chosen = settings.ledger.dir is not None
        self.notices: list[Notice] = []
        self.complete = True  # no file has been skipped

    def warn_if_missing(self) -> None:
        """A folder that the user chose may be on a drive that is not mounted."""
        if not os.path.lexists(self.root):
            message = f"no ledger at {paths.short(self.root)}; `worklog ledger save` starts one"
            self.notices.append(
                notice("ledger", "dir_missing", message, "warning" if self._chosen else "info")
            )

    def create(self) -> None:
        try:
            (self.root / self.machine).mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise RunError(f"cannot write in {paths.short(self.root)}: {reason(error)}") from None

    def machines(self) -> list[str]:
        """This machine first, as its own word on its work counts most."""
        names = [
            name for name in self._names(self.root) if name[0] != "." and os.path.isdir(self.root / name)
        ]
        return sorted(names, key=lambda name: (name != self.machine, name))

    def days(self, machine: str) -> list[date]:
        named = (
            found[1] for name in self._names(self.root / machine) if (found := _DAY_FILE.fullmatch(name))
        )
        return [date.fromisoformat(name) for name in sorted(named) if clock.from_iso(name)]

    def warn_of_copies(self, machine: str, first: date = date.min, last: date = date.max) -> None:
        """A sync tool makes them when two machines share a name, and one's work is then in the copy alone."""
        for name in sorted(self._names(self.root / machine)):
            if (found := _CONFLICT_COPY.fullmatch(name)) and str(first) <= found[1] <= str(last):
                self._skipped(
                    f"{machine}/{name}",
                    f"it looks like a conflict copy. To count it, make it {found[1]}.jsonl in a new folder "
                    f"beside {machine}. Give each machine its own ledger.machine.",
                )

    def load(self, start: int, end: int) -> dict[str, Activity]:
        """Each machine's files for the window. A session appears once for each of its days, the latest first."""
        first, last = clock.local_date(start, UTC), clock.local_date(end, UTC)
        loaded = {}
        for machine in self.machines():
            self.warn_of_copies(machine, first, last)
            whole = Activity()
            for day in reversed(self.days(machine)):
                if first <= day <= last and (stored := self.read_day(machine, day)):
                    whole.extend(stored)
            loaded[machine] = whole
        return loaded

    def read_day(self, machine: str, day: date) -> Activity | None:
        """None if the file cannot be used, and so must not be replaced."""
        return self._read(machine, f"{day}.jsonl", format.decode_day, Activity())

    def write_day(self, day: date, activity: Activity) -> bool:
        return self._write(f"{day}.jsonl", format.encode_day(activity))

    def coverage(self) -> format.Coverage | None:
        """This machine's; None if its file cannot be used."""
        return self._read(self.machine, _COVERAGE, format.decode_coverage, format.Coverage())

    def cover(self, source: str, start: int, end: int) -> None:
        coverage = self.coverage()
        if coverage is not None and start < end:
            coverage[source] = list(Stretches([*coverage.get(source, ()), (start, end)]))
            self._write(_COVERAGE, format.encode_coverage(coverage))

    def _names(self, folder: Path) -> list[str]:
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
                return decode(file.readall())
        except FileNotFoundError:
            return missing
        except (OSError, format.UnreadableError) as error:
            self._skipped(f"{machine}/{name}", reason(error))
            return None

    def _write(self, name: str, data: bytes) -> bool:
        """Whether the file had to change."""
        path = self.root / self.machine / name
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
        self.complete = False
        self.notices.append(
            notice("ledger", "file_skipped", f"{name} was left as it is, and not used: {why}")
        )


def _host_name() -> str:
    import platform

    # Without the domain, which changes with the network.
    return re.sub(r"[^\w-]", "-", platform.node().partition(".")[0]) or "machine"
