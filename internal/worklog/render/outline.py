"""What a report says, before it is laid out as text, Markdown or HTML."""

import re
from collections import Counter
from datetime import tzinfo
from typing import NamedTuple

from worklog.core import clock, ranges
from worklog.core.clock import SECOND
from worklog.core.notices import Notice
from worklog.model import branch_names
from worklog.render import totals, words
from worklog.results.descriptions import stand_in_words
from worklog.results.events import CommandEvent, CommitEvent, EditorEvent, Event, ManualEvent, SessionEvent
from worklog.results.report import (
    NO_TICKET,
    NOT_BILLABLE,
    Cap,
    Day,
    ProjectDay,
    Report,
    Work,
    edited_files,
)

_FILES_LISTED = 6
_CODES_WITH_NOTHING_MISSING = ("timesheet_cap_exceeded", "timesheet_changed")


class WorkLine(NamedTuple):
    """One line under a project: a session, a commit, a manual entry, or the day's editing or shell commands."""

    time: str
    title: str
    details: list[str]  # most telling first
    commit: str = ""
    files: str = ""


class ProjectOutline(NamedTuple):
    """One project's part of a day, in words."""

    project_day: ProjectDay
    duration: str
    tickets: list[str]  # each with its time
    lines: list[WorkLine]


class DayOutline(NamedTuple):
    """One day of the report, in words."""

    day: Day
    name: str
    duration: str
    uncounted: str  # follows the duration; "" if there is no such time
    projects: list[ProjectOutline]
    footnotes: list[str]


class EmptyReport(NamedTuple):
    """What is said in place of a report that has no days."""

    headline: str
    searched: list[tuple[str, str]]  # each source, with a path that it looked in
    advice: str


def day_outlines(report: Report) -> list[DayOutline]:
    return [_day_outline(day, report.range.tz) for day in report.days]


def _day_outline(day: Day, zone: tzinfo) -> DayOutline:
    projects = [
        ProjectOutline(
            project_day, words.in_minutes(total.minutes), ticket_times(total), _work_lines(project_day, zone)
        )
        for project_day, total in zip(day.projects, totals.day_totals(day), strict=True)
        if project_day.was_worked_on
    ]
    return DayOutline(
        day=day,
        name=words.day_name(day.date),
        duration=words.duration(day.seconds),
        uncounted=uncounted([day]),
        projects=projects,
        footnotes=_footnotes(day, zone),
    )


def has_totals(report: Report, summary: bool) -> bool:
    """Tell whether the report ends with totals. Those of a single day would only repeat it."""
    return bool(report.days) if summary else len(report.days) > 1


def ticket_times(total: totals.ProjectTotal) -> list[str]:
    """Return each ticket with its time, or nothing if none of the time has a ticket."""
    if [ticket for ticket, _ in total.tickets] == [NO_TICKET]:
        return []
    return [f"{ticket} {words.in_minutes(minutes)}" for ticket, minutes in total.tickets]


def whole_duration(projects: list[totals.ProjectTotal]) -> str:
    """Return the sum of the projects' rounded times, in words."""
    return words.in_minutes(sum(total.minutes for total in projects))


def uncounted_minutes(days: list[Day]) -> int:
    """Return the sum of the minutes that each day shows as not counted."""
    return sum(words.nearest_minutes(day.uncounted_seconds) for day in days)


def uncounted(days: list[Day]) -> str:
    """Return the words that follow a duration, as in ", and 1h 10m not counted"; "" if nothing is proposed."""
    minutes = uncounted_minutes(days)
    return f", and {words.in_minutes(minutes)} not counted" if minutes else ""


def _work_lines(project_day: ProjectDay, zone: tzinfo) -> list[WorkLine]:
    """List what was done in a project on a day. Time with no work of that day to show is "carried over"."""
    in_editor = [work for work in project_day.work if isinstance(work.event, EditorEvent)]
    lines = []
    for work in project_day.work:
        if not isinstance(work.event, EditorEvent):
            lines.append(_work_line(work, project_day, zone))
        elif work is in_editor[0]:
            lines.append(_editor_line(in_editor, zone))
    if (commands := project_day.commands) and project_day.project.is_known:
        time = _time_range(commands[0].start, commands[-1].end, zone)
        lines.append(WorkLine(time, _shell_summary(commands), []))
    if lines:
        return lines
    span = project_day.spans[0]
    return [WorkLine(_time_range(span.start * SECOND, span.end * SECOND, zone), "Work carried over", [])]


