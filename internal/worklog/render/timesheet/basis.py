"""The basis of a timesheet's figures, in words: its zone, time settings, rates and rounding."""

from datetime import datetime

from worklog.core import clock
from worklog.core.clock import Seconds
from worklog.model.rules import Terms, TimeRules
from worklog.render import outline, words
from worklog.results.timesheet import By, ClientTotal, Timesheet


def local_time(at: Seconds, sheet: Timesheet) -> datetime:
    """Return the instant in the timesheet's zone."""
    return clock.moment(at * clock.SECOND, sheet.range.tz)


def length_settings(rules: TimeRules) -> dict[str, str]:
    """Return the time settings that are lengths, spelled as in the settings file."""
    return {name: clock.duration_text(getattr(rules, name)) for name in ("idle_gap", "max_turn", "padding")}


def commit_settings(rules: TimeRules) -> dict[str, bool | str]:
    """Return the settings that bear on commits by hand. `count_commits` is left out unless it is set."""
    settings: dict[str, bool | str] = (
        {} if rules.count_commits is None else {"count_commits": rules.count_commits}
    )
    if rules.count_commits is not False:
        settings["commit_lead"] = clock.duration_text(rules.commit_lead)
    # Release 1.1 named neither unless they counted, and its bills must read as they were sent.
    return {} if rules.is_first_edition and not rules.count_commits else settings


def day_start_setting(sheet: Timesheet) -> dict[str, str]:
    """Return the `day_start` setting by its name, or nothing if it is midnight."""
    start = sheet.range.day_start
    return {} if start == clock.MIDNIGHT else {"day_start": f"{start:%H:%M}"}


def _terms_phrase(total: ClientTotal) -> str:
    """Describe a client's rates and rounding, as in "120 EUR an hour, not rounded"."""
    terms, rates = total.terms, " and ".join(f"{rate:f}" for rate in total.rates)
    rate = f"{rates} {terms.currency}".rstrip() + " an hour" if rates else "no rate"
    roundings = dict.fromkeys(rounding_phrase(terms, by) or "not rounded" for by in total.groupings)
    return f"{rate}, {' or '.join(roundings)}"


def rounding_phrase(terms: Terms, by: By) -> str:
    """Say how the rows are rounded, or return "" if they are not."""
    if by == "span" or not terms.round_to:
        return ""
    direction = "to the nearest" if terms.rounding == "nearest" else f"{terms.rounding} to"
    unit = "ticket" if by == "ticket" else "project"
    return f"rounded {direction} {clock.duration_text(terms.round_to)} per {unit} and day"


def facts(sheet: Timesheet) -> list[tuple[str, str]]:
    """Return labelled facts on how the figures came about. The period is the first."""
    counted = sheet.rules.count_headless
    headless = str(counted).lower() if isinstance(counted, bool) else " ".join(counted)
    time = length_settings(sheet.rules) | {"count_headless": headless or "false"}
    time |= {name: str(value).lower() for name, value in commit_settings(sheet.rules).items()}
    time |= day_start_setting(sheet)
    return [
        ("Period", words.range_name(sheet.range)),
        ("Zone", str(sheet.range.tz)),
        ("Time settings", ", ".join(f"{name} {value}" for name, value in time.items())),
        *((total.client, _terms_phrase(total)) for total in sheet.clients if total.client),
        *(("Cap", outline.cap_used(cap)) for cap in sheet.caps),
        *(("Closed", f"{bill.client}, {bill.first} to {bill.last}, as {bill.ref}") for bill in sheet.bills),
        ("Made by", f"worklog {sheet.version}"),
    ]
