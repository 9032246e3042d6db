"""Finds what needs attention before a month is closed, and where on the page each thing is mended."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from worklog.bills import carrying
from worklog.bills import notices as bill_notices
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.core import ranges
from worklog.core.ids import client_key
from worklog.core.notices import Notice, distinct, warnings
from worklog.core.ranges import Range
from worklog.operations.review.closing import open_days
from worklog.operations.review.listing import project_id
from worklog.operations.review.setup import can_have_a_rule
from worklog.render import words
from worklog.results import sums
from worklog.results.review.month import Attention, ClientMonth
from worklog.results.timesheet import Timesheet, TimesheetRow
from worklog.settings.schema import client_names

# The warnings that the set-up can mend, each with its field there. Those that name a day lead to the calendar.
_SETUP_FIELDS = {
    "calendar_emails_missing": "calendar_emails",
    "calendar_export_stale": "calendars",
    "calendar_file_missing": "calendars",
    "calendar_file_skipped": "calendars",
    "calendar_other_person": "calendar_emails",
    "projects_folder_gone": "projects",
    "settings_client_unclear": "projects",
    "timesheet_no_rate": "clients",
}
_MENDED_ON_A_DAY = ("hours_", "manual_project", "calendar_project", "timesheet_changed")


def late_work(when: Range, billed: BilledTimesheet) -> dict[str, list[TimesheetRow]]:
    """Return, by client, the time that was added to closed days and that closing this range would offer to carry."""
    named = map(client_key, client_names(billed.job.settings).values())
    keys = {*named, *(bill.client_key for bill in billed.bills)} if billed.bills else set()
    late = {}
    for key in sorted(keys):
        if days := open_days(key, when, billed.bills):
            added = carrying.added_time(billed, key, carrying.clients_bills(billed, key), days)
            late[key] = [row for some in added for row in some.rows["day"]]
    return {key: rows for key, rows in late.items() if rows}


def needing_attention(
    sheet: Timesheet, clients: list[ClientMonth], late: dict[str, list[TimesheetRow]], billed: BilledTimesheet
) -> Iterator[Attention]:
    when, live = sheet.range, billed.live(sheet.range)
    open_rows = billed.open_rows(when, "day")
    yield from _without_client(when, billed)
    for client in (client for client in clients if client.open_days):
        if text := _lacking_terms(client.name, [row for row in open_rows if row.client_key == client.id]):
            yield Attention(kind="terms", text=text, place="setup", subject=client.id)
        for row in late.get(client.id, ()):
            text = f"{client.name}: {bill_notices.added(row).message}"
            yield Attention(kind="late", text=text, place="closing", subject=client.id)
    is_over = ranges.bounds(when)[1] <= billed.job.clock()
    bars = warnings(live.gate.notices(live.timeline.bars_to_closing)) if is_over else []
    yield from (_of_warning(warning, when) for warning in distinct([*sheet.warnings, *bars]))
    if not sheet.sender and any(client.open_days for client in clients):
        text = "Your statements do not say who they are from."
        yield Attention(kind="terms", text=text, place="setup", subject="first_name")
    for row in (row for row in open_rows if row.weak and row.project.client):
        text = f"{words.day_name(row.day)} in {row.project.label} says only “{row.description}”."
        yield Attention(kind="weak", text=text, place="calendar", day=row.day, at=row.start)


def _lacking_terms(client: str, rows: list[TimesheetRow]) -> str:
    billable = [row for row in rows if row.billable]
    if billable and not sums.rates(billable):
        return f"{client} has no rate, so its statement will show only hours."
    return f"{client} has a rate, but no currency." if "" in sums.per_currency(billable) else ""


def _without_client(when: Range, billed: BilledTimesheet) -> Iterator[Attention]:
    """Yield each project whose hours are on no client's bill, unless its rule says that they are not for one."""
    live = billed.live(when)
    spans_by_project = defaultdict(list)
    for span in billed.matching(live).unbilled:
        project = span.project
        if span.is_billable and live.gate.shows(project) and not (project.client or project.private):
            spans_by_project[project].append(span)
    for project, spans in sorted(spans_by_project.items()):
        shown, seconds = live.visible.project(project), sum(span.end - span.start for span in spans)
        yield Attention(
            kind="no client",
            text=f"{words.duration(seconds)} in {shown.label} has no client.",
            place="setup" if can_have_a_rule(project) else "calendar",
            day=spans[0].day,
            at=spans[0].start,
            subject=project_id(project),
        )


def _of_warning(warning: Notice, when: Range) -> Attention:
    text = words.with_remedy(warning)
    if field := _SETUP_FIELDS.get(warning.code):
        return Attention(kind="warning", text=text, place="setup", subject=field)
    if warning.code == "timesheet_cap_exceeded":
        return Attention(kind="warning", text=text, place="calendar", day=ranges.dates(when)[0])
    if warning.code.startswith(_MENDED_ON_A_DAY) and (day := re.search(r"\d{4}-\d\d-\d\d", warning.message)):
        return Attention(
            kind="changed" if warning.code == "timesheet_changed" else "warning",
            text=text,
            place="calendar",
            day=date.fromisoformat(day[0]),
        )
    return Attention(kind="warning", text=text, place="")
