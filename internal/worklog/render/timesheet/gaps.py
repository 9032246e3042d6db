"""Proposals as rows for the manual file."""

from datetime import datetime

from worklog import clock
from worklog.render.timesheet.delimited import csv_text
from worklog.results.timesheet import Gaps


def manual_rows(gaps: Gaps) -> str:
    """In the zone that the manual file is read in, so that they can be pasted into it."""
    rows = []
    for gap in gaps.gaps:
        start, end = (clock.moment(at * clock.SECOND, gaps.zone) for at in (gap.start, gap.end))
        project = gap.project
        name = project.name if project.label == project.name else project.path
        note = "Agent was running" if gap.agent_was_running else "No agent was running"
        rows.append(
            (
                start.date(),
                _time_cell(start),
                _time_cell(end),
                name,
                project.client,
                note if gap.commit is None else gap.commit,
            )
        )
    return csv_text("date,start,end,project,client,note", rows, "'").replace("\r\n", "\n")


def _time_cell(moment: datetime) -> str:
    """With its offset if the clocks show that time twice."""
    text = moment.isoformat(timespec="seconds" if moment.second else "minutes")[len("YYYY-MM-DDT") :]
    is_repeated = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    return text if is_repeated else text[: -len("+00:00")]
