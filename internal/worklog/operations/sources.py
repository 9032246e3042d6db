"""`worklog sources`: what each source can see."""

import os

from msgspec.structs import replace

from worklog.core.ranges import Range
from worklog.gather.expiry import expiring
from worklog.gather.timeline import gather
from worklog.history.store import Ledger
from worklog.job import Job
from worklog.model import catalog
from worklog.model.activity import Census
from worklog.publish import states
from worklog.publish.gate import Gate
from worklog.results.states import CacheState, Overview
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
