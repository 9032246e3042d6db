"""What a report says, before it is laid out as text, Markdown or HTML."""

import re
from collections import Counter
from collections.abc import Sized
from datetime import tzinfo
from typing import NamedTuple

from worklog.clock import SECOND
from worklog.render import words
from worklog.results.descriptions import hint
from worklog.results.events import CommandEvent, CommitEvent, SessionEvent
from worklog.results.report import Day, Project, ProjectDay, Report, Work

_FILES_LISTED = 6


class Row(NamedTuple):
    time: str
    title: str
    details: list[str]  # most telling first
    commit: str = ""
    files: str = ""


class Section(NamedTuple):
    day: ProjectDay
    duration: str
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
    worked_on = [own for own in day.projects if own.was_worked_on]
    minutes = words.minutes_that_add_up([own.seconds for own in worked_on])
    sections = [
        Section(own, words.in_minutes(share), _rows(own, zone))
        for own, share in zip(worked_on, minutes, strict=True)
    ]
    return Page(
        day, words.day_name(day.date), words.duration(day.seconds), sections=sections, notes=_notes(day, zone)
    )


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
        notes.append(f"Automation: {runs} in {', '.join(own.project.label for own in automated)}")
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
    if not isinstance(event, SessionEvent):
        return Row(time, event.title, [event.kind])
    title, branch, changed = event.title, event.branch, work.files
    if event.delegated:
        title = f"Subagent of session …{event.works_for[-8:]}" if event.works_for else "Internal thread"
    elif not event.is_named and (about := hint(work, project)):
        title = f"{title} ({about})"
        branch = "" if about == branch else branch
    counts = ((event.user_messages, "prompt"), (len(work.helpers), "subagent"), (len(changed), "file"))
    details = [event.source, *(words.count(number, noun) for number, noun in counts if number)]
    details += filter(None, ("recovered" if event.recovered else "", branch))
    return Row(time, title, details, files=_file_list(changed, event.directory))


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


def totals(report: Report) -> list[tuple[str, str, str]]:
    """Each project's label, client and duration over the whole range."""
    projects = report.totals()
    minutes = words.minutes_that_add_up([seconds for _, seconds in projects])
    return [
        (project.label, project.client, words.in_minutes(share))
        for (project, _), share in zip(projects, minutes, strict=True)
    ]


def caution(warnings: Sized, document: str = "report") -> str:
    return f"This {document} may be incomplete: {words.count(len(warnings), 'warning')}." if warnings else ""


def hints(report: Report) -> list[str]:
    events = (work.event for day in report.days for own in day.projects for work in own.work)
    unnamed = any(
        isinstance(event, SessionEvent) and not (event.is_named or event.delegated) for event in events
    )
    if not unnamed or report.include_prompts:
        return report.hints
    return [*report.hints, "Add --prompts to title unnamed sessions by their first prompt."]


def nothing(report: Report) -> tuple[str, list[tuple[str, str]], str]:
    """For an empty report: what was asked, where it looked, and what to do next."""
    asked = f"No activity for {words.range_name(report.range)}"
    if report.is_filtered:
        return (
            f"{asked} matches the filter.",
            [],
            "Run it without --project and --client to see what there is.",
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
