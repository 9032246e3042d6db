"""Clockify, whose only field for an id needs a paid plan."""

from collections.abc import Collection, Iterator
from datetime import date, timedelta
from functools import cache
from typing import TypeVar

from msgspec import Struct

from worklog.settings.trackers import TrackerSettings
from worklog.trackers.http import Http, segment
from worklog.trackers.names import Named, Names
from worklog.trackers.values import Content, Draft, Entry, Row, ZonedTime, in_seconds, in_utc

Item = TypeVar("Item")

_PAGE_SIZE = 1000  # large, as each page costs one of the hour's requests
_USUAL_PAGE_SIZE = 50
_LONGEST_DESCRIPTION = 3000


class _Membership(Struct, rename="camel"):
    membership_type: str = ""
    membership_status: str = "ACTIVE"
    target_id: str = ""


class _User(Struct, rename="camel"):
    id: str
    default_workspace: str | None = None
    memberships: list[_Membership] = []


class _Project(Struct, rename="camel"):
    id: str
    name: str
    client_name: str = ""
    archived: bool = False


class _Task(Struct):
    id: str
    name: str
    status: str = "ACTIVE"


class _Interval(Struct):
    start: ZonedTime
    end: ZonedTime | None = None  # None while its timer runs


class _CustomField(Struct, rename="camel"):
    custom_field_id: str
    value: object = None


class _TimeEntry(Struct, rename="camel"):
    id: str
    time_interval: _Interval
    description: str = ""
    project_id: str = ""
    task_id: str = ""
    billable: bool = False
    tag_ids: list[str] = []
    custom_field_values: list[_CustomField] = []
    is_locked: bool = False


class Clockify:
    """A `Tracker` for one workspace. It holds its projects, and the custom fields of the entries that it has read."""

    def __init__(self, http: Http, table: TrackerSettings, names: Names) -> None:
        self._http, self._names = http, names
        http.add_headers({"X-Api-Key": http.token})
        user = http.get("/user", _User, {"include-memberships": "true"})
        workspaces = [
            membership.target_id
            for membership in user.memberships
            if (membership.membership_type, membership.membership_status) == ("WORKSPACE", "ACTIVE")
        ] or list(filter(None, [table.workspace.strip() or user.default_workspace]))
        workspace = names.workspace([Named(id, "") for id in dict.fromkeys(workspaces)]).id
        self._user, self._path = user.id, f"/workspaces/{segment(workspace)}"
        self.account = f"{workspace} {user.id}"
        self._projects = {
            project.id: Named(project.id, project.name, project.client_name, project.archived)
            for project in self._all("/projects", list[_Project], {})
        }
        self._tasks = cache(self._read_tasks)
        self._custom_fields: dict[str, list[_CustomField]] = {}

    def _all(self, path: str, shape: type[list[Item]], filters: dict[str, str]) -> Iterator[Item]:
        """Yield the items of all pages. Without the header that ends them, a page's size may have been capped."""
        for number in self._http.page_numbers():
            query: dict[str, str | int] = {**filters, "page": number, "page-size": _PAGE_SIZE}
            page, headers = self._http.get_page(self._path + path, shape, query)
            yield from page
            is_last = headers.get("Last-Page", str(len(page) < _USUAL_PAGE_SIZE)).lower() == "true"
            if is_last or not page:
                return

    def _read_tasks(self, project: str) -> list[Named]:
        tasks = self._all(f"/projects/{segment(project)}/tasks", list[_Task], {})
        return [Named(task.id, task.name, is_archived=task.status == "DONE") for task in tasks]

    def entries(self, first: date, last: date, places: Collection[str]) -> list[Entry]:
        # The bounds are read in the account's zone, whatever their Z says, and two zones can be 26 hours apart.
        start, end = first - timedelta(days=2), last + timedelta(days=3)
        bounds = {"start": f"{start}T00:00:00Z", "end": f"{end}T00:00:00Z"}
        return list(
            map(self._entry, self._all(f"/user/{segment(self._user)}/time-entries", list[_TimeEntry], bounds))
        )

    def draft(self, row: Row) -> Draft:
        project, task = self._names.project(row.project, list(self._projects.values())), Named("", "")
        if self._names.task_name(row.project):
            task = self._names.task(row.project, project, self._tasks(project.id))
        content = Content(
            place=project.id,
            task=task.id,
            start=in_seconds(row.start),
            seconds=row.seconds,
            description=row.description[:_LONGEST_DESCRIPTION].rstrip(),
            billable=row.billable,
        )
        return Draft(
            row=row, content=content, label=project.name, is_archived=project.is_archived or task.is_archived
        )

    def create(self, draft: Draft) -> Entry:
        return self._entry(
            self._http.write("POST", f"{self._path}/time-entries", _TimeEntry, body=_body(draft))
        )

    def update(self, entry: Entry, draft: Draft) -> Entry:
        # An update may replace every field, so those that worklog does not set are sent back.
        body = _body(draft) | {"tagIds": list(entry.content.extras)}
        if fields := self._custom_fields[entry.id]:
            body["customFields"] = [
                {"customFieldId": some.custom_field_id, "value": some.value} for some in fields
            ]
        return self._entry(self._http.write("PUT", self._path_of(entry), _TimeEntry, body=body))

    def delete(self, entry: Entry) -> None:
        self._http.delete(self._path_of(entry))

    def _path_of(self, entry: Entry) -> str:
        return f"{self._path}/time-entries/{segment(entry.id)}"

    def _entry(self, entry: _TimeEntry) -> Entry:
        self._custom_fields[entry.id] = [some for some in entry.custom_field_values if some.value is not None]
        start, end = entry.time_interval.start, entry.time_interval.end
        content = Content(
            place=entry.project_id,
            task=entry.task_id,
            start=in_seconds(start),
            seconds=in_seconds(end or start) - in_seconds(start),
            description=entry.description,
            billable=entry.billable,
            extras=tuple(sorted(entry.tag_ids)),
        )
        project = self._projects.get(content.place)
        lock = "locked" if entry.is_locked else "" if end else "running"
        return Entry(id=entry.id, content=content, label=project.name if project else "", lock=lock)


def _body(draft: Draft) -> dict[str, object]:
    content, start = draft.content, in_seconds(draft.row.start)
    return {
        "projectId": content.place,
        "start": in_utc(start),
        "end": in_utc(start + content.seconds),
        "description": content.description,
        "billable": content.billable,
        **({"taskId": content.task} if content.task else {}),
    }
