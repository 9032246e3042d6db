"""Signs that the hours are not the person's, or that some of the person's are missing."""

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
from worklog.model.session import Prompt
from worklog.model.timeline import PlacedSession, Timeline

LONGEST_BLOCK: Seconds = 10 * 3600
DOZEN = 12
_SHORTEST_BEAT: Seconds = 30
_JITTER, _MOST_JITTER = 0.05, 300
_FEWEST_COMMITS = 3
# A person reads an answer before writing again, and a script does not.
_CHAT_PROMPTS, _CHAT_PAUSE = 5, (10 * SECOND, 30 * clock.MINUTE)


class Doubt(Struct, frozen=True, kw_only=True):
    start: Seconds
    end: Seconds
    project: Project
    session: Key | None  # the one with most of its touches
    beat: Seconds | None  # the fixed interval of its prompts; None for a block that is only too long


def doubts(counted: Hours) -> list[Doubt]:
    """A net for schedulers that no parser knows. Time that a manual entry has replaced is beyond doubt."""
    prompts: dict[Key | Project, list[Touch]] = defaultdict(list)
    for touch in sorted(
        (touch for touch in counted.touches if touch.kind == "prompt"), key=attrgetter("start")
    ):
        if touch.start not in counted.entered:
            prompts[touch.key].append(touch)
            prompts[touch.project].append(touch)  # some schedulers open a session for each run
    regular: dict[Touch, Doubt] = {}
    for run in (run for own in prompts.values() for run in _regular_runs(own)):
        beat = (run[-1].start - run[0].start) // (len(run) - 1)
        regular.setdefault(
            run[0],
            Doubt(start=run[0].start, end=run[-1].end, project=run[0].project, session=run[0].key, beat=beat),
        )
    long = [
        Doubt(start=block.start, end=block.end, project=block.project, session=_busiest(block), beat=None)
        for block in counted.all_blocks
        if sum(end - start for start, end in counted.entered.outside(block.start, block.end)) > LONGEST_BLOCK
    ]
    return sorted([*regular.values(), *long], key=lambda doubt: doubt.start)


def _regular_runs(prompts: list[Touch]) -> Iterator[list[Touch]]:
    if len(prompts) < DOZEN or not _has_even_steps(prompts):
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


def _has_even_steps(prompts: list[Touch]) -> bool:
    """A quick test that any regular run passes: its every third interval is much like the one before."""
    starts = [prompt.start for prompt in prompts]
    triples = zip(starts[::3], starts[1::3], starts[2::3], strict=False)
    are_even = bytes(abs(c - 2 * b + a) <= _JITTER * (b - a) for a, b, c in triples)
    return b"\1\1\1" in are_even


def _busiest(block: Block) -> Key | None:
    keys = [touch.key for touch in block.touches if touch.kind in ("prompt", "action")]
    return Counter(keys).most_common(1)[0][0] if keys else None


def looks_like_chat(placed: PlacedSession, timeline: Timeline) -> bool:
    """Whether its headless prompts in the range, which earn nothing, came at a person's uneven pace."""
    session, (start, end) = placed.session, ranges.bounds(timeline.range)
    if len(session.prompts) < _CHAT_PROMPTS or timeline.rules.counts_headless(session.originator):
        return False
    prompts = sorted(
        (p for p in session.prompts if p.headless and start <= p.at < end), key=lambda prompt: prompt.at
    )
    paced = [pair for pair in pairwise(prompts) if _CHAT_PAUSE[0] <= _pause(*pair) <= _CHAT_PAUSE[1]]
    if len(paced) < _CHAT_PROMPTS - 1:
        return False
    return _is_uneven([_pause(*pair) for pair in paced]) and _is_uneven([b.at - a.at for a, b in paced])


def _pause(before: Prompt, prompt: Prompt) -> int:
    return prompt.at - before.until


def _is_uneven(lengths: list[int]) -> bool:
    return max(lengths) > 1.25 * min(lengths)


class Uncounted(Struct, frozen=True):
    """A day's commits by hand that lie outside all counted and manual time, and the time that they would earn."""

    day: date
    commits: list[Touch]
    spans: list[tuple[Span, Key]]  # each with the commit that comes next in it


def uncounted(timeline: Timeline, counted: Hours) -> list[Uncounted]:
    """Only while the user has not said whether commits count."""
    if timeline.rules.count_commits is not None:
        return []
    taken = Stretches([*counted.entered, *((claim.start, claim.end) for claim in counted.claims)])
    outside = [touch for touch in lone_commits(timeline, counted.touches) if touch.end not in taken]
    local_days, (start, end) = ranges.local_days(timeline.range), ranges.bounds(timeline.range)
    commits: dict[date, list[Touch]] = defaultdict(list)
    for touch in sorted(outside, key=lambda touch: touch.end):
        if start <= touch.end * SECOND < end and not touch.project.excluded:
            commits[local_days.date_of(touch.end * SECOND)].append(touch)
    days = {day: Uncounted(day, own, []) for day, own in commits.items() if len(own) >= _FEWEST_COMMITS}
    if days:
        for span in hours(
            outside, (EnteredTime(*stretch, None) for stretch in taken), timeline.rules, timeline.range
        ).spans:
            own = [touch for touch in commits.get(span.day, ()) if touch.project == span.project]
            if own and span.day in days:
                following = next((touch for touch in own if touch.end >= span.start), own[-1])
                days[span.day].spans.append((span, following.key))
    return list(days.values())
