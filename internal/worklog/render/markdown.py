"""The report as Markdown."""

import re

from worklog.render import outline, totals, words
from worklog.results.report import Project, Report


def escape(text: str) -> str:
    """Text that stays text on one line of Markdown, wherever on the line it stands."""
    text = re.sub(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|#(?=\s*$)", r"\\\g<0>", text)
    text = re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(
        r"^(\d*)([#+=-]|(?<=\d)[.)](?=\s|$))",
        lambda m: m[0] if m[1] and m[2] in "#+=-" else f"{m[1]}\\{m[2]}",
        text,
    )


def report_markdown(report: Report, summary: bool) -> str:
    """With no hints, as it is meant for others to read."""
    lines: list[str] = []
    for page in () if summary else outline.pages(report):
        lines += _page(page)
    if len(report.days) > (0 if summary else 1):
        projects = totals.of_days(report.days)
        heading = words.range_name(report.range) if summary else "Total"
        lines += [f"## {heading} · {outline.whole_duration(projects)}", ""]
        for total in projects:
            lines.append(f"- {_name(total.project)} · {words.in_minutes(total.minutes)}")
            lines += [f"  - {escape(ticket)}" for ticket in outline.tickets(total)]
        lines.append("")
    if not report.days:
        asked, _, _ = outline.nothing(report)
        lines += [asked, ""]
    for cap in report.caps:
        lines += [escape(outline.cap_used(cap)), ""]
    if caution := outline.caution(report.warnings):
        lines += [f"**{caution}**", ""]
        lines += [f"- `{warning.code}`: {escape(warning.message)}" for warning in report.warnings]
    return "\n".join(lines).rstrip("\n") + "\n"


def _page(page: outline.Page) -> list[str]:
    lines = [f"## {page.name} · {page.duration}", ""]
    for section in page.sections:
        lines += [f"### {_name(section.day.project)} · {section.duration}", ""]
        lines += [escape(" · ".join(section.tickets)), ""] if section.tickets else []
        for row in section.rows:
            commit = f"`{row.commit}` " if row.commit.isalnum() else ""
            details = f" — {escape(' · '.join(row.details))}" if row.details else ""
            lines.append(f"- {row.time} {commit}{escape(row.title)}{details}")
            lines += [f"  - {escape(row.files)}"] if row.files else []
        lines.append("")
    for note in page.notes:
        lines += [escape(note), ""]
    return lines


def _name(project: Project) -> str:
    return escape(project.label) + (f" ({escape(project.client)})" if project.client else "")
