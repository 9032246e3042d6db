"""Asks the agents that delete old sessions what is gone, what soon will be, and what cannot be gone yet."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from worklog.core import ranges
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch
from worklog.model import catalog
from worklog.model.session import Session
from worklog.settings.job import Job
from worklog.sources.agents import expiry
from worklog.sources.agents.abilities import Expiring
from worklog.sources.loading import load_agents


def _expiring_agents(job: Job, names: frozenset[str]) -> Iterator[Expiring]:
    """Load those of the named agents that delete old sessions."""
    return (agent for agent in load_agents(job.settings, names) if isinstance(agent, Expiring))


def expired(
    when: Range,
    job: Job,
    *,
    names: frozenset[str],
    saved: Mapping[str, list[Stretch]],
    sessions: list[Session],
) -> list[Notice]:
    """Warn of the days in the range that the named agents may have deleted before the ledger saved them.

    `saved` has the stretches that the ledger covers, by agent. The warnings count the prompts in `sessions` that were
    recovered from an agent's input history after their transcript was deleted.
    """
    start, end = ranges.bounds(when)
    recovered: dict[str, list[int]] = defaultdict(list)
    for session in sessions:
        recovered[session.source] += [
            prompt.at for prompt in session.prompts if prompt.recovered and start <= prompt.at < end
        ]
    return [
        notice
        for agent in _expiring_agents(job, names)
        for notice in expiry.expired_notices(
            agent,
            when,
            saved=saved.get(agent.name, []),
            is_saving=job.settings.ledger.saves,
            recovered=recovered[agent.name],
            now=job.clock(),
        )
    ]


def expiring(when: Range, job: Job) -> list[Notice]:
    """Return a notice of the day on which each selected agent deletes its oldest session, unless the ledger saves."""
    if job.settings.ledger.saves:
        return []
    agents = _expiring_agents(job, catalog.chosen(job.selection.sources))
    return [notice for agent in agents for notice in expiry.expiring_notices(agent, when.tz, job.clock())]


class ExpiringHistory(NamedTuple):
    """What a save must know of the agents in use that delete old sessions, by agent."""

    intact: dict[str, expiry.Intact]  # the period that it cannot have deleted yet
    # The last activity of each session that it will delete, unless that is ages away.
    activity: dict[str, list[int]]


def expiring_history(job: Job, last_save: int) -> ExpiringHistory:
    history = ExpiringHistory({}, {})
    for agent in _expiring_agents(job, frozenset(catalog.AGENTS)):
        if retention := agent.retention():
            times = agent.expiring_activity()
            history.intact[agent.name] = expiry.intact_stretch(
                agent, retention, times, now=job.clock(), last_save=last_save
            )
            if retention.period < expiry.AS_GOOD_AS_FOREVER:
                history.activity[agent.name] = times
    return history
