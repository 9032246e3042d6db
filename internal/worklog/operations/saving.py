"""Saves to the ledger: after any command that has gathered a range, and for `worklog ledger save`.

A "window" is the time that is read, in whole days in UTC.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from worklog.core import files, ranges
from worklog.core.disk_answers import DiskAnswers, remembering
from worklog.core.errors import BusyError, RunError, UsageError, reason
from worklog.core.notices import Notice, notice
from worklog.core.ranges import Range
from worklog.gather import due, filters
from worklog.gather.due import Due
from worklog.gather.expiry import ExpiringHistory, expiring_history
from worklog.gather.gatherer import cache_for, project_finder
from worklog.gather.past import Past
from worklog.gather.save_batch import SaveBatch
from worklog.history import local_record, location
from worklog.history.decoded_days import DecodedDays
from worklog.history.local_record import KeptSessions
from worklog.history.saving import Save
from worklog.manual.saved_rows import current_manual_copy, with_fingerprints
from worklog.model import catalog
from worklog.publish.gate import Gate
from worklog.results.states import SaveResult
from worklog.settings import Settings
from worklog.settings.job import Job, Selection
from worklog.sources.source import Window


def save(when: Range, job: Job) -> SaveResult:
    """Add what all sources hold of a range to the ledger, and whatever else is due. It waits for any other save."""
    if not job.settings.ledger.saves:
        setting = "read_only = true" if job.settings.ledger.enabled else "enabled = false"
        raise UsageError(f"nothing can be saved while the settings say `{setting}` under [ledger].")
    window = due.window_around(*ranges.bounds(when))
    with files.locked("ledger"), remembering({}):
        saver = _Saver(job)
        saver.save([], [window])
        saver.writer.mask_again(window)
    gate = _gate_for(saver.source_notices, job.settings)
    return SaveResult(
        folder=str(saver.writer.ledger.own_folder.path),
        days=len(saver.days),
        changed=len(saver.writer.changed),
        source_notices=gate.notices(saver.source_notices),
        ledger_notices=gate.notices(saver.writer.ledger.notices),
    )


def _gate_for(notices: list[Notice], settings: Settings) -> Gate:
    """Return a gate that keeps the names of excluded projects out of these notices."""
    projects = project_finder(settings)
    exclusions = filters.resolve(Selection(), projects)
    owners = filters.owners(exclusions, projects, (), (about.directory for about in notices))
    return Gate(settings, exclusions, owners)


def save_after_run(
    gathered: list[object], job: Job, *, looks_back: bool, shown: Iterable[Range] = ()
) -> list[Notice]:
    """Add what a command has gathered to the ledger, and whatever else is due. Return any new warnings.

    `looks_back` adds the recent days, or all history until that has once been saved. The `shown` ranges are read anew,
    for a command that showed them too long ago. If another save is under way, this one is left to the next run.
    """
    pasts = [past for past in gathered if isinstance(past, Past)]
    try:
        with files.locked("ledger", wait=False), remembering(_disk_answers_of(pasts)):
            saver = _Saver(job)
            start = max(0, job.clock() - due.RECENT) if saver.writer.earlier.whole else 0
            stretches = [*map(ranges.bounds, shown), *([(start, job.clock())] if looks_back else [])]
            saver.save(pasts, [due.window_around(*stretch) for stretch in stretches])
    except BusyError:
        return []
    except (RunError, OSError, MemoryError) as error:
        why = reason(error) if isinstance(error, OSError | MemoryError) else str(error)
        with suppress(RunError), local_record.editing() as record:
            state = record.state(location.of_days(job.settings).root)
            state.failures, state.last_failure = state.failures + 1, Gate(job.settings).line(why)
        return Gate(job.settings).notices([notice("ledger", "save_failed", f"this run was not saved: {why}")])
    told = {old for past in pasts for old in past.gatherer.machines.ledger.notices}
    return Gate(job.settings).notices(new for new in saver.writer.ledger.notices if new not in told)


def first_announcement(settings: Settings) -> str | None:
    """Return the ledger's folder if it has been saved to and the user has not been told, and take them for told."""
    root, record = location.of_days(settings).root, local_record.load()
    if record.state(root).was_announced or not record.last_saves(root):
        return None
    with suppress(RunError), local_record.editing() as record:
        record.state(root).was_announced = True
    return Gate(settings).line(str(root))


