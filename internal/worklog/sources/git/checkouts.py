"""Answers questions about git repositories from their files, without running git.

A working tree's "git dir" holds its HEAD and reflog: `.git` for the main tree, `.git/worktrees/NAME` for a linked one.
Paths are portable: spelled one way on every system, so that `C:/code` is `/mnt/c/code`.
"""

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
    """Tell whether a portable path is a directory on this machine."""
    return os.path.isdir(paths.native(directory))


def is_repository(root: str) -> bool:
    """Tell whether a folder is the top of a working tree, is a bare repository, or has one in `.bare`."""
    return os.path.lexists(paths.native(root + "/.git")) or _is_bare(root) or _is_bare(root + "/.bare")


def _is_bare(folder: str) -> bool:
    return os.path.isfile(paths.native(folder + "/HEAD")) and exists(folder + "/objects")


def git_dir(root: str) -> str:
    """Return the folder that holds a repository's HEAD, refs and config."""
    if exists(root + "/.git"):
        return root + "/.git"
    return _git_file_target(root) or (root + "/.bare" if _is_bare(root + "/.bare") else root)


def _git_file_target(tree: str) -> str:
    """Return the folder that a tree's `.git` file points to, or "" if it has no such file."""
    target = _read_text(tree + "/.git").removeprefix("gitdir:").strip()
    return paths.portable(posixpath.join(tree, paths.portable(target))) if target else ""


def home() -> str:
    """Return the user's home folder as a portable path, with its links resolved."""
    return _real_home(str(paths.home()))


@cache
def _real_home(path: str) -> str:
    return real_path(paths.portable(path))


def repository_of(directory: str) -> str | None:
    """Return the repository that a real path is in, or None. For a linked worktree, that is its main tree."""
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


def repository_of_existing(directory: str) -> str | None:
    """Return the repository that a real path is in, but only if that directory still exists."""
    return repository_of(directory) if directory.startswith("/") and exists(directory) else None


def repository_of_recorded(directory: str) -> str | None:
    """Return the repository that an existing directory is in, however a source or the user spelled it."""
    return repository_of_existing(real_path(paths.portable(directory)))


def _main_tree(worktree: str) -> str | None:
    """Return the main tree of a linked worktree, or None for any other folder.

    A submodule has a `.git` file too, but that leads elsewhere, so it stays its own project.
    """
    common, is_linked, name = _git_file_target(worktree).rpartition("/worktrees/")
    if not is_linked or "/" in name:
        return None
    return real_path(posixpath.dirname(common) if posixpath.basename(common) in (".git", ".bare") else common)


def remotes(root: str) -> dict[str, str]:
    """Map the name of each of a repository's remotes to the `remote_key` of its address."""
    return {name: remote_key(url) for name, url in _REMOTE.findall(_read_text(git_dir(root) + "/config"))}


def remote_key(url: str) -> str:
    """Reduce a remote's URL to its host and path: the same for SSH and HTTPS, and without any password."""
    address = re.sub(r"^(?:[a-z+]+://)?(?:[^/@]*@)?", "", url.strip().casefold())
    return re.sub(r":(?:\d+(?=/))?/?", "/", address, count=1).rstrip("/").removesuffix(".git")


def worktree_names(root: str) -> list[str]:
    """Return the names under which a repository lists its linked worktrees."""
    return folders_in(git_dir(root) + "/worktrees")


def worktrees(root: str) -> dict[str, str]:
    """Map each linked worktree that the repository lists, deleted or not, to its git dir."""
    git_dirs = (f"{git_dir(root)}/worktrees/{name}" for name in worktree_names(root))
    return {
        posixpath.dirname(paths.portable(git_file)): tree_git_dir
        for tree_git_dir in git_dirs
        if (git_file := _read_text(tree_git_dir + "/gitdir"))
    }


def may_have_been_collected(root: str) -> bool:
    """Tell whether `git gc`, which expires reflogs, may have run. It leaves packed refs behind."""
    return os.path.lexists(paths.native(git_dir(root) + "/packed-refs"))


def head_branch(tree_git_dir: str) -> str:
    """Return the branch that a working tree has checked out or is rebasing; "" if its HEAD is just detached."""
    for file in ("HEAD", "rebase-merge/head-name", "rebase-apply/head-name"):
        if (ref := _read_text(f"{tree_git_dir}/{file}").removeprefix("ref: ")).startswith("refs/heads/"):
            return ref.removeprefix("refs/heads/")
    return ""


def linked_top(directory: str) -> str | None:
    """Return the top of the linked worktree that a real path is in, or None if it is in none."""
    for folder in paths.lineage(directory):
        if os.path.lexists(paths.native(folder + "/.git")):
            return folder if folder and _main_tree(folder) else None
    return None


def refs_moved_since(root: str, at: int) -> bool:
    """Tell whether any branch or HEAD of a repository may have been written since an instant.

    Folders are looked at too: git replaces a ref by renaming, which changes the time of its folder.
    """
    main_git_dir = git_dir(root)
    files = ["HEAD", "packed-refs", "reftable", "refs/heads"]
    files += [
        f"worktrees/{name}/{file}"
        for name in folders_in(main_git_dir + "/worktrees")
        for file in ("HEAD", "reftable")
    ]
    ref_paths = [paths.native(f"{main_git_dir}/{file}") for file in files]
    for folder, subfolders, names in os.walk(paths.native(main_git_dir + "/refs/heads")):
        ref_paths += [os.path.join(folder, name) for name in subfolders + names]
    times = [time for time in map(written_at, ref_paths) if time is not None]
    return not times or max(times) >= at


def folders_in(folder: str) -> list[str]:
    """Return the sorted names of a folder's subfolders; none if it cannot be read."""
    try:
        with os.scandir(paths.native(folder)) as children:
            return sorted(child.name for child in children if _is_folder(child))
    except (OSError, ValueError):
        return []


def _is_folder(child: os.DirEntry[str]) -> bool:
    try:
        return child.is_dir()
    except OSError:
        return False  # a loop of links


def _read_text(path: str) -> str:
    """Return the first 8 KiB of one of git's small files, stripped, or "" if it cannot be read."""
    try:
        with open_regular(paths.native(path)) as file:
            return os.fsdecode(file.read(8192)).strip()
    except (OSError, ValueError):
        return ""


def above_worktree(path: str) -> str:
    """Cut a path off before a folder such as `.worktrees`, which leaves the repository that holds it.

    A path with no such folder is returned as it is.
    """
    return _NESTED_WORKTREE.split(path, maxsplit=1)[0] or path


def looks_like_worktree(path: str) -> bool:
    """Guess from the path alone whether a folder is, or was, a linked worktree."""
    return "worktree" in path.lower() or bool(re.search(r"/workspaces/[^/]+/[^/]+", path))
