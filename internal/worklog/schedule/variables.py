"""Chooses the environment variables that a job takes along, as a scheduler reads no shell profile."""

import os
from collections.abc import Callable

from worklog.core import paths
from worklog.core.errors import UsageError
from worklog.model import catalog
from worklog.settings import Settings
from worklog.settings.loading import settings_path
from worklog.sources.git.program import find_git

_OF_THE_SYSTEM = (
    *("HOME", "APPDATA", "LOCALAPPDATA", "TZ"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
)
_NO_PATHS = ("TZ", "fish_history", "GIT_CONFIG_NOSYSTEM")
# Targets hold passwords, and a pattern may spell out the secret that it hides.
_SECRET_TABLES = ("digest", "redact")


def job_variables(mask: Callable[[str], str]) -> dict[str, str]:
    """Return the variables under which a job finds the files and settings that this run finds.

    Raises UsageError if a setting comes from a variable that may hold a secret, such as one that `mask` changes.
    """
    variables = {
        name: value if name in _NO_PATHS else _from_anywhere(value)
        for name in (*_OF_THE_SYSTEM, *catalog.VARIABLES)
        if (value := os.environ.get(name))
    }
    variables["USERPROFILE" if paths.ON_WINDOWS else "HOME"] = os.path.abspath(paths.home())
    if git := find_git():
        variables["PATH"] = os.path.dirname(git)
    file, is_chosen = settings_path(None)
    if is_chosen:
        variables["WORKLOG_CONFIG"] = str(file)
    return variables | _setting_variables(mask)


def _from_anywhere(path: str) -> str:
    """Make a path absolute if it starts at the current folder. A bare name may be one in an agent's own folder."""
    starts_here = not os.path.isabs(path) and (path.startswith(".") or os.path.exists(path))
    return os.path.abspath(path) if starts_here else path


def _setting_variables(mask: Callable[[str], str]) -> dict[str, str]:
    variables = {}
    for name, value in sorted(os.environ.items()):
        prefix, _, key = name.lower().partition("_")
        table = key.partition("__")[0]
        if prefix != "worklog" or table not in Settings.model_fields or not value:
            continue
        if table == "trackers":
            continue  # no job pushes, and these hold tokens
        if table in _SECRET_TABLES or mask(value) != value:
            raise UsageError(
                f"{name} may hold a secret, so it is not written into a job, and the job would run without it. "
                "Move its value to the settings file, unset the variable, and install again."
            )
        variables[name] = value
    return variables
