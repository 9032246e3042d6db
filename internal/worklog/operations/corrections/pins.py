"""Keeps the hours of the rows that a correction left alone.

Parallel work is shown as shares laid end to end, but an entry replaces everyone's time in its stretch:

    blocks    A ────────────       as shown     AAAAAABBBBBB
              B ────────────       A's entered  ══════AAABBB     B has lost half

So the shares that an entry would disturb are entered too. Such an entry is called a pin.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import date

from msgspec.structs import replace

from worklog.compute.hours import Span, hours_of
from worklog.compute.tickets import Tickets
from worklog.compute.touches import touches
from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch, Stretches
from worklog.model.activity import ManualEntry
from worklog.model.project import Project
from worklog.model.timeline import ENTRY_REACH, Filter, Timeline
from worklog.model.touch import Touch
from worklog.operations.corrections.rows import InferredTime
from worklog.settings import Settings


def pins(timeline: Timeline, entered: list[ManualEntry], settings: Settings) -> dict[ManualEntry, Project]:
    """Return the entries that keep everyone's shares as they were, once the `entered` ones are written.

    Each comes with its project. Projects that the filter hides are pinned too.
    """
    if not (days := _days_around(entered, timeline.range)):
        return {}
    timeline = replace(timeline, range=days, filter=Filter(), owners={})
    all_touches = touches(timeline, timeline.rules)
    shares = [span for span in _spans(timeline, all_touches) if not span.manual]
    taken = [(entry.start // SECOND, entry.end // SECOND) for entry in entered]
    pinned: list[Span] = []
    while disturbed := _disturbed(timeline, all_touches, shares, taken):
        pinned += disturbed
        taken += [(span.start, span.end) for span in disturbed]
    if not pinned:
        return {}
    inferred = InferredTime(timeline, settings)
    described_spans = list(inferred.described_spans())

    def note_for(pin: Span) -> str:
        for described in described_spans:
            if described.phrases and described.span.start <= pin.start < described.span.end:
                return "; ".join(described.phrases)
        return ""

    return {inferred.as_row(span, note=note_for(span), ticket=span.ticket): span.project for span in pinned}


def _days_around(entered: list[ManualEntry], when: Range) -> Range | None:
    """Return those of the range's days whose shares the entries can bear on; None if there are none."""
    range_start, range_end = ranges.bounds(when)
    start = max(range_start, min((entry.start - ENTRY_REACH for entry in entered), default=range_end))
    end = min(range_end, max((entry.end + ENTRY_REACH for entry in entered), default=range_start))
    return ranges.of_days(*ranges.dates(ranges.between(start, end, when)), when) if start < end else None


def _spans(timeline: Timeline, all_touches: list[Touch]) -> list[Span]:
    return Tickets(timeline, hours_of(timeline, all_touches)).spans


def _disturbed(
    timeline: Timeline, all_touches: list[Touch], shares: list[Span], taken: list[Stretch]
) -> list[Span]:
    """Return the parts of the shares that would move if the `taken` stretches were entered.

    Only days on which a project's or a ticket's total would change count.
    """
    replaced = Stretches(
        [*taken, *((entry.start // SECOND, entry.end // SECOND) for entry, _ in timeline.entries)]
    )
    removals = [(ManualEntry(start * SECOND, end * SECOND, "-"), None) for start, end in replaced]
    actual = _spans(replace(timeline, entries=removals), all_touches)
    expected = [
        replace(span, start=start, end=end)
        for span in shares
        for start, end in replaced.outside(span.start, span.end)
    ]
    changed_days = {day for (day, _, _), _ in _totals(actual).items() ^ _totals(expected).items()}
    in_place = set(actual)
    return [span for span in expected if span.day in changed_days and span not in in_place]


def _totals(spans: Iterable[Span]) -> Counter[tuple[date, Project, str]]:
    """Sum the spans' seconds by day, project and ticket."""
    seconds: Counter[tuple[date, Project, str]] = Counter()
    for span in spans:
        seconds[span.day, span.project, span.ticket] += span.end - span.start
    return seconds
