"""Finds VS Code's chats, and counts once what their copies share."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from worklog.model import session_fields
from worklog.sources.agents.agent import Listing, Parsed, Related, Trace
from worklog.sources.agents.editors import VS_CODES, user_folders
from worklog.sources.agents.jsonl import MTIME_SLACK, JsonlAgent
from worklog.sources.reading.request import Request

Turns = dict[str, tuple[int, int]]  # the start and end of each request (a prompt and its answer), by its id


class VsCode(JsonlAgent[Turns]):
    """VS Code keeps a file for each chat, and can hold copies of one chat in several workspaces."""

    layout = (("workspaceStorage", "*", "chatSessions"), ("globalStorage", "emptyWindowChatSessions"))

    @staticmethod
    def is_session_file(name: str) -> bool:
        return name.endswith((".jsonl", ".json"))

    @staticmethod
    def session_id_of(folder: str, name: str) -> str:
        return os.path.splitext(name)[0]

    def places(self) -> list[Path]:
        """Return the user folders of all installations. A variable moves one, and the others stay where they were."""
        homes = user_folders(*VS_CODES)
        if moved := os.environ.get("VSCODE_APPDATA"):
            homes[:0] = [Path(moved, product, "User") for product in VS_CODES]
        return self.existing_places([self.home(), *homes] if self.place_was_chosen() else homes)

    def find(self, request: Request) -> Listing:
        """List the recent chats with their older copies, which may be the only ones to know their directory."""
        listed = super().find(Request())
        paths = {trace.path for trace in listed.traces}
        fresh = {trace.id for trace in listed.traces if trace.mtime >= request.start - MTIME_SLACK}
        # A `.json` stays beside the `.jsonl` that took its place.
        traces = [trace for trace in listed.traces if trace.id in fresh and trace.path + "l" not in paths]
        return replace(listed, traces=traces)

    def may_be_child(self, trace: Trace) -> bool:
        return False

    def relate(self, parsed: Sequence[Parsed[Turns]]) -> Related:
        """Count a request that several copies hold only once, as the latest copy has it."""
        counted: set[tuple[str, str]] = set()
        sessions = []
        for part in sorted(parsed, key=_recency, reverse=True):
            if session := part.session:
                copied = {at for id, turn in part.links.items() if (session.id, id) in counted for at in turn}
                if copied:
                    session_fields.drop_copies(session, copied)
                counted |= {(session.id, id) for id in part.links}
                sessions.append(session)
        return Related(sessions)


def _recency(part: Parsed[Turns]) -> tuple[int, int, str]:
    """Return the sort key that puts a chat's latest copy last."""
    return max((end for _, end in part.links.values()), default=0), part.trace.mtime, part.trace.path
