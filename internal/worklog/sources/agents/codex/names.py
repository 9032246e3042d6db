"""Reads ids and times out of a rollout's file name, `rollout-<time>-<thread>[_<rollout>].jsonl[.zst]`."""

import os
import re
from datetime import tzinfo

from worklog.core import clock

_NAME = re.compile(r"rollout-(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d)-([^_.]++|[^_]+?)(?:_(.+?))?\.jsonl(?:\.zst)?")
_UUID7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}", re.IGNORECASE)


def is_rollout(name: str) -> bool:
    return name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))


def plain_name(path: str) -> str:
    """Return the file's base name without `.zst`, which a rollout shares with its compressed copy."""
    return os.path.basename(path).removesuffix(".zst")


def thread_id(name: str) -> str:
    """Return the thread's id from a file name.

    For a name of another form, return all that follows `rollout-`.
    """
    match = _NAME.fullmatch(name)
    return match[2] if match else name.removeprefix("rollout-").partition(".jsonl")[0]


def rollout_id(name: str) -> str:
    """Return the id by which a `history_base` names this file: the thread's, unless a revert made the file."""
    match = _NAME.fullmatch(name)
    return match[3] if match and match[3] else thread_id(name)


def created(name: str, zone: tzinfo) -> int | None:
    """Return the creation time in a file name, which is written in local time."""
    match = _NAME.fullmatch(name)
    if not match:
        return None
    day, _, time = match[1].partition("T")
    return wall_time(f"{day}T{time.replace('-', ':')}", zone)


def wall_time(text: object, zone: tzinfo) -> int | None:
    """Read an ISO time as a local time in `zone`, whatever zone the text claims."""
    as_utc = clock.from_iso(re.split(r"[Zz+]", text[:23])[0]) if isinstance(text, str) else None
    return None if as_utc is None else clock.instant(clock.moment(as_utc).replace(tzinfo=zone))


def uuid7_time(value: object) -> int | None:
    """Return the creation time that a UUIDv7 starts with, or None for any other value."""
    match = _UUID7.fullmatch(value) if isinstance(value, str) else None
    return int(match[1] + match[2], 16) if match else None
