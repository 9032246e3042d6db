"""`timesheet --gaps`: uncounted time, proposed as rows for the manual file."""

from worklog.core import clock
from worklog.manual.spelling import GAPS_HEADER, csv_line, guarded, is_plain_name, remarks, time_cell
from worklog.results.report import Project
from worklog.results.timesheet import Gaps


def manual_rows(gaps: Gaps) -> str:
    """Return the gaps as CSV, in the zone that the manual file is read in, so that they can be pasted into it."""
    rows = [GAPS_HEADER]
    for gap in gaps.gaps:
        start, end = (clock.moment(at * clock.SECOND, gaps.zone) for at in (gap.start, gap.end))
        texts = map(guarded, (_project_cell(gap.project), gap.project.client, gap.note))
        times = str(start.date()), time_cell(start), time_cell(end)
        rows.append([*times, *texts, *remarks(gap.end - gap.start, gap.agent_seconds)])
    return "".join(csv_line(row) + "\n" for row in rows)


def _project_cell(project: Project) -> str:
    """Return the project's name, or its path where the name would be read as something else."""
    name = project.name
    return name if is_plain_name(name) and project.label == name else project.path or name
