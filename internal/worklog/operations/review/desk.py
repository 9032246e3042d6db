"""Answers the review page, and refuses any change that is based on a view which is out of date."""

from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from worklog.core import clock, files, ranges
from worklog.core.errors import RunError, StaleError, UsageError
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.manual.corrections import Correction
from worklog.manual.writing import Undo
from worklog.operations import bills
from worklog.operations.config import example
from worklog.operations.corrections.apply import Listed, apply_undoably, renaming_clients, undo_corrections
from worklog.operations.review import closing
from worklog.operations.review.closing import ClosingChoices
from worklog.operations.review.correcting import corrections_for
from worklog.operations.review.listing import WeekListing
from worklog.operations.review.month import published_month
from worklog.operations.review.requests import Request
from worklog.operations.review.revision import Revision, digest, file_digest
from worklog.operations.review.setup import RECENT, RecentWork, published_setup
from worklog.operations.review.setup_form import SetupForm, new_client_names, text_after
from worklog.operations.review.start import LONGEST_PERIOD, Start, start_at
from worklog.operations.review.week import published_week
from worklog.operations.saving import save_after_run
from worklog.operations.timesheet import account, timesheet
from worklog.render.terminal import Terminal
from worklog.render.timesheet.export import missing_settings, render_timesheet, require_settings
from worklog.render.timesheet.formats import FORMATS
from worklog.results.review.month import Closing, Month
from worklog.results.review.setup import Setup
from worklog.results.review.week import Week
from worklog.settings import Settings, editing
from worklog.settings.job import Job
from worklog.settings.loading import settings_path

_MOST_UNDOS = 50
_READ_AHEAD_HOLDS = 3 * clock.SECOND
_YEARS = range(1972, 2199)


class _Step(NamedTuple):
    """A correction that can be undone."""

    undo: Undo
    day: date  # in the week that it was made in
    bills: str  # the closed bills as they were then


class _ShownWeek(NamedTuple):
    listing: WeekListing
    week: Week
    revision: Revision


