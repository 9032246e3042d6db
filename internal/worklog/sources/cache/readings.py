"""Decides when an earlier reading of a file is exactly what reading it again would give.

A trace is a session's file, and the window is the stretch of time that a request asks for.
"""

import os
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Generic

import msgspec
from msgspec import Struct

from worklog import version
from worklog.core.notices import Notice
from worklog.core.stretches import Stretch
from worklog.masking import Masker
from worklog.model import catalog
from worklog.model.session import Session
from worklog.model.session_fields import map_text
from worklog.settings import Settings
from worklog.sources.agents.abilities import Cacheable
from worklog.sources.agents.agent import Links, Parsed, Trace
from worklog.sources.cache.database import Address, Database
from worklog.sources.reading.request import Request

_WITH_PROMPTS = b"prompts "
_SECOND_NS, _TICK_NS = 1_000_000_000, 20_000_000
# The folders of the package whose code can change a stored result, or whether it may be stored.
_PARSING_FOLDERS = (
    "core",
    "masking",
    "model",
    "settings",
    "sources/agents",
    "sources/cache",
    "sources/reading",
)


class CachedParse(Struct, Generic[Links], array_like=True):
    """What the cache stores of one file's reading."""

    session: Session | None
    notices: list[Notice]
    links: Links
    life: Stretch | None  # from its first time to its last; None if it serves one window alone


class ParseCache:
    """Hands back earlier readings of files that have not changed, and stores new ones. It serves one request.

    Each file is read just as it would be without a cache, and the result is kept under one of two keys. A file that
    lay wholly inside the window serves any window that holds it. Any other serves that window alone.
    """

    def __init__(self, settings: Settings, request: Request) -> None:
        self._settings, self._request = settings, request
        self._database = Database(_generation(settings))
        self._revision = cache(_revision)

    def read(
        self,
        agent: Cacheable[Links],
        traces: list[Trace],
        read_all: Callable[[list[Trace]], list[Parsed[Links]]],
    ) -> list[Parsed[Links]]:
        """Return each trace's result in order, from the cache where it has one and otherwise from `read_all`."""
        if self._request.prompts and self._request.query:
            return read_all(traces)  # a search keeps whole prompts, which the cache must not
        cacheable = [trace for trace in traces if self._revision(os.fsencode(trace.path))]
        results = self._recall(agent, cacheable, for_any_window=True)
        results |= self._recall(
            agent, [trace for trace in cacheable if trace not in results], for_any_window=False
        )
        fresh = read_all([trace for trace in traces if trace not in results])
        self._keep(agent, list(filter(self._may_be_kept, fresh)))
        results |= {part.trace: part for part in fresh}
        return [results[trace] for trace in traces]

    def tidy(self) -> None:
        """Forget the files that have changed or are gone, and all prompts once they are no longer asked for."""

        def is_unwanted(address: Address) -> bool:
            has_unwanted_prompts = address.key.startswith(_WITH_PROMPTS) and not self._request.prompts
            return has_unwanted_prompts or address.revision != self._revision(address.path)

        self._database.drop(is_unwanted)

    def _address(self, agent: str, trace: Trace, *, for_any_window: bool) -> Address:
        """Return where the trace's result is stored, under the key for any window or for this one alone."""
        request, path = self._request, os.fsencode(trace.path)
        window = "any" if for_any_window else (request.start, request.end, request.cuts_off_grid())
        key = f"{agent} {trace.archived} {window}".encode()
        return Address(path, _WITH_PROMPTS + key if request.prompts else key, self._revision(path))

    def _recall(
        self, agent: Cacheable[Links], traces: list[Trace], *, for_any_window: bool
    ) -> dict[Trace, Parsed[Links]]:
        """Return the results that are stored under one kind of key and that serve this request."""
        if not traces:
            return {}
        addressed = {
            self._address(agent.name, trace, for_any_window=for_any_window): trace for trace in traces
        }
        decode = msgspec.msgpack.Decoder(CachedParse[agent.links_type]).decode  # type: ignore[name-defined]
        recalled = {}
        for address, data in self._database.get(addressed).items():
            try:
                cached, trace = decode(data), addressed[address]
            except msgspec.DecodeError:
                continue  # an odd file gave a field another type than it is declared with
            if cached.life is None or self._request.leaves_whole(cached.life):
                recalled[trace] = Parsed(trace, cached.session, cached.notices, cached.links)
        return recalled

    def _keep(self, agent: Cacheable[Links], parts: list[Parsed[Links]]) -> None:
        """Store the results, except those whose file is too new or that cannot be encoded."""
        blobs = {}
        for part in parts:
            if (address := self._address(agent.name, part.trace, for_any_window=bool(part.life))).revision:
                with suppress(UnicodeError, OverflowError):  # a name that is not UTF-8, or a huge number
                    blobs[address] = msgspec.msgpack.encode(
                        CachedParse(part.session, part.notices, part.links, part.life)
                    )
        if blobs:
            self._database.put(blobs)

    def _may_be_kept(self, part: Parsed[Links]) -> bool:
        """Tell whether a result is whole and repeatable, and holds no secret, nor any prompt of an excluded session.

        The ledger masks or leaves out such text. It cannot be masked here instead, as that could change a result.
        """
        if not (part.is_repeatable and part.complete and part.session):
            return False
        if self._request.prompts and self._settings.sources.excludes(part.session):
            return False
        texts: set[str] = set()

        def collect(text: str) -> str:
            texts.add(text)
            return text

        map_text(part.session, key=collect, name=collect, prose=collect, id=str)
        return all(self._masked(text) == text for text in texts)

    @cached_property
    def _masked(self) -> Callable[[str], str]:
        return cache(Masker.from_settings(self._settings).text)


def _revision(path: bytes) -> bytes:
    """Return a value that changes with the file.

    It is empty if the file is gone, or so new that another change could get the same time.
    """
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return b""
    # Unlike the mtime, the ctime cannot be put back, and it tells of changed permissions too.
    changed = status.st_ctime_ns
    tick = _TICK_NS if changed % _SECOND_NS else 2 * _SECOND_NS
    if abs(time.time_ns() - changed) < tick:
        return b""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {changed}".encode()


def _generation(settings: Settings) -> int:
    """Return a number that changes with the code that parses or masks, and the settings of what may be kept."""
    package = os.path.dirname(version.__file__)
    facts: list[object] = [
        package,
        version.__version__,
        sys.version,
        msgspec.__version__,
        settings.redact.patterns,
        settings.digest.notify,
    ]
    facts += (settings.sources.agent(name).exclude_originators for name in catalog.AGENTS)
    for folder in _PARSING_FOLDERS:
        facts += _files_under(os.path.join(package, folder))
    return zlib.crc32(ascii(facts).encode())


def _files_under(root: str) -> Iterator[tuple[str, int, int]]:
    """Yield the name, size and mtime of each source file under the folder, in a fixed order."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            status = os.stat(os.path.join(folder, name))
            yield name, status.st_size, status.st_mtime_ns
