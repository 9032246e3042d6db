"""Publishes a timesheet's live rows, and the gaps that could still be entered.

A "span" is a stretch of counted time. It comes from "blocks": one project's "touches" (signs of work, such as
prompts), joined across short pauses.
"""

from collections.abc import Callable, Sequence
from functools import cache
from zoneinfo import ZoneInfo

from msgspec.structs import asdict

from worklog.compute import billing
from worklog.compute.gaps import Gap as Proposal
from worklog.compute.hours import Block
from worklog.core import paths
from worklog.core.ids import Key, client_key, filter_key, span_uid
from worklog.core.notices import Notice
from worklog.core.stretches import Stretches
from worklog.model.agent_turns import turns
from worklog.model.evidence import Command, Commit
from worklog.model.project import Project as RawProject
from worklog.model.rules import Wording
from worklog.model.timeline import Timeline
from worklog.publish import doubts
from worklog.publish.gate import Gate
from worklog.publish.visible_days import VisibleDays
from worklog.results.descriptions import description, general_phrase, phrases
from worklog.results.report import Project
from worklog.results.timesheet import By, ExplainedBlock, ExplainedTouch, Explanation, Gap, Gaps, TimesheetRow

Titles = dict[tuple[Key, RawProject], str]


class LiveTimesheet:
    """The rows that a timeline gives today, as opposed to those stored on a bill, and the doubts about them.

    It holds the timeline, its gate and its visible days. Without a `wording`, rows get only a general description,
    which is quicker.
    """

    def __init__(self, timeline: Timeline, gate: Gate, wording: Wording | None) -> None:
        self.timeline, self.gate, self._wording = timeline, gate, wording
        self.visible, self._client_key = VisibleDays(timeline, gate, for_clients=True), cache(client_key)

    def notices(self, is_settled: doubts.IsSettled = doubts.never_settled) -> list[Notice]:
        """Return the timeline's notices and the warnings about its hours on the days that are not settled, masked."""
        timeline, hours, gate = self.timeline, self.visible.hours, self.gate
        return gate.notices(
            [
                *timeline.notices,
                *doubts.doubtful_hours(timeline, hours, gate, is_settled),
                *doubts.proposed_meetings(timeline, hours, gate, is_settled),
                *doubts.folders_gone(timeline, hours, gate),
            ]
        )

    def rows(
        self,
        by: By,
        *,
        explain: bool = False,
        closed: Callable[[RawProject], Stretches] = lambda project: Stretches(()),
        describes_spans: bool = False,
    ) -> list[TimesheetRow]:
        """Return the masked rows. With `explain`, each has the blocks and touches behind its time.

        `closed` gives the seconds of a project that are left out. See `billing.rows` for `describes_spans`.
        """
        visible = self.visible
        raw_rows = billing.rows(
            self.timeline,
            visible.days,
            visible.hours.all_blocks,
            by,
            closed=cache(closed),
            describes_spans=describes_spans,
        )
        titles = touch_titles(self.timeline, self.gate) if explain else {}
        return [
            self._published_row(row, by, _explanation(row, visible, self.gate, titles) if explain else None)
            for row in raw_rows
        ]

    def _published_row(self, row: billing.PricedRow, by: By, explanation: Explanation | None) -> TimesheetRow:
        """Mask a row, and describe its work."""
        visible, start = self.visible, row.spans[0].start
        project, ticket = visible.project(row.project), row.ticket and visible.ticket(row.ticket)
        wording = self._wording or Wording()
        items, is_weak = phrases(
            map(visible.work, row.work if self._wording else ()), project, wording, ticket
        )
        # Time can have a ticket and no work of its own, as just after midnight.
        names = (visible.ticket_name(span.ticket, row.project) for span in row.spans)
        if is_weak and (distinct_names := list(dict.fromkeys(filter(None, names)))):
            items, is_weak = distinct_names, False
        items = items or [general_phrase(project, ticket)]
        return TimesheetRow(
            uid=span_uid(start, row.project.path or row.project.name),
            by=by,
            day=row.day,
            start=start,
            end=row.spans[-1].end,
            project=project,
            client_key=self._client_key(row.project.client),
            ticket=ticket,
            tickets=sorted({visible.ticket(span.ticket) for span in row.spans if span.ticket}),
            filter_keys=_filter_keys(row, project, ticket),
            billable=row.billable,
            description=description(items, wording.length),
            items=items,
            weak=is_weak,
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
        keys.append(filter_key("project", name))
        if "\\" in path and "/" not in path:
            keys.append("")  # in the place of the whole path's key, which no bill has for a Windows path
            path = paths.portable(path)
        parts = path.split("/")
        keys += (filter_key("project", "/".join(parts[index:])) for index in range(len(parts) - 1))
    return keys


def touch_titles(timeline: Timeline, gate: Gate) -> Titles:
    """Return the masked title of each session and record that a touch can belong to. A shell command has none."""
    titles: Titles = {}
    for placed in timeline.sessions:
        for project in {stay.project for stay in placed.all_stays}:
            is_own = gate.shows(placed.titled_in) and placed.titled_in.may_describe(project)
            titles[placed.session.key, project], _ = gate.title(placed.session, hides_name=not is_own)
    for record, project in timeline.evidence:
        if isinstance(record, Commit):
            titles[record.key, project] = f"{record.id[:7]} {gate.phrase(record.text)}"
        elif not isinstance(record, Command):
            titles[record.key, project] = gate.phrase(record.text)
    return titles


def _explanation(row: billing.PricedRow, visible: VisibleDays, gate: Gate, titles: Titles) -> Explanation:
    """Return what `--explain` shows of a row: its spans, and the blocks and touches that they come from."""
    blocks = [
        ExplainedBlock(
            block.start,
            block.end,
            [
                ExplainedTouch(t.start, t.end, t.kind, titles.get((t.key, t.project), ""))
                for t in (() if block.is_bridge else block.touches)
            ],
            is_padded=not (block.is_bridge or block.touches[0].is_exact),
        )
        for block in sorted(_blocks_behind(row, visible, gate), key=lambda block: block.start)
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
    start, end = min(block.start for block in row.blocks), max(block.end for block in row.blocks)
    ticket_blocks = visible.tickets.blocks(row.day, row.project, gate.filter.shows_ticket)
    return [block for block in ticket_blocks if start <= block.end and block.start <= end]


def gaps(timeline: Timeline, gate: Gate, zone: ZoneInfo, anchor_of: Callable[[Proposal], str]) -> Gaps:
    """Return what the user could still enter in the shown projects: pauses, and whatever earned nothing."""
    visible = VisibleDays(timeline, gate)
    # Turns in hidden projects are left out: a client must not learn that an agent ran for another.
    agent_turns = Stretches(turn for stay, turn in turns(timeline.sessions) if gate.shows(stay.project))

    def anchor(gap: Proposal) -> str:
        cell = anchor_of(gap)
        # A masked folder would match no rule.
        return cell if gate.line(cell) == cell else ""

    published = [
        Gap(
            start=gap.start,
            end=gap.end,
            project=visible.project(gap.project),
            anchor=anchor(gap),
            agent_seconds=agent_turns.covered(gap.start, gap.end),
            at_keyboard_seconds=visible.seconds_at_keyboard(gap.start, gap.end),
            note=gate.phrase(gap.note),
            ticket=visible.ticket(gap.ticket),
        )
        for gap in visible.gaps
    ]
    return Gaps(published, zone, gate.notices(timeline.notices))
