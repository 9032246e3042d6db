"""`ledger save`: adds what the sources hold now to what the ledger held before."""

from collections import defaultdict
from datetime import UTC, date
from typing import NamedTuple

from msgspec.structs import replace

from worklog import clock, files, ranges, sources
from worklog.errors import UsageError
from worklog.ledger.store import Ledger
from worklog.masking import Masker, printable
from worklog.model import Activity, Notice, Prompt, Session
from worklog.ranges import Range
from worklog.reading.request import Request
from worklog.settings.schema import Settings, masker
from worklog.sources.batches import Work
from worklog.timeline.live import Live, is_excluded
from worklog.timeline.merging import masked_commands, merge_commands, merge_commits, merge_sessions
from worklog.timeline.projects import is_path

_TEXTS = ("cwd", "repository", "title", "originator", "cli_version")
_IDS = ("id", "parent", "forked_from")  # never masked, as sessions are joined by them


class Saved(NamedTuple):
    folder: str
    days: int
    changed: int
    notices: list[Notice]


def save(when: Range, settings: Settings, work: Work) -> Saved:
    if not settings.ledger.enabled:
        raise UsageError("the ledger is off. Set `enabled = true` under [ledger] in the settings file.")
    live = Live(settings, work, masker(settings))
    ledger = Ledger(settings, live.notices)
    # Whole files are saved, with some hours to spare for the work that runs over the range's edges.
    start, end = ranges.bounds(when)
    start = max(0, (start - 3 * clock.HOUR) // clock.DAY * clock.DAY)
    end = min(clock.LATEST, -(-(end + 3 * clock.HOUR) // clock.DAY) * clock.DAY)
    with files.locked("ledger"):
        ledger.create()
        intact_since = _intact_since(settings)
        days, has_manual_file = _read(live, start, end)
        # A row that was deleted from the manual file must go from the ledger too.
        known = (day for day in ledger.days(ledger.machine) if start <= clock.day_start(day, UTC) < end)
        changed = 0
        for day in sorted({*days, *(known if has_manual_file else ())}):
            if (stored := ledger.read_day(ledger.machine, day)) is not None:
                changed += ledger.write_day(
                    day, _merge(days[day], _masked_again(stored, live.mask), has_manual_file)
                )
        faults = [n for n in live.notices if n.code in ("ledger_file_skipped", "claude_code_file_skipped")]
        if intact_since is not None and not faults:
            today = clock.now() // clock.DAY * clock.DAY
            ledger.cover(
                "claude-code", max(start, -(-intact_since // clock.DAY) * clock.DAY), min(end, today)
            )
    public = [replace(found, message=live.mask.line(found.message)) for found in dict.fromkeys(live.notices)]
    return Saved(str(ledger.root / ledger.machine), len(days), changed, public)


def _intact_since(settings: Settings) -> int | None:
    from worklog.sources.claude_code import retention

    return (
        retention.intact_since(sources.agent("claude-code", settings))
        if settings.sources.claude_code.enabled
        else None
    )


def _read(live: Live, start: int, end: int) -> tuple[dict[date, Activity], bool]:
    """The masked activity of each day in UTC, and whether the manual file was read whole."""
    settings, mask, root = live.settings, live.mask, live.repositories.root
    request = Request(start=start, end=end, prompts=settings.include_prompts, timezone=settings.timezone)
    sessions = live.sessions(frozenset(sources.AGENTS), request)
    days: dict[date, Activity] = defaultdict(Activity)
    for session in sessions:
        session.repository = root(session.cwd, session.remote)
        if is_excluded(session, settings):
            # Only what tells an agent's commits from the user's.
            kept = {name: getattr(session, name) for name in ("cwd", "repository", "originator", "turns")}
            session = Session(session.source, session.id, **kept)
        for day, piece in _by_day(_masked(session, mask)).items():
            if start <= clock.day_start(day, UTC) < end:
                days[day].sessions.append(piece)
    included = [session for session in sessions if not is_excluded(session, settings)]
    for commit in live.commits(included, start, end) if sources.enabled("git", settings) else ():
        days[_day(commit.at)].commits.append(replace(commit, repository=mask.line(commit.repository)))
    for command in live.commands(start, end) if sources.enabled("shell", settings) else ():
        place = {"cwd": mask.line(command.cwd), "repository": mask.line(root(command.cwd))}
        days[_day(command.at)].commands.append(replace(command, **place))
    entries = live.entries() if sources.enabled("manual", settings) else None
    if entries is None or any(found.source == "manual" for found in live.notices):
        return days, False
    for entry in entries:
        project = root(entry.project) if is_path(entry.project) else entry.project
        masked = replace(
            entry, project=mask.line(project), client=mask.line(entry.client), note=mask.line(entry.note)
        )
        for day, _, _ in clock.Calendar(UTC).cut(max(start, entry.start), min(end, entry.end)):
            days[day].entries.append(masked)
    return days, True


def _day(at: int) -> date:
    return clock.local_date(at, UTC)


def _masked(session: Session, mask: Masker) -> Session:
    masked = replace(session, **{name: mask.line(getattr(session, name)) for name in _TEXTS})
    masked = replace(masked, **{name: printable(getattr(session, name)) for name in _IDS})
    masked.prompts = [Prompt(p.at, p.until, mask.text(p.text), p.headless) for p in session.prompts]
    for name in ("files", "models", "branches"):
        setattr(masked, name, [(at, mask.line(text)) for at, text in getattr(session, name)])
    return masked


def _by_day(session: Session) -> dict[date, Session]:
    pieces: dict[date, Session] = {}

    def piece(day: date) -> Session:
        if day not in pieces:
            pieces[day] = replace(session, prompts=[], replies=[], tasks=[], turns=[], marks=[], files=[])
            start, end = clock.day_start(day, UTC), clock.day_end(day, UTC)
            pieces[day].models = _in_force(session.models, start, end)
            pieces[day].branches = _in_force(session.branches, start, end)
        return pieces[day]

    for prompt in session.prompts:
        piece(_day(prompt.at)).prompts.append(prompt)
    for name in ("replies", "tasks", "marks"):
        for at in getattr(session, name):
            getattr(piece(_day(at)), name).append(at)
    for change in session.files:
        piece(_day(change[0])).files.append(change)
    for start, end in session.turns:
        for day, _, _ in clock.Calendar(UTC).cut(start, end + 1):
            piece(day).turns.append((start, end))
    return pieces


def _in_force(labels: list[tuple[int, str]], start: int, end: int) -> list[tuple[int, str]]:
    carried = [(start, name) for at, name in labels if at < start][-1:]
    return carried + [(at, name) for at, name in labels if start <= at < end]


def _masked_again(stored: Activity, mask: Masker) -> Activity:
    """The user may have added a pattern since."""
    return Activity(
        [_masked(session, mask) for session in stored.sessions],
        [replace(commit, subject=mask.line(commit.subject)) for commit in stored.commits],
        masked_commands(stored.commands, mask),
        stored.entries,
    )


def _merge(new: Activity, stored: Activity, has_manual_file: bool) -> Activity:
    # A repository that has since been deleted can no longer be resolved; the first answer stands.
    resolved = {(session.source, session.id): session.repository for session in stored.sessions}
    # Each new session is joined with itself too, which puts it in the order that a second save would.
    sessions = merge_sessions(new.sessions + stored.sessions + new.sessions)
    for session in sessions:
        session.repository = resolved.get((session.source, session.id)) or session.repository
    return Activity(
        sessions,
        merge_commits(new.commits, stored.commits),
        merge_commands(stored.commands, new.commands),
        new.entries if has_manual_file else stored.entries,
    )
