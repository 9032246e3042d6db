"""What `add` or `edit` has done."""

from datetime import date

from msgspec import Struct

from worklog.core.clock import Seconds
from worklog.core.notices import Notice


class DayTotal(Struct, frozen=True):
    """A day's time before and after a correction."""

    day: date
    before: Seconds
    after: Seconds


class Corrected(Struct, frozen=True, kw_only=True):
    """The rows that a correction wrote, and what they did to each day."""

    rows: list[str]  # as they stand in the manual file
    days: list[DayTotal]
    notices: list[Notice]
