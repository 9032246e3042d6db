"""`ledger save`: adds what the sources hold now to what the ledger held before."""

from collections import defaultdict
from datetime import UTC, date, timedelta
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from worklog import catalog, clock, files, paths, ranges, session_fields
from worklog.errors import UsageError
from worklog.gather.expiry import intact_since
from worklog.gather.gatherer import Gatherer
from worklog.gather.merging import merge_commands, merge_commits, merge_sessions
from worklog.gather.repositories import Repositories
from worklog.job import Job
from worklog.ledger.masked import masked, masked_again
from worklog.ledger.store import Ledger
from worklog.masking import Masker
from worklog.model import Activity, Session
from worklog.publish.gate import Gate
from worklog.ranges import Range
from worklog.reading.request import Request
from worklog.results.states import Saved
from worklog.settings import Settings
from worklog.sources.source import Window

_SPARE = 3 * clock.HOUR  # for the work that runs over the range's edges
# Longer than agents keep their transcripts, and short enough for a daily run on a large store.
_RECENT_DAYS = 45


def save_recent(first: date, zone: ZoneInfo, job: Job) -> Saved:
    """From `first` on, or earlier; everything if this machine has saved nothing yet."""
    ledger, today = Ledger(job.settings), clock.local_date(job.clock(), zone)
    recent = ranges.of_days(min(first, today - timedelta(days=_RECENT_DAYS)), today, zone)
    return save(recent if ledger.days(ledger.machine) else ranges.all_time(zone), job)


def save(when: Range, job: Job) -> Saved:
    settings = job.settings
    if not settings.ledger.enabled:
        raise UsageError("the ledger is off. Set `enabled = true` under [ledger] in the settings file.")
    ledger, gatherer, mask = Ledger(settings), Gatherer(job, frozenset(catalog.NAMES)), Masker.of(settings)
    start, end = ranges.bounds(when)
    window = Window(
        max(0, _midnight_before(start - _SPARE)), min(clock.LATEST, _midnight_after(end + _SPARE))
    )
    with files.locked("ledger"):
        ledger.create()
        intact = intact_since(job)
        live, has_manual_file = _read(gatherer, window, settings)
        days = _by_day(masked(live, mask), window)
        # A row that was deleted from the manual file must go from the ledger too, as must an agent's command.
        known = [day for day in ledger.days(ledger.machine) if _holds(window, day)]
        changed = 0
        for day in sorted({*days, *(known if has_manual_file or gatherer.agents_commands else ())}):
            if (stored := ledger.read_day(ledger.machine, day)) is not None:
                stored.commands = [c for c in stored.commands if c.at not in gatherer.agents_commands]
                changed += ledger.write_day(
                    day, _merge(days[day], masked_again(stored, mask), has_manual_file)
                )
        for source, since in intact.items():
            if ledger.complete and gatherer.readings[source].complete:
                today = _midnight_before(job.clock())
                ledger.cover(source, max(window.start, _midnight_after(since)), min(window.end, today))
    gate, readings = (
        Gate(settings),
        (gatherer.readings[name] for name in catalog.NAMES if name in gatherer.readings),
    )
    return Saved(
        folder=str(ledger.root / ledger.machine),
        days=len(days),
        changed=changed,
        source_notices=gate.notices(notice for reading in readings for notice in reading.notices),
        ledger_notices=gate.notices(ledger.notices),
    )


def _midnight_before(at: int) -> int:
    return at - at % clock.DAY


def _midnight_after(at: int) -> int:
    return _midnight_before(at + clock.DAY - 1)


def _holds(window: Window, day: date) -> bool:
    return window.start <= clock.day_start(day, UTC) < window.end


def _read(gatherer: Gatherer, window: Window, settings: Settings) -> tuple[Activity, bool]:
    """With each directory's repository, which may not be there to ask later; and whether the manual file was whole."""
    request = Request(
        start=window.start, end=window.end, prompts=settings.include_prompts, timezone=settings.timezone
    )
    live, entries, root = gatherer.activity(request), gatherer.entries(), gatherer.repositories.root
    sessions = [_resolved(session, gatherer.repositories) for session in live.sessions]
    live.sessions = [
        _only_turns(session) if settings.sources.excludes(session) else session for session in sessions
    ]
    live.commands = [replace(command, repository=root(command.cwd)) for command in live.commands]
    if entries is None or not gatherer.readings["manual"].complete:
        return live, False
    live.entries = [replace(e, project=root(e.project)) if paths.is_path(e.project) else e for e in entries]
    return live, True


def _resolved(session: Session, repositories: Repositories) -> Session:
    return replace(
        session,
        repository=repositories.of(session),
        in_repository=repositories.starts_in_one(session),
        repositories=repositories.of_moves(session),
    )


def _only_turns(session: Session) -> Session:
    """What tells an excluded originator's commits from the user's."""
    return Session(
        session.source,
        session.id,
        cwd=session.cwd,
        repository=session.repository,
        repositories=session.repositories,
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
            if _holds(window, day):
                days[day].sessions.append(piece)
    for commit in activity.commits:
        days[clock.local_date(commit.at, UTC)].commits.append(commit)
    for command in activity.commands:
        days[clock.local_date(command.at, UTC)].commands.append(command)
    for entry in activity.entries:
        for day, _, _ in clock.Calendar(UTC).cut(max(window.start, entry.start), min(window.end, entry.end)):
            days[day].entries.append(entry)
    return days


def _merge(new: Activity, stored: Activity, has_manual_file: bool) -> Activity:
    # A repository that has since been deleted can no longer be resolved; the first answer stands.
    resolved = {session.key: session for session in stored.sessions}
    # Each new session is joined with itself too, which puts it in the order that a second save would.
    sessions = merge_sessions(new.sessions + stored.sessions + new.sessions)
    for session in sessions:
        if first := resolved.get(session.key):
            if first.repository not in ("", session.repository):
                session.repository, session.in_repository = first.repository, first.in_repository
            session.repositories = session.repositories | first.repositories
    return Activity(
        sessions=sessions,
        commits=merge_commits(new.commits, stored.commits),
        commands=merge_commands(stored.commands, new.commands),
        entries=new.entries if has_manual_file else stored.entries,
    )
