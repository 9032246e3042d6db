"""The pauses between counted stretches, for the user to claim or leave."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from worklog import clock, ranges
from worklog.clock import Seconds
from worklog.compute.hours import Hours
from worklog.model import Project
from worklog.ranges import Range
from worklog.stretches import Stretches
from worklog.timeline import LONGEST_GAP


class Gap(NamedTuple):
    start: Seconds
    end: Seconds
    project: Project  # of the work before it


def gaps(hours: Hours, offered: Stretches, when: Range) -> Iterator[Gap]:
    """From the claims around the range too, so that a day has the same gaps in any range.

    What is `offered` otherwise is left out, as rows of the manual file must not overlap.
    """
    ending: dict[Seconds, set[Project]] = defaultdict(set)
    starting: dict[Seconds, set[Project]] = defaultdict(set)
    for claim in hours.claims:
        starting[claim.start].add(claim.project)
        ending[claim.end].add(claim.project)
    calendar, bounds = ranges.calendar(when), ranges.bounds(when)
    busy = Stretches((claim.start, claim.end) for claim in hours.claims)
    spoken_for = Stretches([*hours.entered, *offered])
    for (_, paused), (resumed, _) in pairwise(busy):
        if (resumed - paused) * clock.SECOND >= LONGEST_GAP:
            continue
        # After parallel work, the project that goes on afterwards has the better claim.
        project = min(ending[paused] & starting[resumed] or ending[paused])
        for free in spoken_for.outside(paused, resumed):
            for _, start, end in calendar.cut_seconds(*free, bounds):
                yield Gap(start, end, project)
