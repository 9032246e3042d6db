"""Records what a digest says of each day, and finds what differs from such records later."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.ids import fingerprint
from worklog.core.stretches import Stretch
from worklog.operations.digest import news
from worklog.operations.digest.position import Sent
from worklog.results.digest import Change
from worklog.results.events import CommitEvent, EditorEvent, Event, ManualEvent
from worklog.results.report import Day, Project, ProjectDay, Report

_LEAST_CHANGE = 60  # seconds
# The bookmark holds no names, so a project that has lost all its time has none.
_UNLISTED = "(project no longer listed)"


def records(report: Report) -> list[Sent]:
    """Return a record of each of the report's days that has work."""
    worked = {day.date for day in report.days if news.day_has_work(day)}
    pieces = ranges.local_days(report.range).cut(*ranges.bounds(report.range))
    return [_record(report, start, end) for day, start, end in pieces if day in worked]


def compare(
    report: Report, sent: list[Sent], within: Stretch, *, trusts_losses: bool
) -> tuple[list[Change], list[Sent]]:
    """Return how the report differs from what was sent of the time `within`, and the records that hold afterwards.

    Without `trusts_losses`, a day that lacks some of its work loses no time, as its sources may have been deleted.
    """
    by_date: dict[date, list[tuple[Sent, Sent]]] = defaultdict(list)
    totals = Counter({day.date: day.seconds for day in report.days})
    for before in _sent_or_empty(report, sent, within):
        now = as_read = _record(report, before.start, before.end)
        if not trusts_losses and not set(before.items) <= set(now.items):
            now = _without_losses(before, now)
        gains = _gains(before, now).values()
        new_events = [event for item, event in _items(report, now.start, now.end) if item not in before.items]
        has_new_entry = any(isinstance(event, ManualEvent) for event in new_events)
        if has_new_entry or any(abs(gain) >= _LEAST_CHANGE for gain in gains):
            # After a change of zone, a record can lie on two days.
            middle = ranges.local_days(report.range).date_of((now.start + now.end) // 2)
            day = new_events[0].day if new_events else middle
            by_date[day].append((before, now))
            totals[day] += _gains(as_read, now).total()
    changes = [_change(report, day, by_date[day], totals[day]) for day in sorted(by_date)]
    return changes, [now for pairs in by_date.values() for _, now in pairs]


def _change(report: Report, day: date, pairs: list[tuple[Sent, Sent]], total_seconds: int) -> Change:
    """Return a day's difference, and its projects as they stand now.

    The bookmark holds no tickets, so only the whole day can say what each ticket has.
    """
    whole = next((candidate for candidate in report.days if candidate.date == day), Day(day))
    projects = [project_day for project_day in whole.projects if project_day.seconds]
    return Change(
        _difference(report, day, pairs), total_seconds, projects if whole.seconds == total_seconds else None
    )


def _without_losses(before: Sent, now: Sent) -> Sent:
    """Return the new record, with at least the seconds and the items of the earlier one."""
    seconds = Counter(before.seconds) | Counter(now.seconds)
    return replace(now, seconds=dict(seconds), items=sorted({*before.items, *now.items}))


def _sent_or_empty(report: Report, sent: list[Sent], within: Stretch) -> Iterator[Sent]:
    """Yield the records that can be compared, and an empty one for each day, or part of a day, between them."""
    (start, end), cut = within, ranges.local_days(report.range).cut
    reached = start
    for record in sent:
        if record.start < end and record.end > start:
            yield from (Sent(first, last, {}) for _, first, last in cut(reached, record.start))
            if start <= record.start and record.end <= end and record.seconds is not None:
                yield record
            reached = record.end
    yield from (Sent(first, last, {}) for _, first, last in cut(reached, end))


def _record(report: Report, start: int, end: int) -> Sent:
    """Return what the report says of the time between two instants."""
    seconds: Counter[str] = Counter()
    for project_day in _project_days(report, start, end):
        seconds[_key(project_day)] += sum(
            max(0, min(span.end, end // SECOND) - max(span.start, start // SECOND))
            for span in project_day.spans
        )
    return Sent(start, end, dict(+seconds), sorted({item for item, _ in _items(report, start, end)}))


def _days(report: Report, start: int, end: int) -> list[Day]:
    first, last = ranges.dates(ranges.between(start, end, report.range))
    return [day for day in report.days if first <= day.date <= last]


def _project_days(report: Report, start: int, end: int) -> list[ProjectDay]:
    return [project_day for day in _days(report, start, end) for project_day in day.projects]


def _items(report: Report, start: int, end: int) -> list[tuple[str, Event]]:
    """Return each piece of work and each removal between two instants, with its fingerprint."""
    events = [
        *(("", removal) for day in _days(report, start, end) for removal in day.removals),
        *(
            (_key(project_day), work.event)
            for project_day in _project_days(report, start, end)
            for work in project_day.work
            if work.event.kind != "rewording"
        ),
    ]
    return [
        (_fingerprint(event, key), event)
        for key, event in events
        if event.start < end and (event.end > start or event.start == start)
    ]


def _key(project_day: ProjectDay) -> str:
    """Return the fingerprints of the project and of its client."""
    project = project_day.project
    return f"{fingerprint(project.path or project.name)} {project_day.client_key}"


def _fingerprint(event: Event, project_key: str) -> str:
    """Identify a piece of work by what neither rewording nor a rebase changes. A project's editing is one piece."""
    if isinstance(event, EditorEvent):
        return fingerprint(f"{project_key} editor")
    identity = event.start if isinstance(event, CommitEvent) else event.ref
    return fingerprint(f"{project_key} {event.source} {identity}")


def _gains(before: Sent, now: Sent) -> Counter[str]:
    """Return the seconds that each project has gained; a loss is negative."""
    gains = Counter(now.seconds)
    gains.subtract(before.seconds)
    return gains


def _difference(report: Report, day: date, pairs: list[tuple[Sent, Sent]]) -> Day:
    """Return a day of only what is new, given its changed records as they were and as they are."""
    gains: Counter[str] = Counter()
    new_events: list[Event] = []
    listed: list[ProjectDay] = []
    for before, now in pairs:
        gains.update(_gains(before, now))
        new_events += (
            event for item, event in _items(report, now.start, now.end) if item not in before.items
        )
        listed += (part for part in _project_days(report, now.start, now.end) if part not in listed)
    projects = []
    for key in dict.fromkeys([*map(_key, listed), *gains]):
        parts = [part for part in listed if _key(part) == key]
        work = [work for part in parts for work in part.work if work.event in new_events]
        if len(parts) == 1 and (parts[0].seconds, parts[0].work) == (gains[key], work):
            difference = parts[0]  # none of it was sent, so its tickets' times hold too
        else:
            difference = ProjectDay(
                project=parts[0].project if parts else _project_of(key, report),
                client_key=key.partition(" ")[2],
                seconds=gains[key],
                agent_seconds=0,
                tickets=[],
                spans=[],
                events=[event for piece in work for event in (piece.event, *piece.helpers)],
                work=work,
                automated_runs=0,
            )
        projects += [difference] if difference.was_worked_on else []
    removals = [event for whole in report.days for event in whole.removals if event in new_events]
    return Day(day, sorted(projects, key=lambda project_day: -project_day.seconds), removals)


def _project_of(key: str, report: Report) -> Project:
    """Name a project that a day no longer has, and its client, as far as the report's other days have them."""
    known = [(_key(part).split(), part.project) for day in report.days for part in day.projects]
    project_key, _, client_key = key.partition(" ")
    client = next((project.client for keys, project in known if keys[1] == client_key), "")
    unlisted = Project(
        number=-1,
        name=_UNLISTED,
        path="",
        client="",
        label=_UNLISTED,
        full_label=_UNLISTED,
        export_name=_UNLISTED,
        is_known=False,
    )
    return replace(
        next((project for keys, project in known if keys[0] == project_key), unlisted), client=client
    )
