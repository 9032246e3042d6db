"""Which branch a working tree had checked out, and which commits were made in it, by the log of its HEAD."""

import os
import re
from bisect import bisect_right
from typing import NamedTuple

from worklog.core import clock, paths
from worklog.model.session import Labels, label_at
from worklog.sources.git import checkouts
from worklog.sources.reading.lines import open_regular

_LONGEST = 4 << 20  # of a longer one, the end is read
_ENTRY = re.compile(r"^\w+ (\w+) [^\t\n]*> (\d{1,11}) [+-]\d+(?:\t(.*))?$", re.MULTILINE)
_SWITCH = re.compile(
    r"checkout: moving from (\S+) to (\S+)|Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)"
)
_MADE_HERE = re.compile(
    r"commit|cherry-pick|revert|(?:rebase|pull).*? \((?:pick|reword|squash|fixup|continue)\): "
)
_REBASED = re.compile(r"(?:rebase|pull).*? \(finish\): returning to refs/heads/(\S+)")
_HASH = re.compile(r"[0-9a-f]{40,}")


class Made(NamedTuple):
    at: int
    hash: str
    subject: str
    branch: str


class Reflog:
    """`own` is the folder of the tree's own files. A branch is "" where HEAD was detached, or the log has a hole."""

    def __init__(self, own: str) -> None:
        self._branches: Labels = []
        made: list[tuple[int, str, str, int]] = []
        arrived_at: str | None = None  # unknown before the first switch
        since: int | None = None
        for hash, seconds, message in _ENTRY.findall(_end_of(own + "/logs/HEAD")):
            at = int(seconds) * clock.SECOND
            since = at if since is None else since
            if switch := _SWITCH.fullmatch(message):
                left, target = filter(None, switch.groups())
                self._close(since, arrived_at, left)
                arrived_at, since = target, at
            elif (rebased := _REBASED.fullmatch(message)) and arrived_at not in (None, rebased[1]):
                # `git rebase BASE BRANCH` switches without saying from where.
                self._close(since, arrived_at, left="")
                arrived_at, since = rebased[1], at
            elif _MADE_HERE.match(message):
                made.append((at, hash, message.partition(": ")[2], len(self._branches)))
        if since is not None:
            self._close(since, arrived_at, checkouts.head_branch(own))
        self.commits = [
            Made(at, hash, subject, self._branches[index][1]) for at, hash, subject, index in made
        ]
        self._branches.sort(key=lambda label: label[0])

    def _close(self, since: int, arrived_at: str | None, left: str) -> None:
        """Git drops the entries of a deleted branch first, so a stretch counts only if its two ends agree."""
        is_certain = arrived_at in (None, left) and not _HASH.fullmatch(left)
        self._branches.append((since, left if is_certain else ""))

    def branch_at(self, at: int) -> str:
        return label_at(self._branches, at)

    def switches_by(self, at: int) -> int:
        return max(0, bisect_right(self._branches, at, key=lambda label: label[0]) - 1)


def _end_of(path: str) -> str:
    try:
        with open_regular(paths.native(path)) as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _LONGEST))
            return file.readall().decode(errors="replace")
    except (OSError, ValueError):
        return ""
