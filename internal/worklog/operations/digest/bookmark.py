"""The file that keeps each destination's place."""

import copy
import hashlib
from datetime import date
from zoneinfo import ZoneInfo

import msgspec

from worklog.core import clock, files, paths
from worklog.core.errors import RunError, reason
from worklog.core.notices import Notice, notice
from worklog.job import Selection
from worklog.operations.digest.position import Position
from worklog.sources.reading.lines import open_regular

VERSION = 2


class _Versioned(msgspec.Struct):
    version: int


class _Version1(_Versioned):
    next: dict[str, dict[str, date]]  # the first day not yet sent
    failing: list[str] = []


class _Stored(_Versioned):
    places: dict[str, dict[str, Position]]  # by selection, then by destination


def _migrated(old: _Version1, zone: ZoneInfo) -> _Stored:
    """Version 1 names no zone, so its days are taken to be this run's."""
    stored = _Stored(VERSION, {})
    for scope, days in old.next.items():
        for key, day in days.items():
            place = stored.places.setdefault(scope, {})[key] = Position.at(clock.day_start(day, zone))
            place.failing = key in old.failing
    return stored


def _digest_of(value: str) -> str:
    """Destinations are secrets, so only their hashes are stored."""
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:16]


class Bookmark:
    """Digests with different filters or settings files, such as one per client, each keep their own place."""

    def __init__(self, settings_file: str, selection: Selection, zone: ZoneInfo) -> None:
        self.notices: list[Notice] = []
        self._path = files.state_dir() / "digest.json"
        self._stored = self._load(zone)
        # Without tickets, the scope must stay what release 1.0 stored.
        filters = (
            selection if selection.tickets else (selection.sources, selection.projects, selection.clients)
        )
        scope = "\n".join("\t".join(sorted(name.casefold() for name in names)) for names in filters)
        self._places = self._stored.places.setdefault(_digest_of(scope + settings_file), {})

    def _load(self, zone: ZoneInfo) -> _Stored:
        try:
            with open_regular(self._path) as file:
                data = file.readall()
            version = msgspec.json.decode(data, type=_Versioned).version
            if version > VERSION:
                raise RunError(
                    f"{paths.short(self._path)} is of a newer version. Update worklog, or delete it."
                )
            if version == 1:
                return _migrated(msgspec.json.decode(data, type=_Version1), zone)
            return msgspec.json.decode(data, type=_Stored)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise RunError(f"cannot read {paths.short(self._path)}: {reason(error)}") from None
        except (ValueError, RecursionError):
            message = f"{self._path.name} is damaged, so this digest starts at yesterday; earlier days may be unsent"
            self.notices.append(notice("digest", "bookmark_unreadable", message))
        return _Stored(VERSION, {})

    def places(self, destinations: list[str], now: int, yesterday: int) -> list[Position]:
        """One for each destination. `write` stores what is done to them."""
        keys = list(map(_digest_of, destinations))
        if new := [key for key in keys if key not in self._places]:
            replaced = [place for key, place in self._places.items() if place.failing and key not in keys]
            first = self._first_place(replaced, now, yesterday)
            self._places |= {key: copy.deepcopy(first) for key in new}
            for place in replaced:
                place.failing = False
        return [self._place_by_the_clock(self._places[key], now, yesterday) for key in keys]

    def _first_place(self, replaced: list[Position], now: int, yesterday: int) -> Position:
        """A new destination takes up where a failing one that it replaces stood, or where the others stand."""
        if replaced:
            return min(replaced, key=lambda place: place.looked)
        everyone = (place for places in self._stored.places.values() for place in places.values())
        furthest = Position.at(max((place.next for place in everyone), default=0))
        if furthest.starts_after(now):
            return furthest  # or a clock in the past would leave it owed all of history
        others = max((max(place.looked, place.next) for place in self._places.values()), default=yesterday)
        return Position.at(min(yesterday, others))

    def _place_by_the_clock(self, place: Position, now: int, yesterday: int) -> Position:
        if not place.starts_after(now):
            place.early = None
        elif place.sent:
            message = (
                "the clock is earlier than the work that was already sent, so nothing is due. "
                f"Correct it; if it is right, delete {paths.short(self._path)}"
            )
            self.notices.append(notice("digest", "clock_behind", message))
        else:
            place.early = place.early or Position.at(yesterday)
            return self._place_by_the_clock(place.early, now, yesterday)
        return place

    def write(self) -> None:
        try:
            files.replace_file(self._path, msgspec.json.format(msgspec.json.encode(self._stored)) + b"\n")
        except OSError as error:
            raise RunError(f"cannot write {paths.short(self._path)}: {reason(error)}") from None
