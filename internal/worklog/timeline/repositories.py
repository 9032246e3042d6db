"""Finds the repository that a directory belongs to, by looking at files alone."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from worklog import files
from worklog.reading.lines import open_regular
from worklog.timeline import paths

_NESTED_WORKTREE = re.compile(r"/(?:\.claude/worktrees|\.worktrees)/")
_SIBLINGS = 300

Workplaces = Callable[[], Iterable[tuple[str, str]]]  # directories with their remotes, newest first


class Repositories:
    """No answer depends on the range asked for, so a day keeps its projects in any report."""

    def __init__(self, workplaces: Workplaces = tuple) -> None:
        self._workplaces = workplaces
        self._unseen: Iterator[tuple[str, str]] | None = None
        self._by_remote: dict[str, dict[str, bool]] = {}  # whether each clone still exists
        self._roots: dict[tuple[str, str, str], str] = {}
        self._worktrees_near: dict[str, dict[str, str]] = {}
        self._home = paths.real(paths.portable(str(files.home())))

    def root(self, directory: str, remote: str = "", saved: str = "") -> str:
        """The portable path of the directory's repository, or else of the directory."""
        key = directory, remote, saved
        if key not in self._roots:
            self._roots[key] = self._resolve(
                paths.real(paths.portable(directory)), _remote_key(remote), saved
            )
        return self._roots[key]

    def _resolve(self, directory: str, remote: str, saved: str) -> str:
        if not directory.startswith("/"):
            return directory
        if _exists(directory):
            return self._enclosing(directory) or _above_worktree(directory)
        if saved:
            return saved
        directory = _above_worktree(directory)
        if found := self._enclosing(directory) or self._registered(directory):
            return found
        if not remote or _exists(directory):
            return directory
        return self._clone(remote, _named_like(directory, remote)) or directory

    def _enclosing(self, directory: str) -> str | None:
        for folder in paths.lineage(directory):
            # A repository of dotfiles does not own everything in the home folder.
            if folder in (self._home, "/") and folder != directory:
                return None
            marker = paths.native(folder + "/.git")
            if os.path.isdir(marker):
                return folder
            if os.path.isfile(marker):
                return _main_tree(folder, marker) or folder
        return None

    def _registered(self, directory: str) -> str | None:
        """The nearby repository that still lists this deleted directory as its worktree."""
        lineage = paths.lineage(directory)
        near = next((folder for folder in lineage[1:] if _exists(folder)), "/")
        if near not in self._worktrees_near:
            self._worktrees_near[near] = {
                posixpath.dirname(paths.portable(_read(f"{sibling}/.git/worktrees/{name}/gitdir"))): sibling
                for sibling in (posixpath.join(near, name) for name in _names(near)[:_SIBLINGS])
                for name in _names(sibling + "/.git/worktrees")
            }
        return next((found for folder in lineage if (found := self._worktrees_near[near].get(folder))), None)

    def _clone(self, remote: str, own_root: str | None) -> str | None:
        """A clone of the remote that still exists; else one whose path bears the remote's name."""
        clones = self._by_remote.setdefault(remote, {})
        if self._unseen is None:
            self._unseen = iter(self._workplaces())
        while not any(clones.values()) and (workplace := next(self._unseen, None)):
            directory, theirs = paths.real(paths.portable(workplace[0])), _remote_key(workplace[1])
            known = self._by_remote.setdefault(theirs, {})
            if _exists(directory):
                known[self._enclosing(directory) or directory] = True
            elif "worktrees/" not in directory:
                known.setdefault(_named_like(directory, theirs) or "", False)
        existing = (path for path, exists in clones.items() if exists)
        return next(existing, None) or own_root or next(filter(None, clones), None)


def is_repository(root: str) -> bool:
    path = paths.native(root)
    return os.path.lexists(path + "/.git") or (
        os.path.isfile(path + "/HEAD") and os.path.isdir(path + "/objects")
    )


def _exists(directory: str) -> bool:
    return os.path.isdir(paths.native(directory))


def _names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(paths.native(folder)))
    except (OSError, ValueError):
        return []


def _read(path: str) -> str:
    try:
        with open_regular(paths.native(path)) as file:
            return os.fsdecode(file.read(8192)).strip()
    except (OSError, ValueError):
        return ""


def _main_tree(worktree: str, marker: str) -> str | None:
    """Where a linked worktree's `.git` file leads. A submodule's leads elsewhere, and it stays its own project."""
    target = paths.portable(
        posixpath.join(worktree, paths.portable(_read(marker).removeprefix("gitdir:").strip()))
    )
    common, found, name = target.rpartition("/worktrees/")
    if not found or "/" in name:
        return None
    return paths.real(
        posixpath.dirname(common) if posixpath.basename(common) in (".git", ".bare") else common
    )


def _above_worktree(directory: str) -> str:
    return _NESTED_WORKTREE.split(directory, maxsplit=1)[0] or directory


def _named_like(directory: str, remote: str) -> str | None:
    """The outermost part of the path that has the remote's name, unless that is a worktree."""
    name = posixpath.basename(remote)
    named = [folder for folder in paths.lineage(directory) if posixpath.basename(folder).casefold() == name]
    return named[-1] if named and "worktrees/" not in named[-1] else None


def _remote_key(url: str) -> str:
    """Equal for a remote's SSH and HTTPS addresses."""
    address = re.sub(r"^(?:[a-z+]+://)?(?:[^/@]*@)?", "", url.strip().casefold())
    return re.sub(r":(?:\d+(?=/))?/?", "/", address, count=1).rstrip("/").removesuffix(".git")
