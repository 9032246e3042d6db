"""Sends each destination what is due, and moves the bookmark once it has arrived.

The "bookmark" is the file that keeps how far each destination's digests have got.
"""

from contextlib import nullcontext
from typing import Protocol

from worklog.core import clock, files, ranges
from worklog.core.errors import RunError
from worklog.core.notices import Notice, distinct
from worklog.core.ranges import Range
from worklog.operations.digest import news
from worklog.operations.digest.bookmark import Bookmark
from worklog.operations.digest.composing import Composer
from worklog.results.digest import Digest, Every
from worklog.settings.job import Job


class Destination(Protocol):
    """Where a digest goes, such as a mail address, a chat or a file."""

    @property
    def key(self) -> str:
        """The text that the bookmark knows it by."""

    def send(self, digest: Digest) -> None:
        """Deliver the digest, or raise RunError."""


class DigestRun:
    """One run of the digest. It collects the `notices` of all that was due, and the `failures` to deliver."""

    def __init__(self, job: Job, destinations: list[Destination], dry_run: bool) -> None:
        self._job, self._destinations, self._dry_run = job, destinations, dry_run
        self.notices: list[Notice] = []
        self.failures: list[str] = []

    def send_range(self, when: Range) -> None:
        """Send this range to every destination, and leave the bookmark alone."""
        digest = Composer(self._job, []).of_range(when)
        for destination in self._destinations:
            self._send(destination, digest)

    def catch_up(self, every: Every, last_period: Range, settings_file: str) -> None:
        """Send each destination what it has not had yet, up to the end of the last whole day, week or month.

        `settings_file` is empty for the usual one.
        """
        with nullcontext() if self._dry_run else files.locked("digest"):
            self._catch_up(last_period, Bookmark(settings_file, self._job.selection, every, last_period.tz))

    def _catch_up(self, last_period: Range, bookmark: Bookmark) -> None:
        now, (start, end) = min(self._job.clock(), clock.LATEST), ranges.bounds(last_period)
        keys = [destination.key for destination in self._destinations]
        positions = bookmark.positions(keys, now, start)
        self.notices += bookmark.notices
        composer = Composer(self._job, bookmark.notices)
        due = [pair for pair in zip(self._destinations, positions, strict=True) if pair[1].is_due(end)]
        if due and not self._dry_run:
            # Noted before anything can go wrong, so that a first digest that fails is made up from the same instant.
            for _, position in due:
                position.failing = True
            bookmark.write()
        for destination, position in due:
            digest, records = composer.owed(position, end, last_period)
            if records:
                bookmark.keep(destination.key, position)
            if self._send(destination, digest):
                position.mark_sent(records, looked=end)
            if not self._dry_run:
                bookmark.write()

    def _send(self, destination: Destination, digest: Digest) -> bool:
        """Send the digest if it has any news. Return False only if the delivery failed."""
        self.notices = distinct(self.notices + digest.report.notices)
        try:
            if news.is_worth_sending(digest):
                destination.send(digest)
        except RunError as error:
            self.failures.append(str(error))
            return False
        return True
