"""`worklog add`."""

import os
import re
from datetime import date, time, timedelta

from msgspec.structs import replace

from worklog.compute.hours import hours_of
from worklog.core import clock, files, paths, ranges
from worklog.core.clock import MINUTE, SECOND
from worklog.core.errors import RunError, UsageError
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.gather.timeline import gather
from worklog.job import Job, Selection
from worklog.manual import rows, spans, table
from worklog.manual.cells import DateHabits, time_of_day
from worklog.manual.spelling import DASHES
from worklog.manual.writing import ManualText
from worklog.masking import printable
from worklog.model.activity import ManualEntry
from worklog.operations.corrections.outcome import days_of, outcome
from worklog.projects import clients
from worklog.results.corrections import Corrected
from worklog.settings.schema import home_zone
from worklog.settings.values import duration

_MORNING = time(9)  # a length goes after this, if there is room
_TWO_TIMES = r"(.+?(?:[+-]\d\d:\d\d)?) ?(?:[-–—]|\bto\b) ?(.+)"
_LONGEST_TEXT = 10_000


def entry_of(project: str, *, note: str, client: str, ticket: str, billable: bool) -> ManualEntry:
    """From what was typed, and still without times."""
    if max(map(len, (project, note, client, ticket))) > _LONGEST_TEXT:
        raise UsageError(f"a text has over {_LONGEST_TEXT:,} characters. Shorten it.")
    if paths.is_path(project):
        project = paths.absolute(project, os.getcwd() if project.startswith(".") else "")
    else:
        project = " ".join(project.split())
    note, client, ticket = (" ".join(printable(text).split()) for text in (note, client, ticket))
    if not (project := printable(project).strip()):
        raise UsageError("the project is empty. Give its name or its path.")
    project = "-" if project in DASHES else project
    return ManualEntry(
        0, 0, project, client=client, note=note, ticket=ticket, billable=None if billable else False
    )


def add(span: str, entry: ManualEntry, day: Range | None, job: Job, *, today: Range) -> Corrected:
    """`day` is None unless one was named."""
    if day and not (ranges.is_whole_days(day) and len(set(ranges.dates(day))) == 1):
        raise UsageError("--date takes one day, such as yesterday, monday or 2026-09-29.")
    entry = replace(entry, client=clients.as_configured(entry.client, job.settings))
    with files.locked("manual file"):
        manual = ManualText(job)
        start, end = _times(span, day, today, job)
        entry = replace(entry, start=start, end=end)
        # Asking for the project brings the hint if it is misspelt.
        asked = Selection(projects=() if entry.removes else (entry.project,))
        before = gather(days_of([entry], today), job._replace(selection=asked))
        for other, _ in before.entries:
            if other.start < entry.end and entry.start < other.end:
                overlapped = rows.times(other, home_zone(job.settings))
                raise RunError(
                    f"it overlaps the entry of {overlapped}. Give other times, or change that one with `worklog edit`."
                )
        written = manual.write([entry])
    return outcome(
        before, job, changed=[entry], written=[written[entry]], is_unseen=lambda _: not entry.removes
    )


def _times(span: str, day: Range | None, today: Range, job: Job) -> tuple[int, int]:
    try:
        if two_times := re.fullmatch(_TWO_TIMES, span.strip()):
            return _on_the_clock(two_times[1], two_times[2], day, today, job)
        length = clock.length(duration(span))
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


def _on_the_clock(start: str, end: str, day: Range | None, today: Range, job: Job) -> tuple[int, int]:
    """As a row would be read. With no day named, the small hours belong to the day that is running."""
    first: date = ranges.dates(day or today)[0]
    if not day and time_of_day(start) < time_of_day(f"{today.day_start:%H:%M}"):
        first += timedelta(days=1)
    cells = [table.Cell(text) for text in (str(first), start, end)]
    row = table.Row(line=0, last_line=0, cells=cells, columns=["date", "start", "end"], delimiter=",")
    return spans.span(row, home_zone(job.settings), DateHabits(None, first.year))


def _free_start(length: int, day: Range, job: Job) -> int:
    """Of the first stretch after the morning in which nothing is counted or entered; else of the last before it."""
    hours, (start, end) = hours_of(gather(day, job)), ranges.bounds(day)
    taken = [*hours.entered, *((span.start, span.end) for span in hours.spans)]
    whole_minutes = Stretches(
        (first * SECOND // MINUTE * MINUTE, -(-last * SECOND // MINUTE) * MINUTE) for first, last in taken
    )
    roomy = [(first, last) for first, last in whole_minutes.outside(start, end) if last - first >= length]
    if not roomy:
        raise RunError("that day has no free stretch so long. Give the times, as in 14:00-15:00.")
    morning = clock.day_start(ranges.dates(day)[0], day.tz, _MORNING)
    later = (max(first, morning) for first, last in roomy if last - length >= morning)
    return next(later, roomy[-1][1] - length)
