"""Makes the timeline of a range: reads the live and the saved records, and gives each its project.

"Evidence" is a record of work that is no session, such as a commit or a meeting. The "window" is the time that is
read: a range, and as much around it as can change its hours.
"""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from worklog.core import clock, ranges
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.gather import filters
from worklog.gather.evidence import place_by_folder, place_meetings, with_saved_evidence
from worklog.gather.expiry import expired
from worklog.gather.gatherer import Gatherer
from worklog.history.merging import merge_sessions
from worklog.history.saved_history import SavedHistory
from worklog.job import Job, Selection
from worklog.manual.assignment import assign_entries
from worklog.manual.saved_rows import with_saved_entries
from worklog.model import catalog
from worklog.model.activity import Census, ManualEntry
from worklog.model.evidence import Evidence, Meeting, only
from worklog.model.project import Project
from worklog.model.rules import Terms, TicketRules, TimeRules
from worklog.model.session import Session
from worklog.model.timeline import LONGEST_GAP, NEAR, PlacedSession, Timeline
from worklog.projects import clients
from worklog.projects.finder import Projects
from worklog.projects.namesakes import rivals_for_name
from worklog.projects.vanished import possible_owners_of_vanished
from worklog.settings import Settings
from worklog.settings.schema import time_rules
from worklog.sources.reading.request import Request
from worklog.sources.source import Window

_NO_NAMES = Selection()


def gather(
    when: Range, job: Job, *, for_billing: bool = False, query: str = "", valid_names: Selection = _NO_NAMES
) -> Timeline:
    """Return all that happened in and around a range, unfiltered and unmasked.

    `for_billing` adds what only a timesheet needs. Prompts that hold the `query` are kept whole. The projects and
    clients in `valid_names` are never taken for misspelt.

    The order of the steps matters. Names that the ledger masked are restored from those read before them, and
    `Projects` keeps the first spelling that it meets of each directory, name and client.
    """
    settings = job.settings
    timeline = _empty_timeline(when, settings)

    reader = _WindowReader(when, timeline.rules, job)
    entries = reader.read_entries(valid_clients=valid_names.clients)
    sessions = reader.read_sessions(query)
    evidence = reader.read_evidence(sessions)

    projects = Projects(settings, reader.repositories)
    timeline = _with_sessions(timeline, projects.place_sessions(sessions), settings, reader.asked_sources)
    timeline = _with_evidence_and_entries(timeline, evidence, entries, projects=projects, settings=settings)
    timeline = replace(
        timeline,
        notices=[
            *reader.notices(sessions),
            *timeline.notices,
            *clients.misspelling_notices(settings, entries, when),
        ],
        bars_to_billing=reader.bars_to_billing(),
        census=reader.census(),
        filter=filters.resolve(job.selection, projects),
    )
    _suggest_project_names(timeline, job, projects, valid_names.projects)
    if for_billing:
        timeline = _with_billing_facts(timeline, reader, projects)
    return _with_folder_owners(timeline, projects)


