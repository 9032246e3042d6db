"""`search`, which answers "when did I work on this?"."""

from worklog.core.errors import UsageError
from worklog.core.ranges import Range
from worklog.gather.timeline import gather
from worklog.job import Job
from worklog.publish import search as published
from worklog.publish.gate import Gate
from worklog.results.search import Search

_LONGEST = 1000


def search(text: str, when: Range, job: Job) -> Search:
    """Return the work in the range that mentions the text."""
    if not 0 < len(text.strip()) <= _LONGEST:
        raise UsageError(
            f'give 1 to {_LONGEST:,} characters to search for, as in: worklog search "retry limit"'
        )
    timeline = gather(when, job, query=text)
    return published.search(timeline, Gate.for_timeline(timeline, job.settings), text)
