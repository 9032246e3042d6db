"""Whose a chat's file is, and where it ran. Its lines do not always say."""

import glob
import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath

from worklog.sources.agents.gemini_family import hash_of
from worklog.sources.reading.documents import optional_document, read_small
from worklog.sources.reading.follow import file_stamp
from worklog.sources.reading.lines import open_regular
from worklog.sources.reading.records import table

_HEAD = 4096
_CHATS_SEARCHED = 50
_TOOLS_PATH = re.compile(rb'"(?:file_|absolute_|dir_)?path": ?"((?:/|[A-Za-z]:)[^"]{1,1024})"')
_SESSION_ID = re.compile(rb'[^{]*\{[^{]*?"sessionId"\s*:\s*"([\w-]{1,128})"')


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
        if found := _SESSION_ID.match(file.read(_HEAD)):
            return found[1].decode()
    return ""


def parent_of(path: str) -> str:
    """Only a subagent's folder names it."""
    folder = Path(path).parent
    return folder.name if folder.parent.name == "chats" and folder.name != "chats" else ""


def project_folder(path: str) -> Path:
    chats = Path(path).parent.parent if parent_of(path) else Path(path).parent
    return chats.parent


def directory(project: Path, hashed: str) -> str:
    """Empty if nothing on disk names it. The oldest releases kept only its hash."""
    with suppress(OSError):
        if named := read_small(project / ".project_root").decode(errors="replace").strip():
            return named
    known = table(optional_document(project.parent.parent / "projects.json").get("projects"))
    for path, folder in known.items():
        if folder == project.name or hash_of(path) in (hashed, project.name):
            return path
    chats = project / "chats"
    return _used_by_tools(chats, hashed or project.name, file_stamp(str(chats)))


@lru_cache(maxsize=256)
def _used_by_tools(chats: Path, hashed: str, stamp: tuple[int, ...]) -> str:
    """All of a folder's sessions get one answer, whichever are in the range. `stamp` keeps the cache true."""
    with suppress(OSError):
        for chat in sorted(chats.glob("session-*.json*"))[:_CHATS_SEARCHED]:
            for spelled in set(_TOOLS_PATH.findall(read_small(chat))):
                path = spelled.decode(errors="replace").replace("\\\\", "\\")
                pure = PurePosixPath(path) if path.startswith("/") else PureWindowsPath(path)
                if fitting := [str(each) for each in (pure, *pure.parents) if hash_of(str(each)) == hashed]:
                    return fitting[0]
    return ""
