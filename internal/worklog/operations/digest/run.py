"""Decides which range each destination gets, and moves the bookmark once it has arrived."""

from contextlib import nullcontext
from datetime import timedelta
from typing import Protocol

from msgspec.structs import replace

from worklog.core import clock, files, ranges
from worklog.core.errors import RunError
from worklog.core.notices import Notice, distinct, notice
from worklog.core.ranges import Range
from worklog.job import Job
from worklog.operations.digest import news
from worklog.operations.digest.bookmark import Bookmark
from worklog.operations.digest.position import Position
from worklog.operations.report import report
from worklog.results.report import Report

# How much of what the last digest found empty is searched again. An idle filter must not get slower each day.
_SECOND_LOOK = 45 * clock.DAY


class Destination(Protocol):
    @property
    def key(self) -> str:
        """What the bookmark knows it by."""

    def send(self, digest: Report) -> None:
        """Raises RunError."""


class Digest:
    """One run: it saves the ledger, then sends. `failures` tells what could not be done."""

    def __init__(self, job: Job, destinations: list[Destination], dry_run: bool) -> None:
        self.job, self.destinations, self.dry_run = job, destinations, dry_run
        self.failures: list[str] = []
        self._own_notices: list[Notice] = []  # of the bookmark and the save, which every report carries
        self._due_notices: list[Notice] = []  # of the reports that were due
        self._reports: dict[Range, Report] = {}

    @property
    def notices(self) -> list[Notice]:
        return distinct(self._own_notices + self._due_notices)

    def send_range(self, when: Range) -> None:
        self._save(when)
        for destination in self.destinations:
            self._send(destination, when)

    def catch_up(self, like: Range, settings_file: str) -> None:
        """Days are cut as in `like`. `settings_file` is empty for the usual one."""
        with nullcontext() if self.dry_run else files.locked("digest"):
            self._catch_up(like, Bookmark(settings_file, self.job.selection, like.tz))

    def _catch_up(self, like: Range, bookmark: Bookmark) -> None:
        now, local_days = min(self.job.clock(), clock.LATEST), ranges.local_days(like)
        today, midnight, _ = local_days.day_of(now)
        yesterday = local_days.start_of(today - timedelta(days=1))
        places = bookmark.places([target.key for target in self.destinations], now, yesterday)
        self._own_notices += bookmark.notices
        self._save(ranges.between(min(yesterday, *(place.looked for place in places)), midnight, like))
        due = [
            (target, place, when)
            for target, place in zip(self.destinations, places, strict=True)
            if (when := self._due(place, midnight, like))
        ]
        if due and not self.dry_run:
            # Noted before sending, so that a first delivery that fails is made up from the same instant.
            for _, place, _ in due:
                place.failing = True
            bookmark.write()
        for target, place, when in due:
            if self._send(target, when) and not self.dry_run:
                place.record(news.stretches(self._report(when)), looked=clock.instant(when.end))
                bookmark.write()

    def _due(self, place: Position, midnight: int, like: Range) -> Range | None:
        def has_work(start: int, end: int) -> bool:
            return news.has_work(self._report(ranges.between(start, end, like)))

        for start, end in place.unsent(midnight):
            if start < place.looked < end:
                start = max(start, place.looked - _SECOND_LOOK)
                if not has_work(start, place.looked):
                    start = place.looked
            # A stretch that ends sooner runs into work that was sent early. What follows it is the next run's.
            if end == midnight or has_work(start, end):
                return ranges.between(start, end, like)
        return None

    def _save(self, when: Range) -> None:
        if self.dry_run or not self.job.settings.ledger.enabled:
            return
        from worklog.operations.ledger import save_recent

        try:
            saved = save_recent(when, self.job)
        except RunError as error:
            self.failures.append(str(error))
            self._own_notices.append(notice("ledger", "save_failed", "the ledger could not be saved"))
        else:
            # Trouble with the sources on other days is not this digest's news.
            self._own_notices += saved.ledger_notices

    def _report(self, when: Range) -> Report:
        if when not in self._reports:
            made = report(when, self.job)
            self._reports[when] = replace(made, notices=distinct(self._own_notices + made.notices))
        return self._reports[when]

    def _with_caps(self, digest: Report) -> Report:
        if all(client.monthly_cap is None for client in self.job.settings.clients.values()):
            return digest
        from worklog.bills import caps
        from worklog.bills.billed_timesheet import BilledTimesheet

        worked = {(own.client_key, day.date) for day in digest.days for own in day.projects if own.seconds}
        used, exceeded = caps.usage(digest.range, BilledTimesheet(self.job), worked)
        return replace(digest, caps=used, notices=digest.notices + exceeded)

    def _send(self, destination: Destination, when: Range) -> bool:
        digest = self._with_caps(self._report(when))
        self._due_notices += digest.notices
        try:
            if news.has_work(digest) or digest.warnings:
                destination.send(digest)
        except RunError as error:
            self.failures.append(str(error))
            return False
        return True
