"""What most commands do before and after their own work."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer

from worklog.model import Notice
from worklog.ranges import Range
from worklog.render.terminal import Terminal
from worklog.settings import Settings
from worklog.sources.batches import Work
from worklog.timeline.build import Selection, Timeline, build
from worklog_cli.streams import Progress, is_terminal, tell
from worklog_cli.workers import Workers

_NARROWEST, _WIDEST = 50, 100


class Run:
    def __init__(self, config: str | None, tz: str | None = None, prompts: bool | None = None) -> None:
        settings = Settings.load(config)
        self.settings = (
            settings if prompts is None else settings.model_copy(update={"include_prompts": prompts})
        )
        self.tz = settings.timezone if tz is None else tz
        self.selection = Selection()

    def select(
        self, sources: list[str] | None, projects: list[str] | None, clients: list[str] | None
    ) -> "Run":
        self.selection = Selection(sources or (), projects or (), clients or ())
        return self

    def range(self, since: str | None, until: str | None, period: str | None) -> Range:
        return Range.parse(since, until, self.tz, period=period)

    def given_range(self, since: str | None, until: str | None, period: str | None) -> Range | None:
        """For commands that take all of history by default: an end that is not given stays open."""
        if (since, until, period) == (None, None, None):
            return None
        return self.range("1970-01-01" if since is None and period is None else since, until, period)

    def timeline(self, when: Range) -> Timeline:
        with working() as work:
            return build(when, self.settings, self.selection, work)


@contextmanager
def working() -> Iterator[Work]:
    workers, progress = Workers(), Progress()
    try:
        yield Work(workers.executor, progress)
    finally:
        progress.clear()
        workers.stop()


def terminal(output: str | None) -> Terminal:
    if not is_terminal(output):
        return Terminal()
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Terminal(min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST), colour)


def announce(notices: Iterable[Notice], info: bool = False) -> None:
    for found in notices:
        if info or found.level == "warning":
            tell(f"{found.level}: {found.code}: {found.message}")


def conclude(notices: list[Notice], strict: bool, info: bool = False, repeat: bool = True) -> None:
    announce(notices if repeat else (), info)
    if strict and any(found.level == "warning" for found in notices):
        raise typer.Exit(3)
