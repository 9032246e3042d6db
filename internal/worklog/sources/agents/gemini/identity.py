"""Finds a chat's session id, parent and working directory, which its lines do not always give."""

import glob
import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath

from worklog.core.files import file_revision
from worklog.sources.agents.gemini_family import hash_of
from worklog.sources.reading.documents import optional_document, read_small
from worklog.sources.reading.lines import open_regular
from worklog.sources.reading.records import table

_HEADER_BYTES = 4096
_CHATS_SEARCHED = 50
_TOOLS_PATH = re.compile(rb'"(?:file_|absolute_|dir_)?path": ?"((?:/|[A-Za-z]:)[^"]{1,1024})"')
_SESSION_ID = re.compile(rb'[^{]*\{[^{]*?"sessionId"\s*:\s*"([\w-]{1,128})"')


def session_id(folder: str, name: str) -> str:
    """Return the id of the session that a chat's file belongs to.

    A subagent's file is named by its id. Any other name ends in the id's first eight characters, so the id
    comes from the file's header or, if it has none, from the header of another file of that session.
    """
    stem = os.path.splitext(name)[0]
    if not stem.startswith("session-"):
        return stem
    if header_id := _id_in_header(os.path.join(folder, name)):
        return header_id
    id_start = stem[-8:]
    siblings = sorted(glob.glob(f"session-*{glob.escape(id_start)}.json*", root_dir=folder))
    ids = (_id_in_header(os.path.join(folder, sibling)) for sibling in siblings)
    return next((sibling_id for sibling_id in ids if sibling_id.startswith(id_start)), id_start)


def _id_in_header(path: str) -> str:
    """Return the session id at the start of a file, or "" if there is none."""
    with suppress(OSError), open_regular(path) as file:
        if match := _SESSION_ID.match(file.read(_HEADER_BYTES)):
            return match[1].decode()
    return ""


def parent_of(path: str) -> str:
    """Return the id of a subagent's parent, which only its folder's name gives; "" for a main session."""
    folder = Path(path).parent
    return folder.name if folder.parent.name == "chats" and folder.name != "chats" else ""


def project_folder(path: str) -> Path:
    """Return the folder, one for each working directory, in whose `chats` the file lies."""
    chats = Path(path).parent.parent if parent_of(path) else Path(path).parent
    return chats.parent


def directory(project: Path, directory_hash: str) -> str:
    """Return the working directory that a project's folder stands for, or "" if nothing on disk names it.

    The oldest releases kept only its hash, so the last resort is to try the paths that tools were given.
    """
    with suppress(OSError):
        if named := read_small(project / ".project_root").decode(errors="replace").strip():
            return named
    folders_by_path = table(optional_document(project.parent.parent / "projects.json").get("projects"))
    for path, folder in folders_by_path.items():
        if folder == project.name or hash_of(path) in (directory_hash, project.name):
            return path
    chats = project / "chats"
    return _directory_from_tool_calls(chats, directory_hash or project.name, file_revision(str(chats)))


@lru_cache(maxsize=256)
def _directory_from_tool_calls(chats: Path, directory_hash: str, revision: tuple[int, ...]) -> str:
    """Find the directory with this hash among the paths in the chats' tool calls, and their parents.

    All of a folder's sessions get one answer, whichever are in the range. `revision` changes with the folder, so
    that a cached answer is not stale.
    """
    with suppress(OSError):
        for chat in sorted(chats.glob("session-*.json*"))[:_CHATS_SEARCHED]:
            for spelled in set(_TOOLS_PATH.findall(read_small(chat))):
                path = spelled.decode(errors="replace").replace("\\\\", "\\")
                pure = PurePosixPath(path) if path.startswith("/") else PureWindowsPath(path)
                for candidate in map(str, (pure, *pure.parents)):
                    if hash_of(candidate) == directory_hash:
                        return candidate
    return ""
