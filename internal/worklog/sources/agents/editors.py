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
    """This system's come first. The others' are looked at too, as a home folder can be carried over."""
    linux = files.place("XDG_CONFIG_HOME", ".config")
    macos = paths.home() / "Library" / "Application Support"
    windows = files.place("APPDATA", "AppData/Roaming")
    own = {"darwin": macos, "win32": windows}.get(sys.platform, linux)
    return [root / name / "User" for root in dict.fromkeys((own, linux, macos, windows)) for name in products]


def path_of(uri: object) -> str:
    """Of a URI as text or as an object, on this machine or a remote one; empty if it names no file."""
    if isinstance(uri, str):
        spelled = re.match(r"([^:/]*)://([^/]*)([^?#]*)", uri)
        scheme, host, path = map(unquote, spelled.groups()) if spelled else ("", "", "")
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
    """Of one folder in `workspaceStorage`; empty for a window with no folder, or with several."""
    return path_of(optional_document(os.path.join(storage, "workspace.json")).get("folder"))
