"""Chooses the rows of a push, and gives them their keys."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from worklog.bills import closing, stored_rows
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import Bill, StoredRow
from worklog.bills.stored_rows import ProjectKey
from worklog.core import clock, ranges
from worklog.core.clock import SECOND
from worklog.core.ids import filter_key
from worklog.core.names import folded
from worklog.core.notices import Notice, distinct, notice
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.masking import MASK
from worklog.operations.push.privacy import PrivateProjects
from worklog.operations.push.situation import situation_of
from worklog.operations.timesheet import timesheet_of
from worklog.render import words
from worklog.render.timesheet.delimited import naming_its_ticket
from worklog.results.push import Reason
from worklog.results.timesheet import By, TimesheetRow
from worklog.settings.job import Job, Selection
from worklog.settings.trackers import TrackerSettings
from worklog.trackers import keys, names
from worklog.trackers.service import Service
from worklog.trackers.situation import Situation
from worklog.trackers.values import Basis, Row

_JIRA_KEY = re.compile(r"[A-Z][A-Z0-9_]*-\d+")


class Chosen(NamedTuple):
    """A client's rows of some days, divided into those that one tracker gets and those that it does not."""

    client: str  # masked
    rows: list[Row]  # to send
    unsent: list[tuple[Row, Reason]]
    situation: Situation
    notices: list[Notice]


class _Candidate(NamedTuple):
    row: TimesheetRow
    identity: keys.Identity
    path_key: str
    bill: Bill | None = None
    is_private: bool = False


def choose(when: Range, job: Job, table: TrackerSettings, service: Service) -> Chosen:
    """Return the rows that `timesheet --client` gives for whole days, without those that must not or cannot be sent."""
    job = job._replace(selection=Selection(clients=[table.client]))
    by: By | None = "ticket" if service.by_ticket else table.by
    billed = BilledTimesheet(job)
    sheet = timesheet_of(billed, when, by=by)
    live, candidates = billed.live(when), list(_candidates(when, billed, by))
    situation = situation_of(when, billed, table.client)

    rows: list[Row] = []
    unsent: list[tuple[Row, Reason]] = []
    row_keys = keys.keys([some.identity for some in candidates], [some.path_key for some in candidates])
    for key, candidate in sorted(zip(row_keys, candidates, strict=True), key=lambda pair: pair[1].row.start):
        row = _as_sent(_row(key, candidate, when, situation), candidate.row, table, service)
        if reason := "private" if candidate.is_private else _reason_not_to_send(row, service):
            unsent.append((replace(row, seconds=row.seconds or candidate.row.seconds), reason))
        else:
            rows.append(row)

    # The timesheet only reminds of an input that ends before the days do. A closing stops for it, and so does a push.
    early_ends = {bar.code for bar in live.timeline.bars_to_closing}
    notices = [
        *sheet.notices,
        *(replace(some, level="warning") if some.code in early_ends else some for some in sheet.reminders),
        *closing.kept_apart_notices(when, billed, billed.open_rows(when, "span", whole_dates=False)),
        *_no_ticket_warnings([row for row, reason in unsent if reason == "no_ticket"]),
    ]
    withheld = [
        span for row, reason in unsent if reason in ("private", "no_ticket") for span in row.basis.spans
    ]
    withheld += (
        (span.start, span.end)
        for span in live.visible.hours.spans
        if span.project.excluded or span.project.private
    )
    situation = replace(situation, withheld=Stretches(withheld), moves_entries=not service.by_ticket)
    return Chosen(sheet.addressee, rows, unsent, situation, distinct(notices))


