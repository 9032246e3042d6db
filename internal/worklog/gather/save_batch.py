"""Makes the live records of a `Past` ready to outlive their sources."""

from collections import defaultdict
from datetime import UTC, date

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.ids import Key
from worklog.gather.carried_branches import without_carried_branches
from worklog.gather.exclusions import Exclusions
from worklog.gather.machine_profile import with_folders_of
from worklog.gather.past import Past
from worklog.history.masked import unsealed
from worklog.history.merging import merge_sessions, stored_key
from worklog.history.profile import Profile
from worklog.history.saved_alike import Comparison, whereabouts
from worklog.history.sealing import Sealer
from worklog.manual.assignment import ready_to_save
from worklog.manual.saved_rows import with_fingerprints, with_saved_repositories
from worklog.model import catalog, session_fields
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import Commit, Evidence, only
from worklog.model.session import Session
from worklog.projects.finder import Projects
from worklog.sources.reading.messages import first_line
from worklog.sources.source import Window


class SaveBatch:
    """This machine's part of a `Past`, as `history.saving.Batch` describes it.

    Each directory gets its repository now, as it may not be there to ask later. `days` holds the live records by day
    in UTC, without the words that may not be stored. With `skips_saved`, it lacks the sessions that the ledger has in full.
    """

    def __init__(self, past: Past, *, stores_prompts: bool, skips_saved: bool = True) -> None:
        self.window, self._past, self._stores_prompts = past.window, past, stores_prompts
        gatherer, history = past.gatherer, past.history
        self._repositories = gatherer.repositories
        self._projects = Projects(past.settings, self._repositories)
        self._exclusions = Exclusions(past.settings, lambda: self._projects)

        own_folder = gatherer.machines.ledger.own_folder
        self.loaded = own_folder.loaded
        sessions = past.sessions  # first, as their names help to restore the ledger's sealed ones
        stored = history.activities.get(gatherer.machines.ledger.machine, Activity())
        this_machines = set(map(stored_key, past.live_sessions + stored.sessions))
        self._resolved_sessions = {
            stored_key(session): self._with_repositories(session)
            for session in sessions
            if stored_key(session) in this_machines
        }
        # Another run may have erased a day since it was read.
        comparisons = history.comparisons if skips_saved and own_folder.is_as_loaded() else {}
        unsaved, self._saved_alike = _without_saved(past.live_sessions, comparisons)
        live = Activity(list(map(self._fit_to_store, unsaved)), entries=self._entries_to_save())
        for name, records in past.live_evidence.items():
            live.evidence += gatherer.evidence_source(name).to_save(records, history.evidence(name))
        saved_days = {day for _, day in self._saved_alike}
        self.days = {day: Activity() for day in saved_days} | _by_day(live, self.window)
        self._with_folders = Activity(
            sessions=list(map(self._exclusions.without_words, self._resolved_sessions.values())),
            evidence=[*map(self._with_repository, live.evidence), *only(Commit, stored.evidence)],
            entries=live.entries,
        )

    def added_to(self, stored: Activity, day: date) -> Activity:
        """Add one day's records to what this machine has saved of that day."""
        history, live = self._past.history, self.days.get(day, Activity())
        up_to_date, to_join = list[Session](), list[Session]()
        for session in stored.sessions:
            (up_to_date if self._is_up_to_date(session, day) else to_join).append(session)
        earlier = history.on_this_disk(unsealed(replace(stored, sessions=to_join), history.machines.unsealer))
        up_to_date_keys = {session.key for session in up_to_date}
        changed = [session for session in live.sessions if session.key not in up_to_date_keys]
        # Each new session is joined with itself too, which puts it in the order that a second save would.
        stored_keys = set(map(stored_key, earlier.sessions))
        new = [session for session in changed if stored_key(session) not in stored_keys]
        joined = Activity(
            sessions=list(map(self._resolved, merge_sessions(changed + new + earlier.sessions))),
            evidence=list(map(self._with_repository, self._joined_evidence(live, earlier))),
            entries=live.entries if self._past.has_whole_manual_file else earlier.entries,
        )
        day_to_store = self._exclusions.hidden_in(joined, stored)
        return replace(day_to_store, sessions=up_to_date + day_to_store.sessions)

    def _is_up_to_date(self, piece: Session, day: date) -> bool:
        """Tell whether a day's piece of a session is saved as the sources have it, with today's repositories."""
        resolved = self._resolved_sessions.get(piece.key) if (piece.key, day) in self._saved_alike else None
        return resolved is not None and whereabouts(piece) == whereabouts(resolved)

    def updated_profile(self, earlier: Profile, seal: Sealer, now: int) -> Profile:
        """Add the folders that these records name to the machine's profile, which describes it in the ledger."""
        gatherer, exclusions = self._past.gatherer, self._exclusions
        return with_folders_of(
            self._with_folders, earlier, gatherer=gatherer, exclusions=exclusions, seal=seal, now=now
        )

    def _fit_to_store(self, session: Session) -> Session:
        """Return a live session without the text that was read for this run alone, or is an excluded project's."""
        settings = self._past.settings
        if settings.sources.excludes(session):
            return _only_turns(session)
        if settings.include_prompts:
            # A search reads whole prompts, and the text of actions.
            session = replace(
                session,
                prompts=[
                    replace(prompt, text=first_line(prompt.text) if self._stores_prompts else "")
                    for prompt in session.prompts
                ],
                actions=[replace(action, text="") for action in session.actions],
            )
        session = self._resolved(session)
        if _may_carry_branch(session):
            # A day's piece of it no longer tells where a branch was first recorded.
            session = without_carried_branches(self._projects.place(session)).session
        return self._exclusions.without_words(session)

    def _resolved(self, session: Session) -> Session:
        """Give a session, or a day's piece of it, the repositories that were found for the whole of it."""
        if not (resolved := self._resolved_sessions.get(stored_key(session))):
            return session
        return replace(
            session,
            repository=resolved.repository,
            in_repository=resolved.in_repository,
            repositories=session.repositories | resolved.repositories,
        )

    def _joined_evidence(self, live: Activity, earlier: Activity) -> list[Evidence]:
        joined = []
        for name in sorted({record.source for record in live.evidence + earlier.evidence}):
            saved = self._past.history.evidence_in(earlier, name, by_this_machine=True)
            if name in catalog.EVIDENCE_SOURCES:
                records = [record for record in live.evidence if record.source == name]
                joined += self._past.gatherer.evidence_source(name).merge(records, [saved])
            else:
                joined += saved.records  # a release that knows this source saved them
        return joined

    def _with_repository(self, record: Evidence) -> Evidence:
        if not record.directory:
            return record
        return replace(
            record, repository=self._repositories.root_to_save(record.directory, record.repository)
        )

    def _with_repositories(self, session: Session) -> Session:
        return self._repositories.with_roots_to_save(session)

    def _entries_to_save(self) -> list[ManualEntry]:
        past = self._past
        if not past.has_whole_manual_file:
            return []
        in_window = [
            entry for entry in past.live_entries or () if self.window.overlaps(entry.start, entry.end)
        ]
        entries = with_saved_repositories(with_fingerprints(in_window, past.settings), past.history)
        return [ready_to_save(entry, self._projects) for entry in entries]


def _without_saved(
    live: list[Session], comparisons: dict[Key, Comparison]
) -> tuple[list[Session], set[tuple[Key, date]]]:
    """Return the sessions that the ledger may lack something of, and each session's days that it has as they are."""
    unsaved, saved_alike = [], set[tuple[Key, date]]()
    for session in live:
        comparison = None if _may_carry_branch(session) else comparisons.get(session.key)
        if comparison:
            saved_alike.update(
                (session.key, day) for day, is_alike in comparison.is_alike.items() if is_alike
            )
        if not (comparison and comparison.lacks_nothing):
            unsaved.append(session)
    return unsaved, saved_alike


def _may_carry_branch(session: Session) -> bool:
    """Tell whether a session may have taken a branch from one project to another. Today's rules decide if it has."""
    return bool(session.branches) and session.has_moved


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
