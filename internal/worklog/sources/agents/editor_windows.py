"""Works out in which folder of its window each request of an editor's chat worked.

docs/sources/vscode.md gives the rules, which hold for Cursor too.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from worklog.core import paths
from worklog.model.session import Session
from worklog.sources.agents import editor_uris as uris
from worklog.sources.agents.editor_uris import Mount
from worklog.sources.git import checkouts
from worklog.sources.reading.documents import optional_document, optional_settings
from worklog.sources.reading.records import tables, text

_NOT_FOR_WORK = re.compile(
    r"(?i)/\.|/(AppData|Library/Application Support)(/|$)|^(/private)?/(tmp|var/tmp|var/folders|etc)(/|$)"
)


class TouchedFiles(NamedTuple):
    """The files of the request that was sent at `at`, as the editor spells them."""

    at: int
    changed: list[str]
    consulted: list[str]  # attached to the prompt, or read by the agent


class EditorWindow(NamedTuple):
    """The folders that a window shows, as paths of the host. The default is a window of which nothing is known."""

    folders: Sequence[str] = ()
    mount: Mount = Mount()
    is_one_folder: bool = False  # it was opened on a folder, and so can never have shown another
    is_guessed: bool = True  # no list of its folders could be read

    def place(self, session: Session, requests: Iterable[TouchedFiles]) -> None:
        """Set a session's start directory, and that of each request whose files tell one.

        `requests` is not looked at for a window of one folder.
        """
        if self.is_one_folder:
            session.cwd = self.folders[0]
            return
        in_order = sorted(requests, key=attrgetter("at"))
        # A folder is listed again for each request: the ledger may have saved another folder between two of them.
        by_files = [
            (request.at, folder) for request in in_order if (folder := self._folder_of_request(request))
        ]
        session.cwd = by_files[0][1] if by_files else self._common_folder()
        # The first request always gets a folder, so that its saved day stays put if the session's `cwd` changes.
        first = [(request.at, session.cwd) for request in in_order[:1] if session.cwd]
        session.directories = sorted(dict(first + by_files).items())

    def full_path(self, file: str) -> str:
        """Return the host's path of a file. A relative one stays so, unless it is clear which folder it is in."""
        if not file or uris.is_absolute(file):
            return self.mount.on_host(file)
        if len(self.folders) == 1:
            return uris.resolved(self.folders[0], file)
        first_name = file.replace("\\", "/").partition("/")[0]
        named = [uris.parent_of(folder) for folder in self.folders if uris.name_of(folder) == first_name]
        candidates = [uris.resolved(folder, file) for folder in named or self.folders]
        if len(candidates) > 1:
            candidates = [path for path in candidates if os.path.exists(_on_this_system(path))]
        return candidates[0] if len(candidates) == 1 else file

    def _folder_of_request(self, request: TouchedFiles) -> str:
        """Return the folder with most of a request's changed files, else with most of those consulted, or ""."""
        changed = self._directories_of(request.changed)
        in_window = self._busiest_folder(changed)
        # The folder may have been taken out of the window since.
        if folder := in_window or _in_busiest_repository(changed):
            return folder
        if visible := [folder for folder in changed if _may_be_project(folder)]:
            return _most_common(visible)
        consulted = self._directories_of(request.consulted)
        return self._busiest_folder(consulted) or (
            _in_busiest_repository(consulted) if self.is_guessed else ""
        )

    def _directories_of(self, files: list[str]) -> list[str]:
        """Return the directory of each distinct file whose full path is known."""
        full_paths = dict.fromkeys(map(self.full_path, files))
        return [
            path if path in self.folders else uris.parent_of(path)
            for path in full_paths
            if uris.is_absolute(path)
        ]

    def _busiest_folder(self, directories: list[str]) -> str:
        """Return the window's folder that holds most of these directories, each counted for the innermost, or ""."""
        by_key = {_key(folder): folder for folder in self.folders}
        return _most_common(
            next((by_key[above] for above in paths.lineage(_key(directory)) if above in by_key), "")
            for directory in directories
        )

    def _common_folder(self) -> str:
        """Return the window's only folder, or the nearest that holds them all if that can be a project, or ""."""
        if len(self.folders) < 2:
            return next(iter(self.folders), "")
        common, lineages = self.folders[0], [paths.lineage(_key(folder)) for folder in self.folders]
        while _is_below_the_top(common):
            if all(_key(common) in lineage for lineage in lineages):
                return common
            common = uris.parent_of(common)
        return ""


