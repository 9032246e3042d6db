"""Finds Grok Build's session folders."""

import os
from collections.abc import Sequence

from worklog.sources.agents.agent import Parsed, Related
from worklog.sources.agents.jsonl import JsonlAgent

_UPDATES, SUMMARY = "updates.jsonl", "summary.json"

Parents = dict[str, str]  # the parent's id, by the id of each subagent that a session spawned


class Grok(JsonlAgent[Parents]):
    """Grok Build keeps each session in a folder that is named by its id."""

    history, depth, beside = "sessions", 2, (SUMMARY,)
    file_in_session_folder = _UPDATES

    @staticmethod
    def is_session_file(name: str) -> bool:
        return name == _UPDATES

    @staticmethod
    def session_id_of(folder: str, name: str) -> str:
        return os.path.basename(folder)

    def relate(self, parsed: Sequence[Parsed[Parents]]) -> Related:
        """Give each subagent the parent that spawned it."""
        parents = {child: parent for part in parsed for child, parent in part.links.items()}
        related = super().relate(parsed)
        for session in related.sessions:
            session.parent = session.parent or parents.get(session.id, "")
        return related
