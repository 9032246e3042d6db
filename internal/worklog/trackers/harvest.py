"""Harvest, where an entry's external reference holds its marker."""

from collections.abc import Collection, Iterator
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import TypeVar
from urllib.parse import parse_qsl

from msgspec import Struct

from worklog.core.clock import Seconds
from worklog.render.words import nearest_minutes
from worklog.settings.trackers import TrackerSettings
from worklog.trackers.http import Http, segment
from worklog.trackers.names import Named, Names
from worklog.trackers.values import Content, Draft, Entry, Row, marker_in
from worklog.version import __version__

_LAST_MINUTE = 24 * 60 - 1


class _Thing(Struct):
    id: int
    name: str = ""


class _Company(Struct):
    wants_timestamp_timers: bool = False
    base_uri: str | None = None


class _TaskAssignment(Struct):
    task: _Thing
    is_active: bool = True


class _Assignment(Struct):
    project: _Thing
    client: _Thing | None = None
    is_active: bool = True
    task_assignments: list[_TaskAssignment] = []


class _Reference(Struct):
    id: str | int | None = None


class _TimeEntry(Struct):
    id: int
    spent_date: date
    hours: float
    project: _Thing
    task: _Thing
    notes: str = ""
    external_reference: _Reference | None = None
    is_billed: bool = False
    is_closed: bool = False
    is_locked: bool = False
    is_running: bool = False


class _Links(Struct):
    next: str | None = None


class _Page(Struct, kw_only=True):
    links: _Links
    next_page: int | None = None


class _Assignments(_Page):
    project_assignments: list[_Assignment]


class _TimeEntries(_Page):
    time_entries: list[_TimeEntry]


Page = TypeVar("Page", bound=_Page)


class Harvest:
    """A `Tracker` for one account. It holds the projects that the user is assigned to, with their tasks."""

    def __init__(self, http: Http, table: TrackerSettings, names: Names) -> None:
        self._http, self._names = http, names
        http.add_headers(
            {
                "Authorization": f"Bearer {http.token}",
                "Harvest-Account-Id": segment(table.account.strip()),
                "User-Agent": f"worklog/{__version__} ({ascii(table.email)[1:-1]})",
            }
        )
        self._user = http.get("/users/me", _Thing).id
        self.account = f"{table.account.strip()} {self._user}"
        self._company = http.get("/company", _Company)
        self._tasks: dict[Named, list[Named]] = {}
        for page in self._pages("/users/me/project_assignments", _Assignments, {}):
            for assignment in page.project_assignments:
                client = assignment.client.name if assignment.client else ""
                project = _named(assignment.project, assignment.is_active)._replace(client=client)
                self._tasks[project] = [
                    _named(some.task, some.is_active) for some in assignment.task_assignments
                ]

    def _pages(self, path: str, shape: type[Page], filters: dict[str, str]) -> Iterator[Page]:
        """Yield a list's pages. Of the link to the next one only the query is used, so it cannot lead elsewhere."""
        position: dict[str, str] = {}
        for _ in self._http.page_numbers():
            yield (page := self._http.get(path, shape, {**position, **filters, "per_page": 2000}))
            if page.links.next:
                position = dict(parse_qsl(page.links.next.partition("?")[2]))
            elif page.next_page:
                position = {"page": str(page.next_page)}
            else:
                return

    def entries(self, first: date, last: date, places: Collection[str]) -> list[Entry]:
        # An administrator would get everyone's without the user's id.
        filters = {"user_id": str(self._user), "from": str(first), "to": str(last)}
        pages = self._pages("/time_entries", _TimeEntries, filters)
        return [_entry(entry) for page in pages for entry in page.time_entries]

    def draft(self, row: Row) -> Draft:
        project = self._names.project(row.project, list(self._tasks))
        task = self._names.task(row.project, project, self._tasks[project])
        hours = Decimal(_minutes(row)) / 60 if self._company.wants_timestamp_timers else row.hours
        content = Content(
            place=project.id,
            task=task.id,
            start=row.day,
            seconds=_as_listed(hours),
            description=row.description,
        )
        return Draft(
            row=row,
            content=content,
            label=project.name,
            is_archived=project.is_archived or task.is_archived,
            sends_time_of_day=self._company.wants_timestamp_timers,
        )

    def create(self, draft: Draft) -> Entry:
        return _entry(self._http.write("POST", "/time_entries", _TimeEntry, body=self._body(draft)))

    def update(self, entry: Entry, draft: Draft) -> Entry:
        return _entry(
            self._http.write("PATCH", f"/time_entries/{entry.id}", _TimeEntry, body=self._body(draft))
        )

    def delete(self, entry: Entry) -> None:
        self._http.delete(f"/time_entries/{entry.id}")

    def _body(self, draft: Draft) -> dict[str, object]:
        row = draft.row
        link = self._company.base_uri or self._http.url  # a reference may need one, and this tells nothing
        return {
            "project_id": int(draft.content.place),
            "task_id": int(draft.content.task),
            "spent_date": str(row.day),
            "notes": row.description,
            "external_reference": {"id": str(draft.marker), "group_id": "worklog", "permalink": link},
            **(_times(row) if self._company.wants_timestamp_timers else {"hours": float(row.hours)}),
        }


def _named(thing: _Thing, is_active: bool) -> Named:
    return Named(str(thing.id), thing.name, is_archived=not is_active)


def _as_listed(hours: Decimal) -> Seconds:
    """Convert hours to seconds by way of two decimals, which may be all that Harvest gives back."""
    return int((hours * 100).to_integral_value(ROUND_HALF_UP)) * 36


def _minutes(row: Row) -> int:
    """Return a row's length for an account that takes times of day. Equal times could mean a whole day."""
    return min(max(1, nearest_minutes(row.seconds)), _LAST_MINUTE)


def _times(row: Row) -> dict[str, object]:
    """Return a row's start and end. One that would run past midnight starts earlier, as an entry has one date."""

    def spelled(minute: int) -> str:
        return f"{(minute // 60 + 11) % 12 + 1}:{minute % 60:02}{'am' if minute < 720 else 'pm'}"

    start = min(row.start.hour * 60 + row.start.minute, _LAST_MINUTE - _minutes(row))
    return {"started_time": spelled(start), "ended_time": spelled(start + _minutes(row))}


def _entry(entry: _TimeEntry) -> Entry:
    # An administrator's token could change all of these, so they are checked here.
    locks = {
        "invoiced": entry.is_billed,
        "approved": entry.is_closed,
        "locked": entry.is_locked,
        "running": entry.is_running,
    }
    content = Content(
        place=str(entry.project.id),
        task=str(entry.task.id),
        start=entry.spent_date,
        seconds=_as_listed(Decimal(str(entry.hours))),
        description=entry.notes,
    )
    return Entry(
        id=str(entry.id),
        content=content,
        label=entry.project.name,
        marker=marker_in(entry.external_reference and entry.external_reference.id),
        lock=next((lock for lock, holds in locks.items() if holds), ""),
    )