def _footnotes(day: Day, zone: tzinfo) -> list[str]:
    """Return the lines that end a day: automated runs, commands under no project, removals and keyboard time."""
    footnotes = []
    if automated := [project_day for project_day in day.projects if project_day.automated_runs]:
        runs = words.count(sum(project_day.automated_runs for project_day in automated), "run")
        labels = ", ".join(project_day.project.full_label for project_day in automated)
        footnotes.append(f"Automation: {runs} in {labels}")
    unlisted = (
        project_day
        for project_day in day.projects
        if not (project_day.project.is_known and project_day.was_worked_on)
    )
    if commands := [command for project_day in unlisted for command in project_day.commands]:
        footnotes.append(_shell_summary(commands))
    footnotes += (removal_text(removal, zone) for removal in day.removals)
    if day.at_keyboard_seconds:
        footnotes.append(f"At the keyboard: {words.duration(day.at_keyboard_seconds)}")
    return footnotes


def removal_text(removal: Event, zone: tzinfo) -> str:
    why = f" ({removal.title})" if removal.is_named else ""
    return f"Removed: {_time_range(removal.start, removal.end, zone)}{why}"


def _time_range(start: int, end: int, zone: tzinfo) -> str:
    """Return "09:00–10:30", or just one time if both fall in the same minute."""
    return "–".join(dict.fromkeys(words.time_of_day(at, zone) for at in (start, end)))


def _work_line(work: Work, project_day: ProjectDay, zone: tzinfo) -> WorkLine:
    """Describe one piece of work. Its details name only the tickets that its title does not."""
    event = work.event
    time = _time_range(event.start, max(member.end for member in (event, *work.helpers)), zone)
    if isinstance(event, CommitEvent):
        return WorkLine(time, event.title, [], commit=event.ref[:7])
    all_tickets = dict.fromkeys(strand.ticket for strand in work.strands)
    tickets = [ticket for ticket in all_tickets if ticket and not words.mentions(event.title, ticket)]
    if not isinstance(event, SessionEvent):
        marks = [NOT_BILLABLE] if isinstance(event, ManualEvent) and not event.billable else []
        return WorkLine(time, event.title, [*marks, *tickets, event.kind])
    title, agent, branch, changed = event.title, event.source, _branch(event, work), work.files
    if event.delegated:
        title = (
            f"Subagent of session …{words.short_id(event.works_for)}"
            if event.works_for
            else "Internal thread"
        )
    elif not event.is_named and (about := stand_in_words(work, project_day.work)):
        title, branch = about, ""
    elif not event.is_named:
        about = work.file_names(project_day.project)
        title = f"{title} ({about})" if about else title
        agent = ""  # the title has it
    counts = ((event.user_messages, "prompt"), (len(work.helpers), "subagent"), (len(changed), "file"))
    details = [", ".join(tickets), agent, "recovered" if event.recovered else ""]
    details += [*(words.count(number, noun) for number, noun in counts if number), branch]
    return WorkLine(time, title, list(filter(None, details)), files=_file_list(changed, event.directory))


def _editor_line(in_editor: list[Work], zone: tzinfo) -> WorkLine:
    """Sum up a project's day of work by hand in an editor."""
    events = [work.event for work in in_editor]
    time = _time_range(events[0].start, max(event.end for event in events), zone)
    tickets = dict.fromkeys(strand.ticket for work in in_editor for strand in work.strands if strand.ticket)
    saves = sum(event.kind == "save" for event in events)
    details = [", ".join(tickets), "editor", words.count(saves, "save") if saves else ""]
    return WorkLine(time, f"Edited {edited_files(in_editor) or 'by hand'}", list(filter(None, details)))


