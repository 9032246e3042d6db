"""Reads the two generations of SQLite store. Only tables of sessions, messages and parts are ever read."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from worklog.core import clock
from worklog.core.notices import Notice, notice
from worklog.sources.agents.opencode.records import Header, StoredMessage, Table
from worklog.sources.reading.database import columns
from worklog.sources.reading.documents import parse_document
from worklog.sources.reading.records import table, tables, text

if TYPE_CHECKING:
    from sqlite3 import Connection

_FIELDS = "id directory title version parent_id fork_session_id time_created time_updated time_archived permission revert"
_MESSAGE_TABLES = {"session": "message", "session_v2": "session_message"}


class Tables:
    """One open database. It holds every session's header, and reads messages for one session at a time."""

    def __init__(self, connection: "Connection", name: str) -> None:
        self._connection, self._name = connection, name
        self._has_parts = bool(columns(connection, "session_part"))
        self.headers: dict[str, Header] = {}
        self.in_v2: set[str] = set()  # the ids that are in the v2 tables, which replace their v1 rows
        generations = [generation for generation in _MESSAGE_TABLES if columns(connection, generation)]
        if not generations and connection.execute("select 1 from sqlite_master").fetchone():
            raise OSError("it has no table of sessions")
        for generation in generations:
            self._read_headers(generation)

    def _read_headers(self, generation: str) -> None:
        """Add the headers in one generation's table of sessions. A column that it lacks counts as null."""
        present = columns(self._connection, generation)
        fields = ", ".join(field if field in present else "null" for field in _FIELDS.split())
        latest = f"(select max(time_created) from {_MESSAGE_TABLES[generation]} where session_id = s.id)"
        for *row, created, updated, archived, rules, revert, last in self._connection.execute(
            f"select {fields}, {latest} from {generation} s"
        ):
            if not (session := text(row[0])):
                continue
            times = [clock.from_epoch(value) or 0 for value in (created, updated, last)]
            self.headers[session] = Header._make(
                (*row, times[0], max(times), bool(archived), _decode_column(rules), _decode_column(revert))
            )
            if generation == "session_v2":
                self.in_v2.add(session)

    def messages(self, session: str, start: int, end: int, notices: list[Notice]) -> Iterator[StoredMessage]:
        """Yield the session's messages between these times, and undated ones, in order.

        If any rows are damaged, add a notice to `notices` at the end.
        """
        damaged = 0

        def document(data: object) -> Table:
            nonlocal damaged
            try:
                return parse_document(data)
            except OSError:
                damaged += 1
                return {}

        def parts(source: str, order: str, message: object) -> list[Table]:
            query = f"select cast(data as blob) from {source} where message_id = ? order by {order}"
            return [document(data) for (data,) in self._connection.execute(query, (message,))]

        is_v2 = session in self.in_v2
        source, role_column, order = (
            ("session_message", "type", "seq") if is_v2 else ("message", "null", "time_created, id")
        )
        # Ids first: sorting whole rows would hold all of a long session's data at once.
        query = f"select id, time_created from {source} where session_id = ? order by {order}"
        for message, column_time in self._connection.execute(query, (session,)).fetchall():
            created = clock.from_epoch(column_time)
            # A fork's rows are new, though their messages are old, so a late row may yet be wanted.
            if created is not None and created < start:
                continue
            row = self._connection.execute(
                f"select {role_column}, cast(data as blob) from {source} where id = ?", (message,)
            ).fetchone()
            if row is None or not (data := document(row[1])):
                continue
            created = clock.from_epoch(table(data.get("time")).get("created")) or created
            if created is not None and created >= end:
                continue
            if is_v2:
                role, content = row[0], tables(data.get("content"))
                if self._has_parts and role == "assistant":
                    content += [
                        part for part in parts("session_part", "ordinal", message) if part not in content
                    ]
            else:
                role, content = data.get("role"), parts("part", "id", message)
            yield StoredMessage(id=text(message), role=role, created=created, data=data, parts=content)
        if damaged:
            problem = (
                f"{self._name}: skipped {damaged} damaged {'row' if damaged == 1 else 'rows'} of {session}"
            )
            notices.append(notice("opencode", "line_skipped", problem))


def _decode_column(value: object) -> object:
    """Return the JSON value in a text column, or None if it holds none."""
    try:
        return parse_document(f'{{"value":{value}}}').get("value") if isinstance(value, str) else None
    except OSError:
        return None
