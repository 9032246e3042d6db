"""`worklog ledger save` and `worklog ledger status`."""

from datetime import timedelta

from worklog.core import clock, files, ranges
from worklog.core.errors import UsageError
from worklog.core.ids import Key
from worklog.core.ranges import Range
from worklog.gather.expiry import intact_history
from worklog.gather.gatherer import Gatherer
from worklog.gather.save_batch import SaveBatch
from worklog.history.machines import Machines
from worklog.history.saving import Save
from worklog.history.store import Ledger
from worklog.job import Job
from worklog.model import catalog
from worklog.model.evidence import Commit, only
from worklog.publish import states
from worklog.publish.gate import Gate
from worklog.results.states import LedgerStatus, MachineStatus, SaveResult
from worklog.settings import Settings

# Longer than agents keep their transcripts, and short enough for a daily run on a large store.
_RECENT_DAYS = 45


def save_recent(when: Range, job: Job) -> SaveResult:
    """Save from the range's start until today, and at least the recent days and those since the last save.

    Until a save of all history has finished, save all history.
    """
    ledger, local_days = Ledger(job.settings), ranges.local_days(when)
    first, today = ranges.dates(when)[0], local_days.date_of(job.clock())
    profile = ledger.profile(ledger.machine)
    if not (profile and profile.whole):
        return save(ranges.all_time(when), job)
    first = min(first, today - timedelta(days=_RECENT_DAYS), local_days.date_of(profile.reach))
    return save(ranges.of_days(first, today, when), job)


def save(when: Range, job: Job) -> SaveResult:
    """Add what all sources hold of a range to this machine's part of the ledger."""
    if not job.settings.ledger.enabled:
        raise UsageError("the ledger is off. Set `enabled = true` under [ledger] in the settings file.")
    with files.locked("ledger"):
        gatherer = Gatherer(job, frozenset(catalog.NAMES))
        saving = Save(when, job.settings, job.clock())
        # Asked before the sources are read, as an agent may delete something in between.
        intact = intact_history(job, last_save=saving.previous_save)
        batch = SaveBatch(gatherer, saving.window, job.settings)
        changed = saving.write(
            batch,
            intact={name: period for name, period in intact.items() if gatherer.readings[name].complete},
            own_names=gatherer.machines.own_names,
        )
    gate, ledger = Gate(job.settings), saving.ledger
    readings = (gatherer.readings[name] for name in catalog.NAMES if name in gatherer.readings)
    return SaveResult(
        folder=str(ledger.root / ledger.machine),
        days=len(batch.days),
        changed=changed,
        source_notices=gate.notices(notice for reading in readings for notice in reading.notices),
        ledger_notices=gate.notices(ledger.notices),
    )


def ledger_status(settings: Settings) -> LedgerStatus:
    """Say what each machine has saved, even while the setting `ledger.enabled` is false."""
    turned_on = settings.ledger.model_copy(update={"enabled": True})
    machines = Machines(settings.model_copy(update={"ledger": turned_on}))
    ledger, listed = machines.ledger, [_machine_status(machines, name) for name in machines.names]
    if settings.ledger.enabled:
        ledger.warn_if_gone()
    raw = LedgerStatus(
        enabled=settings.ledger.enabled, folder=str(ledger.root), machines=listed, notices=ledger.notices
    )
    return states.ledger_status(raw, Gate(settings))


def _machine_status(machines: Machines, name: str) -> MachineStatus:
    ledger, profile = machines.ledger, machines.profiles.get(name)
    ledger.warn_of_copies(name)
    days, sessions, commits = [], set[Key](), 0
    for day in ledger.days(name):
        if stored := ledger.read_day(name, day):
            days.append(day)
            sessions |= {session.key for session in stored.sessions}
            commits += len(only(Commit, stored.evidence))
    is_renamed = machines.present_names[name] != name
    return MachineStatus(
        name=name,
        is_this_one=name == ledger.machine,
        days=days,
        sessions=len(sessions),
        commits=commits,
        last_save=clock.moment(profile.saved) if profile and profile.saved else None,
        state="renamed" if is_renamed else "retired" if machines.is_retired(name) else "active",
    )
