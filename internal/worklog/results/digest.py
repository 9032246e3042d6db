"""The digest: a range's report in brief, and what has changed on the days that were sent before."""

from typing import Literal

from msgspec import Struct

from worklog.results.report import Day, ProjectDay, Report
from worklog.results.standup import StandupDay

Every = Literal["day", "week", "month"]


class Change(Struct, frozen=True):
    """How a day differs from what earlier digests said of it."""

    difference: Day  # only the new work, and the seconds that each project gained; a loss is negative
    total_seconds: int  # of the whole day, as it stands now
    projects: list[ProjectDay] | None  # the whole day's; None if some work that was sent cannot be read now


class Digest(Struct, frozen=True, kw_only=True):
    """What one destination is sent."""

    report: Report
    bullets: list[StandupDay]  # for each of the report's days
    changes: list[Change]
    change_bullets: list[StandupDay]  # for each of the changes
    only_changes: bool  # no new period is due, so the report has no days and its range is that of the changes
