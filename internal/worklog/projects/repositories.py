"""Finds the repository that a directory belongs to, even a deleted one, by looking at files alone.

A directory's "root" is the top folder of its repository, or else the directory itself, as a portable path.
A linked worktree has the root of its main tree. docs/settings.md gives the rules for deleted folders.
"""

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

_MOST_SIBLINGS = 300  # the folders near a deleted one that are asked for their worktrees


class Repositories:
    """Gives directories and sessions their roots, and remembers each answer.

    It holds the `rules`, the machines' `clones` and the `known` repositories, which help with deleted folders.
    No answer depends on the range asked for, so a day keeps its projects in any report.
    """

    def __init__(self, settings: Settings, memory: FolderMemory) -> None:
        self.rules, self.clones = ProjectRules(settings, memory), Clones(settings, memory)
        self.known = KnownRepositories(settings, memory, self.clones)
        self._roots: dict[tuple[str, str, str], str] = {}
        self._worktrees_near: dict[str, dict[str, str]] = {}

    def root_of(self, directory: str, remote: str = "", saved_root: str = "") -> str:
        """Return the root of a directory, which need not exist any more.

        `remote` is the git remote that was recorded with it, and `saved_root` its root as the ledger has it.
        """
        key = directory, remote, saved_root
        if key not in self._roots:
            real = real_path(paths.portable(directory))
            self._roots[key] = self._find_root(real, checkouts.remote_key(remote), saved_root)
        return self._roots[key]

    def start_root(self, session: Session) -> str:
        """Return the root of the directory that a session started in."""
        return self.root_of(session.cwd, session.remote, session.repository)

    def starts_in_repository(self, session: Session) -> bool:
        """Tell whether a session started in a repository, other than the home folder itself."""
        root = self.start_root(session)
        return root != checkouts.home() and (session.in_repository or checkouts.is_repository(root))

    def roots_of_moves(self, session: Session) -> dict[str, str]:
        """Map each other directory that a session was in to its root, or to "" if it keeps the start's project."""
        directories = {directory for _, directory in session.directories} - {session.cwd}
        return {directory: self._root_of_move(session, directory) for directory in sorted(directories)}

    def _root_of_move(self, session: Session, directory: str) -> str:
        """Return the root of a directory that a session moved to, or "" if it keeps the start's project.

        A directory outside the start always has its own root. One below the start has it only if it is in a
        repository and the start is in none: from `~/code`, a move to the repository `~/code/shop` changes the
        project, and one to the plain folder `~/code/notes` does not.
        """
        saved_root = session.repositories.get(directory)
        start, destination = (paths.identity(paths.portable(path)) for path in (session.cwd, directory))
        if start not in paths.lineage(destination):
            return self.root_of(directory, saved_root=saved_root or "")
        if saved_root is not None:
            return saved_root
        if self.starts_in_repository(session):
            return ""
        root = self.root_of(directory)
        if root == self.start_root(session):
            return ""
        return root if checkouts.is_repository(root) or self._may_have_been_repository(root, start) else ""

    def _may_have_been_repository(self, folder: str, start: str) -> bool:
        """Tell whether a folder below a session's start is gone, and looks like a repository or a worktree.

        Such a folder must not pass for part of a start that has no client, or it would raise no warning.
        If a rule covers the start, that settles it, and the answer is no.
        """
        if exists(folder) or self.rules.first_covering(start):
            return False
        looks_like_worktree = checkouts.looks_like_worktree(folder.removeprefix(start))
        return looks_like_worktree or bool(self.known.roots_mentioned_in(folder))

    def _find_root(self, directory: str, remote: str, saved_root: str) -> str:
        """Work out the root of a real path: from the ledger, else from the disk, else by a guess."""
        if not directory.startswith("/"):
            return directory
        if MASK in saved_root and MASK not in directory:
            saved_root = ""  # the directory is spelled out, so it can give a better answer than a masked one
        # The ledger's answer stands, unless it had none for a worktree that was gone by then.
        if saved_root and not (saved_root == directory and checkouts.looks_like_worktree(directory)):
            return saved_root
        if exists(directory):
            return checkouts.repository_of(directory) or saved_root or checkouts.above_worktree(directory)
        return self._root_of_deleted(directory, remote)

    def _root_of_deleted(self, directory: str, remote: str) -> str:
        """Guess the root of a deleted directory, trying the surest signs first."""
        directory = checkouts.above_worktree(directory)
        if root := checkouts.repository_of(directory) or self.owner_of_deleted_worktree(directory):
            return root
        if exists(directory):
            return directory  # only a worktree inside it is gone
        return (
            (remote and self.known.existing_clone(remote))
            or self._repository_named_in(directory, remote)
            or (remote and self.known.deleted_clone(remote, directory))
            or directory
        )

    def owner_of_deleted_worktree(self, directory: str) -> str | None:
        """Return the nearby repository that still lists a deleted directory, or a folder above it, as a worktree.

        The nearest folder above it that exists is asked, and so are that folder's subfolders.
        """
        lineage = paths.lineage(directory)
        nearest = next((folder for folder in lineage[1:] if exists(folder)), "/")
        if nearest not in self._worktrees_near:
            self._worktrees_near[nearest] = _worktrees_listed_near(nearest)
        owners = self._worktrees_near[nearest]
        return next((root for folder in lineage if (root := owners.get(folder))), None)

    def _repository_named_in(self, directory: str, remote: str) -> str | None:
        """Return the one known repository that a deleted path names, unless a remote or a rule says otherwise.

        For example, `~/trees/shop/fix-login` joins `~/code/shop`, if no other known repository is called `shop`.
        """
        named = self.known.roots_named_in(directory)
        if enclosing := named.intersection(paths.lineage(directory)):
            return max(enclosing, key=len)  # it is gone too, and the ledger remembers it
        if len(named) != 1:
            return None
        (root,) = named
        other_prefixes = (f"{other}-" for other in self.known.roots_mentioned_in(directory) - named)
        if any(directory.startswith(prefix) and not root.startswith(prefix) for prefix in other_prefixes):
            return None  # `site-hotfix/api` may as well be a part of `site`
        its_remotes = checkouts.remotes(root).values()
        has_other_remote = remote and its_remotes and remote not in its_remotes
        return None if has_other_remote or self.rules.set_apart(directory, root) else root


