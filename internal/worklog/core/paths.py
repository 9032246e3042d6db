"""Directory names from any system, compared as that system would. Nothing here looks at the disk."""

import ntpath
import os
import posixpath
import re
import sys
from pathlib import Path

_DRIVE = re.compile(r"(?:\\\\\?\\)?([A-Za-z]):(?:[\\/]|$)")
_MOUNTED_DRIVE = re.compile(r"/mnt/[a-zA-Z](?:/|$)")
_LONG_SHARE = "\\\\?\\UNC\\"
_WSL_SHARE = re.compile(r"//wsl(?:\$|\.localhost)/[^/]+", re.IGNORECASE)
LONGEST = 4096  # no system has a longer path
ON_WINDOWS = os.name == "nt"

# A portable path is the one that WSL itself uses, and so has lost its distribution. Windows needs that to open it.
_wsl_shares: dict[str, str] = {}


def portable(path: str) -> str:
    """With forward slashes, and a Windows drive or a WSL share spelled as inside WSL."""
    if drive := _DRIVE.match(path):
        path = f"/mnt/{drive[1].lower()}/" + path[drive.end() :].replace("\\", "/")
    elif path.startswith(("\\\\", "//")):
        path = _portable_share(path)
    return posixpath.normpath(path) if path else ""


def _portable_share(path: str) -> str:
    if path.startswith("\\\\"):
        path = path.replace(_LONG_SHARE, "//", 1).replace("\\", "/")
    if not (share := _WSL_SHARE.match(path)):
        return path
    inside = posixpath.normpath("/" + path[share.end() :].lstrip("/"))
    if ON_WINDOWS:
        _wsl_shares[inside] = share[0]
        for folder in lineage(inside)[1:-1]:
            _wsl_shares.setdefault(folder, share[0])
    return inside


def native(path: str) -> str:
    """A portable path, as this system opens it. On Windows, one in WSL gets the share of the nearest path seen there."""
    if not ON_WINDOWS or not path.startswith("/"):
        return path
    if _MOUNTED_DRIVE.match(path):
        return ntpath.normpath(f"{path[5].upper()}:/{path[7:]}")
    if path.startswith("//"):
        return ntpath.normpath(path)
    share = next((_wsl_shares[folder] for folder in lineage(path)[:-1] if folder in _wsl_shares), None)
    return ntpath.normpath(share + path) if share else path


def ignores_case(path: str) -> bool:
    return sys.platform in ("darwin", "win32") or bool(_MOUNTED_DRIVE.match(path))


def identity(path: str) -> str:
    """Equal for the portable paths of one directory."""
    return path.casefold() if ignores_case(path) else path


def lineage(path: str) -> list[str]:
    """The portable path and the folders above it, innermost first."""
    found = [path]
    while len(path) <= LONGEST and (parent := posixpath.dirname(found[-1])) not in (found[-1], ""):
        found.append(parent)
    return found


def folder_of(file: str) -> str:
    return posixpath.dirname(portable(os.path.expanduser(file)))


def is_path(text: str) -> bool:
    """As opposed to a project's name."""
    return bool(re.match(r"[/\\]|~(?:[/\\]|$)|\.\.?(?:[/\\]|$)|[A-Za-z]:[\\/]", text))


def absolute(text: str, base: str) -> str:
    text = os.path.expanduser(text)
    return os.path.normpath(os.path.join(base, text)) if text.startswith(".") else text


def home() -> Path:
    return Path(os.path.expanduser("~"))


def short(path: str | Path) -> str:
    """The path as people write it, with `~` for the home folder."""
    text, prefix = str(path), str(home()).rstrip(os.sep)
    is_at_home = prefix and (text + os.sep).startswith(prefix + os.sep)
    return "~" + text[len(prefix) :] if is_at_home else text
