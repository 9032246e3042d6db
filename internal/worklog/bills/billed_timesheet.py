"""Lays the closed bills over the live rows. docs/bills.md gives the rules."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import combinations

from worklog.bills import changes, notices, stored_rows
from worklog.bills.format import Bill
from worklog.bills.store import BillStore
from worklog.bills.stored_rows import KeyedRow
from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.errors import UsageError
from worklog.core.ids import client_key
from worklog.core.notices import Level, Notice
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch, Stretches
from worklog.gather.timeline import gather
from worklog.job import Job, Selection
from worklog.publish.gate import Gate
from worklog.publish.timesheet import LiveTimesheet
from worklog.results.bills import ChangedDay
from worklog.results.timesheet import By, TimesheetRow
from worklog.settings.schema import wording


class BilledTimesheet:
    """Gives a job's rows, stored for closed days and live for the rest, and the notices about the bills.

    It holds the `store` of all bills, the standing `bills` of the clients that were asked for, and the live
    timesheet of each range, which is gathered once. With `ignore_bills`, every day is open.
    """

    def __init__(self, job: Job, *, ignore_bills: bool = False) -> None:
        self.job, self.gate, self.ignores_bills = job, Gate(job.settings), ignore_bills
        self.store = BillStore(job.settings)
        self._asked_keys = set(map(client_key, job.selection.clients))
        self._live: dict[Range, LiveTimesheet] = {}
        self._all_bills = [] if ignore_bills else self.store.standing
        self.bills = [bill for bill in self._all_bills if self.is_asked_for(bill.client_key)]

    def is_asked_for(self, key: str) -> bool:
        """Say whether `--client` lets the client with this key through.

        The key is empty for a damaged file whose name tells no client. That may be anyone's, so it passes.
        """
        return not self._asked_keys or not key or key in self._asked_keys

    @property
    def store_notices(self) -> list[Notice]:
        """The warnings about folders that may hold bills and could not be read."""
        return [] if self.ignores_bills else self.gate.notices(self.store.notices)

    def live(self, when: Range) -> LiveTimesheet:
        """Return the timesheet that the sources give today, as if no bill were closed."""
        if when not in self._live:
            billed_keys = {file.client_key for file in self.store.files}
            # A client or a project that has left the settings still has its bills, and is not misspelt.
            on_bills = Selection(
                clients=[name for name in self.job.selection.clients if client_key(name) in billed_keys],
                projects=[row.project for bill in self.bills for row in bill.rows["day"]],
            )
            timeline = gather(when, self.job, for_billing=True, valid_names=on_bills)
            self._live[when] = LiveTimesheet(
                timeline, Gate.for_timeline(timeline, self.job.settings), wording(self.job.settings)
            )
        return self._live[when]

    def require_trusted(self, when: Range) -> None:
        """Raise UsageError if a bill is damaged, days are closed twice, or the live hours are unfit to bill."""
        damaged = [] if self.ignores_bills else self.store.damaged
        if faults := [file.fault for file in damaged if self.is_asked_for(file.client_key)]:
            raise UsageError("\n".join(map(self.gate.line, faults)))
        if twice := self.closed_twice_notices(self.bills_in(when)):
            raise UsageError(twice[0].message)
        live = self.live(when)
        live.gate.require_billable(live.timeline)

    def bills_in(self, when: Range) -> list[Bill]:
        """Return the bills that have a day in the range.

        Under `--project` or `--ticket` alone, a bill counts only if the filter shows some of its client's
        work: the others would name a hidden client.
        """
        in_range = [bill for bill in self.bills if bill.has_days_in(*ranges.dates(when))]
        if self._asked_keys or not (self.job.selection.projects or self.job.selection.tickets):
            return in_range
        live = self.live(when)
        shown_keys = {row.client_key for row in live.rows("day")} if in_range else set()
        return [
            bill
            for bill in in_range
            if bill.client_key in shown_keys or stored_rows.published(bill, "day", live.gate)
        ]

    def rows(
        self, when: Range, by: By, *, explain: bool = False, with_stored: bool = True
    ) -> list[TimesheetRow]:
        """Return the live rows of the open time and, if `with_stored`, the bills' rows of the closed time."""
        live = self.live(when)
        closed = {bill.client_key: self._closed_time(bill.client_key, when) for bill in self.bills}
        open_rows = live.rows(by, explain=explain, closed=closed)
        closed_rows: list[KeyedRow] = []
        for bill in self.bills_in(when) if with_stored else ():
            closed_rows += _rows_in_range(stored_rows.keyed(bill, by, live.gate, explain=explain), when)
        if not closed_rows:
            return open_rows
        return stored_rows.merge(closed_rows, stored_rows.keyed_live(open_rows, live))

    def _closed_time(self, key: str, view: Range) -> Stretches:
        """Return the time that a client's bills cover, and what their dates cover as `view` cuts days."""
        return Stretches(
            _in_seconds(when)
            for bill in self.bills
            if bill.client_key == key
            for when in (bill.range, ranges.of_days(bill.first, bill.last, view))
        )

    def changes(self, bill: Bill, when: Range, by: By) -> list[ChangedDay]:
        """Compare the bill's days that are in the range with the live figures."""
        first, last = ranges.dates(when)
        start, end = ranges.bounds(ranges.of_days(max(first, bill.first), min(last, bill.last), bill.range))
        compared = ranges.between(max(start, bill.start * SECOND), min(end, bill.end * SECOND), bill.range)
        # What was gathered for `when` serves, if it holds those days whole and cuts them as the bill did.
        is_within = when.start <= compared.start and compared.end <= when.end
        cuts_days_alike = (when.tz, when.day_start) == (compared.tz, compared.day_start)
        live = self.live(
            when if is_within and cuts_days_alike and ranges.is_whole_days(compared) else compared
        )
        first, last = ranges.dates(compared)
        return changes.changed_days(
            bill, live, first=first, last=last, by=by, all_sources=not self.job.selection.sources
        )

    def closed_twice_notices(self, bills: list[Bill]) -> list[Notice]:
        """Warn of bills that overlap, as when two machines each closed one before the other's file arrived."""
        return self.gate.notices(
            notices.closed_twice(one, other) for one, other in combinations(bills, 2) if one.overlaps(other)
        )

    def change_notices(self, when: Range, by: By) -> list[Notice]:
        """Warn of closed days whose live figures differ, and of work that falls between two zones' days."""
        warnings = [
            notices.changed(self.gate.line(bill.ref), change)
            for bill in self.bills_in(when)
            for change in self.changes(bill, when, by)
        ]
        if warnings:
            self.job.advise(notices.CHANGE_REMEDY)
        return warnings + list(self._between_zones_notices(when))

    def _between_zones_notices(self, when: Range) -> Iterator[Notice]:
        """Warn of work that is on a closed date here and yet on no bill, as the bill cut its days otherwise."""
        for bill in self.bills:
            dates_here = ranges.of_days(bill.first, bill.last, when)
            if dates_here == bill.range or dates_here.end < when.start or when.end < dates_here.start:
                continue
            billed = Stretches(
                _in_seconds(other.range) for other in self.bills if other.client_key == bill.client_key
            )
            for start, end in billed.outside(*_in_seconds(dates_here)):
                seam = ranges.between(start * SECOND, end * SECOND, when)
                if when.end < seam.start or seam.end < when.start:
                    continue
                if rows := [row for row in self.live(seam).rows("span") if row.client_key == bill.client_key]:
                    yield from self.gate.notices([notices.between_zones(bill, rows)])

    def row_cut_notices(self, bills: list[Bill], when: Range, by: By) -> list[Notice]:
        """Warn of the stored rows that the range starts or ends in the middle of."""
        if ranges.is_whole_days(when):
            return []
        edges, gate = _in_seconds(when), self.live(when).gate
        return self.gate.notices(
            notices.row_cut(bill, row.day)
            for bill in bills
            for row in stored_rows.published(bill, by, gate)
            if any(row.start < edge < row.end for edge in edges)
        )

    def rounding_notices(self, bills: list[Bill], when: Range, by: By) -> list[Notice]:
        """Point out the bills that were closed with another `--by`, where that rounds to another total."""
        (first, last), gate = ranges.dates(when), self.live(when).gate

        def billed_seconds(bill: Bill, by: By) -> int:
            rows = stored_rows.published(bill, by, gate)
            return sum(row.billed_seconds for row in rows if first <= row.day <= last)

        return self.gate.notices(
            notices.rounded_otherwise(bill)
            for bill in bills
            if bill.by != by and billed_seconds(bill, by) != billed_seconds(bill, bill.by)
        )

    def billed_twice_notices(self, when: Range, level: Level) -> list[Notice]:
        """Point out open time that is also on the bill of a client that was not asked for."""
        hidden = [
            bill
            for bill in self._all_bills
            if not self.is_asked_for(bill.client_key) and bill.has_days_in(*ranges.dates(when))
        ]
        twice = _seconds_billed_twice(self.live(when), shown=self.bills, hidden=hidden)
        return [notices.billed_twice(twice, level)] if twice else []


