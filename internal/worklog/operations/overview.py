"""What each source can see, and what the ledger holds: the answers of `sources` and `ledger status`."""

import os

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.ids import Key
from worklog.core.ranges import Range
from worklog.gather.expiry import expiring
from worklog.gather.timeline import gather
from worklog.history.machines import Machines
from worklog.history.store import Ledger
from worklog.job import Job
from worklog.model import catalog
from worklog.model.activity import Census
from worklog.publish import states
from worklog.publish.gate import Gate
from worklog.results.states import CacheState, LedgerStatus, Machine, Overview
from worklog.settings import Settings
from worklog.sources.agents.unread import unread_agents
from worklog.sources.cache import location
from worklog.sources.loading import load_agent
from worklog.sources.source import census_of


def sources(when: Range, job: Job) -> Overview:
    timeline, chosen = gather(when, job), catalog.chosen(job.selection.sources)
    timeline = replace(
        timeline,
        notices=[*timeline.notices, *expiring(when, job)],
        census={**timeline.census, "ledger": _ledger_census(job.settings)},
    )
    is_enabled = {name: job.settings.reads(name) for name in catalog.NAMES if name in chosen}
    unread = {
        name: [str(path) for path in load_agent(name, job.settings).places() if os.path.exists(path)]
        for name in catalog.AGENTS
        if name in chosen and not is_enabled[name]
    }
    unread |= {} if job.selection.sources else unread_agents()
    cache = CacheState(
        enabled=job.settings.cache.enabled, path=str(location.database_path()), size=location.size()
    )
    gate = Gate.of(timeline, job.settings)
    return states.sources(timeline, gate, is_enabled=is_enabled, unread=unread, cache=cache)


def _ledger_census(settings: Settings) -> Census:
    if not settings.ledger.enabled:
        return Census()
    ledger = Ledger(settings)
    return census_of([ledger.root], sum(len(ledger.days(machine)) for machine in ledger.machines()))


def ledger_status(settings: Settings) -> LedgerStatus:
    # A ledger that is off is listed too.
    turned_on = settings.ledger.model_copy(update={"enabled": True})
    machines = Machines(settings.model_copy(update={"ledger": turned_on}))
    ledger, listed = machines.ledger, [_machine(machines, name) for name in machines.names]
    if settings.ledger.enabled:
        ledger.warn_if_gone()
    raw = LedgerStatus(
        enabled=settings.ledger.enabled, folder=str(ledger.root), machines=listed, notices=ledger.notices
    )
    return states.ledger_status(raw, Gate(settings))


def _machine(machines: Machines, name: str) -> Machine:
    ledger, profile = machines.ledger, machines.profiles.get(name)
    ledger.warn_of_copies(name)
    days, sessions, commits = [], set[Key](), 0
    for day in ledger.days(name):
        if stored := ledger.read_day(name, day):
            days.append(day)
            sessions |= {session.key for session in stored.sessions}
            commits += len(stored.commits)
    is_renamed = machines.present_names[name] != name
    return Machine(
        name=name,
        is_this_one=name == ledger.machine,
        days=days,
        sessions=len(sessions),
        commits=commits,
        last_save=clock.moment(profile.saved) if profile and profile.saved else None,
        state="renamed" if is_renamed else "retired" if machines.is_retired(name) else "active",
    )
