"""Answers questions about git repositories from their files, without running git.

A working tree's "git dir" holds its HEAD and reflog: `.git` for the main tree, `.git/worktrees/NAME` for a linked one.
A jj workspace counts as a working tree, but has no git dir of its own.
Paths are portable: spelled one way on every system, so that `C:/code` is `/mnt/c/code`.
"""

import os
import posixpath
import re
import stat
from functools import cache
from pathlib import Path

from worklog.core import clock, paths
from worklog.core.disk_answers import remembered
from worklog.core.files import real_path, written_at
from worklog.model import catalog
from worklog.sources.git import jj
from worklog.sources.git.small_files import read_text, resolved

_WORKTREE_FOLDERS = (".worktrees", *(agent.worktrees for agent in catalog.AGENTS.values() if agent.worktrees))
_NESTED_WORKTREE = re.compile(f"/(?:{'|'.join(map(re.escape, _WORKTREE_FOLDERS))})/")
_REMOTE = re.compile(r'\[remote "([^"]*)"\][^\[]*?\surl\s*=\s*(\S+)')
ANY_HOME_FOLDER = re.compile(r"(?:/mnt/[a-z])?/(?:home|Users)/[^/]+|/root(?![^/])")


@remembered
def exists(directory: str) -> bool:
    """Tell whether a portable path is a directory on this machine."""
    return os.path.isdir(paths.native(directory))


@remembered
def is_forbidden(directory: str) -> bool:
    """Tell whether permissions keep us from finding out which repository a real path is in.

    A path in another user's home folder is not: it was recorded in a container or on another machine.
    """
    if not directory.startswith("/"):
        return False
    for folder in paths.lineage(directory):
        marker = paths.native(folder + "/.git")
        try:
            if stat.S_ISREG(os.stat(marker).st_mode):
                os.close(os.open(marker, os.O_RDONLY))
        except PermissionError:
            return home() in paths.lineage(directory) or not ANY_HOME_FOLDER.match(directory)
        except (OSError, ValueError):
            continue
        break
    return False


@remembered
def is_top(folder: str) -> bool:
    """Tell whether a folder is the top of a working tree."""
    return os.path.lexists(paths.native(folder + "/.git")) or jj.is_workspace(folder)


@remembered
def is_repository(root: str) -> bool:
    """Tell whether a folder is the top of a working tree, is a bare repository, or has one in `.bare`."""
    return is_top(root) or is_bare(root) or is_bare(root + "/.bare")


def is_bare(folder: str) -> bool:
    return os.path.isfile(paths.native(folder + "/HEAD")) and exists(folder + "/objects")


@remembered
def git_dir(root: str) -> str:
    """Return the folder that holds a repository's HEAD, refs and config."""
    if exists(root + "/.git"):
        return root + "/.git"
    return (
        _git_file_target(root) or jj.git_dir(root) or (root + "/.bare" if is_bare(root + "/.bare") else root)
    )


def _git_file_target(tree: str) -> str:
    """Return the folder that a tree's `.git` file points to, or "" if it has no such file."""
    return resolved(read_text(tree + "/.git").removeprefix("gitdir:").strip(), tree)


def home() -> str:
    """Return the user's home folder as a portable path, with its links resolved."""
    return _real_home(os.path.expanduser("~"))


@cache
def _real_home(path: str) -> str:
    return real_path(paths.portable(path))


@remembered
def repository_of(directory: str) -> str | None:
    """Return the repository that a real path is in, or None. For a linked worktree, that is its main tree."""
    for folder in paths.lineage(directory):
        # A repository of dotfiles does not own everything in the home folder.
        if folder != directory and folder in (home(), "/"):
            return None
        if is_top(folder):
            return _main_tree(folder) or folder
    return None


def repository_of_existing(directory: str) -> str | None:
    """Return the repository that a real path is in, but only if that directory still exists and may be read."""
    is_at_hand = directory.startswith("/") and exists(directory) and not is_forbidden(directory)
    return repository_of(directory) if is_at_hand else None


@remembered
def repository_of_recorded(directory: str) -> str | None:
    """Return the repository that an existing directory is in, however a source or the user spelled it."""
    return repository_of_existing(real_path(paths.portable(directory)))


def _main_tree(top: str) -> str | None:
    """Return the main tree of a linked worktree or a jj workspace, or None for any other top of a working tree.

    A submodule has a `.git` file too, but that leads elsewhere, so it stays its own project.
    """
    if exists(top + "/.git"):
        return None
    if target := _git_file_target(top):
        return _main_tree_of_linked(target)
    main = jj.main_workspace(top)
    store = jj.git_dir(main)
    tree = _main_tree_of_linked(store) or (_tree_around(store) if store.endswith("/.git") else main)
    return None if tree == top else tree


