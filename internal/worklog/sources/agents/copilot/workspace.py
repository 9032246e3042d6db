"""Reads a session's `workspace.yaml`, which holds its name and its client."""

import os

import yaml
from msgspec import Struct

from worklog.sources.agents.copilot.agent import EVENTS, WORKSPACE
from worklog.sources.reading.lines import open_regular
from worklog.sources.reading.records import table, text

_LARGEST = 256 << 10
_COMPARED_LENGTH = 24


class Workspace(Struct, frozen=True):
    """What a session's `workspace.yaml` says. `client` is the program that ran the session."""

    client: str = ""
    name: str = ""
    is_named_by_user: bool = False

    def title(self, first_prompt: str | None) -> str:
        """Return the session's name, or "" if the name may be its first prompt, which is private.

        Until the person or the model names a session, its name is that prompt. So a name that the person did
        not choose is used only if the prompt is known, and is something else.
        """
        if self.is_named_by_user:
            return self.name
        if not first_prompt:
            return ""
        name, prompt = _letters(self.name.replace(" (fork)", "")), _letters(first_prompt)
        is_prompt = name[:_COMPARED_LENGTH] in prompt or prompt[:_COMPARED_LENGTH] in name
        return "" if is_prompt else self.name


def _letters(words: str) -> str:
    """Return only the letters and digits, in one case, so that layout does not affect a comparison."""
    return "".join(filter(str.isalnum, words[:_LARGEST])).casefold()


def workspace_beside(events_path: str) -> Workspace:
    """Read the `workspace.yaml` beside an `events.jsonl`. The result is empty if it is missing or damaged."""
    folder, name = os.path.split(events_path)
    if name != EVENTS:
        return Workspace()
    try:
        with open_regular(os.path.join(folder, WORKSPACE)) as file:
            # This loader gives every value as text, so a session can be named "2026" or "no".
            fields = table(yaml.load(file.read(_LARGEST), Loader=yaml.BaseLoader))
    except (OSError, ValueError, RecursionError, yaml.YAMLError):
        return Workspace()
    named = text(fields.get("name")) or text(fields.get("summary"))
    client = text(fields.get("client_name"))
    # 1.0.24 keeps the prompt in `summary`, and adds `name` only when told to.
    was_renamed = fields.keys() >= {"name", "summary"} and "user_named" not in fields
    return Workspace(client, named, was_renamed or fields.get("user_named") == "true")
