import re
from datetime import date, datetime, timedelta, timezone

from support.trackers.server import EMAIL, ME, TOKEN, Booking, RefusalError, Reply, StandIn, basic

_ACCOUNTS_ZONE = timezone(timedelta(hours=-7))
_WORKLOGS = r"/rest/api/3/issue/([^/]+)/worklog"


class Jira(StandIn):
    """A booking that is locked stands for an issue that is not editable. The search can lag behind."""

    kind, settings = "jira", f'email = "{EMAIL}"'
    routes = (
        ("GET", "/rest/api/3/myself", "myself"),
        ("GET", "/rest/api/3/search/jql", "search"),
        ("GET", _WORKLOGS, "list"),
        ("POST", _WORKLOGS, "create"),
        ("PUT", _WORKLOGS + r"/(\d+)", "update"),
        ("DELETE", _WORKLOGS + r"/(\d+)", "delete"),
    )

    def __init__(self):
        super().__init__()
        self.tickets, self.former_keys = {f"ACME-{number}" for number in range(1, 10)}, {}
        self.search_lags, self.mails, self.estimate_changes = False, 0, 0

    def is_signed_in(self, headers):
        return headers["Authorization"] == basic(EMAIL, TOKEN)

    def myself(self, request):
        return Reply(200, {"accountId": f"user:{ME}", "emailAddress": EMAIL, "active": True})

    def search(self, request):
        pattern = r'worklogAuthor = currentUser\(\) AND worklogDate >= "(.*)" AND worklogDate <= "(.*)"'
        first, last = map(date.fromisoformat, re.fullmatch(pattern, request.query["jql"]).groups())
        mine = (some for some in self.bookings if some.user == ME and not self.search_lags)
        keys = sorted(
            {some.place for some in mine if first <= some.start.astimezone(_ACCOUNTS_ZONE).date() <= last}
        )
        number = int(request.query.get("nextPageToken", 1))
        page, is_last = self.page(keys, number, request.query.get("maxResults", 50))
        more = {} if is_last else {"nextPageToken": str(number + 1)}
        return Reply(200, {"issues": [{"id": "1", "key": key} for key in page], "isLast": is_last, **more})

    def _ticket(self, key):
        if (key := self.former_keys.get(key, key)) not in self.tickets:
            raise RefusalError(404, "Issue does not exist or you do not have permission to see it.")
        return key

    def list(self, request, key):
        ticket, skipped = self._ticket(key), int(request.query.get("startAt", 0))
        after, before = (int(request.query[name]) / 1000 for name in ("startedAfter", "startedBefore"))
        listed = [
            some
            for some in self.bookings
            if some.place == ticket and after <= some.start.timestamp() < before
        ]
        page = [self._json(some, request) for some in listed[skipped : skipped + self.page_size]]
        return Reply(
            200, {"startAt": skipped, "maxResults": self.page_size, "total": len(listed), "worklogs": page}
        )

    def create(self, request, key):
        booking = Booking(self._ticket(key), **self._fields(request))
        self._note_write(request)
        return Reply(201, self._json(self.book(booking), request))

    def update(self, request, key, id):
        booking = self._editable(key, id)
        vars(booking).update(self._fields(request))
        self._note_write(request)
        return Reply(200, self._json(booking, request))

    def delete(self, request, key, id):
        self.bookings.remove(self._editable(key, id))
        self._note_write(request)
        return Reply(204)

    def _editable(self, key, id):
        if (booking := self.booking(id)).place != self._ticket(key):
            raise RefusalError(404, "Cannot find worklog")
        if booking.is_locked:
            raise RefusalError(400, "The issue is in a non-editable workflow state.")
        return booking

    def _note_write(self, request):
        self.mails += request.query.get("notifyUsers") != "false"
        self.estimate_changes += request.query.get("adjustEstimate") != "leave"

    def _fields(self, request):
        body = request.body
        if (
            not re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{3}[+-]\d{4}", body["started"])
            or body["timeSpentSeconds"] < 60
        ):
            raise RefusalError(400, "Invalid worklog")
        [paragraph] = body["comment"]["content"]
        return {
            "start": datetime.fromisoformat(body["started"]),
            "seconds": body["timeSpentSeconds"] // 60 * 60,
            "text": "".join(node["text"] for node in paragraph["content"]),
            "marker": body.get("properties"),
        }

    def _json(self, booking, request):
        paragraph = {"type": "paragraph", "content": [{"type": "text", "text": booking.text}]}
        return {
            "id": str(booking.id),
            "author": {"accountId": f"user:{booking.user}"},
            "started": f"{booking.start.astimezone(_ACCOUNTS_ZONE):%Y-%m-%dT%H:%M:%S.000%z}",
            "timeSpentSeconds": booking.seconds,
            "comment": {"type": "doc", "version": 1, "content": [paragraph]},
            **({"properties": booking.marker or []} if request.query.get("expand") == "properties" else {}),
        }
