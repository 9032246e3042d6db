"""Proposals as rows for the manual file."""

import re
from datetime import datetime

from worklog import clock, paths
from worklog.render.timesheet.delimited import csv_text
from worklog.results.report import Project
from worklog.results.timesheet import Gaps

_HEADER = "date,start,end,project,client,note,duration,agent"


def manual_rows(gaps: Gaps) -> str:
    """In the zone that the manual file is read in, so that they can be pasted into it."""
    rows = []
    for gap in gaps.gaps:
        start, end = (clock.moment(at * clock.SECOND, gaps.zone) for at in (gap.start, gap.end))
        texts = (_project_cell(gap.project), gap.project.client, gap.commit or "")
        # The manual file's reader knows these two cells by their shape, and drops them.
        remarks = (clock.spelled(gap.end - gap.start), f"agent ran {clock.spelled(gap.agent_seconds)}")
        rows.append(
            (start.date(), _time_cell(start), _time_cell(end), *map(_own_apostrophe, texts), *remarks)
        )
    return csv_text(_HEADER, rows, "'").replace("\r\n", "\n")


def _project_cell(project: Project) -> str:
    """Its path where the name would be read as something else."""
    name = project.name
    is_plain = name == name.strip() and name not in ("-", "–", "—", "−") and not paths.is_path(name)
    return name if is_plain and project.label == name else project.path or name


def _own_apostrophe(text: str) -> str:
    """Keeps an apostrophe that the reader would take for the guard before a formula."""
    return "'" + text if re.match(r"'+[=+@-]", text) else text


def _time_cell(moment: datetime) -> str:
    """With its offset if the clocks show that time twice."""
    text = moment.isoformat(timespec="seconds" if moment.second else "minutes")[len("YYYY-MM-DDT") :]
    is_repeated = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    return text if is_repeated else text[: -len("+00:00")]
