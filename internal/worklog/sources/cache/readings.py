"""Keeps what agents' files gave, and cuts that to each request's window.

A trace is a session's file, and the window is the stretch of time that a request asks for.
"""

import os
from collections import Counter
from contextlib import suppress
from typing import Generic

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from worklog.core.stretches import Stretch
from worklog.model.session import Session
from worklog.model.session_fields import span_of, within, without_prompt_text
from worklog.sources.agents.abilities import Cacheable
from worklog.sources.agents.agent import Agent, Links, Parsed, Trace
from worklog.sources.agents.batches import read_all
from worklog.sources.cache.database import Row
from worklog.sources.cache.gaps import Gaps, with_secrets, without_secrets
from worklog.sources.cache.revisions import is_settled
from worklog.sources.cache.store import WINDOWS_KEPT, Cache
from worklog.sources.reading.marks import divides_a_quarter
from worklog.sources.reading.request import Request

LARGEST_FILE = 16 << 20  # bytes; a file that is still growing is read whole at every run, up to this size
_ROWS_AT_ONCE = 150  # so that a long range does not hold all rows beside what they decode to


class CachedParse(Struct, Generic[Links], array_like=True):
    """One reading of a file."""

    session: Session
    gaps: Gaps
    span: Stretch  # of the session's records, which tells whether it must be cut
    links: Links
    was_archived: bool


# A row's data: encoded readings, by the window that each serves. None stands for any window.
Readings = dict[Stretch | None, Raw]
decode_readings = msgspec.msgpack.Decoder(Readings).decode


class ParseCache:
    """Reads agents' traces for one request, and spares those whose results it has stored.

    A file of up to `LARGEST_FILE` is read whole and then cut to the window, also while the cache is off, so a stored
    result differs from a fresh one only in its age. Of a larger file, a result serves only its own window.
    """

    def __init__(self, cache: Cache, request: Request) -> None:
        self._cache, self._job = cache, cache.job
        self._plain_request, self._request = request, replace(request, whole_up_to=LARGEST_FILE)
        self._window, self._cuts = (request.start, request.end), request.widened().cuts_off_grid()

    def read(self, agent: Agent[Links], traces: list[Trace]) -> list[Parsed[Links]]:
        """Return each trace's result for the request, in order."""
        # A search keeps whole prompts, which the cache must not.
        if not isinstance(agent, Cacheable) or (self._request.prompts and self._request.query):
            return read_all(agent, traces, self._plain_request, self._job)
        recalled: dict[Trace, Parsed[Links]] = {}
        rows: dict[Trace, Row] = {}  # that did not serve
        for first in range(0, len(traces), _ROWS_AT_ONCE):
            some_rows = self._current_rows(traces[first : first + _ROWS_AT_ONCE])
            recalled |= self._recall(agent, some_rows)
            rows |= {trace: row for trace, row in some_rows.items() if trace not in recalled}
        results = recalled | self._read_and_keep(
            agent, [trace for trace in traces if trace not in recalled], rows
        )
        # Of a file that is far from the window, a fresh reading has only the first lines. The difference shows only
        # where another file has a part of the same session, and the two are joined.
        files_of = Counter(part.session.id for part in results.values() if part.session)
        idle_parts = [
            trace
            for trace, part in recalled.items()
            if part.session and files_of[part.session.id] > 1 and not part.session.times()
        ]
        for part in read_all(agent, idle_parts, self._request, self._job):
            results[part.trace] = self._cut(agent, part)
        return [results[trace] for trace in traces]

    def _current_rows(self, traces: list[Trace]) -> dict[Trace, Row]:
        """Return the rows of those traces that have not changed since they were stored."""
        by_path = {os.fsencode(trace.path): trace for trace in traces}
        rows = self._cache.database.get("sessions", list(by_path))
        return {by_path[row.path]: row for row in rows if row.revision == self._cache.revision_of(row.path)}

    def _recall(self, agent: Cacheable[Links], rows: dict[Trace, Row]) -> dict[Trace, Parsed[Links]]:
        """Return the stored results that serve this request, cut to its window."""
        if not rows:
            return {}
        decode = msgspec.msgpack.Decoder(CachedParse[agent.links_type]).decode  # type: ignore[name-defined]
        recalled = {}
        for trace, row in rows.items():
            if self._request.prompts and not row.has_prompts:
                continue
            try:
                readings = decode_readings(row.data)
                cached = decode(readings[None if None in readings else self._window])
                session = with_secrets(cached.session, cached.gaps, row)
            except (KeyError, OSError, ValueError):
                continue  # it has other windows, or an odd file gave a field another type than it is declared with
            is_same_trace = (session.source, cached.was_archived) == (agent.name, trace.archived)
            if is_same_trace and not divides_a_quarter(self._cuts, session.marks):
                if row.has_prompts and not self._request.prompts:
                    session = without_prompt_text(session)
                recalled[trace] = self._cut(agent, Parsed(trace, session, [], cached.links), cached.span)
        return recalled

    def _read_and_keep(
        self, agent: Cacheable[Links], traces: list[Trace], rows: dict[Trace, Row]
    ) -> dict[Trace, Parsed[Links]]:
        """Read the traces, add what may be kept to their `rows`, and return the results cut to the window."""
        database = self._cache.database
        # A revision is taken first, so that a change during the reading cannot pass for a part of it.
        storable = {
            trace
            for trace in traces
            if database.is_writable and is_settled(self._cache.revision_of(os.fsencode(trace.path)))
        }
        parts = read_all(agent, traces, self._request, self._job)
        new_rows = (self._row(part, rows.get(part.trace)) for part in parts if part.trace in storable)
        database.put(list(filter(None, new_rows)))
        return {part.trace: self._cut(agent, part) for part in parts}

    def _cut(
        self, agent: Cacheable[Links], part: Parsed[Links], span: Stretch | None = None
    ) -> Parsed[Links]:
        """Cut a result to the window. Pass its session's `span` if that is known."""
        session, (start, end) = part.session, self._window
        if session:
            first, last = span or span_of(session)
            session = session if start <= first and last < end else within(session, start, end)
        return replace(part, session=session, links=agent.links_within(part.links, start, end))

    def _row(self, part: Parsed[Links], earlier: Row | None) -> Row | None:
        """Return what to store of a fresh result, or None if it would not serve other requests or must not be kept."""
        session, path = part.session, os.fsencode(part.trace.path)
        if not (session and part.is_repeatable) or divides_a_quarter(self._cuts, session.marks):
            return None
        if not (part.serves_any_window or (part.trace.size > LARGEST_FILE and session.marks)):
            return None
        # Without a directory nobody can tell whether it is excluded, yet its path or title may name the project.
        if not session.cwd or self._cache.excluded.touches(session):
            return None
        has_prompts = (
            self._request.prompts
            and self._job.stores_prompts
            and not self._job.settings.sources.excludes(session)
        )
        if self._request.prompts and not has_prompts:
            session = without_prompt_text(session)
        if not (storable := without_secrets(session, path, self._cache.masked)):
            return None
        with suppress(ValueError, OverflowError):  # a name that is not UTF-8, or a huge number
            reading = Raw(
                msgspec.msgpack.encode(
                    CachedParse(*storable, span_of(session), part.links, part.trace.archived)
                )
            )
            others = decode_readings(earlier.data) if earlier and earlier.has_prompts == has_prompts else {}
            readings = {None: reading} if part.serves_any_window else others | {self._window: reading}
            data = msgspec.msgpack.encode(dict(list(readings.items())[-WINDOWS_KEPT:]))
            return Row(path, "sessions", self._cache.revision_of(path), has_prompts, data)
        return None
