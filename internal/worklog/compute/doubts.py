"""Finds signs that counted hours are not the person's, or that some of the person's hours are missing.

A "block" is one project's "touches" (signs of work, such as prompts), joined across short pauses.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct

from worklog.compute.hours import Block, EnteredTime, Hours, Span, hours
from worklog.compute.touches import Touch, lone_commits
from worklog.core import clock, ranges
from worklog.core.clock import SECOND, Seconds
from worklog.core.ids import Key
from worklog.core.stretches import Stretches
from worklog.model.project import Project
from worklog.model.timeline import PlacedSession, Timeline

LONGEST_BLOCK: Seconds = 10 * 3600  # a longer block is in doubt
DOZEN = 12  # this many prompts in a row at a steady interval are in doubt
_SHORTEST_BEAT: Seconds = 30
# Steady intervals differ by no more than this part of the shortest one, and by no more than this many seconds.
_JITTER = 0.05
_MOST_JITTER: Seconds = 300
_FEWEST_COMMITS = 3  # a day with fewer uncounted ones is not worth a warning
_FEWEST_CHAT_PROMPTS = 5
# A person reads an answer before writing again, and a script does not.
_SHORTEST_CHAT_PAUSE, _LONGEST_CHAT_PAUSE = 10 * SECOND, 30 * clock.MINUTE


class Doubt(Struct, frozen=True, kw_only=True):
    """A stretch of counted time that may have been a scheduler's and not the person's."""

    start: Seconds
    end: Seconds
    project: Project
    session: Key | None  # that of a run's first prompt, or the one with most of a block's touches
    beat: Seconds | None  # the fixed interval of its prompts; None for a block that is only too long


def doubts(counted: Hours) -> list[Doubt]:
    """Return, in order, the runs of prompts that are too regular and the blocks that are too long for a person.

    This catches schedulers that no parser knows. Time that a manual entry has replaced is never in doubt.
    """
    return sorted([*_too_regular(counted), *_too_long(counted)], key=attrgetter("start"))


def _too_regular(counted: Hours) -> list[Doubt]:
    """Return a doubt for each regular run of prompts in one session or in one project."""
    prompts = [touch for touch in counted.touches if touch.kind == "prompt"]
    groups: dict[Key | Project, list[Touch]] = defaultdict(list)
    for prompt in sorted(prompts, key=attrgetter("start")):
        if prompt.start not in counted.entered:
            groups[prompt.key].append(prompt)
            groups[prompt.project].append(prompt)  # some schedulers open a session for each run
    by_first_prompt: dict[Touch, Doubt] = {}  # so a run that shows in both of its groups counts once
    for group in groups.values():
        for run in _regular_runs(group):
            first, last = run[0], run[-1]
            beat = (last.start - first.start) // (len(run) - 1)
            doubt = Doubt(
                start=first.start, end=last.end, project=first.project, session=first.key, beat=beat
            )
            by_first_prompt.setdefault(first, doubt)
    return list(by_first_prompt.values())


def _too_long(counted: Hours) -> list[Doubt]:
    """Return a doubt for each block that has more than `LONGEST_BLOCK` outside manual entries."""
    return [
        Doubt(
            start=block.start,
            end=block.end,
            project=block.project,
            session=_busiest_session(block),
            beat=None,
        )
        for block in counted.all_blocks
        if sum(end - start for start, end in counted.entered.outside(block.start, block.end)) > LONGEST_BLOCK
    ]


def _regular_runs(prompts: list[Touch]) -> Iterator[list[Touch]]:
    """Yield each run of a dozen or more prompts in a row that came at a steady interval."""
    if len(prompts) < DOZEN or not _may_hold_regular_run(prompts):
        return
    run, shortest, longest = prompts[:1], 0, 0
    for before, prompt in pairwise(prompts):
        interval = prompt.start - before.start
        shortest, longest = min(shortest, interval), max(longest, interval)
        if shortest >= _SHORTEST_BEAT and longest - shortest <= min(_JITTER * shortest, _MOST_JITTER):
            run.append(prompt)
            continue
        if len(run) >= DOZEN:
            yield run
        run, shortest, longest = [before, prompt], interval, interval
    if len(run) >= DOZEN:
        yield run


def _may_hold_regular_run(prompts: list[Touch]) -> bool:
    """Tell quickly whether the prompts are worth searching for a regular run.

    They are taken in threes. Any run of a dozen holds three threes in a row whose two intervals are much alike.
    """
    starts = [prompt.start for prompt in prompts]
    threes = zip(starts[::3], starts[1::3], starts[2::3], strict=False)
    are_even = bytes(
        abs((third - second) - (second - first)) <= _JITTER * (second - first)
        for first, second, third in threes
    )
    return bytes([True, True, True]) in are_even


def _busiest_session(block: Block) -> Key | None:
    """Return the session with the most prompts and actions in a block; None if it has neither."""
    keys = [touch.key for touch in block.touches if touch.kind in ("prompt", "action")]
    return Counter(keys).most_common(1)[0][0] if keys else None


def looks_like_chat(placed: PlacedSession, timeline: Timeline) -> bool:
    """Tell whether a session's headless prompts in the range came at a person's uneven pace.

    A prompt is "headless" if it came through a script or SDK. Only those that earn nothing are looked at.
    """
    session, (start, end) = placed.session, ranges.bounds(timeline.range)
    if len(session.prompts) < _FEWEST_CHAT_PROMPTS or timeline.rules.counts_headless(session.originator):
        return False
    headless = [prompt for prompt in session.prompts if prompt.headless and start <= prompt.at < end]
    pauses, intervals = [], []  # from the end of the turn before, and from its start
    for before, prompt in pairwise(sorted(headless, key=attrgetter("at"))):
        pause = prompt.at - before.until
        if _SHORTEST_CHAT_PAUSE <= pause <= _LONGEST_CHAT_PAUSE:
            pauses.append(pause)
            intervals.append(prompt.at - before.at)
    return len(pauses) >= _FEWEST_CHAT_PROMPTS - 1 and _is_uneven(pauses) and _is_uneven(intervals)


def _is_uneven(lengths: list[int]) -> bool:
    return max(lengths) > 1.25 * min(lengths)


class UncountedDay(Struct, frozen=True):
    """A day's commits by hand that lie outside all counted and manual time, and the time that they would earn."""

    day: date
    commits: list[Touch]  # each ends at the time of its commit
    spans: list[tuple[Span, Key]]  # each with the commit that comes next in it


