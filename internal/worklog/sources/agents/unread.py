"""Finds the history of well-known agents that worklog cannot read, so that `sources` can name the gap."""

import os
from pathlib import Path

from worklog.core import files, paths
from worklog.sources.agents.editors import VS_CODES, user_folders


def _usual_folders() -> dict[str, list[Path]]:
    home = paths.home()
    editors = user_folders(*VS_CODES, "Cursor")
    return {
        "Cursor CLI": [
            home / ".cursor" / "chats",
            files.path_from_env("CURSOR_CONFIG_DIR", ".cursor") / "chats",
            files.path_from_env("XDG_CONFIG_HOME", ".config") / "cursor" / "chats",
        ],
        "Cline": [
            *(editor / "globalStorage" / "saoudrizwan.claude-dev" / "tasks" for editor in editors),
            home / ".cline" / "data" / "sessions",
            home / ".cline" / "data" / "tasks",
        ],
        "Amp": [files.data_dir() / "amp" / "threads"],
        "Droid": [home / ".factory" / "sessions"],
        "Kimi": [
            home / ".kimi" / "sessions",
            files.path_from_env("KIMI_CODE_HOME", ".kimi-code") / "sessions",
        ],
    }


def unread_agents() -> dict[str, list[str]]:
    """Return the history folders that exist, by agent. None is opened."""
    existing = {
        name: [str(folder) for folder in dict.fromkeys(folders) if os.path.isdir(folder)]
        for name, folders in _usual_folders().items()
    }
    return {name: folders for name, folders in existing.items() if folders}
