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

PARENTS_FOLDER = r"[\\/]\d{4}-\d\d-\d\dT[\d-]+Z_([^\\/]+)[\\/]"  # of an extension's subagent


class Pi(JsonlAgent[None], Cacheable[None]):
    history, depth = "sessions", 3
    links_type = NoneType

    @staticmethod
    def wanted(name: str) -> bool:
        return name.endswith(".jsonl")

    @staticmethod
    def id_of(folder: str, name: str) -> str:
        return name.removesuffix(".jsonl").rpartition("_")[2]

    def places(self) -> list[Path]:
        """A moved sessions folder comes first; the usual one may still hold earlier work."""
        moved = "" if self.block.home else os.environ.get("PI_CODING_AGENT_SESSION_DIR", "")
        moved = moved or text(optional_document(self.home() / "settings.json").get("sessionDir"))
        first = [self.home() / os.path.expanduser(moved)] if moved and "\0" not in moved else []
        return first + super().places()

    def may_be_child(self, trace: Trace) -> bool:
        return bool(re.search(PARENTS_FOLDER, trace.path))
