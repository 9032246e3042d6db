"""The source `activitywatch`: when the person was at the keyboard, and what they edited meanwhile.

docs/sources/activitywatch.md gives the rules.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC
from functools import cache
from operator import attrgetter
from pathlib import Path

from msgspec.structs import replace

from worklog.core import clock, files, paths
from worklog.core.errors import reason
from worklog.core.ids import fingerprint
from worklog.core.notices import Notice, notice
from worklog.core.stretches import Stretch, Stretches
from worklog.model.activity import Activity
from worklog.model.evidence import AT_KEYBOARD, EDITING, Evidence
from worklog.model.session import Session
from worklog.sources.activitywatch import stores
from worklog.sources.activitywatch.stores import WatchedEvent
from worklog.sources.agents import editor_uris as uris
from worklog.sources.reading.records import text
from worklog.sources.source import EvidenceSource, Reading, SavedEvidence, Window, census_of

_NAME = "activitywatch"
_WATCHERS_APART = 5 * clock.MINUTE  # by how much one watcher may start before another, or report after it
_AFK_MISSING = notice(
    _NAME,
    "afk_missing",
    "an editor was in use while aw-watcher-afk did not run, so that work earns no time. Start that watcher, and "
    "enter the work with `worklog add`.",
)


class ActivityWatch(EvidenceSource[Evidence]):
    """The stretches at the keyboard, and the editors' events within them."""

    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Return the records in the window. What several stores hold counts once."""
        chosen = self.job.settings.sources.activitywatch.home
        folders = [chosen] if chosen else _usual_folders()
        databases = {
            path: layout
            for folder in folders
            for layout in stores.LAYOUTS
            if os.path.lexists(path := folder / layout.file)
        }
        events: list[WatchedEvent] = []
        notices: list[Notice] = []
        if chosen and not databases:
            notices.append(notice(_NAME, "dir_missing", f"no database in {paths.short(chosen)}"))
        for path, layout in databases.items():
            try:
                in_store, damaged = stores.read_events(path, layout, window)
            except OSError as error:
                notices.append(
                    notice(_NAME, "file_skipped", f"{path.name} could not be read: {reason(error)}")
                )
                continue
            events += in_store
            if damaged:
                notices.append(
                    notice(_NAME, "line_skipped", f"{path.name}: skipped damaged rows ({damaged})")
                )
        return Reading(
            activity=Activity(evidence=_longest_copies(self._records(events, window))),
            census=census_of(databases or folders[:1], len(databases)),
            notices=notices,
            dated_notices=[(unwatched, _AFK_MISSING) for unwatched in self._unwatched_editing(events)],
            complete=not notices,
        )

    def merge(self, live: list[Evidence], saved: Sequence[SavedEvidence[Evidence]]) -> list[Evidence]:
        """Return each record once, with the latest end that any machine has seen, as a running event grows.

        A live record overrules this machine's saved one, as an absence is dated back and can shorten it.
        """
        live_ids, copies = {record.id for record in live}, list(live)
        for machine in saved:
            copies += (
                record
                for record in machine.records
                if not (machine.by_this_machine and record.id in live_ids)
            )
        ends = {record.id: record.end for record in _longest_copies(copies)}
        return [replace(record, end=ends[record.id]) for record in super().merge(live, saved)]

    def _records(self, events: list[WatchedEvent], window: Window) -> Iterator[Evidence]:
        """Yield the stretches at the keyboard, and then the parts of the editors' events that lie within them."""
        at_keyboard, away_from = _presence(events)
        for stretch in at_keyboard:
            for start, end in _by_utc_day(stretch, window):
                yield Evidence(
                    source=_NAME, kind=AT_KEYBOARD, start=start, end=end, id=fingerprint(str(start))
                )
        directory_of, full_path = cache(self._directory_of), cache(_full_path)
        for event in (event for event in events if event.bucket_type == stores.EDITOR_BUCKET):
            project, file = full_path(event.data.project_folder), full_path(text(event.data.file))
            if not (directory := directory_of(project, file)):
                continue
            # A file that was only looked up may be a hidden project's.
            name = uris.name_of(file) if file and _is_inside(file, directory) else ""
            branch = text(event.data.branch)
            for stretch in _while_there(event, at_keyboard, away_from.get(event.host, Stretches(()))):
                for start, end in _by_utc_day(stretch, window):
                    yield Evidence(
                        source=_NAME,
                        kind=EDITING,
                        start=start,
                        end=end,
                        id=fingerprint(f"{start} {project} {file}"),
                        text=name,
                        directory=directory,
                        branch="" if branch == "unknown" else branch,
                    )

    def _unwatched_editing(self, events: list[WatchedEvent]) -> Iterator[Window]:
        """Yield the stretches of editing in a project of which no keyboard's watcher says anything.

        They cannot earn time, as an agent that moves the editor's selection leaves the same events as a person.
        """
        watched = Stretches(
            (event.start - _WATCHERS_APART, event.end + _WATCHERS_APART)
            for event in events
            if event.tells_presence
        )
        for event in (event for event in events if event.bucket_type == stores.EDITOR_BUCKET):
            unwatched = [Window(*stretch) for stretch in watched.outside(event.start, event.end + 1)]
            if unwatched and self._directory_of(
                _full_path(event.data.project_folder), _full_path(text(event.data.file))
            ):
                yield from unwatched

    def _directory_of(self, project: str, file: str) -> str:
        """Return where an edit was made: the editor's project, or the file's folder if that tells more.

        It does if it lies in a repository or under a rule of its own, as a window can show several projects. A file
        outside the editor's project was only looked up for it.
        """
        if not (file and _is_inside(file, project)):
            return project
        if self.folders.is_in_repository(files_folder := uris.parent_of(file)):
            return files_folder
        ruled = self.folders.folder_of_rule(files_folder)
        return ruled if ruled and _is_inside(ruled, project) else project


