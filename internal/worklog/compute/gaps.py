"""Time that does not count, for the user to claim or leave."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from worklog.compute.doubts import uncounted
from worklog.compute.hours import Hours
from worklog.core import clock, ranges
from worklog.core.clock import Seconds
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.model.evidence import Commit
from worklog.model.project import MEETINGS, Project
from worklog.model.timeline import LONGEST_GAP, Timeline


class Gap(NamedTuple):
    start: Seconds
    end: Seconds
    project: Project  # for a pause, that of the work before it
    note: str = ""


def proposals(timeline: Timeline, hours: Hours) -> list[Gap]:
    """In order. They overlap neither each other nor an entry, as rows of the manual file must not."""
    local_days, bounds = ranges.local_days(timeline.range), ranges.bounds(timeline.range)
    offers, until = list[Gap](), 0
    for meeting in sorted(timeline.proposed_evidence, key=lambda meeting: (meeting.start, meeting.end)):
        start, until = max(until, meeting.start // clock.SECOND), max(until, meeting.end // clock.SECOND)
        for free in hours.entered.outside(start, until):
            offers += (
                Gap(first, last, MEETINGS, meeting.text)
                for _, first, last in local_days.cut_seconds(*free, bounds)
            )
    subjects = {commit.key: commit.text for commit, _ in timeline.evidence_of(Commit)}
    in_meetings = Stretches((gap.start, gap.end) for gap in offers)
    offers += (
        Gap(start, end, span.project, subjects[key])
        for day in uncounted(timeline, hours)
        for span, key in day.spans
        for start, end in in_meetings.outside(span.start, span.end)
    )
    return sorted(
        [*offers, *pauses(hours, Stretches((gap.start, gap.end) for gap in offers), timeline.range)]
    )


def pauses(hours: Hours, offered: Stretches, when: Range) -> Iterator[Gap]:
    """From the claims around the range too, so that a day has the same gaps in any range."""
    ending: dict[Seconds, set[Project]] = defaultdict(set)
    starting: dict[Seconds, set[Project]] = defaultdict(set)
    for claim in hours.claims:
        starting[claim.start].add(claim.project)
        ending[claim.end].add(claim.project)
    local_days, bounds = ranges.local_days(when), ranges.bounds(when)
    busy = Stretches((claim.start, claim.end) for claim in hours.claims)
    spoken_for = Stretches([*hours.entered, *offered])
    for (_, paused), (resumed, _) in pairwise(busy):
        if (resumed - paused) * clock.SECOND >= LONGEST_GAP:
            continue
        # After parallel work, the project that goes on afterwards has the better claim.
        project = min(ending[paused] & starting[resumed] or ending[paused])
        for free in spoken_for.outside(paused, resumed):
            for _, start, end in local_days.cut_seconds(*free, bounds):
                yield Gap(start, end, project)
