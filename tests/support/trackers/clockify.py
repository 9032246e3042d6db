from datetime import datetime, timedelta, timezone

from support.trackers.server import ME, TOKEN, Booking, Reply, StandIn, utc

_ACCOUNTS_ZONE = timezone(timedelta(hours=14))
_WORKSPACE = "/workspaces/w55"


class Clockify(StandIn):
    """It reads a list's bounds in the account's zone, an update replaces every field, and the user overrides locks."""

    kind, base, settings = "clockify", "/api/v1", "requests_per_hour = 0"
    routes = (
        ("GET", "/user", "user"),
        ("GET", _WORKSPACE + "/projects", "list_projects"),
        ("GET", _WORKSPACE + r"/projects/(\d+)/tasks", "list_tasks"),
        ("GET", _WORKSPACE + r"/user/u(\d+)/time-entries", "list"),
        ("POST", _WORKSPACE + "/time-entries", "create"),
        ("PUT", _WORKSPACE + r"/time-entries/(\d+)", "update"),
        ("DELETE", _WORKSPACE + r"/time-entries/(\d+)", "delete"),
    )

    def __init__(self):
        super().__init__()
        self.workspaces, self.rounds_to = ["w55"], 1

    def is_signed_in(self, headers):
        return headers["X-Api-Key"] == TOKEN

    def user(self, request):
        memberships = [
            {"membershipType": "WORKSPACE", "membershipStatus": "ACTIVE", "targetId": id}
            for id in self.workspaces
        ]
        asked = request.query.get("include-memberships") == "true"
        return Reply(
            200, {"id": f"u{ME}", "defaultWorkspace": "w55", "memberships": memberships if asked else []}
        )

    def _paged(self, request, items):
        page, is_last = self.page(items, request.query.get("page", 1), request.query.get("page-size", 50))
        return Reply(200, page, {"Last-Page": str(is_last).lower()})

    def list_projects(self, request):
        projects = [
            {"id": str(id), "name": some.name, "clientName": some.client, "archived": some.is_archived}
            for id, some in enumerate(self.projects, 100)
        ]
        return self._paged(request, projects)

    def list_tasks(self, request, id):
        tasks = enumerate(self.project(id).tasks, int(id) * 10)
        return self._paged(request, [{"id": str(id), "name": name, "status": "ACTIVE"} for id, name in tasks])

    def list(self, request, user):
        start, end = (
            datetime.fromisoformat(request.query[name]).replace(tzinfo=_ACCOUNTS_ZONE)
            for name in ("start", "end")
        )
        listed = [some for some in self.bookings if some.user == int(user) and start <= some.start < end]
        return self._paged(request, list(map(self._json, listed)))

    def create(self, request):
        return Reply(201, self._json(self.book(Booking(**self._fields(request.body)))))

    def update(self, request, id):
        vars(self.booking(id)).update(self._fields(request.body))
        return Reply(200, self._json(self.booking(id)))

    def delete(self, request, id):
        self.bookings.remove(self.booking(id))
        return Reply(204)

    def _fields(self, body):
        start, end = map(datetime.fromisoformat, (body["start"], body["end"]))
        return {
            "place": self.project(body["projectId"]).name,
            "task": self.task_name(body["projectId"], body.get("taskId")),
            "start": start,
            "seconds": int((end - start).total_seconds()) // self.rounds_to * self.rounds_to,
            "text": body["description"],
            "billable": body["billable"],
            "tags": body.get("tagIds", []),
            "marker": body.get("customFields"),
        }

    def _json(self, booking):
        return {
            "id": str(booking.id),
            "userId": f"u{booking.user}",
            "projectId": str(self.project_id(booking.place)),
            "taskId": str(self.task_id(booking.place, booking.task)) if booking.task else None,
            "timeInterval": {
                "start": utc(booking.start),
                "end": utc(booking.start + timedelta(seconds=booking.seconds)),
            },
            "description": booking.text,
            "billable": booking.billable,
            "tagIds": booking.tags or None,
            "customFieldValues": booking.marker or [],
            "isLocked": booking.is_locked,
        }
