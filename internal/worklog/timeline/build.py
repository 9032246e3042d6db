"""The timeline: all that happened in and around a range, each thing once and with its project."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from worklog import clock, ranges, sources
from worklog.errors import UsageError, nearest
from worklog.masking import Masker
from worklog.model import Activity, Command, Commit, ManualEntry, Notice, Project, Session, notice
from worklog.ranges import Range
from worklog.reading.request import Request
from worklog.settings.schema import Settings, client_names, is_misspelt_client, masker
from worklog.sources.batches import Work
from worklog.timeline import paths
from worklog.timeline.live import Census, Live
from worklog.timeline.manual import assign_entries
from worklog.timeline.merging import merge_commands, merge_commits, merge_sessions
from worklog.timeline.projects import Projects, View

LONGEST_GAP = 90 * clock.MINUTE  # that `timesheet --gaps` lists
NEAR = clock.HOUR  # how close a commit must be to a session, or to a prompt


class Selection(NamedTuple):
    sources: Sequence[str] = ()
    projects: Sequence[str] = ()
    clients: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Timeline:
    range: Range
    settings: Settings
    sessions: list[tuple[Session, Project]]
    commits: list[tuple[Commit, Project]]
    commands: list[tuple[Command, Project]]
    entries: list[tuple[ManualEntry, Project | None]]  # None removes time
    notices: list[Notice]
    census: dict[str, Census]
    view: View
    mask: Masker


def build(
    when: Range, settings: Settings, selection: Selection, work: Work, count_excluded: bool = False
) -> Timeline:
    chosen = sources.chosen(selection.sources)
    live = Live(settings, work, masker(settings))
    reads = {name for name in chosen if sources.enabled(name, settings)}
    entries = live.entries() if "manual" in reads else None
    calendar = clock.Calendar(when.tz)
    start, end = _window(when, settings, entries or [], calendar)
    stored = _stored(settings, start, end, live.notices) if settings.ledger.enabled else []
    # Asking for the ledger by name means all that it holds.
    shown = frozenset(sources.NAMES) if chosen == {"ledger"} else chosen
    if entries is None and "manual" in shown and settings.sources.manual.enabled:
        entries = _first_to_claim([entry for machine in stored for entry in machine.entries])
    check_clients(selection.clients, settings, entries or [])

    cuts = ranges.bounds(when)
    request = Request(
        start=start, end=end, cuts=cuts, prompts=settings.include_prompts, timezone=settings.timezone
    )
    # Commits are found through sessions, so those are read even when only commits are wanted.
    sessions = live.sessions(frozenset(sources.AGENTS) if "git" in reads else chosen, request, count_excluded)
    if stored:
        sessions = merge_sessions(
            sessions + [s for machine in stored for s in machine.sessions if _wanted(s, settings)]
        )
    commits = live.commits(sessions, start, end) if "git" in reads else []
    commands = live.commands(start, end) if "shell" in reads else []
    for machine in stored:
        if "git" in shown and settings.sources.git.enabled:
            commits = merge_commits(commits, machine.commits)
        if "shell" in shown and settings.sources.shell.enabled:
            from worklog.sources.shell.history import wanted

            commands = merge_commands(
                commands, [c for c in machine.commands if wanted(c, settings.sources.shell)]
            )
    if "claude-code" in reads:
        live.notices += _expired(when, settings)

    projects, root = Projects(settings, live.repositories, live.mask), live.repositories.root
    projects.learn(root(session.cwd, session.remote, session.repository) for session in sessions)
    placed = [(s, projects.of(s.cwd, s.remote, s.repository)) for s in sessions if s.source in shown]
    placed_commits = _listed(commits, sessions, projects, calendar)
    placed_commands = [(command, projects.of(command.cwd, saved=command.repository)) for command in commands]
    nearby = [entry for entry in entries or [] if entry.start < end and entry.end > start]
    dated = [(c.at, project) for c, project in placed_commits] + [
        (c.at, project) for c, project in placed_commands
    ]
    placed_entries = assign_entries(nearby, placed, dated, projects, when, live.notices) if nearby else []
    view = View(projects, selection.projects, selection.clients)
    notices = [view.public(found, live.mask) for found in live.notices if found.source in (*shown, "ledger")]
    notices += _misspelt_clients(settings, nearby, when)
    return Timeline(
        when, settings, placed, placed_commits, placed_commands, placed_entries,
        list(dict.fromkeys(notices)), live.census, view, live.mask,
    )  # fmt: skip


def _window(
    when: Range, settings: Settings, entries: list[ManualEntry], calendar: clock.Calendar
) -> tuple[int, int]:
    """The range's whole days, and as much around them as can change their hours."""
    start, end = ranges.bounds(when)
    # An entry that runs past midnight takes its project from the day it began.
    start = min([start, *(entry.start for entry in entries if entry.start < start < entry.end)])
    time = settings.time
    margin = (
        clock.length(time.max_turn) + max(clock.length(time.idle_gap), LONGEST_GAP) + NEAR + 2 * clock.MINUTE
    )
    margin += clock.length(time.effective_padding)
    return max(0, calendar.day_of(start)[1] - margin), min(clock.LATEST, calendar.day_of(end - 1)[2] + margin)


