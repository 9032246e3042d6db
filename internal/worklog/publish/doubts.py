"""Turns the doubts about a range's hours into notices.

They name only projects that the run's filter (the `gate`) shows, but are not masked yet: pass them through
`Gate.notices`.
"""

from collections.abc import Callable
from datetime import date

from worklog.compute import doubts as raw
from worklog.compute.gaps import unclaimed
from worklog.compute.hours import Hours
from worklog.core import clock, paths, ranges
from worklog.core.ids import Key
from worklog.core.notices import Notice, notice
from worklog.core.stretches import Stretches
from worklog.model.project import Project
from worklog.model.timeline import Timeline
from worklog.model.touch import DOZEN
from worklog.publish.gate import Gate

_DAYS_NAMED = 10
_IF_COUNTED = (
    "If a scheduler drove it, remove that time with a manual entry for the project `-`; if you did, enter it."
)
_IF_WITHHELD = (
    "Only the first earned time, and `worklog edit` proposes the rest. Claim those rows if the work was yours; "
    "if it was a scheduler's, claim them for the project `-`."
)

# Tells whether a project's day is past all doubt, as when it was billed.
IsSettled = Callable[[Project, date], bool]


def never_settled(project: Project, day: date) -> bool:
    return False


def doubtful_hours(
    timeline: Timeline, hours: Hours, gate: Gate, is_settled: IsSettled = never_settled
) -> list[Notice]:
    """Warn of time that looks like a scheduler's: once for each session and remedy, with its days in the range.

    Such time in a hidden project is warned of too, without its name, if it counts and so takes a share from a shown
    one. That in a private project is left to the user's own reports.
    """
    local_days, bounds = ranges.local_days(timeline.range), ranges.bounds(timeline.range)
    if not (doubts := raw.doubts(hours)):
        return []
    shown_time = Stretches((claim.start, claim.end) for claim in hours.claims if gate.shows(claim.project))
    by_subject: dict[tuple[str, bool], tuple[str, set[date]]] = {}  # the first sign, and the days of all
    for doubt in doubts:
        is_withheld = bool(doubt.on_beat and doubt.on_beat.is_withheld)
        if gate.shows(doubt.project):
            subject = (
                f"{doubt.session[0]} session {doubt.session[1]}" if doubt.session else doubt.project.name
            )
        elif is_withheld or (gate.filter.hides_private and doubt.project.private):
            continue
        elif shown_time.meets(doubt.start, doubt.end):
            subject = "a hidden project, which takes a share of the time,"
        else:
            continue
        pieces = local_days.cut_seconds(doubt.start, doubt.end + 1, bounds)
        if days := {day for day, _, _ in pieces if not is_settled(doubt.project, day)}:
            _, subject_days = by_subject.setdefault((subject, is_withheld), (_sign(doubt), set()))
            subject_days.update(days)
    return [
        notice(
            "hours",
            "doubtful",
            f"on {named_days(days)}, {subject} has {sign}. {_IF_WITHHELD if is_withheld else _IF_COUNTED}",
        )
        for (subject, is_withheld), (sign, days) in by_subject.items()
    ]


def _sign(doubt: raw.Doubt) -> str:
    """Say what makes the time doubtful: prompts or commits at a fixed interval, or unbroken work that is too long."""
    if not (touch := doubt.on_beat):
        return f"an unbroken block of over {clock.duration_text(raw.LONGEST_BLOCK)}"
    whole_minutes = round(touch.beat / 60) * 60
    return f"a {touch.kind} every {clock.duration_text(whole_minutes or touch.beat)}, {DOZEN} times or more"


def proposed_meetings(timeline: Timeline, hours: Hours, gate: Gate, is_settled: IsSettled) -> list[Notice]:
    """Warn of the meetings that a rule gives to a shown project but that do not count, once for each cause."""
    days_by_cause: dict[tuple[str, str], dict[Key, date]] = {}
    for day, proposal, project in unclaimed(timeline, hours):
        if gate.shows(project) and not is_settled(project, day):
            is_shared = len(proposal.projects) > 1
            cause = "more than one client fits" if is_shared else "you have not accepted"
            command = "`timesheet --gaps`" + (" without a filter" if is_shared else "")
            days_by_cause.setdefault((cause, command), {})[proposal.record.key] = day
    notices = []
    for (cause, command), days in days_by_cause.items():
        meetings = "1 meeting" if len(days) == 1 else f"{len(days)} meetings"
        message = (
            f"{meetings} that {cause} earned no time, on {named_days(set(days.values()))}. "
            f"Claim what you attended with the rows of {command}."
        )
        notices.append(notice("hours", "meetings_proposed", message))
    return notices


def folders_gone(timeline: Timeline, hours: Hours, gate: Gate) -> list[Notice]:
    """Warn of hours that have no client because their folder is gone, though it may have been a client's worktree.

    If the filter hides the folder but shows a client who may be missing the hours, the warning names no folder.
    """
    days_by_project: dict[Project, set[date]] = {}
    for span in hours.spans:
        if span.project in timeline.vanished and not span.manual:
            days_by_project.setdefault(span.project, set()).add(span.day)
    notices = []
    for project, days in days_by_project.items():
        possible_owners = timeline.vanished[project]
        if gate.shows(project):
            where, remedy = f"{paths.short(project.path)}, which", "Give it a [[projects]] rule"
        elif any(map(gate.shows, possible_owners)) or (not possible_owners and gate.filter.clients):
            where = "a folder that"
            remedy = "Run this without the filter to see it, and give it a [[projects]] rule"
        else:
            continue
        message = (
            f"hours of {named_days(days)} have no client: they were spent in {where} is gone "
            f"and may have been a client's worktree. {remedy}."
        )
        notices.append(notice("projects", "folder_gone", message))
    return notices


def named_days(days: set[date]) -> str:
    """List the first few days for a message, and count the rest."""
    named = ", ".join(map(str, sorted(days)[:_DAYS_NAMED]))
    more = len(days) - _DAYS_NAMED
    return f"{named} and {more} more {'day' if more == 1 else 'days'}" if more > 0 else named