def _rows_in_range(stored: list[KeyedRow], when: Range) -> list[KeyedRow]:
    """Return the stored rows that count in the range.

    A stored row cannot be cut. It goes by its date, and in a day that the range cuts, also by its start.
    """
    (first, last), (start, end) = ranges.dates(when), ranges.bounds(when)
    local_days = ranges.local_days(when)
    rows = [keyed for keyed in stored if first <= keyed.row.day <= last]
    if start > local_days.start_of(first):
        rows = [keyed for keyed in rows if start <= keyed.row.start * SECOND]
    if end < local_days.end_of(last):
        rows = [keyed for keyed in rows if keyed.row.start * SECOND < end]
    return rows


def _seconds_billed_twice(live: LiveTimesheet, *, shown: list[Bill], hidden: list[Bill]) -> Counter[date]:
    """Return, by day, the open billable time that a `hidden` bill has too, and that its client has since lost."""
    twice: Counter[date] = Counter()
    if not hidden or not ranges.is_whole_days(live.timeline.range):
        return twice
    live_seconds: Counter[tuple[str, date]] = Counter()
    for span in live.visible.hours.spans:
        live_seconds[client_key(span.project.client), span.day] += span.end - span.start

    def is_closed(row: TimesheetRow) -> bool:
        return any(bill.client_key == row.client_key and bill.has_days_in(row.day, row.day) for bill in shown)

    open_time = Stretches(
        (row.start, row.end) for row in live.rows("span") if row.billable and not is_closed(row)
    )
    for bill in hidden:
        on_bill, overlap = Counter[date](), Counter[date]()
        for row in bill.rows["span"]:
            on_bill[row.day] += row.seconds
            if row.billable:
                overlap[row.day] += sum(open_time.covered(start, end) for start, end, _ in row.spans)
        lost = {day: on_bill[day] - live_seconds[bill.client_key, day] for day in on_bill}
        # Adding to a Counter keeps only the sums that are positive.
        twice += {day: min(seconds, lost[day]) for day, seconds in overlap.items() if seconds}
    return twice


def _in_seconds(when: Range) -> Stretch:
    start, end = ranges.bounds(when)
    return start // SECOND, end // SECOND
