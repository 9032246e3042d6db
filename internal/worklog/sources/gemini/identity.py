"""Whose a chat's file is, and where it ran. Its lines do not always say."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from worklog.reading.documents import optional_document, read_small
from worklog.reading.lines import open_regular
from worklog.reading.records import table
from worklog.sources.gemini_family import hash_of

_HEAD = 4096
_SESSION_ID = re.compile(rb'"sessionId"\s*:\s*"([\w-]{1,128})"')


def session_id(folder: str, name: str) -> str:
    """A subagent's file is named by its id. Others have only its start, which is enough to find a header."""
    stem = os.path.splitext(name)[0]
    if not stem.startswith("session-"):
        return stem
    if own := _id_in(os.path.join(folder, name)):
        return own
    start = stem[-8:]
    siblings = sorted(glob.glob(f"session-*{glob.escape(start)}.json*", root_dir=folder))
    ids = (_id_in(os.path.join(folder, sibling)) for sibling in siblings)
    return next((id for id in ids if id.startswith(start)), start)


def _id_in(path: str) -> str:
    with suppress(OSError), open_regular(path) as file:
        if found := _SESSION_ID.search(file.read(_HEAD)):
            return found[1].decode()
    return ""


def parent_of(path: str) -> str:
    """Only a subagent's folder names it."""
    folder = Path(path).parent
    return folder.name if folder.parent.name == "chats" and folder.name != "chats" else ""


def project_folder(path: str) -> Path:
    chats = Path(path).parent.parent if parent_of(path) else Path(path).parent
    return chats.parent


def directory(project: Path, hashed: str, paths_used: Iterable[str]) -> str:
    """Empty if nothing on disk names it. The oldest releases kept only its hash."""
    with suppress(OSError):
        if named := read_small(project / ".project_root").decode(errors="replace").strip():
            return named
    known = table(optional_document(project.parent.parent / "projects.json").get("projects"))
    for path, folder in known.items():
        if folder == project.name:
            return path
    hashes = (hashed, project.name)
    return next((path for path in (*known, *_with_parents(paths_used)) if hash_of(path) in hashes), "")


def _with_parents(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        pure = PurePosixPath(path) if path.startswith("/") else PureWindowsPath(path)
        if pure.is_absolute():
            yield from map(str, (pure, *pure.parents))
