"""The two generations of SQLite store. Only tables of sessions, messages and parts are ever read."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from worklog.core import clock
from worklog.core.notices import Notice, notice
from worklog.sources.agents.opencode.records import Header, Stored, Table
from worklog.sources.reading.database import columns
from worklog.sources.reading.documents import parse_document
from worklog.sources.reading.records import table, tables, text

if TYPE_CHECKING:
    from sqlite3 import Connection

_FIELDS = "id directory title version parent_id fork_session_id time_created time_updated time_archived permission revert"
_MESSAGE_TABLES = {"session": "message", "session_v2": "session_message"}


class Tables:
    def __init__(self, connection: "Connection", name: str) -> None:
        self._connection, self._name = connection, name
        self._has_parts = bool(columns(connection, "session_part"))
        self.headers: dict[str, Header] = {}
        self.newest: set[str] = set()  # the ids that are in the v2 tables, which replace their v1 rows
        generations = [table for table in _MESSAGE_TABLES if columns(connection, table)]
        if not generations and connection.execute("select 1 from sqlite_master").fetchone():
            raise OSError("it has no table of sessions")
        for generation in generations:
            self._list(generation)

    def _list(self, generation: str) -> None:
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
                (*row, times[0], max(times), bool(archived), _column(rules), _column(revert))
            )
            if generation == "session_v2":
                self.newest.add(session)

    def messages(self, session: str, start: int, end: int, notices: list[Notice]) -> Iterator[Stored]:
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

        is_v2 = session in self.newest
        source, role, order = (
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
                f"select {role}, cast(data as blob) from {source} where id = ?", (message,)
            ).fetchone()
            if row is None or not (data := document(row[1])):
                continue
            created = clock.from_epoch(table(data.get("time")).get("created")) or created
            if created is not None and created >= end:
                continue
            if not is_v2:
                yield Stored(text(message), data.get("role"), created, data, parts("part", "id", message))
                continue
            content = tables(data.get("content"))
            if self._has_parts and row[0] == "assistant":
                content += [part for part in parts("session_part", "ordinal", message) if part not in content]
            yield Stored(text(message), row[0], created, data, content)
        if damaged:
            problem = (
                f"{self._name}: skipped {damaged} damaged {'row' if damaged == 1 else 'rows'} of {session}"
            )
            notices.append(notice("opencode", "line_skipped", problem))


def _column(value: object) -> object:
    try:
        return parse_document(f'{{"value":{value}}}').get("value") if isinstance(value, str) else None
    except OSError:
        return None