def _candidates(when: Range, billed: BilledTimesheet, by: By | None) -> Iterator[_Candidate]:
    """Yield the stored rows, and then the live ones. Without `by`, a closed day has the rows that were billed."""
    (first, last), live = ranges.dates(when), billed.live(when)
    private = PrivateProjects(billed, when)
    for bill in billed.bills_in(when):
        bills_by = by or bill.by
        published = stored_rows.keyed(bill, bills_by, live.gate)
        for stored, (project, row) in zip(bill.rows[bills_by], published, strict=True):
            if first <= bill.filed_under(row.day) <= last:
                # Its names as they were stored, which no later masking pattern changes.
                identity = _identity(
                    row, project, name=stored.project, export_name=stored.export_name
                )._replace(
                    part=f"span {row.start}" if bills_by == "span" else _part(stored),
                    carried_to=bill.first if stored.carried_from else None,
                )
                yield _Candidate(row, identity, project.path, bill, private.has_stored(stored, project))

    def live_rows(source: BilledTimesheet) -> Iterator[_Candidate]:
        rows = source.open_rows(when, by or "day")
        for project, row in stored_rows.keyed_live(rows, source.live(when)):
            identity = _identity(row, project, name=row.project.name, export_name=row.project.export_name)
            yield _Candidate(row, identity, project.path)

    if not private.may_exist:
        yield from live_rows(billed)
        return
    # Gathered again as for a stand-up, so that no word of a private project describes another's work.
    public = list(
        live_rows(BilledTimesheet(billed.job._replace(hides_private=True, on_gathered=lambda past: None)))
    )
    starts = {candidate.row.start for candidate in public}
    yield from public
    yield from (some._replace(is_private=True) for some in live_rows(billed) if some.row.start not in starts)


def _identity(row: TimesheetRow, project: ProjectKey, *, name: str, export_name: str) -> keys.Identity:
    return keys.Identity(
        client=row.client_key,
        day=row.day,
        project=project.name,
        qualifier=folded(export_name).replace(folded(name), ""),
        part=_part(row),
        billable=row.billable,
        carried_to=None,
    )


def _part(row: TimesheetRow | StoredRow) -> str:
    """Say which of a project's day a row is. The fingerprint of a masked ticket is the first of its `filter_keys`."""
    if row.ticket is None:
        return "day"
    return row.filter_keys[0] if MASK in row.ticket and row.filter_keys else filter_key("ticket", row.ticket)


def _row(key: str, candidate: _Candidate, when: Range, situation: Situation) -> Row:
    row = candidate.row
    filed = candidate.bill.filed_under(row.day) if candidate.bill else row.day
    bounds = situation.bounds_of(filed)
    return Row(
        key=key,
        client=row.client_key,
        day=row.day,
        filed=filed,
        start=clock.moment(row.start * SECOND, when.tz),
        seconds=row.billed_seconds if row.billable else row.seconds,
        hours=row.billed_hours if row.billable else row.hours,
        billable=row.billable,
        project=row.project.export_name,
        ticket=row.ticket or "",
        description=row.description,
        basis=Basis(
            spans=[(span.start, span.end) for span in row.spans],
            day_bounds=bounds,
            signs=situation.signs.between(bounds),
            manual_files=situation.manual_files,
        ),
    )


def _as_sent(row: Row, published: TimesheetRow, table: TrackerSettings, service: Service) -> Row:
    """Fit a row to its service, as the export for that service does."""
    if not service.by_ticket:
        return replace(row, description=naming_its_ticket(published).description)
    own_ticket = names.mapped(row.ticket, table.tickets) or row.ticket
    tickets = own_ticket.upper(), names.mapped(row.project, table.projects).upper()
    ticket = next(filter(_JIRA_KEY.fullmatch, tickets), "")
    return replace(row, ticket=ticket, seconds=words.nearest_minutes(row.seconds) * 60)


def _reason_not_to_send(row: Row, service: Service) -> Reason | None:
    if not (row.billable or service.takes_unbillable):
        return "not_billable"
    if not row.seconds:
        return "too_short"
    return "no_ticket" if service.by_ticket and not row.ticket else None


def _no_ticket_warnings(rows: list[Row]) -> list[Notice]:
    if not rows:
        return []
    length, days = words.duration(sum(row.seconds for row in rows)), len({row.day for row in rows})
    projects = ", ".join(sorted({row.project for row in rows}))
    message = (
        f"{length} on {words.count(days, 'day')} has no ticket, and cannot be sent ({projects}). Set tickets.prefixes, "
        "give it a ticket in the manual file, or give its project one in the tracker's `projects`."
    )
    return [notice("timesheet", "no_ticket", message)]
