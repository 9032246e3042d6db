"""From touches to hours. docs/hours.md gives the rules.

A's touches   ──  ───   ─              ──
A's blocks    ───────────┄┄            ──┄┄     joined across short pauses, and padded
B's block            ───────────┄┄
an entry                        ═════
spans         AAAAAAAAAABBBBBBBB═════  AAAA     the overlap is shared, and the entry replaces
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from worklog import ranges
from worklog.clock import SECOND, Seconds
from worklog.compute.touches import Touch, touches
from worklog.model import Project
from worklog.ranges import Range
from worklog.rules import TimeRules
from worklog.stretches import Stretches
from worklog.timeline import Timeline


class Entry(NamedTuple):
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


class Hours(Struct, frozen=True, kw_only=True):
    """Of every project, hidden or not. All but the spans also cover the time around the range."""

    spans: list[Span]  # in order, never overlapping
    touches: list[Touch]
    blocks: list[Block]
    claims: list[Claim]  # the entries, and what they leave of the blocks
    entered: Stretches


def hours_of(timeline: Timeline) -> Hours:
    entries = (
        Entry(entry.start // SECOND, entry.end // SECOND, project) for entry, project in timeline.entries
    )
    return hours(touches(timeline, timeline.rules), entries, timeline.rules, timeline.range)


def hours(touches: Iterable[Touch], entries: Iterable[Entry], rules: TimeRules, when: Range) -> Hours:
    touches, entries = list(touches), list(entries)
    by_project: dict[Project, list[Touch]] = defaultdict(list)
    for touch in touches:
        by_project[touch.project].append(touch)
    blocks = [block for own in by_project.values() for block in _blocks(own, rules)]
    entered = Stretches((entry.start, entry.end) for entry in entries)
    inferred = [
        Claim(*left, block.project) for block in blocks for left in entered.outside(block.start, block.end)
    ]
    manual = [Claim(start, end, project) for start, end, project in entries if project]
    spans = [span for day, claims in _by_day(inferred, when).items() for span in _share(day, claims)]
    spans += [
        Span(day, *claim, manual=True) for day, claims in _by_day(manual, when).items() for claim in claims
    ]
    spans.sort(key=lambda span: span.start)
    return Hours(spans=spans, touches=touches, blocks=blocks, claims=manual + inferred, entered=entered)


def _blocks(touches: list[Touch], rules: TimeRules) -> Iterator[Block]:
    """Join one project's touches that are at most `idle_gap` apart."""
    first, *rest = sorted(touches, key=lambda touch: touch.start)
    joined, latest = [first], first.end
    for touch in rest:
        if touch.start - latest > rules.idle_gap:
            yield Block(joined[0].start, latest + rules.padding, first.project, joined)
            joined = []
        joined.append(touch)
        latest = max(latest, touch.end)
    yield Block(joined[0].start, latest + rules.padding, first.project, joined)


def _by_day(claims: list[Claim], when: Range) -> dict[date, list[Claim]]:
    calendar, bounds = ranges.calendar(when), ranges.bounds(when)
    days: dict[date, list[Claim]] = defaultdict(list)
    for claim in claims:
        for day, start, end in calendar.cut_seconds(claim.start, claim.end, bounds):
            if start < end:
                days[day].append(Claim(start, end, claim.project))
    return days


class _Segment(Struct):
    """A stretch throughout which the same projects have a claim."""

    start: Seconds
    end: Seconds
    projects: list[Project]  # sorted by name


def _share(day: date, claims: list[Claim]) -> list[Span]:
    """Lay a day's claims out as spans. Each unbroken run of overlap becomes its projects' shares, end to end."""
    spans: list[Span] = []
    for run in _runs(_segments(claims)):
        shares: dict[Project, Seconds] = defaultdict(int)
        for segment in run:
            each, remainder = divmod(segment.end - segment.start, len(segment.projects))
            shares[segment.projects[0]] += remainder
            for project in segment.projects:
                shares[project] += each
        at = run[0].start
        for project, seconds in shares.items():
            if spans and (spans[-1].project, spans[-1].end) == (project, at):
                spans[-1] = Span(day, spans[-1].start, at + seconds, project)
            elif seconds:
                spans.append(Span(day, at, at + seconds, project))
            at += seconds
    return spans


def _segments(claims: list[Claim]) -> Iterator[_Segment]:
    changes: dict[Seconds, list[tuple[Project, int]]] = defaultdict(list)
    for start, end, project in claims:
        changes[start].append((project, 1))
        changes[end].append((project, -1))
    open_claims: Counter[Project] = Counter()
    for start, end in pairwise(sorted(changes)):
        for project, step in changes[start]:
            open_claims[project] += step
        if projects := sorted(project for project, count in open_claims.items() if count):
            yield _Segment(start, end, projects)


def _runs(segments: Iterable[_Segment]) -> list[list[_Segment]]:
    runs: list[list[_Segment]] = []
    for segment in segments:
        before = runs[-1][-1] if runs else None
        follows_overlap = before is not None and before.end == segment.start and len(before.projects) > 1
        if follows_overlap and len(segment.projects) > 1:
            runs[-1].append(segment)
        else:
            runs.append([segment])
    return runs
