"""What most commands do before and after their own work."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from zoneinfo import ZoneInfo

import typer

from worklog.core import clock, ranges
from worklog.core.notices import Notice, warnings
from worklog.core.ranges import Range, zone_named
from worklog.job import Job, Selection
from worklog.render.terminal import Terminal
from worklog.settings import Settings
from worklog_cli.options import Filters, When
from worklog_cli.streams import Progress, is_terminal, tell
from worklog_cli.workers import Workers

_NARROWEST, _WIDEST = 50, 100
_SLOW_SECONDS = 3


class Run:
    """The settings as the flags change them, and the clock that the entry point was given."""

    def __init__(
        self, context: typer.Context, config: str | None, tz: str | None = None, prompts: bool | None = None
    ) -> None:
        settings = Settings.load(config)
        self.settings = (
            settings if prompts is None else settings.model_copy(update={"include_prompts": prompts})
        )
        self._tz = settings.timezone if tz is None else tz
        self._clock: clock.Clock = context.obj or clock.now
        self._may_suggest_cache = not settings.cache.enabled

    def zone(self) -> ZoneInfo:
        return zone_named(self._tz)

    def range(self, when: When) -> Range:
        return Range.parse(
            when.since,
            when.until,
            self._tz,
            period=when.period,
            now=clock.moment(self._clock()),
            day_start=self.settings.time.day_start,
            week_start=self.settings.time.week_start,
        )

    def given_range(self, when: When) -> Range | None:
        """For commands that take all of history by default: an end that is not given stays open."""
        if not when.is_given:
            return None
        return self.range(when if when.has_start else when._replace(since="1970-01-01"))

    def days_up_to(self, when: When, count: int) -> Range:
        """From the start of the day that lies `count` days before the range's end."""
        whole = self.range(when._replace(since="1970-01-01"))
        (_, last), (start, end) = ranges.dates(whole), ranges.bounds(whole)
        return ranges.between(
            max(start, ranges.local_days(whole).start_of(last - timedelta(days=count))), end, whole
        )

    @contextmanager
    def job(self, filters: Filters | None = None) -> Iterator[Job]:
        """With workers and a progress line, which are gone before anything is printed."""
        selection = Selection(*(typed or () for typed in filters or ()))
        workers, progress, started = Workers(), Progress(), time.monotonic()
        advice: list[str] = []
        try:
            yield Job(
                self.settings,
                selection,
                clock=self._clock,
                executor=workers.executor,
                progress=progress,
                advise=advice.append,
            )
        finally:
            progress.clear()
            workers.stop()
        if self._may_suggest_cache and progress.was_watched and time.monotonic() - started > _SLOW_SECONDS:
            self._may_suggest_cache = False
            advice.append("to read long ranges quicker, set enabled = true under [cache] in the settings.")
        for line in dict.fromkeys(advice):
            from worklog.publish.gate import Gate

            tell(f"hint: {Gate(self.settings).line(line)}")


def terminal(output: str | None) -> Terminal:
    if not is_terminal(output):
        return Terminal()
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Terminal(min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST), colour)


def announce(notices: Iterable[Notice], info: bool = False) -> None:
    for notice in notices if info else warnings(notices):
        tell(f"{notice.level}: {notice.code}: {notice.message}")


def conclude(notices: list[Notice], strict: bool, info: bool = False, repeat: bool = True) -> None:
    announce(notices if repeat else (), info)
    if strict and warnings(notices):
        raise typer.Exit(3)
