"""Finds the repositories that count even without a session: those under a chosen folder, and those that a rule matches."""

import os
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from worklog.core import paths
from worklog.core.disk_answers import remembered
from worklog.core.files import real_path
from worklog.core.notices import Notice, notice
from worklog.settings import Settings
from worklog.sources.git import checkouts
from worklog.sources.git.unreadable import unreadable_notice
from worklog.sources.reading import globs
from worklog.sources.reading.walk import Walker

_DEPTH = 4
_NEVER_ENTERED = ("node_modules", "__pycache__", "venv", "site-packages")


def chosen_trees(settings: Settings) -> tuple[list[str], list[Notice]]:
    """Return the working trees under `sources.git.roots` or matched by a project rule, and any notices."""
    trees: list[str] = []
    forbidden = forbidden_choices(settings)
    notices = list(map(unreadable_notice, forbidden))
    for root in settings.sources.git.roots:
        if forbidden and real_path(paths.portable(str(root))) in forbidden:
            continue
        if not os.path.isdir(root):
            notices.append(
                notice("git", "dir_missing", f"no folder at {paths.short(root)}", directory=str(root))
            )
            continue
        trees_under_root, skipped = _trees_under(root)
        trees += trees_under_root
        notices += skipped
    for glob in dict.fromkeys(glob for rule in settings.projects for glob in rule.match):
        trees += _trees_matched_by(glob)
    return trees, notices


def forbidden_choices(settings: Settings) -> list[str]:
    """Return the folders that `sources.git.roots` or a rule names and that may not be read. Excluded ones aside."""
    folders = {paths.portable(str(root)) for root in settings.sources.git.roots}
    folders |= {_stem(glob) for rule in settings.projects if not rule.exclude for glob in rule.match}
    return sorted(filter(checkouts.is_forbidden, set(map(real_path, folders))))


@remembered
def _trees_under(root: Path) -> tuple[list[str], list[Notice]]:
    """Return the working trees under a folder, with a notice for each folder there that cannot be read."""
    walker = Walker("git")
    for _ in walker.files(root, _DEPTH, lambda name: False, enter=lambda parts: _may_enter(parts[-1])):
        pass  # only the folders that the walk visits are wanted
    return [folder for folder in walker.folders if checkouts.is_top(paths.portable(folder))], walker.skipped


def _stem(glob: str) -> str:
    """Return the folder that a glob spells out before its first wildcard."""
    names = takewhile(lambda name: not any(mark in name for mark in "*?["), paths.portable(glob).split("/"))
    return "/".join(names)


def _may_enter(name: str) -> bool:
    """Tell whether the search goes into a folder of this name."""
    return not name.startswith(".") and name not in _NEVER_ENTERED


@remembered
def _trees_matched_by(glob: str) -> list[str]:
    """Return the repositories that a rule's glob leads to: the one around each folder, or else those below it."""
    # A rule for the home folder, as `config init` may write, is no reason to search all of it.
    too_wide = paths.lineage(checkouts.home())
    trees = []
    for folder in sorted(globs.starting_points(glob)):
        if real_path(folder) in too_wide:
            continue
        if enclosing := checkouts.repository_of(real_path(folder)):
            trees.append(enclosing)
        elif "**" in glob:
            pattern = globs.Glob(glob)
            trees += (
                tree
                for tree in _outermost_repositories(folder, _DEPTH)
                if any(map(pattern.matches, paths.lineage(tree)))
            )
        else:
            trees += _outermost_repositories(folder, _DEPTH)
    return trees


def _outermost_repositories(folder: str, depth: int) -> Iterator[str]:
    """Yield the repositories at most `depth` levels below a folder, or the folder itself if it is one.

    No repository is searched for others inside it, as rules may match hundreds.
    """
    if checkouts.is_repository(folder):
        yield folder
    elif depth:
        for name in filter(_may_enter, checkouts.folders_in(folder)):
            yield from _outermost_repositories(f"{folder}/{name}", depth - 1)
