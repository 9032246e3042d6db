"""Reads and writes one machine's folder of the ledger, which has a file for each day in UTC.

It also has the machine's "profile", which is what it says of itself, and its "coverage": for each agent, the
stretches that were saved before the agent could delete any of them.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from worklog.core import clock, files, paths
from worklog.core.errors import RunError, reason
from worklog.core.notices import Notice, notice
from worklog.history import format, unknown
from worklog.history.coverage import Coverage
from worklog.history.decoded_days import DecodedDays
from worklog.history.profile import Profile
from worklog.history.sealing import SEAL_START
from worklog.model.activity import Activity
from worklog.sources.reading.lines import open_regular

Content = TypeVar("Content")

BILLS, PUSHES = "bills", "pushes"  # the subfolders
NOT_DOWNLOADED = "iCloud has not downloaded it"
_DAY_FILE = re.compile(r"(\d{4}-\d\d-\d\d)\.jsonl")
_CONFLICT_COPY = re.compile(r"(\d{4}-\d\d-\d\d).+\.jsonl")
_EVICTED = re.compile(r"\.(.+)\.icloud")  # what stands for a file that iCloud has taken off the disk
_COVERAGE, _PROFILE = "coverage.jsonl", "machine.jsonl"


class LoadedDay(NamedTuple):
    revision: object  # of its file
    activity: Activity
    is_masked: bool  # today's patterns are known to find nothing more in it


LoadedDays = dict[date, LoadedDay]


class MachineFolder:
    """One machine's files in one ledger.

    What cannot be read raises no error, but is added to `notices`, which a ledger's folders share. Such a file must
    not be replaced. What cannot be written raises a RunError.
    """

    def __init__(self, path: Path, notices: list[Notice], decoded: DecodedDays | None = None) -> None:
        self.path, self.notices, self._decoded = path, notices, decoded or DecodedDays()
        self.holds_seals = False  # whether any file that was read has a sealed name
        self.loaded: LoadedDays = {}

    def days(self, first: date = date.min, last: date = date.max) -> list[date]:
        """Return the days from `first` to `last` that have a file, in order."""
        names = self._names_of_days(first, last)
        matches = (_DAY_FILE.fullmatch(evicted_name(name) or name) for name in names)
        iso_dates = sorted({match[1] for match in matches if match})
        return [date.fromisoformat(text) for text in iso_dates if clock.from_iso(text)]

    def _names_of_days(self, first: date, last: date) -> list[str]:
        """List the files whose names begin with one of these days, if need be after a dot. There may be thousands."""
        lowest, highest = str(first), f"{last}\U0010ffff"
        return [name for name in names_in(self.path, self.notices) if lowest <= name.lstrip(".") <= highest]

    def days_between(self, start: int, end: int) -> list[date]:
        """Return those of the days that a stretch of time touches."""
        return self.days(*clock.utc_dates(start, end))

    def files(self) -> list[Path]:
        """Return the paths of the days and of the coverage."""
        return [self.path / _COVERAGE, *map(self.day_file, self.days())]

    def day_file(self, day: date) -> Path:
        return self.path / f"{day}.jsonl"

    def warn_of_copies(self, first: date = date.min, last: date = date.max) -> None:
        """Add a notice for each conflict copy of the days from `first` to `last`.

        A sync tool makes them when two machines write to one folder, and one's work is then in the copy alone.
        """
        for name in sorted(self._names_of_days(first, last)):
            if match := _CONFLICT_COPY.fullmatch(name):
                why = (
                    f"it looks like a conflict copy. To count it, make it {match[1]}.jsonl in a new folder "
                    f"beside {self.path.name}."
                )
                self.notices.append(_skipped(f"{self.path.name}/{name}", why))

    def read_day(self, day: date, *, keep: bool = False) -> Activity | None:
        """Return a saved day: empty if it has no file, and None if its file cannot be used.

        With `keep` it goes into `loaded`, and is not decoded again while its file stays as it is.
        """
        path = self.day_file(day)
        revision = files.file_revision(str(path))
        if day in self.loaded and self.loaded[day].revision == revision:
            return self.loaded[day].activity
        stored = self._read(path, partial(self._decoded.decode, path), Activity())
        if keep and stored:
            self.loaded[day] = LoadedDay(revision, stored, is_masked=self._decoded.was_cached(stored))
        return stored

    def is_as_loaded(self) -> bool:
        """Tell whether each day in `loaded` still has the file that it was read from."""
        return all(
            loaded.revision == files.file_revision(str(self.day_file(day)))
            for day, loaded in self.loaded.items()
        )

    def is_masked(self, day: date, stored: Activity) -> bool:
        """Tell whether masking is known to change nothing in what `read_day` gave for a day."""
        return day in self.loaded and self.loaded[day].activity is stored and self.loaded[day].is_masked

    def coverage(self) -> Coverage | None:
        """Return the coverage: empty if there is none, and None if its file cannot be used."""
        return self._read(self.path / _COVERAGE, format.decode_coverage, Coverage())

    def profile(self) -> Profile | None:
        """Return the profile: empty if there is none, and None if its file cannot be used."""
        return self._read(self.path / _PROFILE, format.decode_profile, Profile())

    def _read(self, path: Path, decode: Callable[[bytes], Content], missing: Content) -> Content | None:
        try:
            with open_regular(path) as file:
                data = file.readall()
            self.holds_seals = self.holds_seals or SEAL_START.encode() in data
            return decode(data)
        except (FileNotFoundError, NotADirectoryError):
            if not os.path.lexists(path.with_name(f".{path.name}.icloud")):
                return missing
            why = f"{NOT_DOWNLOADED}. Choose Download Now for the ledger's folder in the Finder."
        except (OSError, format.UnreadableError) as error:
            why = reason(error)
        self.notices.append(_skipped(f"{self.path.name}/{path.name}", why))
        return None

    def begin_writing(self, subfolder: str = "") -> None:
        """Create the folder, or a subfolder of it, and delete any temporary files there.

        The caller holds the lock, so those were left by a run that was killed.
        """
        try:
            files.make_private_folder(self.path / subfolder)
        except OSError as error:
            raise RunError(f"cannot write in {paths.short(self.path.parent)}: {reason(error)}") from None
        for leftover in (self.path / subfolder).glob(".worklog-*.tmp"):
            with suppress(OSError):
                leftover.unlink()

    def write_day(self, day: date, activity: Activity) -> bool:
        """Write a day's file, and return whether it had to change. A day with nothing in it has no file."""
        path, data = self.day_file(day), format.encode_day(activity)
        if has_changed := self._write(path, data):
            self._decoded.remember(path, data, format.as_stored(activity))
        return has_changed

    def write_coverage(self, coverage: Coverage) -> None:
        self._write(self.path / _COVERAGE, format.encode_coverage(coverage))

    def write_profile(self, profile: Profile) -> None:
        self._write(self.path / _PROFILE, format.encode_profile(profile))

    def remove_day(self, day: date) -> None:
        """Delete a day's file, with whatever a later release has put in it."""
        try:
            self.day_file(day).unlink(missing_ok=True)
        except OSError as error:
            raise RunError(f"cannot remove {paths.short(self.day_file(day))}: {reason(error)}") from None

    def copy_in(self, source: Path, subfolder: str = "") -> None:
        """Copy a file into the folder or a subfolder, as it is."""
        target = self.path / subfolder / source.name
        try:
            files.make_private_folder(target.parent)
            with open_regular(source) as file:
                files.replace_file(target, file.readall())
        except OSError as error:
            raise RunError(f"cannot copy {paths.short(source)} to the ledger: {reason(error)}") from None

    def _write(self, path: Path, data: bytes) -> bool:
        """Replace a file atomically, unless it has these records. Return whether it changed."""
        try:
            earlier = path.read_bytes() if path.exists() else b""
            if earlier and _records(data) != _records(earlier):
                data = unknown.with_unknown_of(earlier, data)
            if _records(data) == _records(earlier):
                return False
            if _records(data):
                files.replace_file(path, data)
            else:
                path.unlink()
        except (OSError, ValueError, KeyError) as error:  # a sync tool may have changed it since it was read
            raise RunError(
                f"cannot write {paths.short(path)}: {reason(error)}. What was saved before is whole."
            ) from None
        return True


def _records(data: bytes) -> bytes:
    """Return a file without its header, whose version alone is no reason to write it again."""
    return data.partition(b"\n")[2]


def evicted_name(name: str) -> str | None:
    """Return the name of the file that iCloud has replaced by a placeholder of this name, if it is one."""
    match = _EVICTED.fullmatch(name)
    return match[1] if match else None


def names_in(folder: Path, notices: list[Notice]) -> list[str]:
    """List a folder. One that is missing is empty; so is one that cannot be read, with a notice."""
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        notices.append(_skipped(folder.name, reason(error)))
        return []


def _skipped(name: str, why: str) -> Notice:
    return notice("ledger", "file_skipped", f"{name} was left as it is, and not used: {why}")