class Desk:
    """What the review page works on, for as long as it is served. Call it from one thread at a time.

    Each view reads the settings and the sources anew. A change reads only the files that it writes, and works on
    what the view was made from. It gives the view's revision, which stands for the settings, the manual file and
    the bills. The desk also holds the steps that can be undone, and the ranges that it has shown.
    """

    def __init__(self, when: Range, job: Job, *, config: str | None, tz: str | None) -> None:
        """Make a desk that opens on `when`. `config` and `tz` are the flags of those names.

        The job's settings are replaced as the file changes.
        """
        self._opening_range = when
        self._memory: dict[Hashable, object] = {}
        self._job, self._config, self._tz = job._replace(memory=self._memory), config, tz
        self._settings_file, self._settings_digest = settings_path(config)[0], ""
        self._last_week: _ShownWeek | None = None
        self._steps: deque[_Step] = deque(maxlen=_MOST_UNDOS)
        self._shown: set[Range] = set()
        self._fresh_until = 0

    @property
    def settings(self) -> Settings:
        """The settings as they were last read."""
        return self._job.settings

    def start(self) -> Start:
        return start_at(self._opening_range, self._current_job())

    def read_ahead(self) -> None:
        """Read the first week while the browser starts. A fault is left for the page to meet, and tell of."""
        with suppress(UsageError, RunError, OSError):
            if (start := self.start()).view == "calendar":
                self._week(start.day)
                self._fresh_until = self._job.clock() + _READ_AHEAD_HOLDS

    def week(self, day: date) -> Week:
        is_fresh, self._fresh_until = self._job.clock() < self._fresh_until, 0
        if is_fresh and (ready := self._still_current(self._week_of(day), self._revision())):
            return ready.week
        self._read_anew()
        return self._week(day)

    def correct(self, request: Request, day: date, revision: str) -> Week:
        """Carry out a request in the week of `day`, and return that week as it is then."""
        current, when = self._require(revision), self._week_of(day)
        shown = self._still_current(when, current)
        listing = shown.listing if shown else WeekListing(when, self._job)

        def corrections() -> Iterator[Correction]:
            self._require(revision)  # again, now that the manual file is locked
            yield from corrections_for(request, listing)

        if undo := apply_undoably(
            corrections(), Listed(listing.live.timeline, listing.correctable), self._job
        ):
            self._steps.append(_Step(undo, day, current.bills))
        return self._week(day)

    def undo(self, revision: str) -> Week:
        """Undo the last correction, and return its week."""
        if not self._can_undo(self._require(revision)):
            raise UsageError("there is nothing to undo.")
        undo_corrections(self._steps[-1].undo, self._job)
        return self._week(self._steps.pop().day)

    def month(self, first: date, last: date) -> Month:
        self._read_anew()
        return self._month(first, last)

    def closing(self, choices: ClosingChoices, first: date, last: date) -> Closing:
        return closing.preview(choices, self._days(first, last), self._current_job())

    def statement(self, choices: ClosingChoices, first: date, last: date) -> bytes:
        """Return, as HTML, the statement that closing would give."""
        sheet = closing.statement_to_close(choices, self._days(first, last), self._current_job())
        return render_timesheet(sheet, "html", Terminal())[0]

    def close(
        self, choices: ClosingChoices, first: date, last: date, *, previewed: str, accepted: list[str]
    ) -> Month:
        self._read_anew()  # work may have arrived from another machine
        closing.close(choices, self._days(first, last), self._job, previewed=previewed, accepted=accepted)
        return self._month(first, last)

    def reopen(self, file: str, first: date, last: date, revision: str) -> Month:
        self._require(revision)
        bills.reopen(file, self._job)
        return self._month(first, last)

    def export(self, client: str, format: str, first: date, last: date) -> tuple[bytes, list[Notice]]:
        """Return the file that `timesheet --client` gives in a format, and the warnings about that file."""
        job, when = self._current_job(), self._days(first, last)
        if format not in FORMATS:
            raise UsageError(f"there is no format '{format}'.")
        missing = missing_settings(format, account(job.settings))
        if needs := " and ".join(name.replace("_", " ") for name in missing if name != "task"):
            raise UsageError(
                f"that file needs your {needs}, as your account there has it. Give it in the set-up."
            )
        require_settings(format, account(job.settings))  # for what only the settings file can give
        sheet = timesheet(when, closing.for_client(client, when, job), by=FORMATS[format].by)
        return render_timesheet(sheet, format, Terminal())

    def setup(self, first: date, last: date) -> Setup:
        """Return the set-up, with the projects of these days and of some weeks before the last."""
        self._read_anew()
        when = self._recent(first, last)
        return published_setup(when, self._job, file=self._settings_file, revision=self._settings_digest)

    def save_setup(self, form: SetupForm, first: date, last: date, revision: str) -> None:
        """Write the form to the settings file, and clients' new names to the manual file too: all of it or nothing."""
        job, file = self._current_job(), self._settings_file
        recent = RecentWork(self._recent(first, last), job)
        with files.locked("settings"):
            old_text = editing.read_text(file)
            if file_digest(file) != revision:
                raise StaleError("the settings have been changed elsewhere.")
            start = old_text if old_text.strip() else example()
            text = text_after(form, start, file=file, recent=recent, job=job)
            with renaming_clients(new_client_names(form, recent, job.settings), job):
                if text != start:
                    editing.write_text(file, text)

    def save_history(self) -> list[Notice]:
        """Add the days that were shown to the ledger, as every command does, and return any warnings of that."""
        job, shown = self._current_job(), list(self._shown)
        self._shown.clear()
        if not (shown and job.settings.ledger.saves):
            return []
        return save_after_run([], job, looks_back=False, shown=shown)

    def _current_job(self) -> Job:
        """Return the job, with the settings read again if their file has changed."""
        if (present := file_digest(self._settings_file)) != self._settings_digest:
            settings = Settings.load(self._config)
            self._job = self._job._replace(settings=settings, may_store_prompts=settings.include_prompts)
            self._settings_digest = present
            self._forget()
        return self._job

    def _read_anew(self) -> None:
        self._forget()
        self._current_job()

    def _forget(self) -> None:
        self._memory.clear()
        self._last_week = None

    def _revision(self) -> Revision:
        settings = self._current_job().settings
        return Revision.of(settings, self._settings_digest)

    def _require(self, given: str) -> Revision:
        """Return the present revision, if it is the one that the page has given."""
        if given != str(revision := self._revision()):
            raise StaleError("your hours or settings have been changed elsewhere, so this was not done.")
        return revision

    def _can_undo(self, revision: Revision) -> bool:
        """Tell whether the manual file and the bills are still as the last correction left them."""
        if not self._steps:
            return False
        step = self._steps[-1]
        return (digest(step.undo.after), step.bills) == (revision.manual_file, revision.bills)

    def _still_current(self, when: Range, revision: Revision) -> _ShownWeek | None:
        """Return the week that was last made, if it is of these days and this revision."""
        last = self._last_week
        return last if last and (last.listing.when, last.revision) == (when, revision) else None

    def _week(self, day: date) -> Week:
        # Taken first, so that a change made meanwhile leaves this view stale.
        revision, when = self._revision(), self._week_of(day)
        self._shown.add(when)
        last = self._last_week
        last = last if last and (last.listing.when, last.revision.bills) == (when, revision.bills) else None
        listing = WeekListing(when, self._job, earlier=last.listing if last else None)
        week = published_week(
            listing,
            revision=str(revision),
            can_undo=self._can_undo(revision),
            earlier=last.week if last else None,
        )
        self._last_week = _ShownWeek(listing, week, revision)
        return week

    def _month(self, first: date, last: date) -> Month:
        revision, when = self._revision(), self._days(first, last)
        self._shown.add(when)
        return published_month(when, self._job, revision=str(revision))

    def _week_of(self, day: date) -> Range:
        return self._days(*ranges.week_of(_plausible(day), self.settings.time.week_start))

    def _recent(self, first: date, last: date) -> Range:
        return self._days(min(first, _plausible(last) - RECENT), last)

    def _days(self, first: date, last: date) -> Range:
        if not timedelta() <= _plausible(last) - _plausible(first) <= LONGEST_PERIOD:
            raise UsageError("the last day must come after the first, and within a year of it.")
        settings = self.settings
        return Range.parse(
            str(first), str(last), self._tz or settings.timezone, day_start=settings.time.day_start
        )


def _plausible(day: date) -> date:
    if day.year not in _YEARS:
        raise UsageError(f"{day} is too far off. Give a day from {_YEARS[0]} to {_YEARS[-1]}.")
    return day
