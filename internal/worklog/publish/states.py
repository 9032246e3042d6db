"""Publishes what `sources`, `ledger status` and `config show` say."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from worklog.compute.event_types import SessionDay
from worklog.core import ranges
from worklog.model.activity import Census
from worklog.model.session import Session
from worklog.model.timeline import Timeline
from worklog.publish.events import shown_events
from worklog.publish.gate import Gate
from worklog.results.states import CacheState, LedgerStatus, Overview, SourceState


def sources(
    timeline: Timeline,
    gate: Gate,
    *,
    is_enabled: dict[str, bool],
    unread: dict[str, list[str]],
    cache: CacheState,
) -> Overview:
    """Return, for each source in `is_enabled`, where it looked and what it found in the range.

    `unread` has the folders that hold history which was not read: that of agents that are off, and of those that
    worklog cannot read.
    """
    unread = {name: list(map(gate.line, folders)) for name, folders in unread.items()}
    # A session has an event on each of its days, but is counted once.
    distinct_events = {event.key: event for event in shown_events(timeline, gate)}.values()
    start, end = ranges.bounds(timeline.range)
    excluded_sessions = [
        placed.session
        for placed in timeline.excluded_sessions
        if any(start <= at < end for at in placed.session.times())
    ]
    notices = gate.notices(timeline.notices)

    def source_state(name: str) -> SourceState:
        census = timeline.census.get(name, Census())
        events = [event for event in distinct_events if event.key[0] == name]
        sessions = (event.session for event in events if isinstance(event, SessionDay))
        excluded = (session for session in excluded_sessions if session.source == name)
        return SourceState(
            name=name,
            enabled=is_enabled[name],
            places=[gate.line(location.path) for location in census.places],
            files=census.files,
            count=len(events),
            originators=dict(_count_by_originator(sessions, gate).most_common()),
            excluded=dict(_count_by_originator(excluded, gate)),
            notices=[notice for notice in notices if notice.source == name],
            unread_places=unread.get(name, []),
        )

    return Overview(
        sources=list(map(source_state, is_enabled)),
        unread_agents={name: folders for name, folders in unread.items() if name not in is_enabled},
        cache=replace(cache, path=gate.line(cache.path)),
    )


def _count_by_originator(sessions: Iterable[Session], gate: Gate) -> Counter[str]:
    """Count the sessions under the masked name of the program that started each."""
    return Counter(gate.line(session.originator) for session in sessions)


def ledger_status(raw: LedgerStatus, gate: Gate) -> LedgerStatus:
    """Mask the ledger's folder, the machines' names and the notices."""
    machines = [replace(machine, name=gate.line(machine.name)) for machine in raw.machines]
    return replace(raw, folder=gate.line(raw.folder), machines=machines, notices=gate.notices(raw.notices))


def settings_table(table: dict[str, object], gate: Gate) -> dict[str, object]:
    """Mask every key and every string in a table of settings, at any depth."""

    def masked(value: object) -> object:
        if isinstance(value, dict):
            return settings_table(value, gate)
        if isinstance(value, list):
            return list(map(masked, value))
        return gate.line(value) if isinstance(value, str) else value

    return {gate.line(key): masked(value) for key, value in table.items()}
