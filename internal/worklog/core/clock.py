"""Converts between instants, datetimes and local days. An instant is whole milliseconds since 1970 UTC."""

from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache

Clock = Callable[[], int]  # returns the present instant; each run is given one
Seconds = int  # whole seconds: a length, or a time since 1970. Hours are counted in them.

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MIDNIGHT = time()

# Recorded times outside 1971 to 2199 come from a broken clock, and count as undated.
EARLIEST = 365 * DAY
LATEST = 84_006 * DAY

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAIVE_EPOCH = _EPOCH.replace(tzinfo=None)
_MILLISECOND, _ONE_DAY = timedelta(milliseconds=1), timedelta(days=1)
_TWO_DIGITS, _THREE_DIGITS = ([str(number).zfill(width) for number in range(10**width)] for width in (2, 3))
_parse = datetime.fromisoformat


def instant(moment: datetime) -> int:
    """Convert an aware datetime to an instant."""
    return (moment - _EPOCH) // _MILLISECOND


def in_milliseconds(duration: timedelta) -> int:
    """Convert a duration to whole milliseconds."""
    return duration // _MILLISECOND


def in_seconds(duration: timedelta) -> Seconds:
    return in_milliseconds(duration) // SECOND


def duration_text(duration: Seconds) -> str:
    """Write a duration as the settings do, such as `1h30m`."""
    minutes, seconds = divmod(duration, 60)
    hours, minutes = divmod(minutes, 60)
    terms = [f"{count}{unit}" for count, unit in ((hours, "h"), (minutes, "m"), (seconds, "s")) if count]
    return "".join(terms) or "0m"


def now() -> int:
    return instant(datetime.now(UTC))


def moment(at: int, zone: tzinfo = UTC) -> datetime:
    """Convert an instant to an aware datetime in `zone`."""
    return (_EPOCH + at * _MILLISECOND).astimezone(zone)


def iso(at: int) -> str:
    """Write an instant in UTC, such as `2026-09-29T08:15:00.000Z`."""
    # A first save writes hundreds of thousands, and `isoformat` for each would take thrice as long.
    minute, second, millisecond = _TWO_DIGITS[at // MINUTE % 60], _TWO_DIGITS[at // SECOND % 60], at % SECOND
    return f"{_iso_hour(at // HOUR)}:{minute}:{second}.{_THREE_DIGITS[millisecond]}Z"


@lru_cache(maxsize=64)
def _iso_hour(hours: int) -> str:
    return (_NAIVE_EPOCH + timedelta(hours=hours)).isoformat("T", "hours")


def from_iso(value: object) -> int | None:
    """Parse an ISO time to an instant, taking UTC if it names no offset.

    Return None for any other value, and for a time from a broken clock.
    """
    try:
        parsed = _parse(value)  # type: ignore[arg-type]
    except (ValueError, TypeError):
        if isinstance(value, str) and value.endswith("z"):
            return from_iso(value.upper())
        return None
    if parsed.tzinfo is None:
        parsed = parsed.replace(tzinfo=UTC)
    since = parsed - _EPOCH
    # Calling `instant` would take twice as long, and this runs for most lines of a transcript.
    at = since.days * DAY + since.seconds * SECOND + since.microseconds // 1000
    return at if EARLIEST <= at < LATEST else None


def from_epoch(value: object, unit: int = 1) -> int | None:
    """Convert a count since 1970, in steps of `unit` milliseconds, to an instant.

    Return None for a value that is no number, and for a time from a broken clock.
    """
    if isinstance(value, int | float) and EARLIEST <= value * unit < LATEST:
        return int(value * unit)
    return None


def local_date(at: int, zone: tzinfo) -> date:
    """Return the calendar date of an instant in `zone`. For days that may start later, use `LocalDays`."""
    return datetime.fromtimestamp(at // SECOND, zone).date()


def utc_dates(start: int, end: int) -> tuple[date, date]:
    """Return the first and the last day in UTC that a stretch touches, without its `end`."""
    return local_date(start, UTC), local_date(max(start, end - 1), UTC)


def day_start(day: date, zone: tzinfo, starts_at: time = MIDNIGHT) -> int:
    """Return the instant at which a day starts in `zone`."""
    return instant(datetime.combine(day, starts_at, zone))


def midnight_before(at: int) -> int:
    """Return the latest midnight in UTC that is not after an instant."""
    return at - at % DAY


def midnight_after(at: int) -> int:
    """Return the first midnight in UTC that is not before an instant."""
    return midnight_before(at + DAY - 1)


def is_workday(day: date) -> bool:
    return day.weekday() < 5


class LocalDays:
    """Cuts time into the days of one zone, which may start at another time than 00:00.

    "Midnight" means whenever they start. The day last looked up and each day's start are remembered, for speed.
    """

    def __init__(self, zone: tzinfo, starts_at: time = MIDNIGHT) -> None:
        self._zone, self._starts_at = zone, starts_at
        self._day, self._start, self._end = date.min, 0, 0
        self._starts: dict[date, int] = {}

    def start_of(self, day: date) -> int:
        if day not in self._starts:
            self._starts[day] = day_start(day, self._zone, self._starts_at)
        return self._starts[day]

    def end_of(self, day: date) -> int:
        return self.start_of(day + _ONE_DAY)

    def date_of(self, at: int) -> date:
        return self.day_of(at)[0]

    def day_of(self, at: int) -> tuple[date, int, int]:
        """Return the day that holds an instant, with that day's start and end."""
        if not self._start <= at < self._end:
            day = local_date(at, self._zone)
            # Where clocks go back across midnight, the repeated time belongs to the new day.
            if at >= self.end_of(day):
                day += _ONE_DAY
            while at < self.start_of(day):
                day -= _ONE_DAY
            self._day, self._start, self._end = day, self.start_of(day), self.end_of(day)
        return self._day, self._start, self._end

    def cut(self, start: int, end: int) -> Iterator[tuple[date, int, int]]:
        """Cut a stretch at each midnight, and yield each piece's day, start and end."""
        while start < end:
            day, _, midnight = self.day_of(start)
            yield day, start, end if end < midnight else midnight
            start = midnight

    def cut_seconds(
        self, start: Seconds, end: Seconds, within: tuple[int, int]
    ) -> Iterator[tuple[date, Seconds, Seconds]]:
        """Clip a stretch in seconds to the two instants of `within`, and cut it at each midnight."""
        for day, first, last in self.cut(max(within[0], start * SECOND), min(within[1], end * SECOND)):
            yield day, first // SECOND, last // SECOND
