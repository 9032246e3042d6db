"""Tells whether a file has changed. Its "revision" is a value that changes whenever it does."""

import os
import struct
import time
from pathlib import Path

_SECOND_NS, _TICK_NS = 1_000_000_000, 20_000_000
_FIELDS = struct.Struct("QQqq")


def revision_of(path: bytes | Path) -> bytes:
    """Return a file's revision, which is empty if the file is gone or cannot be looked at."""
    try:
        status = os.stat(path)
        # Unlike the mtime, the ctime cannot be put back, and it tells of changed permissions too.
        return _FIELDS.pack(status.st_ino % 2**64, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except (OSError, ValueError, struct.error):
        return b""


def is_settled(revision: bytes, *, by: int | None = None) -> bool:
    """Tell whether a file was last changed so long ago that another change must get another time.

    `by` is when it began to be read, as `time.time_ns` gives that, and by default the present.
    """
    if not revision:
        return False
    now = time.time_ns()

    def is_recent(changed: int) -> bool:
        tick = _TICK_NS if changed % _SECOND_NS else 2 * _SECOND_NS
        return (by or now) - tick < changed < now + tick

    *_, mtime, ctime = _FIELDS.unpack(revision)
    return not (is_recent(ctime) or is_recent(mtime))  # on Windows, the ctime is when the file was created
