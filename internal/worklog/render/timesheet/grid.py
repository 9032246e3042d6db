"""A week's hours as a grid: a line for each project or ticket, and a column for each day."""

from collections import Counter, defaultdict
from datetime import date, timedelta

from worklog.core import clock, ranges
from worklog.render import words
from worklog.render.terminal import Terminal, cells, pad, table, wrap
from worklog.render.totals import rounded_together
from worklog.results.report import NO_TICKET, Project
from worklog.results.timesheet import By, Timesheet, TimesheetRow

# What a line of the grid is about: a project, a ticket, or None for the total.
_Subject = Project | str | None


def grid(sheet: Timesheet, terminal: Terminal) -> list[str]:
    """Return the grid's lines. There are none unless the range has two to seven days, nor for rows by span."""
    first, last = ranges.dates(sheet.range)
    if not (sheet.rows and 1 <= (last - first).days < 7) or sheet.by == "span":
        return []
    minutes = _minutes_by_subject(sheet.rows, sheet.by)
    days = [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
    days = [day for day in days if clock.is_workday(day) or day in minutes[None]]
    longest_first = sorted(
        filter(None, minutes), key=lambda subject: (subject == NO_TICKET, -minutes[subject].total())
    )

    # Rows that were carried from a closed bill keep their own dates.
    earlier_days = [day for day in minutes[None] if day < first]

    def figures(by_day: Counter[date]) -> list[str]:
        earlier = [by_day[day] for day in earlier_days if day in by_day]
        return [
            *([_hours_and_minutes(sum(earlier)) if earlier else "·"] if earlier_days else []),
            *(_hours_and_minutes(by_day[day]) if day in by_day else "·" for day in days),
            _hours_and_minutes(by_day.total()),
        ]

    heading = [
        *(["Earlier"] if earlier_days else []),
        *(f"{words.WEEKDAYS[day.weekday()]} {day.day}" for day in days),
        "Total",
    ]
    numbers = table(
        [heading, *(figures(minutes[subject]) for subject in (*longest_first, None))],
        terminal.width,
        range(len(heading)),
    )
    names = [
        "Actual",
        *(subject if isinstance(subject, str) else subject.full_label for subject in longest_first),
        "Total",
    ]
    room = min(max(map(cells, names)), max(len("Actual"), terminal.width - len(numbers[0]) - 2))
    lines = []
    for name, line in zip(names, numbers, strict=True):
        # A name that does not fit stands whole above its figures.
        above, beside = ([], name) if cells(name) <= room else (wrap(name, terminal.width), "")
        lines += [*above, f"{pad(beside, room)}  {line}"]
    return [terminal.bold(lines[0]), *lines[1:-1], terminal.bold(lines[-1])]


def _hours_and_minutes(minutes: int) -> str:
    return words.stopwatch(minutes * 60, with_seconds=False)


def _minutes_by_subject(rows: list[TimesheetRow], by: By) -> dict[_Subject, Counter[date]]:
    """Return the minutes of each line of the grid, by day.

    They are rounded as a report's are, so that the two agree and the grid adds up both ways.
    """
    by_day: dict[date, dict[Project, list[TimesheetRow]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        by_day[row.day][row.project].append(row)
    minutes: dict[_Subject, Counter[date]] = defaultdict(Counter)
    for day, projects in by_day.items():
        seconds = {
            project: [(row.ticket or "", row.seconds) for row in project_rows]
            for project, project_rows in projects.items()
        }
        for total in rounded_together(seconds):
            label = total.project.full_label  # each repository numbers its own issues
            by_ticket = [(label + key if key.startswith("#") else key, share) for key, share in total.tickets]
            shares = by_ticket if by == "ticket" else [(total.project, total.minutes)]
            for subject, share in (*shares, (None, total.minutes)):
                minutes[subject][day] += share
    return minutes
