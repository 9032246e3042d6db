"""Lists a source's files. Links are followed, each folder once."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from worklog.errors import reason
from worklog.model import Notice, notice

Found = tuple[str, str, tuple[str, ...], os.stat_result]  # folder, name, folders below the root, status


class Walker:
    def __init__(self, source: str, notices: list[Notice]) -> None:
        self.source, self.notices = source, notices
        self.folders: dict[str, int] = {}  # each one's mtime, which tells `watch` when to list again
        self._seen: set[tuple[int, int]] = set()

    def files(
        self,
        root: Path | str,
        depth: int,
        wanted: Callable[[str], bool],
        enter: Callable[[tuple[str, ...]], bool] = lambda _: True,
    ) -> Iterator[Found]:
        """Regular files with a `wanted` name, at most `depth` folders below `root`."""
        # Links wait until the real folders are done, so that none is first met past its true depth.
        pending: list[tuple[str, tuple[str, ...]]] = [(str(root), ())]
        links: list[tuple[str, tuple[str, ...]]] = []
        while pending or links:
            folder, parts = (pending or links).pop()
            for entry in self._entries(folder):
                name = entry.name
                try:
                    if wanted(name) and stat.S_ISREG((status := entry.stat()).st_mode):
                        yield folder, name, parts, status
                    elif len(parts) < depth and entry.is_dir() and enter(below := (*parts, name)):
                        (links if entry.is_symlink() else pending).append((entry.path, below))
                except PermissionError as error:
                    self._skipped(entry.path, error)
                except OSError:
                    continue  # a dangling link, a link loop, or a file that has just gone

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            status = os.stat(folder)
            self.folders[folder] = status.st_mtime_ns
            if status.st_ino and (status.st_dev, status.st_ino) in self._seen:
                return []
            self._seen.add((status.st_dev, status.st_ino))
            with os.scandir(folder) as entries:
                return list(entries)
        except FileNotFoundError:
            self.folders[folder] = 0
        except OSError as error:
            self._skipped(folder, error)
        return []

    def _skipped(self, path: str, error: OSError) -> None:
        message = f"{os.path.basename(path)} could not be read: {reason(error)}"
        self.notices.append(notice(self.source, "file_skipped", message, directory=path))
