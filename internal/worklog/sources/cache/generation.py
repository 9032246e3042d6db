"""Tells apart the caches of different code and settings. A generation is the number that stands for those."""

import os
import sys
import zlib
from collections.abc import Iterator
from functools import cache

import msgspec

from worklog import version
from worklog.model import catalog
from worklog.settings import Settings

# The folders of the package whose code can change a stored result, or whether it may be stored.
_PARSING_FOLDERS = (
    "core",
    "history",
    "masking",
    "model",
    "settings",
    "sources/agents",
    "sources/cache",
    "sources/git",
    "sources/reading",
)


def generation_of(settings: Settings) -> int:
    """Return a number that changes with the code that parses or masks, and the settings of what may be kept."""
    package = os.path.dirname(version.__file__)
    facts: list[object] = [
        package,
        version.__version__,
        sys.version,
        msgspec.__version__,
        settings.redact.patterns,
        settings.secrets,
    ]
    facts += (settings.sources.agent(name).exclude_originators for name in catalog.AGENTS)
    return zlib.crc32(ascii(facts).encode(), _checksum_of_code(package))


@cache
def _checksum_of_code(package: str) -> int:
    """Return a checksum of the name, size and mtime of each source file that parses or masks."""
    facts = [list(_files_under(os.path.join(package, folder))) for folder in _PARSING_FOLDERS]
    return zlib.crc32(ascii(facts).encode())


def _files_under(folder: str) -> Iterator[tuple[str, int, int]]:
    for child in sorted(os.scandir(folder), key=lambda child: child.name):
        if not child.is_dir():
            yield child.name, child.stat().st_size, child.stat().st_mtime_ns
        elif child.name != "__pycache__":
            yield from _files_under(child.path)
