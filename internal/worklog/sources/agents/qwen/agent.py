"""Finds Qwen Code's chats."""

import os
from pathlib import Path

from worklog.sources.agents.agent import Trace
from worklog.sources.agents.jsonl import JsonlAgent
from worklog.sources.reading.documents import optional_settings
from worklog.sources.reading.records import table, text


class Qwen(JsonlAgent[None]):
    """Qwen Code keeps a file for each chat and subagent, in a folder for each project."""

    history = "projects"
    layout = (("*", "chats"), ("*", "chats", "archive"), ("*", "subagents", "*"))

    @staticmethod
    def is_session_file(name: str) -> bool:
        return name.endswith(".jsonl")

    @staticmethod
    def session_id_of(folder: str, name: str) -> str:
        return name.removesuffix(".jsonl").removeprefix("agent-")

    @staticmethod
    def is_archive(folder: str) -> bool:
        return os.path.basename(folder) == "archive"

    def places(self) -> list[Path]:
        """Return a moved output folder first, and then the usual one, which may still hold earlier work."""
        moved = "" if self.agent_settings.home else os.environ.get("QWEN_RUNTIME_DIR", "")
        if not moved:
            advanced = table(optional_settings(self.home() / "settings.json").get("advanced"))
            moved = text(advanced.get("runtimeOutputDir"))
        # A relative one lies in each project, and cannot be found from here.
        root = Path(os.path.expanduser(moved.replace("\0", "")))
        return ([root / self.history] if root.is_absolute() else []) + super().places()

    def may_be_child(self, trace: Trace) -> bool:
        return os.path.basename(trace.path).startswith("agent-")
