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
from worklog.results.events import CommandEvent, CommitEvent, ManualEvent, SessionEvent
from worklog.results.report import NO_TICKET, NOT_BILLABLE, Cap, Day, Project, ProjectDay, Report, Work

_FILES_LISTED = 6
_OF_WHOLE_FIGURES = ("timesheet_cap_exceeded", "timesheet_changed")  # warnings that tell of nothing missing


class Row(NamedTuple):
    time: str
    title: str
    details: list[str]  # most telling first
    commit: str = ""
    files: str = ""


class Section(NamedTuple):
    day: ProjectDay
    duration: str
    tickets: list[str]  # each with its time
    rows: list[Row]


class Page(NamedTuple):
    day: Day
    name: str
    duration: str
    sections: list[Section]
    notes: list[str]


def pages(report: Report) -> list[Page]:
    return [_page(day, report.range.tz) for day in report.days]


def _page(day: Day, zone: tzinfo) -> Page:
    sections = [
        Section(own, words.in_minutes(total.minutes), tickets(total), _rows(own, zone))
        for own, total in zip(day.projects, totals.of_day(day), strict=True)
        if own.was_worked_on
    ]
    return Page(
        day, words.day_name(day.date), words.duration(day.seconds), sections=sections, notes=_notes(day, zone)
    )


def tickets(total: totals.Total) -> list[str]:
    """Each with its time; none if no time has one."""
    if [ticket for ticket, _ in total.tickets] == [NO_TICKET]:
        return []
    return [f"{ticket} {words.in_minutes(minutes)}" for ticket, minutes in total.tickets]


def whole_duration(projects: list[totals.Total]) -> str:
    return words.in_minutes(sum(total.minutes for total in projects))


def _rows(own: ProjectDay, zone: tzinfo) -> list[Row]:
    rows = [_row(work, own.project, zone) for work in own.work]
    if (commands := own.commands) and own.project.is_known:
        rows.append(Row(_times(commands[0].start, commands[-1].end, zone), _shell(commands), []))
    return rows or [
        Row(_times(own.spans[0].start * SECOND, own.spans[0].end * SECOND, zone), "Work carried over", [])
    ]


def _notes(day: Day, zone: tzinfo) -> list[str]:
    notes = []
    if automated := [own for own in day.projects if own.automated_runs]:
        runs = words.count(sum(own.automated_runs for own in automated), "run")
        notes.append(f"Automation: {runs} in {', '.join(own.project.full_label for own in automated)}")
    unlisted = (own for own in day.projects if not (own.project.is_known and own.was_worked_on))
    if commands := [command for own in unlisted for command in own.commands]:
        notes.append(_shell(commands))
    for removal in day.removals:
        why = f" ({removal.title})" if removal.is_named else ""
        notes.append(f"Not counted: {_times(removal.start, removal.end, zone)}{why}")
    return notes


def _times(start: int, end: int, zone: tzinfo) -> str:
    return "–".join(dict.fromkeys(words.time_of_day(at, zone) for at in (start, end)))


def _row(work: Work, project: Project, zone: tzinfo) -> Row:
    event = work.event
    time = _times(event.start, max(each.end for each in (event, *work.helpers)), zone)
    if isinstance(event, CommitEvent):
        return Row(time, event.title, [], commit=event.ref[:7])
    own = dict.fromkeys(strand.ticket for strand in work.strands)
    keys = [ticket for ticket in own if ticket and not words.mentions(event.title, ticket)]
    if not isinstance(event, SessionEvent):
        is_free = isinstance(event, ManualEvent) and not event.billable
        return Row(time, event.title, [*[NOT_BILLABLE] * is_free, *keys, event.kind])
    title, agent, branch, changed = event.title, event.source, _branch(event, work), work.files
    if event.delegated:
        title = (
            f"Subagent of session …{words.short_id(event.works_for)}"
            if event.works_for
            else "Internal thread"
        )
    elif not event.is_named:
        about = branch or work.file_names(project)
        title, agent, branch = f"{title} ({about})" if about else title, "", ""
    counts = ((event.user_messages, "prompt"), (len(work.helpers), "subagent"), (len(changed), "file"))
    details = [", ".join(keys), agent, "recovered" if event.recovered else ""]
    details += [*(words.count(number, noun) for number, noun in counts if number), branch]
    return Row(time, title, list(filter(None, details)), files=_file_list(changed, event.directory))


