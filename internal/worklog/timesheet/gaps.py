"""The pauses between counted stretches, for the user to claim or leave."""

from collections import defaultdict
from typing import NamedTuple

from worklog import clock, ranges
from worklog.hours import Stretches, turns
from worklog.model import Project
from worklog.report import Report
from worklog.timeline.build import LONGEST_GAP
from worklog.timesheet.rows import require_sound_entries


class Gap(NamedTuple):
    start: int
    end: int
    project: Project  # of the work before it
    agent_was_running: bool


def gaps(report: Report) -> list[Gap]:
    """From the blocks around the range too, so that a day has the same gaps in any range."""
    timeline = report.timeline
    require_sound_entries(timeline.notices)
    manual = [
        (entry.start // clock.SECOND, entry.end // clock.SECOND, project)
        for entry, project in timeline.entries
    ]
    entered = Stretches((start, end) for start, end, _ in manual)
    counted = [(start, end, project) for start, end, project in manual if project]
    counted += [
        (*kept, block.project)
        for block in report.hours.blocks
        for kept in entered.outside(block.start, block.end)
    ]
    ending: dict[int, set[Project]] = defaultdict(set)
    starting: dict[int, set[Project]] = defaultdict(set)
    for start, end, project in counted:
        starting[start].add(project)
        ending[end].add(project)
    busy = Stretches((start, end) for start, end, _ in counted)
    running = turns(session for session, project in timeline.sessions if timeline.view.shows(project))
    calendar, (first, last) = clock.Calendar(timeline.range.tz), ranges.bounds(timeline.range)
    found = []
    for paused, resumed in zip(busy.ends, busy.starts[1:], strict=False):
        # After parallel work, the project that goes on afterwards has the better claim.
        project = min(ending[paused] & starting[resumed] or ending[paused])
        if (resumed - paused) * clock.SECOND >= LONGEST_GAP or not timeline.view.shows(project):
            continue
        for start, end in entered.outside(paused, resumed):
            for _, since, until in calendar.cut(
                max(first, start * clock.SECOND), min(last, end * clock.SECOND)
            ):
                since, until = since // clock.SECOND, until // clock.SECOND
                found.append(Gap(since, until, project, running.meets(since + 1, until - 1)))
    return found
