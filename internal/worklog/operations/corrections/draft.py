"""The text that `worklog edit` opens, and the entries that such a text holds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from worklog.compute.gaps import proposals
from worklog.core import clock
from worklog.core.errors import UsageError
from worklog.job import Job
from worklog.manual import rows, table
from worklog.manual.source import EntryReader
from worklog.manual.spelling import COLUMNS, csv_line
from worklog.manual.writing import ManualText
from worklog.model import catalog
from worklog.model.activity import ManualEntry
from worklog.model.timeline import Timeline
from worklog.operations.corrections.spans import Spans
from worklog.results.descriptions import fitting
from worklog.settings.schema import home_zone

_GUIDE = (
    "# Change a row, add one, or delete one to remove its time. Rows that you leave alone stay as they are.",
    "# Rows behind a # do not count. Remove the # to claim one. Write no under billable for unpaid time.",
)


class Draft(NamedTuple):
    text: str
    own: dict[ManualEntry, ManualEntry]  # the file's entries, by how the draft shows them
    inferred: list[ManualEntry]
    stand_ins: set[str]  # the descriptions of time of which nothing is known


def draft(timeline: Timeline, manual: ManualText, job: Job) -> Draft:
    """Projects, clients and the file's own notes are not masked, as they are written back."""
    spans, asked = Spans(timeline, job.settings), catalog.chosen(job.selection.sources)
    inferred, stand_ins = [], set()
    for span, items, general, sources in spans.described():
        if not job.selection.sources or sources & asked:
            note = "; ".join(items[: fitting(items, job.settings.timesheet.description_length)]) or general
            inferred.append(spans.entry(span.start, span.end, span.project, note, span.ticket))
            stand_ins.add(general)
    in_file = {(entry.start, entry.end): entry for entry in manual.rows}
    own, comments = {}, []
    for entry in _shown_entries(timeline, spans) if "manual" in asked else ():
        if stored := in_file.get((entry.start, entry.end)):
            own[replace(stored, note=" ".join(stored.note.split()))] = stored
        else:
            comments.append((entry, "# On another machine: "))
    comments += [
        (spans.entry(gap.start, gap.end, gap.project, spans.gate.phrase(gap.note)), "# ")
        for gap in proposals(timeline, spans.shown.hours)
        if spans.gate.shows(gap.project) and not timeline.filter.tickets
    ]
    listed = sorted(
        [*((entry, "") for entry in (*own, *inferred)), *comments], key=lambda pair: pair[0].start
    )
    return Draft(_text(listed, job), own, inferred, stand_ins)


def _shown_entries(timeline: Timeline, spans: Spans) -> Iterator[ManualEntry]:
    events = (event for day in spans.shown.days for own in day.projects for event in own.events)
    removals = (event for day in spans.shown.days for event in day.removals)
    shown = {event.key for event in (*events, *removals)}
    return (entry for entry, _ in timeline.entries if ("manual", clock.iso(entry.start)) in shown)


def _text(listed: list[tuple[ManualEntry, str]], job: Job) -> str:
    zone = home_zone(job.settings)
    cells = [(rows.cells(entry, zone), prefix) for entry, prefix in listed]
    columns = [*COLUMNS, "ticket", "billable", *["enddate"] * any(own["enddate"] for own, _ in cells)]
    lines = [
        csv_line(rows.TITLES.get(column, column) for column in columns),
        *_GUIDE,
        f"# Times are in {zone}.",
    ]
    for own, prefix in cells:
        line = csv_line(own[column] for column in columns)
        lines.append(prefix + " ".join(line.splitlines()) if prefix else line)
    return "\n".join(lines) + "\n"


def entries_in(text: str, job: Job) -> dict[ManualEntry, int]:
    """With their lines. They may overlap. Raises UsageError with every row that is bad."""
    without_comments = re.sub(r'(?m)^[ \t]*"?#[^\r\n]*', "", text)
    reader = EntryReader(job, job.settings.sources.manual.file, name="the draft's")
    try:
        listed = list(table.rows(without_comments))
    except ValueError as error:
        raise UsageError(f"the draft's {error}.") from None
    parsed, faults = reader.parsed(listed)
    messages = [fault.message for fault in faults] + [
        f"the draft's line {row.line} has more cells than the header. Put quotes around text that holds a comma."
        for _, row in parsed
        if len(row.cells) > len(row.columns) and row.columns[-1] != "note"
    ]
    if messages:
        raise UsageError("\n".join(messages))
    return {entry: row.line for entry, row in parsed}
