"""Makes the timeline of a range: reads the live and the saved records, and gives each its project.

"Evidence" is a record of work that is no session, such as a commit or a meeting. The "window" is the time that is
read: a range, and as much around it as can change its hours.
"""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from worklog.core import clock, ranges
from worklog.core.disk_answers import remembering
from worklog.core.notices import Notice, distinct
from worklog.core.ranges import Range
from worklog.core.text_search import Query
from worklog.gather import filters
from worklog.gather.carried_branches import without_carried_branches
from worklog.gather.evidence import place_by_folder, place_meetings, unconfirmed_plans
from worklog.gather.expiry import expired
from worklog.gather.fork_titles import ForkTitles
from worklog.gather.past import Past
from worklog.gather.unread import unread_history
from worklog.manual.assignment import assign_entries
from worklog.model import catalog
from worklog.model.activity import ManualEntry
from worklog.model.evidence import AT_KEYBOARD, Evidence, Meeting, only
from worklog.model.project import Project
from worklog.model.rules import Terms, TimeRules
from worklog.model.timeline import LONGEST_GAP, NEAR, PACE_REACH, PlacedEvidence, PlacedSession, Timeline
from worklog.projects import clients
from worklog.projects.finder import Projects
from worklog.projects.namesakes import rivals_for_name
from worklog.projects.vanished import possible_owners_of_vanished
from worklog.settings import Settings
from worklog.settings.job import Job, Selection
from worklog.settings.schema import ticket_rules, time_rules
from worklog.sources.git.unreadable import unreadable_work_folders
from worklog.sources.source import Window

_NO_NAMES = Selection()


def gather(
    when: Range, job: Job, *, for_billing: bool = False, query: Query = (), valid_names: Selection = _NO_NAMES
) -> Timeline:
    """Return all that happened in and around a range, unfiltered and unmasked.

    `for_billing` adds what only a timesheet needs. Prompts that match the `query` are kept whole. The projects and
    clients in `valid_names` are never taken for misspelt.
    """
    timeline = _empty_timeline(when, job.settings)

    read_past = partial(
        Past,
        job,
        partial(_window, when, timeline.rules),
        sources=catalog.chosen(job.selection.sources),
        cuts=ranges.bounds(when),
        query=query,
        is_for_hours=True,
    )
    past = job.recall(("past", when, *job.selection.sources, *query), read_past)
    if not past.catch_up():
        past = read_past()
    with remembering(past.disk_answers):
        return _filled(timeline, past, job, for_billing=for_billing, valid_names=valid_names)


def _filled(
    timeline: Timeline, past: Past, job: Job, *, for_billing: bool, valid_names: Selection
) -> Timeline:
    """Return an empty timeline with the records of the `past`, each with its project.

    The order of the steps matters. Names that the ledger masked are restored from those read before them, and
    `Projects` keeps the first spelling that it meets of each directory, name and client.
    """
    settings, when = job.settings, timeline.range
    past.gatherer.machines.learn_names((*job.selection.projects, *job.selection.clients))
    entries, left_out_entry_notices = past.merged_entries()
    # A client counts as known by any entry, even one outside the window.
    typed_clients = [name for name in job.selection.clients if name not in valid_names.clients]
    clients.require_known(typed_clients, settings, entries)
    entries = [entry for entry in entries if past.window.overlaps(entry.start, entry.end)]
    sessions, evidence, readings = past.sessions, past.merged_evidence(), past.gatherer.readings
    past.gatherer.cache.tidy()
    job.on_gathered(past)

    projects = Projects(settings, past.gatherer.repositories)
    titles = ForkTitles(settings, projects, sessions)
    placed_sessions = [
        titles.traced(without_carried_branches(placed)) for placed in projects.place_sessions(sessions)
    ]
    timeline = _with_sessions(timeline, placed_sessions, settings, past.asked_sources)
    in_folders = place_by_folder(evidence, timeline, projects=projects, settings=settings)
    completed = partial(
        _with_evidence_and_entries,
        timeline,
        evidence=evidence,
        entries=entries,
        projects=projects,
        settings=settings,
    )
    timeline = replace(completed(in_folders), with_other_work=completed)
    timeline = replace(
        timeline,
        notices=[
            *_notices_of_reading(past, when, job, left_out_entry_notices),
            *timeline.notices,
            *unreadable_work_folders(sessions, evidence, projects.repositories),
            *clients.misspelling_notices(settings, entries, when),
            *unread_history(when, job),
        ],
        bars_to_billing=[bar for reading in readings.values() for bar in reading.bars_to_billing],
        bars_to_closing=[
            *(
                bar
                for reading in readings.values()
                for end, bar in reading.ends
                if end < ranges.bounds(when)[1]
            ),
            *past.gatherer.machines.staleness_notices(when, job.clock(), grace=0),
        ],
        census={name: reading.census for name, reading in readings.items()},
        filter=filters.resolve(job.selection, projects, hides_private=job.hides_private),
    )
    plans = unconfirmed_plans(timeline, past.live_evidence.get("calendar", []), settings)
    timeline = replace(timeline, bars_to_closing=[*timeline.bars_to_closing, *plans])
    _suggest_project_names(timeline, job, projects, valid_names.projects)
    if for_billing:
        timeline = _with_billing_facts(timeline, past, projects)
    return _with_folder_owners(timeline, projects)


