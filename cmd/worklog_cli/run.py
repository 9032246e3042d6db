"""What most commands do before and after their own work."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from zoneinfo import ZoneInfo

import typer

from worklog.core import clock, ranges
from worklog.core.notices import Notice, warnings
from worklog.core.ranges import Range, zone_named
from worklog.render.terminal import Terminal
from worklog.settings import Settings
from worklog.settings.job import Job, Selection
from worklog_cli.options import Filters, When
from worklog_cli.streams import Progress, is_terminal, is_watched, tell
from worklog_cli.workers import Workers

_LEAST_WIDTH, _MOST_WIDTH = 50, 100


class Run:
    """One run of a command, which turns its flags into ranges and jobs.

    It holds the settings as the flags change them, the clock that the entry point was given, and what its jobs have
    gathered. That is saved to the ledger once the command has ended, unless the run `stores` nothing.
    """

    def __init__(
        self,
        context: typer.Context,
        config: str | None,
        tz: str | None = None,
        prompts: bool | None = None,
        *,
        stores: bool = True,
    ) -> None:
        settings = Settings.load(config)
        self.settings = (
            settings if prompts is None else settings.model_copy(update={"include_prompts": prompts})
        )
        self._may_store_prompts = settings.include_prompts
        self._tz = settings.timezone if tz is None else tz
        self.clock: clock.Clock = context.obj or clock.now
        self._stores = stores
        self._gathered: list[object] = []
        self.save_looks_back = False  # whether its save takes in the recent days too
        if stores and settings.ledger.saves:
            context.call_on_close(self._save)

    def _save(self) -> None:
        if not (self._gathered or self.save_looks_back) or isinstance(sys.exception(), KeyboardInterrupt):
            return
        from worklog.operations.saving import save_after_run

        with self.job() as job:
            failures = save_after_run(self._gathered, job, looks_back=self.save_looks_back)
        announce(failures)
        self.announce_ledger()

    def announce_ledger(self) -> None:
        """Say what the ledger keeps and where, the first time that it is saved with someone at a terminal."""
        if not is_watched():
            return
        from worklog.operations.saving import first_announcement
        from worklog.render.ledger import announcement

        if folder := first_announcement(self.settings):
            tell(f"note: {announcement(folder, with_prompts=self._may_store_prompts)}")

    def zone(self) -> ZoneInfo:
        return zone_named(self._tz)

    def range(self, when: When) -> Range:
        return Range.parse(
            when.since,
            when.until,
            self._tz,
            period=when.period,
            now=clock.moment(self.clock()),
            day_start=self.settings.time.day_start,
            week_start=self.settings.time.week_start,
        )

    def given_range(self, when: When) -> Range | None:
        """Return the range for a command that takes all of history by default, or None if no flag gives one.

        Whichever end of it is not given stays open.
        """
        if not when.is_given:
            return None
        return self.range(when if when.has_start else when._replace(since="1970-01-01"))

    def days_up_to(self, when: When, count: int) -> Range:
        """Return the range that starts with the day `count` days before its last, and ends as the flags say."""
        whole = self.range(when._replace(since="1970-01-01"))
        (_, last), (start, end) = ranges.dates(whole), ranges.bounds(whole)
        return ranges.between(
            max(start, ranges.local_days(whole).start_of(last - timedelta(days=count))), end, whole
        )

    @contextmanager
    def job(self, filters: Filters | None = None) -> Iterator[Job]:
        """Lend a job with workers and a progress line, which are gone before anything is printed.

        Afterwards, print the advice that the job was given.
        """
        selection = Selection(*(typed or () for typed in filters or ()))
        workers, progress = Workers(), Progress()
        advice: list[str] = []
        try:
            yield Job(
                self.settings,
                selection,
                clock=self.clock,
                executor=workers.executor,
                progress=progress,
                advise=advice.append,
                on_gathered=self._gathered.append,
                fills_cache=self._stores,
                may_store_prompts=self._may_store_prompts,
            )
        finally:
            progress.clear()
            workers.stop()
        for line in dict.fromkeys(advice):
            from worklog.publish.gate import Gate

            tell(f"hint: {Gate(self.settings).line(line)}")


def terminal(output: str | None) -> Terminal:
    """Return the width and colour for text that goes to `output`."""
    if not is_terminal(output):
        return Terminal()
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Terminal(min(max(shutil.get_terminal_size().columns, _LEAST_WIDTH), _MOST_WIDTH), colour)


def announce(notices: Iterable[Notice], info: bool = False) -> None:
    """Print the warnings on stderr, and with `info` the other notices too."""
    for notice in notices if info else warnings(notices):
        tell(f"{notice.level}: {notice.code}: {notice.message}")


def conclude(notices: list[Notice], strict: bool, info: bool = False, repeat: bool = True) -> None:
    """End a command: print its notices, and exit with 3 if it is `strict` and has a warning.

    Pass `repeat=False` if they have been shown already.
    """
    announce(notices if repeat else (), info)
    if strict and warnings(notices):
        raise typer.Exit(3)
