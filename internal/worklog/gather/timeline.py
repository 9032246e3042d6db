"""Makes the timeline of a range."""

from functools import partial

from worklog.core import clock, ranges
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.gather import filters
from worklog.gather.commits import place_commits
from worklog.gather.expiry import expired
from worklog.gather.gatherer import Gatherer
from worklog.gather.meetings import place_meetings
from worklog.history.merging import merge_sessions
from worklog.history.saved_history import SavedHistory
from worklog.job import Job, Selection
from worklog.manual.assignment import assign_entries
from worklog.model import catalog
from worklog.model.activity import ManualEntry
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
    when: Range, job: Job, *, for_billing: bool = False, sought: str = "", known: Selection = _NOTHING
) -> Timeline:
    """`for_billing` adds what only a timesheet warns of. Prompts that hold the `sought` text are kept whole.

    Names that are `known` are not taken for misspelt.
    """
    settings, rules = job.settings, time_rules(job.settings)
    chosen = catalog.chosen(job.selection.sources)
    # Asking for the ledger by name means all that it holds.
    asked = frozenset(catalog.NAMES) if chosen == {"ledger"} else chosen
    gatherer = Gatherer(job, chosen)

    written = gatherer.entries()
    window = _window(when, rules, written or [])
    machines = gatherer.repositories.machines
    remembered = SavedHistory(settings, machines, window, asked)
    machines.open_with((*job.selection.projects, *job.selection.clients))
    entries = remembered.entries(written)
    clients.require_known(
        [name for name in job.selection.clients if name not in known.clients], settings, entries
    )
    entries = [entry for entry in entries if entry.start < window.end and entry.end > window.start]
    request = Request(
        start=window.start,
        end=window.end,
        cuts=ranges.bounds(when),
        prompts=settings.include_prompts,
        sought=sought,
        timezone=settings.timezone,
    )
    everyone = live = gatherer.sessions(request)
    if stored := remembered.sessions(everyone):
        everyone = merge_sessions([*everyone, *stored])
    activity = gatherer.rest(window, everyone)

    projects = Projects(settings, gatherer.repositories)
    sessions, unasked, excluded = _sort_out(projects.of_sessions(everyone), settings, asked)
    commits = place_commits(
        remembered.commits(activity.commits),
        sessions + unasked,
        projects,
        local_days=ranges.local_days(when),
        as_stored=remembered.as_stored,
    )
    typed = remembered.commands(activity.commands, gatherer.agents_commands)
    commands = [(c, projects.of(c.cwd, saved=c.repository)) for c in typed]
    instants = [(c.at, project) for c, project in commits] + [(c.at, project) for c, project in commands]
    assigned, unclear = assign_entries(
        entries, sessions=sessions, instants=instants, projects=projects, when=when
    )
    meetings, other_meetings, unclear_rules = place_meetings(
        remembered.meetings(activity.meetings, gatherer.calendars),
        settings,
        assign=partial(
            assign_entries,
            sessions=sessions,
            instants=instants,
            projects=projects,
            when=when,
            source="calendar",
        ),
    )

    readings = {name: reading for name, reading in gatherer.readings.items() if name in asked}
    manual = readings.pop("manual", None)
    coverage = remembered.coverage(job.clock())
    notices: list[Notice] = [
        *(manual.notices if manual else ()),
        *remembered.notices,
        *machines.stale(when, job.clock()),
        *(notice for reading in readings.values() for notice in reading.notices),
        *expired(when, job, names=gatherer.names, saved=coverage, sessions=everyone),
        *unclear,
        *unclear_rules,
        *clients.misspelt(settings, entries, when),
    ]
    wanted = filters.resolve(job.selection, projects)
    seen = _projects_in(sessions, instants, assigned) if for_billing or wanted.names else set()
    seen |= {placed.project for placed in meetings}
    for suggestion in filters.suggestions(job.selection, projects, seen, known.projects):
        job.advise(suggestion)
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
        commits=commits,
        commands=commands,
        entries=assigned,
        meetings=meetings,
        other_meetings=other_meetings,
        notices=notices,
        bars_to_billing=[bar for reading in gatherer.readings.values() for bar in reading.bars_to_billing],
        vanished=vanished(sessions, commands, projects) if for_billing else {},
        namesakes=namesakes(seen, projects) if for_billing else {},
        prompts_by_machine=remembered.prompts_by_machine(live) if for_billing else {},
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
