"""The pauses between counted stretches, for the user to claim or leave."""

from itertools import pairwise
from typing import NamedTuple

from worklog import clock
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
    timeline = report.timeline
    require_sound_entries(timeline.notices)
    removed = Stretches(
        (entry.start // clock.SECOND, entry.end // clock.SECOND) for entry, _ in timeline.entries
    )
    running = turns(session for session, project in timeline.sessions if timeline.view.shows(project))
    return [
        Gap(start, end, before.project, running.meets(start + 1, end - 1))
        for before, after in pairwise(report.hours.spans)
        if (after.start - before.end) * clock.SECOND < LONGEST_GAP and timeline.view.shows(before.project)
        for start, end in removed.outside(before.end, after.start)
    ]
