"""The digest as text, Markdown, a chat's own markup, HTML or JSON."""

import html
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from worklog.render import chat, digest_outline, markdown
from worklog.render.digest_outline import Kind, Line
from worklog.render.formats import render_report
from worklog.render.html import fill_template, report_html
from worklog.render.json import Json, document, project_day_json, report_json
from worklog.render.terminal import Terminal
from worklog.results.digest import Change, Digest


class _Style(NamedTuple):
    """One format's way to escape text, and its template for each kind of line."""

    escape: Callable[[str], str]
    templates: dict[Kind, str]


def _escape_for_chat(text: str) -> str:
    """Keep a chat that has no escapes from reading markup, or a link or a mention in angle brackets."""
    return chat.without_markup(text).replace("<", "<" + chat.ZERO_WIDTH_SPACE)


_STYLES = {
    "text": _Style(str, {"item": "  {}", "project": "  {}", "bullet": "    - {}"}),
    "markdown": _Style(
        markdown.escape,
        {
            "title": "## {}",
            "heading": "### {}",
            "caution": "**{}**",
            "item": "- {}",
            "project": "- **{}**",
            "bullet": "  - {}",
        },
    ),
    "chat": _Style(
        _escape_for_chat,
        {
            "title": "*{}*",
            "heading": "*{}*",
            "caution": "*{}*",
            "item": "• {}",
            "project": "• *{}*",
            "bullet": "    ◦ {}",
        },
    ),
}
# Mail programs drop style sheets, so each element has its own.
_HTML: dict[Kind, str] = {
    "title": '<h2 style="margin:0 0 .4em">{}</h2>',
    "heading": '<h3 style="margin:1.2em 0 .3em">{}</h3>',
    "sentence": '<p style="margin:.5em 0">{}</p>',
    "caution": '<p style="margin:.8em 0 .2em"><b>{}</b></p>',
    "item": "<li>{}</li>",
    "project": '<p style="margin:.5em 0 .1em"><b>{}</b>{}</p>',
    "bullet": "<li>{}</li>",
}


def render_digest(digest: Digest, format: str, full: bool) -> str:
    """Return the digest as a whole document. With `full`, it is the report of that format after the changes.

    The format `chat` has `*bold*` and no escapes, as Slack and WhatsApp do.
    """
    if format == "json":
        return _digest_json(digest)
    if not full or digest.only_changes or format == "chat":
        lines = digest_outline.lines(digest, full)
        if format == "html":
            return fill_template("digest.html", title=digest_outline.subject(digest), body=_fragment(lines))
        return _laid_out(lines, format)
    changes = list(digest_outline.change_lines(digest))
    if format == "html":
        return report_html(digest.report, summary=False, preface=_fragment(changes) if changes else "")
    report = chat.without_mentions(render_report(digest.report, format, Terminal(), hints=False))
    return f"{_laid_out(changes, format)}\n{report}" if changes else report


def _laid_out(lines: Iterable[Line], format: str) -> str:
    """Join the lines, with an empty one before each part. Markdown also needs one around each paragraph and list."""
    style = _STYLES[format]
    rows: list[str] = []
    previous = ""
    for line in lines:
        block = "project" if line.kind == "bullet" else line.kind
        starts_part = block in ("heading", "caution") or (
            block == "project" and previous not in ("project", "heading")
        )
        continues_list = block == previous and block in ("item", "project")
        if rows and (starts_part or (format == "markdown" and not continues_list)):
            rows.append("")
        rows.append(
            style.templates.get(line.kind, "{}").format(style.escape(line.text)) + style.escape(line.rest)
        )
        previous = block
    return chat.without_mentions("\n".join(rows)) + "\n"


def html_messages(digest: Digest, full: bool, limit: int) -> list[str]:
    """Return the digest as fragments of HTML, each whole in itself and, if its lines allow, within `limit` bytes."""
    parts: list[list[Line]] = [[]]
    size = frame = len(_fragment([]))
    for line in digest_outline.lines(digest, full):
        line_size = len(_fragment([line]).encode()) - frame
        if parts[-1] and size + line_size > limit:
            parts.append([])
            size = frame
        parts[-1].append(line)
        size += line_size
    return list(map(_fragment, parts))


def _fragment(lines: Iterable[Line]) -> str:
    rows = ['<div style="font-family:sans-serif;line-height:1.4">']
    for kind, group in groupby(lines, key=lambda line: line.kind):
        elements = [_HTML[kind].format(_as_html(line.text), _as_html(line.rest)) for line in group]
        rows += ['<ul style="margin:0">', *elements, "</ul>"] if kind in ("item", "bullet") else elements
    return "\n".join([*rows, "</div>"])


def _as_html(text: str) -> str:
    return html.escape(chat.without_mentions(text), quote=False)


def _digest_json(digest: Digest) -> str:
    """Return the report's JSON with the changes among its days, so that the sum of all digests stays right."""
    differences = [change.difference for change in digest.changes]
    report = replace(digest.report, days=differences + digest.report.days)
    return document(report_json(report) | {"changes": list(map(_change_json, digest.changes))})


def _change_json(change: Change) -> Json:
    return {
        "date": change.difference.date,
        "seconds": change.difference.seconds,
        "total_seconds": change.total_seconds,
        "projects": change.projects and [project_day_json(part, summary=True) for part in change.projects],
    }
