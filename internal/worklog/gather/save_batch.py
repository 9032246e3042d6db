"""Reads the sources for a save, and makes their records ready to outlive them."""

from collections import defaultdict
from datetime import UTC, date

from msgspec.structs import replace

from worklog.core import clock
from worklog.gather.gatherer import Gatherer
from worklog.gather.machine_profile import with_folders_of
from worklog.history.merging import merge_sessions, stored_key
from worklog.history.profile import ManualCopy, Profile
from worklog.history.saved_history import SavedHistory
from worklog.history.sealing import Sealer
from worklog.manual.assignment import ready_to_save
from worklog.manual.saved_rows import current_manual_copy, with_fingerprints, with_saved_repositories
from worklog.model import catalog, session_fields
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import Commit, Evidence, only
from worklog.model.session import Session
from worklog.projects.finder import Projects
from worklog.settings import Settings
from worklog.sources.reading.request import Request
from worklog.sources.source import Window


class SaveBatch:
    """What the sources hold of the time that a save covers (its window), read as a report would read it.

    Each directory gets its repository now, as it may not be there to ask later. `days` holds the records by day in
    UTC, and `manual_copy` the manual file's rows if it could be read whole.
    """

    def __init__(self, gatherer: Gatherer, window: Window, settings: Settings) -> None:
        self._gatherer, self._repositories, self._settings = gatherer, gatherer.repositories, settings
        self._history = history = SavedHistory(settings, gatherer.machines, window)
        request = Request(
            start=window.start, end=window.end, prompts=settings.include_prompts, timezone=settings.timezone
        )
        sessions = gatherer.read_sessions(request)
        with_saved = merge_sessions([*sessions, *history.sessions(sessions)])
        evidence_by_source = gatherer.read_evidence(window, with_saved)

        stored = history.activities.get(gatherer.machines.ledger.machine, Activity())
        this_machines = set(map(stored_key, sessions + stored.sessions))
        self._resolved_sessions = {
            stored_key(session): self._with_repositories(session)
            for session in with_saved
            if stored_key(session) in this_machines
        }
        live = Activity([_only_turns(s) if settings.sources.excludes(s) else s for s in sessions])
        for name, records in evidence_by_source.items():
            live.evidence += gatherer.evidence_source(name).to_save(records, history.evidence(name))
        self.manual_copy: ManualCopy | None = None
        if (entries := gatherer.read_entries()) is not None and gatherer.readings["manual"].complete:
            entries = with_fingerprints(entries, settings)
            self.manual_copy = current_manual_copy(entries, settings, gatherer.machines)
            live.entries = self._entries_to_save(entries)
        self.days = _by_day(live, window)
        self._with_folders = Activity(
            sessions=list(self._resolved_sessions.values()),
            evidence=[*map(self._with_repository, live.evidence), *only(Commit, stored.evidence)],
            entries=live.entries,
        )

    def added_to(self, stored: Activity, day: date) -> Activity:
        """Merge one day's records into what this machine has saved of that day."""
        live, stored = self.days.get(day, Activity()), self._history.on_this_disk(stored)
        # Each new session is joined with itself too, which puts it in the order that a second save would.
        sessions = merge_sessions(live.sessions + live.sessions + stored.sessions)
        for session in sessions:
            if resolved := self._resolved_sessions.get(stored_key(session)):
                session.repository, session.in_repository = resolved.repository, resolved.in_repository
                session.repositories = session.repositories | resolved.repositories
        return Activity(
            sessions=sessions,
            evidence=list(map(self._with_repository, self._merged_evidence(live, stored))),
            entries=live.entries if self.manual_copy else stored.entries,
        )

    def updated_profile(self, earlier: Profile, seal: Sealer, now: int) -> Profile:
        """Add the folders that these records name to the machine's profile, which describes it in the ledger."""
        return with_folders_of(self._with_folders, earlier, gatherer=self._gatherer, seal=seal, now=now)

    def _merged_evidence(self, live: Activity, stored: Activity) -> list[Evidence]:
        merged = []
        for name in sorted({record.source for record in live.evidence + stored.evidence}):
            saved = self._history.evidence_in(stored, name, by_this_machine=True)
            if name in catalog.EVIDENCE_SOURCES:
                records = [record for record in live.evidence if record.source == name]
                merged += self._gatherer.evidence_source(name).merge(records, [saved])
            else:
                merged += saved.records  # a release that knows this source saved them
        return merged

    def _with_repository(self, record: Evidence) -> Evidence:
        if not record.directory:
            return record
        return replace(
            record, repository=self._repositories.root_of(record.directory, saved_root=record.repository)
        )

    def _with_repositories(self, session: Session) -> Session:
        return replace(
            session,
            repository=self._repositories.start_root(session),
            in_repository=self._repositories.starts_in_repository(session),
            repositories=self._repositories.roots_of_moves(session),
        )

    def _entries_to_save(self, entries: list[ManualEntry]) -> list[ManualEntry]:
        projects = Projects(self._settings, self._repositories)
        in_window = [entry for entry in entries if self._history.window.overlaps(entry.start, entry.end)]
        return [ready_to_save(entry, projects) for entry in with_saved_repositories(in_window, self._history)]


def _only_turns(session: Session) -> Session:
    """Cut a session down to the times when its agent was at work, which tell its commits from the user's.

    This is for sessions that were started by a program in `exclude_originators`.
    """
    return Session(
        session.source,
        session.id,
        cwd=session.cwd,
        directories=session.directories,
        originator=session.originator,
        turns=session.turns,
        unjudged=True,  # or else its lack of prompts would overrule those of a version 1 record
    )


def _by_day(activity: Activity, window: Window) -> dict[date, Activity]:
    """Sort records into the window's days in UTC. A stretch stands in each day that it touches."""
    days: dict[date, Activity] = defaultdict(Activity)
    utc_days = clock.LocalDays(UTC)

    def days_between(start: int, end: int) -> list[date]:
        return [day for day, _, _ in utc_days.cut(max(window.start, start), min(window.end, end))]

    for session in activity.sessions:
        for day, piece in session_fields.by_day(session).items():
            if window.start <= clock.day_start(day, UTC) < window.end:
                days[day].sessions.append(piece)
    for record in activity.evidence:
        for day in days_between(record.start, record.end + 1 if record.is_instant else record.end):
            days[day].evidence.append(record)
    for entry in activity.entries:
        for day in days_between(entry.start, entry.end):
            days[day].entries.append(entry)
    return days
