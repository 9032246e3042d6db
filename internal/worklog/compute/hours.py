"""Turns touches (signs of work, such as prompts) and manual entries into hours. docs/hours.md gives the rules.

A's touches   ──  ───   ─              ──
A's blocks    ───────────┄┄            ──┄┄          joined across short pauses, and padded
B's blocks           ───────────┄┄           ──┄┄
a bridge                                   ··        a short pause is the person's, whatever follows it
an entry                        ═════
spans         AAAAAAAAAABBBBBBBB═════  AAAAAABBBB    the overlap is shared, and the entry replaces
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from worklog.compute.overlaps import Segment, runs, segments
from worklog.compute.touches import touches
from worklog.core import ranges
from worklog.core.clock import SECOND, Seconds
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.model.project import Project
from worklog.model.rules import TimeRules
from worklog.model.timeline import Timeline
from worklog.model.touch import Touch

Group = TypeVar("Group")

_start = attrgetter("start")


class EnteredTime(NamedTuple):
    """A manual entry, which replaces whatever was inferred in its stretch."""

    start: Seconds
    end: Seconds
    project: Project | None  # None only removes


class Block(Struct, frozen=True):
    """One project's touches, joined across short pauses and padded. An exact touch is one by itself, unpadded.

    A "bridge" is the short pause between a block and the next, which is another project's. It has the touch before it.
    """

    start: Seconds
    end: Seconds  # padding included
    project: Project
    touches: list[Touch]  # in order of start
    is_bridge: bool = False


class Claim(NamedTuple):
    """A project's stretch, before it is cut into days or shared with others."""

    start: Seconds
    end: Seconds
    project: Project


class Span(Struct, frozen=True):
    """Time that counts for one project on one day, after sharing and manual entries."""

    day: date
    start: Seconds
    end: Seconds
    project: Project
    manual: bool = False  # it comes from a manual entry, and was not inferred
    # The next two are set only once the spans are cut by ticket.
    ticket: str = ""
    entered_billable: bool | None = None  # what its manual entry says; None leaves it to the project

    @property
    def is_billable(self) -> bool:
        return self.project.billable if self.entered_billable is None else self.entered_billable


class Share(Struct, frozen=True):
    """The time that a project gets of one run, laid out as an exact stretch.

    A run is a stretch that one project has alone, or an unbroken one in which several overlap.
    """

    day: date
    start: Seconds
    end: Seconds
    project: Project
    run: list[Segment[Project]]


class Hours(Struct, frozen=True, kw_only=True):
    """The counted time of every project, hidden or not, with the steps that led to it.

    Spans and shares are cut to the range. The other fields also cover the time around it.
    """

    spans: list[Span]  # in order, never overlapping
    shares: list[Share]  # that the inferred spans are joined from
    touches: list[Touch]  # all that earn time, but for the exact ones
    withheld: list[Touch]  # those that earn none, as they came at a scheduler's beat
    blocks: list[Block]  # of those touches; each project's are in order
    exact_blocks: list[Block]  # one for each exact touch; they may overlap the others, and each other
    bridges: list[Block]  # where no other block lies
    claims: list[Claim]  # the entries, and what they leave of the blocks
    entered: Stretches  # the time of all manual entries, those that only remove included

    @property
    def all_blocks(self) -> list[Block]:
        return self.blocks + self.exact_blocks + self.bridges


