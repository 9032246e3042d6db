from datetime import UTC, datetime

from support.trackers.server import EMAIL, ME, TOKEN, Booking, RefusalError, Reply, StandIn


class Harvest(StandIn):
    """The user is an administrator, who sees everyone's entries and can change an invoiced one. Only links lead to pages."""

    kind, base, settings = "harvest", "/v2", f'account = 4242\nemail = "{EMAIL}"'
    routes = (
        ("GET", "/users/me", "me"),
        ("GET", "/company", "company"),
        ("GET", "/users/me/project_assignments", "assignments"),
        ("GET", "/time_entries", "list"),
        ("POST", "/time_entries", "create"),
        ("PATCH", r"/time_entries/(\d+)", "update"),
        ("DELETE", r"/time_entries/(\d+)", "delete"),
    )

    def __init__(self):
        super().__init__()
        self.wants_timestamps, self.links_to = False, self.url

    def is_signed_in(self, headers):
        if "@" not in headers["User-Agent"]:
            raise RefusalError(400, "The User-Agent needs a contact")
        return (headers["Authorization"], headers["Harvest-Account-Id"]) == (f"Bearer {TOKEN}", "4242")

    def me(self, request):
        return Reply(200, {"id": ME, "email": EMAIL, "access_roles": ["administrator"]})

    def company(self, request):
        return Reply(
            200, {"base_uri": "https://acme.example", "wants_timestamp_timers": self.wants_timestamps}
        )

    def _paged(self, request, name, items):
        number = int(request.query.get("page", 1))
        page, is_last = self.page(items, number, request.query.get("per_page", 2000))
        url = self.links_to + request.path.removeprefix(self.base)
        links = {"first": url, "last": url, "next": None if is_last else f"{url}?page={number + 1}"}
        numbers = {"page": number, "next_page": None, "previous_page": None, "per_page": self.page_size}
        totals = {"total_entries": len(items), "total_pages": -(-len(items) // self.page_size)}
        return Reply(200, {name: page, "links": links, **numbers, **totals})

    def assignments(self, request):
        assignments = [
            {
                "is_active": not project.is_archived,
                "project": {"id": id, "name": project.name},
                "client": {"id": 1, "name": project.client},
                "task_assignments": [
                    {"is_active": True, "task": {"id": id * 10 + index, "name": task}}
                    for index, task in enumerate(project.tasks)
                ],
            }
            for id, project in enumerate(self.projects, 100)
        ]
        return self._paged(request, "project_assignments", assignments)

    def list(self, request):
        query = request.query
        listed = [
            self._json(some)
            for some in self.bookings
            if query["from"] <= str(some.start.date()) <= query["to"]
            and int(query.get("user_id", some.user)) == some.user
        ]
        return self._paged(request, "time_entries", listed)

    def create(self, request):
        return Reply(201, self._json(self.book(Booking(**self._fields(request.body)))))

    def update(self, request, id):
        vars(self.booking(id)).update(self._fields(request.body))
        return Reply(200, self._json(self.booking(id)))

    def delete(self, request, id):
        self.bookings.remove(self.booking(id))
        return Reply(200)

    def _fields(self, body):
        def at(time):
            return datetime.strptime(f"{body['spent_date']} {time}", "%Y-%m-%d %I:%M%p").replace(tzinfo=UTC)

        if self.wants_timestamps:
            start, seconds = (
                at(body["started_time"]),
                (at(body["ended_time"]) - at(body["started_time"])).seconds,
            )
        else:
            start, seconds = at("12:00am"), round(body["hours"] * 3600)
        return {
            "place": self.project(body["project_id"]).name,
            "task": self.task_name(body["project_id"], body["task_id"]),
            "start": start,
            "seconds": seconds,
            "text": body["notes"],
            "marker": body.get("external_reference"),
        }

    def _json(self, booking):
        task = booking.task or "Development"
        return {
            "id": booking.id,
            "spent_date": str(booking.start.date()),
            "hours": round(booking.seconds / 3600, 2),
            "notes": booking.text or None,
            "user": {"id": booking.user},
            "project": {"id": self.project_id(booking.place), "name": booking.place},
            "task": {"id": self.task_id(booking.place, task), "name": task},
            "external_reference": booking.marker,
            "is_locked": booking.is_locked,
            "is_billed": booking.is_locked,
            "is_closed": False,
            "is_running": False,
        }
