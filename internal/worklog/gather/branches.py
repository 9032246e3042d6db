"""Notes the branch that was checked out at each prompt and command, while the reflogs still tell."""

import os
from functools import cache

from msgspec.structs import replace

from worklog import catalog, paths
from worklog.branch_names import TRUNKS
from worklog.files import real_path
from worklog.gather.repositories import Repositories
from worklog.model import Command, Session, label_at
from worklog.reading import checkouts
from worklog.reading.reflog import Reflog


class Branches:
    """Only for live records: another machine's folder may have the same path as one here."""

    def __init__(self, repositories: Repositories) -> None:
        self._repositories = repositories
        self._worktrees, self._reflog = cache(checkouts.worktrees), cache(Reflog)
        self._reflog_of = cache(self._find_reflog)

    def note_in(self, session: Session) -> None:
        on_each_line = catalog.facts(session.source).records_branches
        for prompt in session.prompts + session.actions:
            recorded = label_at(session.branches, prompt.at)
            if on_each_line and recorded not in ("", "HEAD"):
                continue
            if reflog := self._reflog_of(label_at(session.directories, prompt.at) or session.cwd):
                since, branch = reflog.branch_at(prompt.at)
                # A visit to a branch that was deleted since can have expired at both ends.
                missed_a_visit = branch in TRUNKS and since < session.created and not on_each_line
                prompt.branch = (recorded if missed_a_visit else "") or branch

    def of_command(self, command: Command) -> Command:
        reflog = self._reflog_of(command.cwd)
        return replace(command, branch=reflog.branch_at(command.at)[1]) if reflog else command

    def _find_reflog(self, directory: str) -> Reflog | None:
        directory = real_path(paths.portable(directory))
        if not directory.startswith("/"):
            return None
        root, is_gone = checkouts.enclosing(directory), not checkouts.exists(directory)
        if not (root := root or (self._repositories.registered(directory) if is_gone else None)):
            return None
        for folder in paths.lineage(directory):
            if is_gone and folder in self._worktrees(root):
                return self._reflog(self._worktrees(root)[folder])
            if os.path.lexists(paths.native(folder + "/.git")):
                was_another_tree = is_gone and paths.looks_like_worktree(directory.removeprefix(folder))
                return None if was_another_tree else self._reflog(checkouts.git_dir(folder))
        return None
