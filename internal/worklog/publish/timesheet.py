"""Publishes a timesheet's live rows, and the gaps that could still be entered.

A "span" is a stretch of counted time. It comes from "blocks": one project's "touches" (signs of work, such as
prompts), joined across short pauses.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from zoneinfo import ZoneInfo

from msgspec.structs import asdict

from worklog.compute import billing
from worklog.compute.gaps import proposals
from worklog.compute.hours import Block
from worklog.compute.touches import turns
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
from worklog.results.timesheet import By, ExplainedBlock, ExplainedTouch, Explanation, Gap, Gaps, TimesheetRow


class LiveTimesheet:
    """The rows that a timeline gives today, as opposed to those stored on a bill, and the doubts about them.

    It holds the timeline, its gate and its visible days.
    """

    def __init__(self, timeline: Timeline, gate: Gate, wording: Wording) -> None:
        self.timeline, self.gate, self._wording = timeline, gate, wording
        self.visible, self._client_key = VisibleDays(timeline, gate), cache(client_key)

    @property
    def notices(self) -> list[Notice]:
        """The timeline's notices and the warnings about its hours, masked."""
        timeline, hours, gate = self.timeline, self.visible.hours, self.gate
        return gate.notices(
            [
                *timeline.notices,
                *doubts.doubtful_hours(timeline, hours, gate),
                *doubts.uncounted_commits(timeline, hours, gate),
                *doubts.folders_gone(timeline, hours, gate),
            ]
        )

    @property
    def reminders(self) -> list[Notice]:
        """The hints about time that may be the person's but does not count, masked."""
        return self.gate.notices(doubts.headless_chats(self.timeline, self.gate))

    def rows(
        self, by: By, *, explain: bool = False, closed: Mapping[str, Stretches] | None = None
    ) -> list[TimesheetRow]:
        """Return the masked rows. With `explain`, each has the blocks and touches behind its time.

        `closed` has, by client key, the seconds that are on closed bills. They are left out.
        """
        visible, closed_by_key, nothing = self.visible, closed or {}, Stretches(())
        raw_rows = billing.rows(
            self.timeline,
            visible.days,
            visible.hours.all_blocks,
            by,
            closed=lambda client: closed_by_key.get(self._client_key(client), nothing),
        )
        titles = _touch_titles(self.timeline, self.gate) if explain else {}
        return [
            self._published_row(row, _explanation(row, visible, self.gate, titles) if explain else None)
            for row in raw_rows
        ]

    def _published_row(self, row: billing.PricedRow, explanation: Explanation | None) -> TimesheetRow:
        """Mask a row, and describe its work."""
        visible, start = self.visible, row.spans[0].start
        project, ticket = visible.project(row.project), row.ticket and visible.ticket(row.ticket)
        work_phrases = phrases(map(visible.work, row.work), project, self._wording, ticket)
        items = work_phrases or [general_phrase(project, ticket)]
        return TimesheetRow(
            uid=span_uid(start, row.project.path or row.project.name),
            day=row.day,
            start=start,
            end=row.spans[-1].end,
            project=project,
            client_key=self._client_key(row.project.client),
            ticket=ticket,
            tickets=sorted({visible.ticket(span.ticket) for span in row.spans if span.ticket}),
            filter_keys=_filter_keys(row, project, ticket),
            billable=row.billable,
            description=description(items, self._wording.length),
            items=items,
            terms=row.terms,
            spans=VisibleDays.spans(row.spans),
            explanation=explanation,
            **asdict(row.figures),
        )


def _filter_keys(row: billing.PricedRow, masked_project: Project, masked_ticket: str | None) -> list[str]:
    """Return the keys by which `--ticket` and `--project` find the row on a bill, where masking changed its names."""
    keys = [filter_key("ticket", row.ticket)] if row.ticket and row.ticket != masked_ticket else []
    name, path = row.project.name, row.project.path
    if (name, path) != (masked_project.name, masked_project.path):
        parts = path.split("/")
        tails = ("/".join(parts[index:]) for index in range(len(parts) - 1))
        keys += (filter_key("project", spelling) for spelling in (name, *tails))
    return keys


def _touch_titles(timeline: Timeline, gate: Gate) -> dict[Key, str]:
    """Return the masked title of each session and record that a touch can belong to. A shell command has none."""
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


def _explanation(
    row: billing.PricedRow, visible: VisibleDays, gate: Gate, titles: dict[Key, str]
) -> Explanation:
    """Return what `--explain` shows of a row: its spans, and the blocks and touches that they come from."""
    blocks = [
        ExplainedBlock(
            block.start,
            block.end,
            [ExplainedTouch(t.start, t.end, t.kind, titles.get(t.key, "")) for t in block.touches],
            is_padded=not block.touches[0].is_exact,
        )
        for block in _blocks_behind(row, visible, gate)
    ]
    return Explanation(VisibleDays.spans(row.spans), blocks)


def _blocks_behind(row: billing.PricedRow, visible: VisibleDays, gate: Gate) -> Sequence[Block]:
    """Return the blocks that a row's time comes from. By ticket, or under `--ticket`, they are the tickets' blocks."""
    if not row.blocks:
        return []
    if row.ticket is not None:
        return visible.tickets.blocks(row.day, row.project, lambda ticket: ticket == row.ticket)
    if not gate.filter.tickets:
        return row.blocks
    start, end = row.blocks[0].start, row.blocks[-1].end
    ticket_blocks = visible.tickets.blocks(row.day, row.project, gate.filter.shows_ticket)
    return [block for block in ticket_blocks if start <= block.end and block.start <= end]


def gaps(timeline: Timeline, gate: Gate, zone: ZoneInfo) -> Gaps:
    """Return what the user could still enter in the shown projects: pauses, and commits and meetings that earned nothing."""
    visible = VisibleDays(timeline, gate)
    # Turns in hidden projects are left out: a client must not learn that an agent ran for another.
    agent_turns = Stretches(turn for stay, turn in turns(timeline.sessions) if gate.shows(stay.project))
    published = [
        Gap(
            start=gap.start,
            end=gap.end,
            project=visible.project(gap.project),
            agent_seconds=agent_turns.covered(gap.start, gap.end),
            note=gate.phrase(gap.note),
        )
        for gap in proposals(timeline, visible.hours)
        if gate.shows(gap.project)
    ]
    return Gaps(published, zone, gate.notices(timeline.notices))
