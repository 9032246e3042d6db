"""The repositories that the user is known to have, which a directory that is gone may have belonged to."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property
from typing import NamedTuple

from worklog.core import paths
from worklog.core.files import real_path
from worklog.projects.clones import Clones
from worklog.projects.memory import FolderMemory
from worklog.settings import Settings
from worklog.sources.agents.agent import AnyParsed, Trace
from worklog.sources.git import checkouts
from worklog.sources.git.trees import chosen_trees
from worklog.sources.loading import load_agents
from worklog.sources.reading import globs
from worklog.sources.reading.request import Depth, Request

# A search for a remote ends at its first clone. One for a name reads every session, so it is given fewer.
_SESSIONS_FOR_A_REMOTE, _SESSIONS_FOR_A_NAME = 500, 100
_EXISTING, _NAMED, _OTHER, _WORKTREE = range(4)  # how well a directory stands for its remote
_A_HOME = re.compile(r"(?:/mnt/[a-z])?/(?:home|Users)/[^/]+")


class KnownFolder(NamedTuple):
    directory: str
    remote: str
    saved: str  # its root, if the ledger knows that


class KnownRepositories:
    """From the latest sessions, the roots, the rules and the ledger, and never from the range that was asked for.

    Those are searched only when a question is asked, and no further than it needs.
    """

    def __init__(self, settings: Settings, memory: FolderMemory, clones: Clones) -> None:
        self._memory, self._clones = memory, clones
        self._settings, self._unseen = settings, self._workplaces(_SESSIONS_FOR_A_REMOTE)
        self._starts: dict[Trace, tuple[str, str]] = {}  # the directory and remote of each that was read
        self._by_remote: dict[str, dict[int, str]] = {}  # the first clone found of each rank

    def note_read(self, parts: Iterable[AnyParsed]) -> None:
        """These need not be opened again."""
        for part in parts:
            self._starts[part.trace] = (part.session.cwd, part.session.remote) if part.session else ("", "")

    def _workplaces(self, sessions: int) -> Iterator[tuple[str, str]]:
        """Directories where a clone may be, each with its remote if one was recorded."""
        seen: set[tuple[str, str]] = set()
        for agent in load_agents(self._settings):
            with closing(agent):
                for trace in agent.latest(sessions):
                    if trace not in self._starts:
                        self.note_read([agent.read(trace, Request(Depth.IDENTITY, timezone="UTC"))])
                    if (place := self._starts[trace])[0] and place not in seen:
                        seen.add(place)
                        yield place
        trees, _ = chosen_trees(self._settings)
        yield from ((tree, "") for tree in trees)

    def clone(self, remote: str) -> str | None:
        """One that still exists."""
        while _EXISTING not in self._by_remote.get(remote, {}) and (workplace := next(self._unseen, None)):
            self._note(*workplace)
        return self._by_remote.get(remote, {}).get(_EXISTING)

    def deleted_clone(self, remote: str, directory: str) -> str | None:
        """The part of the directory that bears the remote's name; else another such; else any of its worktrees."""
        clones = self._by_remote.get(remote, {})
        return _named_like(directory, remote) or (clones[min(clones)] if clones else None)

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """By their names in folded case."""
        roots = (_root(real_path(paths.portable(place))) for place, _ in self._latest_places)
        existing = {root for root in roots if root and checkouts.is_repository(root)}
        # Another machine's clone of one of these is no namesake of it.
        saved = {
            root
            for root in self._memory.recent_repositories
            if existing.isdisjoint(self._clones.joined(root))
        }
        distinct = {paths.identity(root): root for root in sorted(existing | saved)}
        named: dict[str, list[str]] = {}
        for root in distinct.values():
            if root != checkouts.home():
                named.setdefault(posixpath.basename(root).removesuffix(".git").casefold(), []).append(root)
        return named

    def places_called(self, name: str) -> list[KnownFolder]:
        """The known directories, in a repository or not, that have a folder of this name in their path."""
        return self._places_by_name.get(name.casefold(), [])

    @cached_property
    def places(self) -> list[KnownFolder]:
        saved = {clone.root for clone in self._clones.saved}
        if not self._memory.lists_all_folders:
            saved |= self._memory.recent_repositories
        places = [
            KnownFolder(root, "", checkouts.repository_of_existing(root) or root) for root in sorted(saved)
        ]
        places += [
            KnownFolder(place, remote, "") for place, remote in self._latest_places if place not in saved
        ]
        for glob in (glob for rule in self._settings.projects for glob in rule.match):
            places += [KnownFolder(folder, "", "") for folder in globs.starting_points(glob)]
        return places

    @cached_property
    def _places_by_name(self) -> dict[str, list[KnownFolder]]:
        by_name: dict[str, list[KnownFolder]] = {}
        for place in self.places:
            for name in set(paths.portable(place.directory).casefold().split("/")):
                by_name.setdefault(name, []).append(place)
        return by_name

    @cached_property
    def _latest_places(self) -> list[tuple[str, str]]:
        return list(self._workplaces(_SESSIONS_FOR_A_NAME))

    def named_in(self, directory: str) -> set[str]:
        """Those whose name is a folder in the path, or that folder's stem, as in `app.worktrees`."""
        names = {
            name
            for folder in _below_home(directory).split("/")
            for name in (folder, folder.rpartition(".")[0])
        }
        return {root for name in names if name for root in self.by_name.get(name, ())}

    def mentioned_in(self, directory: str) -> set[str]:
        """Also those whose name is only a word in it, as in `app-hotfix`."""
        path = _below_home(directory)
        names = (name for name in self.by_name if name in path)
        words = (name for name in names if re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", path))
        return {root for name in words for root in self.by_name[name]}

    def _note(self, place: str, remote: str) -> None:
        directory, remote = real_path(paths.portable(place)), checkouts.remote_key(remote)
        root = _root(directory)
        if root and checkouts.exists(directory):
            for theirs in (remote, *checkouts.remotes(root).values()):
                self._by_remote.setdefault(theirs, {}).setdefault(_EXISTING, root)
        elif remote:
            named = _named_like(directory, remote)
            rank = _NAMED if named else _WORKTREE if "worktrees/" in directory else _OTHER
            self._by_remote.setdefault(remote, {}).setdefault(
                rank, named or checkouts.above_worktree(directory)
            )


def _root(directory: str) -> str:
    return (checkouts.repository_of(directory) or directory) if directory.startswith("/") else ""


def _below_home(directory: str) -> str:
    """In folded case. A user's name, on this machine or another, is no repository's."""
    if directory.startswith(checkouts.home() + "/"):
        return directory.removeprefix(checkouts.home()).casefold()
    home = _A_HOME.match(directory)
    return directory[home.end() if home else 0 :].casefold()


def _named_like(directory: str, remote: str) -> str | None:
    """The outermost part of the path that has the remote's name, unless that is a worktree."""
    name = posixpath.basename(remote)
    named = [folder for folder in paths.lineage(directory) if posixpath.basename(folder).casefold() == name]
    return named[-1] if named and "worktrees/" not in named[-1] else None
