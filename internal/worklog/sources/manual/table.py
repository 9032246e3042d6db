"""Finds the header and the rows in a CSV file of any common layout. Doubt raises ValueError."""

import csv
import io
import re
from collections.abc import Iterator
from difflib import get_close_matches

REQUIRED = ("date", "start", "end", "project")

_SPELLINGS = {
    "date": ("startdate",),
    "start": ("starttime", "from"),
    "end": ("endtime", "to"),
    "project": ("projectname",),
    "client": ("customer", "clientname"),
    "note": ("notes", "description", "comment"),
    "enddate": (),
}
_COLUMNS = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}
_HEADER_WITHIN = 50
_TWO_TIMES = r"\d:\d\d[^\n]{0,12}[,;\t|] ?\d{1,2}:\d\d"

Row = dict[str, str]


def rows(text: str) -> Iterator[tuple[int, Row]]:
    """Each filled row below the header, with the number of its first line."""
    if not text.strip():
        return
    lines = io.StringIO(text, newline="").readlines()
    skipped, delimiter, columns = _header(lines)
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if any(re.search(_TWO_TIMES, cell.partition("\n")[2]) for cell in cells):
                raise csv.Error("its quoted text runs over what looks like another row")
            row = {name: cell.strip() for name, cell in zip(columns, cells, strict=False) if name}
            surplus = [cell.strip() for cell in cells[len(columns) :] if cell.strip()]
            if surplus and columns[-1] == "note":
                row["note"] = f"{delimiter} ".join([row["note"], *surplus])
            elif surplus:
                row["surplus"] = surplus[0]
            is_comment = (
                bool(cells) and cells[0].startswith("#") and not re.search(r"\d:\d\d", "".join(cells))
            )
            is_header_again = all(_column(row.get(name, "")) == name for name in REQUIRED)
            if any(row.values()) and not is_comment and not is_header_again:
                yield line, row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {line}: {error}. Close the quotes, and double any quote inside them"
        ) from None


def _letters(cell: str) -> str:
    return re.sub(r"[^a-z]", "", cell.lower())


def _column(cell: str) -> str:
    return _COLUMNS.get(_letters(cell), "")


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        if re.search(_TWO_TIMES, line):
            raise ValueError(
                f"line {number} is an entry above the header. Start with: date,start,end,project"
            )
        for delimiter in ",;\t|":
            try:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != "\t"), [])
            except csv.Error:
                continue
            if {_column(cell) for cell in cells}.issuperset(REQUIRED):
                return number, delimiter, _columns(cells, number)
    raise ValueError(
        "line 1 is no header, nor does one follow. Save it as CSV with the columns date, start, end, project"
    )


def _columns(cells: list[str], line: int) -> list[str]:
    written = [_letters(cell) for cell in cells]
    # Where a column has its own name, a look-alike beside it is something else.
    columns = [
        "" if _column(word) in written and _column(word) != word else _column(word) for word in written
    ]
    if twice := [name for name in columns if name and columns.count(name) > 1]:
        raise ValueError(f"line {line} has two columns for '{twice[0]}'. Rename one")
    if "client" not in columns and (close := get_close_matches("client", written, cutoff=0.8)):
        raise ValueError(f"line {line} has a column '{close[0]}'. Call it client, or something less like it")
    return columns
