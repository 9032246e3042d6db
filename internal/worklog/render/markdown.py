"""The report and the stand-up as Markdown."""

import re

from worklog.notices import Notice, warnings
from worklog.render import outline, words
from worklog.results.descriptions import phrases
from worklog.results.report import Report, Standup


def escape(text: str) -> str:
    """Text that stays text on one line of Markdown, wherever on the line it stands."""
    text = re.sub(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|#(?=\s*$)", r"\\\g<0>", text)
    text = re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(
        r"^(\d*)([#+=-]|(?<=\d)[.)](?=\s|$))",
        lambda m: m[0] if m[1] and m[2] in "#+=-" else f"{m[1]}\\{m[2]}",
        text,
    )


def report_markdown(report: Report, hints: bool = True) -> str:
    lines: list[str] = []
    for page in outline.pages(report):
        lines += [f"## {page.name} · {page.duration}", ""]
        for section in page.sections:
            client = section.day.project.client
            lines += [
                f"### {escape(section.day.project.label)}{f' ({escape(client)})' if client else ''} · {section.duration}",
                "",
            ]
            for row in section.rows:
                commit = f"`{row.commit}` " if row.commit.isalnum() else ""
                details = f" — {escape(' · '.join(row.details))}" if row.details else ""
                lines.append(f"- {row.time} {commit}{escape(row.title)}{details}")
                lines += [f"  - {escape(row.files)}"] if row.files else []
            lines.append("")
        for note in page.notes:
            lines += [escape(note), ""]
    if len(report.days) > 1:
        lines += [f"## Total · {words.duration(report.seconds)}", ""]
        for label, client, duration in outline.totals(report):
            lines.append(f"- {escape(label)}{f' ({escape(client)})' if client else ''} · {duration}")
        lines.append("")
    if not report.days:
        asked, places, advice = outline.nothing(report)
        lines += [asked, ""]
        if hints:
            lines += [*(f"- {name}: {escape(place)}" for name, place in places), "", advice, ""]
    for hint in outline.hints(report) if hints else ():
        lines += [escape(hint), ""]
    return _finish(lines, report.warnings)


def standup_markdown(standup: Standup) -> str:
    today = standup.today
    lines: list[str] = []
    for day in standup.days:
        nickname = {0: "Today, ", 1: "Yesterday, "}.get((today - day.date).days, "")
        lines += [f"## {nickname}{words.day_name(day.date)}", ""]
        worked_on = [own for own in day.projects if own.was_worked_on]
        for own in worked_on:
            lines.append(f"- **{escape(own.project.label)}**")
            lines += [f"  - {escape(phrase)}" for phrase in phrases(own.work, own.project)]
        lines += [""] if worked_on else ["Nothing yet." if day.date == today else "Nothing.", ""]
    return _finish(lines, warnings(standup.notices))


def _finish(lines: list[str], warned: list[Notice]) -> str:
    if caution := outline.caution(warned):
        lines += [
            f"**{caution}**",
            "",
            *(f"- `{warning.code}`: {escape(warning.message)}" for warning in warned),
        ]
    return "\n".join(lines).rstrip("\n") + "\n"
