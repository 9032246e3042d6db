"""Finds Pi's session files."""

import os
import re
from pathlib import Path
from types import NoneType

from worklog.sources.agents.abilities import Cacheable
from worklog.sources.agents.agent import Trace
from worklog.sources.agents.jsonl import JsonlAgent
from worklog.sources.reading.documents import optional_document
from worklog.sources.reading.records import text

# An extension keeps its subagents in a folder named after their parent's file. Group 1 is the parent's id.
PARENTS_FOLDER = r"[\\/]\d{4}-\d\d-\d\dT[\d-]+Z_([^\\/]+)[\\/]"


class Pi(JsonlAgent[None], Cacheable[None]):
    """Pi keeps each session in one file, whose name ends with the session's id."""

    history, depth = "sessions", 3
    links_type = NoneType

    @staticmethod
    def is_session_file(name: str) -> bool:
        return name.endswith(".jsonl")

    @staticmethod
    def session_id_of(folder: str, name: str) -> str:
        return name.removesuffix(".jsonl").rpartition("_")[2]

    def places(self) -> list[Path]:
        """Return a moved sessions folder first, and then the usual one, which may still hold earlier work."""
        moved = "" if self.agent_settings.home else os.environ.get("PI_CODING_AGENT_SESSION_DIR", "")
        moved = moved or text(optional_document(self.home() / "settings.json").get("sessionDir"))
        first = [self.home() / os.path.expanduser(moved)] if moved and "\0" not in moved else []
        return first + super().places()

    def may_be_child(self, trace: Trace) -> bool:
        return bool(re.search(PARENTS_FOLDER, trace.path))
