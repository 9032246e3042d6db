"""`worklog add`: turns what was typed into one correction."""

import os
import re
from collections.abc import Iterator
from datetime import time, timedelta

from msgspec.structs import replace

from worklog.compute.hours import hours_of
from worklog.core import clock, paths, ranges
from worklog.core.clock import MINUTE, SECOND
from worklog.core.errors import RunError, UsageError
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.gather.timeline import gather
from worklog.manual.cells import DateHabits, TimeCells, parse_start_and_end, time_of_day
from worklog.manual.corrections import Add
from worklog.manual.spelling import DASHES
from worklog.manual.writing import entry_times
from worklog.masking import printable
from worklog.model.activity import ManualEntry
from worklog.operations.corrections.apply import OverlapError, apply_corrections
from worklog.projects import clients
from worklog.results.corrections import Corrected
from worklog.settings.job import Job
from worklog.settings.schema import home_zone
from worklog.settings.values import duration

_MORNING = time(9)  # a length goes after this, if there is room
_TWO_TIMES = r"(.+?(?:[+-]\d\d:\d\d)?) ?(?:[-–—]|\bto\b) ?(.+)"
_LONGEST_TEXT = 10_000


def typed_entry(project: str, *, note: str, client: str, ticket: str, billable: bool) -> ManualEntry:
    """Check and tidy the typed texts, and return them as an entry that has no times yet."""
    if max(map(len, (project, note, client, ticket))) > _LONGEST_TEXT:
        raise UsageError(f"a text has over {_LONGEST_TEXT:,} characters. Shorten it.")
    if paths.is_path(project):
        project = paths.absolute(project, os.getcwd() if project.startswith(".") else "")
    else:
        project = " ".join(project.split())
    note, client, ticket = map(tidied_text, (note, client, ticket))
    if not (project := printable(project).strip()):
        raise UsageError("the project is empty. Give its name or its path.")
    project = "-" if project in DASHES else project
    return ManualEntry(
        0, 0, project, client=client, note=note, ticket=ticket, billable=None if billable else False
    )


def tidied_text(typed: str) -> str:
    """Put typed text on one line, with single spaces and no control characters."""
    return " ".join(printable(typed).split())


def add(typed_time: str, entry: ManualEntry, day: Range | None, job: Job, *, today: Range) -> Corrected:
    """Enter `entry` at the typed times, or for the typed length. `day` is None unless the user named one."""
    if day and not (ranges.is_whole_days(day) and len(set(ranges.dates(day))) == 1):
        raise UsageError("--date takes one day, such as yesterday, monday or 2026-09-29.")
    entry = replace(entry, client=clients.configured_spelling(entry.client, job.settings))

    def corrections() -> Iterator[Add]:
        # A generator runs once the lock is held, so two runs cannot choose the same free stretch.
        start, end = _times(typed_time, day, today, job)
        yield Add(replace(entry, start=start, end=end))

    try:
        return apply_corrections(corrections(), today, job, rows_seen=False)
    except OverlapError as error:
        overlapped = entry_times(error.overlaps[0].other, home_zone(job.settings))
        raise RunError(
            f"it overlaps the entry of {overlapped}. Give other times, or change that one with `worklog edit`."
        ) from None


def _times(typed_time: str, day: Range | None, today: Range, job: Job) -> tuple[int, int]:
    """Return the start and end for two times or a length. A length ends now, unless it is for another day."""
    try:
        if two_times := re.fullmatch(_TWO_TIMES, typed_time.strip()):
            return _on_the_clock(two_times[1], two_times[2], day=day, today=today, job=job)
        length = clock.in_milliseconds(duration(typed_time))
    except ValueError as error:
        raise UsageError(
            f"{str(error).rstrip('.')}. A span is as in 14:00-15:00, or a length such as 45m."
        ) from None
    if not length:
        raise UsageError("the length is nothing. Give one such as 45m.")
    if day in (None, today):
        now = job.clock() // MINUTE * MINUTE
        return now - length, now
    assert day
    start = _free_start(length, day, job)
    return start, start + length


def _on_the_clock(start: str, end: str, *, day: Range | None, today: Range, job: Job) -> tuple[int, int]:
    """Read two times as those of a row. With no day named, the small hours belong to the day that is running."""
    start_date = ranges.dates(day or today)[0]
    if not day and time_of_day(start) < time_of_day(f"{today.day_start:%H:%M}"):
        start_date += timedelta(days=1)
    cells = TimeCells(str(start_date), start, end)
    return parse_start_and_end(cells, home_zone(job.settings), DateHabits(None, start_date.year))


def _free_start(length: int, day: Range, job: Job) -> int:
    """Return the first start from the morning on at which `length` fits, or else the last one before it.

    It fits where nothing is counted or entered.
    """
    hours, (start, end) = hours_of(gather(day, job)), ranges.bounds(day)
    taken = [*hours.entered, *((span.start, span.end) for span in hours.spans)]
    whole_minutes = Stretches(
        (first * SECOND // MINUTE * MINUTE, -(-last * SECOND // MINUTE) * MINUTE) for first, last in taken
    )
    roomy = [(first, last) for first, last in whole_minutes.outside(start, end) if last - first >= length]
    if not roomy:
        raise RunError("that day has no free stretch so long. Give the times, as in 14:00-15:00.")
    morning = clock.day_start(ranges.dates(day)[0], day.tz, _MORNING)
    starts_from_morning = (max(first, morning) for first, last in roomy if last - length >= morning)
    return next(starts_from_morning, roomy[-1][1] - length)
