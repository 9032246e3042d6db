"""Keeps the hours of the rows that an edit left alone.

Parallel work is shown as shares laid end to end, but an entry replaces everyone's time in its stretch:

    blocks    A ────────────       as shown     AAAAAABBBBBB
              B ────────────       A's entered  ══════AAABBB     B has lost half

So the shares that an entry would disturb are entered too.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import date

from msgspec.structs import replace

from worklog.compute.hours import Span, hours_of
from worklog.compute.tickets import Tickets
from worklog.core.clock import SECOND
from worklog.core.stretches import Stretch, Stretches
from worklog.model.activity import ManualEntry
from worklog.model.project import Project
from worklog.model.timeline import Filter, Timeline
from worklog.operations.corrections.spans import Spans
from worklog.settings import Settings


def pins(timeline: Timeline, entered: list[ManualEntry], settings: Settings) -> list[ManualEntry]:
    spans = Spans(replace(timeline, filter=Filter(), owners={}), settings)
    shown = [span for span in spans.shown.tickets.spans if not span.manual]
    taken = [(entry.start // SECOND, entry.end // SECOND) for entry in entered]
    pinned: list[Span] = []
    while disturbed := _disturbed(timeline, shown, taken):
        pinned += disturbed
        taken += [(span.start, span.end) for span in disturbed]
    words = [each for each in spans.described() if each.items] if pinned else []

    def note(span: Span) -> str:
        return next(
            ("; ".join(each.items) for each in words if each.span.start <= span.start < each.span.end), ""
        )

    return [spans.entry(span.start, span.end, span.project, note(span), span.ticket) for span in pinned]


def _disturbed(timeline: Timeline, shown: list[Span], taken: list[Stretch]) -> list[Span]:
    """What is left of the shown spans that would have moved, on the days whose totals would."""
    gone = Stretches(
        [*taken, *((entry.start // SECOND, entry.end // SECOND) for entry, _ in timeline.entries)]
    )
    removals = [(ManualEntry(start * SECOND, end * SECOND, "-"), None) for start, end in gone]
    changed = replace(timeline, entries=removals)
    actual = Tickets(changed, hours_of(changed)).spans
    expected = [
        replace(span, start=start, end=end)
        for span in shown
        for start, end in gone.outside(span.start, span.end)
    ]
    days = {day for (day, _, _), _ in _totals(actual).items() ^ _totals(expected).items()}
    in_place = set(actual)
    return [span for span in expected if span.day in days and span not in in_place]


def _totals(spans: Iterable[Span]) -> Counter[tuple[date, Project, str]]:
    seconds: Counter[tuple[date, Project, str]] = Counter()
    for span in spans:
        seconds[span.day, span.project, span.ticket] += span.end - span.start
    return seconds
