"""Finds Codex's rollouts (its session files), and joins and names them as threads (its sessions).

A trace is one rollout as it is known before it is read, and a part is what reading it gave.
"""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, date
from functools import lru_cache
from pathlib import Path

from worklog.core import clock
from worklog.core.errors import reason
from worklog.core.notices import Notice, notice
from worklog.model.catalog import AgentFacts
from worklog.model.session import Message
from worklog.settings import Settings
from worklog.sources.agents import xcode
from worklog.sources.agents.abilities import Cacheable, Indexed
from worklog.sources.agents.agent import Listing, Parsed, Related, Trace, newest
from worklog.sources.agents.codex import names, state
from worklog.sources.agents.codex.history import RolloutLinks, join_rollouts
from worklog.sources.agents.codex.index import thread_names
from worklog.sources.agents.jsonl import JsonlAgent
from worklog.sources.reading.lines import Lines
from worklog.sources.reading.records import text
from worklog.sources.reading.request import Depth, Request
from worklog.sources.reading.walk import Parts, Walker

_PACKED_TAIL_LIMIT = 1 << 20
_LISTED_DAYS_LIMIT = 4000
_PACKING_RATIO = 10
_ID_OFFSET, _UUID_LENGTH = len("rollout-2026-09-29T09-00-00-"), 36
_DAY_FOLDERS = "[0-9]*/[0-9]*/[0-9]*"

Part = Parsed[RolloutLinks]


