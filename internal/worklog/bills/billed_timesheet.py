"""Lays the closed bills over the live rows. docs/bills.md gives the rules."""

from collections.abc import Iterator
from itertools import combinations

from worklog.bills import changes, stored_rows
from worklog.bills.format import Bill
from worklog.bills.store import BillStore
from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.errors import UsageError
from worklog.core.ids import client_key
from worklog.core.notices import Level, Notice, notice
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch, Stretches
from worklog.gather.timeline import gather
from worklog.job import Job, Selection
from worklog.publish.gate import Gate
from worklog.publish.timesheet import LiveTimesheet
from worklog.results.bills import Change
from worklog.results.timesheet import By, Row
from worklog.settings.schema import wording


class BilledTimesheet:
    """The bills of the clients that were asked for, and the live rows of each range, which is gathered once."""

    def __init__(self, job: Job, *, ignore_bills: bool = False) -> None:
        self.job, self.gate, self.ignores_bills = job, Gate(job.settings), ignore_bills
        self.folder = BillStore(job.settings)
        self._keys = set(map(client_key, job.selection.clients))
        self._live: dict[Range, LiveTimesheet] = {}
        self._standing = [] if ignore_bills else self.folder.standing
        self.bills = [bill for bill in self._standing if self.is_asked_for(bill.client_key)]

    def is_asked_for(self, key: str) -> bool:
        """A damaged file whose name tells no client has no key, and may be anyone's."""
        return not (self._keys and key) or key in self._keys

    @property
    def notices(self) -> list[Notice]:
        return [] if self.ignores_bills else self.gate.notices(self.folder.notices)

    def live(self, when: Range) -> LiveTimesheet:
        if when not in self._live:
            billed = {entry.client_key for entry in self.folder.entries}
            # A client or a project that has left the settings still has its bills.
            known = Selection(
                clients=[name for name in self.job.selection.clients if client_key(name) in billed],
                projects=[row.project for bill in self.bills for row in bill.rows["day"]],
            )
            timeline = gather(when, self.job, for_billing=True, known=known)
            self._live[when] = LiveTimesheet(
                timeline, Gate.of(timeline, self.job.settings), wording(self.job.settings)
            )
        return self._live[when]

    def require_trusted(self, when: Range) -> None:
        """Raises UsageError if no bill of that range could be."""
        damaged = [] if self.ignores_bills else self.folder.damaged
        if faults := [each.fault for each in damaged if self.is_asked_for(each.client_key)]:
            raise UsageError("\n".join(map(self.gate.line, faults)))
        if twice := self.closed_twice(self.bills_in(when)):
            raise UsageError(twice[0].message)
        live = self.live(when)
        live.gate.require_billable(live.timeline)

    def closed_twice(self, bills: list[Bill]) -> list[Notice]:
        """As by two machines, each before the other's file arrived."""
        messages = (
            f"the bills {one.ref} of {one.machine} and {other.ref} of {other.machine} close the same days. "
            "Undo the one that you did not send with `worklog bills reopen`."
            for one, other in combinations(bills, 2)
            if one.overlaps(other)
        )
        return self.gate.notices(notice("bills", "closed_twice", message) for message in messages)

    def bills_in(self, when: Range) -> list[Bill]:
        """Under a filter, only those that it shows a part of: the others would name a hidden client."""
        touching = [bill for bill in self.bills if bill.touches(*ranges.dates(when))]
        if not (self.job.selection.projects or self.job.selection.tickets) or self._keys:
            return touching
        live = self.live(when)
        shown = {row.client_key for row in live.rows("day")} if touching else set()
        return [
            bill for bill in touching if bill.client_key in shown or stored_rows.rows(bill, "day", live.gate)
        ]

    def rows(self, when: Range, by: By, *, explain: bool = False, with_stored: bool = True) -> list[Row]:
        live, (first, last), (start, end) = self.live(when), ranges.dates(when), ranges.bounds(when)
        taken = {bill.client_key: self._taken(bill.client_key, when) for bill in self.bills}
        open_rows = live.rows(by, explain=explain, closed=taken)
        local_days = ranges.local_days(when)
        # A stored row cannot be cut, so in a part of a day it goes by its start.
        since = start if start > local_days.start_of(first) else -1
        until = end if end < local_days.end_of(last) else None
        stored = [
            row
            for bill in (self.bills_in(when) if with_stored else ())
            for row in stored_rows.rows(bill, by, live.gate, explain=explain)
            if first <= row.day <= last
            and since <= row.start * SECOND
            and (not until or row.start * SECOND < until)
        ]
        return stored_rows.merged(stored, open_rows) if stored else open_rows

    def _taken(self, key: str, view: Range) -> Stretches:
        """What each bill covered, and what its dates cover where days are cut otherwise."""
        own = [bill for bill in self.bills if bill.client_key == key]
        return Stretches(
            _in_seconds(when)
            for bill in own
            for when in (bill.range, ranges.of_days(bill.first, bill.last, view))
        )

    def changes(self, bill: Bill, when: Range, by: By) -> list[Change]:
        """Of those of its days that are in the range."""
        first, last = ranges.dates(when)
        start, end = ranges.bounds(ranges.of_days(max(first, bill.first), min(last, bill.last), bill.range))
        own = ranges.between(max(start, bill.start * SECOND), min(end, bill.end * SECOND), bill.range)
        is_within = when.start <= own.start and own.end <= when.end
        has_same_days = (when.tz, when.day_start) == (own.tz, own.day_start) and ranges.is_whole_days(own)
        live = self.live(when if is_within and has_same_days else own)
        return changes.of_days(bill, live, ranges.dates(own), by, all_sources=not self.job.selection.sources)

    def change_notices(self, when: Range, by: By) -> list[Notice]:
        told = [
            changes.warning(self.gate.line(bill.ref), change)
            for bill in self.bills_in(when)
            for change in self.changes(bill, when, by)
        ]
        if told:
            self.job.advise(changes.REMEDY)
        return told + list(self._seam_notices(when))

    def _seam_notices(self, when: Range) -> Iterator[Notice]:
        """Where a bill cut its days otherwise, some time is on a closed date here and yet not on the bill."""
        for bill in self.bills:
            as_seen = ranges.of_days(bill.first, bill.last, when)
            if as_seen == bill.range or as_seen.end < when.start or when.end < as_seen.start:
                continue
            billed = Stretches(
                _in_seconds(each.range) for each in self.bills if each.client_key == bill.client_key
            )
            for start, end in billed.outside(*_in_seconds(as_seen)):
                seam = ranges.between(start * SECOND, end * SECOND, when)
                if seam.start <= when.end and when.start <= seam.end:
                    rows = [row for row in self.live(seam).rows("span") if row.client_key == bill.client_key]
                    yield from self.gate.notices(changes.between_zones(bill, rows))

    def cut_notices(self, bills: list[Bill], when: Range, by: By) -> list[Notice]:
        if ranges.is_whole_days(when):
            return []
        edges, gate = [at // SECOND for at in ranges.bounds(when)], self.live(when).gate
        cut = (
            changes.row_cut(bill, row.day)
            for bill in bills
            for row in stored_rows.rows(bill, by, gate)
            if any(row.start < edge < row.end for edge in edges)
        )
        return self.gate.notices(cut)

    def rounded_otherwise(self, bills: list[Bill], when: Range, by: By) -> list[Notice]:
        (first, last), gate = ranges.dates(when), self.live(when).gate

        def billed(bill: Bill, by: By) -> int:
            return sum(
                row.billed_seconds for row in stored_rows.rows(bill, by, gate) if first <= row.day <= last
            )

        differing = (bill for bill in bills if bill.by != by and billed(bill, by) != billed(bill, bill.by))
        return self.gate.notices(map(changes.rounded_otherwise, differing))

    def billed_to_others(self, when: Range, level: Level) -> list[Notice]:
        hidden = [bill for bill in self._standing if not self.is_asked_for(bill.client_key)]
        return changes.billed_to_others(
            [bill for bill in hidden if bill.touches(*ranges.dates(when))], self.bills, self.live(when), level
        )


def _in_seconds(when: Range) -> Stretch:
    start, end = ranges.bounds(when)
    return start // SECOND, end // SECOND
