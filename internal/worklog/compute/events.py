"""Cuts the timeline into events: one per session and local day, commit, command, and entry or meeting and day."""

from collections import Counter
from collections.abc import Iterator

from worklog.compute.event_types import REMOVED, AnyEvent, CommandEvent, CommitEvent, EntryDay, MeetingDay
from worklog.compute.session_days import SessionDays
from worklog.core import clock, ranges
from worklog.core.ids import Key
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
    listed += (event for event in _instants(timeline, local_days) if start <= event.start < end)
    for entry, owner in timeline.entries:
        key = "manual", clock.iso(entry.start)
        for day, first, last in local_days.cut(max(start, entry.start), min(end, entry.end)):
            listed.append(
                EntryDay(key=key, day=day, start=first, end=last, project=owner or REMOVED, entry=entry)
            )
    for held in timeline.meetings:
        meeting = held.meeting
        for day, first, last in local_days.cut(max(start, meeting.start), min(end, meeting.end)):
            listed.append(
                MeetingDay(key=meeting.key, day=day, start=first, end=last, project=held.project, placed=held)
            )
    return sorted(listed, key=lambda event: (event.start, event.key))


def _top(key: Key, parents: dict[Key, str]) -> Key:
    source, id = key
    chain = {id}
    while (parent := parents.get((source, id))) and parent not in chain:
        chain.add(id := parent)
    return source, id


def _instants(timeline: Timeline, local_days: clock.LocalDays) -> Iterator[CommitEvent | CommandEvent]:
    for commit, project in timeline.commits:
        day, at = local_days.date_of(commit.at), commit.at
        yield CommitEvent(key=commit.key, day=day, start=at, end=at, project=project, commit=commit)
    repeats: Counter[int] = Counter()
    for command, project in sorted(timeline.commands, key=lambda pair: pair[0].at):
        day, at = local_days.date_of(command.at), command.at
        repeats[at] += 1
        key = "shell", f"{at}-{repeats[at]:03}"
        yield CommandEvent(key=key, day=day, start=at, end=at, project=project, command=command)
