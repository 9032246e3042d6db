"""Reads a working tree's reflog, to tell which branch it had checked out when, and which commits were made in it."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from worklog.core import clock, paths
from worklog.model.session import Labels, label_at
from worklog.sources.git import checkouts
from worklog.sources.git.program import ReflogEntry, Repository
from worklog.sources.reading.lines import open_regular

_TAIL_BYTES = 4 << 20  # only the end of a longer reflog is read
_LINE = re.compile(r"^\w+ (\w+) [^\t\n]*> (\d{1,11}) [+-]\d+(?:\t(.*))?$", re.MULTILINE)
_SWITCH = re.compile(
    r"checkout: moving from (\S+) to (\S+)|Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)"
)
_MADE_HERE = re.compile(
    r"commit|cherry-pick|revert|(?:rebase|pull).*? \((?:pick|reword|squash|fixup|continue)\): "
)
_REBASED = re.compile(r"(?:rebase|pull).*? \(finish\): returning to refs/heads/(\S+)")
_HASH = re.compile(r"[0-9a-f]{40,}")


class LoggedCommit(NamedTuple):
    """A commit that was made in the working tree, with the branch that it was made on."""

    at: int
    hash: str
    subject: str
    branch: str


class Reflog:
    """The history of one working tree's HEAD, made of its reflog's entries and the branch that it is on now.

    It holds the `commits` that were made in the tree, and the branch at each time. A branch is "" where HEAD was
    detached, or where the log has a hole.
    """

    def __init__(self, entries: Iterable[ReflogEntry], present_branch: str) -> None:
        self._branches: Labels = []
        # A commit's branch is known only once HEAD leaves it, so each keeps an index into `_branches`.
        commits: list[tuple[int, str, str, int]] = []
        arrived_at: str | None = None  # the branch last switched to; unknown before the first switch
        since: int | None = None  # when that was, or else when the log begins
        for at, hash, message in entries:
            since = at if since is None else since
            if switch := _SWITCH.fullmatch(message):
                left, target = filter(None, switch.groups())
                self._add_branch(since, arrived_at, left)
                arrived_at, since = target, at
            elif (rebased := _REBASED.fullmatch(message)) and arrived_at not in (None, rebased[1]):
                # `git rebase BASE BRANCH` switches without saying from where.
                self._add_branch(since, arrived_at, left="")
                arrived_at, since = rebased[1], at
            elif _MADE_HERE.match(message):
                commits.append((at, hash, message.partition(": ")[2], len(self._branches)))
        if since is not None:
            self._add_branch(since, arrived_at, present_branch)
        self.commits = [
            LoggedCommit(at, hash, subject, self._branches[index][1]) for at, hash, subject, index in commits
        ]
        self._branches.sort(key=lambda label: label[0])
        self._switch_times = [at for at, _ in self._branches[1:]]

    def _add_branch(self, since: int, arrived_at: str | None, left: str) -> None:
        """Record the branch for the stretch that began at `since`, now that HEAD has left the branch `left`.

        Git drops the lines of a deleted branch first, so the branch is known only if the stretch's two ends agree.
        """
        is_certain = arrived_at in (None, left) and not _HASH.fullmatch(left)
        self._branches.append((since, left if is_certain else ""))

    def branch_at(self, at: int) -> str:
        return label_at(self._branches, at)

    @property
    def branches(self) -> set[str]:
        """All branches that the tree is known to have been on."""
        return {branch for _, branch in self._branches}

    def switches_by(self, at: int) -> int:
        """Count the switches of branch up to an instant."""
        return bisect_right(self._switch_times, at)


def reflog_in_file(tree_git_dir: str) -> Reflog:
    """Read the reflog of a tree that does not use reftable."""
    entries = (
        ReflogEntry(int(seconds) * clock.SECOND, hash, message)
        for hash, seconds, message in _LINE.findall(_read_tail(tree_git_dir + "/logs/HEAD"))
    )
    return Reflog(entries, checkouts.head_branch(tree_git_dir))


def read_reflog(repository: Repository, tree_git_dir: str) -> Reflog:
    """Read a tree's reflog from its file, or with reftable ask git for it. Raises GitError if that fails."""
    if not checkouts.uses_reftable(tree_git_dir):
        return reflog_in_file(tree_git_dir)
    return Reflog(repository.reflog(repository.head_ref(tree_git_dir)), repository.head_branch(tree_git_dir))


def _read_tail(path: str) -> str:
    """Return the text at the end of a file, or "" if it cannot be read."""
    try:
        with open_regular(paths.native(path)) as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            return file.readall().decode(errors="replace")
    except (OSError, ValueError):
        return ""
