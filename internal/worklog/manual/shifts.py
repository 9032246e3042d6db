"""Judges whether a separator without quotes has moved text into the wrong column.

A comma in prose has a space after it, and one between cells mostly has none. Where that
does not settle it, names that are known from elsewhere do.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from worklog.manual.table import Cell, Row
from worklog.settings.schema import Settings, client_names

_NAME_COLUMNS = ("project", "client")
_TIME_COLUMNS = ("date", "start", "end")


class KnownNames(NamedTuple):
    """The projects and clients that are known to exist, as `_key` spells them."""

    configured_clients: set[str]
    by_column: dict[str, set[str]]  # from the settings, and from the rows that are beyond doubt


def known_names(rows: Iterable[Row], settings: Settings) -> KnownNames:
    """Collect the projects and clients of the settings, and of the rows that are beyond doubt."""
    configured = {
        "client": set(map(_key, client_names(settings))),
        "project": {_key(rule.name) for rule in settings.projects if rule.name},
    }
    plain_rows = [row for row in rows if len(row.cells) <= len(row.columns) and not _has_prose_comma(row)]
    written = {
        column: {_key(row.get(column)) for row in plain_rows if row.get(column)} for column in _NAME_COLUMNS
    }
    by_column = {column: configured[column] | written[column] for column in _NAME_COLUMNS}
    return KnownNames(configured["client"], by_column)


def require_in_place(row: Row, known: KnownNames) -> None:
    """Raise ValueError for a row whose project or client may not be the one that was meant."""
    if _holds_another_row(row):
        raise ValueError("it runs into another row. Start that one on a line of its own")
    if row.surplus and (row.columns[-1] != "note" or _may_have_shifted(row, known)):
        raise ValueError(
            "it has more cells than the header, so its columns are ambiguous. "
            "Put quotes around text that holds the separator"
        )
    if not row.surplus and row.delimiter == "," and _may_have_shifted(row, known):
        raise ValueError(
            "a comma in it is ambiguous, as it may be part of a name. "
            "Put quotes around the project and the client"
        )


def _may_have_shifted(row: Row, known: KnownNames) -> bool:
    """Tell whether a separator inside a project or client may have been taken for the end of its cell."""
    name_indexes = _names_after_times(row)
    if not name_indexes or row.get("project") == "-":
        return False
    if any(_splits_a_name(row, index, known) for index in name_indexes):
        return True
    last = name_indexes[-1]
    name, next_cell = _cell(row, last), _cell(row, last + 1)
    is_known = _key(name.text) in known.by_column[row.columns[last]]
    client_follows = not next_cell.spaced and _key(next_cell.text) in known.configured_clients
    is_stranger = bool(name.text) and _key(name.text) not in known.configured_clients
    if row.columns[last] == "client" and is_stranger and client_follows and not name.quoted:
        return True
    if _has_prose_comma(row):
        # In `Acme, Inc.,On site` the comma without a space is the one that ends the name.
        ends_later = any(not cell.spaced for cell in row.surplus)
        return not (is_known or name.quoted) or client_follows or ends_later
    if not row.surplus or (_is_tight(row) and all(cell.spaced for cell in row.surplus)):
        return False
    return client_follows or not (is_known or name.quoted or not name.text)


def _names_after_times(row: Row) -> list[int]:
    """Return the indexes of the project and client columns that come after the last date or time.

    Only these can shift unnoticed, as a shift before a time would make that time unreadable.
    """
    return [
        index
        for index in range(_index_after_times(row), len(row.columns))
        if row.columns[index] in _NAME_COLUMNS
    ]


def _index_after_times(row: Row) -> int:
    return max(map(row.columns.index, _TIME_COLUMNS)) + 1


def _has_prose_comma(row: Row) -> bool:
    """Tell whether a separator in or after a name has a space after it, though the row's others have none."""
    name_indexes = _names_after_times(row)
    if not name_indexes or not _is_tight(row):
        return False
    up_to_the_names = range(_index_after_times(row), name_indexes[-1] + 1)
    continuations = [_cell(row, index + 1) for index in up_to_the_names if _may_join(row, index)]
    return any(cell.spaced and not cell.padded for cell in continuations)


def _is_tight(row: Row) -> bool:
    """Tell whether the writer puts no space after a separator, judging by the date and the times."""
    return not any(
        cell.spaced for column, cell in zip(row.columns, row.cells, strict=False) if column in _TIME_COLUMNS
    )


def _splits_a_name(row: Row, index: int, known: KnownNames) -> bool:
    """Tell whether the cell and those after it spell a known name that holds the separator."""
    text = _cell(row, index).text
    for previous in range(index, len(row.cells) - 1):
        if not _may_join(row, previous):
            break
        text += row.delimiter + row.cells[previous + 1].text
        if _key(text) in known.by_column[row.columns[index]]:
            return True
    return False


def _may_join(row: Row, index: int) -> bool:
    """Tell whether this cell and the next could be two parts of one text."""
    return all(cell.text and not cell.quoted for cell in (_cell(row, index), _cell(row, index + 1)))


def _holds_another_row(row: Row) -> bool:
    """Tell whether the surplus cells hold the times of a second row, or a header.

    That happens when rows are appended to a file that does not end with a line break.
    """
    surplus = "\n".join(cell.text for cell in row.surplus if not cell.spaced)
    return bool(re.search(r"(?m)^(?:\d\d:\d\d\S*\n\d\d:\d\d\S*|start\nend)\n", surplus))


def _cell(row: Row, index: int) -> Cell:
    """Return the cell at that index, or an empty one past the row's end."""
    return row.cells[index] if index < len(row.cells) else Cell("")


def _key(name: str) -> str:
    """Spell a name for comparison, without case or spaces."""
    return "".join(name.casefold().split())
