"""One save, in an order that leaves the ledger whole wherever it is cut off."""

from datetime import UTC, date, timedelta

from msgspec.structs import replace

from worklog.core import clock, files, ranges
from worklog.core.errors import UsageError
from worklog.core.ranges import Range
from worklog.gather.expiry import intact_history
from worklog.gather.gatherer import Gatherer
from worklog.gather.machine_profile import described
from worklog.gather.save_batch import SaveBatch
from worklog.history import coverage, local_record
from worklog.history.masked import masked, respelled_profile
from worklog.history.profile import Profile
from worklog.history.sealing import Sealer
from worklog.history.store import Ledger
from worklog.job import Job
from worklog.masking import Masker
from worklog.model import catalog
from worklog.publish.gate import Gate
from worklog.results.states import SaveResult
from worklog.sources.agents.expiry import Intact
from worklog.sources.source import Window

_SPARE = 3 * clock.HOUR  # for the work that runs over the range's edges
# Longer than agents keep their transcripts, and short enough for a daily run on a large store.
_RECENT_DAYS = 45


def save_recent(when: Range, job: Job) -> SaveResult:
    """From the range's start until today, or more; everything until a save of everything has finished."""
    ledger, local_days = Ledger(job.settings), ranges.local_days(when)
    first, today = ranges.dates(when)[0], local_days.date_of(job.clock())
    profile = ledger.profile(ledger.machine)
    if not (profile and profile.whole):
        return save(ranges.all_time(when), job)
    first = min(first, today - timedelta(days=_RECENT_DAYS), local_days.date_of(profile.reach))
    return save(ranges.of_days(first, today, when), job)


def save(when: Range, job: Job) -> SaveResult:
    if not job.settings.ledger.enabled:
        raise UsageError("the ledger is off. Set `enabled = true` under [ledger] in the settings file.")
    with files.locked("ledger"):
        return _Save(when, job).run()


class _Save:
    """It has a `Ledger` of its own, so that it tells only of the files that it had to leave as they were."""

    def __init__(self, when: Range, job: Job) -> None:
        start, end = ranges.bounds(when)
        self._job, self._now, self._mask = job, job.clock(), Masker.of(job.settings)
        self._window = Window(
            max(0, _midnight_before(start - _SPARE)), min(clock.LATEST, _midnight_after(end + _SPARE))
        )
        self._ledger = Ledger(job.settings)

    def run(self) -> SaveResult:
        ledger, gatherer = self._ledger, Gatherer(self._job, frozenset(catalog.NAMES))
        ledger.begin_save()
        earlier = ledger.profile(ledger.machine)
        intact = intact_history(self._job, last_save=earlier.saved if earlier else 0)
        harvest = SaveBatch(gatherer, self._window, self._job.settings)
        profile = earlier and described(earlier, harvest, Sealer(self._mask), self._now)
        if profile:
            # Before any day, so that no machine meets a folder without knowing whose it is.
            self._write_profile(ledger.machine, profile)
        told = len(ledger.notices)
        changed = self._write_days(harvest)
        if len(ledger.notices) == told:
            self._cover({name: own for name, own in intact.items() if gatherer.readings[name].complete})
        for name in gatherer.repositories.machines.own_names:
            if name != ledger.machine:
                changed += self._mask_again(name)
        if profile:
            self._write_profile(ledger.machine, self._finished(profile, harvest))
        local_record.note(ledger.root / ledger.machine, self._now)
        gate = Gate(self._job.settings)
        readings = (gatherer.readings[name] for name in catalog.NAMES if name in gatherer.readings)
        return SaveResult(
            folder=str(ledger.root / ledger.machine),
            days=len(harvest.days),
            changed=changed,
            source_notices=gate.notices(notice for reading in readings for notice in reading.notices),
            ledger_notices=gate.notices(ledger.notices),
        )

    def _stored_days(self, machine: str) -> list[date]:
        start, end = self._window.start, self._window.end
        return [day for day in self._ledger.days(machine) if start <= clock.day_start(day, UTC) < end]

    def _write_days(self, harvest: SaveBatch) -> int:
        """Also the days whose sources are gone: a row may have been deleted, or a pattern added."""
        ledger, changed = self._ledger, 0
        for day in sorted({*harvest.days, *self._stored_days(ledger.machine)}):
            if (stored := ledger.read_day(ledger.machine, day)) is not None:
                changed += ledger.write_day(
                    ledger.machine, day, masked(harvest.added_to(stored, day), self._mask)
                )
        return changed

    def _mask_again(self, former_name: str) -> int:
        ledger, changed = self._ledger, 0
        for day in self._stored_days(former_name):
            if (stored := ledger.read_day(former_name, day)) and (
                again := masked(stored, self._mask)
            ) != stored:
                changed += ledger.write_day(former_name, day, again)
        if (profile := ledger.profile(former_name)) and profile.homes:
            self._write_profile(former_name, profile)
        return changed

    def _write_profile(self, machine: str, profile: Profile) -> None:
        self._ledger.write_profile(machine, respelled_profile(profile, Sealer(self._mask)))

    def _finished(self, profile: Profile, harvest: SaveBatch) -> Profile:
        now, window = self._now, self._window
        # An earlier reach that lies ahead comes from a clock that was wrong.
        reach = max(min(now, window.end), profile.reach if profile.reach <= now else 0)
        return replace(
            profile,
            saved=now,
            reach=reach,
            whole=profile.whole or (window.start == 0 and window.end >= now),
            manual=harvest.manual_copy or profile.manual,
        )

    def _cover(self, intact: dict[str, Intact]) -> None:
        now, window = self._now, self._window
        if (earlier := self._ledger.coverage(self._ledger.machine)) is None:
            return
        covered = dict(earlier)
        for source, own in intact.items():
            stretches = earlier.get(source, [])
            start = max(window.start, _midnight_after(own.start))
            end = min(window.end, _midnight_before(now), _midnight_after(own.end))
            kept = stretches if own.clock_may_be_behind else coverage.trusted(stretches, now)
            covered[source] = coverage.extended(kept, (start, end), now)
        if any(covered[source] != earlier.get(source, []) for source in covered):
            self._ledger.write_coverage(covered)


def _midnight_before(at: int) -> int:
    return at - at % clock.DAY


def _midnight_after(at: int) -> int:
    return _midnight_before(at + clock.DAY - 1)
