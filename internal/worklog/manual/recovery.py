"""Keeps a lost manual file from being begun anew, and rebuilds its rows from the ledger.

While the file is gone or empty, the rows that the ledger saved count in its place. A new file would end that.
"""

from datetime import tzinfo

from msgspec.structs import replace

from worklog.core import clock, files, paths
from worklog.core.errors import RunError, reason
from worklog.history.machines import Machines
from worklog.history.saved_history import SavedHistory
from worklog.manual.old_formats import without_old_remark
from worklog.manual.spelling import COLUMNS, csv_line
from worklog.manual.writing import HEADINGS, ManualText, entry_cells
from worklog.manual.zones import zone_cell
from worklog.model.activity import ManualEntry
from worklog.settings.schema import Settings, home_zone
from worklog.sources.source import Window

_RECOVERED = "recovered-hours.csv"


def require_not_lost(manual: ManualText, settings: Settings) -> None:
    """Raise RunError if the ledger's rows stand in for the file, having written them to a file that can replace it.

    The user moves that file into place, as the real one may only be on a drive that is not mounted.
    """
    if not manual.is_blank:
        return
    machines = Machines(settings)
    profile = machines.profiles.get(machines.ledger.machine)
    copy = profile.manual if profile else None
    if not (copy and copy.rows and machines.unsealer(copy.path) == paths.portable(str(manual.path))):
        return
    entries, recovered = _saved_entries(set(copy.rows), machines, settings), files.state_dir() / _RECOVERED
    text = _file_text(entries, home_zone(settings))
    data = text.encode(settings.sources.manual.encoding or "utf-8", errors="replace")
    try:
        files.make_private_folder(recovered.parent)
        files.replace_file(recovered, data)
    except OSError as error:
        raise RunError(
            f"cannot write {paths.short(recovered)}: {reason(error)}. Nothing has changed."
        ) from None
    raise RunError(
        f"{paths.short(manual.path)} is gone or empty, so nothing has changed. Restore it from a backup, or move "
        f"{paths.short(recovered)} there, which has the {len(entries)} of its {len(copy.rows)} rows that the ledger "
        "holds. To give those rows up, create it with only the line date,start,end,project."
    )


def _saved_entries(rows: set[str], machines: Machines, settings: Settings) -> list[ManualEntry]:
    """Return the entries that this machine saved of the rows with these fingerprints, in order of time."""
    history = SavedHistory(settings, machines, Window(0, clock.LATEST))
    saved = history.entries(with_nearby=False).get(machines.ledger.machine, [])
    # A row is saved in each day that it touches.
    by_row = {entry.row: without_old_remark(entry) for entry in saved if entry.row in rows}
    return sorted(by_row.values(), key=lambda entry: entry.start)


def _file_text(entries: list[ManualEntry], zone: tzinfo) -> str:
    rows = [entry_cells(replace(entry, zone=zone_cell(zone, entry.start)), zone) for entry in entries]
    optional = ["ticket", "billable", "enddate", "wordsonly", "timesin"]
    columns = [*COLUMNS, *(column for column in optional if any(row[column] for row in rows))]
    header = [HEADINGS.get(column, column) for column in columns]
    return "".join(
        f"{csv_line(cells)}\n" for cells in (header, *(map(row.__getitem__, columns) for row in rows))
    )
