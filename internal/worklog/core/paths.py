"""Spells and compares paths from any system, as that system would. Nothing here looks at the disk.

Inside worklog, a path is "portable": it has forward slashes, and Windows paths are spelled as WSL spells them.
"""

import ntpath
import os
import posixpath
import re
import sys
from functools import lru_cache
from pathlib import Path

from worklog.core.names import composed, folded

_DRIVE = re.compile(r"(?:\\\\\?\\)?([A-Za-z]):(?:[\\/]|$)")
_MOUNTED_DRIVE = re.compile(r"/mnt/[a-zA-Z](?:/|$)")
_LONG_SHARE = "\\\\?\\UNC\\"
_WSL_SHARE = re.compile(r"//wsl(?:\$|\.localhost)/[^/]+", re.IGNORECASE)
_HOME = re.compile(
    r"(?:~|(?i:%(?:USERPROFILE|HOME)%|%HOMEDRIVE%%HOMEPATH%|\$env:USERPROFILE)|\$HOME|\$\{HOME\})(?=[/\\]|$)"
)
_WINDOWS_OR_MAC = re.compile(r"/(?:mnt/[a-zA-Z]|/[^/]+|Users|Volumes|private)(?:/|$)")
_LINUX = re.compile(r"/(?:home|root)(?:/|$)")
_NO_DEVICE = "\\\\?\\elsewhere"  # Windows finds nothing under it
LONGEST = 4096  # no system has a longer path
ON_WINDOWS = os.name == "nt"

# The share (//wsl$/Ubuntu) under which each portable path was seen. Windows needs it to open the path again.
_wsl_shares: dict[str, str] = {}


def portable(path: str) -> str:
    """Convert any system's path to its portable spelling.

    `C:/code` becomes `/mnt/c/code`, and `//wsl$/Ubuntu/home` becomes `/home`; likewise with backslashes.
    """
    if drive := _DRIVE.match(path):
        path = f"/mnt/{drive[1].lower()}/" + path[drive.end() :].replace("\\", "/")
    elif path.startswith(("\\\\", "//")):
        path = _portable_share(path)
    return posixpath.normpath(path) if path else ""


def _portable_share(path: str) -> str:
    """Convert a network path. For one in WSL, drop the share, and on Windows remember it for `native`."""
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


def is_foreign(path: str) -> bool:
    """Tell whether a portable path is one that this system cannot have: on Windows, one with no drive or share."""
    return ON_WINDOWS and displayed(path).startswith("/")


def native(path: str) -> str:
    """Convert a portable path to the spelling that this system can open.

    A foreign one leads nowhere, as Windows would look for a Mac's `/Users/ann` in `C:/Users/ann`.
    """
    if not ON_WINDOWS:
        return path
    spelled = displayed(path)
    return _NO_DEVICE + spelled.replace("/", "\\") if spelled.startswith("/") else spelled


def displayed(path: str) -> str:
    """Convert a portable path to the spelling that this system's user knows.

    On Windows, a path inside WSL gets the share of the nearest path that was seen there.
    """
    if not ON_WINDOWS or not path.startswith("/"):
        return path
    if _MOUNTED_DRIVE.match(path):
        return ntpath.normpath(f"{path[5].upper()}:/{path[7:]}")
    if path.startswith("//"):
        return ntpath.normpath(path)
    share = next((_wsl_shares[folder] for folder in lineage(path)[:-1] if folder in _wsl_shares), None)
    return ntpath.normpath(share + path) if share else path


def ignores_case(path: str) -> bool:
    """Tell whether a portable path lies where letter case is free. That goes by the path, so that all machines agree.

    Only a path such as `/opt/app` does not tell its system. A Mac takes that for its own.
    """
    return bool(_WINDOWS_OR_MAC.match(path)) or (sys.platform == "darwin" and not _LINUX.match(path))


def identity(path: str) -> str:
    """Return a key that is equal for all portable spellings of one directory."""
    return folded(path) if ignores_case(path) else composed(path)


def lineage(path: str) -> list[str]:
    """Return a portable path and the folders above it, innermost first."""
    return [path] if len(path) > LONGEST else [path, *_folders_above(path)]


@lru_cache(maxsize=1024)
def _folders_above(path: str) -> list[str]:
    folders = []
    while (parent := posixpath.dirname(path)) not in (path, ""):
        folders.append(path := parent)
    return folders


def moved(path: str, folder: str, destination: str) -> str:
    """Respell a portable path that lies in `folder`, by any spelling of that, as if it lay in `destination`."""
    below = path.split("/")[folder.count("/") + 1 :]
    return "/".join([destination.rstrip("/"), *below]) or "/"


def folder_of(file: str) -> str:
    """Return the portable path of the folder that holds a file, with `~` expanded."""
    if file.startswith("/") and not file.startswith("//"):
        return _folder_of_absolute(file)
    return posixpath.dirname(portable(os.path.expanduser(file)))


@lru_cache(maxsize=4096)
def _folder_of_absolute(file: str) -> str:
    return posixpath.dirname(posixpath.normpath(file))


def is_path(text: str) -> bool:
    """Tell whether text that the user typed is a path, rather than a project's name."""
    return bool(re.match(r"[/\\]|\.\.?(?:[/\\]|$)|[A-Za-z]:[\\/]", text) or home_prefix(text))


def home_prefix(text: str) -> str:
    """Return the start of a typed path that stands for the home folder, such as `~` or `%USERPROFILE%`; else ""."""
    prefix = _HOME.match(text)
    return prefix[0] if prefix else ""


def expanded(text: str) -> str:
    """Put in the home folder for any system's word for it, and this system's slashes for Windows's.

    A backslash after a forward slash is kept, as it may be part of a name.
    """
    if prefix := home_prefix(text):
        text = "~" + text[len(prefix) :]
    if re.match(r"[^/\\:]+\\", text):
        text = text.replace("\\", os.sep)
    return os.path.expanduser(text)


def absolute(text: str, base: str) -> str:
    """Expand the home folder in a typed path, and resolve one that starts with a dot against the folder `base`."""
    text = expanded(text)
    if ON_WINDOWS and _DRIVE.match(text):
        text = text.replace("/", "\\")
    return os.path.normpath(os.path.join(base, text)) if text.startswith(".") else text


@lru_cache(maxsize=256)
def joined(*parts: str) -> Path:
    """Return the path of these parts. A run asks for the same few many times, and pathlib parses slowly."""
    return Path(*parts)


def home(*below: str) -> Path:
    """Return the home folder, or a path below it."""
    return joined(os.path.expanduser("~"), *below)


def short(path: str | Path) -> str:
    """Spell a path as people write it, with `~` for the home folder."""
    text, prefix = str(path), str(home()).rstrip(os.sep)
    is_at_home = prefix and (text + os.sep).startswith(prefix + os.sep)
    return "~" + text[len(prefix) :] if is_at_home else text


def shareable(path: str | Path) -> str:
    """Spell a path for a file that any of the user's machines may read: with `~`, and with forward slashes."""
    whole, top = portable(str(path)), portable(str(home()))
    if top != "/" and identity(top) in lineage(identity(whole)):
        return moved(whole, top, "~")
    text = str(path)
    if text.startswith("/"):
        return text
    return text.replace(_LONG_SHARE, "//").removeprefix("\\\\?\\").replace("\\", "/")
