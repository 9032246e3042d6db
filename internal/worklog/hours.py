"""Touches, blocks and shares. docs/hours.md explains them. Times here are whole seconds since 1970."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby, pairwise
from typing import NamedTuple

from worklog import clock, ranges
from worklog.model import Command, Commit, Project, Session
from worklog.timeline.build import Timeline
from worklog.timeline.commits import NEAR

_AFTER_A_TURN = 60


class Touch(NamedTuple):
    start: int
    end: int
    origin: Session | Commit | Command


class Block(NamedTuple):
    start: int
    end: int  # padding included
    project: Project
    touches: list[Touch]


class Span(NamedTuple):
    day: date
    start: int
    end: int
    project: Project
    manual: bool = False


class Stretches:
    """A set of instants, given as closed stretches that may overlap."""

    def __init__(self, stretches: Iterable[tuple[int, int]]) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []
        for start, end in sorted(stretches):
            if self.ends and start <= self.ends[-1]:
                self.ends[-1] = max(end, self.ends[-1])
            else:
                self.starts.append(start)
                self.ends.append(end)

    def meets(self, start: int, end: int) -> bool:
        index = bisect_left(self.ends, start)
        return index < len(self.starts) and self.starts[index] <= end

    def outside(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """What is left of the stretch from `start` to `end`."""
        for index in range(bisect_right(self.ends, start), bisect_left(self.starts, end)):
            if start < self.starts[index]:
                yield start, self.starts[index]
            start = self.ends[index]
        if start < end:
            yield start, end


@dataclass(frozen=True, slots=True)
class Hours:
    """Of every project, hidden or not: filters apply afterwards."""

    spans: list[Span]  # within the range, in order, never overlapping
    blocks: list[Block]  # also those around the range
    agent_seconds: Counter[tuple[date, Project]]


def hours(timeline: Timeline) -> Hours:
    time = timeline.settings.time
    gap, padding = (clock.length(value) // clock.SECOND for value in (time.idle_gap, time.effective_padding))
    found = [
        block for project, own in _touches(timeline).items() for block in blocks(project, own, gap, padding)
    ]
    calendar, (start, end) = clock.Calendar(timeline.range.tz), ranges.bounds(timeline.range)

    def days(first: int, last: int) -> Iterator[tuple[date, int, int]]:
        for day, since, until in calendar.cut(
            max(start, first * clock.SECOND), min(end, last * clock.SECOND)
        ):
            if since // clock.SECOND < until // clock.SECOND:
                yield day, since // clock.SECOND, until // clock.SECOND

    manual = [
        (entry.start // clock.SECOND, entry.end // clock.SECOND, project)
        for entry, project in timeline.entries
    ]
    replaced = Stretches((first, last) for first, last, _ in manual)
    pieces: dict[date, list[tuple[int, int, Project]]] = defaultdict(list)
    for block in found:
        for kept in replaced.outside(block.start, block.end):
            for day, first, last in days(*kept):
                pieces[day].append((first, last, block.project))
    spans = [span for day, own in pieces.items() for span in share(day, own)]
    spans += [
        Span(*piece, project, True)
        for first, last, project in manual
        if project
        for piece in days(first, last)
    ]
    return Hours(sorted(spans, key=lambda span: span.start), found, _agent_seconds(timeline, calendar))


def _touches(timeline: Timeline) -> dict[Project, list[Touch]]:
    time = timeline.settings.time
    longest, counted = clock.length(time.max_turn), time.count_headless
    touches: dict[Project, list[Touch]] = defaultdict(list)
    for session, project in timeline.sessions:
        headless_too = counted is True or session.originator in (counted or ())
        touches[project] += [
            Touch(prompt.at // clock.SECOND, min(prompt.until, prompt.at + longest) // clock.SECOND, session)
            for prompt in session.prompts
            if headless_too or not prompt.headless
        ]
    instants: list[tuple[Commit | Command, Project]] = [*_commits_by_hand(timeline, touches)]
    instants += (pair for pair in timeline.commands if pair[0].cwd)
    for origin, project in instants:
        touches[project].append(Touch(origin.at // clock.SECOND, origin.at // clock.SECOND, origin))
    return touches


def _commits_by_hand(
    timeline: Timeline, prompts: dict[Project, list[Touch]]
) -> Iterator[tuple[Commit, Project]]:
    """Those made near a prompt, and not by an agent."""
    near = NEAR // clock.SECOND
    for project, commits in groupby(
        sorted(timeline.commits, key=lambda pair: pair[1]), key=lambda pair: pair[1]
    ):
        present = Stretches((touch.start - near, touch.start + near) for touch in prompts.get(project, ()))
        working = turns(session for session, owner in timeline.all_sessions if owner == project)
        for commit, _ in commits:
            at = commit.at // clock.SECOND
            if present.meets(at, at) and not working.meets(at - _AFTER_A_TURN, at):
                yield commit, project


def turns(sessions: Iterable[Session]) -> Stretches:
    return Stretches((start // clock.SECOND, end // clock.SECOND) for s in sessions for start, end in s.turns)


def blocks(project: Project, touches: list[Touch], idle_gap: int, padding: int) -> Iterator[Block]:
    joined: list[Touch] = []
    latest = 0
    for touch in sorted(touches, key=lambda touch: touch.start):
        if joined and touch.start - latest > idle_gap:
            yield Block(joined[0].start, latest + padding, project, joined)
            joined = []
        latest = max(latest, touch.end) if joined else touch.end
        joined.append(touch)
    if joined:
        yield Block(joined[0].start, latest + padding, project, joined)


def share(day: date, pieces: list[tuple[int, int, Project]]) -> list[Span]:
    """Lay a day's blocks out as spans, sharing the time where they overlap."""
    spans: list[Span] = []
    for _, run in groupby(_segments(pieces), key=lambda segment: segment[3]):
        shares: dict[Project, int] = defaultdict(int)
        segments = list(run)
        for start, end, active, _ in segments:
            each, remainder = divmod(end - start, len(active))
            shares[active[0]] += remainder
            for project in active:
                shares[project] += each
        at = segments[0][0]
        for project, seconds in shares.items():
            if spans and (spans[-1].project, spans[-1].end) == (project, at):
                spans[-1] = Span(day, spans[-1].start, at + seconds, project)
            elif seconds:
                spans.append(Span(day, at, at + seconds, project))
            at += seconds
    return spans


def _segments(pieces: list[tuple[int, int, Project]]) -> Iterator[tuple[int, int, list[Project], int]]:
    """Each stretch with one set of projects, sorted by name, and the number of its unbroken run of overlap."""
    changes: dict[int, list[tuple[Project, int]]] = defaultdict(list)
    for start, end, project in pieces:
        changes[start].append((project, 1))
        changes[end].append((project, -1))
    open_blocks: dict[Project, int] = {}
    run, overlapped = 0, False
    for start, end in pairwise(sorted(changes)):
        for project, step in changes[start]:
            open_blocks[project] = open_blocks.get(project, 0) + step
        active = sorted(project for project, count in open_blocks.items() if count)
        run += not (overlapped and len(active) > 1)
        overlapped = len(active) > 1
        if active:
            yield start, end, active, run


def _agent_seconds(timeline: Timeline, calendar: clock.Calendar) -> Counter[tuple[date, Project]]:
    start, end = ranges.bounds(timeline.range)
    total: Counter[tuple[date, Project]] = Counter()
    for session, project in timeline.sessions:
        for turn_start, turn_end in session.turns:
            for day, first, last in calendar.cut(max(start, turn_start), min(end, turn_end)):
                total[day, project] += last // clock.SECOND - first // clock.SECOND
    return total
