"""Finds Copilot CLI's sessions, and the subagents inside them."""

import os
from collections.abc import Sequence

from worklog.model.session import Session
from worklog.sources.agents.abilities import Nesting
from worklog.sources.agents.agent import Parsed, Related, Trace
from worklog.sources.agents.jsonl import JsonlAgent

EVENTS, WORKSPACE = "events.jsonl", "workspace.yaml"

Subagents = list[Session]  # what a parsed file's `links` hold


class Copilot(JsonlAgent[Subagents], Nesting[Subagents]):
    """Copilot CLI keeps each session in a folder, and its subagents' events among the session's own."""

    history, depth, beside = "session-state", 1, (WORKSPACE,)
    file_in_session_folder = EVENTS

    @staticmethod
    def is_session_file(name: str) -> bool:
        """Accept a folder's events file, or a lone file named by a UUID, as early releases wrote."""
        return name == EVENTS or (name.endswith(".jsonl") and name.count("-") == 4)

    @staticmethod
    def session_id_of(folder: str, name: str) -> str:
        return os.path.basename(folder) if name == EVENTS else name.removesuffix(".jsonl")

    def may_be_child(self, trace: Trace) -> bool:
        return False

    def last_active(self, trace: Trace) -> int:
        is_subagent = trace.id != self.session_id_of(*os.path.split(trace.path))
        return trace.mtime if is_subagent else super().last_active(trace)

    def within(self, parsed: Parsed[Subagents]) -> list[Parsed[Subagents]]:
        def trace_of(subagent: Session) -> Trace:
            return parsed.trace._replace(
                id=subagent.id, mtime=max(subagent.times(), default=subagent.created)
            )

        return [Parsed(trace_of(subagent), subagent, [], []) for subagent in parsed.links]

    def relate(self, parsed: Sequence[Parsed[Subagents]]) -> Related:
        """Add the subagents as sessions of their own."""
        subagents = [subagent for part in parsed for subagent in part.links]
        return Related(super().relate(parsed).sessions + subagents)
