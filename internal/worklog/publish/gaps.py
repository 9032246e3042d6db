"""Publishes what could be entered: pauses, and commits and meetings that earned nothing."""

from zoneinfo import ZoneInfo

from worklog.compute.gaps import proposals
from worklog.compute.touches import turns
from worklog.core.stretches import Stretches
from worklog.model.timeline import Timeline
from worklog.publish.gate import Gate
from worklog.publish.visible_days import VisibleDays
from worklog.results.timesheet import Gap, Gaps


def gaps(timeline: Timeline, gate: Gate, zone: ZoneInfo) -> Gaps:
    shown = VisibleDays(timeline, gate)
    # That an agent was running for another client is not this one's to know.
    running = Stretches(turn for stay, turn in turns(timeline.sessions) if gate.shows(stay.project))
    published = [
        Gap(
            start=gap.start,
            end=gap.end,
            project=shown.project(gap.project),
            agent_seconds=running.covered(gap.start, gap.end),
            note=gate.phrase(gap.note),
        )
        for gap in proposals(timeline, shown.hours)
        if gate.shows(gap.project)
    ]
    return Gaps(published, zone, gate.notices(timeline.notices))
