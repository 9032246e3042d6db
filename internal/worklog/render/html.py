"""The report as one HTML file that loads nothing."""

import math
from collections import defaultdict
from datetime import time, timedelta

from worklog.core import clock, ranges
from worklog.render import outline, totals, words
from worklog.results.report import NO_CLIENT, Day, Project, Report, Span
from worklog.version import __version__

_COLOURS = 10  # as many as the template defines
_FILLED_IN_DAYS = 62  # a longer range leaves its empty days out of the chart


def fill_template(name: str, **values: object) -> str:
    """Render one of the files in `templates/`, escaping every value."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("worklog.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["duration"] = words.duration
    environment.filters["minutes"] = words.in_minutes
    return environment.get_template(name).render(values)


def report_html(report: Report, summary: bool) -> str:
    projects = totals.of_days(report.days)
    clients: dict[str, list[totals.Total]] = defaultdict(list)
    for total in projects:
        clients[total.project.client or NO_CLIENT].append(total)
    return fill_template(
        "report.html",
        report=report,
        title=words.range_name(report.range),
        duration=outline.whole_duration(projects),
        zone=str(report.range.tz),
        pages=[] if summary else outline.pages(report),
        colours={total.project: index % _COLOURS for index, total in enumerate(projects)},
        projects=[(total, outline.tickets(total)) for total in projects],
        clients=sorted(clients.items(), key=lambda pair: -sum(total.seconds for total in pair[1])),
        chart=_chart(report, [total.project for total in projects]),
        timeline=_timeline(report),
        caps=list(map(outline.cap_used, report.caps)),
        caution=outline.caution(report.warnings),
        version=__version__,
    )


def _chart(report: Report, order: list[Project]) -> dict[str, object]:
    first, last = ranges.dates(report.range)
    by_date = {day.date: day for day in report.days}
    length = (last - first).days + 1
    dates = [first + timedelta(days=n) for n in range(length)] if length <= _FILLED_IN_DAYS else list(by_date)
    top = max(1, math.ceil(max((day.seconds for day in report.days), default=0) / 3600))
    step = math.ceil(top / 5)
    top = math.ceil(top / step) * step
    columns = []
    for index, date in enumerate(dates):
        own = {total.project: total for total in totals.of_day(by_date.get(date, Day(date))) if total.seconds}
        is_labelled = len(dates) <= 14 or index % math.ceil(len(dates) / 11) == 0
        name = f"{words.WEEKDAYS[date.weekday()]} {date.day}" if len(dates) <= 7 else str(date.day)
        columns.append(
            {
                "date": date,
                "name": (name if length <= _FILLED_IN_DAYS else f"{date:%m-%d}") if is_labelled else "",
                "seconds": sum(total.seconds for total in own.values()),
                "parts": [
                    (own[project], own[project].seconds / top / 36) for project in order if project in own
                ],
            }
        )
    return {"columns": columns, "lines": [(hour, 100 * hour / top) for hour in range(0, top + 1, step)]}


def _timeline(report: Report) -> dict[str, object]:
    """All days share one scale of clock hours, so that they can be compared."""
    zone, day_start = report.range.tz, _in_hours(report.range.day_start)

    def hours_of(span: Span) -> tuple[float, float]:
        start = _in_hours(clock.moment(span.start * clock.SECOND, zone).time())
        start += 24 if start < day_start else 0
        return start, min(day_start + 24, start + (span.end - span.start) / 3600)

    shown = [
        (day.date, own.project, span) for day in report.days for own in day.projects for span in own.spans
    ]
    shown.sort(key=lambda each: each[2].start)
    edges = [hour for _, _, span in shown for hour in hours_of(span)]
    first, last = int(min([8, *edges])) // 2 * 2, math.ceil(max([18, *edges]) / 2) * 2
    scale = 100 / (last - first)
    days: dict[object, list[tuple[Project, float, float, str]]] = {}
    for day, project, span in shown:
        start, end = hours_of(span)
        times = "–".join(words.time_of_day(at * clock.SECOND, zone) for at in (span.start, span.end))
        days.setdefault(day, []).append((project, (start - first) * scale, (end - start) * scale, times))
    ticks = [(hour - 24 if hour > 24 else hour, (hour - first) * scale) for hour in range(first, last + 1, 2)]
    return {"days": days, "ticks": ticks}


def _in_hours(of_day: time) -> float:
    return of_day.hour + of_day.minute / 60 + of_day.second / 3600
