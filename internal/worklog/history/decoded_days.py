"""Keeps the ledger's days in the cache once they are decoded, as converting their times is most of that work."""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from worklog.history import format
from worklog.history.masked import masked
from worklog.masking import Masker
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import Command, Commit, Evidence, Meeting, only
from worklog.model.session import Session
from worklog.sources.cache.database import Row
from worklog.sources.cache.revisions import revision_of
from worklog.sources.cache.store import Cache


class _CachedDay(Struct, array_like=True):
    """A row's data. Each class of evidence has a list of its own, as only the list tells the class."""

    file: tuple[int, int]  # the length and the checksum of the day's file
    sessions: list[Session]
    entries: list[ManualEntry]
    commits: list[Commit]
    commands: list[Command]
    meetings: list[Meeting]
    others: list[Evidence]

    @property
    def activity(self) -> Activity:
        return Activity(
            self.sessions, [*self.commits, *self.commands, *self.meetings, *self.others], self.entries
        )


_decode_row = msgspec.msgpack.Decoder(_CachedDay).decode


class DecodedDays:
    """Decodes days' files, or takes their records from the `cache` if it has those of the very same bytes.

    Call `fetch` before decoding some days and `store` afterwards, so that the cache is opened only twice.
    """

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache
        self._fetched: dict[bytes, bytes] = {}  # the rows' data, by path
        self._new_rows: list[Row] = []
        self._last_cached: Activity | None = None

    def fetch(self, paths: Iterable[Path]) -> None:
        if self._cache:
            rows = self._cache.database.get("day", list(map(os.fsencode, paths)))
            self._fetched = {row.path: row.data for row in rows}

    def decode(self, path: Path, data: bytes) -> Activity:
        """Return the records in a file's `data`. Raises format.UnreadableError."""
        with suppress(KeyError, ValueError):
            cached = _decode_row(self._fetched.pop(os.fsencode(path)))
            if cached.file == _length_and_checksum(data):
                self._last_cached = cached.activity
                return self._last_cached
        day = format.decode_day(data)
        self.remember(path, data, day)
        return day

    def was_cached(self, day: Activity) -> bool:
        """Tell whether the day just decoded came from the cache, which takes in nothing that masking changes."""
        return day is self._last_cached

    def remember(self, path: Path, data: bytes, day: Activity) -> None:
        """Note for `store` which records a file's `data` has, if the cache may hold those."""
        if not (self._cache and self._cache.database.is_writable):
            return
        job = self._cache.job
        has_prompts = any(prompt.text for session in day.sessions for prompt in session.prompts)
        # It may have been saved before a pattern was added, or while prompts were kept.
        if masked(day, Masker.from_settings(job.settings)) != day or (has_prompts and not job.stores_prompts):
            return
        cached = _CachedDay(
            file=_length_and_checksum(data),
            sessions=day.sessions,
            entries=day.entries,
            commits=only(Commit, day.evidence),
            commands=only(Command, day.evidence),
            meetings=only(Meeting, day.evidence),
            others=[record for record in day.evidence if type(record) is Evidence],
        )
        # Another program may have written the evidence in another order.
        if cached.activity == day and (revision := revision_of(path)):
            self._new_rows.append(
                Row(os.fsencode(path), "day", revision, has_prompts, msgspec.msgpack.encode(cached))
            )

    def store(self) -> None:
        if self._cache:
            self._cache.database.put(self._new_rows)
        self._new_rows = []


def _length_and_checksum(data: bytes) -> tuple[int, int]:
    return len(data), zlib.crc32(data)