class Codex(JsonlAgent[RolloutLinks], Indexed[RolloutLinks], Cacheable[RolloutLinks]):
    """Codex keeps each thread in rollout files, in folders named by date, and the threads' names in an index."""

    history, depth, discovery = "sessions", 4, "rollouts"
    links_type = RolloutLinks
    is_session_file = staticmethod(names.is_rollout)

    def __init__(self, facts: AgentFacts, settings: Settings) -> None:
        super().__init__(facts, settings)
        self.codex_settings = settings.sources.codex
        is_moved = bool(self.codex_settings.sessions_dir)
        self._xcode_homes = [] if is_moved else xcode.homes(xcode.CODEX, self.codex_settings)

    @staticmethod
    def session_id_of(folder: str, name: str) -> str:
        return names.thread_id(name)

    def _under_homes(self, chosen: Path | None, name: str) -> list[Path]:
        """Return the path of this name in each home. A path that the user chose replaces the main home's."""
        others = (*self._xcode_homes, *self.codex_settings.extra_homes)
        return [chosen or self.home() / name, *(home / name for home in others)]

    def live_places(self) -> list[Path]:
        return self._under_homes(self.codex_settings.sessions_dir, "sessions")

    def archives(self) -> list[Path]:
        if not self.codex_settings.include_archived:
            return []
        return self._under_homes(self.codex_settings.archived_dir, "archived_sessions")

    def places(self) -> list[Path]:
        return self.live_places() + self.archives()

    def own_paths(self) -> list[Path]:
        return [*super().own_paths(), *self._xcode_homes, *map(Path, self.companions())]

    def companions(self) -> list[str]:
        return [
            str(index)
            for index in self._under_homes(self.codex_settings.session_index, "session_index.jsonl")
        ]

    def place_was_chosen(self) -> bool:
        return bool(self.codex_settings.sessions_dir) or super().place_was_chosen()

    def find(self, request: Request) -> Listing:
        """List the live rollouts, and the archived ones of threads that have no live file."""
        live, live_walkers = self._list_rollouts(self.live_places(), request)
        archived, archive_walkers = self._list_rollouts(self.archives(), request)
        if archived:
            live_ids = _live_thread_ids(live_walkers, archived)
            archived = [trace._replace(archived=True) for trace in archived if trace.id not in live_ids]
        paths, walkers = {trace.path for trace in live + archived}, live_walkers + archive_walkers
        return Listing(
            traces=[trace for trace in live + archived if not _has_plain_twin(trace, paths)],
            missing=self.missing_place_notices(),
            skipped=[skipped for walker in walkers for skipped in walker.skipped],
            folders={folder: mtime for walker in walkers for folder, mtime in walker.folders.items()},
        )

    def _list_rollouts(self, roots: list[Path], request: Request) -> tuple[list[Trace], list[Walker]]:
        """List the rollouts under these roots, and return the walkers that did so too.

        Without `find_resumed`, a root's whole tree is walked only if the window's day folders hold no file.
        """
        days = _day_folders(request)
        on_the_way = {day[:length] for day in days for length in (1, 2, 3)}
        whole_tree = Walker(self.name)
        walkers, traces = [whole_tree], []
        for root in roots:
            in_days: list[Trace] = []
            if days and not self.codex_settings.find_resumed:
                walkers.append(only_days := Walker(self.name))
                listed = self.recent_traces(
                    only_days, root, request, always=days, enter=on_the_way.__contains__
                )
                in_days = [trace for trace in listed if Path(trace.path).parent.parts[-3:] in days]
            traces += in_days or self.recent_traces(whole_tree, root, request, always=days)
        return list(dict.fromkeys(traces)), walkers

    def latest(self, count: int) -> list[Trace]:
        """Return the newest rollouts of the last day folders, so that a large store need not be listed."""
        import glob

        days = [(day, root) for root in self.places() for day in glob.glob(_DAY_FOLDERS, root_dir=root)]
        traces: list[Trace] = []
        for day, root in sorted(days, reverse=True):
            traces += self.recent_traces(Walker(self.name), root / day, Request())
            if len(traces) >= count:
                return newest(traces, count)
        return super().latest(count)

    def bytes_to_read(self, trace: Trace, request: Request) -> int:
        created = names.uuid7_time(trace.id) or trace.mtime - 1
        covered = min(trace.mtime, request.end + clock.DAY) - max(created, request.start - clock.DAY)
        if trace.path.endswith(".zst") and covered >= 0:
            return trace.size * _PACKING_RATIO
        if trace.size <= request.whole_up_to and covered >= 0:
            return trace.size
        # A long-lived thread is read for the share of its life that the window covers.
        return int(trace.size * min(1, max(0, covered) / max(1, trace.mtime - created)))

    def trace_at(self, path: str) -> Trace | None:
        if (trace := super().trace_at(path)) or not path.endswith((".jsonl", ".zst")):
            return trace
        # A rollout saved under another name is known by its session_meta.
        trace = Trace(path, "", os.stat(path).st_size, 0)
        session = self.read(trace, Request(Depth.IDENTITY, timezone="UTC")).session
        return trace._replace(id=session.id) if session and session.id else None

    def last_active(self, trace: Trace) -> int:
        """Return the time of the rollout's last line.

        A compressed file has no tail to read: a small one is unpacked, and a large one's mtime serves.
        """
        if not trace.path.endswith(".zst"):
            return super().last_active(trace)
        last = None
        try:
            with Lines(trace.path) as lines:
                for buffer, end in lines.runs():
                    if lines.offset > _PACKED_TAIL_LIMIT:
                        return trace.mtime
                    last_line = buffer[buffer.rfind(b"\n", 0, end - 1) + 1 : end]
                    last = self.driver.line_time(bytes(last_line)) or last
        except OSError:
            pass  # reading the session gives the notice
        return last or trace.mtime

    def index(self) -> Iterator[Part | Notice] | Notice | None:
        """List the threads from Codex's state database, if the settings allow it."""
        if not self.codex_settings.state_db:
            return None
        moved = None if self.agent_settings.home else os.environ.get("CODEX_SQLITE_HOME")
        try:
            if self.codex_settings.extra_homes:
                raise OSError("it knows nothing of extra_homes")
            if self._xcode_homes:
                raise OSError("it knows nothing of Xcode's home")
            rows = state.read_threads(Path(moved) if moved else self.home())
        except OSError as error:
            message = f"listing from the rollouts, as the state database cannot serve: {reason(error)}"
            return notice(self.name, "state_db_unreadable", message)
        return self._confirmed_threads(rows)

    def _confirmed_threads(self, rows: list[dict[str, object]]) -> Iterator[Part | Notice]:
        """Yield the thread of each row whose rollout exists and begins with its id, and a notice for any other."""
        prompts = self.settings.include_prompts
        request = Request(
            Depth.SUMMARY if prompts else Depth.IDENTITY, prompts=prompts, timezone=self.settings.timezone
        )
        roots = self._under_homes(self.codex_settings.archived_dir, "archived_sessions") + self.live_places()
        for row in rows:
            archived = bool(row.get("archived"))
            path = next(filter(os.path.isfile, state.rollout_paths(row, roots)), None)
            part = None
            if path and (trace := super().trace_at(path)):
                part = self.read(
                    trace._replace(mtime=state.updated_at(row) or trace.mtime, archived=archived), request
                )
            if part and part.session and part.session.id == row["id"] and not part.notices:
                part.session.title = text(row.get("name"))
                if self.codex_settings.include_archived or not archived:
                    yield part
            else:
                message = f"left out {row['id']}, as the state database names no readable rollout of it under the Codex home"
                yield notice(self.name, "state_db_stale", message)

    def relate(self, parsed: Sequence[Part]) -> Related:
        """Drop the archived files of a live thread, and name the threads from the index."""
        sessions = super().relate(parsed).sessions
        live = {session.id for session in sessions if not session.archived}
        sessions = [session for session in sessions if not (session.archived and session.id in live)]
        if not sessions and not os.path.isdir(self.places()[0]):
            return Related([])
        notices = []
        for index in reversed(self.companions()):
            titles, problems = thread_names(Path(index), {session.id for session in sessions})
            notices += problems
            for session in sessions:
                session.title = titles.get(session.id, session.title)
        return Related(sessions, notices)

    def conversation(
        self, parts: Sequence[Part], everything: list[Trace] | None
    ) -> tuple[list[Message], list[Notice]]:
        """Join the thread's rollouts. Given `everything`, add what a fork inherited from other threads' rollouts."""

        def read_other_rollout(rollout: str) -> Part | None:
            for trace in everything or ():
                if rollout in trace.path and names.rollout_id(names.plain_name(trace.path)) == rollout:
                    return self.read(trace, Request(Depth.CONVERSATION, timezone=self.settings.timezone))
            return None

        return join_rollouts(parts, None if everything is None else read_other_rollout)


