"""What produced a timesheet's figures, and the evidence behind each row."""

from datetime import datetime
from typing import Any

from worklog import clock
from worklog.events import one_line, title_of
from worklog.hours import Touch
from worklog.model import Commit, Session
from worklog.render import words
from worklog.settings.schema import ClientSettings
from worklog.settings.values import duration_text
from worklog.timesheet.rows import Timesheet
from worklog.version import __version__


def local(seconds: int, sheet: Timesheet) -> datetime:
    return clock.moment(seconds * clock.SECOND, sheet.report.timeline.range.tz)


def time_settings(sheet: Timesheet) -> dict[str, Any]:
    time = sheet.report.timeline.settings.time
    return {
        "idle_gap": duration_text(time.idle_gap),
        "max_turn": duration_text(time.max_turn),
        "padding": duration_text(time.effective_padding),
        "count_headless": time.count_headless,
    }


def _terms(terms: ClientSettings, by_span: bool) -> str:
    rate = "no rate" if terms.rate is None else f"{terms.rate:f} {terms.currency}".rstrip() + " an hour"
    if by_span or not terms.round_to:
        return f"{rate}, not rounded"
    direction = "to the nearest" if terms.rounding == "nearest" else f"{terms.rounding} to"
    return f"{rate}, rounded {direction} {duration_text(terms.round_to)} per project and day"


def statement(sheet: Timesheet) -> list[tuple[str, str]]:
    when, time = sheet.report.timeline.range, time_settings(sheet)
    counted = time["count_headless"]
    time["count_headless"] = (
        " ".join(counted) or "false" if isinstance(counted, list) else str(counted).lower()
    )
    return [
        ("Period", words.range_name(when)),
        ("Zone", str(when.tz)),
        ("Time settings", ", ".join(f"{name} {value}" for name, value in time.items())),
        *((total.client, _terms(total.terms, sheet.by_span)) for total in sheet.per_client() if total.client),
        ("Made by", f"worklog {__version__}"),
    ]


def evidence(touch: Touch, sheet: Timesheet) -> tuple[str, str]:
    """A touch's kind, and what it belongs to."""
    origin, mask = touch.origin, sheet.report.timeline.mask
    if isinstance(origin, Session):
        return "prompt", title_of(origin, "", mask)[0]
    if isinstance(origin, Commit):
        return "commit", f"{origin.hash[:7]} {one_line(mask.line(origin.subject))}"
    return "command", ""
