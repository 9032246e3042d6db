"""Finds Codex's rollouts and relates them to each other."""

import os
from collections.abc import Iterator
from datetime import UTC, date
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from worklog import clock
from worklog.errors import reason
from worklog.model import Message, Session, notice
from worklog.reading.lines import Lines
from worklog.reading.parser import Parser
from worklog.reading.records import text
from worklog.reading.request import Depth, Request
from worklog.reading.walk import Walker
from worklog.settings import Settings
from worklog.sources.agent import Parsed, Trace
from worklog.sources.codex import names
from worklog.sources.codex.index import thread_names
from worklog.sources.jsonl import JsonlAgent

_PACKED_TAIL_LIMIT = 1 << 20
_LISTED_DAYS_LIMIT = 4000


class Codex(JsonlAgent):
    name, variable, default_home, history = "codex", "CODEX_HOME", ".codex", "sessions"
    depth, discovery, any_line_counts = 4, "rollouts", True
    wanted = staticmethod(names.is_rollout)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.options = settings.sources.codex

    @staticmethod
    def parser() -> type[Parser]:
        from worklog.sources.codex.parser import RolloutParser

        return RolloutParser

    @staticmethod
    def id_of(folder: str, name: str) -> str:
        return names.thread_id(name)

    def _under_homes(self, chosen: Path | None, name: str) -> list[Path]:
        return [chosen or self.home() / name, *(home / name for home in self.options.extra_homes)]

    def live_places(self) -> list[Path]:
        return self._under_homes(self.options.sessions_dir, "sessions")

    def archives(self) -> list[Path]:
        if not self.options.include_archived:
            return []
        return self._under_homes(self.options.archived_dir, "archived_sessions")

    def places(self) -> list[Path]:
        return self.live_places() + self.archives()

    def companions(self) -> list[str]:
        return [str(index) for index in self._under_homes(self.options.session_index, "session_index.jsonl")]

    def place_was_chosen(self) -> bool:
        return bool(self.options.sessions_dir) or super().place_was_chosen()

    def find(self, request: Request) -> list[Trace]:
        self.check_places()
        self.folders = {}
        live_names: list[str] = []
        live = self._scan(self.live_places(), request, live_names)
        archived = self._scan(self.archives(), request, [])
        if archived:
            # Few names need parsing: the id starts after "rollout-" and a time.
            starts = {trace.id[:4] for trace in archived}
            unsure = any(len(start) < 4 for start in starts)
            live_ids = {names.thread_id(name) for name in live_names if unsure or name[28:32] in starts}
            archived = [trace._replace(archived=True) for trace in archived if trace.id not in live_ids]
        paths = {trace.path for trace in live + archived}
        return [
            trace
            for trace in live + archived
            if not (trace.path.endswith(".zst") and trace.path[:-4] in paths)
        ]

    def _scan(self, roots: list[Path], request: Request, all_names: list[str]) -> list[Trace]:
        days = _day_folders(request)
        on_the_way = {day[:length] for day in days for length in (1, 2, 3)}
        walker, traces = Walker(self.name, self.notices), []
        for root in roots:
            in_days: list[Trace] = []
            if days and not self.options.find_resumed:
                lister = Walker(self.name, self.notices)
                listed = self.recent(lister, root, request, days, on_the_way.__contains__)
                in_days = [trace for trace in listed if Path(trace.path).parent.parts[-3:] in days]
                all_names += lister.names
            traces += in_days or self.recent(walker, root, request, days)
        self.folders |= walker.folders
        all_names += walker.names
        return list(dict.fromkeys(traces))

    def effort(self, trace: Trace, request: Request) -> int:
        # A long-lived thread is read for the share of its life that the window covers.
        born = names.uuid7_time(trace.id) or trace.mtime - 1
        covered = min(trace.mtime, request.end + clock.DAY) - max(born, request.start - clock.DAY)
        share = min(1, max(0, covered) / max(1, trace.mtime - born))
        return int(trace.size * (10 if trace.path.endswith(".zst") and covered >= 0 else share))

    def last_active(self, trace: Trace) -> int:
        """A compressed file has no tail to read: a small one is unpacked, and a large one's mtime serves."""
        if not trace.path.endswith(".zst"):
            return super().last_active(trace)
        last = None
        try:
            with Lines(trace.path) as lines:
                for buffer, end in lines.runs():
                    if lines.offset > _PACKED_TAIL_LIMIT:
                        return trace.mtime
                    last = self.parser().date(bytes(buffer[buffer.rfind(10, 0, end - 1) + 1 : end])) or last
        except OSError:
            pass  # reading the session gives the notice
        return last or trace.mtime

    def indexed(self) -> Iterator[Parsed] | None:
        if not self.options.state_db:
            return None
        from worklog.sources.codex import state

        moved = None if self.block.home else os.environ.get("CODEX_SQLITE_HOME")
        try:
            if self.options.extra_homes:
                raise OSError("it knows nothing of extra_homes")
            rows = state.rows(Path(moved) if moved else self.home())
        except OSError as error:
            message = f"listing from the rollouts, as the state database cannot serve: {reason(error)}"
            self.notices.append(notice(self.name, "state_db_unreadable", message))
            return None
        return self._confirmed(rows)

    def _confirmed(self, rows: list[dict[str, Any]]) -> Iterator[Parsed]:
        """The rows whose rollout exists and begins with their id."""
        from worklog.sources.codex import state

        request = Request(Depth.SUMMARY if self.settings.include_prompts else Depth.IDENTITY)
        request = replace(request, prompts=self.settings.include_prompts, timezone=self.settings.timezone)
        for row in rows:
            archived = bool(row.get("archived"))
            paths = state.rollout_paths(
                row, self._under_homes(self.options.archived_dir, "archived_sessions") + self.live_places()
            )
            trace = next((self.trace_at(path) for path in paths if os.path.isfile(path)), None)
            parsed = trace and self.read(
                trace._replace(mtime=state.updated(row) or trace.mtime, archived=archived), request
            )
            if parsed and parsed.session and parsed.session.id == row["id"] and not parsed.notices:
                parsed.session.title = text(row.get("name"))
                if self.options.include_archived or not archived:
                    yield parsed
            else:
                message = f"left out {row['id']}, as the state database names no readable rollout of it under the Codex home"
                self.notices.append(notice(self.name, "state_db_stale", message))

    def relate(self, parsed: list[Parsed]) -> list[Session]:
        sessions = super().relate(parsed)
        live = {session.id for session in sessions if not session.archived}
        sessions = [session for session in sessions if not (session.archived and session.id in live)]
        self.name_threads(sessions)
        return sessions

    def name_threads(self, sessions: list[Session]) -> None:
        if not sessions and not os.path.isdir(self.places()[0]):
            return
        wanted, titles = {session.id for session in sessions}, dict[str, str]()
        for index in reversed(self.companions()):
            titles |= thread_names(Path(index), wanted, self.notices)
        for session in sessions:
            session.title = titles.get(session.id, session.title)

    def conversation(self, parts: list[Parsed], everything: list[Trace] | None) -> list[Message]:
        from worklog.sources.codex.history import join

        def outside(rollout: str) -> Parsed | None:
            for trace in everything or ():
                if rollout in trace.path and names.rollout_id(names.plain_name(trace.path)) == rollout:
                    parsed = self.read(trace, Request(Depth.CONVERSATION, timezone=self.settings.timezone))
                    self.notices += parsed.notices
                    return parsed
            return None

        return join(parts, None if everything is None else outside, self.notices)


def _day_folders(request: Request) -> frozenset[tuple[str, ...]]:
    """Folders are named in the writer's zone, so a day is added on each side."""
    first, last = (clock.local_date(at, UTC).toordinal() for at in (request.start, request.end - 1))
    if last - first > _LISTED_DAYS_LIMIT:
        return frozenset()
    return frozenset(
        tuple(date.fromordinal(day).isoformat().split("-")) for day in range(first - 1, last + 2)
    )