def window_of_storage(storage: str | Path) -> EditorWindow | None:
    """Return the window that a folder in `workspaceStorage` belongs to, or None if that had nothing open."""
    opened = optional_document(os.path.join(storage, "workspace.json"))
    return window_of(folder=opened.get("folder"), workspace=opened.get("workspace"))


def window_of(*, folder: object = None, workspace: object = None) -> EditorWindow | None:
    """Return the window that was opened on a folder's URI or on a workspace file's, or None if neither names a path."""
    if path := uris.path_of(folder):
        mount = uris.mount_of(folder, path)
        return EditorWindow([mount.on_host(path)], mount, is_one_folder=True, is_guessed=False)
    return _window_of_workspace(workspace) if uris.path_of(workspace) else None


def _window_of_workspace(uri: object) -> EditorWindow:
    """Return the window of a workspace file. If that cannot be read, guess a folder from where the file lay."""
    file = uris.path_of(uri)
    beside = uris.parent_of(file)
    owner = uris.parent_of(beside) if uris.name_of(beside) == ".vscode" else beside
    mount = uris.mount_of(uri, owner)
    folders = []
    for entry in tables(optional_settings(_on_this_system(mount.on_host(file))).get("folders")):
        if path := text(entry.get("path")):
            # The file may have been written on Windows.
            folders.append(uris.resolved(beside, path if uris.is_absolute(path) else path.replace("\\", "/")))
        elif path := uris.path_of(entry.get("uri")):
            mount = mount if mount.host else uris.mount_of(entry.get("uri"), path)
            folders.append(path)
    if folders:
        return EditorWindow(list(dict.fromkeys(map(mount.on_host, folders))), mount, is_guessed=False)
    is_named_after_owner = uris.name_of(file) == uris.name_of(owner) + uris.WORKSPACE_ENDING
    is_in_project = mount.host or is_named_after_owner or _repository_of(owner)
    # An untitled workspace lies among the editor's own data.
    is_saved = file.endswith(uris.WORKSPACE_ENDING)
    return EditorWindow([mount.on_host(owner)] if is_saved and is_in_project else [], mount)


def _in_busiest_repository(directories: list[str]) -> str:
    """Return the first of the directories in the repository that holds most of them, or "" if none is in one."""
    repositories = list(map(_repository_of, directories))
    busiest = _most_common(repositories)
    return directories[repositories.index(busiest)] if busiest else ""


def _repository_of(directory: str) -> str:
    root = checkouts.repository_of(paths.portable(directory))
    return root if root and root != checkouts.home() else ""


def _most_common(folders: Iterable[str]) -> str:
    """Return the folder that comes most often, the first of equals, or "" if there is none."""
    return next((folder for folder, _ in Counter(filter(None, folders)).most_common(1)), "")


def _may_be_project(folder: str) -> bool:
    """Tell whether a folder may hold someone's work, and not scratch files or a program's, as `~/.config` does."""
    from_home = paths.portable(folder).removeprefix(checkouts.home())
    return _is_below_the_top(folder) and not _NOT_FOR_WORK.search(from_home)


def _is_below_the_top(folder: str) -> bool:
    """Tell whether a folder is narrower than the home folder and than a drive."""
    is_drive = not uris.is_absolute(folder) or uris.parent_of(folder) == folder
    return not is_drive and _key(folder) not in paths.lineage(_key(str(paths.home())))


def _on_this_system(path: str) -> str:
    return paths.native(paths.portable(path))


def _key(path: str) -> str:
    return paths.identity(paths.portable(path))
