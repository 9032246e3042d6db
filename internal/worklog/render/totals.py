"""Time in whole minutes. Each day is rounded once, and every total is the sum of what the days show."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from worklog.core.clock import Seconds
from worklog.render.words import nearest_minutes
from worklog.results.report import NO_TICKET, Day, Project


class Total(NamedTuple):
    project: Project
    seconds: Seconds
    minutes: int
    tickets: list[tuple[str, int]]  # in minutes, longest first


def of_day(day: Day) -> list[Total]:
    """One for each of its projects."""
    totals = {
        total.project: total for total in rounded_together({own.project: own.tickets for own in day.projects})
    }
    return [totals[own.project] for own in day.projects]


def rounded_together(day: Mapping[Project, Sequence[tuple[str, Seconds]]]) -> Iterator[Total]:
    """From each project's seconds by ticket. Tickets add up to their project, and projects to the day."""
    seconds = {project: sum(part for _, part in tickets) for project, tickets in sorted(day.items())}
    of_projects = _minutes_that_add_up(list(seconds.values()), nearest_minutes(sum(seconds.values())))
    for project, minutes in zip(seconds, of_projects, strict=True):
        tickets = sorted(day[project])
        shares = _minutes_that_add_up([part for _, part in tickets], minutes)
        named = [(ticket or NO_TICKET, share) for (ticket, _), share in zip(tickets, shares, strict=True)]
        yield Total(project, seconds[project], minutes, _longest_first(named))


def _minutes_that_add_up(seconds: list[Seconds], whole: int) -> list[int]:
    minutes = [part // 60 for part in seconds]
    for index in sorted(range(len(seconds)), key=lambda index: -(seconds[index] % 60))[
        : whole - sum(minutes)
    ]:
        minutes[index] += 1
    return minutes


def _longest_first(tickets: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    return sorted(tickets, key=lambda each: (each[0] == NO_TICKET, -each[1]))


def of_days(days: Iterable[Day]) -> list[Total]:
    """The projects with any hours, longest first."""
    by_project: dict[Project, list[Total]] = defaultdict(list)
    for total in (total for day in days for total in of_day(day) if total.seconds):
        by_project[total.project].append(total)
    summed = [_sum(project, own) for project, own in by_project.items()]
    return sorted(summed, key=lambda total: (-total.seconds, total.project))


def _sum(project: Project, totals: list[Total]) -> Total:
    tickets: Counter[str] = Counter()
    for total in totals:
        for ticket, minutes in total.tickets:
            tickets[ticket] += minutes
    return Total(
        project,
        sum(t.seconds for t in totals),
        sum(t.minutes for t in totals),
        _longest_first(tickets.items()),
    )
