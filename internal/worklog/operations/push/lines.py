"""Publishes the steps of a push. What the tracker says is masked as worklog's own text is."""

from collections.abc import Iterator
from datetime import date

from worklog.core import clock
from worklog.core.notices import Notice, notice
from worklog.operations.push.rows import Chosen
from worklog.publish.gate import Gate
from worklog.results.push import Line
from worklog.trackers.plan import Plan
from worklog.trackers.sending import Sent
from worklog.trackers.situation import Situation
from worklog.trackers.step import Step
from worklog.trackers.values import Content

_HUNDREDTH_OF_AN_HOUR = 36


def of_plan(plan: Plan, chosen: Chosen, gate: Gate) -> list[Line]:
    """Return a line for each step and each row that is not sent, by day. A private row gives only its day and time."""
    unsent = (
        Line(
            action="leave",
            day=row.day,
            place="" if reason == "private" else gate.line(row.ticket or row.project),
            seconds=row.seconds,
            seconds_there=None,
            description="" if reason == "private" else gate.line(row.description),
            reason=reason,
        )
        for row, reason in chosen.unsent
    )
    steps = (of_step(step, chosen.situation, gate) for step in plan.steps)
    return sorted([*steps, *unsent], key=lambda line: line.day)


def of_step(step: Step, situation: Situation, gate: Gate) -> Line:
    draft, entry = step.draft, step.entry
    subject = draft or entry
    assert subject
    detail = ""
    if entry and step.reason == "locked" and entry.lock != "locked":
        detail = entry.lock
    elif draft and entry and step.action == "update" and not step.growth:
        # Only a time of day that the content lacks can make an update with no other difference.
        detail = "new " + (", ".join(_differences(entry.content, draft.content)) or "start")
    return Line(
        action=step.action,
        day=draft.row.day if draft else situation.day_of(subject.content),
        place=gate.phrase(subject.label),
        seconds=draft.content.seconds if draft else None,
        seconds_there=entry.content.seconds if entry else None,
        description=gate.phrase(subject.content.description),
        reason=step.reason,
        detail=detail,
    )


def _differences(old: Content, new: Content) -> Iterator[str]:
    names = {
        "place": "project",
        "task": "task",
        "start": "date" if isinstance(new.start, date) else "start",
        "description": "text",
        "billable": "billable flag",
        "extras": "tags",
    }
    return (name for field, name in names.items() if getattr(old, field) != getattr(new, field))


def by_hand(plan: Plan, situation: Situation, gate: Gate) -> list[Line]:
    lines = (
        Line(
            action="keep",
            day=situation.day_of(entry.content),
            place=gate.phrase(entry.label),
            seconds=None,
            seconds_there=entry.content.seconds,
            description=gate.phrase(entry.content.description),
        )
        for entry in plan.by_hand
    )
    return sorted(lines, key=lambda line: line.day)


def altered_warnings(plan: Plan, sent: Sent, service: str) -> Iterator[Notice]:
    """Warn of each entry that the tracker has stored with another length than it was sent."""
    kept = ((step, step.entry) for step in plan.steps if step.action == "keep")
    for step, entry in (*kept, *sent.done):
        if (
            entry
            and step.draft
            and abs(entry.content.seconds - step.draft.content.seconds) > _HUNDREDTH_OF_AN_HOUR
        ):
            asked, stored = (clock.duration_text(some.content.seconds) for some in (step.draft, entry))
            message = f"{service} has stored {stored} for the {asked} of {step.draft.label} on {step.draft.row.day}."
            yield notice("push", "time_altered", message)