def _main_tree_of_linked(tree_git_dir: str) -> str | None:
    """Return the main tree if this is a linked worktree's git dir, and else None."""
    common, is_linked, name = tree_git_dir.rpartition("/worktrees/")
    return _tree_around(common) if is_linked and "/" not in name else None


def _tree_around(common: str) -> str:
    """Return the root of the repository with this main git dir, which is that folder itself if it is bare."""
    return real_path(posixpath.dirname(common) if posixpath.basename(common) in (".git", ".bare") else common)


@remembered
def remotes(root: str) -> dict[str, str]:
    """Map the name of each of a repository's remotes to the `remote_key` of its address."""
    return {name: remote_key(url) for name, url in _REMOTE.findall(read_text(git_dir(root) + "/config"))}


def remote_key(url: str) -> str:
    """Reduce a remote's URL to its host and path: the same for SSH and HTTPS, and without any password."""
    address = re.sub(r"^(?:[a-z+]+://)?(?:[^/@]*@)?", "", url.strip().casefold())
    return re.sub(r":(?:\d+(?=/))?/?", "/", address, count=1).rstrip("/").removesuffix(".git")


@remembered
def worktree_names(root: str) -> list[str]:
    """Return the names under which a repository lists its linked worktrees."""
    return folders_in(git_dir(root) + "/worktrees")


def worktrees(root: str) -> dict[str, str]:
    """Map each linked worktree that the repository lists, deleted or not, to its git dir."""
    git_dirs = (f"{git_dir(root)}/worktrees/{name}" for name in worktree_names(root))
    return {
        posixpath.dirname(resolved(git_file, tree_git_dir)): tree_git_dir
        for tree_git_dir in git_dirs
        if (git_file := read_text(tree_git_dir + "/gitdir"))
    }


@remembered
def uses_reftable(tree_git_dir: str) -> bool:
    """Tell whether a tree's refs and reflogs are in binary tables. The file HEAD then holds only a placeholder."""
    return read_text(tree_git_dir + "/HEAD") == "ref: refs/heads/.invalid"


@remembered
def may_have_been_collected(root: str) -> bool:
    """Tell whether `git gc`, which expires reflogs, may have run. It leaves packed refs behind, or with reftable a pack."""
    folder = git_dir(root)
    if uses_reftable(folder):
        return any(Path(paths.native(folder), "objects/pack").glob("*.pack"))
    return os.path.lexists(paths.native(folder + "/packed-refs"))


def head_branch(tree_git_dir: str, head: str | None = None) -> str:
    """Return the branch that a working tree has checked out or is rebasing; "" if its HEAD is just detached.

    `head` is the ref that HEAD points to, for a tree that uses reftable.
    """
    for file in ("HEAD", "rebase-merge/head-name", "rebase-apply/head-name"):
        ref = head if file == "HEAD" and head is not None else read_text(f"{tree_git_dir}/{file}")
        if (ref := ref.removeprefix("ref: ")).startswith("refs/heads/"):
            return ref.removeprefix("refs/heads/")
    return ""


@remembered
def linked_top(directory: str) -> str | None:
    """Return the top of the linked worktree or further jj workspace that a real path is in, or None."""
    top = next(filter(is_top, paths.lineage(directory)), None)
    return top if top and _main_tree(top) else None


def refs_moved_since(root: str, at: int) -> bool:
    """Tell whether any branch or HEAD of a repository may have been written since an instant."""
    return _last_move_of_refs(root) >= at


@remembered
def _last_move_of_refs(root: str) -> int:
    main_git_dir = git_dir(root)
    of_each_tree = ("HEAD", "reftable", "reftable/tables.list")
    files = [*of_each_tree, "packed-refs"]
    files += [f"worktrees/{name}/{file}" for name in worktree_names(root) for file in of_each_tree]
    ref_paths = [paths.native(f"{main_git_dir}/{file}") for file in files] + branch_paths(root)
    return max((time for time in map(written_at, ref_paths) if time is not None), default=clock.LATEST)


def branch_paths(root: str) -> list[str]:
    """Return the files of a repository's local branches and their folders, as this system spells them.

    A folder tells of the branches in it that are gone, as git replaces and deletes a ref by changing its folder.
    """
    top = paths.native(git_dir(root) + "/refs/heads")
    return [
        top,
        *(os.path.join(folder, name) for folder, inner, names in os.walk(top) for name in inner + names),
    ]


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


def above_worktree(path: str) -> str:
    """Cut a path off before a folder such as `.worktrees`, which leaves the repository that holds it.

    A path with no such folder is returned as it is.
    """
    return _NESTED_WORKTREE.split(path, maxsplit=1)[0] or path


def looks_like_worktree(path: str) -> bool:
    """Guess from the path alone whether a folder is, or was, a linked worktree."""
    return "worktree" in path.lower() or bool(re.search(r"/workspaces/[^/]+/[^/]+", path))
