"""Lists the rows of a range that a correction can name.

A row is a `ManualEntry`, whether the manual file holds it or not. Inferred time is listed as the entries that
would give the same time, project, ticket and words.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from worklog.compute import billing
from worklog.compute.days import Day, Work
from worklog.compute.event_types import EntryDay, evidence_of
from worklog.compute.gaps import Gap
from worklog.compute.hours import Span
from worklog.compute.ticket_keys import TicketKeys
from worklog.core import clock, paths, ranges
from worklog.core.clock import SECOND
from worklog.core.names import folded
from worklog.core.ranges import Range
from worklog.gather.timeline import gather
from worklog.manual.recovery import require_not_lost
from worklog.manual.spelling import is_plain_name
from worklog.manual.writing import ManualText
from worklog.model import catalog
from worklog.model.activity import ManualEntry
from worklog.model.evidence import Meeting
from worklog.model.project import Project
from worklog.model.timeline import Timeline
from worklog.publish.gate import Gate
from worklog.publish.visible_days import VisibleDays
from worklog.results.descriptions import count_fitting, general_phrase, phrases
from worklog.settings.job import Job
from worklog.settings.schema import Settings, wording


class CorrectableRows(NamedTuple):
    """The rows of a range that the filters show. Only `entered` and `inferred` ones can be changed or removed.

    Projects, clients and the file's own notes are not masked, as they are written back. No row has a zone.
    """

    entered: dict[ManualEntry, ManualEntry]  # each row, whose note is on one line, and its entry in the file
    inferred: list[ManualEntry]  # the counted spans, cut by ticket
    on_other_machines: list[ManualEntry]  # entries that only the ledger holds
    # Time that does not count until it is added, each with how much of it was at the keyboard, if that is known.
    proposals: dict[ManualEntry, clock.Seconds | None]
    filler_notes: set[str]  # the notes, such as "Work on app", for time of which nothing is known
    projects: dict[ManualEntry, Project]  # of the inferred rows and the proposals


def correctable_rows(when: Range, job: Job) -> CorrectableRows:
    """List the rows of the range's whole days. Raises UsageError or RunError if the manual file is faulty or lost."""
    manual = ManualText(job)
    require_not_lost(manual, job.settings)
    return rows_in(timeline_to_correct(when, job), manual, job)


def timeline_to_correct(when: Range, job: Job) -> Timeline:
    """Gather the range's whole days from all sources, as an entry replaces whatever is there.

    Raises UsageError for any fault that would stop a bill.
    """
    timeline = gather(ranges.of_days(*ranges.dates(when), when), with_all_sources(job))
    Gate.for_timeline(timeline, job.settings).require_billable(timeline)
    return timeline


def with_all_sources(job: Job) -> Job:
    return job._replace(selection=job.selection._replace(sources=()))


def rows_in(
    timeline: Timeline, manual: ManualText, job: Job, inferred: "InferredTime | None" = None
) -> CorrectableRows:
    """List the rows of a timeline that has been gathered already, and whose `inferred` time may be known too."""
    inferred = inferred or InferredTime(timeline, job.settings)
    chosen_sources = catalog.chosen(job.selection.sources)
    rows = CorrectableRows(
        entered={}, inferred=[], on_other_machines=[], proposals={}, filler_notes=set(), projects={}
    )
    for span, span_phrases, filler, sources in inferred.described_spans():
        if not job.selection.sources or sources & chosen_sources:
            count = count_fitting(span_phrases, job.settings.timesheet.description_length)
            note = "; ".join(span_phrases[:count]) or filler
            rows.inferred.append(inferred.as_row(span, note=note, ticket=span.ticket))
            rows.projects[rows.inferred[-1]] = span.project
            rows.filler_notes.add(filler)
    in_file = {(entry.start, entry.end): entry for entry in manual.rows if not entry.words_only}
    for entry in _visible_entries(timeline, inferred.visible) if "manual" in chosen_sources else ():
        if stored := in_file.get((entry.start, entry.end)):
            rows.entered[replace(stored, note=" ".join(stored.note.split()), zone="")] = stored
        else:
            rows.on_other_machines.append(replace(entry, zone=""))
    for gap in inferred.visible.gaps:
        proposal = inferred.as_row(gap, note=inferred.gate.phrase(gap.note), ticket=gap.ticket)
        rows.proposals[proposal] = inferred.visible.seconds_at_keyboard(gap.start, gap.end)
        rows.projects[proposal] = gap.project
    return rows


def _visible_entries(timeline: Timeline, visible: VisibleDays) -> Iterator[ManualEntry]:
    """Yield the timeline's entries, removals included, that its filter shows."""
    events = (event for day in visible.days for project_day in day.projects for event in project_day.events)
    removals = (event for day in visible.days for event in day.removals)
    keys = {event.key for event in (*events, *removals)}
    return (entry for entry, _ in timeline.entries if ("manual", clock.iso(entry.start)) in keys)