def _notices_of_reading(past: Past, when: Range, job: Job, of_entries: list[Notice]) -> list[Notice]:
    """Return the notices of the sources that were asked for and of the ledger, and the warnings of expiry."""
    gatherer, machines = past.gatherer, past.gatherer.machines
    readings = {name: reading for name, reading in gatherer.readings.items() if name in past.asked_sources}
    dated = [pair for reading in readings.values() for pair in reading.dated_notices]
    manual = readings.pop("manual", None)
    # Read before the ledger's notices are taken, as a damaged file of coverage adds one.
    coverage = past.history.coverage(job.clock())
    return [
        *(manual.notices if manual else ()),
        *distinct(notice for window, notice in dated if window.overlaps(*ranges.bounds(when))),
        *machines.ledger.notices,
        *of_entries,
        *machines.staleness_notices(when, job.clock()),
        *machines.other_people_notices(lambda folder: bool(folder.days_between(*ranges.bounds(when)))),
        *(notice for reading in readings.values() for notice in reading.notices),
        *expired(when, job, names=gatherer.names, saved=coverage, sessions=past.sessions),
    ]


def _window(when: Range, rules: TimeRules, entries: list[ManualEntry]) -> Window:
    """Return the time to read: the range's whole days, and as much around them as can change their hours."""
    start, end = ranges.bounds(when)
    # An entry that runs past midnight takes its project from the day it began.
    start = min([start, *(entry.start for entry in entries if entry.start < start < entry.end)])
    longest_pause = max(rules.idle_gap * clock.SECOND, LONGEST_GAP)
    lead = 0 if rules.count_commits is False else rules.commit_lead
    margin = (rules.max_turn + rules.padding + lead) * clock.SECOND + longest_pause + NEAR + 2 * clock.MINUTE
    margin += PACE_REACH
    local_days = ranges.local_days(when)
    _, first_midnight, _ = local_days.day_of(start)
    _, _, last_midnight = local_days.day_of(end - 1)
    return Window.of_whole_days(first_midnight - margin, last_midnight + margin)


def _empty_timeline(when: Range, settings: Settings) -> Timeline:
    """Return a timeline with the rules and the clients' terms from the settings, and no records yet."""
    return Timeline(
        range=when,
        rules=time_rules(settings),
        ticket_rules=ticket_rules(settings),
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
    in_folders: list[PlacedEvidence],
    *,
    evidence: list[Evidence],
    entries: list[ManualEntry],
    projects: Projects,
    settings: Settings,
) -> Timeline:
    """Add the evidence and the manual entries with their projects, and a notice wherever a project is unclear.

    Entries and meetings only name their project, and the day's sessions and work `in_folders` tell which one is meant.
    """
    when, sessions = timeline.range, list(timeline.sessions)
    instants = [(record.start, project) for record, project in in_folders]
    assign = partial(assign_entries, sessions=sessions, instants=instants, projects=projects, when=when)
    assigned_entries, entry_notices = assign(entries)
    meetings, proposed_meetings, meeting_notices = place_meetings(
        only(Meeting, evidence), settings, assign=partial(assign, source="calendar")
    )
    return replace(
        timeline,
        evidence=in_folders + meetings,
        proposed_evidence=proposed_meetings,
        at_keyboard=[
            (record.start // clock.SECOND, record.end // clock.SECOND)
            for record in evidence
            if record.kind == AT_KEYBOARD
        ],
        entries=[(entry, project) for entry, project in assigned_entries if not entry.words_only],
        rewordings=[(entry, project) for entry, project in assigned_entries if entry.words_only and project],
        notices=[*timeline.notices, *entry_notices, *meeting_notices],
    )


def _suggest_project_names(
    timeline: Timeline, job: Job, projects: Projects, valid_names: Sequence[str]
) -> None:
    """Advise the user of each `--project` that looks misspelt."""
    if timeline.filter.names:
        for suggestion in filters.suggestions(job, projects, _projects_in(timeline), valid_names):
            job.advise(suggestion)


def _with_billing_facts(timeline: Timeline, past: Past, projects: Projects) -> Timeline:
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
        prompts_by_machine=past.history.prompts_by_machine(past.live_sessions),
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
