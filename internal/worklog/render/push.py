"""What `push` prints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import tzinfo

from worklog.core import clock
from worklog.core.notices import Notice
from worklog.render import words
from worklog.render.terminal import Terminal, table, wrap
from worklog.results.push import HELD_BACK, WAIVERS, Action, Line, PushOutcome, PushPlan, Reason

_VERBS: dict[Action, tuple[str, str]] = {
    "create": ("create", "created"),
    "update": ("change", "changed"),
    "delete": ("delete", "deleted"),
}
# Each reason's heading, and what follows its lines.
_REASONS: dict[Reason, tuple[str, str]] = {
    "locked": ("Left, as it is locked at {service}", ""),
    "edited": ("Left, as it was changed at {service}", ""),
    "deleted_there": (
        "Left, as it was deleted at {service} or moved to other days",
        "To create it again, add {flag}.",
    ),
    "already_there": ("Left, as {service} has the same from elsewhere", ""),
    "other_client": ("Left, as it was pushed under another client's name", ""),
    "private": ("Not sent, as it is private", ""),
    "not_billable": ("Not sent, as it is not billable and {service} cannot mark that", ""),
    "no_ticket": ("Not sent, as it has no ticket", ""),
    "too_short": ("Not sent, as it is rounded to nothing", ""),
    "archived": ("Held back, as its project or task is archived at {service}", ""),
    "work_missing": (
        "Held back, as some of the work behind it can no longer be seen",
        "A source may be off, the ledger erased or not synced, or a rule changed. If the timesheet is right, add {flag}.",
    ),
    "withheld": (
        "Held back, as its time is now private, excluded or without a ticket",
        "To take that time from {service}, add {flag}.",
    ),
    "record_missing": (
        "Held back, as the ledger here has no record of its last push",
        "Wait for your other machine's ledger. If the timesheet here is right, add {flag}.",
    ),
    "lookalike": (
        "Held back, as an entry that worklog does not know looks like the same work",
        "If another machine pushed that, wait for its ledger. If it is other work, add {flag}.",
    ),
    "double": (
        "Held back, as its time is still in an entry that stays",
        "If you moved it from a day outside this range, push both days together. To send it all the same, add {flag}.",
    ),
}


def _time(line: Line) -> str:
    """Spell a line's time, with the tracker's first if that differs."""
    if line.seconds_there is None:
        return words.duration(line.seconds or 0)
    there = words.duration(line.seconds_there)
    here = words.duration(line.seconds or 0)
    if there == here or (line.seconds is None and not line.reason):
        return there
    return f"{there}, not {here}" if line.reason else f"{there} → {here}"


def _cells(line: Line) -> tuple[str, ...]:
    text = f"({line.detail}) {line.description}" if line.detail else line.description
    return str(line.day), line.place, _time(line), text


def _sections(plan: PushPlan) -> Iterator[tuple[str, list[Line], str]]:
    """Yield the heading, the lines and the advice of each part of a plan."""
    for action, (verb, _) in _VERBS.items():
        lines = [line for line in plan.lines if line.action == action]
        total = words.duration(sum(line.seconds or line.seconds_there or 0 for line in lines))
        yield f"To {verb}" if action == "update" else f"To {verb} ({total})", lines, ""
    for reason, texts in _REASONS.items():
        heading, advice = (
            text.format(service=plan.service, flag=f"--accept {WAIVERS.get(reason)}") for text in texts
        )
        yield heading, [line for line in plan.lines if line.reason == reason], advice
    yield "Booked by hand on the same day, and not touched", plan.by_hand, ""


def plan_text(plan: PushPlan, terminal: Terminal) -> str:
    title = f"{plan.client} at {plan.service} ({plan.tracker}), {words.range_name(plan.range)}"
    output = list(map(terminal.bold, wrap(title, terminal.width)))
    sections = [section for section in _sections(plan) if section[1]]
    cells = [_cells(line) for _, lines, _ in sections for line in lines]
    rows = iter(table(cells, terminal.width - 2, numeric=(2,), flexible=(1, 3)) if cells else ())
    for heading, lines, advice in sections:
        style = terminal.alert if lines[0].reason in HELD_BACK else terminal.accent
        output += ["", *map(style, wrap(f"{heading}:", terminal.width)), *(f"  {next(rows)}" for _ in lines)]
        output += map(terminal.dim, wrap(advice, terminal.width, "  ")) if advice else ()
    output += ["", *wrap(_summary(plan), terminal.width)]
    if plan.requests_left is not None and plan.requests_left < len(plan.writes):
        limit = (
            f"{plan.service}'s hourly limit leaves room for {plan.requests_left} of these {len(plan.writes)} writes. "
            f"The rest can follow after {time_to_return(plan.renews_at, plan.range.tz)}."
        )
        output += map(terminal.alert, wrap(limit, terminal.width))
    return "\n".join(output) + "\n"


def _summary(plan: PushPlan) -> str:
    if not plan.lines:
        return "There are no rows in these days."
    counts = Counter(line.action for line in plan.lines)
    held = len(plan.held_back)
    writes = [f"{counts[action]} to {verb}" for action, (verb, _) in _VERBS.items() if counts[action]]
    rest = {"up to date": counts["keep"], "left": counts["leave"] - held, "held back": held}
    parts = [
        *(writes or ["Nothing to write"]),
        *(f"{count} {state}" for state, count in rest.items() if count),
    ]
    return ", ".join(parts) + "."


def time_to_return(at: int, zone: tzinfo) -> str:
    """Spell an instant as the next whole minute."""
    at += -at % clock.MINUTE
    return f"{words.time_of_day(at, zone)} on {words.day_name(clock.local_date(at, zone))}"


def outcome_text(outcome: PushOutcome, terminal: Terminal) -> str:
    """Say what was written, and why each write that failed did."""
    output: list[str] = []
    for line in outcome.failed:
        failure = f"Not {_VERBS[line.action][1]}: {line.day}, {line.place}, {_time(line)}: {line.detail}"
        output += map(terminal.alert, wrap(failure, terminal.width, "  ", ""))
    counts = Counter(line.action for line in outcome.done)
    if done := ", ".join(
        f"{verb} {counts[action]}" for action, (_, verb) in _VERBS.items() if counts[action]
    ):
        output.append(f"{done.capitalize()}.")
    return "".join(f"{line}\n" for line in output)


def shortfall_text(outcome: PushOutcome) -> str:
    """Say what a partial run has left undone, and when to go on."""
    plan = outcome.plan
    sentences = [outcome.stop] if outcome.stop else []
    if undone := len(plan.writes) - len(outcome.done):
        sentences.append(f"{undone} of {words.count(len(plan.writes), 'write')} {_were(undone)} not made.")
    if held := len(plan.held_back):
        sentences.append(f"{held} {_were(held)} held back, for the reasons above.")
    if outcome.resume_at:
        sentences.append(f"Push again after {time_to_return(outcome.resume_at, plan.range.tz)}.")
    elif outcome.stop:
        sentences.append("The next push goes on from there.")
    return " ".join(sentences)


def _were(count: int) -> str:
    return "was" if count == 1 else "were"


def refusal_text(unaccepted: Sequence[Notice]) -> str:
    flags = " ".join(f"--accept {code}" for code in dict.fromkeys(warning.code for warning in unaccepted))
    return f"nothing was sent. Settle the warnings above, or waive them with {flags}."
