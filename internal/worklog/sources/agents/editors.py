"""What VS Code shares with the editors that descend from it: where they keep data, and how they name folders."""

import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote

from worklog.core import files, paths
from worklog.sources.reading.documents import optional_document
from worklog.sources.reading.records import table, text

VS_CODES = ("Code", "Code - Insiders", "VSCodium")  # the folders of its builds


def user_folders(*products: str) -> list[Path]:
    """Return the `User` folders in which these editors may keep data, this operating system's first.

    Those of the other systems are listed too, as a home folder can be carried over.
    """
    linux = files.path_from_env("XDG_CONFIG_HOME", ".config")
    macos = paths.home("Library", "Application Support")
    windows = files.path_from_env("APPDATA", "AppData/Roaming")
    native = {"darwin": macos, "win32": windows}.get(sys.platform, linux)
    roots = dict.fromkeys((native, linux, macos, windows))
    return [paths.joined(str(root), product, "User") for root in roots for product in products]


def path_of(uri: object) -> str:
    """Return the path that a URI names, on this machine or a remote one, or "" if it names no file.

    The URI may be text or an object. A path with a drive or on a network share is spelled as on Windows.
    """
    if isinstance(uri, str):
        match = re.match(r"([^:/]*)://([^/]*)([^?#]*)", uri)
        scheme, host, path = map(unquote, match.groups()) if match else ("", "", "")
    else:
        fields = table(uri)
        scheme, host = text(fields.get("scheme")) or "file", text(fields.get("authority"))
        path = text(fields.get("path")) or text(fields.get("fsPath"))
    if scheme not in ("file", "vscode-remote") or not path:
        return ""
    if re.match(r"/[A-Za-z]:", path):
        return (path[1].upper() + path[2:]).replace("/", "\\")
    return f"//{host}{path}".replace("/", "\\") if scheme == "file" and host else path


def workspace_directory(storage: str | Path) -> str:
    """Return the directory of the window that a folder in `workspaceStorage` belongs to.

    The result is "" for a window with no directory open, or with several.
    """
    return path_of(optional_document(os.path.join(storage, "workspace.json")).get("folder"))
