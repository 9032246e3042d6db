"""Finds the repository that a directory belongs to, even a deleted one, by looking at files alone.

A directory's "root" is the top folder of its repository, or else the directory itself, as a portable path.
A linked worktree has the root of its main tree. docs/settings.md gives the rules for deleted folders.
"""

import posixpath

from msgspec.structs import replace

from worklog.core import paths
from worklog.core.files import real_path
from worklog.core.names import folded
from worklog.masking import MASK
from worklog.model import catalog, chat_folders
from worklog.model.session import Session
from worklog.projects.clones import Clones
from worklog.projects.known import WORKTREES_SUFFIX, KnownRepositories
from worklog.projects.memory import FolderMemory
from worklog.projects.rules import ProjectRules
from worklog.settings import Settings
from worklog.sources.git import checkouts, jj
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
        self.at_home = memory.at_home  # respells a path in another machine's home as if it were in this one's
        self._roots: dict[tuple[str, str, str], str] = {}
        self._provisional: dict[str, bool] = {}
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

    def roots_used_with_agents(self) -> set[str]:
        return self.known.used_with_agents

    def is_in_repository(self, directory: str) -> bool:
        """Tell whether a directory belongs to a repository on this disk, other than the home folder itself."""
        root = self.root_of(directory)
        return root.startswith("/") and root != checkouts.home() and checkouts.is_repository(root)

    def folder_of_rule(self, directory: str) -> str:
        """Return the outermost folder around a directory that its rule matches, or "" if no rule covers it."""
        lineage = paths.lineage(real_path(paths.portable(directory)))
        matches = (
            (index, len(folder), folder)
            for folder in lineage
            for index in self.rules.indexes_matching(folder)
        )
        _, _, outermost = min(matches, default=(0, 0, ""))
        return outermost and paths.displayed(outermost)

    def root_to_save(self, directory: str, saved_root: str) -> str:
        """Return the root that the ledger should keep for a directory; "" if it must wait for a later run."""
        root = self.root_of(directory, saved_root=saved_root)
        return saved_root if root == saved_root or self.is_provisional(directory) else root

    def with_roots_to_save(self, session: Session) -> Session:
        """Give a session the roots that the ledger should keep for its directories. Provisional ones are left out."""
        saved, root = session.repositories, self.start_root(session)
        moves = {
            directory: move_root
            for directory, move_root in self.roots_of_moves(session).items()
            if move_root == saved.get(directory) or not self.is_provisional(directory)
        }
        if root != session.repository and self.is_provisional(session.cwd):
            return replace(session, repositories=moves)
        in_repository = self.starts_in_repository(session)
        return replace(session, repository=root, in_repository=in_repository, repositories=moves)

    def is_provisional(self, directory: str) -> bool:
        """Tell whether a directory's root may be wrong only because some folder may not be read just now.

        The ledger must not keep such a root, as its answer would stand for good.
        """
        if directory not in self._provisional:
            real = real_path(paths.portable(directory))
            is_guessed = real.startswith("/") and not exists(real) and not checkouts.repository_of(real)
            self._provisional[directory] = checkouts.is_forbidden(real) or (
                is_guessed and self.known.has_forbidden
            )
        return self._provisional[directory]

    def start_root(self, session: Session) -> str:
        """Return the root of the directory that a session started in."""
        return self.root_of(session.cwd, session.remote, session.repository)

    def starts_in_repository(self, session: Session) -> bool:
        """Tell whether a session started in a repository, other than the home folder itself."""
        root = self.start_root(session)
        return (session.in_repository or checkouts.is_repository(root)) and root != checkouts.home()

    def roots_of_moves(self, session: Session) -> dict[str, str]:
        """Map each other directory that a session was in to its root, or to "" if it keeps the start's."""
        directories = {directory for _, directory in session.directories} - {session.cwd}
        return {directory: self._root_of_move(session, directory) for directory in sorted(directories)}

    def _root_of_move(self, session: Session, directory: str) -> str:
        """Return the root of a directory that a session moved to, or "" if it keeps the start's.

        A directory outside the start always has its own root. One below the start has it only if it is in a
        repository and the start is in none: from `~/code`, a move to the repository `~/code/shop` changes the
        project, and one to the plain folder `~/code/notes` does not.
        """
        saved_root = session.repositories.get(directory)
        start, destination = (paths.identity(paths.portable(path)) for path in (session.cwd, directory))
        # An editor's folder inside another is one that the user added to the window by itself.
        if start not in paths.lineage(destination) or catalog.facts(session.source).infers_directories:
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
        if checkouts.is_forbidden(directory):
            return saved_root or self._root_of_forbidden(directory)
        if exists(directory):
            return checkouts.repository_of(directory) or saved_root or checkouts.above_worktree(directory)
        return self._root_of_deleted(directory, remote)

    def _root_of_forbidden(self, directory: str) -> str:
        """Return what can be known of the root of a directory that may not be read. A name or a remote is no sign."""
        known_around = self.known.roots_named_in(directory).intersection(paths.lineage(directory))
        return (
            self.owner_of_deleted_worktree(directory)
            or max(known_around, key=len, default=None)
            or checkouts.repository_of(directory)
            or checkouts.above_worktree(directory)
        )

    def _root_of_deleted(self, directory: str, remote: str) -> str:
        """Guess the root of a deleted directory, trying the surest signs first."""
        directory = checkouts.above_worktree(directory)
        if root := checkouts.repository_of(directory) or self.owner_of_deleted_worktree(directory):
            return root
        if exists(directory):
            return directory  # only a worktree inside it is gone
        if chat_folders.top_folder(directory) and not remote:
            return directory  # a word of its path names no repository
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
        Of clones that are interchangeable, it joins the one with the shortest path.
        """
        named = self.known.roots_named_in(directory)
        if enclosing := named.intersection(paths.lineage(directory)):
            return max(enclosing, key=len)  # it is gone too, and the ledger remembers it
        if not named or (len(named) > 1 and not self._are_interchangeable(named)):
            return None
        root = min(named, key=lambda clone: (len(clone), clone))
        other_prefixes = (f"{other}-" for other in self.known.roots_mentioned_in(directory) - named)
        if any(directory.startswith(prefix) and not root.startswith(prefix) for prefix in other_prefixes):
            return None  # `site-hotfix/api` may as well be a part of `site`
        its_remotes = checkouts.remotes(root).values()
        has_other_remote = remote and its_remotes and remote not in its_remotes
        return None if has_other_remote or self.rules.set_apart(directory, root) else root

    def _are_interchangeable(self, roots: set[str]) -> bool:
        """Tell whether repositories are clones of one remote, whose hours the rules bill alike."""
        origins = {self.clones.clone_at(root).origin for root in roots}
        terms = {
            (folded(rule.client), rule.exclude, rule.private, rule.rate, rule.billable)
            if rule
            else ("", False, False, None, True)
            for rule in map(self.rules.first_covering, roots)
        }
        return len(origins) == 1 and all(origins) and len(terms) == 1


def _worktrees_listed_near(folder: str) -> dict[str, str]:
    """Map the worktrees and jj workspaces of the repositories at or just below a folder to those repositories."""
    subfolders = (posixpath.join(folder, name) for name in checkouts.folders_in(folder)[:_MOST_SIBLINGS])
    roots = filter(checkouts.is_repository, (folder, *subfolders))
    return {tree: root for root in roots for tree in (*checkouts.worktrees(root), *jj.workspaces(root))}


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

    That is the outermost one that lies in a folder such as `.worktrees` or `app__worktrees`, or has the repository's
    name elsewhere.
    """
    name = posixpath.basename(root)
    for folder in reversed(paths.lineage(directory)):
        parent = posixpath.basename(posixpath.dirname(folder))
        is_in_worktrees_folder = checkouts.above_worktree(folder) != folder or (
            parent != name and WORKTREES_SUFFIX.sub("", parent) == name
        )
        has_roots_name = posixpath.basename(folder) == name
        if is_in_worktrees_folder or (has_roots_name and folder not in paths.lineage(root)):
            return folder
    return None
