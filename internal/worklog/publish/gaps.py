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
    """Return what the user could still enter in the shown projects: pauses, and commits and meetings that earned nothing."""
    visible = VisibleDays(timeline, gate)
    # Turns in hidden projects are left out: a client must not learn that an agent ran for another.
    agent_turns = Stretches(turn for stay, turn in turns(timeline.sessions) if gate.shows(stay.project))
    published = [
        Gap(
            start=gap.start,
            end=gap.end,
            project=visible.project(gap.project),
            agent_seconds=agent_turns.covered(gap.start, gap.end),
            note=gate.phrase(gap.note),
        )
        for gap in proposals(timeline, visible.hours)
        if gate.shows(gap.project)
    ]
    return Gaps(published, zone, gate.notices(timeline.notices))
