"""Cuts the timeline into events: one for each session, record of evidence or manual entry, and local day."""

from collections.abc import Iterator
from datetime import date

from worklog.compute.event_types import REMOVED, AnyEvent, EntryDay, EvidenceDay
from worklog.compute.session_days import SessionDays
from worklog.core import clock, ranges
from worklog.core.ids import Key
from worklog.core.stretches import Stretch
from worklog.model.evidence import Evidence
from worklog.model.timeline import Timeline


def events(timeline: Timeline) -> list[AnyEvent]:
    """Those in the range, in order."""
    local_days, (start, end) = ranges.local_days(timeline.range), ranges.bounds(timeline.range)
    parents = {placed.session.key: placed.session.parent for placed in timeline.sessions}
    listed: list[AnyEvent] = []
    for placed in timeline.sessions:
        listed += SessionDays(placed, _top(placed.session.key, parents), timeline.rules).within(
            start, end, local_days
        )
    for record, project in timeline.evidence:
        listed += (
            EvidenceDay(key=record.key, day=day, start=first, end=last, project=project, evidence=record)
            for day, first, last in _days_of(record, local_days, (start, end))
        )
    for entry, owner in timeline.entries:
        key = "manual", clock.iso(entry.start)
        for day, first, last in local_days.cut(max(start, entry.start), min(end, entry.end)):
            listed.append(
                EntryDay(key=key, day=day, start=first, end=last, project=owner or REMOVED, entry=entry)
            )
    return sorted(listed, key=lambda event: (event.start, event.key))


def _top(key: Key, parents: dict[Key, str]) -> Key:
    source, id = key
    chain = {id}
    while (parent := parents.get((source, id))) and parent not in chain:
        chain.add(id := parent)
    return source, id


def _days_of(
    record: Evidence, local_days: clock.LocalDays, within: Stretch
) -> Iterator[tuple[date, int, int]]:
    """Yield each day that a record has within the range, with its start and end on that day."""
    start, end = within
    if not record.is_instant:
        yield from local_days.cut(max(start, record.start), min(end, record.end))
    elif start <= record.start < end:
        yield local_days.date_of(record.start), record.start, record.end
