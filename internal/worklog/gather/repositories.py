"""Finds the repository that a directory belongs to, by looking at files alone."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from worklog import catalog, paths
from worklog.files import real_path
from worklog.masking import MASK
from worklog.reading import checkouts
from worklog.reading.checkouts import remote_key

_WORKTREE_FOLDERS = (".worktrees", *(agent.worktrees for agent in catalog.AGENTS.values() if agent.worktrees))
_NESTED_WORKTREE = re.compile(f"/(?:{'|'.join(map(re.escape, _WORKTREE_FOLDERS))})/")
_SIBLINGS = 300
_EXISTING, _NAMED, _OTHER, _WORKTREE = range(4)

Workplaces = Callable[[], Iterable[tuple[str, str]]]  # directories with their remotes, newest first


class Repositories:
    """No answer depends on the range asked for, so a day keeps its projects in any report."""

    def __init__(self, workplaces: Workplaces = tuple) -> None:
        self._workplaces = workplaces
        self._unseen: Iterator[tuple[str, str]] | None = None
        self._by_remote: dict[str, dict[int, str]] = {}  # the first clone found of each rank
        self._roots: dict[tuple[str, str, str], str] = {}
        self._worktrees_near: dict[str, dict[str, str]] = {}
        self._home = real_path(paths.portable(str(paths.home())))

    def root(self, directory: str, remote: str = "", saved: str = "") -> str:
        """The portable path of the directory's repository, or else of the directory."""
        key = directory, remote, saved
        if key not in self._roots:
            self._roots[key] = self._resolve(real_path(paths.portable(directory)), remote_key(remote), saved)
        return self._roots[key]

    def _resolve(self, directory: str, remote: str, saved: str) -> str:
        if not directory.startswith("/"):
            return directory
        saved = "" if MASK in saved and MASK not in directory else saved
        if _exists(directory):
            return self._enclosing(directory) or saved or _above_worktree(directory)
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
                return checkouts.main_tree(folder) or folder
        return None

    def _registered(self, directory: str) -> str | None:
        """The nearby repository that still lists this deleted directory as its worktree."""
        lineage = paths.lineage(directory)
        near = next((folder for folder in lineage[1:] if _exists(folder)), "/")
        if near not in self._worktrees_near:
            siblings = (posixpath.join(near, name) for name in checkouts.names_in(near)[:_SIBLINGS])
            self._worktrees_near[near] = {
                tree: sibling for sibling in siblings for tree in checkouts.worktrees(sibling)
            }
        return next((found for folder in lineage if (found := self._worktrees_near[near].get(folder))), None)

    def _clone(self, remote: str, own_root: str | None) -> str | None:
        """A clone of the remote that still exists; else one that bears its name; else any of its worktrees."""
        clones = self._by_remote.setdefault(remote, {})
        if self._unseen is None:
            self._unseen = iter(self._workplaces())
        while _EXISTING not in clones and (workplace := next(self._unseen, None)):
            directory, recorded = real_path(paths.portable(workplace[0])), remote_key(workplace[1])
            if directory.startswith("/") and _exists(directory):
                root = self._enclosing(directory) or directory
                for theirs in (recorded, *checkouts.remotes(root).values()):
                    self._by_remote.setdefault(theirs, {}).setdefault(_EXISTING, root)
            elif recorded:
                named = _named_like(directory, recorded)
                rank = _NAMED if named else _WORKTREE if "worktrees/" in directory else _OTHER
                self._by_remote.setdefault(recorded, {}).setdefault(rank, named or _above_worktree(directory))
        return clones.get(_EXISTING) or own_root or (clones[min(clones)] if clones else None)


def _exists(directory: str) -> bool:
    return os.path.isdir(paths.native(directory))


def _above_worktree(directory: str) -> str:
    return _NESTED_WORKTREE.split(directory, maxsplit=1)[0] or directory


def _named_like(directory: str, remote: str) -> str | None:
    """The outermost part of the path that has the remote's name, unless that is a worktree."""
    name = posixpath.basename(remote)
    named = [folder for folder in paths.lineage(directory) if posixpath.basename(folder).casefold() == name]
    return named[-1] if named and "worktrees/" not in named[-1] else None
