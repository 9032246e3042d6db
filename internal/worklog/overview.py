"""What each source can see: the answer of `worklog sources`."""

from collections import Counter
from dataclasses import dataclass

from worklog import ranges, sources
from worklog.events import events
from worklog.model import Notice
from worklog.settings import Settings
from worklog.timeline.build import Timeline
from worklog.timeline.live import Census, is_excluded

_REMEDIES = {
    "ledger_file_skipped": "Restore the file from a backup, or move it away and run `worklog ledger save`.",
    "ledger_dir_missing": "",
    "ledger_entries_overlap": "Correct the manual file on that machine, and save there.",
    "git_dir_missing": "Correct sources.git.roots.",
    "shell_dir_missing": "List your history files in sources.shell.files.",
    "manual_file_missing": "Create it with the header date,start,end,project, or correct sources.manual.path.",
    "manual_file_skipped": "Save it again as CSV.",
    "dir_missing": "If you use it, set sources.{block}.home.",
    "index_unreadable": "Sessions still count; --prompts titles them by their first prompt.",
    "malformed_lines": "The file is damaged, and its other lines still count. Restore it from a backup if you can.",
    "file_skipped": "Check the file's permissions, or restore it from a backup.",
    "line_skipped": "The rest of the file still counts.",
    "format_unknown": "Update worklog: the agent's format has changed.",
    "program_missing": "Install git, or set sources.git.enabled = false.",
    "repo_slow": "Run `git commit-graph write --reachable` there.",
    "repo_skipped": "Run `git status` there to see what git needs.",
    "author_unknown": "Set user.email in git, or sources.git.authors.",
}


@dataclass(frozen=True, slots=True)
class SourceState:
    name: str
    enabled: bool
    places: list[str]
    files: int
    count: int  # sessions, commits, commands or entries
    originators: dict[str, int]
    excluded: dict[str, int]
    notices: list[Notice]


def remedy(found: Notice) -> str:
    """Empty where the message has one already."""
    block = found.source.replace("-", "_")
    text = _REMEDIES.get(found.code, _REMEDIES.get(found.code.removeprefix(block + "_"), ""))
    return text.format(block=block)


def expiry_notices(settings: Settings, when: ranges.Range, names: frozenset[str]) -> list[Notice]:
    """While nothing keeps them, when Claude Code's oldest transcript goes."""
    if settings.ledger.enabled or "claude-code" not in names or not settings.sources.claude_code.enabled:
        return []
    from worklog.sources.claude_code import retention

    return retention.expiring(sources.agent("claude-code", settings), when.tz)


def overview(timeline: Timeline, names: frozenset[str]) -> list[SourceState]:
    settings, mask, (start, end) = timeline.settings, timeline.mask, ranges.bounds(timeline.range)
    found = list({(event.source, event.ref): event for event in events(timeline)}.values())
    notices = timeline.notices + expiry_notices(settings, timeline.range, names)
    excluded = [session for session, _ in timeline.all_sessions if is_excluded(session, settings)]
    states = []
    for name in (name for name in sources.NAMES if name in names):
        census = _ledger(settings) if name == "ledger" else timeline.census.get(name, Census())
        own = [event for event in found if event.source == name]
        originators = Counter(
            event.meta.get("originator", "") for event in own if event.kind == "agent_session"
        )
        active = (s for s in excluded if s.source == name and any(start <= at < end for at in s.times()))
        states.append(
            SourceState(
                name,
                sources.enabled(name, settings),
                [mask.line(place) for place in census.places],
                census.files,
                len(own),
                dict(originators.most_common()),
                dict(Counter(mask.line(session.originator) for session in active)),
                [notice for notice in notices if notice.source == name],
            )
        )
    return states


def _ledger(settings: Settings) -> Census:
    if not settings.ledger.enabled:
        return Census()
    from worklog.ledger.store import Ledger

    ledger = Ledger(settings, [])
    return Census([str(ledger.root)], sum(len(ledger.days(machine)) for machine in ledger.machines()))
