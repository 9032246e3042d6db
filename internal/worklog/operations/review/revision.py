"""Tells whether the files that the review page writes are still as a view saw them."""

import hashlib
from pathlib import Path
from typing import NamedTuple, Self

from worklog.bills.store import BillStore
from worklog.settings import Settings
from worklog.sources.reading.lines import open_regular


class Revision(NamedTuple):
    """A digest of the settings file, of the manual file and of the closed bills. The page holds it as text."""

    settings: str
    manual_file: str
    bills: str

    @classmethod
    def of(cls, settings: Settings, settings_digest: str) -> Self:
        """Look at the manual file and the bills of settings that were read from a file with this digest."""
        bills = [(file.name, file.is_reopened) for file in BillStore(settings).files]
        return cls(settings_digest, file_digest(settings.sources.manual.file), digest(repr(bills).encode()))

    def __str__(self) -> str:
        return "-".join(self)


def file_digest(path: Path) -> str:
    """Return a value that changes with a file's bytes. One that cannot be read is left to its reader to tell of."""
    try:
        with open_regular(path) as file:
            return digest(file.readall())
    except OSError:
        return "none"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
