"""From an entry to the cells of its row."""

from datetime import timedelta, tzinfo

from worklog.core import clock, paths
from worklog.manual.spelling import guarded, time_cell
from worklog.model.activity import ManualEntry

TITLES = {"enddate": "end date"}  # of the columns whose heading is not their name
_SURELY_ONE_NIGHT = 11 * clock.HOUR  # a longer row that runs past midnight may be taken for a slip


def cells(entry: ManualEntry, zone: tzinfo) -> dict[str, str]:
    """By column, with all that an entry can have."""
    start, end = clock.moment(entry.start, zone), clock.moment(entry.end, zone)
    ends_the_day = end.time() == clock.MIDNIGHT and end.date() == start.date() + timedelta(days=1)
    runs_on = end.date() > start.date() and not ends_the_day
    project = paths.short(entry.project) if paths.is_path(entry.project) else guarded(entry.project)
    return {
        "date": str(start.date()),
        "start": time_cell(start),
        "end": "24:00" if ends_the_day else time_cell(end),
        "project": "-" if entry.removes else project,
        "client": guarded(entry.client),
        "note": guarded(entry.note),
        "ticket": guarded(entry.ticket),
        "billable": {None: "", True: "yes", False: "no"}[entry.billable],
        "enddate": str(end.date()) if runs_on and entry.end - entry.start > _SURELY_ONE_NIGHT else "",
    }


def times(entry: ManualEntry, zone: tzinfo) -> str:
    """A message names an entry by these alone, as its project may be hidden."""
    return "{date} {start}–{end}".format_map(cells(entry, zone))
