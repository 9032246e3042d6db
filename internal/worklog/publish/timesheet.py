"""Publishes the timesheet, and the gaps between its rows."""

import uuid
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from msgspec.structs import asdict

from worklog.compute import billing
from worklog.compute.doubts import uncounted
from worklog.compute.gaps import gaps as all_gaps
from worklog.compute.touches import turns
from worklog.errors import UsageError
from worklog.model import Key
from worklog.notices import Notice
from worklog.publish import doubts
from worklog.publish.gate import Gate
from worklog.publish.shown import Shown
from worklog.results.descriptions import description, general, phrases
from worklog.results.timesheet import (
    Account,
    Block,
    By,
    ClientTotal,
    Evidence,
    Gap,
    Gaps,
    Row,
    Timesheet,
    Touch,
)
from worklog.rules import Wording
from worklog.stretches import Stretches
from worklog.timeline import Timeline
from worklog.version import __version__

# Never change it: calendars know an event by the UID that this gives.
_UID_NAMESPACE = uuid.UUID("6f0c1a52-8d3e-4b57-9a44-2c7e5d91b0f3")


def timesheet(
    timeline: Timeline,
    gate: Gate,
    *,
    account: Account,
    wording: Wording,
    reminders: Iterable[Notice],
    by: By,
    explain: bool,
) -> Timesheet:
    _require_billable(timeline, gate)
    shown = Shown(timeline, gate)
    rows = billing.rows(timeline, shown.days, shown.hours.blocks, by)
    titles = _titles(timeline, gate) if explain else {}
    checks = (doubts.doubtful, doubts.uncounted, doubts.folders_gone)
    return Timesheet(
        version=__version__,
        range=timeline.range,
        by=by,
        rules=timeline.rules,
        account=account,
        rows=[
            _row(row, shown, wording, _evidence(row, shown, gate, titles) if explain else None)
            for row in rows
        ],
        clients=[
            ClientTotal(
                client=gate.line(own[0].project.client), terms=own[0].terms, **asdict(billing.total(own))
            )
            for own in billing.per_client(rows)
        ],
        total=billing.total(rows),
        amounts=billing.per_currency(rows),
        notices=gate.notices(
            [*timeline.notices, *(each for check in checks for each in check(timeline, shown.hours, gate))]
        ),
        reminders=gate.notices([*reminders, *doubts.chats(timeline, gate)]),
    )


def gaps(timeline: Timeline, gate: Gate, zone: ZoneInfo) -> Gaps:
    _require_billable(timeline, gate)
    shown = Shown(timeline, gate)
    # That an agent was running for another client is not this one's to know.
    running = Stretches(turn for stay, turn in turns(timeline.sessions) if gate.shows(stay.project))
    committed = [pair for day in uncounted(timeline, shown.hours) for pair in day.spans]
    offered = Stretches((span.start, span.end) for span, _ in committed)
    published = [
        Gap(
            start=gap.start,
            end=gap.end,
            project=shown.project(gap.project),
            agent_seconds=running.covered(gap.start, gap.end),
        )
        for gap in all_gaps(shown.hours, offered, timeline.range)
        if gate.shows(gap.project)
    ]
    subjects = {commit.key: commit.subject for commit, _ in timeline.commits}
    published += [
        Gap(
            start=span.start,
            end=span.end,
            project=shown.project(span.project),
            agent_seconds=running.covered(span.start, span.end),
            commit=gate.phrase(subjects[key]),
        )
        for span, key in committed
        if gate.shows(span.project)
    ]
    return Gaps(sorted(published, key=lambda gap: gap.start), zone, gate.notices(timeline.notices))


def _require_billable(timeline: Timeline, gate: Gate) -> None:
    if timeline.bars_to_billing:
        raise UsageError("\n".join(bar.message for bar in gate.notices(timeline.bars_to_billing)))


def _row(row: billing.Row, shown: Shown, wording: Wording, evidence: Evidence | None) -> Row:
    project, start = shown.project(row.project), row.spans[0].start
    ticket = row.ticket and shown.ticket(row.ticket)
    items = phrases(map(shown.work, row.work), project, wording, ticket) or [general(project, ticket)]
    return Row(
        uid=str(uuid.uuid5(_UID_NAMESPACE, f"{start} {row.project.path or row.project.name}")),
        day=row.day,
        start=start,
        end=row.spans[-1].end,
        project=project,
        ticket=ticket,
        description=description(items, wording.length),
        items=items,
        terms=row.terms,
        evidence=evidence,
        **asdict(row.figures),
    )


def _titles(timeline: Timeline, gate: Gate) -> dict[Key, str]:
    """Of whatever a touch can belong to. A command has none."""
    titles = {
        placed.session.key: gate.title(placed.session, started_in=placed.project)[0]
        for placed in timeline.sessions
    }
    return titles | {
        commit.key: f"{commit.hash[:7]} {gate.phrase(commit.subject)}" for commit, _ in timeline.commits
    }


def _evidence(row: billing.Row, shown: Shown, gate: Gate, titles: dict[Key, str]) -> Evidence:
    behind = row.blocks
    if behind and row.ticket is not None:
        behind = shown.tickets.blocks(row.day, row.project, lambda ticket: ticket == row.ticket)
    elif behind and gate.filter.tickets:
        own = shown.tickets.blocks(row.day, row.project, gate.filter.shows_ticket)
        behind = [
            block for block in own if row.blocks[0].start <= block.end and block.start <= row.blocks[-1].end
        ]
    blocks = [
        Block(
            block.start,
            block.end,
            [Touch(t.start, t.end, t.kind, titles.get(t.key, "")) for t in block.touches],
        )
        for block in behind
    ]
    return Evidence(Shown.spans(row.spans), blocks)
