"""Finds the branch that was checked out at each prompt and command, for as long as git's reflogs still have it."""

import os
from functools import cache

from msgspec.structs import replace

from worklog.core import paths
from worklog.core.files import real_path
from worklog.model import catalog
from worklog.model.branch_names import is_trunk
from worklog.model.evidence import Evidence
from worklog.model.session import Labels, Session, label_at
from worklog.projects.repositories import Repositories
from worklog.sources.git import checkouts
from worklog.sources.git.program import GitError, Repository, find_git
from worklog.sources.git.reflog import Reflog, read_reflog, reflog_in_file


class BranchFinder:
    """Looks up branches in the reflogs on this disk, and remembers each reflog and worktree that it has read.

    Use it only for live records: another machine's folder may have the same path as one here.
    """

    def __init__(self, repositories: Repositories) -> None:
        self._repositories = repositories
        self._worktrees, self._read_reflog = cache(checkouts.worktrees), cache(_read_reflog)
        self._reflog_of = cache(self._find_reflog)

    def fill_in(self, session: Session) -> None:
        """Set the branch of each of a session's prompts and actions, where its directory has a reflog.

        If the agent records the branch on each line, a prompt is given one only where that record is of another tree,
        or where the session has moved and the reflog bears the record out. If it records the branch at the start, that
        one is taken where the reflog may have missed it.
        """
        when_recorded = catalog.facts(session.source).records_branch
        has_moved = session.has_moved
        for prompt in session.prompts + session.actions:
            directory = label_at(session.directories, prompt.at) or session.cwd
            if not (reflog := self._reflog_of(directory)):
                continue
            recorded, logged = label_at(session.branches, prompt.at), reflog.branch_at(prompt.at)
            if when_recorded == "on each line" and recorded not in ("", "HEAD"):
                if logged == recorded:
                    prompt.branch = logged if has_moved else ""
                elif self._is_branch_of_other_tree(recorded, prompt.at, session, directory):
                    prompt.branch = logged
            elif when_recorded == "at the start" and self._reflog_may_have_missed(
                recorded, prompt.at, session, directory
            ):
                prompt.branch = recorded
            else:
                prompt.branch = logged
        if has_moved and session.branches:
            session.branches = self._without_starts_branches(session)

    def _without_starts_branches(self, session: Session) -> Labels:
        """Return the session's branches, with the reflog's or none where it recorded its start's in another repository."""
        start_reflog, start_root = self._reflog_of(session.cwd), checkouts.repository_of_recorded(session.cwd)
        if not start_reflog:
            return session.branches
        branches: Labels = []
        for at in sorted({at for at, _ in session.branches + session.directories}):
            branch, directory = (
                label_at(session.branches, at),
                label_at(session.directories, at) or session.cwd,
            )
            # A folder that is gone may have been a worktree of the start's repository.
            is_elsewhere = checkouts.repository_of_recorded(directory) != start_root and checkouts.exists(
                paths.portable(directory)
            )
            if is_elsewhere and branch == start_reflog.branch_at(at):
                reflog = self._reflog_of(directory)
                branch = reflog.branch_at(at) if reflog else ""
            branches.append((at, branch))
        is_unchanged = all(branch == label_at(session.branches, at) for at, branch in branches)
        return session.branches if is_unchanged else branches

    def _reflog_may_have_missed(self, recorded: str, at: int, session: Session, directory: str) -> bool:
        """Tell whether the branch recorded at the session's start is to be trusted over the reflog at the time `at`.

        That can be so only if the reflog has no switch since that start. Both the switch to a deleted branch and the
        switch back can expire, and a folder that is gone may have been a worktree.
        """
        reflog, root = self._reflog_of(directory), checkouts.repository_of_recorded(directory)
        if not (reflog and recorded) or reflog.switches_by(at) != reflog.switches_by(session.created):
            return False
        reflog_is_weak = not reflog.switches_by(at) or is_trunk(reflog.branch_at(at))
        return reflog_is_weak or not root or checkouts.may_have_been_collected(root)

    def _is_branch_of_other_tree(self, branch: str, at: int, session: Session, directory: str) -> bool:
        """Tell whether a branch was checked out in the session's first directory, or in the main tree of `directory`.

        An agent may go on recording the branch of one of those trees while it works in another.
        """
        reflogs = map(self._reflog_of, (session.cwd, checkouts.repository_of_recorded(directory) or ""))
        return any(reflog and reflog.branch_at(at) == branch for reflog in reflogs)

    def with_branch(self, record: Evidence) -> Evidence:
        """Give a record that has no branch the one that was checked out in its directory."""
        reflog = None if record.branch else self._reflog_of(record.directory)
        return replace(record, branch=reflog.branch_at(record.start)) if reflog else record

    def _find_reflog(self, directory: str) -> Reflog | None:
        """Return the reflog of the working tree that a directory is in, or None if there is none to trust.

        A directory that is gone has one if git still lists its worktree, or if it was a plain folder in a tree.
        """
        directory = real_path(paths.portable(directory))
        if not directory.startswith("/") or checkouts.is_forbidden(directory):
            return None
        root, is_gone = checkouts.repository_of(directory), not checkouts.exists(directory)
        if not root and is_gone:
            root = self._repositories.owner_of_deleted_worktree(directory)
        if not root:
            return None
        for folder in paths.lineage(directory):
            if is_gone and folder in self._worktrees(root):
                return self._read_reflog(root, self._worktrees(root)[folder])
            if checkouts.is_top(folder):
                was_another_tree = is_gone and checkouts.looks_like_worktree(directory.removeprefix(folder))
                is_jjs_alone = not os.path.lexists(paths.native(folder + "/.git"))
                if was_another_tree or is_jjs_alone:
                    return None
                return self._read_reflog(root, checkouts.git_dir(folder))
        return None


def _read_reflog(root: str, tree_git_dir: str) -> Reflog | None:
    """Return a tree's reflog, or None if it takes git to read it and that fails. The source `git` warns of that."""
    if not checkouts.uses_reftable(tree_git_dir):
        return reflog_in_file(tree_git_dir)
    try:
        return read_reflog(Repository(program, root), tree_git_dir) if (program := find_git()) else None
    except GitError:
        return None
