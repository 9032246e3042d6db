"""Tells cheaply whether a file that is being followed has changed."""

import os


def file_stamp(path: str) -> tuple[int, ...]:
    """Return a value that changes when the file does. It is empty if the file is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode
