"""What the sources hold in a window, made ready to outlive them."""

from collections import defaultdict
from datetime import UTC, date

from msgspec.structs import replace

from worklog.core import clock
from worklog.gather.gatherer import Gatherer
from worklog.gather.meetings import MeetingRules, with_saved
from worklog.history.merging import merge_commands, merge_commits, merge_sessions, stored_key
from worklog.history.profile import ManualCopy
from worklog.history.saved_history import SavedHistory
from worklog.manual.assignment import settled
from worklog.manual.saved_rows import copy_here, with_fingerprints
from worklog.masking import Masker
from worklog.model import catalog, session_fields
from worklog.model.activity import Activity, ManualEntry
from worklog.model.session import Session
from worklog.projects.finder import Projects
from worklog.settings import Settings
from worklog.sources.reading.request import Request
from worklog.sources.source import Window


class SaveBatch:
    """It reads as a report would, and keeps each directory's repository, which may not be there to ask later.

    `days` holds the live records by day in UTC, and `known` those with what this machine has saved before.
    """

    def __init__(self, gatherer: Gatherer, window: Window, settings: Settings) -> None:
        self.repositories, self._settings, self._window = gatherer.repositories, settings, window
        machines = self.repositories.machines
        self._remembered = SavedHistory(settings, machines, window, frozenset(catalog.NAMES))
        self._as_stored = Masker.of(settings).text
        request = Request(
            start=window.start, end=window.end, prompts=settings.include_prompts, timezone=settings.timezone
        )
        sessions = gatherer.sessions(request)
        everyone = merge_sessions([*sessions, *self._remembered.sessions(sessions)])
        live = gatherer.rest(window, everyone)
        self._agents_commands = gatherer.agents_commands
        stored = self._remembered.activities.get(machines.ledger.machine, Activity())
        own = set(map(stored_key, sessions + stored.sessions))
        self._resolved = {stored_key(s): self._with_repositories(s) for s in everyone if stored_key(s) in own}
        live.sessions = [_only_turns(s) if settings.sources.excludes(s) else s for s in sessions]
        live.commits = self._remembered.with_copies_marked(live.commits)
        live.meetings, self._calendars = MeetingRules(settings).to_save(live.meetings), gatherer.calendars
        self.manual_copy: ManualCopy | None = None  # None unless the file was whole
        if (written := gatherer.entries()) is not None and gatherer.readings["manual"].complete:
            live.entries = self._entries(written)
        self.days = _by_day(live, window)
        self.known = Activity(
            sessions=list(self._resolved.values()),
            commits=live.commits + stored.commits,
            commands=[replace(c, repository=self.repositories.root(c.cwd)) for c in live.commands],
            entries=live.entries,
        )

    def added_to(self, stored: Activity, day: date) -> Activity:
        new, stored, root = (
            self.days.get(day, Activity()),
            self._remembered.own(stored),
            self.repositories.root,
        )
        typed = [command for command in stored.commands if command.at not in self._agents_commands]
        # Each new session is joined with itself too, which puts it in the order that a second save would.
        sessions = merge_sessions(new.sessions + new.sessions + stored.sessions)
        for session in sessions:
            if resolved := self._resolved.get(stored_key(session)):
                session.repository, session.in_repository = resolved.repository, resolved.in_repository
                session.repositories = session.repositories | resolved.repositories
        return Activity(
            sessions=sessions,
            commits=merge_commits(new.commits, stored.commits),
            commands=[
                replace(command, repository=root(command.cwd, saved=command.repository))
                for command in merge_commands(new.commands, typed, self._as_stored)
            ],
            entries=new.entries if self.manual_copy else stored.entries,
            meetings=with_saved(new.meetings, self._calendars, stored.meetings, ()),
        )

    def _with_repositories(self, session: Session) -> Session:
        return replace(
            session,
            repository=self.repositories.of(session),
            in_repository=self.repositories.starts_in_one(session),
            repositories=self.repositories.of_moves(session),
        )

    def _entries(self, written: list[ManualEntry]) -> list[ManualEntry]:
        rows, projects = (
            with_fingerprints(written, self._settings),
            Projects(self._settings, self.repositories),
        )
        self.manual_copy = copy_here(rows, self._settings, self.repositories.machines)
        inside = [row for row in rows if row.start < self._window.end and row.end > self._window.start]
        return [settled(entry, projects) for entry in self._remembered.with_saved_places(inside)]


def _only_turns(session: Session) -> Session:
    """What tells an excluded originator's commits from the user's."""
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
    """In UTC."""
    days: dict[date, Activity] = defaultdict(Activity)
    for session in activity.sessions:
        for day, piece in session_fields.by_day(session).items():
            if window.start <= clock.day_start(day, UTC) < window.end:
                days[day].sessions.append(piece)
    for commit in activity.commits:
        days[clock.local_date(commit.at, UTC)].commits.append(commit)
    for command in activity.commands:
        days[clock.local_date(command.at, UTC)].commands.append(command)
    local_days = clock.LocalDays(UTC)
    for entry in activity.entries:
        for day, _, _ in local_days.cut(max(window.start, entry.start), min(window.end, entry.end)):
            days[day].entries.append(entry)
    for meeting in activity.meetings:
        for day, _, _ in local_days.cut(max(window.start, meeting.start), min(window.end, meeting.end)):
            days[day].meetings.append(meeting)
    return days
