"""`search`, which answers "when did I work on this?"."""

from worklog.core.errors import UsageError
from worklog.core.ranges import Range
from worklog.core.text_search import parse_query
from worklog.gather.timeline import gather
from worklog.publish import search as published
from worklog.publish.gate import Gate
from worklog.results.search import Search
from worklog.settings.job import Job

_LONGEST = 1000


def search(arguments: list[str], when: Range, job: Job) -> Search:
    """Return the work in the range that mentions all of these words and phrases."""
    query = parse_query(arguments)
    if not 0 < sum(map(len, query)) <= _LONGEST:
        raise UsageError(
            f"give 1 to {_LONGEST:,} characters to search for, as in: worklog search retry limit"
        )
    timeline = gather(when, job, query=query)
    return published.search(timeline, Gate.for_timeline(timeline, job.settings), query)
