"""The report for a terminal."""

from worklog.render import outline, totals, words
from worklog.render.outline import Row
from worklog.render.terminal import Terminal, cells, fit, pad, table, wrap
from worklog.results.report import Project, Report

_TIME = len("09:00–10:00")
_TITLE_LINES = 2
_INDENT = " " * (4 + _TIME + 2)


def report_text(report: Report, terminal: Terminal, *, hints: bool, summary: bool) -> str:
    lines: list[str] = []
    for page in () if summary else outline.pages(report):
        lines += _page(page, terminal)
    if len(report.days) > (0 if summary else 1):
        lines += _totals(report, words.range_name(report.range) if summary else "Total", terminal)
    if not report.days:
        asked, places, advice = outline.nothing(report)
        lines += [*wrap(asked, terminal.width), ""]
        if hints and places:
            lines += ["Looked in:", *(f"  {line}" for line in table(places, terminal.width)), ""]
        lines += wrap(advice, terminal.width) if hints else []
    for cap in report.caps:
        lines += wrap(outline.cap_used(cap), terminal.width)
    for hint in outline.hints(report, summary) if hints else ():
        lines += map(terminal.dim, wrap(hint, terminal.width))
    if caution := outline.caution(report.warnings):
        lines.append(terminal.alert(caution))
        if not hints:  # the reader has no stderr to find them on
            lines += (f"{warning.code}: {warning.message}" for warning in report.warnings)
    return "\n".join(lines).rstrip("\n") + "\n"


def _page(page: outline.Page, terminal: Terminal) -> list[str]:
    lines = [terminal.bold(_spread(page.name, page.duration, terminal.width))]
    for section in page.sections:
        lines.append(terminal.accent(_spread(_name(section.day.project), section.duration, terminal.width)))
        lines += _packed(section.tickets, terminal.width)
        for row in section.rows:
            lines += _row(row, terminal)
    for note in page.notes:
        lines += map(terminal.dim, wrap(note, terminal.width, "    ", first="  "))
    return [*lines, ""]


def _totals(report: Report, heading: str, terminal: Terminal) -> list[str]:
    projects = totals.of_days(report.days)
    lines = [terminal.bold(_spread(heading, outline.whole_duration(projects), terminal.width))]
    for total in projects:
        lines.append(_spread(_name(total.project), words.in_minutes(total.minutes), terminal.width))
        lines += map(terminal.dim, _packed(outline.tickets(total), terminal.width))
    return [*lines, ""]


def _name(project: Project) -> str:
    return f"  {project.label}" + (f" · {project.client}" if project.client else "")


def _spread(left: str, right: str, width: int) -> str:
    room = width - len(right) - 2
    return f"{pad(fit(left, room), room)}  {right}"


def _packed(tickets: list[str], width: int) -> list[str]:
    """As many to a line as fit, and none parted from its time."""
    lines: list[str] = []
    for ticket in tickets:
        if lines and cells(longer := f"{lines[-1]} · {ticket}") <= width:
            lines[-1] = longer
        else:
            lines += wrap(ticket, width, "    ")
    return lines


def _row(row: Row, terminal: Terminal) -> list[str]:
    """Details stand at the right margin, beside the title's end. Those that do not fit there are left out."""
    start, room = f"    {terminal.dim(pad(row.time, _TIME))}  ", terminal.width - len(_INDENT)
    if row.commit:
        return [f"{start}{terminal.alert(row.commit)} {fit(row.title, room - len(row.commit) - 1)}"]
    lines = wrap(fit(row.title, 3 * room), room)
    if len(lines) > _TITLE_LINES:
        lines = [lines[0], fit(" ".join(lines[1:]), room)]
    choices = (" · ".join(row.details[:count]) for count in range(len(row.details), 0, -1))
    if details := next((each for each in choices if cells(lines[-1]) + 2 + cells(each) <= room), ""):
        lines[-1] = pad(lines[-1], room - cells(details)) + terminal.dim(details)
    return [start + lines[0], *(_INDENT + line for line in lines[1:])]
