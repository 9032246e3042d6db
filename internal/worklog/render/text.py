"""The report for a terminal."""

from worklog.render import outline, words
from worklog.render.outline import Row
from worklog.render.terminal import Terminal, cells, fit, pad, table, wrap
from worklog.results.report import Report

_TIME = len("09:00–10:00")
_TITLE_LINES = 2
_INDENT = " " * (4 + _TIME + 2)


def report_text(report: Report, terminal: Terminal, hints: bool = True) -> str:
    lines: list[str] = []
    for page in outline.pages(report):
        lines.append(terminal.bold(_spread(page.name, page.duration, terminal.width)))
        for section in page.sections:
            project = section.day.project
            name = project.label + (f" · {project.client}" if project.client else "")
            lines.append(terminal.accent(_spread(f"  {name}", section.duration, terminal.width)))
            for row in section.rows:
                lines += _row(row, terminal)
        for note in page.notes:
            lines += map(terminal.dim, wrap(note, terminal.width, "    ", first="  "))
        lines.append("")
    if len(report.days) > 1:
        lines.append(terminal.bold(_spread("Total", words.duration(report.seconds), terminal.width)))
        for label, client, duration in outline.totals(report):
            lines.append(_spread(f"  {label}" + (f" · {client}" if client else ""), duration, terminal.width))
        lines.append("")
    if not report.days:
        asked, places, advice = outline.nothing(report)
        lines += [*wrap(asked, terminal.width), ""]
        if hints and places:
            lines += ["Looked in:", *(f"  {line}" for line in table(places, terminal.width)), ""]
        lines += wrap(advice, terminal.width) if hints else []
    for hint in outline.hints(report) if hints else ():
        lines += map(terminal.dim, wrap(hint, terminal.width))
    if caution := outline.caution(report.warnings):
        lines.append(terminal.alert(caution))
        if not hints:  # the reader has no stderr to find them on
            lines += (f"{warning.code}: {warning.message}" for warning in report.warnings)
    return "\n".join(lines).rstrip("\n") + "\n"


def _spread(left: str, right: str, width: int) -> str:
    room = width - len(right) - 2
    return f"{pad(fit(left, room), room)}  {right}"


def _row(row: Row, terminal: Terminal) -> list[str]:
    """Details stand at the right margin: beside the title where they fit, and below it otherwise."""
    start, room = f"    {terminal.dim(pad(row.time, _TIME))}  ", terminal.width - len(_INDENT)
    if row.commit:
        return [f"{start}{terminal.alert(row.commit)} {fit(row.title, room - len(row.commit) - 1)}"]
    details = fit(" · ".join(row.details), room)
    if details and cells(row.title) + 2 + cells(details) <= room:
        return [start + pad(row.title, room - cells(details)) + terminal.dim(details)]
    lines = wrap(fit(row.title, 3 * room), room)
    first, *more = lines if len(lines) <= _TITLE_LINES else [lines[0], fit(" ".join(lines[1:]), room)]
    more += [terminal.dim(pad(details, room, right=True))] if details else []
    return [start + first, *(_INDENT + line for line in more)]
