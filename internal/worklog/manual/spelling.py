"""How worklog spells the cells of a manual row, so that they are read back as they were meant."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime

from worklog.core import clock, paths

COLUMNS = ["date", "start", "end", "project", "client", "note"]
GAPS_HEADER = [*COLUMNS, "duration", "agent"]
DASHES = ("-", "–", "—", "−")  # spreadsheets turn a lone hyphen into one of the others


def csv_line(cells: Iterable[str], delimiter: str = ",", *, quote_all: bool = False) -> str:
    """Without its line end."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerow(
        cells
    )
    return text.getvalue().removesuffix("\r\n")


def time_cell(moment: datetime) -> str:
    """With its offset if the clocks show that time twice."""
    text = moment.isoformat(timespec="seconds" if moment.second else "minutes")[len("YYYY-MM-DDT") :]
    is_repeated = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    return text if is_repeated else text[: -len("+00:00")]


def is_plain_name(project: str) -> bool:
    """Whether the cell would be read as this very name."""
    return project == project.strip() and project not in DASHES and not paths.is_path(project)


def remarks(length: clock.Seconds, agent_ran: clock.Seconds) -> tuple[str, str]:
    """Of a proposal. The reader knows these two cells by their shape, and drops them."""
    return clock.spelled(length), f"agent ran {clock.spelled(agent_ran)}"


def guarded(text: str) -> str:
    """With the apostrophe that keeps a spreadsheet from running the text as a formula."""
    return "'" + text if re.match(r"'*[=+@-]", text) else text


def unguarded(text: str) -> str:
    return re.sub(r"^'(?='*[=+@-])", "", text)
