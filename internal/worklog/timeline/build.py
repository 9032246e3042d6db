"""The timeline: all that happened in and around a range, each thing once and with its project."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from worklog import clock, ranges, sources
from worklog.masking import Masker
from worklog.model import Activity, Command, Commit, ManualEntry, Notice, Project, Session
from worklog.ranges import Range
from worklog.reading.request import Depth, Request
from worklog.settings.schema import Settings, masker
from worklog.sources.batches import Work
from worklog.timeline import clients
from worklog.timeline.commits import NEAR, place_commits
from worklog.timeline.live import Census, Live, is_excluded
from worklog.timeline.manual import assign_entries
from worklog.timeline.projects import Projects
from worklog.timeline.remembered import Remembered
from worklog.timeline.view import View

LONGEST_GAP = 90 * clock.MINUTE  # that `timesheet --gaps` lists


class Selection(NamedTuple):
    sources: Sequence[str] = ()
    projects: Sequence[str] = ()
    clients: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Timeline:
    range: Range
    settings: Settings
    sessions: list[tuple[Session, Project]]
    all_sessions: list[tuple[Session, Project]]  # also those that settings or `--source` leave out
    commits: list[tuple[Commit, Project]]
    commands: list[tuple[Command, Project]]
    entries: list[tuple[ManualEntry, Project | None]]  # None removes time
    notices: list[Notice]
    census: dict[str, Census]
    view: View
    mask: Masker


def build(when: Range, settings: Settings, selection: Selection, work: Work) -> Timeline:
    chosen = sources.chosen(selection.sources)
    reads = frozenset(name for name in chosen if sources.enabled(name, settings))
    # Asking for the ledger by name means all that it holds.
    shown = frozenset(sources.NAMES) if chosen == {"ledger"} else chosen
    live, calendar = Live(settings, work, masker(settings)), clock.Calendar(when.tz)

    entries = live.entries() if "manual" in reads else None
    start, end = _window(when, settings, entries or [], calendar)
    remembered = Remembered(settings, start, end, live.notices)
    wants_entries = "manual" in shown and settings.sources.manual.enabled
    entries = remembered.entries(entries) if wants_entries else []
    clients.require_known(selection.clients, settings, entries)
    request = Request(
        Depth.ACTIVITY, start, end, ranges.bounds(when), settings.include_prompts, settings.timezone
    )
    # Commits are found and judged through sessions, so all agents are read whenever commits are.
    sessions = remembered.sessions(
        live.sessions(frozenset(sources.AGENTS) if "git" in reads else reads, request)
    )
    found = Activity(
        sessions=[session for session in sessions if not is_excluded(session, settings)],
        commands=live.commands(start, end) if "shell" in reads else [],
        entries=[entry for entry in entries if entry.start < end and entry.end > start],
    )
    found.commits = live.commits(found.sessions, start, end) if "git" in reads else []
    remembered.add_to(found, shown)
    if "claude-code" in reads:
        live.notices += _expired(when, settings, remembered.claude_coverage)

    projects = Projects(settings, live.repositories, live.mask)
    everyone = projects.of_sessions(sessions)
    included = [pair for pair in everyone if not is_excluded(pair[0], settings)]
    placed = [pair for pair in included if pair[0].source in shown or pair[0].source not in sources.AGENTS]
    commits = place_commits(found.commits, included, projects, calendar)
    commands = [(command, projects.of(command.cwd, saved=command.repository)) for command in found.commands]
    instants = [(c.at, project) for c, project in commits] + [(c.at, project) for c, project in commands]
    assigned = (
        assign_entries(found.entries, placed, instants, projects, when, live.notices) if found.entries else []
    )
    view = View(projects, selection.projects, selection.clients)
    notices = [view.public(entry, live.mask) for entry in live.notices if entry.source in (*shown, "ledger")]
    notices = list(dict.fromkeys(notices + clients.misspelt(settings, found.entries, when)))
    return Timeline(
        when, settings, placed, everyone, commits, commands, assigned, notices, live.census, view, live.mask
    )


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


def _expired(when: Range, settings: Settings, saved: list[tuple[int, int]]) -> list[Notice]:
    from worklog.sources.claude_code import retention

    return retention.expired(sources.agent("claude-code", settings), *ranges.bounds(when), when.tz, saved)
