"""What a git checkout's own files tell, without running git. Paths are portable."""

import os
import posixpath
import re

from worklog import paths
from worklog.files import real_path
from worklog.reading.lines import open_regular

_REMOTE = re.compile(r'\[remote "([^"]*)"\][^\[]*?\surl\s*=\s*(\S+)')


def is_repository(root: str) -> bool:
    path = paths.native(root)
    if os.path.lexists(path + "/.git"):
        return True
    return os.path.isfile(path + "/HEAD") and os.path.isdir(path + "/objects")


def remotes(root: str) -> dict[str, str]:
    """Each remote's key, by its name."""
    return {name: remote_key(url) for name, url in _REMOTE.findall(_read(root + "/.git/config"))}


def remote_key(url: str) -> str:
    """Equal for a remote's SSH and HTTPS addresses, and without any password."""
    address = re.sub(r"^(?:[a-z+]+://)?(?:[^/@]*@)?", "", url.strip().casefold())
    return re.sub(r":(?:\d+(?=/))?/?", "/", address, count=1).rstrip("/").removesuffix(".git")


def worktrees(root: str) -> list[str]:
    """The linked worktrees that the repository lists, deleted or not."""
    records = root + "/.git/worktrees"
    return [
        posixpath.dirname(paths.portable(_read(f"{records}/{name}/gitdir"))) for name in names_in(records)
    ]


def main_tree(worktree: str) -> str | None:
    """Where a linked worktree's `.git` file leads. A submodule's leads elsewhere, and it stays its own project."""
    written = _read(worktree + "/.git").removeprefix("gitdir:").strip()
    target = paths.portable(posixpath.join(worktree, paths.portable(written)))
    common, is_linked, name = target.rpartition("/worktrees/")
    if not is_linked or "/" in name:
        return None
    return real_path(posixpath.dirname(common) if posixpath.basename(common) in (".git", ".bare") else common)


def names_in(folder: str) -> list[str]:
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
