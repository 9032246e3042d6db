"""Words the doubts about a range's hours as notices, which name only what the gate shows."""

from collections import Counter
from datetime import date

from worklog.compute import doubts as raw
from worklog.compute.hours import Hours
from worklog.core import clock, paths, ranges
from worklog.core.notices import Notice, notice
from worklog.core.stretches import Stretches
from worklog.model.project import Project
from worklog.model.timeline import Timeline
from worklog.publish.gate import Gate

_DAYS_NAMED = 10


def doubtful(timeline: Timeline, hours: Hours, gate: Gate) -> list[Notice]:
    """One for each session, with its days in the range."""
    local_days, bounds = ranges.local_days(timeline.range), ranges.bounds(timeline.range)
    signs: dict[str, tuple[str, set[date]]] = {}
    doubts = raw.doubts(hours)
    shown = (
        Stretches((c.start, c.end) for c in hours.claims if gate.shows(c.project))
        if doubts
        else Stretches(())
    )
    for doubt in doubts:
        if gate.shows(doubt.project):
            subject = (
                f"{doubt.session[0]} session {doubt.session[1]}" if doubt.session else doubt.project.name
            )
        elif shown.meets(doubt.start, doubt.end):
            subject = "a hidden project, which takes a share of the time,"
        else:
            continue
        if doubt.beat:
            beat = clock.duration_text(round(doubt.beat / 60) * 60 or doubt.beat)
            sign = f"a prompt every {beat}, {raw.DOZEN} times or more"
        else:
            sign = f"an unbroken block of over {clock.duration_text(raw.LONGEST_BLOCK)}"
        if days := {day for day, _, _ in local_days.cut_seconds(doubt.start, doubt.end + 1, bounds)}:
            signs.setdefault(subject, (sign, set()))[1].update(days)
    remedy = "If a scheduler drove it, remove that time with a manual entry for the project `-`; if you did, enter it."
    return [
        notice("hours", "doubtful", f"on {named_days(days)}, {subject} has {sign}. {remedy}")
        for subject, (sign, days) in signs.items()
    ]


def chats(timeline: Timeline, gate: Gate) -> list[Notice]:
    """A hint, as nothing in such a session's file says who was writing."""
    shown = (placed for placed in timeline.sessions if gate.shows(placed.project))
    hints = []
    for originator in sorted(
        {placed.session.originator for placed in shown if raw.looks_like_chat(placed, timeline)}
    ):
        setting = f'["{originator}"]' if originator else "true"
        message = (
            f"A headless session looks like a chat. If it was yours, set time.count_headless = {setting}."
        )
        hints.append(notice("hours", "headless_chat", message, "info"))
    return hints


def uncounted(timeline: Timeline, hours: Hours, gate: Gate) -> list[Notice]:
    commits = Counter(
        day.day
        for day in raw.uncounted(timeline, hours)
        for touch in day.commits
        if gate.shows(touch.project)
    )
    if not commits:
        return []
    what = "1 commit" if commits.total() == 1 else f"{commits.total()} commits"
    message = (
        f"{what} by hand on {named_days(set(commits))} earned no time. Set time.count_commits = true, or claim the time "
        "with the rows of `--gaps`; false silences this."
    )
    return [notice("hours", "uncounted", message)]


def folders_gone(timeline: Timeline, hours: Hours, gate: Gate) -> list[Notice]:
    """Also for a client that they may be missing from, though then without the folder's name."""
    days: dict[Project, set[date]] = {}
    for span in hours.spans:
        if span.project in timeline.vanished and not span.manual:
            days.setdefault(span.project, set()).add(span.day)
    notices = []
    for project, own in days.items():
        owners = timeline.vanished[project]
        if gate.shows(project):
            where, remedy = f"{paths.short(project.path)}, which", "Give it a [[projects]] rule"
        elif any(map(gate.shows, owners)) or (not owners and gate.filter.clients):
            where, remedy = (
                "a folder that",
                "Run this without the filter to see it, and give it a [[projects]] rule",
            )
        else:
            continue
        message = (
            f"hours of {named_days(own)} have no client: they were spent in {where} is gone "
            f"and may have been a client's worktree. {remedy}."
        )
        notices.append(notice("projects", "folder_gone", message))
    return notices


def named_days(days: set[date]) -> str:
    named = ", ".join(map(str, sorted(days)[:_DAYS_NAMED]))
    return named + (f" and {len(days) - _DAYS_NAMED} more days" if len(days) > _DAYS_NAMED else "")
