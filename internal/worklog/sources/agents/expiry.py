"""Works out, for an agent that deletes old sessions, what is gone, what soon will be, and what cannot be gone yet.

The ledger is worklog's saved copy of past days. What it has saved outlives the agent's files.
"""

from datetime import tzinfo
from typing import NamedTuple

from worklog.core import clock, ranges
from worklog.core.notices import Notice, notice
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch, Stretches
from worklog.sources.agents.abilities import Expiring, Retention

AS_GOOD_AS_FOREVER = 3650 * clock.DAY
_USUAL_PERIOD = 30 * clock.DAY


def _how_to_keep(retention: Retention) -> str:
    return f"{retention.remedy}, or let the ledger save"


def expired_notices(
    agent: Expiring, when: Range, *, saved: list[Stretch], is_saving: bool, recovered: list[int], now: int
) -> list[Notice]:
    """Return a warning if the agent may have deleted a part of the range that the ledger has not saved.

    `saved` holds the stretches that the ledger covers, and `is_saving` says that it keeps what is read from now on.
    `recovered` has the times of the range's prompts that were found only in the agent's list of typed input.
    """
    if (retention := agent.retention()) is None:
        return []
    if lost := _possibly_lost(agent, retention, when, saved=Stretches(saved), now=now):
        problem = (
            f"{retention.program} deletes transcripts after {retention.period // clock.DAY} days, "
            f"so its sessions of {_days(lost[0][0], lost[-1][1] - 1, when)} may be missing."
        )
        remedy = (
            f"The ledger was not saved in time for them. Run worklog more often, or {retention.remedy}."
            if is_saving
            else f"To keep them from now on, {_how_to_keep(retention)}."
        )
    elif deleted := _deleted_under_shorter_period(agent, retention, recovered, now):
        problem = f"{retention.program}'s transcripts of {_days(min(deleted), max(deleted), when)} are gone."
        remedy = "Add any missing time with `worklog edit`."
    else:
        return []
    if recovered:
        prompts = "1 prompt was" if len(recovered) == 1 else f"{len(recovered)} prompts were"
        problem += f" {prompts} recovered from its list of input, without the length of any turn."
    return [notice(agent.name, "history_expired", f"{problem} {remedy}")]


def _days(first: int, last: int, when: Range) -> str:
    """Spell the days from one instant to another in the range's zone, as one date or two."""
    return " to ".join(dict.fromkeys(str(ranges.local_days(when).date_of(at)) for at in (first, last)))


def _possibly_lost(
    agent: Expiring, retention: Retention, when: Range, *, saved: Stretches, now: int
) -> list[Stretch]:
    """Return the parts of the range that the agent may have deleted, and that are not `saved`."""
    start, end = ranges.bounds(when)

    def unsaved_before(horizon: int) -> list[Stretch]:
        # Whole days only: `--since 30d` is not worth a warning.
        _, first_kept_day, _ = ranges.local_days(when).day_of(max(0, horizon))
        return list(saved.outside(start, min(end, first_kept_day)))

    horizon = min(now, retention.last_cleaned) - retention.period
    if not unsaved_before(horizon):
        return []  # the usual case, which needs no list of all the agent's sessions
    intact = intact_stretch(agent, retention, agent.expiring_activity(), now=now, last_save=0)
    return unsaved_before(min(horizon, intact.start))


def _deleted_under_shorter_period(
    agent: Expiring, retention: Retention, recovered: list[int], now: int
) -> list[int]:
    """Return the recovered prompts whose transcripts were deleted before the user lengthened the period.

    The setting does not tell when it was changed. The sign of such a loss is an old prompt from before all transcripts.
    """
    old = [at for at in recovered if at < now - _USUAL_PERIOD]
    if retention.period <= _USUAL_PERIOD or not old:
        return []
    oldest_kept = min(agent.expiring_activity(), default=now)
    return [at for at in old if at < oldest_kept]


def expiring_notices(agent: Expiring, zone: tzinfo, now: int) -> list[Notice]:
    """Return a notice of the day on which the agent deletes its oldest session, if it ever will."""
    if (retention := agent.retention()) is None or not (times := agent.expiring_activity()):
        return []
    due = min(times) + retention.period
    if due >= clock.LATEST or retention.period >= AS_GOOD_AS_FOREVER:
        return []
    when = f"{'expires' if due > now else 'expired'} on {clock.local_date(due, zone)}"
    message = f"{retention.program}'s oldest transcript {when}. To keep it, {_how_to_keep(retention)}."
    return [notice(agent.name, "history_expiring", message, "info")]


class Intact(NamedTuple):
    """A stretch of which nothing can have been deleted yet."""

    start: int
    end: int
    clock_may_be_behind: bool  # no session shows that the present time is right


def intact_stretch(
    agent: Expiring, retention: Retention, times: list[int], *, now: int, last_save: int
) -> Intact:
    """Return the stretch of which an agent cannot have deleted anything. `times` is its `expiring_activity`."""
    newest = max(times, default=now)
    # An agent cleans up only while it runs.
    horizon = max(0, min(now, max(newest, retention.last_launched)) - retention.period)
    if newest > now + clock.DAY:
        return Intact(max(horizon, min(times)), now, clock_may_be_behind=True)
    never_cleaned = agent.has_never_cleaned(horizon - 2 * clock.DAY)
    # After a long silence the clock may as well have jumped, and only the transcripts vouch for the time.
    has_jumped = last_save and now - last_save > retention.period
    end = max(times, default=last_save) if has_jumped else now
    return Intact(0 if never_cleaned else horizon, end, clock_may_be_behind=not times)
