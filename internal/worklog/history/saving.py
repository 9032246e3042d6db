"""Writes one save, in an order that leaves the ledger whole wherever it is cut off.

A machine's "profile" is what it says of itself in the ledger, and its "coverage" the stretches that were saved before
an agent could delete any of them.
"""

from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.stretches import Stretches
from worklog.history import coverage, format, local_record, moving
from worklog.history.decoded_days import DecodedDays
from worklog.history.local_record import KeptSessions, key
from worklog.history.machine_folder import LoadedDays, MachineFolder
from worklog.history.machines import person_of
from worklog.history.masked import masked, respelled_profile
from worklog.history.profile import ManualCopy, Profile
from worklog.history.sealing import Sealer
from worklog.history.store import open_ledger
from worklog.masking import Masker
from worklog.model.activity import Activity
from worklog.settings import Settings
from worklog.sources.agents.expiry import Intact
from worklog.sources.source import Window


class Batch(Protocol):
    """What the sources hold of some whole days in UTC, its "window", still unmasked."""

    @property
    def window(self) -> Window: ...

    @property
    def days(self) -> Collection[date]:
        """The days on which they hold anything."""

    @property
    def loaded(self) -> LoadedDays:
        """This machine's saved days, as they were read with the sources."""

    def added_to(self, stored: Activity, day: date) -> Activity:
        """Add one day's records to what this machine has saved of that day."""

    def updated_profile(self, earlier: Profile, seal: Sealer, now: int) -> Profile:
        """Add the folders that these records name to the machine's profile."""


class Save:
    """One save to this machine's folder: make it, `write` each batch, and `finish`. The caller holds the lock.

    Making one brings over what a moved ledger has left behind. It has a `ledger` of its own, whose notices then tell
    only of the files that it had to leave as they were. `changed` has the files of days that it wrote.
    """

    def __init__(self, settings: Settings, now: int, decoded: DecodedDays) -> None:
        local_record.require_machine_id()
        self._now, self._mask = now, Masker.from_settings(settings)
        self.ledger = ledger = open_ledger(settings, decoded)
        self.changed: set[Path] = set()
        self._folder, self._has_skipped_days = ledger.own_folder, False
        ledger.begin_writing()
        formerly = ledger.former_names() | self._copy_former_roots()
        earlier = self._folder.profile()  # None if its file is damaged
        self.earlier = earlier or Profile()
        self._profile = earlier and replace(
            earlier,
            formerly=sorted((dict(earlier.formerly) | formerly).items()),
            machine_id=ledger.machine_id,
            person=person_of(settings),
        )

    def _copy_former_roots(self) -> dict[str, int]:
        """Copy this machine's days and bills from where the ledger was before.

        Return the names under which other machines may still know it there, each with its last save.
        """
        ledger, known_as, copied = self.ledger, dict[str, int](), []
        for root, holds in ledger.former_roots.items():
            folders = ledger.own_folders_in(root)
            for folder in folders if holds != "bills" or ledger.location.is_chosen else ():
                moving.copy_bills_and_pushes(folder, self._folder)
            if holds == "days" and folders:
                were_read = [moving.copy_days(folder, self._folder) for folder in folders]
                copied += [root] * all(were_read)
                if len(ledger.all_folders_in(root)) > len(folders):
                    known_as |= ledger.record.last_saves(root)
        known_as.pop(ledger.machine, None)
        if copied or key(self._folder.path) not in ledger.record.saved:
            with local_record.editing() as record:
                ledger.note_write(record, self._now)
                record.roots[key(ledger.location.settings_file)] |= dict.fromkeys(
                    map(key, copied), "copied days"
                )
        return known_as

    def write(self, batch: Batch, intact: Mapping[str, Intact], *, reach: int) -> None:
        """Write the days of a batch that have changed. It has what the sources held at the time `reach`.

        `intact` has, for each agent that deletes its history and was read in full, what it cannot have deleted yet.
        """
        if self._profile:
            # Before any day, so that no machine meets a folder without knowing whose it is.
            self._profile = batch.updated_profile(self._profile, Sealer(self._mask), self._now)
            self._write_profile(self._folder, self._profile)
        notices_before, self._folder.loaded = len(self.ledger.notices), batch.loaded
        # Days whose sources are gone are taken too, as a row may have been deleted or a pattern added.
        for day in sorted({*batch.days, *self._folder.days_between(batch.window.start, batch.window.end)}):
            if (stored := self._folder.read_day(day)) is not None:
                self._write_day(self._folder, day, batch.added_to(stored, day), stored)
        self.ledger.decoded.store()
        if len(self.ledger.notices) == notices_before:
            self._extend_coverage(batch.window, intact, reach)
        else:
            self._has_skipped_days = True

    def mask_again(self, window: Window) -> None:
        """Apply today's patterns to what this machine saved under another name, or in a former folder."""
        for folder in self.ledger.left_folders():
            for day in folder.days_between(window.start, window.end):
                if stored := folder.read_day(day):
                    self._write_day(folder, day, stored, stored)
            if (profile := folder.profile()) and profile.homes:
                self._write_profile(folder, profile)

    def finish(
        self, *, windows: list[Window], reach: int, manual: ManualCopy | None, kept: KeptSessions
    ) -> None:
        """Record that these windows are saved from all sources, up to the time `reach`.

        `manual` has the manual file's rows if it could be read, and `kept` the sessions that an agent will delete.
        """
        if profile := self._profile:
            earlier = ((start, min(end, reach)) for start, end in profile.covers if start < reach)
            saved = ((window.start, min(window.end, reach)) for window in windows if window.start < reach)
            covers = Stretches([*earlier, *saved])
            finished = replace(
                profile,
                saved=self._now,
                reach=reach,
                whole=profile.whole or covers.covered(0, reach) == reach,
                covers=list(covers),
                manual=manual or profile.manual,
            )
            self._write_profile(self._folder, finished)
        with local_record.editing() as record:
            self.ledger.note_write(record, self._now)
            state = record.state(self.ledger.root)
            state.failures, state.last_failure = 0, ""
            if not self._has_skipped_days:
                state.kept = kept

    def _write_day(self, folder: MachineFolder, day: date, activity: Activity, stored: Activity) -> None:
        if folder.is_masked(day, stored) and format.is_stored_alike(activity, stored):
            return
        activity = masked(activity, self._mask)
        if not format.is_stored_alike(activity, stored) and folder.write_day(day, activity):
            self.changed.add(folder.day_file(day))

    def _write_profile(self, folder: MachineFolder, profile: Profile) -> None:
        folder.write_profile(respelled_profile(profile, Sealer(self._mask)))

    def _extend_coverage(self, window: Window, intact: Mapping[str, Intact], reach: int) -> None:
        """Record, for each agent, the whole days that are now saved with nothing of them deleted."""
        now = self._now
        if not intact or (earlier := self._folder.coverage()) is None:
            return
        covered = dict(earlier)
        for source, period in intact.items():
            stretches = earlier.get(source, [])
            start = max(window.start, clock.midnight_after(period.start))
            end = min(window.end, clock.midnight_before(reach), clock.midnight_after(period.end))
            kept = stretches if period.clock_may_be_behind else coverage.trusted(stretches, now)
            covered[source] = coverage.extended(kept, (start, end), now)
        self._folder.write_coverage(covered)
