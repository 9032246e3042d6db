"""Counted time as the entries that would give the same time, project, ticket and words."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from worklog.compute import billing
from worklog.compute.days import Work
from worklog.compute.event_types import EntryDay, MeetingDay, SessionDay
from worklog.compute.hours import Span
from worklog.compute.ticket_keys import TicketKeys
from worklog.core import paths, ranges
from worklog.core.clock import SECOND, Seconds
from worklog.manual.spelling import is_plain_name
from worklog.model.activity import ManualEntry
from worklog.model.project import Project
from worklog.model.timeline import Timeline
from worklog.publish.gate import Gate
from worklog.publish.shown import VisibleDays
from worklog.results.descriptions import general, phrases
from worklog.settings.schema import Settings, wording


class Described(NamedTuple):
    span: Span
    items: list[str]
    general: str  # what it is called if there are none
    sources: set[str]


class Spans:
    """Of the inferred spans that the timeline's filter shows, cut by ticket."""

    def __init__(self, timeline: Timeline, settings: Settings) -> None:
        self._timeline, self._wording = timeline, wording(settings)
        self.gate = Gate.of(timeline, settings)
        self.shown, self._keys = VisibleDays(timeline, self.gate), TicketKeys(timeline.ticket_rules)
        self._named_by_rules = {rule.name for rule in settings.projects}
        self._local_days = ranges.local_days(timeline.range)
        visited = {stay.project for placed in timeline.sessions for stay in placed.all_stays}
        projects = visited | {span.project for span in self.shown.hours.spans}
        self._namesakes = Counter(project.name.casefold() for project in projects)
        self._listed = {(day.date, own.project): own for day in self.shown.days for own in day.projects}

    def described(self) -> Iterator[Described]:
        for row in billing.rows(self._timeline, self.shown.days, self.shown.hours.all_blocks, "span"):
            project = self.shown.project(row.project)
            for span in (span for span in row.spans if not span.manual):
                sources = {touch.key[0] for block in row.blocks for touch in block.touches}
                yield Described(
                    span,
                    self._items(row.work, span),
                    general(project, self.shown.ticket(span.ticket)),
                    sources,
                )

    def _items(self, work: list[Work], span: Span) -> list[str]:
        """A note is always said, so it gets only what the day says too. And it must not name another ticket."""

        def said(done: list[Work]) -> list[str]:
            own = map(self.shown.work, (each for each in done if not _is_anothers(each)))
            return phrases(
                own, self.shown.project(span.project), self._wording, self.shown.ticket(span.ticket)
            )

        of_the_day = said(self._listed[span.day, span.project].work)
        return [
            item
            for item in said(work)
            if item in of_the_day and (span.ticket or not self._keys.in_text(item))
        ]

    def entry(
        self, start: Seconds, end: Seconds, project: Project, note: str = "", ticket: str = ""
    ) -> ManualEntry:
        has_path = paths.is_path(project.path) and project.name not in self._named_by_rules
        needs_path = has_path and not self._is_known_by_name(
            project, self._local_days.date_of(start * SECOND)
        )
        cell = project.path if needs_path or not is_plain_name(project.name) else project.name
        return ManualEntry(
            start * SECOND, end * SECOND, cell, client=project.client, note=note, ticket=ticket
        )

    def _is_known_by_name(self, project: Project, day: date) -> bool:
        """A name means the project that was active that day. Only a path keeps a rule's terms once that is gone."""
        own = self._listed.get((day, project))
        is_active = own and any(not isinstance(event, EntryDay | MeetingDay) for event in own.events)
        has_namesake = self._namesakes[project.name.casefold()] > 1
        return bool(is_active) and project.billable and not (project.rate or has_namesake)


def _is_anothers(work: Work) -> bool:
    """A session's title tells of where it started."""
    event = work.event
    return isinstance(event, SessionDay) and event.started_in.client not in ("", event.project.client)
