"""Claude Code deletes old transcripts; these notices say what is gone, and what soon will be."""

import os
from datetime import tzinfo

from worklog import clock
from worklog.model import Notice, notice
from worklog.reading.documents import optional_document
from worklog.reading.request import Request
from worklog.sources.agent import Agent

DEFAULT_DAYS = 30
_KEEP = "raise cleanupPeriodDays in its settings.json, or enable the ledger and run `worklog ledger save`"


def period(agent: Agent) -> int | None:
    """For how long transcripts are kept; None if Claude Code is not in use."""
    place = agent.places()[0]
    if not os.path.isdir(place):
        return None
    days = optional_document(place.parent / "settings.json").get("cleanupPeriodDays")
    return (
        int(min(days, 100_000) * clock.DAY)
        if isinstance(days, int | float) and days >= 0
        else DEFAULT_DAYS * clock.DAY
    )


def expired(agent: Agent, start: int, end: int, zone: tzinfo, saved: list[tuple[int, int]]) -> list[Notice]:
    """A warning if part of the range is past the period and outside the stretches that the ledger saved."""
    if (kept := period(agent)) is None:
        return []
    # Whole days only: `--since 30d` is not worth a warning.
    end = min(end, clock.Calendar(zone).day_of(max(0, clock.now() - kept))[1])
    for first, last in sorted(saved):
        if first <= start < last:
            start = last
    for first, last in sorted(saved, reverse=True):
        if first < end <= last:
            end = first
    if start >= end:
        return []
    days = dict.fromkeys(str(clock.local_date(at, zone)) for at in (start, end - 1))
    remedy = (
        "The ledger was not saved in time for them; run `worklog ledger save` or `worklog digest` regularly."
        if saved
        else f"To keep them from now on, {_KEEP}."
    )
    message = (
        f"Claude Code deletes transcripts after {kept // clock.DAY} days, "
        f"so its sessions of {' to '.join(days)} may be missing. {remedy}"
    )
    return [notice(agent.name, "history_expired", message)]


def intact_since(agent: Agent) -> int | None:
    """The instant from which nothing can have been deleted yet; None if Claude Code is not in use."""
    if (kept := period(agent)) is None:
        return None
    times = _last_activity(agent)
    # It cleans up only while it runs.
    horizon = min(clock.now(), max(times, default=clock.now())) - kept
    never_cleaned = bool(times) and min(times) < horizon - 2 * clock.DAY
    return 0 if never_cleaned else max(0, horizon)


def expiring(agent: Agent, zone: tzinfo) -> list[Notice]:
    if (kept := period(agent)) is None or not (times := _last_activity(agent)):
        return []
    due = min(times) + kept
    if due >= clock.LATEST or kept > 3650 * clock.DAY:
        return []
    when = f"{'expires' if due > clock.now() else 'expired'} on {clock.local_date(due, zone)}"
    message = f"Claude Code's oldest transcript {when}. To keep it, {_KEEP}."
    return [notice(agent.name, "history_expiring", message, "info")]


def _last_activity(agent: Agent) -> list[int]:
    """Of each session in the home that Claude Code itself cleans."""
    place = str(agent.places()[0]) + os.sep
    traces = (trace for trace in agent.find(Request()) if trace.path.startswith(place))
    return [agent.last_active(trace) for trace in traces if not agent.may_be_child(trace)]
