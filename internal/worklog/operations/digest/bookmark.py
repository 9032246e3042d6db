"""The file that keeps each destination's position: how far its digests have got."""

import copy
import hashlib
from zoneinfo import ZoneInfo

import msgspec

from worklog.core import files, paths
from worklog.core.errors import RunError, reason
from worklog.core.notices import Notice, notice
from worklog.operations.digest import old_formats
from worklog.operations.digest.position import Position
from worklog.results.digest import Every
from worklog.settings.job import Selection
from worklog.sources.reading.lines import open_regular

VERSION = 3


class _Versioned(msgspec.Struct):
    """The part that every version of the file has."""

    version: int


class _Stored(_Versioned):
    # By scope (the filters, the settings file and the period), then by destination. Both keys are hashed.
    positions: dict[str, dict[str, Position]] = msgspec.field(name="places")


def _hashed(value: str) -> str:
    """Return a short hash to store in place of the value, as destinations are secrets."""
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:16]


class Bookmark:
    """Loads the positions of one digest's destinations, and writes them back. `notices` holds its warnings.

    Digests with different filters, settings files or periods, such as one per client, each have their own positions.
    """

    def __init__(self, settings_file: str, selection: Selection, every: Every, zone: ZoneInfo) -> None:
        self.notices: list[Notice] = []
        self._path = files.state_dir() / "digest.json"
        self._stored = self._load(zone)
        # Without tickets, a daily digest's scope must stay what release 1.0 stored.
        filters = (
            selection if selection.tickets else (selection.sources, selection.projects, selection.clients)
        )
        scope = "\n".join("\t".join(sorted(name.casefold() for name in names)) for names in filters)
        scope += settings_file if every == "day" else f"{settings_file}\n{every}"
        self._positions = self._stored.positions.setdefault(_hashed(scope), {})

    def _load(self, zone: ZoneInfo) -> _Stored:
        """Read the file. One that is missing or damaged counts as empty."""
        try:
            with open_regular(self._path) as file:
                data = file.readall()
            version = msgspec.json.decode(data, type=_Versioned).version
            if version > VERSION:
                raise RunError(
                    f"{paths.short(self._path)} is of a newer version. Update worklog, or delete it."
                )
            if version == 1:
                return _Stored(VERSION, old_formats.read_version_1(data, zone))
            if version == 2:
                return _Stored(VERSION, old_formats.read_version_2(data))
            return msgspec.json.decode(data, type=_Stored)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise RunError(f"cannot read {paths.short(self._path)}: {reason(error)}") from None
        except (ValueError, RecursionError):
            message = (
                f"{self._path.name} is damaged, so this digest starts afresh; earlier days may be unsent"
            )
            self.notices.append(notice("digest", "bookmark_unreadable", message))
        return _Stored(VERSION, {})

    def positions(self, destinations: list[str], now: int, first_start: int) -> list[Position]:
        """Return each destination's position. The caller changes them, and `write` stores that.

        `first_start` is where a first digest starts.
        """
        keys = list(map(_hashed, destinations))
        if new_keys := [key for key in keys if key not in self._positions]:
            replaced = [
                position for key, position in self._positions.items() if position.failing and key not in keys
            ]
            first = self._first_position(replaced, now, first_start)
            self._positions |= {key: copy.deepcopy(first) for key in new_keys}
            for position in replaced:
                position.failing = False
        return [self._position_by_the_clock(self._positions[key], now, first_start) for key in keys]

    def _first_position(self, replaced: list[Position], now: int, first_start: int) -> Position:
        """Return where a new destination starts.

        It takes over from the failing destinations that it `replaced`. Else it starts at `first_start`, or where the
        other destinations stand if that is earlier.
        """
        if replaced:
            return min(replaced, key=lambda position: position.looked)
        everywhere = (position for scope in self._stored.positions.values() for position in scope.values())
        furthest = Position.starting_at(max((position.sent_until for position in everywhere), default=0))
        if furthest.starts_after(now):
            return furthest  # this clock is in the past, and starting there would send all history since
        reached = [max(position.looked, position.sent_until) for position in self._positions.values()]
        return Position.starting_at(min(first_start, max(reached, default=first_start)))

    def _position_by_the_clock(self, position: Position, now: int, first_start: int) -> Position:
        """Return the position to use in this run: the stored one, unless that starts in the future.

        Then either this run's clock is wrong, or the first run's was. If work has been sent, warn. If not, return a
        stand-in that starts as a first run would. Only `keep` stores a stand-in.
        """
        if not position.starts_after(now):
            return position
        if not position.has_sent:
            stand_in = Position.starting_at(min(first_start, position.earlier_start or first_start))
            position.earlier_start = stand_in.since
            return stand_in
        message = (
            "the clock is earlier than the work that was already sent, so nothing is due. "
            f"Correct it; if it is right, delete {paths.short(self._path)}"
        )
        self.notices.append(notice("digest", "clock_behind", message))
        return position

    def keep(self, destination: str, position: Position) -> None:
        """Make this the destination's position, even if it was only a stand-in."""
        self._positions[_hashed(destination)] = position

    def write(self) -> None:
        try:
            files.replace_file(self._path, msgspec.json.format(msgspec.json.encode(self._stored)) + b"\n")
        except OSError as error:
            raise RunError(f"cannot write {paths.short(self._path)}: {reason(error)}") from None
