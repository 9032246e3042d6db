"""Lays the closed bills over the live rows. docs/bills.md gives the rules."""

from collections import defaultdict
from datetime import date
from itertools import combinations

from msgspec.structs import replace

from worklog.bills import changes, notices, old_formats, stored_rows
from worklog.bills.format import Bill
from worklog.bills.matching import Matching, by_project
from worklog.bills.store import BillStore
from worklog.bills.stored_rows import KeyedRow
from worklog.core import clock, ranges
from worklog.core.clock import SECOND
from worklog.core.errors import UsageError
from worklog.core.ids import client_key
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.gather.timeline import gather
from worklog.model.project import Project
from worklog.model.rules import EDITION, TimeRules
from worklog.publish.gate import Gate
from worklog.publish.timesheet import LiveTimesheet
from worklog.results.bills import ChangedDay
from worklog.results.timesheet import By, TimesheetRow
from worklog.settings.job import Job, Selection
from worklog.settings.schema import home_zone, wording


class BilledTimesheet:
    """Gives a job's rows, stored for closed days and live for the rest.

    It holds the `store` of all bills, the standing `bills` of the clients that were asked for, and the live
    timesheet of each range, which is gathered once. With `ignore_bills`, every day is open. With `figures_only`,
    open rows do not say what was done.
    """

    def __init__(self, job: Job, *, ignore_bills: bool = False, figures_only: bool = False) -> None:
        self._wording = None if figures_only else wording(job.settings)
        self.job, self.gate, self.ignores_bills = job, Gate(job.settings), ignore_bills
        self.store = BillStore(job.settings)
        self._asked_keys = set(map(client_key, job.selection.clients))
        self._live: dict[Range, LiveTimesheet] = {}
        self._by_other_rules: dict[tuple[LiveTimesheet, TimeRules], LiveTimesheet] = {}
        self._matchings: dict[LiveTimesheet, Matching] = {}
        self._comparisons: dict[tuple[object, ...], changes.Comparison] = {}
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
                timeline, Gate.for_timeline(timeline, self.job.settings), self._wording
            )
        return self._live[when]

    def gather_for(self, bills: list[Bill]) -> None:
        """Gather the days of all these bills at once, or once for each zone that they were closed in."""
        by_cut: dict[object, list[Bill]] = defaultdict(list)
        for bill in bills:
            by_cut[bill.zone, bill.day_start].append(bill)
        for alike in by_cut.values():
            start, end = min(bill.start for bill in alike), max(bill.end for bill in alike)
            # Another zone's bill may begin up to a day after the last one ends.
            self.live_around(ranges.between(start * SECOND, end * SECOND + 2 * clock.DAY, alike[0].range))

    def live_around(self, when: Range) -> LiveTimesheet:
        """Return a live timesheet that has the whole days of a range, and cuts them as it does."""
        days = ranges.of_days(*ranges.dates(when), when)
        for gathered, live in self._live.items():
            cuts_days_alike = (gathered.tz, gathered.day_start) == (when.tz, when.day_start)
            if cuts_days_alike and gathered.start <= days.start and days.end <= gathered.end:
                return live
        return self.live(days)

    def live_as_closed(self, bill: Bill) -> LiveTimesheet:
        """Return a live timesheet that has a bill's days, worked out by the rules and settings of its closing."""
        live = self.live_around(
            ranges.between(bill.start * SECOND, bill.end * SECOND + 2 * clock.DAY, bill.range)
        )
        return self._by_rules(live, bill.rules)

    def _by_rules(self, live: LiveTimesheet, rules: TimeRules) -> LiveTimesheet:
        """Return a live timesheet as other `[time]` settings, or an earlier release's rules, would work it out."""
        if rules == live.timeline.rules:
            return live
        if (live, rules) not in self._by_other_rules:
            timeline = replace(live.timeline, rules=rules)
            if rules.is_first_edition:
                timeline = old_formats.as_first_edition(timeline)
            self._by_other_rules[live, rules] = LiveTimesheet(timeline, live.gate, self._wording)
        return self._by_other_rules[live, rules]

    def matching(self, live: LiveTimesheet) -> Matching:
        """Return which of a live timesheet's time is on the bills of any client."""
        if live not in self._matchings:
            self._matchings[live] = Matching(live, self._all_bills, home_zone(self.job.settings))
        return self._matchings[live]

    def has_left(self, bill: Bill) -> bool:
        """Tell whether no rule names a bill's client any more, as after it was renamed."""
        settings = self.job.settings
        names = [*(rule.client for rule in settings.projects), *(rule.client for rule in settings.meetings)]
        return bill.client_key not in map(client_key, names)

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
        self, when: Range, by: By, *, explain: bool = False, with_stored: bool = True, as_closed: bool = False
    ) -> list[TimesheetRow]:
        """Return the live rows of the open time and, if `with_stored`, the bills' rows of the closed time.

        With `as_closed`, each bill gives the kind of row that it was totalled by.
        """
        live = self.live(when)
        open_rows = self.open_rows(when, by, explain=explain)
        closed_rows: list[KeyedRow] = []
        for bill in self.bills_in(when) if with_stored else ():
            stored = stored_rows.keyed(bill, bill.by if as_closed else by, live.gate, explain=explain)
            closed_rows += _rows_in_range(stored, bill, when)
        if not closed_rows:
            return open_rows
        return stored_rows.merge(closed_rows, stored_rows.keyed_live(open_rows, live))

    def open_rows(
        self, when: Range, by: By, *, explain: bool = False, whole_dates: bool = True
    ) -> list[TimesheetRow]:
        """Return the rows of the time that is on no bill, and with `whole_dates` not on its client's closed dates."""
        live = self.live(when)
        billed = by_project(span for span, _ in self.matching(live).matches)

        def closed(project: Project) -> Stretches:
            on_closed_dates = self.closed_time(client_key(project.client), when) if whole_dates else ()
            return Stretches([*on_closed_dates, *billed[project]])

        return live.rows(by, explain=explain, closed=closed)

    def closed_time(self, key: str, view: Range) -> Stretches:
        """Return the time that a client's bills cover, and what their dates cover as `view` cuts days."""
        return Stretches(
            ranges.in_seconds(when)
            for bill in self.bills
            if bill.client_key == key
            for when in (bill.range, ranges.of_days(bill.first, bill.last, view))
        )

    def was_closed_by_earlier_rules(self, project: Project, day: date) -> bool:
        """Tell whether a project's day is on a bill of an earlier release, of which today's rules can say nothing."""
        return any(
            bill.rules.edition < EDITION
            and bill.has_days_in(day, day)
            and bill.client_key == client_key(project.client)
            for bill in self.bills
        )

    def changes(self, bill: Bill, when: Range) -> list[ChangedDay]:
        """Compare the bill's days that are in the range with the live figures, by the rules of its own release."""
        first, last = ranges.dates(when)
        first, last = max(first, bill.first), min(last, bill.last)
        start, end = ranges.bounds(ranges.of_days(first, last, bill.range))
        start = bill.start * SECOND if first == bill.first else start
        end = bill.end * SECOND if last == bill.last else end
        live = self.live_around(ranges.between(start, end, bill.range))
        live = self._by_rules(live, replace(live.timeline.rules, edition=bill.rules.edition))
        if (key := (live, bill.by, bill.client_key, bill.zone, bill.day_start)) not in self._comparisons:
            alike = [
                other
                for other in self._all_bills
                if (other.client_key, other.zone, other.day_start) == key[2:]
            ]
            self._comparisons[key] = changes.Comparison(
                alike,
                live,
                self.matching(live),
                by=bill.by,
                all_sources=not self.job.selection.sources,
                has_left=self.has_left(bill),
            )
        return self._comparisons[key].changed_days(bill, first, last)

    def closed_twice_notices(self, bills: list[Bill]) -> list[Notice]:
        """Warn of bills that overlap, as when two machines each closed one before the other's file arrived."""
        return self.gate.notices(
            notices.closed_twice(one, other) for one, other in combinations(bills, 2) if one.overlaps(other)
        )


def _rows_in_range(stored: list[KeyedRow], bill: Bill, when: Range) -> list[KeyedRow]:
    """Return the stored rows that count in the range.

    A stored row cannot be cut. It goes by its date, and in a day that the range cuts, also by its start.
    """
    (first, last), (start, end) = ranges.dates(when), ranges.bounds(when)
    local_days = ranges.local_days(when)
    rows = [keyed for keyed in stored if first <= bill.filed_under(keyed.row.day) <= last]

    def filed_at(row: TimesheetRow) -> int:
        day = bill.filed_under(row.day)
        return row.start * SECOND if day == row.day else local_days.start_of(day)

    if start > local_days.start_of(first):
        rows = [keyed for keyed in rows if start <= filed_at(keyed.row)]
    if end < local_days.end_of(last):
        rows = [keyed for keyed in rows if filed_at(keyed.row) < end]
    return rows
