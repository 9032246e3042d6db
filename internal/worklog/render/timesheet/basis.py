"""What produced a timesheet's figures."""

from datetime import datetime

from worklog import clock
from worklog.clock import Seconds
from worklog.render import words
from worklog.results.timesheet import By, Timesheet
from worklog.rules import Terms, TimeRules


def local(at: Seconds, sheet: Timesheet) -> datetime:
    return clock.moment(at * clock.SECOND, sheet.range.tz)


def lengths(rules: TimeRules) -> dict[str, str]:
    return {name: clock.spelled(getattr(rules, name)) for name in ("idle_gap", "max_turn", "padding")}


def day_start(sheet: Timesheet) -> dict[str, str]:
    """Nothing where it is midnight."""
    start = sheet.range.day_start
    return {} if start == clock.MIDNIGHT else {"day_start": f"{start:%H:%M}"}


def _terms(terms: Terms, by: By) -> str:
    rate = "no rate" if terms.rate is None else f"{terms.rate:f} {terms.currency}".rstrip() + " an hour"
    if by == "span" or not terms.round_to:
        return f"{rate}, not rounded"
    direction = "to the nearest" if terms.rounding == "nearest" else f"{terms.rounding} to"
    unit = "ticket" if by == "ticket" else "project"
    return f"{rate}, rounded {direction} {clock.spelled(terms.round_to)} per {unit} and day"


def statement(sheet: Timesheet) -> list[tuple[str, str]]:
    counted = sheet.rules.count_headless
    headless = str(counted).lower() if isinstance(counted, bool) else " ".join(counted)
    time = lengths(sheet.rules) | {"count_headless": headless or "false"}
    if sheet.rules.count_commits:
        time |= {"count_commits": "true", "commit_lead": clock.spelled(sheet.rules.commit_lead)}
    time |= day_start(sheet)
    return [
        ("Period", words.range_name(sheet.range)),
        ("Zone", str(sheet.range.tz)),
        ("Time settings", ", ".join(f"{name} {value}" for name, value in time.items())),
        *((total.client, _terms(total.terms, sheet.by)) for total in sheet.clients if total.client),
        ("Made by", f"worklog {sheet.version}"),
    ]
