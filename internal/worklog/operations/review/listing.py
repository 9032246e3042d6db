"""The rows of a week that the page can name, with the unmasked facts behind each. None of this leaves the server."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cached_property, lru_cache
from typing import NamedTuple

from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill
from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.ids import client_key, fingerprint
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch, Stretches
from worklog.gather.gatherer import recalled_project_finder
from worklog.manual.assignment import assign_entries
from worklog.manual.writing import ManualText
from worklog.model.activity import ManualEntry
from worklog.model.project import NO_PROJECT, Project
from worklog.model.timeline import ENTRY_REACH
from worklog.operations.corrections.rows import InferredTime, rows_in
from worklog.publish.timesheet import LiveTimesheet
from worklog.results.review.week import BlockKind
from worklog.settings.job import Job

_WEEK = timedelta(days=7)


class ListedRow(NamedTuple):
    entry: ManualEntry
    kind: BlockKind
    project: Project | None  # None if it only removes time


@lru_cache(maxsize=1024)
def project_id(project: Project) -> str:
    """Return the stand-in by which the page names a project, as its masked name may be another's too."""
    return fingerprint("\n".join((project.name, project.path, project.client)))


class WeekListing:
    """A week's rows by id, in order of time, with the `live` timesheet that they are from and the closed bills.

    It can build on an `earlier` one that differs only by the manual file. `unchanged_days` are those that the two have
    alike, which need not be put into words again.
    """

    def __init__(self, when: Range, job: Job, earlier: "WeekListing | None" = None) -> None:
        self.when, self.job = when, job
        self.billed: BilledTimesheet = BilledTimesheet(job, figures_only=True)
        self.billed.require_trusted(when)
        self.live: LiveTimesheet = self.billed.live(when)
        self.unchanged_days = _days_alike(earlier.live, self.live) if earlier else set[date]()
        self._inferred: InferredTime = InferredTime(self.live.timeline, job.settings, self.live.visible)
        if earlier:
            described = earlier._inferred.described
            self._inferred.described = {day: described[day] for day in self.unchanged_days & described.keys()}
        self.correctable = rows = rows_in(self.live.timeline, ManualText(job), job, self._inferred)
        project_at = {entry.start: project for entry, project in self.live.timeline.entries}
        listed = [
            *(ListedRow(row, "inferred", rows.projects[row]) for row in rows.inferred),
            *(ListedRow(row, "proposal", rows.projects[row]) for row in rows.proposals),
            *(
                ListedRow(row, "removed" if row.removes else "entered", project_at[row.start])
                for row in rows.entered
            ),
            *(ListedRow(row, "elsewhere", project_at[row.start]) for row in rows.on_other_machines),
        ]
        listed.sort(key=lambda row: row.entry.start)
        self.rows = {fingerprint(repr(row)): row for row in listed}

    @cached_property
    def projects(self) -> dict[str, Project]:
        """The projects that time can be given to, by id: this week's, and then the others that are known."""
        of_week = sorted({row.project for row in self.rows.values() if row.project})
        known = self.job.recall("known projects", self._known_projects)
        return {project_id(project): project for project in (*of_week, *known)}

    def _known_projects(self) -> list[Project]:
        finder = recalled_project_finder(self.job)
        typed = {(row.project, row.client): row for row in ManualText(self.job).rows}
        assigned, _ = assign_entries(
            list(typed.values()), sessions=[], instants=[], projects=finder, when=self.when
        )
        known = {*finder.all_known_projects(), *(project for _, project in assigned if project)} - {
            NO_PROJECT
        }
        return sorted(project for project in known if not project.excluded)

    def closing_bill(self, project: Project, start: int, end: int) -> Bill | None:
        """Return the bill that has closed some of this time for the project's client, if one has."""
        for bill in (bill for bill, keys in self._clients_of_bills if client_key(project.client) in keys):
            closed = (bill.range, ranges.of_days(bill.first, bill.last, self.when))
            if any(start < last and first < end for first, last in map(ranges.bounds, closed)):
                return bill
        return None

    @cached_property
    def _clients_of_bills(self) -> list[tuple[Bill, set[str]]]:
        """Pair each bill near the week with its client's key and, after a renaming, that of the new name."""
        first, last = ranges.dates(self.when)
        # An entry can run on into the next week, and another zone's bill into this one.
        near = [bill for bill in self.billed.bills if bill.has_days_in(first - _WEEK, last + _WEEK)]
        pairs = []
        for bill in near:
            matches = self.billed.matching(self.live).matches if self.billed.has_left(bill) else []
            names_today = {span.project.client for span, part in matches if part.bill is bill} - {""}
            pairs.append((bill, {bill.client_key, *map(client_key, names_today)}))
        return pairs

    def lock_on(self, row: ListedRow) -> Bill | None:
        """Return the closed bill that keeps a row as it is, if one does.

        Time on a bill is locked whatever its client is called today. So is a removal over a closed client's work.
        """
        entry = row.entry
        projects = (
            [row.project] if row.project else [project for project, _ in self.work_in(entry.start, entry.end)]
        )
        closing = (self.closing_bill(project, entry.start, entry.end) for project in projects)
        start, end = entry.start // SECOND, entry.end // SECOND
        on_bills = (bill for bill, time in self._billed_time if time.covered(start, end))
        return next(filter(None, closing), None) or next(on_bills, None)

    def work_in(self, start: int, end: int) -> Iterator[tuple[Project, Stretch]]:
        """Yield each shown project's work in a stretch, whether it counts or an entry has replaced it."""
        for block in self.live.visible.hours.all_blocks:
            first, last = max(start, block.start * SECOND), min(end, block.end * SECOND)
            if first < last and self.live.gate.shows(block.project):
                yield block.project, (first, last)

    @cached_property
    def _billed_time(self) -> list[tuple[Bill, Stretches]]:
        """Pair each bill of the week with the live time that it stands for."""
        matches = self.billed.matching(self.live).matches
        return [
            (bill, Stretches((span.start, span.end) for span, part in matches if part.bill is bill))
            for bill in self.billed.bills_in(self.when)
        ]

    def bills_on(self, day: date) -> list[Bill]:
        return [bill for bill in self.billed.bills if bill.has_days_in(day, day)]


def _days_alike(one: LiveTimesheet, other: LiveTimesheet) -> set[date]:
    """Return the days that have the same counted time in both, and are not near an entry that only one has."""
    when = one.timeline.range
    local_days = ranges.local_days(when)
    entries = [{*live.timeline.entries, *live.timeline.rewordings} for live in (one, other)]
    changed = {span.day for span in set(one.visible.tickets.spans) ^ set(other.visible.tickets.spans)}
    for entry, _ in entries[0] ^ entries[1]:
        changed.update(
            day for day, _, _ in local_days.cut(entry.start - ENTRY_REACH, entry.end + ENTRY_REACH)
        )
    return {day for day, _, _ in local_days.cut(*ranges.bounds(when))} - changed
