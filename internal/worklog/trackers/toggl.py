"""Toggl Track, which has no field for an id, and does not say which entries are locked."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date, timedelta

from msgspec import Struct

from worklog.settings.trackers import TrackerSettings
from worklog.trackers.errors import TrackerError
from worklog.trackers.http import Http
from worklog.trackers.names import Named, Names
from worklog.trackers.values import Content, Draft, Entry, Row, ZonedTime, in_seconds, in_utc

_PAGE_SIZE = 200
_MOST_LISTED = 1000  # the list of entries stops there, and has no further pages
_LONGEST_DESCRIPTION = 3000
_DAY = timedelta(days=1)


class _Workspace(Struct):
    id: int
    name: str = ""
    organization_id: int | None = None
    premium: bool = True


class _Client(Struct):
    id: int
    name: str


class _Task(Struct):
    id: int
    name: str
    project_id: int | None = None
    active: bool = True


class _Me(Struct):
    id: int
    default_workspace_id: int | None = None
    workspaces: list[_Workspace] = []
    clients: list[_Client] = []
    tasks: list[_Task] = []


class _Quota(Struct):
    remaining: int
    resets_in_secs: int | None = None
    organization_id: int | None = None


class _Project(Struct):
    id: int
    name: str
    client_id: int | None = None
    client_name: str | None = None
    active: bool = True


class _TimeEntry(Struct):
    id: int
    workspace_id: int
    start: ZonedTime
    duration: int  # negative while its timer runs
    description: str = ""
    project_id: int | None = None
    task_id: int | None = None
    billable: bool = False
    tags: list[str] = []
    server_deleted_at: str | None = None


class Toggl:
    """A `Tracker` for one workspace. It holds its projects and tasks.

    Requests under `/me` have an allowance of their own, so all that can be is read there.
    """

    def __init__(self, http: Http, table: TrackerSettings, names: Names) -> None:
        self._http, self._names = http, names
        http.sign_in(http.token, "api_token")
        self._me = http.get("/me", _Me, {"with_related_data": "true"}, is_free=True)
        workspaces = {Named(str(some.id), some.name): some for some in _workspaces(self._me, table)}
        self._workspace = workspaces[names.workspace(list(workspaces))]
        self._path = f"/workspaces/{self._workspace.id}"
        self.account = f"{self._workspace.id} {self._me.id}"
        if table.requests_per_hour is None:
            self._ask_what_is_left()
        self._projects = {project.id: project for project in self._all_projects()}

    def _ask_what_is_left(self) -> None:
        """Give the budget Toggl's own count. Without an answer, it goes on counting by itself."""
        with suppress(TrackerError):
            for quota in self._http.get("/me/quota", list[_Quota], is_free=True):
                if quota.organization_id and quota.organization_id == self._workspace.organization_id:
                    self._http.budget.trust(quota.remaining, quota.resets_in_secs or 0)

    def _all_projects(self) -> Iterator[Named]:
        clients = {client.id: client.name for client in self._me.clients}
        for number in self._http.page_numbers():
            page = self._http.get(
                f"{self._path}/projects", list[_Project], {"page": number, "per_page": _PAGE_SIZE}
            )
            for project in page:
                client = project.client_name or clients.get(project.client_id or 0, "")
                yield Named(str(project.id), project.name, client, is_archived=not project.active)
            if len(page) < _PAGE_SIZE:
                return

    def entries(self, first: date, last: date, places: Collection[str]) -> list[Entry]:
        return [
            self._entry(entry)
            for entry in self._between(first - _DAY, last + 2 * _DAY)
            if entry.workspace_id == self._workspace.id and not entry.server_deleted_at
        ]

    def _between(self, start: date, end: date) -> list[_TimeEntry]:
        """List the entries from one midnight in UTC to another, in halves if the list may have been cut short."""
        query = {"start_date": f"{start}T00:00:00Z", "end_date": f"{end}T00:00:00Z"}
        entries = self._http.get("/me/time_entries", list[_TimeEntry], query, is_free=True)
        if len(entries) < _MOST_LISTED:
            return entries
        if end - start <= _DAY:
            raise TrackerError(f"Toggl cannot list all of the entries of {start}.")
        middle = start + (end - start).days // 2 * _DAY
        return self._between(start, middle) + self._between(middle, end)

    def draft(self, row: Row) -> Draft:
        project, task = self._names.project(row.project, list(self._projects.values())), Named("", "")
        if self._names.task_name(row.project):
            tasks = [
                Named(str(some.id), some.name, is_archived=not some.active)
                for some in self._me.tasks
                if str(some.project_id) == project.id
            ]
            task = self._names.task(row.project, project, tasks)
        content = Content(
            place=project.id,
            task=task.id,
            start=in_seconds(row.start),
            seconds=row.seconds,
            description=row.description[:_LONGEST_DESCRIPTION].rstrip(),
            billable=row.billable and self._workspace.premium,  # a paid feature
        )
        return Draft(
            row=row, content=content, label=project.name, is_archived=project.is_archived or task.is_archived
        )

    def create(self, draft: Draft) -> Entry:
        return self._entry(
            self._http.write("POST", f"{self._path}/time_entries", _TimeEntry, body=self._body(draft))
        )

    def update(self, entry: Entry, draft: Draft) -> Entry:
        # A field that is left out stays as it was.
        body = ({"task_id": None} if entry.content.task else {}) | self._body(draft)
        return self._entry(
            self._http.write("PUT", f"{self._path}/time_entries/{entry.id}", _TimeEntry, body=body)
        )

    def delete(self, entry: Entry) -> None:
        self._http.delete(f"{self._path}/time_entries/{entry.id}")

    def _body(self, draft: Draft) -> dict[str, object]:
        content, start = draft.content, in_seconds(draft.row.start)
        return {
            "workspace_id": self._workspace.id,
            "created_with": "worklog",
            "project_id": int(content.place),
            "start": in_utc(start),
            "stop": in_utc(start + content.seconds),
            "duration": content.seconds,
            "description": content.description,
            "billable": content.billable,
            **({"task_id": int(content.task)} if content.task else {}),
        }

    def _entry(self, entry: _TimeEntry) -> Entry:
        content = Content(
            place=str(entry.project_id or ""),
            task=str(entry.task_id or ""),
            start=in_seconds(entry.start),
            seconds=max(0, entry.duration),
            description=entry.description,
            billable=entry.billable,
            extras=tuple(sorted(entry.tags)),
        )
        project = self._projects.get(content.place)
        lock = "running" if entry.duration < 0 else ""
        return Entry(id=str(entry.id), content=content, label=project.name if project else "", lock=lock)


def _workspaces(me: _Me, table: TrackerSettings) -> list[_Workspace]:
    """Return the user's workspaces. If Toggl lists none, that is the one whose id the table gives, or the default one."""
    chosen = table.workspace.strip()
    only = int(chosen) if chosen.isdecimal() else me.default_workspace_id
    return me.workspaces or ([_Workspace(only)] if only else [])
