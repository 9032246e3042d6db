"""Asks the agents that delete their history what that means for a run."""

from collections.abc import Iterator, Mapping

from worklog import catalog, sources
from worklog.job import Job
from worklog.notices import Notice
from worklog.ranges import Range
from worklog.sources import expiry
from worklog.sources.abilities import Expiring
from worklog.stretches import Stretch


def _expiring_agents(job: Job, names: frozenset[str]) -> Iterator[Expiring]:
    return (agent for agent in sources.agents(job.settings, names) if isinstance(agent, Expiring))


def expired(when: Range, job: Job, names: frozenset[str], saved: Mapping[str, list[Stretch]]) -> list[Notice]:
    return [
        notice
        for agent in _expiring_agents(job, names)
        for notice in expiry.expired(agent, when, saved.get(agent.name, []), job.clock())
    ]


def expiring(when: Range, job: Job) -> list[Notice]:
    """While no ledger keeps them, when each agent's oldest session goes."""
    if job.settings.ledger.enabled:
        return []
    agents = _expiring_agents(job, catalog.chosen(job.selection.sources))
    return [notice for agent in agents for notice in expiry.expiring(agent, when.tz, job.clock())]


def intact_since(job: Job) -> dict[str, int]:
    """For each such agent that is in use, the instant from which nothing can have been deleted yet."""
    agents = _expiring_agents(job, frozenset(catalog.AGENTS))
    return {agent.name: at for agent in agents if (at := expiry.intact_since(agent, job.clock())) is not None}
