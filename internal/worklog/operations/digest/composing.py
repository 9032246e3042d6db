"""Puts a digest together: a range's report, the changes to earlier days, their bullets and the clients' caps."""

from msgspec.structs import replace

from worklog.bills import caps
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.core import ranges
from worklog.core.notices import Notice, distinct
from worklog.core.ranges import Range
from worklog.operations.digest import changes
from worklog.operations.digest.position import Position, Sent
from worklog.operations.report import report
from worklog.results.digest import Change, Digest
from worklog.results.report import Day, Report
from worklog.results.standup import StandupDay, standup_day
from worklog.settings.job import Job
from worklog.settings.schema import wording

# After these, saved work may be missing only for the moment.
_LEDGER_UNREAD = ("ledger_dir_missing", "ledger_file_skipped")


class Composer:
    """Makes the digests of one run, which all carry the run's `notices`. It keeps each report, to make none twice."""

    def __init__(self, job: Job, notices: list[Notice]) -> None:
        self._job, self._notices = job._replace(hides_private=True), notices
        self._reports: dict[Range, Report] = {}

    def of_range(self, when: Range) -> Digest:
        """Return the digest of a range, whatever was sent before."""
        return self._digest(self._report(when), [])

    def owed(self, position: Position, end: int, like: Range) -> tuple[Digest, list[Sent]]:
        """Return what a destination has not had of the time up to `end`, and the records to keep once it has."""
        first, new_start = position.compared(end)
        changed: list[Change] = []
        records: list[Sent] = []
        if first < new_start:
            past = self._report(ranges.of_days(*ranges.dates(ranges.between(first, new_start, like)), like))
            is_whole = not any(warning.code in _LEDGER_UNREAD for warning in past.warnings)
            changed, records = changes.compare(
                past,
                position.sent,
                (first, new_start),
                trusts_losses=is_whole and self._job.settings.ledger.saves,
            )
            if new_start == end:
                dates = [change.difference.date for change in changed] or ranges.dates(past.range)
                empty = replace(past, range=ranges.of_days(dates[0], dates[-1], like), days=[], notices=[])
                return self._digest(empty, changed, only_changes=True), records
        new = self._report(ranges.between(new_start, end, like))
        return self._digest(new, changed), records + changes.records(new)

    def _report(self, when: Range) -> Report:
        if when not in self._reports:
            self._reports[when] = report(when, self._job)
        return self._reports[when]

    def _digest(self, new: Report, changed: list[Change], only_changes: bool = False) -> Digest:
        differences = [change.difference for change in changed]
        new = replace(new, notices=distinct(self._notices + new.notices))
        return Digest(
            report=self._with_caps(new, differences + new.days),
            bullets=self._bullets(new.days),
            changes=changed,
            change_bullets=self._bullets(differences),
            only_changes=only_changes,
        )

    def _bullets(self, days: list[Day]) -> list[StandupDay]:
        return [standup_day(day, wording(self._job.settings), everything=False) for day in days]

    def _with_caps(self, new: Report, days: list[Day]) -> Report:
        """Add how much of its monthly cap each client with time on these days has used."""
        settings = self._job.settings
        if all(client.monthly_cap is None for client in settings.clients.values()):
            return new
        worked = {(part.client_key, day.date) for day in days for part in day.projects if part.seconds}
        # A bill's stored rows do not say which of them are private.
        billed = BilledTimesheet(self._job, ignore_bills=any(rule.private for rule in settings.projects))
        used_caps, exceeded = caps.usage(new.range, billed, worked)
        return replace(new, caps=used_caps, notices=new.notices + exceeded)
