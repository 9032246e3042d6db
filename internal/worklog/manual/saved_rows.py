"""Makes one list of the manual file and the rows that each machine saved. docs/ledger.md gives the rules."""

import posixpath
from bisect import bisect_left
from typing import NamedTuple

from msgspec.structs import replace

from worklog.core import clock, paths
from worklog.core.files import written_at
from worklog.core.ids import fingerprint
from worklog.core.notices import Notice, notice
from worklog.history.machines import Machines, homes_here
from worklog.history.profile import ManualCopy
from worklog.history.saved_history import SavedHistory
from worklog.manual.old_formats import without_old_remark
from worklog.model.activity import ManualEntry
from worklog.settings.schema import Settings, home_zone
from worklog.sources.source import Window


def with_saved_entries(
    live: list[ManualEntry] | None, history: SavedHistory, settings: Settings
) -> tuple[list[ManualEntry], list[Notice]]:
    """Return this machine's entries and the other machines' where they fit, with notices of those left out.

    `live` is None if the manual file could not be read. This machine's saved entries then stand in for it.
    """
    machines = history.machines
    if not history.stored:
        return list(live or ()), []
    machines.learn_names(text for entry in live or () for text in (entry.project, entry.client))
    files_saved = sum(1 for profile in machines.profiles.values() if profile.manual)
    has_other_files = files_saved > (0 if live is None else 1)
    saved = history.entries(with_nearby=has_other_files)
    live = live and with_saved_repositories(with_fingerprints(live, settings), history)
    rows = SharedRows(settings, machines, history.window, live)
    return rows.merge(saved), rows.notices


def with_saved_repositories(live: list[ManualEntry], history: SavedHistory) -> list[ManualEntry]:
    """Give live entries, which have their fingerprints, the repositories that were saved with them."""
    saved = (entry for activity in reversed(history.stored.values()) for entry in activity.entries)
    by_row = {entry.row: history.machines.opener(entry.repository) for entry in saved if entry.repository}
    return [replace(entry, repository=by_row.get(entry.row, "")) for entry in live]


def with_fingerprints(entries: list[ManualEntry], settings: Settings) -> list[ManualEntry]:
    """Of each row as it is written, so that it is the same in any zone and under any home folder."""
    zone = home_zone(settings)

    def row(entry: ManualEntry) -> str:
        times = (clock.moment(at, zone).replace(tzinfo=None) for at in (entry.start, entry.end))
        project = posixpath.basename(paths.portable(entry.project))
        is_repeated_hour = clock.moment(entry.start, zone).fold
        billable = [] if entry.billable is None else [entry.billable]
        parts = (*times, project, entry.client, is_repeated_hour, *billable)
        return fingerprint("\n".join(map(str, parts)).casefold())

    return [replace(entry, row=row(entry)) for entry in entries]


def copy_here(entries: list[ManualEntry], settings: Settings, machines: Machines) -> ManualCopy:
    """The entries have their fingerprints."""
    path = str(settings.sources.manual.file)
    earlier = [machines.profiles[name].manual for name in machines.own_names if name in machines.profiles]
    rows = {entry.row for entry in entries}
    removed = {row for copy in earlier if copy for row in copy.rows + copy.removed} - rows
    return ManualCopy(paths.portable(path), written_at(path) or 0, sorted(rows), sorted(removed))


class _Version(NamedTuple):
    """One machine's manual file at one time."""

    machine: str  # by its present name
    path: str
    is_under: frozenset[str]  # those of the machine's home folders that hold it
    written: int
    seen: int  # until when it was known to be so
    rows: frozenset[str]
    removed: frozenset[str]


