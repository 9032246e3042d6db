"""Writes one save, in an order that leaves the ledger whole wherever it is cut off."""

from collections.abc import Collection, Mapping
from datetime import UTC, date
from typing import Protocol

from msgspec.structs import replace

from worklog.core import clock, ranges
from worklog.core.ranges import Range
from worklog.history import coverage, local_record
from worklog.history.masked import masked, respelled_profile
from worklog.history.profile import ManualCopy, Profile
from worklog.history.sealing import Sealer
from worklog.history.store import Ledger
from worklog.masking import Masker
from worklog.model.activity import Activity
from worklog.settings import Settings
from worklog.sources.agents.expiry import Intact
from worklog.sources.source import Window

_SPARE = 3 * clock.HOUR  # for the work that runs over the range's edges


class Batch(Protocol):
    """What the sources hold of the time that a save covers, still unmasked."""

    @property
    def days(self) -> Collection[date]:
        """The days in UTC on which they hold anything."""

    @property
    def manual_copy(self) -> ManualCopy | None:
        """The rows of the manual file; None unless it could be read whole."""

    def added_to(self, stored: Activity, day: date) -> Activity:
        """Merge one day's records into what this machine has saved of that day."""

    def updated_profile(self, earlier: Profile, seal: Sealer, now: int) -> Profile:
        """Add the folders that these records name to the machine's profile, which describes it in the ledger."""


class Save:
    """One save of a range's days in UTC to this machine's folder. The caller holds the ledger's lock.

    It has a `Ledger` of its own, whose notices then tell only of the files that it had to leave as they were.
    """

    def __init__(self, when: Range, settings: Settings, now: int) -> None:
        start, end = ranges.bounds(when)
        self.window = Window(
            max(0, _midnight_before(start - _SPARE)), min(clock.LATEST, _midnight_after(end + _SPARE))
        )
        self._now, self._mask = now, Masker.from_settings(settings)
        self.ledger = Ledger(settings)
        self.ledger.begin_save()
        self._earlier_profile = self.ledger.profile(self.ledger.machine)  # None if its file is damaged

    @property
    def previous_save(self) -> int:
        """When this machine last saved; 0 if that is not known."""
        return self._earlier_profile.saved if self._earlier_profile else 0

    def write(self, batch: Batch, *, intact: Mapping[str, Intact], own_names: list[str]) -> int:
        """Write the batch, and return how many days' files changed.

        `intact` has, for each agent that deletes its history and was read in full, what it cannot have deleted yet.
        `own_names` are all names under which this machine has saved.
        """
        ledger, earlier = self.ledger, self._earlier_profile
        profile = earlier and batch.updated_profile(earlier, Sealer(self._mask), self._now)
        if profile:
            # Before any day, so that no machine meets a folder without knowing whose it is.
            self._write_profile(ledger.machine, profile)
        notices_before = len(ledger.notices)
        changed = self._write_days(batch)
        if len(ledger.notices) == notices_before:
            self._extend_coverage(intact)
        changed += sum(self._mask_again(name) for name in own_names if name != ledger.machine)
        if profile:
            self._write_profile(ledger.machine, self._finished(profile, batch))
        local_record.record_save(ledger.root / ledger.machine, self._now)
        return changed

    def _stored_days(self, machine: str) -> list[date]:
        start, end = self.window.start, self.window.end
        return [day for day in self.ledger.days(machine) if start <= clock.day_start(day, UTC) < end]

    def _write_days(self, batch: Batch) -> int:
        """Write the batch's days, and return how many changed.

        Days whose sources are gone are written too, as a row may have been deleted or a pattern added.
        """
        ledger, changed = self.ledger, 0
        for day in sorted({*batch.days, *self._stored_days(ledger.machine)}):
            if (stored := ledger.read_day(ledger.machine, day)) is not None:
                merged = masked(batch.added_to(stored, day), self._mask)
                changed += ledger.write_day(ledger.machine, day, merged)
        return changed

    def _mask_again(self, former_name: str) -> int:
        """Apply today's patterns to what this machine saved under another name, and return how many days changed."""
        ledger, changed = self.ledger, 0
        for day in self._stored_days(former_name):
            stored = ledger.read_day(former_name, day)
            if stored and (remasked := masked(stored, self._mask)) != stored:
                changed += ledger.write_day(former_name, day, remasked)
        if (profile := ledger.profile(former_name)) and profile.homes:
            self._write_profile(former_name, profile)
        return changed

    def _write_profile(self, machine: str, profile: Profile) -> None:
        self.ledger.write_profile(machine, respelled_profile(profile, Sealer(self._mask)))

    def _finished(self, profile: Profile, batch: Batch) -> Profile:
        """Record in the profile that this save has finished, and how far it reached."""
        now, window = self._now, self.window
        # An earlier reach that lies ahead comes from a clock that was wrong.
        earlier_reach = profile.reach if profile.reach <= now else 0
        return replace(
            profile,
            saved=now,
            reach=max(min(now, window.end), earlier_reach),
            whole=profile.whole or (window.start == 0 and window.end >= now),
            manual=batch.manual_copy or profile.manual,
        )

    def _extend_coverage(self, intact: Mapping[str, Intact]) -> None:
        """Record, for each agent, the whole days that are now saved with nothing of them deleted."""
        now, window = self._now, self.window
        if (earlier := self.ledger.coverage(self.ledger.machine)) is None:
            return
        covered = dict(earlier)
        for source, period in intact.items():
            stretches = earlier.get(source, [])
            start = max(window.start, _midnight_after(period.start))
            end = min(window.end, _midnight_before(now), _midnight_after(period.end))
            kept = stretches if period.clock_may_be_behind else coverage.trusted(stretches, now)
            covered[source] = coverage.extended(kept, (start, end), now)
        if any(covered[source] != earlier.get(source, []) for source in covered):
            self.ledger.write_coverage(covered)


def _midnight_before(at: int) -> int:
    return at - at % clock.DAY


def _midnight_after(at: int) -> int:
    return _midnight_before(at + clock.DAY - 1)
