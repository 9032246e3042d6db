"""Cuts the timeline into events: one per session and local day, commit, command, and manual entry and day."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from worklog import catalog, clock, ranges
from worklog.model import Command, Commit, Key, ManualEntry, Project, Session, label_before
from worklog.timeline import Timeline

REMOVED = Project("-", "")  # the project of an entry that only removes time


class Event(Struct, frozen=True, kw_only=True):
    key: Key
    day: date
    start: int
    end: int
    project: Project


class SessionDay(Event, frozen=True, kw_only=True):
    session: Session
    top: Key  # the session that it works for, through any others between them; else itself
    prompts: int
    replies: int
    tasks: int | None  # None if the agent records none
    headless: bool
    branch: str
    model: str
    files: list[str]
    first_prompt: str


class CommitEvent(Event, frozen=True, kw_only=True):
    commit: Commit


class CommandEvent(Event, frozen=True, kw_only=True):
    command: Command


class EntryDay(Event, frozen=True, kw_only=True):
    entry: ManualEntry


AnyEvent = SessionDay | CommitEvent | CommandEvent | EntryDay


def events(timeline: Timeline) -> list[AnyEvent]:
    """Those in the range, in order."""
    calendar, (start, end) = clock.Calendar(timeline.range.tz), ranges.bounds(timeline.range)
    parents = {session.key: session.parent for session, _ in timeline.sessions}
    listed: list[AnyEvent] = []
    for session, project in timeline.sessions:
        top = _top(session.key, parents)
        listed += _session_days(session, project, top=top, calendar=calendar, bounds=(start, end))
    listed += (event for event in _instants(timeline, calendar) if start <= event.start < end)
    for entry, owner in timeline.entries:
        key = "manual", clock.iso(entry.start)
        for day, first, last in calendar.cut(max(start, entry.start), min(end, entry.end)):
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


def _session_days(
    session: Session, project: Project, *, top: Key, calendar: clock.Calendar, bounds: tuple[int, int]
) -> Iterator[SessionDay]:
    facts, (start, end) = catalog.facts(session.source), bounds
    times, replies, tasks = session.times(), sorted(session.replies), sorted(session.tasks)
    all_prompts = sorted(session.prompts, key=lambda prompt: prompt.at)
    prompt_times = [prompt.at for prompt in all_prompts]
    index = bisect_left(times, start)
    while index < len(times) and (first := times[index]) < end:
        day, _, midnight = calendar.day_of(first)
        limit = min(end, midnight)
        index = bisect_left(times, limit, index)
        prompts = all_prompts[bisect_left(prompt_times, first) : bisect_left(prompt_times, limit)]
        reply_count = _count(replies, first, limit)
        if facts.any_line_counts or prompts or reply_count:
            yield SessionDay(
                key=session.key,
                day=day,
                start=first,
                end=times[index - 1],
                project=project,
                session=session,
                top=top,
                prompts=len(prompts),
                replies=reply_count,
                tasks=_count(tasks, first, limit) if facts.records_tasks else None,
                headless=all(prompt.headless for prompt in prompts) if prompts else session.headless,
                branch=label_before(session.branches, limit),
                model=label_before(session.models, limit),
                files=sorted({path for at, path in session.files if first <= at < limit}),
                first_prompt=next((prompt.text for prompt in prompts if prompt.text), ""),
            )


def _count(times: list[int], start: int, end: int) -> int:
    return bisect_left(times, end) - bisect_left(times, start)


def _instants(timeline: Timeline, calendar: clock.Calendar) -> Iterator[CommitEvent | CommandEvent]:
    for commit, project in timeline.commits:
        day, at = calendar.day_of(commit.at)[0], commit.at
        yield CommitEvent(key=commit.key, day=day, start=at, end=at, project=project, commit=commit)
    repeats: Counter[int] = Counter()
    for command, project in sorted(timeline.commands, key=lambda pair: pair[0].at):
        day, at = calendar.day_of(command.at)[0], command.at
        repeats[at] += 1
        key = "shell", f"{at}-{repeats[at]:03}"
        yield CommandEvent(key=key, day=day, start=at, end=at, project=project, command=command)
