"""What a rollout's file name and a UUIDv7 tell."""

import os
import re
from datetime import tzinfo

from worklog.core import clock

_NAME = re.compile(r"rollout-(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d)-([^_.]++|[^_]+?)(?:_(.+?))?\.jsonl(?:\.zst)?")
_UUID7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}", re.IGNORECASE)


def is_rollout(name: str) -> bool:
    return name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))


def plain_name(path: str) -> str:
    return os.path.basename(path).removesuffix(".zst")


def thread_id(name: str) -> str:
    found = _NAME.fullmatch(name)
    return found[2] if found else name.removeprefix("rollout-").partition(".jsonl")[0]


def rollout_id(name: str) -> str:
    """The id by which a `history_base` names this file: the thread's, unless a revert made it."""
    found = _NAME.fullmatch(name)
    return found[3] if found and found[3] else thread_id(name)


def created(name: str, zone: tzinfo) -> int | None:
    found = _NAME.fullmatch(name)
    return wall_time(found[1][:11] + found[1][11:].replace("-", ":"), zone) if found else None


def wall_time(text: object, zone: tzinfo) -> int | None:
    """A local time, whatever zone it claims."""
    as_utc = clock.from_iso(re.split(r"[Zz+]", text[:23])[0]) if isinstance(text, str) else None
    return None if as_utc is None else clock.instant(clock.moment(as_utc).replace(tzinfo=zone))


def uuid7_time(value: object) -> int | None:
    found = _UUID7.fullmatch(value) if isinstance(value, str) else None
    return int(found[1] + found[2], 16) if found else None
