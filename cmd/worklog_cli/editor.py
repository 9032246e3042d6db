"""The user's text editor."""

import os
import shlex
import subprocess
from pathlib import Path

from worklog.core.errors import RunError, UsageError
from worklog_cli.streams import is_terminal


def chosen_editor() -> str:
    """Return the editor's command line: VISUAL, EDITOR or, at a terminal, the system's usual one."""
    if editor := os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip():
        return editor
    if not is_terminal():
        raise UsageError("no editor is set. Name one in VISUAL or EDITOR, as in EDITOR=nano.")
    return "notepad" if os.name == "nt" else "vi"


def open_in(editor: str, path: Path) -> None:
    """Open the file in the editor, and wait for it to end.

    `editor` is a command line, as git takes it. It must not return before the file is closed.
    """
    quoted = f'"{path}"' if os.name == "nt" else shlex.quote(str(path))
    if code := subprocess.run(f"{editor} {quoted}", shell=True).returncode:
        raise RunError(f"the editor ended with code {code}, so nothing has changed.")