class DescribedSpan(NamedTuple):
    """An inferred span of counted time, with the words for it and the sources that it comes from."""

    span: Span
    phrases: list[str]
    filler: str  # what it is called if there are no phrases
    sources: set[str]


class InferredTime:
    """Describes the inferred spans that a timeline's filter shows, and turns them into rows.

    It holds the timeline's visible days and the gate that masks them, and knows which projects a name alone
    would not identify. `described` has the spans of each day that has been described; a caller who knows a day's may
    put them there.
    """

    def __init__(self, timeline: Timeline, settings: Settings, visible: VisibleDays | None = None) -> None:
        self._timeline, self._wording = timeline, wording(settings)
        self.gate = Gate.for_timeline(timeline, settings)
        self.visible = visible or VisibleDays(timeline, self.gate, for_clients=True)
        self._ticket_keys = TicketKeys(timeline.ticket_rules)
        self._named_by_rules = {rule.name for rule in settings.projects}
        self._local_days = ranges.local_days(timeline.range)
        visited = {stay.project for placed in timeline.sessions for stay in placed.all_stays}
        projects = visited | {span.project for span in self.visible.hours.spans}
        self._projects_per_name = Counter(folded(project.name) for project in projects)
        self.described: dict[date, list[DescribedSpan]] = {}
        self._day_phrases: dict[tuple[date, Project, str], list[str]] = {}  # by ticket too
        self._project_days = {
            (day.date, project_day.project): project_day
            for day in self.visible.days
            for project_day in day.projects
        }

    def described_spans(self) -> Iterator[DescribedSpan]:
        """Return each inferred span, cut by ticket."""
        new_days = [day for day in self.visible.days if day.date not in self.described]
        self.described |= {day.date: [] for day in new_days}
        for described in self._describe(new_days):
            self.described[described.span.day].append(described)
        return (described for day in self.visible.days for described in self.described[day.date])

    def _describe(self, days: list[Day]) -> Iterator[DescribedSpan]:
        for row in billing.rows(self._timeline, days, self.visible.hours.all_blocks, "span"):
            project = self.visible.project(row.project)
            for span in (span for span in row.spans if not span.manual):
                sources = {touch.key[0] for block in row.blocks for touch in block.touches}
                filler = general_phrase(project, self.visible.ticket(span.ticket))
                blocks = self.visible.tickets.blocks(span.day, span.project, span.ticket.__eq__)
                work = billing.work_on_ticket(span, blocks, row.work)
                yield DescribedSpan(span, self._phrases_for_note(work, span), filler, sources)

    def _phrases_for_note(self, span_work: list[Work], span: Span) -> list[str]:
        """Return the phrases for the span's work that may go into an entry's note.

        A note is always printed, so it gets only phrases that the whole day's description has too. And a span
        without a ticket gets none that names one, as the entry would take that ticket.
        """
        days_work, key = (
            self._project_days[span.day, span.project].work,
            (span.day, span.project, span.ticket),
        )
        if key not in self._day_phrases:
            self._day_phrases[key] = self._phrases(days_work, span)
        day_phrases = self._day_phrases[key]
        return [
            phrase
            for phrase in (day_phrases if span_work == days_work else self._phrases(span_work, span))
            if phrase in day_phrases and (span.ticket or not self._ticket_keys.in_text(phrase))
        ]

    def _phrases(self, all_work: list[Work], span: Span) -> list[str]:
        """Describe the work, masked, as that of the span's project and ticket."""
        published = map(self.visible.work, all_work)
        project, ticket = self.visible.project(span.project), self.visible.ticket(span.ticket)
        return phrases(published, project, self._wording, ticket).items

    def as_row(self, stretch: Span | Gap, *, note: str, ticket: str = "") -> ManualEntry:
        """Return the entry that gives this time to its project, by the project's path if its name will not do."""
        start, end, project = stretch.start * SECOND, stretch.end * SECOND, stretch.project
        has_path = paths.is_path(project.path) and project.name not in self._named_by_rules
        needs_path = has_path and not self._is_name_enough(project, self._local_days.date_of(start))
        cell = project.path if needs_path or not is_plain_name(project.name) else project.name
        return ManualEntry(start, end, cell, client=project.client, note=note, ticket=ticket)

    def _is_name_enough(self, project: Project, day: date) -> bool:
        """Tell whether an entry on that day could give the project by its name alone.

        A name means the project that was active that day. Only a path keeps a rule's terms once that is gone.
        """
        project_day = self._project_days.get((day, project))
        events = project_day.events if project_day else []
        is_active = any(not (isinstance(event, EntryDay) or evidence_of(event, Meeting)) for event in events)
        has_namesake = self._projects_per_name[folded(project.name)] > 1
        return is_active and project.billable and not (project.rate or has_namesake)