def _worktrees_listed_near(folder: str) -> dict[str, str]:
    """Map the linked worktrees of the repositories at or just below a folder to those repositories."""
    subfolders = (posixpath.join(folder, name) for name in checkouts.folders_in(folder)[:_MOST_SIBLINGS])
    roots = filter(checkouts.is_repository, (folder, *subfolders))
    return {tree: root for root in roots for tree in checkouts.worktrees(root)}


def path_inside_worktree(directory: str, root: str) -> str:
    """Return a directory's path from the top of its linked worktree, or "" if it is not below such a top.

    For `~/mono/.worktrees/fix/web` that is `/web`, so that a rule for `~/mono/web` can be applied to it.
    """
    if directory == root:
        return ""
    top = checkouts.linked_top(directory) if exists(directory) else _top_of_deleted_worktree(directory, root)
    return directory.removeprefix(top) if top else ""


def _top_of_deleted_worktree(directory: str, root: str) -> str | None:
    """Guess which folder in a deleted path was the top of a worktree of the repository at `root`.

    That is the outermost one that lies in a folder such as `.worktrees`, or has the repository's name elsewhere.
    """
    for folder in reversed(paths.lineage(directory)):
        is_in_worktrees_folder = checkouts.above_worktree(folder) != folder
        has_roots_name = posixpath.basename(folder) == posixpath.basename(root)
        if is_in_worktrees_folder or (has_roots_name and folder not in paths.lineage(root)):
            return folder
    return None
