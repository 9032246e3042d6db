"""`worklog sources`, which tells the user what each source can see."""

import os

from msgspec.structs import replace

from worklog.core.ranges import Range
from worklog.gather.expiry import expiring
from worklog.gather.timeline import gather
from worklog.history.store import open_ledger
from worklog.model import catalog
from worklog.model.activity import Census
from worklog.publish import states
from worklog.publish.gate import Gate
from worklog.results.states import CacheState, Overview
from worklog.settings import Settings
from worklog.settings.job import Job
from worklog.sources.agents.unread import unread_agents
from worklog.sources.cache import location
from worklog.sources.loading import load_agent
from worklog.sources.source import census_of


def sources(when: Range, job: Job) -> Overview:
    """Return where each selected source looks and what it holds in the range, and the state of the cache."""
    timeline, chosen = gather(when, job), catalog.chosen(job.selection.sources)
    timeline = replace(
        timeline,
        notices=[*timeline.notices, *expiring(when, job)],
        census={**timeline.census, "ledger": _ledger_census(job.settings)},
    )
    is_enabled = {name: job.settings.reads(name) for name in catalog.NAMES if name in chosen}
    unread = _unread_folders(job, is_enabled)
    cache = CacheState(
        enabled=job.settings.cache.enabled, path=str(location.database_path()), size=location.size()
    )
    gate = Gate.for_timeline(timeline, job.settings)
    return states.sources(timeline, gate, is_enabled=is_enabled, unread=unread, cache=cache)


def _unread_folders(job: Job, is_enabled: dict[str, bool]) -> dict[str, list[str]]:
    """Return the existing folders of each selected agent that is off.

    Without `--source`, those of the agents that worklog cannot read are added.
    """
    folders = {
        name: [str(path) for path in load_agent(name, job.settings).places() if os.path.exists(path)]
        for name in catalog.AGENTS
        if name in is_enabled and not is_enabled[name]
    }
    return folders if job.selection.sources else folders | unread_agents()


def _ledger_census(settings: Settings) -> Census:
    """Return the ledger's folder, and how many days' files all machines have in it."""
    ledger = open_ledger(settings)
    return census_of([ledger.root], sum(len(ledger.days(machine)) for machine in ledger.machines()))
