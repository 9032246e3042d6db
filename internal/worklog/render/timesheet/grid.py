"""A week's hours as projects or tickets by weekdays."""

from collections import Counter, defaultdict
from datetime import date, timedelta

from worklog.core import clock, ranges
from worklog.render import words
from worklog.render.terminal import Terminal, cells, pad, table, wrap
from worklog.render.totals import rounded_together
from worklog.results.report import NO_TICKET, Project
from worklog.results.timesheet import Row, Timesheet

_Line = Project | str | None  # a project, a ticket, or None for the total


def grid(sheet: Timesheet, terminal: Terminal) -> list[str]:
    """Empty unless the range has two to seven days."""
    first, last = ranges.dates(sheet.range)
    if not (sheet.rows and 1 <= (last - first).days < 7) or sheet.by == "span":
        return []
    minutes = _minutes(sheet.rows)
    days = [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
    days = [day for day in days if clock.is_workday(day) or day in minutes[None]]
    longest_first = sorted(
        filter(None, minutes), key=lambda line: (line == NO_TICKET, -minutes[line].total())
    )

    def figures(own: Counter[date]) -> list[str]:
        return [*(_length(own[day]) if day in own else "·" for day in days), _length(own.total())]

    heading = [*(f"{words.WEEKDAYS[day.weekday()]} {day.day}" for day in days), "Total"]
    numbers = table(
        [heading, *(figures(minutes[line]) for line in (*longest_first, None))], terminal.width, range(8)
    )
    names = [
        "Actual",
        *(line if isinstance(line, str) else line.full_label for line in longest_first),
        "Total",
    ]
    room = min(max(map(cells, names)), max(len("Actual"), terminal.width - len(numbers[0]) - 2))
    lines = []
    for name, line in zip(names, numbers, strict=True):
        # A name that does not fit stands whole above its figures.
        above, beside = ([], name) if cells(name) <= room else (wrap(name, terminal.width), "")
        lines += [*above, f"{pad(beside, room)}  {line}"]
    return [terminal.bold(lines[0]), *lines[1:-1], terminal.bold(lines[-1])]


def _length(minutes: int) -> str:
    return words.stopwatch(minutes * 60, with_seconds=False)


def _minutes(rows: list[Row]) -> dict[_Line, Counter[date]]:
    """Rounded as a report is, so that the two agree and the grid adds up both ways."""
    by_day: dict[date, dict[Project, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        by_day[row.day][row.project].append(row)
    minutes: dict[_Line, Counter[date]] = defaultdict(Counter)
    for day, projects in by_day.items():
        seconds = {
            project: [(row.ticket or "", row.seconds) for row in own] for project, own in projects.items()
        }
        for total in rounded_together(seconds):
            lines = total.tickets if rows[0].ticket is not None else [(total.project, total.minutes)]
            for line, share in (*lines, (None, total.minutes)):
                minutes[line][day] += share
    return minutes
