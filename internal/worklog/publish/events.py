"""Hides and masks events."""

from worklog.compute import events as raw
from worklog.publish.gate import Gate
from worklog.results.events import CommandEvent, CommitEvent, Event, ManualEvent, SessionEvent
from worklog.timeline import Timeline


def shown_events(timeline: Timeline, gate: Gate) -> list[raw.AnyEvent]:
    """Still raw. Removed time is no one's, so it is shown only while no filter is asked for."""
    return [
        event
        for event in raw.events(timeline)
        if (not gate.filter.was_asked_for if event.project is raw.REMOVED else gate.shows(event.project))
    ]


def events(timeline: Timeline, gate: Gate) -> list[Event]:
    return [event(each, gate, timeline.include_prompts) for each in shown_events(timeline, gate)]


def event(each: raw.AnyEvent, gate: Gate, include_prompts: bool) -> Event:
    if isinstance(each, raw.SessionDay):
        return session_event(each, gate, include_prompts)
    (source, ref), day, start, end = each.key, each.day, each.start, each.end
    if isinstance(each, raw.CommitEvent):
        directory, title = gate.line(each.commit.repository), gate.phrase(each.commit.subject)
        return CommitEvent(
            source=source, ref=ref, day=day, start=start, end=end, directory=directory, title=title
        )
    if isinstance(each, raw.CommandEvent):
        return CommandEvent(
            source=source,
            ref=ref,
            day=day,
            start=start,
            end=end,
            directory=gate.line(each.command.cwd),
            title=gate.headline(each.command.text),
            command=gate.text(each.command.text),
        )
    note = gate.phrase(each.entry.note)
    return ManualEvent(
        source=source,
        ref=ref,
        day=day,
        start=start,
        end=end,
        directory=gate.line(each.entry.project),
        title=note or ("Time removed" if each.entry.removes else "Manual entry"),
        is_named=bool(note),
        client=gate.line(each.project.client),
    )


def session_event(each: raw.SessionDay, gate: Gate, include_prompts: bool) -> SessionEvent:
    session, line = each.session, gate.line
    # The ledger may hold prompts that were saved with the setting on.
    title, is_named = gate.title(session, each.first_prompt if include_prompts else "")
    return SessionEvent(
        source=session.source,
        ref=line(session.id),
        day=each.day,
        start=each.start,
        end=each.end,
        directory=line(session.cwd),
        title=title,
        is_named=is_named,
        user_messages=each.prompts,
        agent_messages=each.replies,
        tasks=each.tasks,
        originator=line(session.originator),
        cli_version=line(session.cli_version),
        parent=line(session.parent),
        forked_from=line(session.forked_from),
        archived=session.archived,
        headless=each.headless,
        branch=line(each.branch),
        model=line(each.model),
        files_changed=gate.files(each.files, session.cwd, each.project),
        delegated=session.delegated,
        works_for="" if each.top == each.key else line(each.top[1]),
    )
