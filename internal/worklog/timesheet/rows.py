"""The rows that every timesheet format shares, with their rounding and money."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from worklog import clock
from worklog.errors import UsageError
from worklog.hours import Block, Span
from worklog.model import NO_PROJECT, ManualEntry, Notice, Project
from worklog.report import Folded, ProjectDay, Report, summary
from worklog.settings.schema import ClientSettings
from worklog.sources.manual.entries import FATAL

NO_CLIENT = "(no client)"

_CENT = Decimal("0.01")
_NO_TERMS = ClientSettings.model_construct()


def decimal_hours(seconds: int) -> Decimal:
    """Two places where they are exact; else four, which still give the second."""
    hours = Decimal(seconds) / 3600
    return hours.quantize(_CENT if seconds % 36 == 0 else Decimal("0.0001"), ROUND_HALF_UP)


@dataclass(frozen=True, slots=True)
class Row:
    """Times are whole seconds since 1970."""

    day: date
    project: Project
    label: str
    description: str
    spans: list[Span]
    blocks: list[Block]
    billed_seconds: int
    terms: ClientSettings

    @property
    def start(self) -> int:
        return self.spans[0].start

    @property
    def end(self) -> int:
        return self.spans[-1].end

    @property
    def seconds(self) -> int:
        return sum(span.end - span.start for span in self.spans)

    @property
    def amount(self) -> Decimal | None:
        rate = self.terms.rate
        return None if rate is None else (rate * self.billed_seconds / 3600).quantize(_CENT, ROUND_HALF_UP)


@dataclass(frozen=True, slots=True)
class Total:
    """The sum of some rows as they are shown. They all have one currency, or else no amount is given."""

    client: str
    terms: ClientSettings
    seconds: int
    billed_seconds: int
    hours: Decimal
    billed_hours: Decimal
    amount: Decimal | None

    @classmethod
    def of(cls, rows: list[Row], client: str = "", terms: ClientSettings = _NO_TERMS) -> "Total":
        amounts = [row.amount for row in rows if row.amount is not None]
        one_currency = len({row.terms.currency for row in rows if row.amount is not None}) == 1
        return cls(
            client,
            terms,
            sum(row.seconds for row in rows),
            sum(row.billed_seconds for row in rows),
            sum((decimal_hours(row.seconds) for row in rows), _CENT * 0),
            sum((decimal_hours(row.billed_seconds) for row in rows), _CENT * 0),
            sum(amounts, _CENT * 0) if one_currency else None,
        )


@dataclass(frozen=True, slots=True)
class Timesheet:
    report: Report
    by_span: bool
    rows: list[Row]
    notices: list[Notice]

    def per_client(self) -> list[Total]:
        groups: dict[str, list[Row]] = defaultdict(list)
        for row in self.rows:
            groups[row.project.raw.client].append(row)
        order = sorted(groups, key=lambda client: (not client, client))
        return [
            Total.of(rows, rows[0].project.client, rows[0].terms) for rows in map(groups.__getitem__, order)
        ]

    def per_currency(self) -> dict[str, Decimal]:
        sums: dict[str, Decimal] = defaultdict(Decimal)
        for row in self.rows:
            if row.amount is not None:
                sums[row.terms.currency] += row.amount
        return dict(sorted(sums.items()))


def require_sound_entries(notices: Iterable[Notice]) -> None:
    if faults := [found.message for found in notices if found.code in FATAL]:
        raise UsageError("\n".join(faults))


def timesheet(report: Report, by_span: bool) -> Timesheet:
    require_sound_entries(report.timeline.notices)
    terms_of = report.timeline.settings.clients
    spans: dict[tuple[date, Project], list[Span]] = defaultdict(list)
    for span in report.hours.spans:
        spans[span.day, span.project].append(span)
    blocks: dict[tuple[date, Project], list[Block]] = defaultdict(list)
    calendar = clock.Calendar(report.timeline.range.tz)
    for block in report.hours.blocks:
        for day, _, _ in calendar.cut(block.start * clock.SECOND, block.end * clock.SECOND):
            blocks[day, block.project].append(block)
    removals = [manual for manual, _ in report.timeline.entries if manual.removes]
    rows = []
    for date_of, entry in (
        (day.date, entry) for day in report.days for entry in day.projects if entry.seconds
    ):
        project, label = entry.project, report.labels[entry.project]
        terms, own, behind = (
            terms_of.get(project.raw.client, _NO_TERMS),
            spans[date_of, project],
            blocks[date_of, project],
        )
        if not by_span:
            billed = rounded(entry.seconds, terms)
            work = [folded for folded in entry.work if not _was_removed(folded, removals)]
            rows.append(Row(date_of, project, label, _describe(work, entry), own, behind, billed, terms))
            continue
        for span in own:
            near = _behind(span, behind)
            description = _describe(_during(span, near, entry.work), entry)
            rows.append(Row(date_of, project, label, description, [span], near, span.end - span.start, terms))
    rows.sort(key=lambda row: row.start)
    return Timesheet(report, by_span, rows, list(report.timeline.notices))


def rounded(seconds: int, terms: ClientSettings) -> int:
    step = int(terms.round_to.total_seconds())
    if not step:
        return seconds
    push = {"up": step - 1, "down": 0, "nearest": step // 2}[terms.rounding]
    return (seconds + push) // step * step


def _was_removed(work: Folded, removals: list[ManualEntry]) -> bool:
    return any(removal.start <= work.event.start and work.event.end < removal.end for removal in removals)


def _behind(span: Span, blocks: list[Block]) -> list[Block]:
    """A share can be laid out beside its block instead of inside it, so the nearest one may have to serve."""
    if span.manual:
        return []
    overlapping = [block for block in blocks if block.start < span.end and block.end > span.start]
    return overlapping or [min(blocks, key=lambda block: max(block.start - span.end, span.start - block.end))]


def _during(span: Span, blocks: list[Block], work: list[Folded]) -> list[Folded]:
    if span.manual:
        return [
            entry for entry in work if (entry.event.kind, entry.event.start // 1000) == ("manual", span.start)
        ]
    touched = {getattr(touch.origin, "id", "") for block in blocks for touch in block.touches}
    return [
        entry
        for entry in work
        if entry.event.ref in touched
        or (
            entry.event.kind == "commit"
            and any(b.start <= entry.event.start // 1000 <= b.end for b in blocks)
        )
    ]


def _describe(work: list[Folded], entry: ProjectDay) -> str:
    fallback = "General work" if entry.project == NO_PROJECT else f"Work on {entry.project.name}"
    return "; ".join(summary(work)) or fallback
