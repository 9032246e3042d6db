"""Finds Claude Code's transcripts and sorts out the lines and titles that they share."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import dropwhile, takewhile
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from worklog.core import clock, files
from worklog.core.files import written_at
from worklog.model import session_fields
from worklog.sources.agents import xcode
from worklog.sources.agents.abilities import Cacheable, Expiring, Recovering, Retention
from worklog.sources.agents.agent import Listing, Parsed, Related, Trace, import_named
from worklog.sources.agents.jsonl import FROZEN_MTIME, JsonlAgent
from worklog.sources.reading.documents import optional_document
from worklog.sources.reading.records import text
from worklog.sources.reading.request import Depth, Request

_USUAL_DAYS_KEPT, _MOST_DAYS_KEPT = 30, 100_000


class TranscriptLinks(Struct, frozen=True):
    """What is needed, once all transcripts are read, to drop copied lines and to find titles in other files."""

    keys: dict[str, int]  # the time of each prompt and reply, by the id that its copies share
    summaries: list[tuple[str, str]]  # the line that each describes, perhaps in another file, and its text
    lines: set[str]  # the ids of its lines, if it has no title yet and a summary may give it one
    is_warmup: bool  # it is a subagent that the program starts at each launch, and no session


Part = Parsed[TranscriptLinks]


class ClaudeCode(
    JsonlAgent[TranscriptLinks], Recovering[TranscriptLinks], Cacheable[TranscriptLinks], Expiring
):
    """Claude Code keeps a transcript for each session and subagent, in a folder for each project."""

    history, depth = "projects", 5
    links_type = TranscriptLinks

    @staticmethod
    def is_session_file(name: str) -> bool:
        return name.endswith(".jsonl")

    @staticmethod
    def session_id_of(folder: str, name: str) -> str:
        return name.removesuffix(".jsonl").removeprefix("agent-")

    def places(self) -> list[Path]:
        """Return the usual places, and those that exist of older releases and of Xcode."""
        main, *extra = super().places()
        homes = xcode.homes(xcode.CLAUDE_CODE, self.agent_settings)
        if not self.place_was_chosen():
            homes.insert(0, files.path_from_env("XDG_CONFIG_HOME", ".config") / "claude")
        others = [home / self.history for home in homes if os.path.isdir(home / self.history)]
        is_first = self.place_was_chosen() or os.path.isdir(main)
        return [main, *others, *extra] if is_first else [*others, main, *extra]

    def own_paths(self) -> list[Path]:
        return [place.parent for place in self.places()]

    def may_be_child(self, trace: Trace) -> bool:
        return os.path.basename(trace.path).startswith("agent-")

    def is_noise(self, parsed: Part) -> bool:
        return parsed.links.is_warmup

    def links_within(self, links: TranscriptLinks, start: int, end: int) -> TranscriptLinks:
        return replace(links, keys={key: at for key, at in links.keys.items() if start <= at < end})

    def relate(self, parsed: Sequence[Part]) -> Related:
        """Take titles from other files, and leave each line that several hold to one of them."""
        summaries = [summary for part in parsed for summary in part.links.summaries]
        owners: dict[str, str] = {}
        sessions = []
        for part in sorted(parsed, key=_original_first):
            session, links = part.session, part.links
            if session is None or links.is_warmup:
                continue
            if links.lines and not session.title:
                session.title = next(
                    (title for line, title in reversed(summaries) if line in links.lines), ""
                )
            if session.delegated and not session.title:
                record = optional_document(part.trace.path.removesuffix(".jsonl") + ".meta.json")
                session.title = text(record.get("description"))
            session_fields.drop_claimed(session, links.keys, owners)
            sessions.append(session)
        return Related(sessions)

    def recover(self, listed: Listing, request: Request) -> Related:
        """Recover the prompts of deleted transcripts from each home's history.jsonl."""
        related, transcripts = Related([]), {self.session_id_of("", name) for name in listed.names}
        histories = (os.path.realpath(projects.parent / "history.jsonl") for projects in self.places())
        for history in dict.fromkeys(histories):
            if (written := written_at(history)) is not None and written >= request.start - FROZEN_MTIME:
                recovered: Related = import_named(self.facts.recovery)(history, request, transcripts)
                related.sessions.extend(recovered.sessions)
                related.notices.extend(recovered.notices)
        return related

    def retention(self) -> Retention | None:
        projects = self.places()[0]
        if not os.path.isdir(projects):
            return None
        setting = optional_document(projects.parent / "settings.json").get("cleanupPeriodDays")
        days = (
            min(setting, _MOST_DAYS_KEPT)
            if isinstance(setting, int | float) and setting >= 0
            else _USUAL_DAYS_KEPT
        )
        return Retention(
            period=int(days * clock.DAY),
            program="Claude Code",
            remedy="raise cleanupPeriodDays in its settings.json",
            last_launched=written_at(str(projects.parent / "history.jsonl")) or 0,
        )

    def expiring_activity(self) -> list[int]:
        return [at for at, _ in self._expiring_traces]

    def has_never_cleaned(self, overdue_before: int) -> bool:
        """Look for an overdue transcript. One whose file was written to lately may have been spared for that."""
        overdue = takewhile(lambda pair: pair[0] < overdue_before, self._expiring_traces)
        return any(trace.mtime < overdue_before and not self._is_spared(trace) for _, trace in overdue)

    @cached_property
    def _expiring_traces(self) -> list[tuple[int, Trace]]:
        """The transcripts that the clean-up will delete, each with its last activity, oldest first.

        Claude Code cleans only its own home, and spares the desktop app's transcripts. Only the oldest transcripts
        are checked for being the desktop app's, as that takes a read.
        """
        prefix = str(self.places()[0]) + os.sep
        traces = (trace for trace in self.find(Request()).traces if trace.path.startswith(prefix))
        by_age = sorted((self.last_active(trace), trace) for trace in traces if not self.may_be_child(trace))
        return list(dropwhile(lambda pair: self._is_spared(pair[1]), by_age))

    def _is_spared(self, trace: Trace) -> bool:
        """Tell whether the clean-up leaves this transcript alone, as it does the desktop app's."""
        session = self.read(trace, Request(Depth.IDENTITY)).session
        return session is None or session.originator.startswith("claude-desktop")


def _original_first(part: Part) -> tuple[bool, int, str]:
    """Return the sort key that decides which file keeps a line that several hold unmarked.

    The order must not depend on the range.
    """
    session = part.session
    return (session.delegated, session.created, session.id) if session else (True, 0, "")
