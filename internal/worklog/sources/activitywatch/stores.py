"""Reads events from the three kinds of database that ActivityWatch writes.

A "bucket" holds one watcher's events on one host. Those of the window watcher, which hold titles, are never asked for.
"""

from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from worklog.core import clock
from worklog.sources.reading import database
from worklog.sources.reading.documents import parse_record
from worklog.sources.reading.records import Decoder, text
from worklog.sources.source import Window

KEYBOARD_BUCKET, EDITOR_BUCKET = "afkstatus", "app.editor.activity"


class Data(Struct, gc=False):
    """The fields of an event that are decoded. A fault of one store can put a window's row into any bucket."""

    status: object = None
    project: object = None
    projectPath: object = None
    file: object = None
    branch: object = None

    @property
    def project_folder(self) -> str:
        """The editor's project as the watcher spells it, which may be only a name."""
        return text(self.projectPath) or text(self.project)


class WatchedEvent(NamedTuple):
    start: int
    end: int
    bucket_type: str
    host: str
    data: Data

    @property
    def tells_presence(self) -> bool:
        """Whether it says that the person was at the keyboard, or away from it."""
        return self.bucket_type == KEYBOARD_BUCKET and self.data.status in ("afk", "not-afk")


class Layout(NamedTuple):
    """Where one kind of store lies in the data folder, and how it names and spells things."""

    file: str
    buckets: str  # the table
    bucket_key: str
    events: str  # the table
    events_bucket: str
    start: str
    end: str  # the column of the end, or of the duration
    data: str
    units_per_millisecond: int = 0  # 0 for a start in ISO text, and a duration in seconds


LAYOUTS = (
    Layout(
        file="aw-server/peewee-sqlite.v2.db",
        buckets="bucketmodel",
        bucket_key="key",
        events="eventmodel",
        events_bucket="bucket_id",
        start="timestamp",
        end="duration",
        data="datastr",
    ),
    _SQLITE := Layout(
        file="aw-server/sqlite.v1.db",
        buckets="buckets",
        bucket_key="rowid",
        events="events",
        events_bucket="bucketrow",
        start="starttime",
        end="endtime",
        data="datastr",
        units_per_millisecond=1000,
    ),
    _SQLITE._replace(file="aw-server-rust/sqlite.db", data="data", units_per_millisecond=1_000_000),
)

_decode_data = Decoder(Data)


def read_events(path: Path, layout: Layout, window: Window) -> tuple[list[WatchedEvent], int]:
    """Return the keyboard's and the editors' events that meet the window, and how many rows were damaged.

    Raises OSError if the database cannot be read.
    """
    in_bucket = f"from {layout.events} where {layout.events_bucket} = :bucket"
    # A bucket's events follow one another, so only the last one before a time can run into it.
    last_before = f"select {layout.start} {in_bucket} and {layout.start} < :start order by 1 desc limit 1"
    query = (
        f"select {layout.start}, {layout.end}, {layout.data} {in_bucket} "
        f"and {layout.start} >= coalesce(({last_before}), :start) and {layout.start} < :end"
    )
    # Some do overlap, as when the keyboard's watcher dates an absence back.
    bounds = {"start": _stored(max(0, window.start - clock.DAY), layout), "end": _stored(window.end, layout)}
    events, damaged = [], 0
    with database.read_only(path) as connection:
        buckets = connection.execute(
            f'select "{layout.bucket_key}", type, hostname from {layout.buckets} where type in (?, ?)',
            (KEYBOARD_BUCKET, EDITOR_BUCKET),
        )
        for bucket, bucket_type, host in buckets.fetchall():
            for first, last, data in connection.execute(query, bounds | {"bucket": bucket}):
                try:
                    start, end = _times(first, last, layout)
                    if start < window.end and end >= window.start:
                        events.append(
                            WatchedEvent(
                                start, end, bucket_type, text(host), parse_record(data, _decode_data)
                            )
                        )
                except OSError:
                    damaged += 1
    return events, damaged


def _stored(at: int, layout: Layout) -> int | str:
    """Spell an instant so that SQLite can compare it with a start."""
    unit = layout.units_per_millisecond
    return at * unit if unit else f"{clock.moment(at):%Y-%m-%d %H:%M:%S}"


def _times(first: object, last: object, layout: Layout) -> tuple[int, int]:
    """Return a row's start and end as instants. Raises OSError if they are no times."""
    start = end = None
    if not layout.units_per_millisecond:
        if (start := clock.from_iso(first)) and isinstance(last, int | float):
            end = clock.from_epoch(start + last * clock.SECOND)
    elif isinstance(first, int | float) and isinstance(last, int | float):
        start, end = (clock.from_epoch(time // layout.units_per_millisecond) for time in (first, last))
    if start is None or end is None:
        raise OSError("no time")
    return start, max(start, end)
