"""Finds the repositories that count even without a session: those under a root, and those that a rule matches."""

import os
from collections.abc import Iterator

from worklog.core import paths
from worklog.core.files import real_path
from worklog.core.notices import Notice, notice
from worklog.settings import Settings
from worklog.sources.git import checkouts
from worklog.sources.reading import globs
from worklog.sources.reading.walk import Walker

_DEPTH = 4
_NEVER_ENTERED = ("node_modules", "__pycache__", "venv", "site-packages")


def chosen_trees(settings: Settings) -> tuple[list[str], list[Notice]]:
    """Their working trees."""
    trees: list[str] = []
    notices: list[Notice] = []
    for root in settings.sources.git.roots:
        if not os.path.isdir(root):
            notices.append(
                notice("git", "dir_missing", f"no folder at {paths.short(root)}", directory=str(root))
            )
            continue
        walker = Walker("git")
        for _ in walker.files(root, _DEPTH, lambda name: False, enter=lambda parts: _is_entered(parts[-1])):
            pass
        trees += [folder for folder in walker.folders if os.path.lexists(os.path.join(folder, ".git"))]
        notices += walker.skipped
    for glob in dict.fromkeys(glob for rule in settings.projects for glob in rule.match):
        trees += _matched_by(glob)
    return trees, notices


def _is_entered(name: str) -> bool:
    return not name.startswith(".") and name not in _NEVER_ENTERED


def _matched_by(glob: str) -> Iterator[str]:
    # A rule for the home folder, as `config init` may write, is no reason to search all of it.
    too_wide = paths.lineage(checkouts.home())
    for folder in sorted(globs.starting_points(glob)):
        if real_path(folder) in too_wide:
            continue
        if enclosing := checkouts.enclosing(real_path(folder)):
            yield enclosing
        elif "**" in glob:
            pattern = globs.compiled(glob)
            yield from (
                tree
                for tree in _outermost(folder, _DEPTH)
                if any(map(pattern.fullmatch, paths.lineage(tree)))
            )
        else:
            yield from _outermost(folder, _DEPTH)


def _outermost(folder: str, depth: int) -> Iterator[str]:
    """No repository is entered, as rules may match hundreds."""
    if checkouts.is_repository(folder):
        yield folder
    elif depth:
        for name in filter(_is_entered, checkouts.folders_in(folder)):
            yield from _outermost(f"{folder}/{name}", depth - 1)
