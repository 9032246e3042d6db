"""What a report says, before it is laid out as text, Markdown or HTML."""

import os
import re
from collections import Counter
from datetime import tzinfo
from typing import NamedTuple

from worklog import files
from worklog.events import Event
from worklog.model import NO_PROJECT
from worklog.render import words
from worklog.report import Day, Folded, ProjectDay, Report

_FILES_LISTED = 6


class Row(NamedTuple):
    time: str
    title: str
    details: list[str]  # most telling first
    commit: str = ""
    files: str = ""


class Section(NamedTuple):
    entry: ProjectDay
    label: str
    duration: str
    rows: list[Row]


class Page(NamedTuple):
    day: Day
    name: str
    duration: str
    sections: list[Section]
    notes: list[str]


def pages(report: Report) -> list[Page]:
    return [_page(day, report) for day in report.days]


def _page(day: Day, report: Report) -> Page:
    zone = report.timeline.range.tz
    shown = [entry for entry in day.projects if entry.seconds or entry.work]
    minutes = words.minutes_that_add_up([entry.seconds for entry in shown])
    sections = []
    for entry, share in zip(shown, minutes, strict=True):
        rows = [_row(folded, zone) for folded in entry.work]
        if entry.commands and entry.project != NO_PROJECT:
            rows.append(
                Row(_times(entry.commands[0].start, entry.commands[-1].end, zone), _shell(entry.commands), [])
            )
        if not rows:
            span = next(
                span for span in report.hours.spans if (span.day, span.project) == (day.date, entry.project)
            )
            rows = [Row(_times(span.start * 1000, span.end * 1000, zone), "Work carried over", [])]
        sections.append(Section(entry, report.labels[entry.project], words.in_minutes(share), rows))
    notes = []
    if automated := [entry for entry in day.projects if entry.automation]:
        runs = words.count(sum(len(entry.automation) for entry in automated), "run")
        notes.append(
            f"Automation: {runs} in {', '.join(report.labels[entry.project] for entry in automated)}"
        )
    elsewhere = (
        entry for entry in day.projects if entry.project == NO_PROJECT or not (entry.seconds or entry.work)
    )
    if commands := [command for entry in elsewhere for command in entry.commands]:
        notes.append(_shell(commands))
    for removal in day.removals:
        why = f" ({removal.title})" if removal.is_named else ""
        notes.append(f"Not counted: {_times(removal.start, removal.end, zone)}{why}")
    return Page(day, words.day_name(day.date), words.duration(day.seconds), sections, notes)


def _times(start: int, end: int, zone: tzinfo) -> str:
    return "–".join(dict.fromkeys(words.time_of_day(at, zone) for at in (start, end)))


def _row(folded: Folded, zone: tzinfo) -> Row:
    event = folded.event
    end = max(entry.end for entry in (event, *folded.helpers))
    time = _times(event.start, end, zone)
    if event.kind == "commit":
        return Row(time, event.title, [], commit=event.ref[:7])
    if event.kind == "manual":
        return Row(time, event.title, ["manual"])
    title, branch, changed = event.title, event.meta.get("branch", ""), folded.files
    if event.delegated:
        title = f"Subagent of session …{event.top[-8:]}" if event.top != event.ref else "Internal thread"
    elif not event.is_named and (hint := folded.hint()):
        title, branch = f"{title} ({hint})", "" if hint == branch else branch
    counts = (
        (event.meta["user_messages"], "prompt"),
        (len(folded.helpers), "subagent"),
        (len(changed), "file"),
    )
    details = [event.source, *(words.count(number, noun) for number, noun in counts if number)]
    return Row(
        time, title, details + ([branch] if branch else []), files=_file_list(changed, event.directory)
    )


def _file_list(changed: list[str], directory: str) -> str:
    names = [path.removeprefix(directory + "/") for path in changed[:_FILES_LISTED]]
    return ", ".join(names) + (f" and {len(changed) - len(names)} more" if len(changed) > len(names) else "")


def _shell(commands: list[Event]) -> str:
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
    found = report.totals()
    minutes = words.minutes_that_add_up([seconds for _, seconds in found])
    return [
        (report.labels[project], project.client, words.in_minutes(share))
        for (project, _), share in zip(found, minutes, strict=True)
    ]


def caution(report: Report) -> str:
    if not report.warnings:
        return ""
    return f"This report may be incomplete: {words.count(len(report.warnings), 'warning')}."


def prompts_hint(report: Report) -> str:
    unnamed = any(
        folded.event.kind == "agent_session" and not (folded.event.is_named or folded.event.delegated)
        for day in report.days
        for entry in day.projects
        for folded in entry.work
    )
    if not unnamed or report.timeline.settings.include_prompts:
        return ""
    return "Add --prompts to title unnamed sessions by their first prompt."


def nothing(report: Report) -> tuple[str, list[tuple[str, str]], str]:
    """For an empty report: what was asked, where it looked, and what to do next."""
    timeline = report.timeline
    asked = f"No activity for {words.range_name(timeline.range)}"
    if timeline.view.is_filtered:
        return (
            f"{asked} matches the filter.",
            [],
            "Run it without --project and --client to see what there is.",
        )
    looked = [
        (name, place, os.path.lexists(place))
        for name, census in timeline.census.items()
        for place in census.places
    ]
    places = [
        (name, timeline.mask.line(files.short(place)) + ("" if exists else " (not found)"))
        for name, place, exists in looked
    ]
    if places and not any(exists for _, _, exists in looked):
        advice = (
            "No agent's history was found. If yours is elsewhere, run `worklog config init` "
            "and set that agent's `home` in the file it writes."
        )
    else:
        advice = "Try a longer range, such as `--since 7d`; `worklog sources` shows what each source holds."
    return f"{asked}.", places, advice
