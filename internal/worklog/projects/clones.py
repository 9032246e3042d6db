"""Tells which folders on different machines are one project. docs/ledger.md gives the rule.

A "root" is the top folder of a repository, or a plain directory that is a project by itself.
"""

import posixpath
from collections.abc import Container, Iterable
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from worklog.core import clock, paths
from worklog.core.files import real_path
from worklog.core.ids import fingerprint
from worklog.model.project import SavedFolder
from worklog.projects.memory import FolderMemory
from worklog.settings import Settings
from worklog.sources.git import checkouts
from worklog.sources.git.trees import chosen_trees


class Clone(NamedTuple):
    """One machine's copy of a repository, or a plain directory that it has worked in.

    Clones sort in order of precedence: the one that was saved first names the project.
    """

    since: int  # the time of the save that first met it
    home_path: str  # the identity of its root, as if every machine had this one's home folder
    root: str
    machine: str
    origin: str  # a fingerprint of its remote; "" if it has none
    extra: bool  # it was made beside another clone of that origin

    @property
    def family(self) -> str:
        """What it shares with the clones that may be the same project: its origin, or else its path."""
        return self.origin or self.home_path

    @property
    def name(self) -> str:
        return posixpath.basename(self.home_path)


class Clones:
    """Groups the clones on all machines into projects, and describes this machine's for a save.

    It holds the folders that the machines have saved, and the repositories that the settings choose here.
    Any other folder can join those but is never added to them, so that no answer depends on the range.
    """

    def __init__(self, settings: Settings, memory: FolderMemory) -> None:
        self._settings, self._memory = settings, memory

    def roots_of_same_project(self, root: str) -> list[str]:
        """Return the roots that are one project with this one, itself included, in order of precedence.

        Say the laptop has `~/code/shop` and the desktop `~/src/shop`, with one origin: they are one project.
        A `~/code/shop-2` that was cloned beside the first is extra, and joins only another machine's
        `~/code/shop-2`. Clones that are all on one machine stay apart too.
        """
        if self._memory.is_alone:
            return [root]
        this_clone = self._by_root.get(paths.identity(root)) or self._as_if_saved([root])[0]
        family = sorted({this_clone, *self._by_family.get(this_clone.family, ())})
        extra_paths = _extra_paths(family)
        joined = [clone for clone in family if clone.home_path not in extra_paths]
        is_extra = this_clone not in joined
        if is_extra or len({clone.machine for clone in joined}) == 1:
            joined = [clone for clone in family if clone.home_path == this_clone.home_path]
        # The caller's spelling of its root is kept, as the saved one may differ in letter case.
        roots = (root if clone.root == this_clone.root else clone.root for clone in joined)
        return list(dict.fromkeys(roots))

    def clone_at(self, root: str) -> Clone:
        """Return the clone that was first saved with this root, or else the one that a save would record."""
        return self._saved_by_root.get(paths.identity(root)) or self._as_if_saved([root])[0]

    def roots_with_same_origin(self, root: str) -> list[str]:
        """Return the roots of the other saved clones of this one's origin, on any machine."""
        origin = self.clone_at(root).origin
        if not origin:
            return []
        return [clone.root for clone in self.saved_clones if clone.origin == origin and clone.root != root]

    def folders_to_save(
        self,
        remotes_by_root: dict[str, str],
        saved: list[SavedFolder],
        now: int,
        *,
        with_agents: Container[str] = (),
    ) -> list[SavedFolder]:
        """Return this machine's saved folders, with the roots that a save has met added or brought up to date.

        Each root comes with any remote that was recorded for it, which counts only if neither the disk nor an
        earlier save gives its origin. `saved` has any folders that were saved since the ledger was read.
        `with_agents` has the roots that sessions worked in.
        """
        folders = {paths.identity(folder.path): folder for folder in self._memory.own_folders + saved}
        for root, remote in remotes_by_root.items():
            earlier = folders.get(paths.identity(root))
            origin = _origin_on_disk(root) or (earlier and earlier.origin) or _remote_fingerprint(remote)
            if not earlier or earlier.origin != origin:
                since = earlier.since if earlier else now
                extra = _is_beside_another_clone(root, origin, folders.values())
                folders[paths.identity(root)] = SavedFolder(root, since, origin, extra)
            if root in with_agents or (earlier and earlier.with_agents):
                folders[paths.identity(root)] = replace(folders[paths.identity(root)], with_agents=True)
        return list(folders.values())

    @cached_property
    def chosen_roots(self) -> list[str]:
        """The repositories on this disk that lie under `sources.git.roots` or that a rule matches."""
        trees, _ = chosen_trees(self._settings)
        real_trees = (real_path(paths.portable(tree)) for tree in trees)
        return sorted({checkouts.repository_of(tree) or tree for tree in real_trees})

    @cached_property
    def saved_clones(self) -> list[Clone]:
        """The clones that any machine has saved, in order of precedence."""
        return sorted(self._to_clone(folder, machine) for folder, machine in self._memory.folders)

    @cached_property
    def _saved_by_root(self) -> dict[str, Clone]:
        """The first saved clone at each root's identity."""
        return {paths.identity(clone.root): clone for clone in reversed(self.saved_clones)}

    @cached_property
    def _saved_and_chosen(self) -> list[Clone]:
        """The saved clones, then the chosen repositories that this machine has not saved yet."""
        saved_here = {paths.identity(folder.path) for folder in self._memory.own_folders}
        return self.saved_clones + self._as_if_saved(
            [root for root in self.chosen_roots if paths.identity(root) not in saved_here]
        )

    @cached_property
    def _by_root(self) -> dict[str, Clone]:
        """The first clone, saved or chosen, at each root's identity."""
        return {paths.identity(clone.root): clone for clone in reversed(self._saved_and_chosen)}

    @cached_property
    def _by_family(self) -> dict[str, list[Clone]]:
        by_family: dict[str, list[Clone]] = {}
        for clone in self._saved_and_chosen:
            by_family.setdefault(clone.family, []).append(clone)
        return by_family

    def _as_if_saved(self, roots: list[str]) -> list[Clone]:
        """Describe roots on this machine as its next save would. New ones come last in precedence."""
        folders = self.folders_to_save(dict.fromkeys(roots, ""), [], clock.LATEST)
        by_root = {paths.identity(folder.path): folder for folder in folders}
        return [self._to_clone(by_root[paths.identity(root)], self._memory.this_machine) for root in roots]

    def _to_clone(self, folder: SavedFolder, machine: str) -> Clone:
        return Clone(
            since=folder.since,
            home_path=paths.identity(self._memory.at_home(folder.path)),
            root=folder.path,
            machine=machine,
            origin=folder.origin,
            extra=folder.extra,
        )


