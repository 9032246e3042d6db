"""Publishes a timesheet's live rows."""

from collections.abc import Mapping
from functools import cache

from msgspec.structs import asdict

from worklog.compute import billing
from worklog.core.ids import Key, client_key, filter_key, span_uid
from worklog.core.notices import Notice
from worklog.core.stretches import Stretches
from worklog.model.evidence import Command, Commit
from worklog.model.rules import Wording
from worklog.model.timeline import Timeline
from worklog.publish import doubts
from worklog.publish.gate import Gate
from worklog.publish.visible_days import VisibleDays
from worklog.results.descriptions import description, general_phrase, phrases
from worklog.results.report import Project
from worklog.results.timesheet import By, ExplainedBlock, ExplainedTouch, Explanation, TimesheetRow


class LiveTimesheet:
    """The rows that a timeline gives today, and the doubts about them."""

    def __init__(self, timeline: Timeline, gate: Gate, wording: Wording) -> None:
        self.timeline, self.gate, self._wording = timeline, gate, wording
        self.shown, self._key = VisibleDays(timeline, gate), cache(client_key)

    @property
    def notices(self) -> list[Notice]:
        checks = (doubts.doubtful, doubts.uncounted, doubts.folders_gone)
        doubted = (each for check in checks for each in check(self.timeline, self.shown.hours, self.gate))
        return self.gate.notices([*self.timeline.notices, *doubted])

    @property
    def reminders(self) -> list[Notice]:
        return self.gate.notices(doubts.chats(self.timeline, self.gate))

    def rows(
        self, by: By, *, explain: bool = False, closed: Mapping[str, Stretches] | None = None
    ) -> list[TimesheetRow]:
        """Without the seconds that are `closed`, by each client's key."""
        shown, taken, nothing = self.shown, closed or {}, Stretches(())
        rows = billing.rows(
            self.timeline,
            shown.days,
            shown.hours.all_blocks,
            by,
            closed=lambda client: taken.get(self._key(client), nothing),
        )
        titles = _titles(self.timeline, self.gate) if explain else {}
        return [
            self._row(row, _explanation(row, shown, self.gate, titles) if explain else None) for row in rows
        ]

    def _row(self, row: billing.Row, explanation: Explanation | None) -> TimesheetRow:
        shown, start = self.shown, row.spans[0].start
        project, ticket = shown.project(row.project), row.ticket and shown.ticket(row.ticket)
        items = phrases(map(shown.work, row.work), project, self._wording, ticket) or [
            general_phrase(project, ticket)
        ]
        return TimesheetRow(
            uid=span_uid(start, row.project.path or row.project.name),
            day=row.day,
            start=start,
            end=row.spans[-1].end,
            project=project,
            client_key=self._key(row.project.client),
            ticket=ticket,
            tickets=sorted({shown.ticket(span.ticket) for span in row.spans if span.ticket}),
            filter_keys=_filter_keys(row, project, ticket),
            billable=row.billable,
            description=description(items, self._wording.length),
            items=items,
            terms=row.terms,
            spans=VisibleDays.spans(row.spans),
            explanation=explanation,
            **asdict(row.figures),
        )


def _filter_keys(row: billing.Row, shown: Project, shown_ticket: str | None) -> list[str]:
    keys = [filter_key("ticket", row.ticket)] if row.ticket and row.ticket != shown_ticket else []
    name, path = row.project.name, row.project.path
    if (name, path) != (shown.name, shown.path):
        parts = path.split("/")
        tails = ("/".join(parts[index:]) for index in range(len(parts) - 1))
        keys += (filter_key("project", each) for each in (name, *tails))
    return keys


def _titles(timeline: Timeline, gate: Gate) -> dict[Key, str]:
    """Of whatever a touch can belong to. A command has none."""
    titles = {
        placed.session.key: gate.title(placed.session, started_in=placed.project)[0]
        for placed in timeline.sessions
    }
    for record, _ in timeline.evidence:
        if isinstance(record, Commit):
            titles[record.key] = f"{record.id[:7]} {gate.phrase(record.text)}"
        elif not isinstance(record, Command):
            titles[record.key] = gate.phrase(record.text)
    return titles


def _explanation(row: billing.Row, shown: VisibleDays, gate: Gate, titles: dict[Key, str]) -> Explanation:
    behind = row.blocks
    if behind and row.ticket is not None:
        behind = shown.tickets.blocks(row.day, row.project, lambda ticket: ticket == row.ticket)
    elif behind and gate.filter.tickets:
        own = shown.tickets.blocks(row.day, row.project, gate.filter.shows_ticket)
        behind = [
            block for block in own if row.blocks[0].start <= block.end and block.start <= row.blocks[-1].end
        ]
    blocks = [
        ExplainedBlock(
            block.start,
            block.end,
            [ExplainedTouch(t.start, t.end, t.kind, titles.get(t.key, "")) for t in block.touches],
            is_padded=not block.touches[0].is_exact,
        )
        for block in behind
    ]
    return Explanation(VisibleDays.spans(row.spans), blocks)