def _stored(settings: Settings, start: int, end: int, notices: list[Notice]) -> list[Activity]:
    from worklog.ledger.store import Ledger

    return Ledger(settings, notices).load(start, end)


def _wanted(session: Session, settings: Settings) -> bool:
    block = settings.sources.agent(session.source)
    hidden = session.source == "codex" and session.archived and not settings.sources.codex.include_archived
    return block.enabled and session.originator not in block.exclude_originators and not hidden


def _first_to_claim(entries: list[ManualEntry]) -> list[ManualEntry]:
    """Several machines may have saved the same entry."""
    kept: list[ManualEntry] = []
    for entry in sorted(entries, key=lambda entry: entry.start):
        if not kept or entry.start >= kept[-1].end:
            kept.append(entry)
    return kept


def check_clients(wanted: Sequence[str], settings: Settings, entries: list[ManualEntry]) -> None:
    known = {entry.client.casefold(): entry.client for entry in entries if entry.client} | client_names(
        settings
    )
    for name in wanted:
        if name.casefold() not in known:
            remedy = (
                nearest(name, known.values()) if known else "Name it in a [[projects]] rule of the settings."
            )
            raise UsageError(f"unknown client '{name}'. {remedy}")


def _misspelt_clients(settings: Settings, entries: list[ManualEntry], when: Range) -> list[Notice]:
    """Such hours would miss their rate and `--client`. No name is given, as the output may be another client's."""
    start, end = ranges.bounds(when)
    used = [(f"[[projects]] rule {number}", rule.client) for number, rule in enumerate(settings.projects, 1)]
    used += [
        (f"the manual entry of {clock.moment(entry.start, when.tz):%Y-%m-%d %H:%M}", entry.client)
        for entry in entries
        if entry.start < end and entry.end > start
    ]
    remedy = "is spelled almost like one under [clients]. Correct it, or give it a block of its own."
    return [
        notice("settings", "client_unclear", f"the client of {where} {remedy}")
        for where, name in used
        if is_misspelt_client(name, settings)
    ]


def _expired(when: Range, settings: Settings) -> list[Notice]:
    from worklog.sources.claude_code import retention

    saved: list[tuple[int, int]] = []
    if settings.ledger.enabled:
        from worklog.ledger.store import Ledger

        saved = Ledger(settings, []).coverage("claude-code")
    return retention.expired(sources.agent("claude-code", settings), *ranges.bounds(when), when.tz, saved)


def _listed(
    commits: list[Commit], sessions: list[Session], projects: Projects, calendar: clock.Calendar
) -> list[tuple[Commit, Project]]:
    """Those under a root, or whose repository had a session on the same day or within an hour."""
    activity: dict[str, list[int]] = {}
    for session in sessions if commits else ():
        root = projects.repositories.root(session.cwd, session.remote, session.repository)
        activity.setdefault(paths.identity(root), []).extend(session.times())
    for times in activity.values():
        times.sort()
    listed: dict[str, tuple[int, Commit]] = {}
    for commit in sorted(commits, key=lambda commit: commit.repository):
        _, midnight, next_midnight = calendar.day_of(commit.at)
        times = activity.get(paths.identity(commit.repository), [])
        index = bisect_left(times, commit.at)
        around = times[max(0, index - 1) : index + 1]
        distances = [
            abs(at - commit.at)
            for at in around
            if abs(at - commit.at) <= NEAR or midnight <= at < next_midnight
        ]
        distance = min(distances, default=clock.LATEST)
        # Two clones hold the same commit; it belongs to the one that was worked in at the time.
        if (distances or commit.under_root) and distance < listed.get(commit.hash, (clock.LATEST + 1,))[0]:
            listed[commit.hash] = distance, commit
    return [
        (commit, projects.of(commit.repository, saved=commit.repository)) for _, commit in listed.values()
    ]