def _extra_paths(family: list[Clone]) -> set[str]:
    """Return the home paths of those clones of one origin that were made beside a machine's main one.

    A save takes the first clone that it meets for the main one, which may be a spare. So if only another of the
    machine's clones is called like the main clone on some other machine, that one is its main clone instead. The
    `family` is in order of precedence, and the machines that came later yield first.
    """
    extras = {clone for clone in family if clone.extra}
    for machine in reversed(dict.fromkeys(clone.machine for clone in family)):
        on_machine = [clone for clone in family if clone.machine == machine]
        names_elsewhere = {clone.name for clone in family if clone.machine != machine and clone not in extras}
        namesakes = [clone for clone in on_machine if clone.name in names_elsewhere]
        if namesakes and extras.issuperset(namesakes):
            extras = extras.union(on_machine) - {namesakes[0]}
    return {clone.home_path for clone in extras}


def _origin_on_disk(root: str) -> str:
    """Return a fingerprint of a repository's remote `origin`, or of its only remote; else ""."""
    remotes = checkouts.remotes(root) if checkouts.is_repository(root) else {}
    only_remote = next(iter(remotes.values())) if len(remotes) == 1 else ""
    return _remote_fingerprint(remotes.get("origin") or only_remote)


def _remote_fingerprint(remote: str) -> str:
    return fingerprint(remote) if remote else ""


def _is_beside_another_clone(root: str, origin: str, folders: Iterable[SavedFolder]) -> bool:
    """Tell whether this repository and the main clone of its origin are both on the disk.

    If the main one is gone, it was moved or cloned anew, and this one is not extra.
    """
    main_clones = (
        folder.path
        for folder in folders
        if folder.origin == origin and not folder.extra and folder.path != root
    )
    return bool(origin) and checkouts.is_repository(root) and any(map(checkouts.is_repository, main_clones))
