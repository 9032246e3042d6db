"""The stand-up, to paste into a document, into Slack, or anywhere else."""

import re
from collections.abc import Callable
from typing import NamedTuple

from worklog.core.notices import warnings
from worklog.render import chat, markdown, outline, words
from worklog.render.json import SCHEMA, document, notice_json
from worklog.results.standup import Bullet, Standup, Topic


class _Style(NamedTuple):
    escape: Callable[[str], str]
    day: str
    project: str
    bullet: str
    more: str
    caution: str
    warning: str


def _for_slack(text: str) -> str:
    """Slack has no escape for its markup, which starts only before a visible character."""
    text = re.sub(r"(?<![^\W_])[*_~`](?=\S)", lambda mark: mark[0] + chat.BREAK, chat.without_mentions(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


_STYLES = {
    "markdown": _Style(markdown.escape, "## {}\n", "- **{}**", "  - {}", "    {}", "**{}**\n", "- `{}`: {}"),
    "slack": _Style(_for_slack, "*{}*", "• *{}*", "    ◦ {}", "    {}", "*{}*", "• `{}`: {}"),
    "text": _Style(str, "{}", "  {}", "    - {}", "    {}", "{}", "{}: {}"),
}


def render_standup(standup: Standup, format: str) -> str:
    if format == "json":
        return _json(standup)
    style = _STYLES[format]
    lines: list[str] = []
    for day in standup.days:
        nickname = {0: "Today, ", 1: "Yesterday, "}.get((standup.today - day.date).days, "")
        lines.append(style.day.format(nickname + words.day_name(day.date)))
        for topic in day.topics:
            lines.append(style.project.format(style.escape(topic.project.full_label)))
            lines += [style.bullet.format(style.escape(_text(bullet))) for bullet in topic.bullets]
            lines += [style.more.format(f"…and {topic.more} more")] if topic.more else []
        lines += [""] if day.topics else ["Nothing yet." if day.date == standup.today else "Nothing.", ""]
    if caution := outline.caution(warned := warnings(standup.notices)):
        lines.append(style.caution.format(caution))
        lines += [style.warning.format(warning.code, style.escape(warning.message)) for warning in warned]
    return "\n".join(lines).rstrip("\n") + "\n"


def _text(bullet: Bullet) -> str:
    return ": ".join(filter(None, (bullet.ticket, "; ".join(bullet.items))))


def _json(standup: Standup) -> str:
    days = [{"date": day.date, "projects": list(map(_topic, day.topics))} for day in standup.days]
    return document({"schema": SCHEMA, "days": days, "warnings": list(map(notice_json, standup.notices))})


def _topic(topic: Topic) -> dict[str, object]:
    return {
        "name": topic.project.name,
        "path": topic.project.path,
        "client": topic.project.client or None,
        "bullets": [{"ticket": bullet.ticket or None, "text": _text(bullet)} for bullet in topic.bullets],
        "more": topic.more,
    }