class _WindowReader:
    """Reads the window around a range from the sources and from the ledger, and merges the two.

    Making one reads the manual file, whose entries can widen the window, and loads the ledger's days. Then call
    `read_entries`, `read_sessions` and `read_evidence`, in that order. It keeps what the sources said of themselves,
    for `notices`, `bars_to_billing` and `census`.
    """

    def __init__(self, when: Range, rules: TimeRules, job: Job) -> None:
        self._when, self._job, self._settings = when, job, job.settings
        chosen = catalog.chosen(job.selection.sources)
        # Asking for the ledger by name means all that it holds.
        self.asked_sources = frozenset(catalog.NAMES) if chosen == {"ledger"} else chosen
        self._sources_besides_agents = [
            name
            for name in catalog.OTHER_SOURCES
            if name in self.asked_sources and job.settings.sources.is_enabled(name)
        ]
        self._gatherer = Gatherer(job, chosen)
        self.repositories = self._gatherer.repositories
        self._live_entries = self._gatherer.read_entries()
        self._window = _window(when, rules, self._live_entries or [])
        self._history = SavedHistory(job.settings, self._gatherer.machines, self._window)
        self._gatherer.machines.learn_names((*job.selection.projects, *job.selection.clients))
        self._live_sessions: list[Session] = []
        self._left_out_entry_notices: list[Notice] = []

    def read_entries(self, *, valid_clients: Sequence[str]) -> list[ManualEntry]:
        """Return the live and the saved manual entries in the window.

        Raise UsageError for a `--client` that is not in the settings, in `valid_clients` or in any entry, even one
        outside the window.
        """
        entries: list[ManualEntry] = []
        if "manual" in self._sources_besides_agents:
            entries, self._left_out_entry_notices = with_saved_entries(
                self._live_entries, self._history, self._settings
            )
        typed_clients = [name for name in self._job.selection.clients if name not in valid_clients]
        clients.require_known(typed_clients, self._settings, entries)
        return [entry for entry in entries if self._window.overlaps(entry.start, entry.end)]

    def read_sessions(self, query: str) -> list[Session]:
        """Return the live and the saved sessions, each once. Prompts that hold the `query` are kept whole."""
        request = Request(
            start=self._window.start,
            end=self._window.end,
            cuts=ranges.bounds(self._when),
            prompts=self._settings.include_prompts,
            query=query,
            timezone=self._settings.timezone,
        )
        self._live_sessions = live = self._gatherer.read_sessions(request)
        saved = self._history.sessions(live)
        return merge_sessions([*live, *saved]) if saved else live

    def read_evidence(self, sessions: list[Session]) -> list[Evidence]:
        """Return the live and the saved evidence. Some sources need the `sessions` to know where to look."""
        live = self._gatherer.read_evidence(self._window, sessions)
        return with_saved_evidence(live, self._history, self._gatherer, self._sources_besides_agents)

    def notices(self, sessions: list[Session]) -> list[Notice]:
        """Return the notices of the sources that were asked for and of the ledger, and the warnings of expiry."""
        when, job, gatherer = self._when, self._job, self._gatherer
        readings = {
            name: reading for name, reading in gatherer.readings.items() if name in self.asked_sources
        }
        manual = readings.pop("manual", None)
        # Read before the ledger's notices are taken, as a damaged file of coverage adds one.
        coverage = self._history.coverage(job.clock())
        return [
            *(manual.notices if manual else ()),
            *self._history.notices,
            *self._left_out_entry_notices,
            *gatherer.machines.staleness_notices(when, job.clock()),
            *(notice for reading in readings.values() for notice in reading.notices),
            *expired(when, job, names=gatherer.names, saved=coverage, sessions=sessions),
        ]

    def bars_to_billing(self) -> list[Notice]:
        """Return the sources' notices after which no bill can be trusted."""
        return [bar for reading in self._gatherer.readings.values() for bar in reading.bars_to_billing]

    def census(self) -> dict[str, Census]:
        """Return where each source looked, and how many files it found."""
        return {name: reading.census for name, reading in self._gatherer.readings.items()}

    def prompts_by_machine(self) -> dict[str, set[int]]:
        """Return the times of each machine's prompts, live or saved."""
        return self._history.prompts_by_machine(self._live_sessions)


def _window(when: Range, rules: TimeRules, entries: list[ManualEntry]) -> Window:
    """Return the time to read: the range's whole days, and as much around them as can change their hours."""
    start, end = ranges.bounds(when)
    # An entry that runs past midnight takes its project from the day it began.
    start = min([start, *(entry.start for entry in entries if entry.start < start < entry.end)])
    longest_pause = max(rules.idle_gap * clock.SECOND, LONGEST_GAP)
    lead = 0 if rules.count_commits is False else rules.commit_lead
    margin = (rules.max_turn + rules.padding + lead) * clock.SECOND + longest_pause + NEAR + 2 * clock.MINUTE
    local_days = ranges.local_days(when)
    _, first_midnight, _ = local_days.day_of(start)
    _, _, last_midnight = local_days.day_of(end - 1)
    return Window(max(0, first_midnight - margin), min(clock.LATEST, last_midnight + margin))


