"""Finds the repository that a directory belongs to, by looking at files alone."""

import posixpath

from worklog.core import paths
from worklog.core.files import real_path
from worklog.masking import MASK
from worklog.model.session import Session
from worklog.projects.clones import Clones
from worklog.projects.known import KnownRepositories
from worklog.projects.memory import FolderMemory
from worklog.projects.rules import ProjectRules
from worklog.settings import Settings
from worklog.sources.git import checkouts
from worklog.sources.git.checkouts import exists

_SIBLINGS = 300


class Repositories:
    """No answer depends on the range asked for, so a day keeps its projects in any report."""

    def __init__(self, settings: Settings, memory: FolderMemory) -> None:
        self.rules, self.clones = ProjectRules(settings, memory), Clones(settings, memory)
        self.known = KnownRepositories(settings, memory, self.clones)
        self._roots: dict[tuple[str, str, str], str] = {}
        self._worktrees_near: dict[str, dict[str, str]] = {}

    def root(self, directory: str, remote: str = "", saved: str = "") -> str:
        """The portable path of the directory's repository, or else of the directory."""
        key = directory, remote, saved
        if key not in self._roots:
            self._roots[key] = self._resolve(
                real_path(paths.portable(directory)), checkouts.remote_key(remote), saved
            )
        return self._roots[key]

    def of(self, session: Session) -> str:
        return self.root(session.cwd, session.remote, session.repository)

    def starts_in_one(self, session: Session) -> bool:
        root = self.of(session)
        return root != checkouts.home() and (session.in_repository or checkouts.is_repository(root))

    def of_moves(self, session: Session) -> dict[str, str]:
        """The root of each other directory that it was in; empty for one that stays with the start's project."""
        directories = {directory for _, directory in session.directories} - {session.cwd}
        return {directory: self._of_move(session, directory) for directory in sorted(directories)}

    def _of_move(self, session: Session, directory: str) -> str:
        saved = session.repositories.get(directory)
        start, moved = (paths.identity(paths.portable(place)) for place in (session.cwd, directory))
        if start not in paths.lineage(moved):
            return self.root(directory, saved=saved or "")
        if saved is not None:
            return saved
        if self.starts_in_one(session):
            return ""
        root = self.root(directory)
        if root == self.of(session):
            return ""
        return root if checkouts.is_repository(root) or self._may_have_been_one(root, start) else ""

    def _may_have_been_one(self, folder: str, start: str) -> bool:
        """A deleted worktree must not pass for part of a start that has no client, or it would raise no warning."""
        if exists(folder) or self.rules.first(start):
            return False
        return checkouts.looks_like_worktree(folder.removeprefix(start)) or bool(
            self.known.mentioned_in(folder)
        )

    def _resolve(self, directory: str, remote: str, saved: str) -> str:
        if not directory.startswith("/"):
            return directory
        saved = "" if MASK in saved and MASK not in directory else saved
        # The ledger's answer stands, unless it had none for a worktree that was gone by then.
        if saved and not (saved == directory and checkouts.looks_like_worktree(directory)):
            return saved
        if exists(directory):
            return checkouts.repository_of(directory) or saved or checkouts.above_worktree(directory)
        directory = checkouts.above_worktree(directory)
        if root := checkouts.repository_of(directory) or self.registered(directory):
            return root
        if exists(directory):
            return directory
        root = (remote and self.known.clone(remote)) or self._namesake(directory, remote)
        return root or (remote and self.known.deleted_clone(remote, directory)) or directory

    def registered(self, directory: str) -> str | None:
        """The nearby repository that still lists this deleted directory as its worktree."""
        lineage = paths.lineage(directory)
        near = next((folder for folder in lineage[1:] if exists(folder)), "/")
        if near not in self._worktrees_near:
            nearby = [near, *(posixpath.join(near, name) for name in checkouts.folders_in(near)[:_SIBLINGS])]
            self._worktrees_near[near] = {
                tree: root
                for root in filter(checkouts.is_repository, nearby)
                for tree in checkouts.worktrees(root)
            }
        return next((root for folder in lineage if (root := self._worktrees_near[near].get(folder))), None)

    def _namesake(self, directory: str, remote: str) -> str | None:
        """The one known repository that the path names, unless a remote or a rule says otherwise."""
        named = self.known.named_in(directory)
        if around := named.intersection(paths.lineage(directory)):
            return max(around, key=len)  # it is gone too, and the ledger remembers it
        if len(named) != 1:
            return None
        (root,) = named
        beside = (f"{other}-" for other in self.known.mentioned_in(directory) - named)
        if any(directory.startswith(stem) and not root.startswith(stem) for stem in beside):
            return None  # `site-hotfix/api` may as well be a part of `site`
        theirs = checkouts.remotes(root).values()
        is_other_remote = remote and theirs and remote not in theirs
        return None if is_other_remote or self.rules.set_apart(directory, root) else root


def inside_worktree(directory: str, root: str) -> str:
    """The path from the top of its linked worktree, so that a rule for that part of the main tree can be applied."""
    if directory == root:
        return ""
    top = checkouts.linked_top(directory) if exists(directory) else _likely_top(directory, root)
    return directory.removeprefix(top) if top else ""


def _likely_top(directory: str, root: str) -> str | None:
    """Of a deleted worktree: they are kept in the repository's folder for them, or bear its name."""
    for folder in reversed(paths.lineage(directory)):
        is_namesake = posixpath.basename(folder) == posixpath.basename(root)
        if checkouts.above_worktree(folder) != folder or (is_namesake and folder not in paths.lineage(root)):
            return folder
    return None
