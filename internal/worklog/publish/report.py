"""Publishes the report."""

from datetime import date
from functools import cache

from worklog.compute import days as raw
from worklog.core import paths
from worklog.core.ids import client_key
from worklog.model.timeline import Timeline
from worklog.publish import doubts
from worklog.publish.gate import Gate
from worklog.publish.visible_days import VisibleDays
from worklog.results.report import Day, ProjectDay, Report, SearchedPath


def report(timeline: Timeline, gate: Gate, today: date, *, lists_work: bool = True) -> Report:
    shown = VisibleDays(timeline, gate)
    key_of_client = cache(client_key)
    listed = ((day.date, event.key) for day in shown.days for own in day.projects for event in own.events)
    agent_seconds = raw.agent_seconds(timeline, set(listed) if gate.filter.tickets else None)

    def published(day: raw.Day) -> Day:
        projects = [
            ProjectDay(
                project=shown.project(own.project),
                client_key=key_of_client(own.project.client),
                seconds=own.seconds,
                agent_seconds=agent_seconds[day.date, own.project],
                tickets=shown.seconds_by_ticket(own),
                spans=shown.spans(own.spans),
                events=list(map(shown.event, own.events)),
                work=list(map(shown.work, own.work)) if lists_work else [],
                automated_runs=len(own.automation),
            )
            for own in day.projects
        ]
        return Day(day.date, projects, list(map(shown.event, day.removals)))

    hints = doubts.chats(timeline, gate)
    return Report(
        range=timeline.range,
        today=today,
        days=list(map(published, shown.days)),
        notices=gate.notices([*timeline.notices, *doubts.doubtful(timeline, shown.hours, gate), *hints]),
        hints=[hint.message for hint in gate.notices(hints)],
        searched=[] if gate.filter.was_asked_for else _searched(timeline, gate),
        is_filtered=gate.filter.was_asked_for,
        include_prompts=timeline.include_prompts,
    )


def _searched(timeline: Timeline, gate: Gate) -> list[SearchedPath]:
    return [
        SearchedPath(source, gate.line(paths.short(place.path)), place.exists)
        for source, census in timeline.census.items()
        for place in census.places
    ]
