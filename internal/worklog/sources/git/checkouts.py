"""What a git checkout's own files tell, without running git. Paths are portable."""

import os
import posixpath
import re
from functools import cache

from worklog.core import paths
from worklog.core.files import real_path, written_at
from worklog.model import catalog
from worklog.sources.reading.lines import open_regular

_WORKTREE_FOLDERS = (".worktrees", *(agent.worktrees for agent in catalog.AGENTS.values() if agent.worktrees))
_NESTED_WORKTREE = re.compile(f"/(?:{'|'.join(map(re.escape, _WORKTREE_FOLDERS))})/")
_REMOTE = re.compile(r'\[remote "([^"]*)"\][^\[]*?\surl\s*=\s*(\S+)')


def exists(directory: str) -> bool:
    return os.path.isdir(paths.native(directory))


def is_repository(root: str) -> bool:
    return os.path.lexists(paths.native(root + "/.git")) or _is_bare(root) or _is_bare(root + "/.bare")


def _is_bare(folder: str) -> bool:
    return os.path.isfile(paths.native(folder + "/HEAD")) and exists(folder + "/objects")


def git_dir(root: str) -> str:
    """Where the repository's own files are."""
    if exists(root + "/.git"):
        return root + "/.git"
    return _pointed_at(root) or (root + "/.bare" if _is_bare(root + "/.bare") else root)


def _pointed_at(tree: str) -> str:
    """Where a `.git` file leads."""
    written = _read(tree + "/.git").removeprefix("gitdir:").strip()
    return paths.portable(posixpath.join(tree, paths.portable(written))) if written else ""


def home() -> str:
    return _real_home(str(paths.home()))


@cache
def _real_home(spelled: str) -> str:
    return real_path(paths.portable(spelled))


def enclosing(directory: str) -> str | None:
    """The repository that a real path is in. A linked worktree's is its main tree."""
    for folder in paths.lineage(directory):
        # A repository of dotfiles does not own everything in the home folder.
        if folder != directory and folder in (home(), "/"):
            return None
        marker = paths.native(folder + "/.git")
        if os.path.isdir(marker):
            return folder
        if os.path.isfile(marker):
            return _main_tree(folder) or folder
    return None


def holding(directory: str) -> str | None:
    """Like `enclosing`, if the directory still exists."""
    return enclosing(directory) if directory.startswith("/") and exists(directory) else None


def holding_recorded(directory: str) -> str | None:
    """Like `holding`, for a directory as a source or the user spelled it."""
    return holding(real_path(paths.portable(directory)))


def _main_tree(worktree: str) -> str | None:
    """A submodule's `.git` file leads elsewhere, and it stays its own project."""
    common, is_linked, name = _pointed_at(worktree).rpartition("/worktrees/")
    if not is_linked or "/" in name:
        return None
    return real_path(posixpath.dirname(common) if posixpath.basename(common) in (".git", ".bare") else common)


def remotes(root: str) -> dict[str, str]:
    """Each remote's key, by its name."""
    return {name: remote_key(url) for name, url in _REMOTE.findall(_read(git_dir(root) + "/config"))}


def remote_key(url: str) -> str:
    """Equal for a remote's SSH and HTTPS addresses, and without any password."""
    address = re.sub(r"^(?:[a-z+]+://)?(?:[^/@]*@)?", "", url.strip().casefold())
    return re.sub(r":(?:\d+(?=/))?/?", "/", address, count=1).rstrip("/").removesuffix(".git")


def worktree_names(root: str) -> list[str]:
    return folders_in(git_dir(root) + "/worktrees")


def worktrees(root: str) -> dict[str, str]:
    """The linked worktrees that the repository lists, deleted or not, each with the folder of its own files."""
    folders = (f"{git_dir(root)}/worktrees/{name}" for name in worktree_names(root))
    return {
        posixpath.dirname(paths.portable(marker)): own
        for own in folders
        if (marker := _read(own + "/gitdir"))
    }


def may_have_been_collected(root: str) -> bool:
    """`git gc`, which expires reflogs, also packs the refs."""
    return os.path.lexists(paths.native(git_dir(root) + "/packed-refs"))


def head_branch(own: str) -> str:
    """Of the working tree whose own files are in that folder; "" if its HEAD is detached, but not by a rebase."""
    for file in ("HEAD", "rebase-merge/head-name", "rebase-apply/head-name"):
        if (ref := _read(f"{own}/{file}").removeprefix("ref: ")).startswith("refs/heads/"):
            return ref.removeprefix("refs/heads/")
    return ""


def linked_top(directory: str) -> str | None:
    """The top of the linked worktree that a real path is in."""
    top = next(
        (folder for folder in paths.lineage(directory) if os.path.lexists(paths.native(folder + "/.git"))),
        None,
    )
    return top if top and _main_tree(top) else None


def refs_moved_since(root: str, at: int) -> bool:
    """Whether a branch or a HEAD may have been written since. A ref is replaced by renaming, which marks its folder."""
    own = git_dir(root)
    files = ["HEAD", "packed-refs", "reftable", "refs/heads"]
    files += [
        f"worktrees/{name}/{file}" for name in folders_in(own + "/worktrees") for file in ("HEAD", "reftable")
    ]
    places = [paths.native(f"{own}/{file}") for file in files]
    for folder, subfolders, names in os.walk(paths.native(own + "/refs/heads")):
        places += [os.path.join(folder, name) for name in subfolders + names]
    times = [time for time in map(written_at, places) if time is not None]
    return not times or max(times) >= at


def folders_in(folder: str) -> list[str]:
    try:
        with os.scandir(paths.native(folder)) as entries:
            return sorted(entry.name for entry in entries if _is_folder(entry))
    except (OSError, ValueError):
        return []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False  # a loop of links


def _read(path: str) -> str:
    try:
        with open_regular(paths.native(path)) as file:
            return os.fsdecode(file.read(8192)).strip()
    except (OSError, ValueError):
        return ""


def above_worktree(path: str) -> str:
    """The repository, if the path is in one of the folders where worktrees are kept inside it."""
    return _NESTED_WORKTREE.split(path, maxsplit=1)[0] or path


def looks_like_worktree(path: str) -> bool:
    return "worktree" in path.lower() or bool(re.search(r"/workspaces/[^/]+/[^/]+", path))
