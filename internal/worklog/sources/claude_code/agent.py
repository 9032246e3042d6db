"""Finds Claude Code's transcripts and relates them to each other."""

import os
from pathlib import Path

from worklog import files
from worklog.model import Session
from worklog.reading.documents import optional_document
from worklog.reading.parser import Parser
from worklog.reading.records import text
from worklog.sources.agent import Parsed, Trace
from worklog.sources.jsonl import JsonlAgent


class ClaudeCode(JsonlAgent):
    name, variable, default_home, history = "claude-code", "CLAUDE_CONFIG_DIR", ".claude", "projects"
    depth = 5

    @staticmethod
    def parser() -> type[Parser]:
        from worklog.sources.claude_code.parser import TranscriptParser

        return TranscriptParser

    @staticmethod
    def wanted(name: str) -> bool:
        return name.endswith(".jsonl")

    @staticmethod
    def id_of(folder: str, name: str) -> str:
        return name.removesuffix(".jsonl").removeprefix("agent-")

    def places(self) -> list[Path]:
        places = super().places()
        older = files.place("XDG_CONFIG_HOME", ".config") / "claude" / self.history
        if not self.place_was_chosen() and os.path.isdir(older):
            places.insert(os.path.isdir(places[0]), older)
        return places

    def may_be_child(self, trace: Trace) -> bool:
        return os.path.basename(trace.path).startswith("agent-")

    def is_noise(self, parsed: Parsed) -> bool:
        return bool(parsed.links.is_warmup)

    def relate(self, parsed: list[Parsed]) -> list[Session]:
        summaries = [summary for entry in parsed for summary in entry.links.summaries]
        owners: dict[str, str] = {}
        sessions = []
        for entry in sorted(parsed, key=_original_first):
            session, links = entry.session, entry.links
            if session is None or links.is_warmup:
                continue
            if links.lines and not session.title:
                session.title = next((title for line, title in summaries[::-1] if line in links.lines), "")
            if session.delegated and not session.title:
                record = optional_document(entry.trace.path.removesuffix(".jsonl") + ".meta.json")
                session.title = text(record.get("description"))
            copied = {
                at for key, at in links.keys.items() if owners.setdefault(key, session.id) != session.id
            }
            if copied:
                _drop_copies(session, copied)
            sessions.append(session)
        return sessions


def _original_first(entry: Parsed) -> tuple[bool, int, str]:
    """Which file keeps a line that several hold unmarked. The answer must not depend on the range."""
    session = entry.session
    return (session.delegated, session.created, session.id) if session else (True, 0, "")


def _drop_copies(session: Session, copied: set[int]) -> None:
    turns = [(start, end) for start, end in session.turns if start in copied]

    def own(at: int) -> bool:
        return at not in copied and not any(start <= at <= end for start, end in turns)

    session.prompts = [prompt for prompt in session.prompts if prompt.at not in copied]
    session.replies = [at for at in session.replies if at not in copied]
    session.turns = [turn for turn in session.turns if turn[0] not in copied]
    session.marks = list(filter(own, session.marks)) + [end for _, end in session.turns]
    session.files = [change for change in session.files if own(change[0])]
