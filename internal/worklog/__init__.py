"""What you worked on and for how long, from traces that are already on disk.

The names in `__all__` are the public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from worklog.version import __version__ as __version__

if TYPE_CHECKING:
    from worklog.api import collect
    from worklog.core.errors import UsageError
    from worklog.core.ranges import Range
    from worklog.settings import Settings

__all__ = ["Range", "Settings", "UsageError", "collect"]

_MODULES = {"Range": "core.ranges", "Settings": "settings", "UsageError": "core.errors", "collect": "api"}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `worklog --help` does not pay for pydantic.
    if name not in _MODULES:
        raise AttributeError(f"module 'worklog' has no attribute {name!r}")
    return getattr(import_module(f"worklog.{_MODULES[name]}"), name)
