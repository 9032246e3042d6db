"""Joins live evidence with saved evidence, and gives each record its project.

"Evidence" is a record of work that is no session, such as a commit or a meeting. It is live if a source has it now,
and saved if the ledger does.
"""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.notices import Notice
from worklog.gather.commits import place_commits
from worklog.gather.gatherer import Gatherer
from worklog.history.folders import spelling_in_ledger
from worklog.history.saved_history import SavedHistory
from worklog.manual.assignment import AssignedEntry
from worklog.model import catalog
from worklog.model.activity import ManualEntry
from worklog.model.evidence import Commit, Evidence, Meeting, only
from worklog.model.timeline import PlacedEvidence, PlacedSession
from worklog.projects.finder import Projects
from worklog.settings import Settings
from worklog.sources.calendar.rules import MeetingRules


def with_saved_evidence(
    live: Mapping[str, list[Evidence]], history: SavedHistory, gatherer: Gatherer, sources: list[str]
) -> list[Evidence]:
    """Return what counts of the named sources' live and saved records, each once."""
    evidence = []
    for name in filter(catalog.EVIDENCE_SOURCES.__contains__, sources):
        records, saved = live.get(name, []), history.evidence(name)
        if records or saved:
            evidence += gatherer.evidence_source(name).to_report(records, saved)
    return evidence


def place_by_folder(
    evidence: list[Evidence],
    *,
    sessions: list[PlacedSession],
    projects: Projects,
    local_days: clock.LocalDays,
    settings: Settings,
) -> list[PlacedEvidence]:
    """Give a project to all evidence but meetings, which have no folder. Commits that are not listed are dropped."""
    commits = place_commits(
        only(Commit, evidence),
        sessions,
        projects,
        local_days=local_days,
        as_stored=spelling_in_ledger(settings),
    )
    others = (record for record in evidence if not isinstance(record, Commit | Meeting))
    return [
        *commits,
        *((record, projects.project_of(record.directory, saved_root=record.repository)) for record in others),
    ]


def place_meetings(
    meetings: list[Meeting],
    settings: Settings,
    *,
    assign: Callable[[list[ManualEntry]], tuple[list[AssignedEntry], list[Notice]]],
) -> tuple[list[PlacedEvidence], list[Meeting], list[Notice]]:
    """Return the meetings that count with their projects, those that no rule matches, and any doubts.

    A rule names its project as a manual entry does, so `assign` finds it.
    """
    if not meetings:
        return [], [], []
    rules = MeetingRules(settings)
    rule_of = {meeting: rules.first_matching(meeting) for meeting in meetings}
    entries = {
        meeting: ManualEntry(meeting.start, meeting.end, rule.project, client=rule.client, ticket=rule.ticket)
        for meeting, rule in rule_of.items()
        if rule
    }
    assigned, notices = assign(list(entries.values()))
    placed: list[PlacedEvidence] = [
        (replace(meeting, directory=entry.project, ticket=entry.ticket), project)
        for meeting, (entry, project) in zip(entries, assigned, strict=True)
        if project
    ]
    return placed, [meeting for meeting, rule in rule_of.items() if not rule], notices
