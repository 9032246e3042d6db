"""Asks the agents that delete their history what that means for a run."""

from collections import Counter
from collections.abc import Iterator, Mapping

from worklog.core import ranges
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch
from worklog.job import Job
from worklog.model import catalog
from worklog.model.session import Session
from worklog.sources.agents import expiry
from worklog.sources.agents.abilities import Expiring
from worklog.sources.loading import load_agents


def _expiring_agents(job: Job, names: frozenset[str]) -> Iterator[Expiring]:
    return (agent for agent in load_agents(job.settings, names) if isinstance(agent, Expiring))


def expired(
    when: Range,
    job: Job,
    *,
    names: frozenset[str],
    saved: Mapping[str, list[Stretch]],
    sessions: list[Session],
) -> list[Notice]:
    start, end = ranges.bounds(when)
    recovered = Counter(
        s.source for s in sessions for prompt in s.prompts if prompt.recovered and start <= prompt.at < end
    )
    return [
        notice
        for agent in _expiring_agents(job, names)
        for notice in expiry.expired_notices(
            agent, when, saved=saved.get(agent.name, []), recovered=recovered[agent.name], now=job.clock()
        )
    ]


def expiring(when: Range, job: Job) -> list[Notice]:
    """While no ledger keeps them, when each agent's oldest session goes."""
    if job.settings.ledger.enabled:
        return []
    agents = _expiring_agents(job, catalog.chosen(job.selection.sources))
    return [notice for agent in agents for notice in expiry.expiring_notices(agent, when.tz, job.clock())]


def intact_history(job: Job, last_save: int) -> dict[str, expiry.Intact]:
    """Of each such agent that is in use."""
    agents = _expiring_agents(job, frozenset(catalog.AGENTS))
    return {
        agent.name: own for agent in agents if (own := expiry.intact_stretch(agent, job.clock(), last_save))
    }
