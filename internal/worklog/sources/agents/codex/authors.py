"""Tells who wrote a message in the user's role. A task's trigger is believed before the start of the text.

A task is one turn of the agent's, and its trigger is the field that says what set it off.
"""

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
    """Return what set off a task, from the `turn_attribution` of its start; "" if the client did not say."""
    return text(table(attribution).get("turn_trigger"))


def began_by(attribution: object) -> Author | None:
    """Return who began a task, or None if its client did not say."""
    if trigger(attribution).startswith(_MACHINES_TRIGGERS) or table(attribution).get("parent_turn_id"):
        return Author.MACHINE
    return Author.PERSON if trigger(attribution) in _PERSONS_TRIGGERS else None


def author(words: str, marked: Author | None, headless: bool) -> Author:
    """Return who wrote a message in the user's role.

    `marked` is the author that the thread's and the task's fields give this message, if they give one.
    `headless` says that a script or another agent sent it, so it is no press of a button (`Author.ACTION`).
    """
    if marked is Author.MACHINE or (marked is None and _MACHINES_OPENINGS.match(words)):
        return Author.MACHINE
    return Author.ACTION if not headless and _ACTIONS.match(words) else Author.PERSON


def spoken(words: str) -> str:
    """Unwrap the words of a prompt that was given by voice. Return any other prompt as it is."""
    if not (wrapped := _SPOKEN.match(words)):
        return words
    from html import unescape

    return unescape(wrapped[1])