def _disk_answers_of(gathered: list[Past]) -> DiskAnswers:
    """Return what the latest `Past` that is worth saving learned of the disk, so that the save need not ask again.

    Those answers lack any newer file. So the save records only the time up to that `Past`'s beginning as saved.
    """
    return next((past.disk_answers for past in _worth_saving(gathered)), {})


def _worth_saving(gathered: list[Past]) -> list[Past]:
    """Return those that can be saved as they are, the latest first, without any whose days the later ones have."""
    chosen: list[Past] = []
    for past in reversed(gathered):
        adds_days = due.still_to_read([Due(past.window)], [later.window for later in chosen])
        if adds_days and past.has_all_sources and not past.is_outdated:
            chosen.append(past)
    return chosen


class _Saver:
    """One save, from deciding what is due to the last file. The caller holds the ledger's lock.

    It keeps the `days` on which the sources held anything, and the sources' notices.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        self.writer = Save(job.settings, job.clock(), DecodedDays(cache_for(job)))
        self.days: set[date] = set()
        self.source_notices: list[Notice] = []

    def save(self, gathered: list[Past], asked: list[Window]) -> None:
        """Save the windows of the `gathered` and the `asked` ones, and what is due. None is read twice."""
        job, earlier = self._job, self.writer.earlier
        usable = _worth_saving(gathered)
        now = min([job.clock(), *(past.began for past in usable)])
        expiring = expiring_history(job, last_save=earlier.saved)
        ledger, rules = self.writer.ledger, due.storing_rules(job.settings)
        # What the last save kept is gone if its folder is, and may be too little if the settings have changed.
        last = ledger.record.state(ledger.root).kept
        kept = last.activity if earlier.saved and last.settings == rules else {}
        unsaved = due.since_last_save(earlier, now)
        wanted = [
            *map(Due, (*asked, unsaved, *(past.window for past in gathered))),
            *due.before_deletion(expiring.activity, kept, until=unsaved.start, now=now),
            *due.before_forgetting(earlier, job.settings, until=unsaved.start, now=now),
            *(due.for_other_machines(earlier, now) if ledger.location.is_chosen else ()),
        ]
        read = [past.window for past in usable]
        # The days since the last save are always among these, so at least one reads all sources.
        pasts = usable + self._read(due.still_to_read(wanted, read))
        latest = next(past for past in pasts if past.has_all_sources)
        manual_copy = None
        if latest.has_whole_manual_file:
            entries = with_fingerprints(latest.live_entries or [], job.settings)
            manual_copy = current_manual_copy(entries, job.settings, latest.gatherer.machines)
            read = [past.window for past in pasts if past.has_all_sources]
            pasts += self._read(due.still_to_read([*due.for_new_rows(entries, earlier)], read))
        latest.gatherer.cache.tidy()
        for past in pasts:
            self._write(past, expiring, reach=now)
        self.writer.finish(
            windows=[past.window for past in pasts if past.has_all_sources],
            reach=now,
            manual=manual_copy,
            kept=KeptSessions(expiring.activity, rules),
        )

    def _read(self, wanted: list[Due]) -> list[Past]:
        return [Past(self._job, window, sources=sources) for window, sources in wanted]

    def _write(self, past: Past, expiring: ExpiringHistory, *, reach: int) -> None:
        batch, readings = SaveBatch(past, stores_prompts=self._job.stores_prompts), past.gatherer.readings
        was_read = {name for name, reading in readings.items() if reading.complete}
        intact = {name: period for name, period in expiring.intact.items() if name in was_read}
        self.writer.write(batch, intact, reach=reach)
        self.days.update(batch.days)
        self.source_notices += (
            notice for name in catalog.NAMES if name in readings for notice in readings[name].notices
        )
