"""Lists a source's files. Links are followed, each folder once."""

import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from worklog.core.disk_answers import remembered
from worklog.core.errors import reason
from worklog.core.notices import Notice, notice

Parts = tuple[str, ...]  # the folders below the root
ListedFile = tuple[str, str, Parts, os.stat_result]  # a file's folder, name, parts and status

_BY_DESCRIPTOR = os.scandir in os.supports_fd


class _Contents(Struct):
    """What one folder holds: nothing if it is missing or cannot be read."""

    mtime: int | None = None  # 0 if it is missing, and None if it cannot be opened
    identity: tuple[int, int] | None = None  # its device and inode, where the system has those
    files: dict[str, os.stat_result] = {}  # the wanted ones, by name
    subfolders: list[tuple[str, bool]] = []  # each name, and whether it is a link
    errors: list[tuple[str, OSError]] = []  # each with the path that could not be read
    subfolder_errors: list[tuple[str, OSError]] = []  # likewise, for what matters only if it is a folder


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
        while pending or links:
            folder, parts = (pending or links).pop()
            contents = _contents((folder, wanted))
            if contents.mtime is not None:
                self.folders[folder] = contents.mtime
            if contents.identity in self._seen:
                continue
            if contents.identity:
                self._seen.add(contents.identity)
            goes_deeper = len(parts) < depth
            for path, error in contents.errors + (contents.subfolder_errors if goes_deeper else []):
                self._skip(path, error)
            self.names += contents.files
            oldest = written_since(parts)
            for name, status in contents.files.items():
                if status.st_mtime >= oldest:
                    yield folder, name, parts, status
            for name, is_link in contents.subfolders if goes_deeper else ():
                if enter(below := (*parts, name)):
                    (links if is_link else pending).append((folder + os.sep + name, below))

    def _skip(self, path: str, error: OSError) -> None:
        """Add the notice that a file or folder could not be read."""
        message = f"{os.path.basename(path)} could not be read: {reason(error)}"
        self.skipped.append(notice(self.source, "file_skipped", message, directory=path))


@remembered
def _contents(folder_and_wanted: tuple[str, Callable[[str], bool]]) -> _Contents:
    """List a folder. A run walks an agent's folders several times: for its range, its latest sessions and its save."""
    folder, wanted = folder_and_wanted
    contents, descriptor = _Contents(), None
    try:
        # Through an open folder, the system need not resolve each file's whole path.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY) if _BY_DESCRIPTOR else None
        status = os.stat(folder if descriptor is None else descriptor)
        contents.mtime, contents.identity = (
            status.st_mtime_ns,
            (status.st_dev, status.st_ino) if status.st_ino else None,
        )
        for child in list(os.scandir(folder if descriptor is None else descriptor)):
            try:
                if wanted(child.name) and child.is_file():
                    contents.files[child.name] = child.stat()
                elif child.is_dir():
                    contents.subfolders.append((child.name, child.is_symlink()))
            except PermissionError as error:
                errors = contents.errors if wanted(child.name) else contents.subfolder_errors
                errors.append((folder + os.sep + child.name, error))
            except OSError:
                continue  # a link loop, or a file that has just gone
    except FileNotFoundError:
        contents.mtime = 0
    except OSError as error:
        contents.errors.append((folder, error))
    finally:
        if descriptor is not None:
            os.close(descriptor)
    return contents
