"""Finds VS Code's chats, and counts once what their copies share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from worklog.model import session_fields
from worklog.sources.agents.agent import Listing, Parsed, Related, Trace
from worklog.sources.agents.editors import VS_CODES, user_folders
from worklog.sources.agents.jsonl import MTIME_SLACK, JsonlAgent
from worklog.sources.reading.request import Request

Turns = dict[str, tuple[int, int]]  # the start and end of each request (a prompt and its answer), by its id


class ChatCopy(NamedTuple):
    """What one file of a chat holds, for comparing it with the chat's copies in other workspaces."""

    turns: Turns
    in_one_folder: bool  # its window was opened on a folder, so its directory is certain


class VsCode(JsonlAgent[ChatCopy]):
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

    def relate(self, parsed: Sequence[Parsed[ChatCopy]]) -> Related:
        """Count a request that several copies hold only once, as the latest copy has it.

        Adding a folder to a window copies its chats, which still began in the folder that it had until then.
        """
        oldest_first = sorted(parsed, key=_recency)
        began_in = {
            part.session.id: part.session.cwd
            for part in oldest_first
            if part.session and part.links.in_one_folder
        }
        counted: set[tuple[str, str]] = set()
        sessions = []
        for part in reversed(oldest_first):
            if session := part.session:
                turns = part.links.turns
                if copied := {at for id, turn in turns.items() if (session.id, id) in counted for at in turn}:
                    session_fields.drop_copies(session, copied)
                counted |= {(session.id, id) for id in turns}
                if folder := began_in.get(session.id):
                    session.cwd = folder
                    session.directories[:1] = [(at, folder) for at, _ in session.directories[:1]]
                sessions.append(session)
        return Related(sessions)


def _recency(part: Parsed[ChatCopy]) -> tuple[int, int, str]:
    """Return the sort key that puts a chat's latest copy last."""
    return max((end for _, end in part.links.turns.values()), default=0), part.trace.mtime, part.trace.path
