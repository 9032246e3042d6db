"""Keeps rules of repetition from stalling a run.

The library walks from a rule's start to its first instance after the days asked for, or else to the year 9999. So
each rule is checked before it gets there.
"""

import calendar
import re
from datetime import UTC, date, datetime
from typing import Any

_FREQUENCIES = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_YEARS = range(1900, 2200)
_MOST_STEPS = 200_000  # of the walk, which then takes about a second
_CYCLE_YEARS = 28  # after which dates fall on the same weekdays again
# What the rule of a change of clocks may consist of.
_ZONE_RULE_PART = (
    r"FREQ=YEARLY|INTERVAL=1|BY(?:DAY|MONTHDAY|YEARDAY)=[^;]+|(?:BY[A-Z]+|UNTIL|COUNT|WKST)=\w+|"
)


def require_bounded(rule: Any, start: date, last_year: int) -> None:
    """Raise ValueError if a rule is no meeting's, or would take too long to follow until `last_year`."""
    times_within_hour = len(rule.get("BYMINUTE", [0])) * len(rule.get("BYSECOND", [0]))
    if str(rule["FREQ"][0]).upper() not in _FREQUENCIES or times_within_hour > 1:
        raise ValueError("it repeats more often than meetings do")
    if rule.get("INTERVAL", [1])[0] < 1:
        raise ValueError("its interval is not positive")
    require_plausible(start)
    steps_per_day = len(rule.get("BYHOUR", [0])) * len(rule.get("BYSETPOS", [0]))
    if max(last_year - start.year, _CYCLE_YEARS) * 366 * steps_per_day > _MOST_STEPS:
        raise ValueError("it has too many instances")


def require_plausible(day: date) -> None:
    """Raise ValueError for a day so far away that a walk from or to it would take too long."""
    if day.year not in _YEARS:
        raise ValueError("it lies in another age")


def ever_repeats(rule: Any, start: date) -> bool:
    """Tell whether a rule has an instance after its start. A rule for each 30 February has none.

    The library gives up only at the year 9999, so the rule is tried from a year just before it with the same calendar.
    """
    from dateutil.rrule import rrulestr

    year = next(year for year in range(9999 - _CYCLE_YEARS, 0, -1) if _layout(year) == _layout(start.year))
    endless = rule.copy()
    for name in ("UNTIL", "COUNT"):
        endless.pop(name, None)
    first = datetime(year, start.month, start.day, tzinfo=UTC)
    try:
        return rrulestr(endless.to_ical().decode(), dtstart=first).after(first) is not None
    except ValueError as error:
        if "10000" in str(error):  # the last week of 9999 runs into a year that cannot be
            return False
        raise


def _layout(year: int) -> tuple[bool, int]:
    return calendar.isleap(year), calendar.weekday(year, 1, 1)


def is_plain_zone(definition: str) -> bool:
    """Tell whether the clocks of a VTIMEZONE change by yearly rules alone."""
    rules = re.findall(r"^RRULE[^:\n]*:(.*)", definition.upper(), re.MULTILINE)
    return all(re.fullmatch(_ZONE_RULE_PART, part.strip()) for rule in rules for part in rule.split(";"))
