"""From touches to hours. docs/hours.md gives the rules.

A's touches   ──  ───   ─              ──
A's blocks    ───────────┄┄            ──┄┄     joined across short pauses, and padded
B's block            ───────────┄┄
an entry                        ═════
spans         AAAAAAAAAABBBBBBBB═════  AAAA     the overlap is shared, and the entry replaces
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from operator import attrgetter
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from worklog.compute.overlaps import Segment, runs, segments
from worklog.compute.touches import Touch, touches
from worklog.core import ranges
from worklog.core.clock import SECOND, Seconds
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.model.project import Project
from worklog.model.rules import TimeRules
from worklog.model.timeline import Timeline

Group = TypeVar("Group")

_start = attrgetter("start")


class EnteredTime(NamedTuple):
    """A manual entry, which replaces whatever was inferred in its stretch."""

    start: Seconds
    end: Seconds
    project: Project | None  # None only removes


class Block(Struct, frozen=True):
    start: Seconds
    end: Seconds  # padding included
    project: Project
    touches: list[Touch]


class Claim(NamedTuple):
    """A project's stretch, before it is cut into days or shared with others."""

    start: Seconds
    end: Seconds
    project: Project


class Span(Struct, frozen=True):
    day: date
    start: Seconds
    end: Seconds
    project: Project
    manual: bool = False
    ticket: str = ""  # once it is cut by ticket
    entered_billable: bool | None = None  # what its manual entry says, likewise

    @property
    def is_billable(self) -> bool:
        return self.project.billable if self.entered_billable is None else self.entered_billable


class Share(Struct, frozen=True):
    """What a project gets of a run in which it was alone, or in which others overlapped it."""

    day: date
    start: Seconds
    end: Seconds
    project: Project
    run: list[Segment[Project]]


class Hours(Struct, frozen=True, kw_only=True):
    """Of every project, hidden or not. All but spans and shares also cover the time around the range."""

    spans: list[Span]  # in order, never overlapping
    shares: list[Share]  # that the inferred spans are joined from
    touches: list[Touch]
    blocks: list[Block]  # each project's in order
    exact_blocks: list[Block]  # one for each exact touch; they may overlap the others, and each other
    claims: list[Claim]  # the entries, and what they leave of the blocks
    entered: Stretches

    @property
    def all_blocks(self) -> list[Block]:
        return self.blocks + self.exact_blocks


def hours_of(timeline: Timeline) -> Hours:
    entries = (
        EnteredTime(entry.start // SECOND, entry.end // SECOND, project)
        for entry, project in timeline.entries
    )
    return hours(touches(timeline, timeline.rules), entries, timeline.rules, timeline.range)


def hours(touches: Iterable[Touch], entries: Iterable[EnteredTime], rules: TimeRules, when: Range) -> Hours:
    """Work out every project's hours in a range. An exact touch, such as a meeting, is a block by itself."""
    touches, entries = list(touches), list(entries)
    exact_blocks = [
        Block(touch.start, touch.end, touch.project, [touch]) for touch in touches if touch.is_exact
    ]
    touches = [touch for touch in touches if not touch.is_exact]
    by_project = blocks_by(attrgetter("project"), touches, rules)
    blocks = [block for own in by_project.values() for block in own]
    entered = Stretches((entry.start, entry.end) for entry in entries)
    inferred = [
        Claim(*left, block.project)
        for block in blocks + exact_blocks
        for left in entered.outside(block.start, block.end)
    ]
    manual = [Claim(start, end, project) for start, end, project in entries if project]
    shares = [share for day, claims in _by_day(inferred, when).items() for share in _share(day, claims)]
    spans = joined(Span(share.day, share.start, share.end, share.project) for share in shares)
    spans += [
        Span(day, *claim, manual=True) for day, claims in _by_day(manual, when).items() for claim in claims
    ]
    spans.sort(key=_start)
    return Hours(
        spans=spans,
        shares=shares,
        touches=touches,
        blocks=blocks,
        exact_blocks=exact_blocks,
        claims=manual + inferred,
        entered=entered,
    )


def blocks_by(
    group: Callable[[Touch], Group], touches: Iterable[Touch], rules: TimeRules
) -> dict[Group, list[Block]]:
    """Each group's own blocks, in order. No group may have two projects."""
    grouped: dict[Group, list[Touch]] = defaultdict(list)
    for touch in touches:
        grouped[group(touch)].append(touch)
    return {key: list(_blocks(own, rules)) for key, own in grouped.items()}


def _blocks(touches: list[Touch], rules: TimeRules) -> Iterator[Block]:
    """Join one project's touches that are at most `idle_gap` apart."""
    first, *rest = sorted(touches, key=_start)
    members, latest = [first], first.end
    for touch in rest:
        if touch.start - latest > rules.idle_gap:
            yield Block(members[0].start, latest + rules.padding, first.project, members)
            members = []
        members.append(touch)
        if touch.end > latest:
            latest = touch.end
    yield Block(members[0].start, latest + rules.padding, first.project, members)


def _by_day(claims: list[Claim], when: Range) -> dict[date, list[Claim]]:
    local_days, bounds = ranges.local_days(when), ranges.bounds(when)
    days: dict[date, list[Claim]] = defaultdict(list)
    for claim in claims:
        for day, start, end in local_days.cut_seconds(claim.start, claim.end, bounds):
            if start < end:
                days[day].append(Claim(start, end, claim.project))
    return days


def _share(day: date, claims: list[Claim]) -> Iterator[Share]:
    """Lay a day's claims out. Each unbroken run of overlap becomes its projects' shares, end to end."""
    for run in runs(segments(claims)):
        shares: dict[Project, Seconds] = defaultdict(int)
        for segment in run:
            each, remainder = divmod(segment.end - segment.start, len(segment.owners))
            shares[segment.owners[0]] += remainder
            for project in segment.owners:
                shares[project] += each
        at = run[0].start
        for project, seconds in shares.items():
            if seconds:
                yield Share(day, at, at + seconds, project, run)
            at += seconds


def uncut(spans: Iterable[Span]) -> list[Span]:
    """As they were before they were cut by ticket."""
    return joined(replace(span, ticket="") for span in spans)


def joined(in_order: Iterable[Span]) -> list[Span]:
    """Inferred spans that touch, and differ in nothing else, become one."""
    spans: list[Span] = []
    for span in in_order:
        last = spans[-1] if spans else None
        if last and not span.manual and last == replace(span, start=last.start, end=span.start):
            spans[-1] = replace(last, end=span.end)
        else:
            spans.append(span)
    return spans
