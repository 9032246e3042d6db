"""Warns of work that a range may lack, as it was done with an agent that worklog cannot read."""

from worklog.core import ranges
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.settings.job import Job
from worklog.sources.agents.unread import unread_notices


def unread_history(when: Range, job: Job) -> list[Notice]:
    """Return the warnings, or none if the user named the sources, and so left all others out on purpose.

    A filter on projects or clients changes nothing, as nothing tells whose that work was.
    """
    if job.selection.sources:
        return []
    return unread_notices(*ranges.bounds(when), job.settings.sources.unread)
