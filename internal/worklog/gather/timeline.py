"""Makes the timeline of a range."""

from functools import partial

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
from worklog.model.activity import ManualEntry
from worklog.model.evidence import Meeting, only
from worklog.model.project import Project
from worklog.model.rules import Terms, TicketRules, TimeRules
from worklog.model.timeline import LONGEST_GAP, NEAR, PlacedSession, Timeline
from worklog.projects import clients
from worklog.projects.finder import Projects
from worklog.projects.namesakes import namesakes
from worklog.projects.vanished import vanished
from worklog.settings import Settings
from worklog.settings.schema import time_rules
from worklog.sources.reading.request import Request
from worklog.sources.source import Window

Sessions = list[PlacedSession]
_NOTHING = Selection()


def gather(
    when: Range, job: Job, *, for_billing: bool = False, query: str = "", known: Selection = _NOTHING
) -> Timeline:
    """`for_billing` adds what only a timesheet warns of. Prompts that hold the `query` are kept whole.

    Names that are `known` are not taken for misspelt.
    """
    settings, rules = job.settings, time_rules(job.settings)
    chosen = catalog.chosen(job.selection.sources)
    # Asking for the ledger by name means all that it holds.
    asked = frozenset(catalog.NAMES) if chosen == {"ledger"} else chosen
    gatherer = Gatherer(job, chosen)

    live_entries = gatherer.read_entries()
    window = _window(when, rules, live_entries or [])
    history = SavedHistory(settings, gatherer.machines, window)
    gatherer.machines.learn_names((*job.selection.projects, *job.selection.clients))
    wanted_sources = [
        name for name in catalog.OTHER_SOURCES if name in asked and settings.sources.is_enabled(name)
    ]
    entries, entries_left_out = (
        with_saved_entries(live_entries, history, settings) if "manual" in wanted_sources else ([], [])
    )
    clients.require_known(
        [name for name in job.selection.clients if name not in known.clients], settings, entries
    )
    entries = [entry for entry in entries if window.overlaps(entry.start, entry.end)]
    request = Request(
        start=window.start,
        end=window.end,
        cuts=ranges.bounds(when),
        prompts=settings.include_prompts,
        query=query,
        timezone=settings.timezone,
    )
    all_sessions = live_sessions = gatherer.read_sessions(request)
    if saved_sessions := history.sessions(live_sessions):
        all_sessions = merge_sessions([*live_sessions, *saved_sessions])
    evidence = with_saved_evidence(
        gatherer.read_evidence(window, all_sessions), history, gatherer, wanted_sources
    )

    projects = Projects(settings, gatherer.repositories)
    sessions, unasked, excluded = _sort_out(projects.of_sessions(all_sessions), settings, asked)
    in_folders = place_by_folder(
        evidence,
        sessions=sessions + unasked,
        projects=projects,
        local_days=ranges.local_days(when),
        settings=settings,
    )
    instants = [(record.start, project) for record, project in in_folders]
    assign = partial(assign_entries, sessions=sessions, instants=instants, projects=projects, when=when)
    assigned, unclear = assign(entries)
    meetings, unmatched_meetings, unclear_rules = place_meetings(
        only(Meeting, evidence), settings, assign=partial(assign, source="calendar")
    )

    readings = {name: reading for name, reading in gatherer.readings.items() if name in asked}
    manual = readings.pop("manual", None)
    coverage = history.coverage(job.clock())
    notices: list[Notice] = [
        *(manual.notices if manual else ()),
        *history.notices,
        *entries_left_out,
        *gatherer.machines.stale(when, job.clock()),
        *(notice for reading in readings.values() for notice in reading.notices),
        *expired(when, job, names=gatherer.names, saved=coverage, sessions=all_sessions),
        *unclear,
        *unclear_rules,
        *clients.misspelt(settings, entries, when),
    ]
    wanted = filters.resolve(job.selection, projects)
    seen = _projects_in(sessions, instants, assigned) if for_billing or wanted.names else set()
    seen |= {project for _, project in meetings}
    for suggestion in filters.suggestions(job.selection, projects, seen, known.projects):
        job.advise(suggestion)
    in_directories = ((record, project) for record, project in in_folders if record.directory)
    return Timeline(
        range=when,
        rules=rules,
        ticket_rules=TicketRules(prefixes=tuple(settings.tickets.prefixes), pattern=settings.tickets.pattern),
        terms=_terms(settings),
        rates={
            name: [(each.since, each.rate) for each in own.rates] for name, own in settings.clients.items()
        },
        include_prompts=settings.include_prompts,
        sessions=sessions,
        unasked_sessions=unasked,
        excluded_sessions=excluded,
        evidence=in_folders + meetings,
        proposed_evidence=unmatched_meetings,
        entries=assigned,
        notices=notices,
        bars_to_billing=[bar for reading in gatherer.readings.values() for bar in reading.bars_to_billing],
        vanished=vanished(sessions, in_directories, projects) if for_billing else {},
        namesakes=namesakes(seen, projects) if for_billing else {},
        prompts_by_machine=history.prompts_by_machine(live_sessions) if for_billing else {},
        census={name: reading.census for name, reading in gatherer.readings.items()},
        filter=wanted,
        owners=filters.owners(wanted, projects, sessions, (notice.directory for notice in notices)),
    )


def _sort_out(
    everyone: Sessions, settings: Settings, asked: frozenset[str]
) -> tuple[Sessions, Sessions, Sessions]:
    """The sessions that count, those of agents that were not asked for, and those of excluded originators."""
    counted: Sessions = []
    unasked: Sessions = []
    excluded: Sessions = []
    for placed in everyone:
        session = placed.session
        if settings.sources.excludes(session):
            excluded.append(placed)
        elif session.source in catalog.AGENTS and session.source not in asked:
            unasked.append(placed)
        else:
            counted.append(placed)
    return counted, unasked, excluded


def _projects_in(
    sessions: Sessions, instants: list[tuple[int, Project]], entries: list[tuple[ManualEntry, Project | None]]
) -> set[Project]:
    visited = {stay.project for placed in sessions for stay in placed.all_stays}
    return visited | {project for _, project in (*instants, *entries) if project}


def _window(when: Range, rules: TimeRules, entries: list[ManualEntry]) -> Window:
    """The range's whole days, and as much around them as can change their hours."""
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


def _terms(settings: Settings) -> dict[str, Terms]:
    return {
        name: Terms(
            rate=client.rate,
            currency=client.currency,
            round_to=clock.in_seconds(client.round_to),
            rounding=client.rounding,
        )
        for name, client in settings.clients.items()
    }
