"""Recognises what earlier releases have left in people's manual files.

Release 1.0's `timesheet --gaps` printed its remark on a pause as the row's note, so it stands in every row
that was pasted then. It is meant for the user, and must never reach a bill.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from worklog.manual.spelling import COLUMNS
from worklog.model.activity import ManualEntry

_REMARKS_OF_1_0 = ("agent was running", "no agent was running")


def is_old_remark(text: str) -> bool:
    """Tell whether a note is only the remark that release 1.0 printed."""
    return text.lower() in _REMARKS_OF_1_0


def without_old_remark(entry: ManualEntry) -> ManualEntry:
    """Clear the note of an entry that the ledger saved with such a remark."""
    return replace(entry, note="") if is_old_remark(entry.note) else entry


def is_old_gaps_row(texts: Sequence[str]) -> bool:
    """Tell whether these cells are a row as release 1.0's `--gaps` printed it."""
    return len(texts) == len(COLUMNS) and is_old_remark(texts[-1])