def _is_inside(path: str, project: str) -> bool:
    """Tell whether a path is in the editor's project, as any is if the editor names none."""
    return not project or paths.portable(project) in paths.lineage(paths.portable(path))


def _usual_folders() -> list[Path]:
    """Return the data folders of all systems, as a home folder can be carried over."""
    on_windows = (
        files.path_from_env("LOCALAPPDATA", "AppData/Local"),
        files.path_from_env("APPDATA", "AppData/Roaming"),
    )
    return [
        files.data_dir() / _NAME,
        paths.home("Library", "Application Support", _NAME),
        *(folder for root in on_windows for folder in (root / _NAME / _NAME, root / _NAME)),
    ]


def _longest_copies(records: Iterable[Evidence]) -> list[Evidence]:
    return list({record.id: record for record in sorted(records, key=attrgetter("end"))}.values())


def _presence(events: list[WatchedEvent]) -> tuple[Stretches, dict[str, Stretches]]:
    """Return when the person was at any host's keyboard, and when they were away from each host.

    An absence is dated back, so it overrules the presence that it overlaps.
    """
    present: dict[str, list[Stretch]] = defaultdict(list)
    away: dict[str, list[Stretch]] = defaultdict(list)
    for event in events:
        if event.tells_presence:
            (away if event.data.status == "afk" else present)[event.host].append((event.start, event.end))
    away_from = {host: Stretches(away[host]) for host in {*present, *away}}
    at_keyboard = (
        part
        for host, stretches in present.items()
        for stretch in stretches
        for part in away_from[host].outside(*stretch)
    )
    return Stretches(at_keyboard), away_from


def _while_there(event: WatchedEvent, at_keyboard: Stretches, away: Stretches) -> Iterator[Stretch]:
    """Yield the parts of an event at which the person was at a keyboard, and not `away` from the event's host."""
    if event.start < event.end:
        for stretch in at_keyboard.inside(event.start, event.end):
            yield from away.outside(*stretch)
    elif event.start in at_keyboard and event.start not in away:
        yield event.start, event.end


def _by_utc_day(stretch: Stretch, window: Window) -> Iterator[Stretch]:
    """Cut a stretch into the window's days in UTC, so that each piece has the same id in any window."""
    start, end = stretch
    if start < end:
        pieces = clock.LocalDays(UTC).cut(max(start, window.start), min(end, window.end))
        yield from ((first, last) for _, first, last in pieces)
    elif window.start <= start < window.end:
        yield stretch


def _full_path(spelled: str) -> str:
    """Return a watcher's path, or "" if it gave only a name. VS Code spells `C:\\code` as in a URI, `/c:/code`."""
    return uris.path_of({"path": spelled}) if uris.is_absolute(spelled) else ""
