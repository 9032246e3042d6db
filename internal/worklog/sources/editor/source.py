"""The source `editor`: the instants at which files were saved by hand. docs/sources/editor.md gives the rules.

A save is live if the editor still lists it, and saved if the ledger, worklog's copy of past days, does.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from worklog.core import files, paths
from worklog.core.ids import fingerprint
from worklog.core.notices import Notice, notice
from worklog.model.activity import Activity
from worklog.model.evidence import SAVE, Evidence
from worklog.model.session import Session
from worklog.sources.agents import editor_uris as uris
from worklog.sources.agents.editors import VS_CODES, user_folders
from worklog.sources.editor.local_history import FileSaves, LocalHistory
from worklog.sources.git.unreadable import unreadable_work_folders
from worklog.sources.source import EvidenceSource, Reading, SavedEvidence, Window, census_of

_PRODUCTS = (
    *VS_CODES,
    *("Code - OSS", "VSCodium - Insiders", "Cursor", "Windsurf", "Windsurf - Next", "Kiro", "Antigravity"),
    *("Trae", "Trae CN", "Positron", "Void", "PearAI", "Qoder"),
)
_FLATPAKS = {"com.visualstudio.code": "Code", "com.vscodium.codium": "VSCodium"}
# Extensions write these too, and leave the same entry as a person does.
_SETTINGS_FILE = re.compile(
    r"/\.(?:vscode|git)/|\.code-workspace$|/User/(?:(?:profiles|snippets|globalStorage)/.*|[^/]*)\.json$"
)


class Editor(EvidenceSource[Evidence]):
    """The saves by hand of files that are in a repository, or under a project's rule."""

    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Return the saves in the window, from every editor that has a Local History."""
        places, notices = self._user_folders()
        by_real_path = {
            os.path.realpath(place): place for place in places if os.path.lexists(place / "History")
        }
        histories = [LocalHistory(place / "History") for place in by_real_path.values()]
        folder_of_work = cache(self._folder_of_work)
        saves: list[Evidence] = []
        elsewhere: list[Evidence] = []
        for file in (file for history in histories for file in history.saves_in(window)):
            if not _SETTINGS_FILE.search(paths.portable(file.path)):
                folder = folder_of_work(parent := uris.parent_of(file.path))
                (saves if folder else elsewhere).extend(_records(file, folder or parent))
        notices += (about for history in histories for about in history.notices)
        # A folder that may not be read may be a repository.
        notices += unreadable_work_folders((), elsewhere, self.folders)
        return Reading(
            activity=Activity(evidence=saves),
            census=census_of(
                by_real_path.values() or places[:1], sum(history.files for history in histories)
            ),
            notices=notices,
            complete=not notices,
        )

    def merge(self, live: list[Evidence], saved: Sequence[SavedEvidence[Evidence]]) -> list[Evidence]:
        """Return each save once. A renamed file takes its history along, but the ledger's copy keeps the old name."""
        live_ids = {save.id for save in live}
        saved_ids = {save.id for machine in saved for save in machine.records}
        renamed = set(map(_entry_in_id, saved_ids - live_ids))
        return super().merge(
            [save for save in live if save.id in saved_ids or _entry_in_id(save.id) not in renamed], saved
        )

    def _user_folders(self) -> tuple[list[Path], list[Notice]]:
        """Return the `User` folders to look in, and a warning for each that the settings name in vain."""
        settings = self.job.settings.sources.editor
        named = [*([settings.home] if settings.home else ()), *settings.extra_homes]
        notices = [
            notice("editor", "dir_missing", f"no Local History at {paths.short(folder / 'History')}")
            for folder in named
            if not os.path.lexists(folder / "History")
        ]
        return named if settings.home else [*_usual_user_folders(), *named], notices

    def _folder_of_work(self, directory: str) -> str:
        """Return the folder that gives a file's directory its project, or "" if it has none."""
        return (
            directory if self.folders.is_in_repository(directory) else self.folders.folder_of_rule(directory)
        )


def _usual_user_folders() -> Iterator[Path]:
    """Yield where desktop editors and their servers keep a `User` folder."""
    yield from user_folders(*_PRODUCTS)
    yield from (
        paths.home(".var", "app", app, "config", product, "User") for app, product in _FLATPAKS.items()
    )
    yield files.data_dir() / "code-server" / "User"
    yield from sorted(paths.home().glob(".*-server*/data/User"))
    if portable := os.environ.get("VSCODE_PORTABLE"):
        yield Path(portable, "user-data", "User")
    if moved := os.environ.get("VSCODE_APPDATA"):
        yield from (Path(moved, product, "User") for product in _PRODUCTS)


def _records(file: FileSaves, directory: str) -> Iterator[Evidence]:
    """Yield a record for each of a file's saves. Its id joins the fingerprints of the entry and the file."""
    name, file_key = uris.name_of(file.path), fingerprint(file.path)
    for at, copy in file.saves:
        save_id = f"{fingerprint(f'{at} {copy}')}-{file_key}"
        yield Evidence(
            source="editor", kind=SAVE, start=at, end=at, id=save_id, text=name, directory=directory
        )


def _entry_in_id(save_id: str) -> str:
    return save_id.partition("-")[0]