def _live_thread_ids(live_walkers: list[Walker], archived: list[Trace]) -> set[str]:
    """Return the ids of the live threads that may also have one of the archived files."""
    # Few names need parsing: the id starts after "rollout-" and a time.
    starts = {trace.id[:_UUID_LENGTH] for trace in archived}
    has_odd_id = any(len(start) < _UUID_LENGTH for start in starts)
    live_names = (name for walker in live_walkers for name in walker.names)
    twins = (
        name for name in live_names if has_odd_id or name[_ID_OFFSET : _ID_OFFSET + _UUID_LENGTH] in starts
    )
    return set(map(names.thread_id, twins))


def _has_plain_twin(trace: Trace, paths: set[str]) -> bool:
    """Tell whether the trace is a compressed copy of a file that is listed too."""
    return trace.path.endswith(".zst") and trace.path.removesuffix(".zst") in paths


def _day_folders(request: Request) -> frozenset[Parts]:
    """Return the day folders of the request's window, or none if there are too many to list.

    Folders are named in the writer's zone, so a day is added on each side.
    """
    first, last = (clock.local_date(at, UTC).toordinal() for at in (request.start, request.end - 1))
    if last - first > _LISTED_DAYS_LIMIT:
        return frozenset()
    return _folders_of_days(first - 1, last + 1)


@lru_cache(maxsize=8)
def _folders_of_days(first: int, last: int) -> frozenset[Parts]:
    """Return the folders of the days with these ordinals, both included."""
    return frozenset(tuple(date.fromordinal(day).isoformat().split("-")) for day in range(first, last + 1))