class SharedRows:
    """The `live` entries have their fingerprints. `notices` tells of saved rows that were left out on a guess."""

    def __init__(
        self, settings: Settings, machines: Machines, window: Window, live: list[ManualEntry] | None
    ) -> None:
        self._machines, self._window = machines, window
        self._live = live
        self.notices: list[Notice] = []
        self._versions = {
            name: self._version(machines.present_names[name], profile.manual, profile.homes, profile.saved)
            for name, profile in machines.profiles.items()
            if profile.manual
        }
        if self._live is not None:
            here, copy = machines.ledger.machine, copy_here(self._live, settings, machines)
            self._versions[here] = self._version(here, copy, homes_here(), clock.LATEST)

    def _version(self, machine: str, copy: ManualCopy, homes: list[str], saved: int) -> _Version:
        path = self._machines.opener(copy.path)
        holding = frozenset(home for home in map(self._machines.opener, homes) if path.startswith(home + "/"))
        rows, removed = frozenset(copy.rows), frozenset(copy.removed)
        return _Version(machine, path, holding, copy.written, max(saved, copy.written), rows, removed)

    def merge(self, saved: dict[str, list[ManualEntry]]) -> list[ManualEntry]:
        """`saved` has this machine first."""
        kept = list(self._live or ())
        counted = {entry.row for entry in kept}
        for machine, entries in saved.items():
            if machine == self._machines.ledger.machine and self._live is not None:
                continue
            later = self._later_versions(machine)
            for entry in dict.fromkeys(map(without_old_remark, entries)):
                if entry.row and (entry.row in counted or self._is_outdated(entry, machine, later)):
                    continue
                if self._fits(entry, machine, kept):
                    kept.insert(bisect_left(kept, entry.start, key=lambda other: other.start), entry)
                    counted.add(entry.row)
        return kept

    def _later_versions(self, machine: str) -> list[tuple[_Version, bool]]:
        """Each with whether it looks like the same file."""
        if not (theirs := self._versions.get(machine)):
            return []
        return [
            (other, _looks_shared(theirs, other))
            for other in self._versions.values()
            if other.written > theirs.seen or (_is_renamed(theirs, other) and other.seen > theirs.seen)
        ]

    def _is_outdated(self, entry: ManualEntry, machine: str, later: list[tuple[_Version, bool]]) -> bool:
        if not (theirs := self._versions.get(machine)):
            return False
        lacking = [(other, is_shared) for other, is_shared in later if entry.row not in other.rows]
        if entry.row in theirs.removed or any(
            entry.row in other.removed or _is_renamed(theirs, other) for other, _ in lacking
        ):
            return True
        if not any(is_shared for _, is_shared in lacking):
            return False
        if not self._machines.is_retired(machine):
            why = "a later copy of that file does not have. If the files are different ones, give them different names"
            self._left_out(entry, machine, why)
        return True

    def _fits(self, entry: ManualEntry, machine: str, kept: list[ManualEntry]) -> bool:
        before_its_end = bisect_left(kept, entry.end, key=lambda other: other.start)
        other = kept[before_its_end - 1] if before_its_end else None
        if other is None or other.end <= entry.start:
            return True
        is_twin = (other.start, other.end) == (entry.start, entry.end)
        if not is_twin or (entry.row and other.row and entry.client.casefold() != other.client.casefold()):
            self._left_out(entry, machine, "overlaps another")
        return False

    def _left_out(self, entry: ManualEntry, machine: str, why: str) -> None:
        if self._window.overlaps(entry.start, entry.end):
            message = f"left out {machine}'s manual entry of {clock.iso(entry.start)}, which {why}"
            self.notices.append(notice("ledger", "entries_overlap", message))


def _is_renamed(one: _Version, other: _Version) -> bool:
    return (one.machine, one.path) == (other.machine, other.path)


def _looks_shared(one: _Version, other: _Version) -> bool:
    if posixpath.basename(one.path) != posixpath.basename(other.path):
        return False
    # Two machines often have one name for their home folders, and so for two different files.
    is_one_place = one.path == other.path and one.is_under.isdisjoint(other.is_under)
    return is_one_place or not (one.rows | one.removed).isdisjoint(other.rows | other.removed)
