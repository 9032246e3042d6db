"""Publishes the evidence that stands beside a week's blocks."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from worklog.core import ranges
from worklog.core.clock import SECOND, Seconds
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch, Stretches
from worklog.model.agent_turns import turns
from worklog.model.evidence import AT_KEYBOARD, Commit
from worklog.model.project import Project
from worklog.operations.review.listing import project_id
from worklog.publish.timesheet import LiveTimesheet, touch_titles
from worklog.render.words import time_of_day
from worklog.results.review.week import Lane, Sign


class _UncutSign(NamedTuple):
    """A sign that is not yet cut into days. Its title is masked."""

    start: Seconds
    end: Seconds
    lane: Lane
    kind: str
    project: Project | None = None
    title: str = ""
    earns: bool = False


def signs_by_day(live: LiveTimesheet, when: Range) -> dict[date, list[Sign]]:
    """Return the evidence of each of a range's days in order of time, without that of hidden projects."""
    local_days, bounds = ranges.local_days(when), ranges.bounds(when)
    by_day: dict[date, list[Sign]] = defaultdict(list)
    first, last = ranges.in_seconds(when)
    in_range = (
        one for one in (*_of_the_person(live), *_stretches(live)) if one.start < last and first <= one.end
    )
    for uncut in sorted(in_range, key=lambda uncut: uncut.start):
        if uncut.project and not live.gate.shows(uncut.project):
            continue
        # An instant is given a second, to be cut like any stretch.
        for day, start, end in local_days.cut_seconds(uncut.start, max(uncut.end, uncut.start + 1), bounds):
            sign = Sign(
                lane=uncut.lane,
                kind=uncut.kind,
                start=start,
                end=end,
                time=time_of_day(start * SECOND, when.tz),
                project=project_id(uncut.project) if uncut.project else "",
                title=uncut.title,
                earns=uncut.earns,
            )
            by_day[day].append(sign)
    return by_day


def _of_the_person(live: LiveTimesheet) -> Iterator[_UncutSign]:
    """Yield the prompts, saves, commits and meetings, whether or not they earn time."""
    timeline, hours, titles = live.timeline, live.visible.hours, touch_titles(live.timeline, live.gate)
    exact = (block.touches[0] for block in hours.exact_blocks)
    for touch in (*hours.touches, *hours.withheld, *exact):
        if touch.kind != "commit":
            lane: Lane = "meeting" if touch.is_exact else "touch"
            title = titles.get((touch.key, touch.project), "")
            yield _UncutSign(
                touch.start, touch.end, lane, touch.kind, touch.project, title, earns=not touch.is_withheld
            )
    # A commit's touch may begin before it, and an agent's commit has none.
    earning = {touch.key for touch in hours.touches}
    for commit, project in timeline.evidence_of(Commit):
        at, title = commit.start // SECOND, titles[commit.key, project]
        yield _UncutSign(at, at, "touch", commit.kind, project, title, earns=commit.key in earning)
    for proposal in timeline.proposed_evidence:
        if all(map(live.gate.shows, proposal.projects)):
            record = proposal.record
            title = live.gate.phrase(record.text)
            yield _UncutSign(
                record.start // SECOND, record.end // SECOND, "meeting", record.kind, title=title
            )


def _stretches(live: LiveTimesheet) -> Iterator[_UncutSign]:
    """Yield the times at which agents worked in each project, and those at which the person was at the keyboard."""
    turns_in: dict[Project, list[Stretch]] = defaultdict(list)
    for stay, turn in turns(live.timeline.sessions):
        turns_in[stay.project].append(turn)
    for project, project_turns in turns_in.items():
        yield from (
            _UncutSign(start, end, "agent", "agent", project) for start, end in Stretches(project_turns)
        )
    at_keyboard = Stretches(live.timeline.at_keyboard)
    yield from (_UncutSign(start, end, "keyboard", AT_KEYBOARD) for start, end in at_keyboard)
