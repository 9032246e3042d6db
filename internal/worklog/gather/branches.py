"""Notes the branch that was checked out at each prompt and command, while the reflogs still tell."""

import os
from functools import cache

from msgspec.structs import replace

from worklog.core import paths
from worklog.core.files import real_path
from worklog.model import catalog
from worklog.model.branch_names import is_trunk
from worklog.model.evidence import Evidence
from worklog.model.session import Session, label_at
from worklog.projects.repositories import Repositories
from worklog.sources.git import checkouts
from worklog.sources.git.reflog import Reflog


class BranchFinder:
    """Only for live records: another machine's folder may have the same path as one here."""

    def __init__(self, repositories: Repositories) -> None:
        self._repositories = repositories
        self._worktrees, self._reflog = cache(checkouts.worktrees), cache(Reflog)
        self._reflog_of, self._main_tree = cache(self._find_reflog), cache(checkouts.repository_of_recorded)
        self._may_have_expired = cache(checkouts.may_have_been_collected)

    def fill_in(self, session: Session) -> None:
        when_recorded = catalog.facts(session.source).records_branch
        for prompt in session.prompts + session.actions:
            directory = label_at(session.directories, prompt.at) or session.cwd
            if not (reflog := self._reflog_of(directory)):
                continue
            recorded, logged = label_at(session.branches, prompt.at), reflog.branch_at(prompt.at)
            if when_recorded == "on each line" and recorded not in ("", "HEAD"):
                if logged != recorded and self._is_another_trees(recorded, prompt.at, session, directory):
                    prompt.branch = logged
            elif when_recorded == "at the start" and self._has_missed(
                recorded, prompt.at, session, directory
            ):
                prompt.branch = recorded
            else:
                prompt.branch = logged

    def _has_missed(self, recorded: str, at: int, session: Session, directory: str) -> bool:
        """Whether the reflog, which has no switch since the session's start, lacks the branch recorded then.

        A visit to a deleted branch can expire at both ends, and a folder that is gone may have been a worktree.
        """
        reflog, root = self._reflog_of(directory), self._main_tree(directory)
        if not (reflog and recorded) or reflog.switches_by(at) != reflog.switches_by(session.created):
            return False
        is_weak = not reflog.switches_by(at) or is_trunk(reflog.branch_at(at))
        return is_weak or not root or self._may_have_expired(root)

    def _is_another_trees(self, branch: str, at: int, session: Session, directory: str) -> bool:
        """An agent may go on recording the branch of the tree that it started in, or of a worktree's main tree."""
        others = map(self._reflog_of, (session.cwd, self._main_tree(directory) or ""))
        return any(other and other.branch_at(at) == branch for other in others)

    def with_branch(self, record: Evidence) -> Evidence:
        """Give a record that has no branch the one that was checked out in its directory."""
        reflog = None if record.branch else self._reflog_of(record.directory)
        return replace(record, branch=reflog.branch_at(record.start)) if reflog else record

    def _find_reflog(self, directory: str) -> Reflog | None:
        directory = real_path(paths.portable(directory))
        if not directory.startswith("/"):
            return None
        root, is_gone = checkouts.repository_of(directory), not checkouts.exists(directory)
        if not (root := root or (self._repositories.registered(directory) if is_gone else None)):
            return None
        for folder in paths.lineage(directory):
            if is_gone and folder in self._worktrees(root):
                return self._reflog(self._worktrees(root)[folder])
            if os.path.lexists(paths.native(folder + "/.git")):
                was_another_tree = is_gone and checkouts.looks_like_worktree(directory.removeprefix(folder))
                return None if was_another_tree else self._reflog(checkouts.git_dir(folder))
        return None
