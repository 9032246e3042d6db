"""Decides when an earlier reading of a file is exactly what reading it again would give."""

import os
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from typing import Generic

import msgspec
from msgspec import Struct

from worklog.cache.database import Address, Database
from worklog.masking import Masker
from worklog.model import Session
from worklog.notices import Notice
from worklog.reading.request import Request
from worklog.session_fields import map_text
from worklog.settings import Settings
from worklog.sources.abilities import Cacheable
from worklog.sources.agent import Links, Parsed, Trace
from worklog.stretches import Stretch

_WITH_PROMPTS = b"prompts "
_SECOND_NS, _TICK_NS = 1_000_000_000, 20_000_000
_NOT_PARSING = ("__pycache__", "compute", "publish", "render", "results")  # folders of the package


class Entry(Struct, Generic[Links], array_like=True):
    session: Session | None
    notices: list[Notice]
    links: Links
    life: Stretch | None


class Readings:
    """Each file is read just as it would be without a cache, and the result is kept under one of two keys.

    A file that lay wholly inside the window serves any window that holds it. Any other serves that window alone.
    """

    def __init__(self, settings: Settings, request: Request) -> None:
        self._settings, self._request = settings, request
        self._database = Database(_generation(settings))
        self._seen: set[bytes] = set()  # the paths that are known to exist
        self._whole = _WITH_PROMPTS if request.prompts else b""
        self._windowed = self._whole + repr((request.start, request.end, request.telling_cuts())).encode()

    def read(
        self,
        agent: Cacheable[Links],
        traces: list[Trace],
        read_all: Callable[[list[Trace]], list[Parsed[Links]]],
    ) -> list[Parsed[Links]]:
        """The results, in the order of `traces`."""
        stamps = {trace: stamp for trace in traces if (stamp := _stamp(agent.name, trace))}
        results = self._recall(stamps, self._whole, agent.links_type)
        unknown = {trace: stamp for trace, stamp in stamps.items() if trace not in results}
        results |= self._recall(unknown, self._windowed, agent.links_type)
        fresh = read_all([trace for trace in traces if trace not in results])
        self._keep([part for part in fresh if part.trace in stamps and self._may_be_kept(part)], stamps)
        results |= {part.trace: part for part in fresh}
        return [results[trace] for trace in traces]

    def tidy(self) -> None:
        """Forget the files that are gone, and all prompts once they are no longer asked for."""
        exists = cache(lambda path: path in self._seen or os.path.exists(path))
        self._database.drop(
            lambda path, key: (
                not exists(path) or (key.startswith(_WITH_PROMPTS) and not self._request.prompts)
            )
        )

    def _recall(
        self, stamps: dict[Trace, bytes], key: bytes, links: type[Links]
    ) -> dict[Trace, Parsed[Links]]:
        traces = {Address(os.fsencode(trace.path), key, stamp): trace for trace, stamp in stamps.items()}
        self._seen.update(address.path for address in traces)
        if not traces:
            return {}
        decode, recalled = msgspec.msgpack.Decoder(Entry[links]).decode, {}  # type: ignore[valid-type]
        for address, data in self._database.get(traces).items():
            entry, trace = decode(data), traces[address]
            if entry.life is None or self._request.leaves_whole(entry.life):
                recalled[trace] = Parsed(trace, entry.session, entry.notices, entry.links)
        return recalled

    def _keep(self, parts: list[Parsed[Links]], stamps: dict[Trace, bytes]) -> None:
        blobs = {}
        for part in parts:
            address = Address(
                os.fsencode(part.trace.path), self._whole if part.life else self._windowed, stamps[part.trace]
            )
            with suppress(UnicodeError, OverflowError):  # a name that is not UTF-8, or a huge number
                blobs[address] = msgspec.msgpack.encode(
                    Entry(part.session, part.notices, part.links, part.life)
                )
        if blobs:
            self._database.put(blobs)

    def _may_be_kept(self, part: Parsed[Links]) -> bool:
        """Not if the ledger would keep less of its text. Masking it here could change a result."""
        if not (part.is_repeatable and part.complete and part.session):
            return False
        if self._request.prompts and self._settings.sources.excludes(part.session):
            return False
        texts: set[str] = set()

        def note(text: str) -> str:
            texts.add(text)
            return text

        map_text(part.session, key=note, name=note, prose=note, id=str)
        return all(self._masked(text) == text for text in texts)

    @cached_property
    def _masked(self) -> Callable[[str], str]:
        return cache(Masker.of(self._settings).text)


def _stamp(agent: str, trace: Trace) -> bytes | None:
    """It changes with the file. None if that was changed so lately that another change could get the same time."""
    try:
        status = os.stat(trace.path)
    except OSError:
        return None
    # Unlike the mtime, the ctime cannot be put back, and it tells of changed permissions too.
    changed = status.st_ctime_ns
    tick = _TICK_NS if changed % _SECOND_NS else 2 * _SECOND_NS
    if abs(time.time_ns() - changed) < tick:
        return None
    return (
        f"{agent} {trace.archived} {status.st_ino} {status.st_size} {status.st_mtime_ns} {changed}".encode()
    )


def _generation(settings: Settings) -> int:
    """It changes with the code that parses or masks, and with the user's patterns."""
    package = os.path.dirname(os.path.dirname(__file__))
    facts: list[object] = [package, sys.version, msgspec.__version__, settings.redact.patterns]
    for folder, inner, names in os.walk(package):
        inner[:] = sorted(name for name in inner if name not in _NOT_PARSING)
        for name in sorted(names):
            status = os.stat(os.path.join(folder, name))
            facts.append((name, status.st_size, status.st_mtime_ns))
    return zlib.crc32(ascii(facts).encode())
