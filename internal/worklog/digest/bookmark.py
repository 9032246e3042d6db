"""Remembers, for each destination, the first day that it has not received."""

import hashlib
from datetime import date

import msgspec

from worklog import files, paths
from worklog.errors import RunError, reason
from worklog.job import Selection
from worklog.notices import Notice, notice
from worklog.reading.lines import open_regular

VERSION = 1


class _Versioned(msgspec.Struct):
    version: int


class _Stored(_Versioned):
    next: dict[str, dict[str, date]]  # by selection, then by destination
    failing: list[str] = msgspec.field(default_factory=list)  # destinations that are owed a delivery


def _digest_of(value: str) -> str:
    """Destinations are secrets, so only their hashes are stored."""
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:16]


class Bookmark:
    """Digests with different filters or settings files, such as one per client, each keep their own place."""

    def __init__(self, settings_file: str, selection: Selection) -> None:
        self.notices: list[Notice] = []
        self._path = files.state_dir() / "digest.json"
        self._stored = self._load()
        scope = "\n".join("\t".join(sorted(name.casefold() for name in names)) for names in selection)
        self._next = self._stored.next.setdefault(_digest_of(scope + settings_file), {})

    def _load(self) -> _Stored:
        try:
            with open_regular(self._path) as file:
                data = file.readall()
            if msgspec.json.decode(data, type=_Versioned).version > VERSION:
                raise RunError(
                    f"{paths.short(self._path)} is of a newer version. Update worklog, or delete it."
                )
            return msgspec.json.decode(data, type=_Stored)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise RunError(f"cannot read {paths.short(self._path)}: {reason(error)}") from None
        except (ValueError, RecursionError):
            message = f"{self._path.name} is damaged, so this digest starts at yesterday; earlier days may be unsent"
            self.notices.append(notice("digest", "bookmark_unreadable", message))
        return _Stored(VERSION, {})

    def first_unsent(self, destinations: list[str], yesterday: date) -> dict[str, date]:
        keys = {destination: _digest_of(destination) for destination in destinations}
        # A new destination takes up where the others stand, or where a failing one that it replaces stood.
        replaced = [key for key in self._stored.failing if key in self._next and key not in keys.values()]
        fresh = min(
            yesterday, max(self._next.values(), default=yesterday), *map(self._next.__getitem__, replaced)
        )
        if not self._next.keys() >= set(keys.values()):
            self._stored.failing = [key for key in self._stored.failing if key not in replaced]
        return {name: max(date(1970, 1, 1), self._next.get(key, fresh)) for name, key in keys.items()}

    def move(self, firsts: dict[str, date], delivered: bool) -> None:
        moved = {_digest_of(destination): day for destination, day in firsts.items()}
        self._next |= moved
        failing = set(self._stored.failing)
        self._stored.failing = sorted(failing - moved.keys() if delivered else failing | moved.keys())
        try:
            files.replace_file(self._path, msgspec.json.format(msgspec.json.encode(self._stored)) + b"\n")
        except OSError as error:
            raise RunError(f"cannot write {paths.short(self._path)}: {reason(error)}") from None