def uncounted(timeline: Timeline, counted: Hours) -> list[UncountedDay]:
    """Return the days of the range on which several commits by hand earned no time.

    Return none once the user has said whether commits count.
    """
    if timeline.rules.count_commits is not None:
        return []
    taken = Stretches([*counted.entered, *((claim.start, claim.end) for claim in counted.claims)])
    outside = [touch for touch in lone_commits(timeline, counted.touches) if touch.end not in taken]
    local_days, (start, end) = ranges.local_days(timeline.range), ranges.bounds(timeline.range)
    commits_on: dict[date, list[Touch]] = defaultdict(list)
    for touch in sorted(outside, key=attrgetter("end")):
        if start <= touch.end * SECOND < end and not touch.project.excluded:
            commits_on[local_days.date_of(touch.end * SECOND)].append(touch)
    days = {
        day: UncountedDay(day, commits, [])
        for day, commits in commits_on.items()
        if len(commits) >= _FEWEST_COMMITS
    }
    if not days:
        return []
    # These commits could earn only the time that is still free.
    removals = (EnteredTime(*stretch, project=None) for stretch in taken)
    for span in hours(outside, removals, timeline.rules, timeline.range).spans:
        commits = [touch for touch in commits_on.get(span.day, ()) if touch.project == span.project]
        if commits and span.day in days:
            following = next((touch for touch in commits if touch.end >= span.start), commits[-1])
            days[span.day].spans.append((span, following.key))
    return list(days.values())
