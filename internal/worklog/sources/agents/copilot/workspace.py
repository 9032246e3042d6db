"""A session's `workspace.yaml`, which holds its name."""

import os

import yaml
from msgspec import Struct

from worklog.sources.agents.copilot.agent import EVENTS, WORKSPACE
from worklog.sources.reading.lines import open_regular
from worklog.sources.reading.records import table, text

_LARGEST = 256 << 10
_TELLING_LENGTH = 24


class Workspace(Struct, frozen=True):
    client: str = ""
    name: str = ""
    is_named_by_user: bool = False

    def title(self, first_prompt: str | None) -> str:
        """Until the person or the model names a session, its name is its first prompt, which is private.

        So a name that nobody chose is used only if that prompt is known, and is something else.
        """
        if self.is_named_by_user:
            return self.name
        if not first_prompt:
            return ""
        name, prompt = _letters(self.name.replace(" (fork)", "")), _letters(first_prompt)
        is_prompt = name[:_TELLING_LENGTH] in prompt or prompt[:_TELLING_LENGTH] in name
        return "" if is_prompt else self.name


def _letters(words: str) -> str:
    return "".join(filter(str.isalnum, words[:_LARGEST])).casefold()


def workspace_beside(events: str) -> Workspace:
    """Empty if it is missing or damaged."""
    folder, name = os.path.split(events)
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
