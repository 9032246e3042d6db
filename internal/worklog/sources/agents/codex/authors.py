"""Codex's marks of who wrote a message in the user's role. A turn's trigger is believed before the text's start."""

import re

from worklog.sources.reading.recorder import Author
from worklog.sources.reading.records import table, text

_PERSONS_TRIGGERS = ("user", "composer")
_MACHINES_TRIGGERS = ("automation_", "goal")
_MACHINES_OPENINGS = re.compile(r"\s*<(?:heartbeat|codex_delegation)>|Automation: [^\n]*\nAutomation ID:")
# What the terminal sends when the person approves a plan, and the desktop app when they answer a question.
_ACTIONS = re.compile(
    r"Implement the plan\.\s*\Z|Read the approved plan at [^\n]+\.md and implement it|<send_user_message_question_reply>"
)
_SPOKEN = re.compile(r"<realtime_delegation>\s*<input>([^<]*)</input>")

USERS_GOAL, GOAL_CONTINUATION = (
    '<codex_internal_context source="user_goal">',
    '<codex_internal_context source="goal">',
)
SHELL_LINE = "<user_shell_command>"


def trigger(attribution: object) -> str:
    return text(table(attribution).get("turn_trigger"))


def began_by(attribution: object) -> Author | None:
    """Who began a task, if its client said."""
    if trigger(attribution).startswith(_MACHINES_TRIGGERS) or table(attribution).get("parent_turn_id"):
        return Author.MACHINE
    return Author.PERSON if trigger(attribution) in _PERSONS_TRIGGERS else None


def author(said: str, marked: Author | None, headless: bool) -> Author:
    """`marked` is what the thread's and the task's fields say of this message."""
    if marked is Author.MACHINE or (marked is None and _MACHINES_OPENINGS.match(said)):
        return Author.MACHINE
    return Author.ACTION if not headless and _ACTIONS.match(said) else Author.PERSON


def spoken(said: str) -> str:
    """The words of a prompt that was given by voice."""
    if not (wrapped := _SPOKEN.match(said)):
        return said
    from html import unescape

    return unescape(wrapped[1])
