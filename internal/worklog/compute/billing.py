"""The rows that every timesheet format shares, with their rounding and money."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from msgspec import Struct

from worklog import ranges
from worklog.clock import SECOND, Seconds
from worklog.compute.days import Day, Work
from worklog.compute.event_types import CommitEvent, EntryDay
from worklog.compute.hours import Block, Span, uncut
from worklog.model import Project
from worklog.results.timesheet import By, Figures
from worklog.rules import Terms
from worklog.timeline import Timeline

_CENT, _ZERO = Decimal("0.01"), Decimal("0.00")


class Row(Struct, frozen=True, kw_only=True):
    day: date
    project: Project
    ticket: str | None  # "" for none, and None if rows are not by ticket
    spans: list[Span]
    blocks: list[Block]  # behind the spans
    work: list[Work]  # what describes it
    terms: Terms
    figures: Figures


def rows(timeline: Timeline, days: list[Day], blocks: list[Block], by: By) -> list[Row]:
    """One per day and project, or per ticket in that, rounded by the client's terms; or one per span, never rounded."""
    calendar = ranges.calendar(timeline.range)
    blocks_on: dict[tuple[date, Project], list[Block]] = defaultdict(list)
    for block in blocks:
        for day, _, _ in calendar.cut(block.start * SECOND, block.end * SECOND):
            blocks_on[day, block.project].append(block)

    def row(spans: list[Span], behind: list[Block], work: list[Work], ticket: str | None = None) -> Row:
        day, project = spans[0].day, spans[0].project
        terms, seconds = (
            timeline.terms.get(project.client, Terms()),
            sum(span.end - span.start for span in spans),
        )
        figures = _figures(seconds, seconds if by == "span" else rounded(seconds, terms), terms)
        return Row(
            day=day,
            project=project,
            ticket=ticket,
            spans=spans,
            blocks=behind,
            work=work,
            terms=terms,
            figures=figures,
        )

    listed = []
    for when, own in ((day.date, own) for day in days for own in day.projects if own.spans):
        behind = blocks_on[when, own.project]
        if by == "span":
            for span in uncut(own.spans):
                near = _behind(span, behind)
                listed.append(row([span], near, _during(span, near, own.work)))
        elif by == "ticket":
            listed += (row(spans, behind, own.work, ticket) for ticket, spans in own.by_ticket().items())
        else:
            listed.append(row(own.spans, behind, own.work))
    return sorted(listed, key=lambda row: row.spans[0].start)


def rounded(seconds: Seconds, terms: Terms) -> Seconds:
    if not (step := terms.round_to):
        return seconds
    push = {"up": step - 1, "down": 0, "nearest": step // 2}[terms.rounding]
    return (seconds + push) // step * step


def _decimal_hours(seconds: Seconds) -> Decimal:
    """Two places where they are exact; else four, which still give the second."""
    hours = Decimal(seconds) / 3600
    return hours.quantize(_CENT if seconds % 36 == 0 else Decimal("0.0001"), ROUND_HALF_UP)


def _figures(seconds: Seconds, billed: Seconds, terms: Terms) -> Figures:
    return Figures(
        seconds=seconds,
        billed_seconds=billed,
        hours=_decimal_hours(seconds),
        billed_hours=_decimal_hours(billed),
        amount=None if terms.rate is None else (terms.rate * billed / 3600).quantize(_CENT, ROUND_HALF_UP),
    )


def total(rows: Sequence[Row]) -> Figures:
    """The sum of the rows as they are shown. It has an amount only if they have one currency."""
    amounts = list(per_currency(rows).values())
    return Figures(
        seconds=sum(row.figures.seconds for row in rows),
        billed_seconds=sum(row.figures.billed_seconds for row in rows),
        hours=sum((row.figures.hours for row in rows), _ZERO),
        billed_hours=sum((row.figures.billed_hours for row in rows), _ZERO),
        amount=amounts[0] if len(amounts) == 1 else None,
    )


def per_currency(rows: Sequence[Row]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for row in rows:
        if row.figures.amount is not None:
            sums[row.terms.currency] += row.figures.amount
    return dict(sorted(sums.items()))


def per_client(rows: Sequence[Row]) -> list[list[Row]]:
    """By the client's name, and those with no client last."""
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.project.client].append(row)
    return [groups[client] for client in sorted(groups, key=lambda client: (not client, client))]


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
        if isinstance(work.event, CommitEvent):
            return any(block.start <= at <= block.end for block in blocks)
        return work.event.key in touched

    return list(filter(is_during, days_work))
