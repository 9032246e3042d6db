"""Tells which folders on different machines are one project. docs/ledger.md gives the rule."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from worklog.core import clock, paths
from worklog.core.files import real_path
from worklog.core.ids import fingerprint
from worklog.model.project import SavedFolder
from worklog.projects.memory import FolderMemory
from worklog.settings import Settings
from worklog.sources.git import checkouts
from worklog.sources.git.trees import chosen_trees


class Clone(NamedTuple):
    """In order of precedence: the one that was saved first names the project."""

    since: int
    place: str  # its identity, with every home folder taken for this machine's
    root: str
    machine: str
    origin: str
    extra: bool


class Clones:
    """It knows what the machines have saved, and the repositories that the settings choose here.

    Any other folder only follows those, so that no answer depends on the range.
    """

    def __init__(self, settings: Settings, memory: FolderMemory) -> None:
        self._settings, self._memory = settings, memory

    def joined(self, root: str) -> list[str]:
        """The roots of one project, in order of precedence. The given one is among them."""
        if self._memory.is_alone:
            return [root]
        own = self._by_root.get(paths.identity(root)) or self._unsaved([root])[0]
        kin = sorted({own, *self._kin.get(own.origin or own.place, ())})
        extra_places = {clone.place for clone in kin if clone.extra}
        mains = [clone for clone in kin if clone.place not in extra_places]
        if own not in mains or len({clone.machine for clone in mains}) == 1:
            mains = [clone for clone in kin if clone.place == own.place]
        return list(dict.fromkeys(root if clone.root == own.root else clone.root for clone in mains))

    def describe(self, root: str) -> Clone:
        return self._saved_by_root.get(paths.identity(root)) or self._unsaved([root])[0]

    def same_origin(self, root: str) -> list[str]:
        """The other saved clones of its origin, on any machine."""
        origin = self.describe(root).origin
        return [
            clone.root for clone in self.saved if origin and clone.origin == origin and clone.root != root
        ]

    def folders_to_save(self, met: dict[str, str], now: int) -> list[SavedFolder]:
        """This machine's folders, with those that a save has `met`: each with any remote that was recorded."""
        folders = {paths.identity(folder.path): folder for folder in self._memory.own_folders}
        for root, remote in met.items():
            earlier = folders.get(paths.identity(root))
            origin = _origin(root) or (earlier and earlier.origin) or _fingerprint(remote)
            if not earlier or earlier.origin != origin:
                extra = _is_beside_another(root, origin, folders.values())
                folders[paths.identity(root)] = SavedFolder(
                    root, earlier.since if earlier else now, origin, extra
                )
        return list(folders.values())

    @cached_property
    def chosen(self) -> list[str]:
        trees = (real_path(paths.portable(tree)) for tree in chosen_trees(self._settings)[0])
        return sorted({checkouts.repository_of(tree) or tree for tree in trees})

    @cached_property
    def saved(self) -> list[Clone]:
        return sorted(self._clone(folder, machine) for folder, machine in self._memory.folders)

    @cached_property
    def _saved_by_root(self) -> dict[str, Clone]:
        return {paths.identity(clone.root): clone for clone in reversed(self.saved)}

    @cached_property
    def _all(self) -> list[Clone]:
        own = {paths.identity(folder.path) for folder in self._memory.own_folders}
        return self.saved + self._unsaved([root for root in self.chosen if paths.identity(root) not in own])

    @cached_property
    def _by_root(self) -> dict[str, Clone]:
        return {paths.identity(clone.root): clone for clone in reversed(self._all)}

    @cached_property
    def _kin(self) -> dict[str, list[Clone]]:
        """By origin, or by place where there is none."""
        kin: dict[str, list[Clone]] = {}
        for clone in self._all:
            kin.setdefault(clone.origin or clone.place, []).append(clone)
        return kin

    def _unsaved(self, roots: list[str]) -> list[Clone]:
        """As the next save will describe them."""
        folders = {
            paths.identity(f.path): f for f in self.folders_to_save(dict.fromkeys(roots, ""), clock.LATEST)
        }
        return [self._clone(folders[paths.identity(root)], self._memory.this_machine) for root in roots]

    def _clone(self, folder: SavedFolder, machine: str) -> Clone:
        place = paths.identity(self._memory.at_home(folder.path))
        return Clone(folder.since, place, folder.path, machine, folder.origin, folder.extra)


def _origin(root: str) -> str:
    remotes = checkouts.remotes(root) if checkouts.is_repository(root) else {}
    return _fingerprint(remotes.get("origin") or (next(iter(remotes.values())) if len(remotes) == 1 else ""))


def _fingerprint(remote: str) -> str:
    return remote and fingerprint(remote)


def _is_beside_another(root: str, origin: str, folders: Iterable[SavedFolder]) -> bool:
    others = (f.path for f in folders if f.origin == origin and not f.extra and f.path != root)
    return bool(origin) and checkouts.is_repository(root) and any(map(checkouts.is_repository, others))