def _branch(event: SessionEvent, work: Work) -> str:
    """Return the branch that the session spent most time on, without what its ticket says already."""
    longest = max(work.strands, key=lambda strand: strand.seconds, default=None)
    if longest and longest.ticket:
        return longest.branch_words.replace(" ", "-")
    return branch_names.descriptive_name(longest.branch if longest else event.branch)


def _file_list(changed: list[str], directory: str) -> str:
    """Name the first few changed files, relative to the directory, and count the rest."""
    names = [path.removeprefix(directory + "/") for path in changed[:_FILES_LISTED]]
    return ", ".join(names) + (f" and {len(changed) - len(names)} more" if len(changed) > len(names) else "")


def _shell_summary(commands: list[CommandEvent]) -> str:
    """Count the commands, and name the programs that they ran most often."""
    programs = Counter(_program(command.title) for command in commands)
    del programs[""]
    commonest = ", ".join(f"{program} {count}" for program, count in programs.most_common(4))
    return f"Shell: {words.count(len(commands), 'command')}" + (f" ({commonest})" if commonest else "")


def _program(command: str) -> str:
    """Return the name of the program that a command runs, or "" if it does not look like one."""
    name = next(
        (word for word in command.split() if "=" not in word and word not in ("sudo", "time", "env")), ""
    )
    name = name.rpartition("/")[2]
    return name if re.fullmatch(r"[\w.+-]{1,24}", name) else ""


def caution(warnings: list[Notice], document: str = "report") -> str:
    """Return the sentence that tells the reader of the warnings, or "" if there are none."""
    count = words.count(len(warnings), "warning")
    if any(warning.code not in _CODES_WITH_NOTHING_MISSING for warning in warnings):
        return f"This {document} may be incomplete: {count}."
    return f"This {document} has {count}." if warnings else ""


def cap_used(cap: Cap) -> str:
    """Return the sentence that says how much of a client's monthly cap is used."""
    month = words.month_name(cap.month)
    used, most = words.duration(cap.billed_seconds), clock.duration_text(cap.seconds)
    return f"{cap.client} has used {used} of its {most} in {month}."


def hints(report: Report, summary: bool) -> list[str]:
    """Return advice for whoever ran the command, such as a flag that would show more."""
    events = (work.event for day in report.days for project_day in day.projects for work in project_day.work)
    unnamed = any(
        isinstance(event, SessionEvent) and not (event.is_named or event.delegated) for event in events
    )
    lines = ["`worklog edit` lets you claim time that was not counted."] if uncounted(report.days) else []
    if unnamed and not (report.include_prompts or summary):
        lines.append("Add --prompts to title unnamed sessions by their first prompt.")
    if _starts_on_an_empty_weekend(report):
        lines.append("Yesterday was a day off. `--since last-workday` goes back to Friday.")
    return lines


def _starts_on_an_empty_weekend(report: Report) -> bool:
    """Tell whether the range starts yesterday, and that was a day off with no work."""
    first, _ = ranges.dates(report.range)
    if clock.is_workday(first) or (report.today - first).days != 1:
        return False
    return not any(
        project_day.was_worked_on for day in report.days if day.date == first for project_day in day.projects
    )


def explain_empty(report: Report) -> EmptyReport:
    """Say, for a report with no days, what was asked, where worklog looked, and what to do next."""
    headline = f"No activity for {words.range_name(report.range)}"
    if report.is_filtered:
        return EmptyReport(
            f"{headline} matches the filter.",
            [],
            "Run it without --project, --client and --ticket to see what there is.",
        )
    searched = [
        (location.source, location.path + ("" if location.exists else " (not found)"))
        for location in report.searched
    ]
    if searched and not any(location.exists for location in report.searched):
        advice = (
            "No agent's history was found. If yours is elsewhere, run `worklog config init` "
            "and set that agent's `home` in the file it writes."
        )
    else:
        advice = "Try a longer range with `--since`, or run `worklog sources` to see what each source holds."
    return EmptyReport(f"{headline}.", searched, advice)
