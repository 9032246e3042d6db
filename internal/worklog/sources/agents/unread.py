"""Finds the history of well-known agents that worklog cannot read, and warns when a range may lack their work.

Only names and times of files are looked at. None is opened.
"""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from worklog.core import clock, files, paths
from worklog.core.notices import Notice, notice
from worklog.model import catalog
from worklog.settings.sources import UnreadSettings
from worklog.sources.agents.editors import VS_CODES, user_folders
from worklog.sources.reading.walk import Parts, Walker

MOST_LOOKED_AT = 20_000  # files and folders, in one place
_DEPTH = 6
# Cowork's folder also holds the desktop app's own state and the person's documents, which change without any work.
_LAYOUTS = {
    "cowork": (
        ("*", "*", "local_*", "audit.jsonl"),
        ("*", "*", "local_*", ".claude", "projects", "*", "*.jsonl"),
    )
}
# Hidden files, lists of all sessions and SQLite's shared memory say nothing of when a session was held.
_NO_SESSION_STARTS, _NO_SESSION_END = (".", "index.", "sessions.", "sessions-index."), "-shm"


def _usual_folders() -> dict[str, list[Path]]:
    home = paths.home()
    editors = user_folders(*VS_CODES, "Cursor")
    # The Microsoft Store keeps an app's data inside its package.
    packaged = files.path_from_env("LOCALAPPDATA", "AppData/Local") / "Packages" / "Claude_pzs8sxrjxfjjc"
    claude_apps = [*(user.parent for user in user_folders("Claude")), packaged / "LocalCache/Roaming/Claude"]
    return {
        "cursor-cli": [
            home / ".cursor" / "chats",
            files.path_from_env("CURSOR_CONFIG_DIR", ".cursor") / "chats",
            files.path_from_env("XDG_CONFIG_HOME", ".config") / "cursor" / "chats",
        ],
        "cline": [
            *(editor / "globalStorage" / "saoudrizwan.claude-dev" / "tasks" for editor in editors),
            home / ".cline" / "data" / "sessions",
            home / ".cline" / "data" / "tasks",
        ],
        "amp": [files.data_dir() / "amp" / "threads"],
        "droid": [home / ".factory" / "sessions"],
        "kimi": [
            home / ".kimi" / "sessions",
            files.path_from_env("KIMI_CODE_HOME", ".kimi-code") / "sessions",
        ],
        "cowork": [app / "local-agent-mode-sessions" for app in claude_apps],
        "antigravity": [
            home / ".gemini" / product / "conversations"
            for product in ("antigravity", "antigravity-ide", "antigravity-cli")
        ],
        "junie": [home / ".junie" / "sessions", files.path_from_env("JUNIE_HOME", ".junie") / "sessions"],
    }


def _existing_folders() -> Iterator[tuple[str, list[Path]]]:
    for name, folders in _usual_folders().items():
        if existing := [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]:
            yield name, existing


def unread_agents() -> dict[str, list[str]]:
    """Return the history folders that exist, by the name of their agent as people write it."""
    return {catalog.UNREAD_AGENTS[name]: list(map(str, folders)) for name, folders in _existing_folders()}


def unread_notices(start: int, end: int, settings: UnreadSettings) -> list[Notice]:
    """Return a warning for each agent whose history may hold work between these times, unless it is ignored."""
    if not settings.enabled:
        return []
    notices = (
        _notice_of_use(name, folders, start, end)
        for name, folders in _existing_folders()
        if name not in settings.ignore
    )
    return list(filter(None, notices))


def _notice_of_use(name: str, folders: list[Path], start: int, end: int) -> Notice | None:
    for folder in folders:
        if sign := _sign_of_use(name, folder, start, end):
            message = (
                f"worklog cannot read {catalog.UNREAD_AGENTS[name]}, so work done with it may be missing: "
                f"its history in {paths.short(folder)} {sign}. Enter that work with `worklog add`. "
                f'If you never bill it, add "{name}" to sources.unread.ignore.'
            )
            return notice(name, "history_unread", message)
    return None


def _sign_of_use(name: str, root: Path, start: int, end: int) -> str:
    """Say why the folder may hold work between these times, or return "" if it holds none.

    Each file is judged by itself, so that later use hides no earlier one.
    """
    walker = Walker(name)

    def is_too_large() -> bool:
        return len(walker.names) + len(walker.folders) > MOST_LOOKED_AT

    def enter(parts: Parts) -> bool:
        return not is_too_large() and _leads_to_history(name, parts)

    for folder, file, parts, status in walker.files(root, _DEPTH, _may_be_session, enter=enter):
        if is_too_large():
            break
        written = status.st_mtime * clock.SECOND
        if written < start or not _is_history(name, (*parts, file)):
            continue
        if written < end:
            return "changed within the range"
        if _existed_by(status, folder_mtime_ns=walker.folders[folder]) < end:
            return "has a session that was begun by the range's end and changed since"
    if is_too_large():
        return "is too large to check for changes"
    return "could not be checked for changes" if walker.skipped else ""


def _may_be_session(file: str) -> bool:
    return not file.startswith(_NO_SESSION_STARTS) and not file.endswith(_NO_SESSION_END)


def _leads_to_history(name: str, parts: Parts) -> bool:
    """Tell whether a folder below an agent's may hold sessions."""
    if name not in _LAYOUTS:
        return not parts[-1].startswith(".")
    return any(len(parts) < len(layout) and _starts_like(parts, layout) for layout in _LAYOUTS[name])


def _is_history(name: str, parts: Parts) -> bool:
    """Tell whether a file lies where the agent keeps sessions. Without a known layout, any does."""
    if name not in _LAYOUTS:
        return True
    return any(len(parts) == len(layout) and _starts_like(parts, layout) for layout in _LAYOUTS[name])


def _starts_like(parts: Parts, layout: Parts) -> bool:
    return all(map(fnmatchcase, parts, layout))


def _existed_by(status: os.stat_result, *, folder_mtime_ns: int) -> float:
    """Return a time by which a file existed.

    Linux does not tell Python when a file was made, but nothing has been added to a folder since its mtime.
    """
    born: float = getattr(status, "st_birthtime", 0) or status.st_mtime
    return min(born * clock.SECOND, folder_mtime_ns / 1_000_000)
