"""Sums up what a client's days were worked out from, and tells from two such sums what has changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from worklog.bills.format import BillInputs
from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.ids import client_key
from worklog.core.stretches import Stretch, Stretches
from worklog.publish.timesheet import LiveTimesheet


def of_days(live: LiveTimesheet, key: str) -> dict[date, BillInputs]:
    timeline, hours = live.timeline, live.shown.hours
    local_days, (start, end) = ranges.local_days(timeline.range), ranges.bounds(timeline.range)
    own = {claim.project for claim in hours.claims} | {block.project for block in hours.all_blocks}
    own = {project for project in own if client_key(project.client) == key}

    def counts(times: Iterable[int]) -> Counter[date]:
        return Counter(local_days.date_of(at) for at in times if start <= at < end)

    def seconds(stretches: Iterable[Stretch]) -> Counter[date]:
        lengths: Counter[date] = Counter()
        for stretch in Stretches(stretches):
            for day, first, last in local_days.cut_seconds(*stretch, (start, end)):
                lengths[day] += last - first
        return lengths

    prompts: dict[date, dict[str, int]] = defaultdict(dict)
    for machine, times in sorted(timeline.prompts_by_machine.items()):
        for day, count in counts(times).items():
            prompts[day][machine] = count
    touches = counts(touch.start * SECOND for touch in hours.touches if touch.project in own)
    blocks = [(block.start, block.end) for block in hours.all_blocks if block.project in own]
    earned, left = (
        seconds(blocks),
        seconds(part for block in blocks for part in hours.entered.outside(*block)),
    )
    spans = [span for span in hours.spans if span.project in own]
    inferred = seconds((span.start, span.end) for span in spans if not span.manual)
    entered = seconds((span.start, span.end) for span in spans if span.manual)
    meetings = seconds((block.start, block.end) for block in hours.meetings if block.project in own)
    return {
        day: BillInputs(
            prompts=prompts[day],
            touches=touches[day],
            shared=left[day] - inferred[day],
            entered=entered[day],
            replaced=earned[day] - left[day],
            meetings=meetings[day],
        )
        for day in sorted({*prompts, *earned, *entered})
    }


def causes(then: BillInputs, now: BillInputs) -> Iterator[str]:
    """Of a day whose time differs."""
    has_other_work = (then.touches, then.shared) != (now.touches, now.shared)
    machines = [name for name in sorted(then.prompts | now.prompts) if has_other_work]
    arrived = [name for name in machines if now.prompts.get(name, 0) > then.prompts.get(name, 0)]
    missing = [name for name in machines if now.prompts.get(name, 0) < then.prompts.get(name, 0)]
    # The same work under another name is a renamed machine's.
    is_renamed = sum(then.prompts.values()) == sum(now.prompts.values()) and arrived and missing
    is_history = bool(arrived or missing) and not is_renamed
    if is_history:
        yield from (f"work from {name} has arrived" for name in arrived)
        yield from (f"work from {name} is missing" for name in missing)
    if then.meetings != now.meetings:
        yield "its meetings have changed"
    is_other_time = is_history or then.touches != now.touches or then.meetings != now.meetings
    if then.entered != now.entered or (then.replaced != now.replaced and not is_other_time):
        yield "its manual entries have changed"
    elif not is_history and then.touches != now.touches:
        yield "a rule has moved work, or its commits or commands have changed"
    elif not is_other_time and then.shared != now.shared:
        yield "it shares its time with other work than before"
