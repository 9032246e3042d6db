"""Decides which days each destination gets, and moves the bookmark once they have arrived."""

from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Protocol
from zoneinfo import ZoneInfo

from worklog import clock, files, ranges
from worklog.digest.bookmark import Bookmark
from worklog.errors import RunError
from worklog.model import Notice, notice
from worklog.ranges import Range
from worklog.report import Report, report
from worklog.settings import Settings
from worklog.sources.batches import Work
from worklog.timeline.build import Selection, build

# Longer than Claude Code keeps transcripts, and short enough for a daily run on a large store.
_SAVED_DAYS = 45


class Destination(Protocol):
    @property
    def key(self) -> str:
        """What the bookmark knows it by."""

    def send(self, digest: Report) -> None:
        """Raises RunError."""


@dataclass
class Digest:
    settings: Settings
    settings_file: str  # empty for the usual one
    selection: Selection
    work: Work
    destinations: list[Destination]
    dry_run: bool
    notices: list[Notice] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    _reports: dict[Range, Report] = field(default_factory=dict)

    def send_range(self, when: Range) -> None:
        self._save(ranges.dates(when)[0], when.tz)
        for destination in self.destinations:
            self._send(destination, when)

    def catch_up(self, zone: ZoneInfo) -> None:
        with nullcontext() if self.dry_run else files.locked("digest"):
            self._catch_up(zone, Bookmark(self.settings_file, self.selection, self.notices))

    def _catch_up(self, zone: ZoneInfo, bookmark: Bookmark) -> None:
        today = clock.local_date(clock.now(), zone)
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
        if self.dry_run or not self.settings.ledger.enabled:
            return
        from worklog.ledger.store import Ledger
        from worklog.timeline.saving import save

        ledger, today = Ledger(self.settings, []), clock.local_date(clock.now(), zone)
        recent = ranges.of_days(min(first, today - timedelta(days=_SAVED_DAYS)), today, zone)
        try:
            saved = save(
                recent if ledger.days(ledger.machine) else ranges.all_time(zone), self.settings, self.work
            )
        except RunError as error:
            self.failures.append(str(error))
            self.notices.append(notice("ledger", "save_failed", "the ledger could not be saved"))
        else:
            # Trouble with the sources on other days is not this digest's news.
            self.notices += [found for found in saved.notices if found.source == "ledger"]

    def _send(self, destination: Destination, when: Range) -> bool:
        if when not in self._reports:
            timeline = build(when, self.settings, self.selection, self.work)
            own = [found for found in self.notices if found.source in ("digest", "ledger")]
            timeline.notices[:] = dict.fromkeys(own + timeline.notices)
            self.notices[:] = dict.fromkeys(self.notices + timeline.notices)
            self._reports[when] = report(timeline)
        digest = self._reports[when]
        try:
            if digest.days or digest.warnings:
                destination.send(digest)
        except RunError as error:
            self.failures.append(str(error))
            return False
        return True