def _empty_timeline(when: Range, settings: Settings) -> Timeline:
    """Return a timeline with the rules and the clients' terms from the settings, and no records yet."""
    return Timeline(
        range=when,
        rules=time_rules(settings),
        ticket_rules=TicketRules(prefixes=tuple(settings.tickets.prefixes), pattern=settings.tickets.pattern),
        terms={
            name: Terms(
                rate=client.rate,
                currency=client.currency,
                round_to=clock.in_seconds(client.round_to),
                rounding=client.rounding,
            )
            for name, client in settings.clients.items()
        },
        rates={
            name: [(change.since, change.rate) for change in client.rates]
            for name, client in settings.clients.items()
        },
        include_prompts=settings.include_prompts,
    )


def _with_sessions(
    timeline: Timeline, sessions: list[PlacedSession], settings: Settings, asked_sources: frozenset[str]
) -> Timeline:
    """Add the sessions, and set apart those of agents not asked for, or started by a program in `exclude_originators`."""
    counted: list[PlacedSession] = []
    unasked: list[PlacedSession] = []
    excluded: list[PlacedSession] = []
    for placed in sessions:
        session = placed.session
        if settings.sources.excludes(session):
            excluded.append(placed)
        elif session.source in catalog.AGENTS and session.source not in asked_sources:
            unasked.append(placed)
        else:
            counted.append(placed)
    return replace(timeline, sessions=counted, unasked_sessions=unasked, excluded_sessions=excluded)


def _with_evidence_and_entries(
    timeline: Timeline,
    evidence: list[Evidence],
    entries: list[ManualEntry],
    *,
    projects: Projects,
    settings: Settings,
) -> Timeline:
    """Add the evidence and the manual entries with their projects, and a notice wherever a project is unclear.

    Entries and meetings come last: they only name their project, and the day's other work tells which one is meant.
    """
    when, sessions = timeline.range, list(timeline.sessions)
    in_folders = place_by_folder(
        evidence,
        sessions=[*sessions, *timeline.unasked_sessions],
        projects=projects,
        local_days=ranges.local_days(when),
        settings=settings,
    )
    instants = [(record.start, project) for record, project in in_folders]
    assign = partial(assign_entries, sessions=sessions, instants=instants, projects=projects, when=when)
    assigned_entries, entry_notices = assign(entries)
    meetings, unmatched_meetings, meeting_notices = place_meetings(
        only(Meeting, evidence), settings, assign=partial(assign, source="calendar")
    )
    return replace(
        timeline,
        evidence=in_folders + meetings,
        proposed_evidence=unmatched_meetings,
        entries=assigned_entries,
        notices=[*timeline.notices, *entry_notices, *meeting_notices],
    )


def _suggest_project_names(
    timeline: Timeline, job: Job, projects: Projects, valid_names: Sequence[str]
) -> None:
    """Advise the user of each `--project` that looks misspelt."""
    if timeline.filter.names:
        for suggestion in filters.suggestions(job.selection, projects, _projects_in(timeline), valid_names):
            job.advise(suggestion)


def _with_billing_facts(timeline: Timeline, reader: _WindowReader, projects: Projects) -> Timeline:
    """Add what only a timesheet needs: folders that are gone, projects of one name, and each machine's prompts."""
    # A meeting's directory is only what its rule says; no work was done there.
    in_directories = (
        (record, project)
        for record, project in timeline.evidence
        if record.directory and not isinstance(record, Meeting)
    )
    return replace(
        timeline,
        vanished=possible_owners_of_vanished(timeline.sessions, in_directories, projects),
        namesakes=rivals_for_name(_projects_in(timeline), projects),
        prompts_by_machine=reader.prompts_by_machine(),
    )


def _with_folder_owners(timeline: Timeline, projects: Projects) -> Timeline:
    """Add the project of each folder that the filter may have to hide."""
    notice_folders = (notice.directory for notice in timeline.notices)
    return replace(
        timeline, owners=filters.owners(timeline.filter, projects, timeline.sessions, notice_folders)
    )


def _projects_in(timeline: Timeline) -> set[Project]:
    """Return the projects of the timeline's counted sessions, evidence and manual entries."""
    visited = {stay.project for placed in timeline.sessions for stay in placed.all_stays}
    return visited | {project for _, project in (*timeline.evidence, *timeline.entries) if project}
