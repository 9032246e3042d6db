"""Cuts the timeline into events: one per session and local day, commit, command and manual entry."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Any

from msgspec import Struct

from worklog import clock, ranges
from worklog.masking import Masker
from worklog.model import Project, Session, label_before
from worklog.timeline.build import Timeline

TITLE_LENGTH = 120
REMOVED = Project("-", "")


class Event(Struct):
    """All of its text is masked."""

    kind: str
    source: str
    day: date
    start: int
    end: int
    directory: str
    ref: str
    title: str
    meta: dict[str, Any]
    project: Project
    is_named: bool = True  # whether the title says anything
    delegated: bool = False
    top: str = ""  # the session that a subagent works for, through any others between them

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "source": self.source,
            "date": self.day.isoformat(),
            "start": clock.iso(self.start),
            "end": clock.iso(self.end),
            "project": self.directory,
            "ref": self.ref,
            "title": self.title,
            "meta": self.meta,
        }


def events(timeline: Timeline) -> list[Event]:
    calendar, (start, end) = clock.Calendar(timeline.range.tz), ranges.bounds(timeline.range)
    found = [
        event
        for session, project in timeline.sessions
        if timeline.view.shows(project)
        for event in _session_days(timeline, session, project, calendar, start, end)
    ]
    _find_tops(found, timeline)
    found += (event for event in _instants(timeline, calendar) if start <= event.start < end)
    found += _entries(timeline, calendar, start, end)
    return sorted(found, key=lambda event: (event.start, event.source, event.ref))


def title_of(session: Session, prompt: str, mask: Masker) -> tuple[str, bool]:
    """The stored name, else the prompt if one may be shown, else the id; and whether it says anything."""
    if title := one_line(mask.line(session.title)) or headline(prompt, mask):
        return title, True
    return f"{session.source} session {mask.line(session.id)[:8]}", False


def one_line(text: str) -> str:
    return " ".join(text.split())


def headline(text: str, mask: Masker) -> str:
    # Masked first: a secret cut in half would not be recognised.
    line = one_line(mask.text(text).strip().partition("\n")[0]) if text else ""
    return line if len(line) <= TITLE_LENGTH else line[: TITLE_LENGTH - 1] + "…"


def _session_days(
    timeline: Timeline, session: Session, project: Project, calendar: clock.Calendar, start: int, end: int
) -> Iterator[Event]:
    mask, times = timeline.mask, session.times()
    replies, tasks, is_codex = sorted(session.replies), sorted(session.tasks), session.source == "codex"
    all_prompts = sorted(session.prompts, key=lambda prompt: prompt.at)
    prompt_times = [prompt.at for prompt in all_prompts]
    index = bisect_left(times, start)
    while index < len(times) and (first := times[index]) < end:
        day, _, midnight = calendar.day_of(first)
        limit = min(end, midnight)
        index = bisect_left(times, limit, index)
        prompts = all_prompts[bisect_left(prompt_times, first) : bisect_left(prompt_times, limit)]
        reply_count = bisect_left(replies, limit) - bisect_left(replies, first)
        if not (is_codex or prompts or reply_count):
            continue
        meta: dict[str, Any] = {
            "agent": session.source,
            "user_messages": len(prompts),
            "agent_messages": reply_count,
        }
        if is_codex:
            meta["tasks"] = bisect_left(tasks, limit) - bisect_left(tasks, first)
        changed = dict.fromkeys(path for at, path in session.files if first <= at < limit)
        optional = {
            "originator": session.originator,
            "cli_version": session.cli_version,
            "parent": session.parent,
            "forked_from": session.forked_from,
            "archived": session.archived,
            "headless": all(prompt.headless for prompt in prompts) if prompts else session.headless,
            "branch": label_before(session.branches, limit),
            "model": label_before(session.models, limit),
            "files_changed": [
                mask.line(p) for p in sorted(changed) if timeline.view.shows_file(p, session.cwd, project)
            ],
        }
        for name, value in optional.items():
            if value:
                meta[name] = mask.line(value) if isinstance(value, str) else value
        typed = (
            next((prompt.text for prompt in prompts if prompt.text), "")
            if timeline.settings.include_prompts
            else ""
        )
        title, is_named = title_of(session, typed, mask)
        yield Event(
            "agent_session", session.source, day, first, times[index - 1], mask.line(session.cwd),
            mask.line(session.id), title, meta, project, is_named, session.delegated,
        )  # fmt: skip


def _find_tops(found: list[Event], timeline: Timeline) -> None:
    parents = {(session.source, session.id): session.parent for session, _ in timeline.sessions}
    for event in found:
        chain = [event.ref]
        while (parent := parents.get((event.source, chain[-1]))) and parent not in chain:
            chain.append(parent)
        event.top = chain[-1]


def _instants(timeline: Timeline, calendar: clock.Calendar) -> Iterator[Event]:
    mask, shows = timeline.mask, timeline.view.shows
    for commit, project in timeline.commits:
        if shows(project):
            day, subject = calendar.day_of(commit.at)[0], one_line(mask.line(commit.subject))
            where = mask.line(commit.repository)
            yield Event("commit", "git", day, commit.at, commit.at, where, commit.hash, subject, {}, project)
    repeats: Counter[int] = Counter()
    for command, project in sorted(timeline.commands, key=lambda pair: pair[0].at):
        repeats[command.at] += 1
        if shows(project):
            day, ref, text = (
                calendar.day_of(command.at)[0],
                f"{command.at}-{repeats[command.at]:03}",
                mask.text(command.text),
            )
            where, title = mask.line(command.cwd), headline(text, mask)
            yield Event(
                "command", "shell", day, command.at, command.at, where, ref, title, {"command": text}, project
            )


def _entries(timeline: Timeline, calendar: clock.Calendar, start: int, end: int) -> Iterator[Event]:
    mask = timeline.mask
    for entry, project in timeline.entries:
        if not (timeline.view.shows(project) if project else not timeline.view.is_filtered):
            continue
        note, ref = one_line(mask.line(entry.note)), clock.iso(entry.start)
        title = note or ("Manual entry" if project else "Time removed")
        meta = {"client": project.client} if project and project.client else {}
        for day, first, last in calendar.cut(max(start, entry.start), min(end, entry.end)):
            where = mask.line(entry.project)
            yield Event(
                "manual", "manual", day, first, last, where, ref, title, meta, project or REMOVED, bool(note)
            )
