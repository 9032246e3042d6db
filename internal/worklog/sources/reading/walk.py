"""Lists a source's files. Links are followed, each folder once."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from worklog.core.errors import reason
from worklog.core.notices import Notice, notice

Parts = tuple[str, ...]  # the folders below the root
ListedFile = tuple[str, str, Parts, os.stat_result]  # a file's folder, name, parts and status

_BY_DESCRIPTOR = os.scandir in os.supports_fd


class Walker:
    """Walks folders, and remembers across calls which ones it has entered and what it could not read."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.skipped: list[Notice] = []
        self.folders: dict[str, int] = {}  # each one's mtime, which tells `watch` when to list again
        self.names: list[str] = []  # of every wanted file, however old
        self._seen: set[tuple[int, int]] = set()

    def files(
        self,
        root: Path | str,
        depth: int,
        wanted: Callable[[str], bool],
        *,
        enter: Callable[[Parts], bool] = lambda _: True,
        written_since: Callable[[Parts], float] = lambda _: -math.inf,
    ) -> Iterator[ListedFile]:
        """Yield the regular files with a `wanted` name, at most `depth` folders below `root`.

        `enter` says which folders to go into. `written_since` gives, for each folder, the oldest mtime in seconds
        that is of interest.
        """
        # Links wait until the real folders are done, so that none is first met past its true depth.
        pending: list[tuple[str, Parts]] = [(str(root), ())]
        links: list[tuple[str, Parts]] = []
        names = self.names
        while pending or links:
            folder, parts = (pending or links).pop()
            oldest = written_since(parts)
            with self._listing(folder) as children:
                for child in children:
                    name = child.name
                    try:
                        if wanted(name) and child.is_file():
                            names.append(name)
                            if (status := child.stat()).st_mtime >= oldest:
                                yield folder, name, parts, status
                        elif len(parts) < depth and child.is_dir() and enter(below := (*parts, name)):
                            (links if child.is_symlink() else pending).append((folder + os.sep + name, below))
                    except PermissionError as error:
                        self._skip(folder + os.sep + name, error)
                    except OSError:
                        continue  # a link loop, or a file that has just gone

    @contextmanager
    def _listing(self, folder: str) -> Iterator[list[os.DirEntry[str]]]:
        """Yield what the folder holds while it is open: nothing if it is missing, unreadable or already seen."""
        children, descriptor = [], None
        try:
            # Through an open folder, the system need not resolve each file's whole path.
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY) if _BY_DESCRIPTOR else None
            status = os.stat(folder if descriptor is None else descriptor)
            self.folders[folder] = status.st_mtime_ns
            if not status.st_ino or (status.st_dev, status.st_ino) not in self._seen:
                self._seen.add((status.st_dev, status.st_ino))
                children = list(os.scandir(folder if descriptor is None else descriptor))
        except FileNotFoundError:
            self.folders[folder] = 0
        except OSError as error:
            self._skip(folder, error)
        try:
            yield children
        finally:
            if descriptor is not None:
                os.close(descriptor)

    def _skip(self, path: str, error: OSError) -> None:
        """Add the notice that a file or folder could not be read."""
        message = f"{os.path.basename(path)} could not be read: {reason(error)}"
        self.skipped.append(notice(self.source, "file_skipped", message, directory=path))
