"""Where Xcode keeps the history of the agents that it runs. It gives each a home of its own."""

import os
from pathlib import Path

from worklog.core import paths
from worklog.settings.sources import AgentSettings

CLAUDE_CODE, CODEX = "ClaudeAgentConfig", "codex"  # the homes' names
_ASSISTANT = "CodingAssistant"


def homes(name: str, settings: AgentSettings) -> list[Path]:
    """Return Xcode's home for an agent, unless it is absent or the settings say where the agent's history is.

    An agent's variable does not turn it off, as that moves only the terminal's home.
    """
    home = paths.home("Library", "Developer", "Xcode", _ASSISTANT, name)
    is_wanted = not settings.home and home not in settings.extra_homes
    return [home] if is_wanted and os.path.isdir(home) else []


def holds(path: str, name: str) -> bool:
    """Tell whether a file lies in Xcode's home for an agent, under any user's folder."""
    return os.sep.join(("", _ASSISTANT, name, "")) in path
