from datetime import datetime

from support.trackers.server import ME, TOKEN, Booking, RefusalError, Reply, StandIn, basic, utc

_ENTRIES = r"/workspaces/(\d+)/time_entries"


class Toggl(StandIn):
    """It does not show a lock, cuts its list of entries short without a word, and answers 402 over the hourly limit."""

    kind, base = "toggl", "/api/v9"
    routes = (
        ("GET", "/me", "me"),
        ("GET", "/me/quota", "quota"),
        ("GET", "/me/time_entries", "list"),
        ("GET", r"/workspaces/\d+/projects", "list_projects"),
        ("POST", _ENTRIES, "create"),
        ("PUT", _ENTRIES + r"/(\d+)", "update"),
        ("DELETE", _ENTRIES + r"/(\d+)", "delete"),
    )

    def __init__(self):
        super().__init__()
        self.workspaces, self.is_premium, self.tells_quota = {55: "Acme"}, True, True
        self.workspace_of = {}  # by a booking's id

    def is_signed_in(self, headers):
        return headers["Authorization"] == basic(TOKEN, "api_token")

    def is_limited(self, request):
        return "/workspaces/" in request.path

    def over_the_limit(self):
        return RefusalError(402, "You have hit your hourly limit", {"X-Toggl-Quota-Resets-In": "1800"})

    def _client_ids(self):
        return {project.client: id for id, project in enumerate(self.projects, 500) if project.client}

    def me(self, request):
        related = {
            "workspaces": [
                {"id": id, "name": name, "organization_id": 9, "premium": self.is_premium}
                for id, name in self.workspaces.items()
            ],
            "clients": [{"id": id, "name": name} for name, id in self._client_ids().items()],
            "tasks": [
                {"id": id * 10 + index, "name": task, "project_id": id, "active": True}
                for id, project in enumerate(self.projects, 100)
                for index, task in enumerate(project.tasks)
            ],
        }
        me = {"id": ME, "api_token": TOKEN, "default_workspace_id": 55}
        return Reply(200, me | related if request.query.get("with_related_data") == "true" else me)

    def quota(self, request):
        left = 600 if self.allowance is None else self.allowance
        of_user = {"organization_id": None, "remaining": 27, "total": 30, "resets_in_secs": 900}
        of_workspace = {"organization_id": 9, "remaining": left, "total": 30, "resets_in_secs": 1800}
        return Reply(200, [of_user, of_workspace] if self.tells_quota else [of_user])

    def list_projects(self, request):
        projects = [
            {
                "id": id,
                "name": some.name,
                "client_id": self._client_ids().get(some.client),
                "active": not some.is_archived,
            }
            for id, some in enumerate(self.projects, 100)
        ]
        size, number = min(int(request.query.get("per_page", 151)), 200), int(request.query.get("page", 1))
        return Reply(200, projects[(number - 1) * size : number * size])

    def list(self, request):
        start, end = (datetime.fromisoformat(request.query[name]) for name in ("start_date", "end_date"))
        listed = [some for some in self.bookings if some.user == ME and start <= some.start < end]
        return Reply(
            200, list(map(self._json, sorted(listed, key=lambda some: some.start, reverse=True)[:1000]))
        )

    def create(self, request, workspace):
        if not request.body["created_with"] or request.body["workspace_id"] != int(workspace):
            raise RefusalError(400, "Invalid time entry")
        booking = self.book(Booking(**self._fields(request.body)))
        self.workspace_of[booking.id] = int(workspace)
        return Reply(200, self._json(booking))

    def update(self, request, workspace, id):
        vars(self._unlocked(id)).update(self._fields(request.body))
        return Reply(200, self._json(self.booking(id)))

    def delete(self, request, workspace, id):
        self.bookings.remove(self._unlocked(id))
        return Reply(200)

    def _unlocked(self, id):
        if self.booking(id).is_locked:
            raise RefusalError(400, "Entries can't be added or edited in this period")
        return self.booking(id)

    def _fields(self, body):
        start = datetime.fromisoformat(body["start"])
        if (datetime.fromisoformat(body["stop"]) - start).total_seconds() != body["duration"]:
            raise RefusalError(400, "Stop and duration mismatch")
        if body["billable"] and not self.is_premium:
            raise RefusalError(402, "That needs a paid plan")
        return {
            "place": self.project(body["project_id"]).name,
            "start": start,
            "seconds": body["duration"],
            "text": body["description"],
            "billable": body["billable"],
            **({"task": self.task_name(body["project_id"], body["task_id"])} if "task_id" in body else {}),
        }

    def _json(self, booking):
        return {
            "id": booking.id,
            "workspace_id": self.workspace_of.get(booking.id, 55),
            "project_id": self.project_id(booking.place),
            "task_id": self.task_id(booking.place, booking.task) if booking.task else None,
            "start": utc(booking.start).replace("Z", "+00:00"),
            "duration": booking.seconds,
            "description": booking.text,
            "billable": booking.billable,
            "tags": booking.tags or None,
            "server_deleted_at": None,
        }