def _branch(event: SessionEvent, work: Work) -> str:
    """The one that it spent most time on, as far as it says anything that its ticket does not."""
    longest = max(work.strands, key=lambda strand: strand.seconds, default=None)
    if longest and longest.ticket:
        return longest.branch_words.replace(" ", "-")
    return branch_names.telling(longest.branch if longest else event.branch)


def _file_list(changed: list[str], directory: str) -> str:
    names = [path.removeprefix(directory + "/") for path in changed[:_FILES_LISTED]]
    return ", ".join(names) + (f" and {len(changed) - len(names)} more" if len(changed) > len(names) else "")


def _shell(commands: list[CommandEvent]) -> str:
    programs = Counter(_program(command.title) for command in commands)
    del programs[""]
    commonest = ", ".join(f"{program} {count}" for program, count in programs.most_common(4))
    return f"Shell: {words.count(len(commands), 'command')}" + (f" ({commonest})" if commonest else "")


def _program(command: str) -> str:
    name = next(
        (word for word in command.split() if "=" not in word and word not in ("sudo", "time", "env")), ""
    )
    name = name.rpartition("/")[2]
    return name if re.fullmatch(r"[\w.+-]{1,24}", name) else ""


def caution(warnings: list[Notice], document: str = "report") -> str:
    count = words.count(len(warnings), "warning")
    if any(warning.code not in _OF_WHOLE_FIGURES for warning in warnings):
        return f"This {document} may be incomplete: {count}."
    return f"This {document} has {count}." if warnings else ""


def cap_used(cap: Cap) -> str:
    month = words.month_name(cap.month)
    return f"{cap.client} has used {words.duration(cap.billed_seconds)} of its {clock.spelled(cap.seconds)} in {month}."


def hints(report: Report, summary: bool) -> list[str]:
    events = (work.event for day in report.days for own in day.projects for work in own.work)
    unnamed = any(
        isinstance(event, SessionEvent) and not (event.is_named or event.delegated) for event in events
    )
    said = list(report.hints)
    if unnamed and not (report.include_prompts or summary):
        said.append("Add --prompts to title unnamed sessions by their first prompt.")
    if _starts_on_an_empty_weekend(report):
        said.append("Yesterday was a day off. `--since last-workday` goes back to Friday.")
    return said


def _starts_on_an_empty_weekend(report: Report) -> bool:
    first, _ = ranges.dates(report.range)
    if clock.is_workday(first) or (report.today - first).days != 1:
        return False
    return not any(own.was_worked_on for day in report.days if day.date == first for own in day.projects)


def nothing(report: Report) -> tuple[str, list[tuple[str, str]], str]:
    """For an empty report: what was asked, where it looked, and what to do next."""
    asked = f"No activity for {words.range_name(report.range)}"
    if report.is_filtered:
        return (
            f"{asked} matches the filter.",
            [],
            "Run it without --project, --client and --ticket to see what there is.",
        )
    places = [
        (place.source, place.path + ("" if place.exists else " (not found)")) for place in report.searched
    ]
    if places and not any(place.exists for place in report.searched):
        advice = (
            "No agent's history was found. If yours is elsewhere, run `worklog config init` "
            "and set that agent's `home` in the file it writes."
        )
    else:
        advice = "Try a longer range, such as `--since 7d`; `worklog sources` shows what each source holds."
    return f"{asked}.", places, advice