def hours_of(timeline: Timeline, its_touches: list[Touch] | None = None) -> Hours:
    """Work out the hours of a timeline's range, from its manual entries and its touches, which may be known already."""
    entries = (
        EnteredTime(entry.start // SECOND, entry.end // SECOND, project)
        for entry, project in timeline.entries
    )
    return hours(its_touches or touches(timeline, timeline.rules), entries, timeline.rules, timeline.range)


def hours(touches: Iterable[Touch], entries: Iterable[EnteredTime], rules: TimeRules, when: Range) -> Hours:
    """Work out every project's hours in a range. An exact touch, such as a meeting, is a block by itself."""
    touches, entries = list(touches), list(entries)
    exact_blocks = [
        Block(touch.start, touch.end, touch.project, [touch]) for touch in touches if touch.is_exact
    ]
    withheld = [touch for touch in touches if touch.is_withheld]
    touches = [touch for touch in touches if not (touch.is_exact or touch.is_withheld)]
    by_project = blocks_by(attrgetter("project"), touches, rules)
    blocks = [block for project_blocks in by_project.values() for block in project_blocks]
    bridges = [] if rules.is_first_edition else list(_bridges(blocks, exact_blocks, rules))
    entered = Stretches((entry.start, entry.end) for entry in entries)
    inferred = [
        Claim(*not_replaced, block.project)
        for block in blocks + exact_blocks + bridges
        for not_replaced in entered.outside(block.start, block.end)
    ]
    manual = [Claim(start, end, project) for start, end, project in entries if project]
    shares = [share for day, claims in _by_day(inferred, when).items() for share in _shares(day, claims)]
    spans = joined(Span(share.day, share.start, share.end, share.project) for share in shares)
    spans += [
        Span(day, *claim, manual=True) for day, claims in _by_day(manual, when).items() for claim in claims
    ]
    spans.sort(key=_start)
    return Hours(
        spans=spans,
        shares=shares,
        touches=touches,
        withheld=withheld,
        blocks=blocks,
        exact_blocks=exact_blocks,
        bridges=bridges,
        claims=manual + inferred,
        entered=entered,
    )


def blocks_by(
    group_of: Callable[[Touch], Group], touches: Iterable[Touch], rules: TimeRules
) -> dict[Group, list[Block]]:
    """Group touches, as by project or by ticket, and join each group's into blocks, in order.

    All touches of a group must be of one project.
    """
    grouped: dict[Group, list[Touch]] = defaultdict(list)
    for touch in touches:
        grouped[group_of(touch)].append(touch)
    return {group: list(_blocks(members, rules)) for group, members in grouped.items()}


def _blocks(touches: list[Touch], rules: TimeRules) -> Iterator[Block]:
    """Join one project's touches that are at most `idle_gap` apart."""
    first, *rest = sorted(touches, key=_start)
    members, latest_end = [first], first.end
    for touch in rest:
        if touch.start - latest_end > rules.idle_gap:
            yield Block(members[0].start, latest_end + rules.padding, first.project, members)
            members = []
        members.append(touch)
        if touch.end > latest_end:
            latest_end = touch.end
    yield Block(members[0].start, latest_end + rules.padding, first.project, members)


def _bridges(blocks: list[Block], exact_blocks: list[Block], rules: TimeRules) -> Iterator[Block]:
    """Yield each short pause between two projects' blocks, for the project before it.

    So the blocks and the bridges together cover what one project would, if it had all the touches.
    """
    blocks_by_end: dict[Seconds, list[Block]] = defaultdict(list)
    for block in blocks:
        blocks_by_end[block.end].append(block)
    exact_time = Stretches((block.start, block.end) for block in exact_blocks)
    for (_, paused), (resumed, _) in pairwise(Stretches((block.start, block.end) for block in blocks)):
        if resumed - (paused - rules.padding) <= rules.idle_gap:
            for block in blocks_by_end[paused]:
                for start, end in exact_time.outside(paused, resumed):
                    yield Block(start, end, block.project, block.touches[-1:], is_bridge=True)


def _by_day(claims: list[Claim], when: Range) -> dict[date, list[Claim]]:
    """Cut claims into the range's days, and drop what lies outside the range."""
    local_days, bounds = ranges.local_days(when), ranges.bounds(when)
    days: dict[date, list[Claim]] = defaultdict(list)
    for claim in claims:
        for day, start, end in local_days.cut_seconds(claim.start, claim.end, bounds):
            if start < end:
                days[day].append(Claim(start, end, claim.project))
    return days


def _shares(day: date, claims: list[Claim]) -> Iterator[Share]:
    """Share a day's claims out, so that no second counts twice.

    Projects that overlap get equal parts, and the first by name gets the remainder. Each unbroken run of overlap is
    then laid out as its projects' shares, end to end.
    """
    for run in runs(segments(claims)):
        seconds_by_project: dict[Project, Seconds] = defaultdict(int)
        for segment in run:
            equal_part, remainder = divmod(segment.end - segment.start, len(segment.owners))
            seconds_by_project[segment.owners[0]] += remainder
            for project in segment.owners:
                seconds_by_project[project] += equal_part
        at = run[0].start
        for project, seconds in seconds_by_project.items():
            if seconds:
                yield Share(day=day, start=at, end=at + seconds, project=project, run=run)
            at += seconds


def uncut(spans: Iterable[Span]) -> list[Span]:
    """Drop the spans' tickets, and join again the spans that were cut by ticket."""
    return joined(replace(span, ticket="") for span in spans)


def joined(in_order: Iterable[Span]) -> list[Span]:
    """Join inferred spans that adjoin and differ only in their times. Manual spans stay apart."""
    spans: list[Span] = []
    for span in in_order:
        last = spans[-1] if spans else None
        if last and not span.manual and last == replace(span, start=last.start, end=span.start):
            spans[-1] = replace(last, end=span.end)
        else:
            spans.append(span)
    return spans
