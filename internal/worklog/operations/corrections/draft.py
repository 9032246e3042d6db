"""The draft that `worklog edit` opens: rows as CSV text, the rows in such a text, and the file that keeps it."""

import os
import re
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple, Self

from msgspec.structs import replace

from worklog.core import files, paths
from worklog.core.clock import SECOND
from worklog.core.errors import RunError, UsageError, reason
from worklog.manual import table
from worklog.manual.source import EntryReader, decoded
from worklog.manual.spelling import COLUMNS, csv_line
from worklog.manual.writing import HEADINGS, entry_cells
from worklog.manual.zones import is_zone, parse_zone
from worklog.model.activity import ManualEntry
from worklog.operations.corrections.rows import CorrectableRows
from worklog.render import words
from worklog.settings.job import Job
from worklog.settings.schema import home_zone

_GUIDE = (
    "# Change a row, add one, or delete one to remove its time. A new note alone leaves its hours open.",
    "# Rows behind a # do not count. Remove the # to claim one. Write no under billable for unpaid time.",
)
_ZONE_COMMENT = "# Times are in "


def draft_text(rows: CorrectableRows, job: Job) -> str:
    """Render the rows in order of time. Those that cannot be changed, or do not count, are commented out."""
    zone = home_zone(job.settings)
    prefixed = [
        *(("", row) for row in (*rows.entered, *rows.inferred)),
        *(("# On another machine: ", row) for row in rows.on_other_machines),
        *(("# ", row) for row in rows.proposals),
    ]
    prefixed.sort(key=lambda pair: pair[1].start)
    spelled = [(prefix, row, entry_cells(row, zone)) for prefix, row in prefixed]
    columns = [*COLUMNS, "ticket", "billable"]
    if any(cells["enddate"] for _, _, cells in spelled):
        columns.append("enddate")
    lines = [csv_line(HEADINGS.get(column, column) for column in columns), *_GUIDE, f"{_ZONE_COMMENT}{zone}."]
    for prefix, row, cells in spelled:
        if (at_keyboard := rows.proposals.get(row)) is not None:
            length = words.duration((row.end - row.start) // SECOND)
            lines.append(f"# You were at the keyboard for {words.duration(at_keyboard)} of these {length}:")
        line = csv_line(cells[column] for column in columns)
        lines.append(prefix + " ".join(line.splitlines()) if prefix else line)
    return "\n".join(lines) + "\n"


def zone_of_draft(opened: str, job: Job) -> tzinfo:
    """Return the zone that a draft was written in. The machine's may have changed before it is resumed."""
    named = re.search(rf"(?m)^{_ZONE_COMMENT}(\S+)\.$", opened)
    return parse_zone(named[1]) if named and is_zone(named[1]) else home_zone(job.settings)


def parse_draft(text: str, zone: tzinfo, job: Job) -> dict[ManualEntry, int]:
    """Return the draft's rows, which may overlap, each with its line number.

    Raises UsageError with every row that is bad.
    """
    without_comments = re.sub(r'(?m)^[ \t]*"?#[^\r\n]*', "", text)
    reader = EntryReader(job, job.settings.sources.manual.file, name="the draft's", zone=zone)
    try:
        table_rows = list(table.rows(without_comments))
    except ValueError as error:
        raise UsageError(f"the draft's {error}.") from None
    parsed, faults = reader.parse_rows(table_rows)
    messages = [fault.message for fault in faults] + [
        f"the draft's line {row.line} has more cells than the header. Put quotes around text that holds a comma."
        for _, row in parsed
        if len(row.cells) > len(row.columns) and row.columns[-1] != "note"
    ]
    if messages:
        raise UsageError("\n".join(messages))
    return {replace(entry, zone=""): row.line for entry, row in parsed}


class DraftFile(NamedTuple):
    """A draft's file, which stays until its changes are in the manual file."""

    path: Path

    @classmethod
    def create(cls, text: str) -> Self:
        """Write a new draft, and beside it a copy to compare it with."""
        draft = cls(_drafts_folder() / f"draft-{os.urandom(3).hex()}.csv")
        try:
            files.state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
            _drafts_folder().mkdir(mode=0o700, exist_ok=True)
            for path in (draft._original, draft.path):
                files.replace_file(path, text.encode(errors="replace"))
        except OSError as error:
            raise RunError(f"cannot write in {paths.short(_drafts_folder())}: {reason(error)}") from None
        return draft

    @classmethod
    def latest(cls) -> Self:
        """Return the kept draft that was last saved."""
        drafts = [cls(path) for path in _drafts_folder().glob("draft-*.csv") if cls(path)._original.exists()]
        if not drafts:
            raise UsageError("no draft has been kept. Leave out --resume.")
        return max(drafts, key=lambda draft: draft.path.stat().st_mtime_ns)

    @property
    def _original(self) -> Path:
        """The copy of the draft as it was first opened."""
        return self.path.with_suffix(".opened")

    def texts(self) -> tuple[str, str]:
        """Return the draft's text as it was first opened, and as it is now."""
        try:
            return self._original.read_bytes().decode(), decoded(self.path.read_bytes(), None, remedy="")
        except (OSError, ValueError) as error:
            raise UsageError(f"the draft could not be read: {reason(error)}. Save it as UTF-8.") from None

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._original.unlink(missing_ok=True)


def _drafts_folder() -> Path:
    return files.state_dir() / "drafts"
