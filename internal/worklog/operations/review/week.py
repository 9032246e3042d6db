"""Publishes a week as the review page's calendar."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from worklog.bills import checks
from worklog.core import clock, ranges
from worklog.core.clock import MINUTE, SECOND
from worklog.core.notices import distinct, warnings
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.manual.spelling import time_cell
from worklog.model.project import MEETINGS
from worklog.operations.review.axis import axis_of
from worklog.operations.review.listing import ListedRow, WeekListing, project_id
from worklog.operations.review.reasons import Reasons
from worklog.operations.review.signs import signs_by_day
from worklog.render import words
from worklog.render.totals import rounded_together
from worklog.results import sums
from worklog.results.descriptions import general_phrase
from worklog.results.report import Project
from worklog.results.review.week import (
    Bundle,
    CalendarBlock,
    CalendarDay,
    ClientSum,
    ProjectChoice,
    Sign,
    Total,
    Week,
)
from worklog.results.timesheet import TimesheetRow

_BUNDLE_MINUTES = (10, 15, 20, 30, 45, 60, 90)
_Minutes = Counter[tuple[date, Project]]


def published_week(listing: WeekListing, *, revision: str, can_undo: bool, earlier: Week | None) -> Week:
    """Return the calendar. Its totals are those of the week's timesheet, with those of their bills for closed days.

    `earlier` is the calendar of the listing that this one was built on, if any.
    """
    when, live, billed = listing.when, listing.live, listing.billed
    first, last = ranges.dates(when)
    dates = [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
    axis, local_days, rows = (
        axis_of(dates, when),
        ranges.local_days(when),
        billed.rows(when, "day", as_closed=True),
    )
    kept = {day.date: day for day in earlier.days if day.date in listing.unchanged_days} if earlier else {}
    new_dates = [day for day in dates if day not in kept] or dates
    new_days = ranges.of_days(new_dates[0], new_dates[-1], when)
    signs = signs_by_day(live, new_days)
    blocks = _blocks_by_day(listing, new_days, signs)
    minutes = _rounded_minutes(rows)
    by_client: dict[tuple[bool, str, str], list[TimesheetRow]] = defaultdict(list)
    for row in rows:
        by_client[not row.project.client, row.project.client, row.client_key].append(row)
    days = [
        kept.get(day)
        or CalendarDay(
            date=day,
            name=words.day_name(day),
            start=local_days.start_of(day) // SECOND,
            end=local_days.end_of(day) // SECOND,
            quarters=axis.quarters[day],
            total=_total([row for row in rows if row.day == day], minutes),
            closed_for=sorted({live.gate.line(bill.client) for bill in listing.bills_on(day)}),
            blocks=blocks[day],
            signs=signs[day],
        )
        for day in dates
    ]
    notices = [
        *live.notices(billed.was_closed_by_earlier_rules),
        *billed.store_notices,
        *checks.change_notices(billed, when),
    ]
    return Week(
        revision=revision,
        name=words.days_name(first, last),
        now=listing.job.clock() // SECOND,
        axis=axis.times,
        days=days,
        projects=[
            ProjectChoice(id, (shown := live.visible.project(project)).label, shown.client, project.billable)
            for id, project in listing.projects.items()
        ],
        clients=[ClientSum(key[1], _total(by_client[key], minutes)) for key in sorted(by_client)],
        total=_total(rows, minutes),
        bundles=list(_bundles(days)),
        warnings=[words.with_remedy(one) for one in warnings(distinct(notices))],
        can_undo=can_undo,
    )


def _rounded_minutes(rows: list[TimesheetRow]) -> _Minutes:
    """Return each project's minutes on each day, rounded as a report's are, so that all totals add up."""
    seconds: dict[date, dict[Project, list[tuple[str, int]]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        seconds[row.day][row.project].append(("", row.seconds))
    return Counter(
        {(day, total.project): total.minutes for day in seconds for total in rounded_together(seconds[day])}
    )


def _total(rows: list[TimesheetRow], minutes: _Minutes) -> Total:
    return Total(
        seconds=sums.total(rows).seconds,
        length=words.in_minutes(sum(minutes[key] for key in {(row.day, row.project) for row in rows})),
        amounts=sums.spelled_amounts(rows),
    )


def _blocks_by_day(
    listing: WeekListing, when: Range, signs: dict[date, list[Sign]]
) -> dict[date, list[CalendarBlock]]:
    live = listing.live
    local_days, reasons = ranges.local_days(when), Reasons(live, signs)
    counted = Stretches((span.start, span.end) for span in live.visible.hours.spans)
    # An entry that gives no ticket takes one from its note.
    ticket_at = {span.start: span.ticket for span in live.visible.tickets.spans if span.manual}
    blocks: dict[date, list[CalendarBlock]] = defaultdict(list)
    for id, row in listing.rows.items():
        entry, project = row.entry, row.project
        whole = entry.start // SECOND, entry.end // SECOND
        is_filler = row.kind == "inferred" and entry.note in listing.correctable.filler_notes
        for day, start, end in local_days.cut_seconds(*whole, ranges.bounds(when)):
            is_entry = row.kind in ("entered", "elsewhere")
            ticket = live.visible.ticket(ticket_at.get(start, "") if is_entry else entry.ticket)
            explained = reasons.explain(row, day, (start, end))
            block = CalendarBlock(
                row=id,
                kind=row.kind if project else "removed",
                start=start,
                end=end,
                is_whole=(start, end) == whole,
                starts=_typed_time(entry.start, listing),
                ends=_typed_time(entry.end, listing),
                length=words.duration(end - start) if end - start >= 60 else f"{end - start}s",
                project=project_id(project) if project else "",
                words="" if is_filler else live.gate.phrase(entry.note),
                filler=general_phrase(live.visible.project(project), ticket) if project else "",
                ticket=ticket,
                billable=bool(project and entry.is_billable_in(project)),
                lock=_lock(row, listing),
                covers_work=row.kind == "proposal" and bool(counted.covered(start, end)),
                reasons=explained.reasons,
                signs=explained.signs,
            )
            blocks[day].append(block)
    return blocks


def _typed_time(at: int, listing: WeekListing) -> str:
    return time_cell(clock.moment(at // MINUTE * MINUTE, listing.when.tz))


def _lock(row: ListedRow, listing: WeekListing) -> str:
    """Say why a row cannot be changed, or return ""."""
    if bill := listing.lock_on(row):
        return listing.live.gate.line(f"Its day is closed with the bill {bill.ref}.")
    return "Change it on the machine that has it." if row.kind == "elsewhere" else ""


def _bundles(days: list[CalendarDay]) -> Iterator[Bundle]:
    """Yield the open proposals under each length that takes in more of them.

    A meeting is left out if it lies over time that counts, or if no rule gives it a client, as it may be no work.
    """
    proposals = [
        block
        for day in days
        for block in day.blocks
        if block.kind == "proposal"
        and not (block.lock or block.covers_work or block.project == project_id(MEETINGS))
    ]
    count = 0
    for minutes in _BUNDLE_MINUTES:
        shorter = [block for block in proposals if block.end - block.start < minutes * 60]
        if len(shorter) > count:
            count, seconds = len(shorter), sum(block.end - block.start for block in shorter)
            yield Bundle(
                clock.duration_text(minutes * 60), [block.row for block in shorter], words.duration(seconds)
            )
