"""What produced a timesheet's figures."""

from datetime import datetime

from worklog.core import clock
from worklog.core.clock import Seconds
from worklog.model.rules import Terms, TimeRules
from worklog.render import outline, words
from worklog.results.timesheet import By, ClientTotal, Timesheet


def local(at: Seconds, sheet: Timesheet) -> datetime:
    return clock.moment(at * clock.SECOND, sheet.range.tz)


def lengths(rules: TimeRules) -> dict[str, str]:
    return {name: clock.spelled(getattr(rules, name)) for name in ("idle_gap", "max_turn", "padding")}


def day_start(sheet: Timesheet) -> dict[str, str]:
    """Nothing where it is midnight."""
    start = sheet.range.day_start
    return {} if start == clock.MIDNIGHT else {"day_start": f"{start:%H:%M}"}


def _terms(total: ClientTotal, by: By) -> str:
    terms, rates = total.terms, " and ".join(f"{rate:f}" for rate in total.rates)
    rate = f"{rates} {terms.currency}".rstrip() + " an hour" if rates else "no rate"
    return f"{rate}, {rounding(terms, by) or 'not rounded'}"


def rounding(terms: Terms, by: By) -> str:
    if by == "span" or not terms.round_to:
        return ""
    direction = "to the nearest" if terms.rounding == "nearest" else f"{terms.rounding} to"
    unit = "ticket" if by == "ticket" else "project"
    return f"rounded {direction} {clock.spelled(terms.round_to)} per {unit} and day"


def facts(sheet: Timesheet) -> list[tuple[str, str]]:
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
        *((total.client, _terms(total, sheet.by)) for total in sheet.clients if total.client),
        *(("Cap", outline.cap_used(cap)) for cap in sheet.caps),
        *(("Closed", f"{bill.client}, {bill.first} to {bill.last}, as {bill.ref}") for bill in sheet.bills),
        ("Made by", f"worklog {sheet.version}"),
    ]
