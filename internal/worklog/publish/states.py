"""Publishes what `sources`, `ledger status` and `config show` say."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from worklog.compute.event_types import SessionDay
from worklog.core import ranges
from worklog.model.activity import Census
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
    """Of the sources in `is_enabled`. `unread` has the history of those that are off, and of unknown agents."""
    unread = {name: list(map(gate.line, places)) for name, places in unread.items()}
    once_each = {event.key: event for event in shown_events(timeline, gate)}.values()
    start, end = ranges.bounds(timeline.range)
    excluded = [
        s
        for s in (placed.session for placed in timeline.excluded_sessions)
        if any(start <= at < end for at in s.times())
    ]
    notices = gate.notices(timeline.notices)

    def state(name: str) -> SourceState:
        census = timeline.census.get(name, Census())
        own = [event for event in once_each if event.key[0] == name]
        originators = _tally(
            (event.session.originator for event in own if isinstance(event, SessionDay)), gate
        )
        return SourceState(
            name=name,
            enabled=is_enabled[name],
            places=[gate.line(place.path) for place in census.places],
            files=census.files,
            count=len(own),
            originators=dict(originators.most_common()),
            excluded=dict(
                _tally((session.originator for session in excluded if session.source == name), gate)
            ),
            notices=[notice for notice in notices if notice.source == name],
            unread_places=unread.get(name, []),
        )

    unknown = {name: places for name, places in unread.items() if name not in is_enabled}
    return Overview(
        sources=list(map(state, is_enabled)),
        unread_agents=unknown,
        cache=replace(cache, path=gate.line(cache.path)),
    )


def _tally(names: Iterable[str], gate: Gate) -> Counter[str]:
    return Counter(map(gate.line, names))


def ledger_status(raw: LedgerStatus, gate: Gate) -> LedgerStatus:
    machines = [replace(machine, name=gate.line(machine.name)) for machine in raw.machines]
    return replace(raw, folder=gate.line(raw.folder), machines=machines, notices=gate.notices(raw.notices))


def settings_table(table: dict[str, object], gate: Gate) -> dict[str, object]:
    def masked(value: object) -> object:
        if isinstance(value, dict):
            return settings_table(value, gate)
        if isinstance(value, list):
            return list(map(masked, value))
        return gate.line(value) if isinstance(value, str) else value

    return {gate.line(key): masked(value) for key, value in table.items()}
