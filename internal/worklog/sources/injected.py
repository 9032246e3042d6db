"""Tells what a person typed from the context that programs put in the user's role."""

import re

_TAGS = (
    "environment_context|user_instructions|turn_aborted|subagent_notification|user_shell_command"
    "|user_action|codex_internal_context|system-reminder|ide_[a-z_]+"
)
_OPENING = re.compile(rf"\s*(?:<({_TAGS})(?:\s[^>]{{0,500}})?>|# AGENTS\.md instructions)")
_EDITOR_CONTEXT, _EDITOR_REQUEST = "# Context from my IDE setup:", "## My request for Codex:"


def typed(text: str) -> str:
    """The text after any injected blocks; empty if it is all injected."""
    if text[:1].isalnum():
        return text
    start = 0
    while found := _OPENING.match(text, start):
        closing = f"</{found[1] or 'INSTRUCTIONS'}>"
        start = text.find(closing, found.end())
        if start < 0:
            return ""
        start += len(closing)
    if start:
        text = text[start:].lstrip()
    if text.startswith(_EDITOR_CONTEXT) and _EDITOR_REQUEST in text:
        return text.partition(_EDITOR_REQUEST)[2].lstrip()
    return text


def typed_blocks(blocks: list[str]) -> str:
    return "\n\n".join(filter(None, map(typed, blocks)))
