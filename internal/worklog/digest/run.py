"""Decides which days each destination gets, and moves the bookmark once they have arrived."""

from contextlib import nullcontext
from datetime import date, timedelta
from typing import Protocol
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from worklog import clock, files, ranges
from worklog.digest.bookmark import Bookmark
from worklog.errors import RunError
from worklog.job import Job
from worklog.notices import Notice, distinct, notice
from worklog.ranges import Range
from worklog.reports import report
from worklog.results.report import Report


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
        self._reports: dict[Range, Report] = {}

    @property
    def notices(self) -> list[Notice]:
        return distinct(
            self._own_notices + [each for sent in self._reports.values() for each in sent.notices]
        )

    def send_range(self, when: Range) -> None:
        self._save(ranges.dates(when)[0], when.tz)
        for destination in self.destinations:
            self._send(destination, when)

    def catch_up(self, zone: ZoneInfo, settings_file: str) -> None:
        """`settings_file` is empty for the usual one."""
        with nullcontext() if self.dry_run else files.locked("digest"):
            bookmark = Bookmark(settings_file, self.job.selection)
            self._own_notices += bookmark.notices
            self._catch_up(zone, bookmark)

    def _catch_up(self, zone: ZoneInfo, bookmark: Bookmark) -> None:
        today = clock.local_date(self.job.clock(), zone)
        yesterday = today - timedelta(days=1)
        firsts = bookmark.first_unsent([target.key for target in self.destinations], yesterday)
        # A bookmark in the future comes from a clock that was wrong, and must not silence the digest.
        firsts = {
            key: yesterday if first > today + timedelta(days=1) else first for key, first in firsts.items()
        }
        self._save(min(firsts.values()), zone)
        due = [target for target in self.destinations if firsts[target.key] < today]
        if due and not self.dry_run:
            # Noted before sending, so that a first delivery that fails is made up from the same day.
            bookmark.move({target.key: firsts[target.key] for target in due}, delivered=False)
        for target in due:
            if self._send(target, ranges.of_days(firsts[target.key], yesterday, zone)) and not self.dry_run:
                bookmark.move({target.key: today}, delivered=True)

    def _save(self, first: date, zone: ZoneInfo) -> None:
        if self.dry_run or not self.job.settings.ledger.enabled:
            return
        from worklog.saving import save_recent

        try:
            saved = save_recent(first, zone, self.job)
        except RunError as error:
            self.failures.append(str(error))
            self._own_notices.append(notice("ledger", "save_failed", "the ledger could not be saved"))
        else:
            # Trouble with the sources on other days is not this digest's news.
            self._own_notices += saved.ledger_notices

    def _send(self, destination: Destination, when: Range) -> bool:
        if when not in self._reports:
            made = report(when, self.job)
            self._reports[when] = replace(made, notices=distinct(self._own_notices + made.notices))
        digest = self._reports[when]
        try:
            if digest.days or digest.warnings:
                destination.send(digest)
        except RunError as error:
            self.failures.append(str(error))
            return False
        return True
