"""Jira Cloud, whose entries are the worklogs of issues. A property of each holds its marker."""

from collections.abc import Collection, Iterator
from datetime import UTC, date, timedelta
from urllib.parse import urlsplit

from msgspec import Struct

from worklog.core import clock
from worklog.settings.trackers import TrackerSettings
from worklog.trackers.errors import RefusedError
from worklog.trackers.http import Http, segment
from worklog.trackers.names import Names
from worklog.trackers.values import Content, Draft, Entry, Row, ZonedTime, in_seconds, marker_in

_PROPERTY = "worklog.push"
# By default, every write mails the watchers and changes the remaining estimate.
_QUIETLY = {"notifyUsers": "false", "adjustEstimate": "leave"}


class _User(Struct, rename="camel"):
    account_id: str = ""


class _Me(Struct, rename="camel"):
    account_id: str


class _Issue(Struct):
    key: str


class _Issues(Struct, rename="camel"):
    issues: list[_Issue]
    next_page_token: str | None = None


class _Node(Struct):
    """A part of a comment, in the Atlassian Document Format."""

    type: str
    text: str = ""
    content: "list[_Node] | None" = None

    @property
    def plain(self) -> str:
        if self.content is None:
            return self.text if self.type in ("text", "doc", "paragraph") else f"[{self.type}]"
        return ("\n" if self.type == "doc" else "").join(node.plain for node in self.content)


class _Property(Struct):
    key: str
    value: object = None


class _Worklog(Struct, rename="camel"):
    id: str
    started: ZonedTime
    time_spent_seconds: int
    author: _User | None = None
    comment: _Node | None = None
    visibility: object = None
    properties: list[_Property] = []


class _Worklogs(Struct):
    worklogs: list[_Worklog]
    total: int


class Jira:
    """A `Tracker` for one site. It remembers which tickets `entries` found there."""

    def __init__(self, http: Http, table: TrackerSettings, names: Names) -> None:
        self._http, self._names, self._tickets = http, names, set[str]()
        self._api = "" if http.url.endswith("/rest/api/3") else "/rest/api/3"
        http.sign_in(table.email, http.token)
        self._user = http.get(f"{self._api}/myself", _Me).account_id
        # A user has one id on all sites.
        self.account = f"{urlsplit(http.url).netloc.lower()} {self._user}"

    def entries(self, first: date, last: date, places: Collection[str]) -> list[Entry]:
        first, last = first - timedelta(days=1), last + timedelta(days=2)
        entries: dict[str, Entry] = {}
        # The search lags behind writes, so it only adds tickets. An issue that was moved answers to both its keys.
        for ticket in dict.fromkeys([*places, *self._tickets_worked_on(first, last)]):
            try:
                worklogs = list(self._worklogs(ticket, first, last))
            except RefusedError as error:
                if error.status != 404:
                    raise
                continue
            self._tickets.add(ticket)
            for worklog in worklogs:
                if worklog.author and worklog.author.account_id == self._user:
                    entries.setdefault(worklog.id, _entry(worklog, ticket))
        return list(entries.values())

    def _tickets_worked_on(self, first: date, last: date) -> Iterator[str]:
        jql = f'worklogAuthor = currentUser() AND worklogDate >= "{first}" AND worklogDate <= "{last}"'
        query = {"jql": jql, "fields": "key", "maxResults": "100"}
        for _ in self._http.page_numbers():
            page = self._http.get(f"{self._api}/search/jql", _Issues, query)
            yield from (issue.key for issue in page.issues)
            if not page.next_page_token:
                return
            query["nextPageToken"] = page.next_page_token

    def _worklogs(self, ticket: str, first: date, last: date) -> Iterator[_Worklog]:
        bounds = {"startedAfter": clock.day_start(first, UTC), "startedBefore": clock.day_start(last, UTC)}
        count = 0
        for _ in self._http.page_numbers():
            page = self._http.get(
                self._path(ticket), _Worklogs, {**bounds, "startAt": count, "expand": "properties"}
            )
            yield from page.worklogs
            count += len(page.worklogs)
            if not page.worklogs or count >= page.total:
                return

    def draft(self, row: Row) -> Draft:
        if row.ticket not in self._tickets:
            raise self._names.unknown_ticket(row.ticket, self._tickets)
        content = Content(
            place=row.ticket, start=in_seconds(row.start), seconds=row.seconds, description=row.description
        )
        return Draft(row=row, content=content, label=row.ticket)

    def create(self, draft: Draft) -> Entry:
        ticket = draft.content.place
        return _entry(
            self._http.write("POST", self._path(ticket), _Worklog, body=_body(draft), query=_QUIETLY), ticket
        )

    def update(self, entry: Entry, draft: Draft) -> Entry:
        worklog = self._http.write("PUT", self._path_of(entry), _Worklog, body=_body(draft), query=_QUIETLY)
        return _entry(worklog, entry.content.place)

    def delete(self, entry: Entry) -> None:
        self._http.delete(self._path_of(entry), _QUIETLY)

    def _path(self, ticket: str) -> str:
        return f"{self._api}/issue/{segment(ticket)}/worklog"

    def _path_of(self, entry: Entry) -> str:
        return f"{self._path(entry.content.place)}/{segment(entry.id)}"


def _body(draft: Draft) -> dict[str, object]:
    # A text node is never read as markup.
    paragraph = {"type": "paragraph", "content": [{"type": "text", "text": draft.content.description}]}
    return {
        "started": f"{draft.row.start:%Y-%m-%dT%H:%M:%S.000%z}",
        "timeSpentSeconds": draft.content.seconds,
        "comment": {"type": "doc", "version": 1, "content": [paragraph]},
        "properties": [{"key": _PROPERTY, "value": {"id": str(draft.marker)}}],
    }


def _entry(worklog: _Worklog, ticket: str) -> Entry:
    value = next((candidate.value for candidate in worklog.properties if candidate.key == _PROPERTY), None)
    content = Content(
        place=ticket,
        start=in_seconds(worklog.started),
        seconds=worklog.time_spent_seconds,
        description=worklog.comment.plain if worklog.comment else "",
        extras=("restricted",) if worklog.visibility else (),
    )
    marker = marker_in(value.get("id")) if isinstance(value, dict) else None
    return Entry(id=worklog.id, content=content, label=ticket, marker=marker)
