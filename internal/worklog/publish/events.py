"""Hides and masks events."""

from collections.abc import Callable

from msgspec.structs import asdict, replace

from worklog.compute import event_types as raw
from worklog.compute.events import events as all_events
from worklog.compute.hours import hours_of
from worklog.compute.tickets import Tickets
from worklog.model.evidence import Command, Commit, Meeting
from worklog.model.timeline import Timeline
from worklog.publish.gate import Gate
from worklog.results.events import CommandEvent, CommitEvent, Event, ManualEvent, MeetingEvent, SessionEvent


def shown_events(timeline: Timeline, gate: Gate, tickets: Tickets | None = None) -> list[raw.AnyEvent]:
    """Still raw. Removed time is no one's, so it is shown only while no filter is asked for."""
    events = all_events(timeline)
    shows: Callable[[raw.AnyEvent], bool] = (
        _ticket_filter(events, gate, tickets or Tickets(timeline, hours_of(timeline)))
        if gate.filter.tickets
        else lambda event: gate.shows(event.project)
    )
    return [shown for event in events if (shown := _shown(event, gate, shows))]


def _ticket_filter(
    events: list[raw.AnyEvent], gate: Gate, tickets: Tickets
) -> Callable[[raw.AnyEvent], bool]:
    """A subagent goes with the session that it works for."""

    def has_ticket(share: raw.AnyEvent) -> bool:
        return gate.shows(share.project) and any(
            gate.filter.shows_ticket(strand.ticket) for strand in tickets.strands(share)
        )

    sessions = (event for event in events if isinstance(event, raw.SessionDay))
    tops = {(event.day, event.key) for event in sessions if any(map(has_ticket, event.visits or [event]))}

    def shows(share: raw.AnyEvent) -> bool:
        if isinstance(share, raw.SessionDay) and share.session.delegated:
            return gate.shows(share.project) and (share.day, share.top) in tops
        return has_ticket(share)

    return shows


def _shown(event: raw.AnyEvent, gate: Gate, shows: Callable[[raw.AnyEvent], bool]) -> raw.AnyEvent | None:
    if event.project is raw.REMOVED:
        return None if gate.filter.was_asked_for else event
    if not (isinstance(event, raw.SessionDay) and event.visits):
        return event if shows(event) else None
    if not (visits := list(filter(shows, event.visits))):
        return None
    if len(visits) < len(event.visits):
        event = _only(event, visits)
    return (
        event
        if gate.shows(event.project)
        else replace(event, project=visits[0].project, directory=visits[0].directory)
    )


def _only(event: raw.SessionDay, visits: list[raw.SessionDay]) -> raw.SessionDay:
    """With nothing of what it did in the other projects."""
    last = max(visits, key=lambda visit: visit.end)
    return replace(
        event,
        visits=visits,
        start=min(visit.start for visit in visits),
        end=last.end,
        branch=last.branch,
        first_prompt=next((visit.first_prompt for visit in visits if visit.first_prompt), ""),
        tasks=None if event.tasks is None else sum(visit.tasks or 0 for visit in visits),
        **{
            count: sum(getattr(visit, count) for visit in visits)
            for count in ("prompts", "actions", "automatic", "replies")
        },
    )


def events(timeline: Timeline, gate: Gate) -> list[Event]:
    return [event(each, gate, timeline.include_prompts) for each in shown_events(timeline, gate)]


def event(each: raw.AnyEvent, gate: Gate, include_prompts: bool) -> Event:
    if isinstance(each, raw.SessionDay):
        return session_event(each, gate, include_prompts)
    if isinstance(each, raw.EvidenceDay):
        return _evidence_event(each, gate)
    (source, ref), day, start, end = each.key, each.day, each.start, each.end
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
        ticket=gate.phrase(each.entry.ticket),
        billable=each.entry.is_billable_in(each.project),
    )


def _evidence_event(raw_event: raw.EvidenceDay, gate: Gate) -> Event:
    """Mask a record of evidence. Commits, commands and meetings have classes of their own, for what they add."""
    record, project = raw_event.evidence, raw_event.project
    event = Event(
        kind=record.kind,
        source=record.source,
        # A hash or a number hides no secret, and a user's pattern must not make two of them alike.
        ref=record.id if isinstance(record, Commit | Command) else gate.line(record.id),
        day=raw_event.day,
        start=raw_event.start,
        end=raw_event.end,
        directory=gate.line(record.folder),
        title=gate.headline(record.text) if isinstance(record, Command) else gate.phrase(record.text),
    )
    if isinstance(record, Commit):
        return CommitEvent(**asdict(event))
    if isinstance(record, Command):
        return CommandEvent(**asdict(event), command=gate.text(record.text))
    titled = replace(event, title=event.title or record.kind.capitalize())
    if isinstance(record, Meeting):
        client, ticket = gate.line(project.client), gate.phrase(record.ticket)
        return MeetingEvent(**asdict(titled), client=client, ticket=ticket, billable=project.billable)
    return replace(titled, is_named=bool(event.title))


def session_event(each: raw.SessionDay, gate: Gate, include_prompts: bool) -> SessionEvent:
    session, line = each.session, gate.line
    directories = [stay.directory for stay in each.prompted_in if gate.shows_stay(stay)]
    # The ledger may hold prompts that were saved with the setting on.
    title, is_named = gate.title(session, each.first_prompt if include_prompts else "", each.started_in)
    return SessionEvent(
        source=session.source,
        ref=line(session.id),
        day=each.day,
        start=each.start,
        end=each.end,
        directory=line(each.directory),
        title=title,
        is_named=is_named,
        user_messages=each.prompts,
        agent_messages=each.replies,
        user_actions=each.actions,
        automatic_messages=each.automatic,
        tasks=each.tasks,
        recovered=each.recovered,
        directories=[] if directories == [session.cwd] else list(map(line, directories)),
        originator=line(session.originator),
        cli_version=line(session.cli_version),
        parent=line(session.parent),
        forked_from=line(session.forked_from),
        archived=session.archived,
        headless=each.headless,
        branch=line(each.branch),
        model=line(each.model),
        files_changed=gate.files(each.files, each.directory, each.project),
        delegated=session.delegated,
        works_for="" if each.top == each.key else line(each.top[1]),
    )
