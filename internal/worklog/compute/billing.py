"""The rows that every timesheet format shares, with their rounding and money."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from msgspec import Struct
from msgspec.structs import replace

from worklog.compute.days import Day, ProjectDay, Work
from worklog.compute.event_types import EntryDay, evidence_of
from worklog.compute.hours import Block, Span, uncut
from worklog.core import ranges
from worklog.core.clock import SECOND, Seconds
from worklog.core.stretches import Stretches
from worklog.model.evidence import Commit
from worklog.model.project import Project
from worklog.model.rules import Terms
from worklog.model.timeline import Timeline
from worklog.results.timesheet import By, Figures

_CENT = Decimal("0.01")
_NOTHING = Stretches(())


class Row(Struct, frozen=True, kw_only=True):
    day: date
    project: Project
    ticket: str | None  # "" for none, and None if rows are not by ticket
    billable: bool
    spans: list[Span]  # cut by ticket
    blocks: list[Block]  # behind the spans
    work: list[Work]  # what describes it
    terms: Terms
    figures: Figures


def rows(
    timeline: Timeline,
    days: list[Day],
    blocks: list[Block],
    by: By,
    *,
    closed: Callable[[str], Stretches] = lambda client: _NOTHING,
) -> list[Row]:
    """One per day and project, or per ticket in that, rounded by the client's terms; or one per span, never rounded.

    Time that is not billable has rows of its own, and a client's `closed` seconds have none.
    """
    local_days = ranges.local_days(timeline.range)
    blocks_on: dict[tuple[date, Project], list[Block]] = defaultdict(list)
    for block in blocks:
        for day, _, _ in local_days.cut(block.start * SECOND, block.end * SECOND):
            blocks_on[day, block.project].append(block)

    def row(spans: list[Span], own: ProjectDay) -> Row:
        first = spans[0]
        behind = blocks_on[first.day, own.project]
        work = [each for each in own.work if _is_billable(each) == first.is_billable]
        if by == "span":
            (whole,) = uncut(spans)
            behind = _behind(whole, behind)
            work = _during(whole, behind, work)
        terms, seconds = _terms(timeline, first), sum(span.end - span.start for span in spans)
        return Row(
            day=first.day,
            project=own.project,
            ticket=first.ticket if by == "ticket" else None,
            billable=first.is_billable,
            spans=spans,
            blocks=behind,
            work=work,
            terms=terms,
            figures=figures(seconds, terms, by, billable=first.is_billable),
        )

    listed: list[Row] = []
    for own in (own for day in days for own in day.projects if own.spans):
        gone = closed(own.project.client)
        spans = [
            replace(span, start=start, end=end)
            for span in own.spans
            for start, end in gone.outside(span.start, span.end)
        ]
        listed += (row(group, own) for group in _groups(spans, by))
    return sorted(listed, key=lambda row: row.spans[0].start)


def _groups(spans: list[Span], by: By) -> Iterator[list[Span]]:
    """The spans of each of the rows of one project's day."""
    if by == "span":
        group: list[Span] = []
        for span in spans:
            if group and len(uncut([group[-1], span])) > 1:
                yield group
                group = []
            group.append(span)
        yield from [group] if group else []
        return
    groups: dict[tuple[str, bool], list[Span]] = defaultdict(list)
    for span in spans:
        groups[span.ticket if by == "ticket" else "", span.is_billable].append(span)
    yield from groups.values()


def _is_billable(work: Work) -> bool:
    event = work.event
    return (
        event.entry.is_billable_in(event.project) if isinstance(event, EntryDay) else event.project.billable
    )


def _terms(timeline: Timeline, span: Span) -> Terms:
    project = span.project
    terms = timeline.terms.get(project.client, Terms())
    if not span.is_billable:
        return replace(terms, rate=None)
    if project.rate:
        return replace(terms, rate=Decimal(project.rate))
    begun = [rate for first_day, rate in timeline.rates.get(project.client, ()) if first_day <= span.day]
    return replace(terms, rate=begun[-1]) if begun else terms


def rounded(seconds: Seconds, terms: Terms) -> Seconds:
    if not (step := terms.round_to):
        return seconds
    push = {"up": step - 1, "down": 0, "nearest": step // 2}[terms.rounding]
    return (seconds + push) // step * step


def _decimal_hours(seconds: Seconds) -> Decimal:
    """Two places where they are exact; else four, which still give the second."""
    hours = Decimal(seconds) / 3600
    return hours.quantize(_CENT if seconds % 36 == 0 else Decimal("0.0001"), ROUND_HALF_UP)


def figures(seconds: Seconds, terms: Terms, by: By, *, billable: bool) -> Figures:
    billed = (seconds if by == "span" else rounded(seconds, terms)) if billable else 0
    return Figures(
        seconds=seconds,
        billed_seconds=billed,
        hours=_decimal_hours(seconds),
        billed_hours=_decimal_hours(billed),
        amount=None if terms.rate is None else (terms.rate * billed / 3600).quantize(_CENT, ROUND_HALF_UP),
    )


def _behind(span: Span, blocks: list[Block]) -> list[Block]:
    """A share can be laid out beside its block instead of inside it, so the nearest one may have to serve."""
    if span.manual:
        return []
    overlapping = [block for block in blocks if block.start < span.end and block.end > span.start]
    return overlapping or [min(blocks, key=lambda block: max(block.start - span.end, span.start - block.end))]


def _during(span: Span, blocks: list[Block], days_work: list[Work]) -> list[Work]:
    touched = {touch.key for block in blocks for touch in block.touches}

    def is_during(work: Work) -> bool:
        at = work.event.start // SECOND
        if isinstance(work.event, EntryDay):
            return span.manual and at == span.start
        if evidence_of(work.event, Commit):
            return any(block.start <= at <= block.end for block in blocks)
        return work.event.key in touched

    return list(filter(is_during, days_work))
