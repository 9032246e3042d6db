"""Changes some rows of the manual file, and leaves every other byte as it is."""

import io
import os
import re
from collections.abc import Mapping, Sequence

from worklog.core import files, paths
from worklog.core.errors import RunError, UsageError, reason
from worklog.job import Job
from worklog.manual import rows, table
from worklog.manual.source import EntryReader, decoded
from worklog.manual.spelling import COLUMNS, csv_line
from worklog.model.activity import ManualEntry
from worklog.settings.schema import home_zone
from worklog.sources.reading.lines import open_regular


class ManualText:
    """The file as it was when this was made. The caller holds the lock until it has written."""

    def __init__(self, job: Job) -> None:
        self._settings, self._zone = job.settings.sources.manual, home_zone(job.settings)
        if not self._settings.enabled:
            raise UsageError("manual entries are off. Remove `enabled = false` under [sources.manual].")
        self.path = self._settings.file
        self._reader = EntryReader(job, self.path)
        try:
            data = self._read()
            self._encoding = _same_in_every_part(self._settings.encoding or files.encoding_of(data), data)
            decoded(data, self._settings.encoding)  # for its error, which names the line
            text = data.decode(self._encoding)
            self._mark = "\ufeff" * text.startswith("\ufeff")
            self._text = (
                text.removeprefix(self._mark) if text.strip("\ufeff \r\n") else ",".join(COLUMNS) + "\n"
            )
            self._header = table.header(self._text)
            self.rows, self._faults = self._reader.entries(self._text)
        except (OSError, ValueError) as error:
            raise UsageError(f"{paths.short(self.path)} could not be read: {reason(error)}.") from None

    def _read(self) -> bytes:
        try:
            with open_regular(self.path) as file:
                return file.readall()
        except FileNotFoundError:
            return b""

    def write(
        self, added: Sequence[ManualEntry], replaced: Mapping[ManualEntry, ManualEntry | None] | None = None
    ) -> dict[ManualEntry, str]:
        """Gives the rows as they were written. An entry that is replaced by None is removed."""
        replaced = replaced or {}
        expected = {*self.rows, *added} - set(replaced) | set(filter(None, replaced.values()))
        # Quotes around every cell settle a name that the reader would otherwise doubt.
        for quote_all in (False, True):
            text, written = self._changed(added, replaced, quote_all)
            data = self._encoded(text)
            try:
                found, faults = self._reader.entries(decoded(data, self._settings.encoding))
            except ValueError:
                found, faults = {}, []
            if set(found) == expected and len(faults) <= len(self._faults):
                self._store(data)
                return written
        raise RunError(self._why_not(set(found), expected))

    def _changed(
        self,
        added: Sequence[ManualEntry],
        replaced: Mapping[ManualEntry, ManualEntry | None],
        quote_all: bool,
    ) -> tuple[str, dict[ManualEntry, str]]:
        lines, header = io.StringIO(self._text, newline="").readlines(), self._header
        ending = found[0] if (found := re.search(r"\r\n?|\n", self._text)) else "\n"
        cells = {entry: rows.cells(entry, self._zone) for entry in (*filter(None, replaced.values()), *added)}
        filled = (column for own in cells.values() for column, text in own.items() if text)
        lacking = [column for column in dict.fromkeys(filled) if column not in header.columns]
        heading = lines[header.line - 1].rstrip("\r\n")
        titles = "".join(header.delimiter + rows.TITLES.get(column, column) for column in lacking)
        lines[header.line - 1] = heading + titles + lines[header.line - 1][len(heading) :]
        written = {}

        def line(entry: ManualEntry, before: table.Row | None = None) -> str:
            """The user's own columns keep what the row had in them."""
            kept = [cell.text for cell in before.cells] if before and before.columns == header.columns else []
            texts = (
                cells[entry][column] if column else "".join(kept[index : index + 1])
                for index, column in enumerate([*header.columns, *lacking])
            )
            written[entry] = csv_line(texts, header.delimiter, quote_all=quote_all)
            return written[entry] + ending

        for old, new in replaced.items():
            row = self.rows[old]
            lines[row.line - 1 : row.last_line] = [
                line(new, row) if new else "",
                *[""] * (row.last_line - row.line),
            ]
        text = "".join(lines)
        if added and not text.endswith(("\r", "\n")):
            text += ending
        return text + "".join(map(line, added)), written

    def _encoded(self, text: str) -> bytes:
        try:
            return (self._mark + text).encode(self._encoding)
        except UnicodeEncodeError as error:
            raise RunError(
                f"{self.path.name} is in {self._encoding}, which has no {error.object[error.start]!a}. "
                "Leave that out, or save the file as UTF-8. Nothing has changed."
            ) from None

    def _why_not(self, found: set[ManualEntry], expected: set[ManualEntry]) -> str:
        misread = sorted(self.rows[entry].line for entry in expected - found if entry in self.rows)
        if misread and found:
            return (
                f"{self.path.name} line {misread[0]} would be misread or overlapped after this change. "
                "Put quotes around its note, or shorten it. Nothing has changed."
            )
        return (
            f"{self.path.name} would not be read back as it was meant. Mend the rows that `worklog sources` warns of, "
            "or save it as UTF-8. Nothing has changed."
        )

    def _store(self, data: bytes) -> None:
        try:
            # A folder that the user named may be on a drive that is not mounted.
            if self._settings.path is None:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.path.exists() and not os.access(self.path, os.W_OK):
                raise PermissionError("it is read-only")
            files.replace_file(self.path, data, keep_mode=True)
        except OSError as error:
            raise RunError(
                f"cannot write {paths.short(self.path)}: {reason(error)}. Nothing has changed."
            ) from None


def _same_in_every_part(encoding: str, data: bytes) -> str:
    """The codec that keeps the file's byte order, and neither drops nor adds its mark."""
    mark = "".encode(encoding)
    candidates = {3: ["utf-8"], 2: ["utf-16-le", "utf-16-be"], 4: ["utf-32-le", "utf-32-be"]}.get(
        len(mark), [encoding]
    )
    return next((name for name in candidates[1:] if data.startswith("\ufeff".encode(name))), candidates[0])
