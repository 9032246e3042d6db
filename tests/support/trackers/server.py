"""What all stand-ins share: the server, the entries, and the faults that a test can order."""

import itertools
import json
import re
import threading
from base64 import b64encode
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

TOKEN, EMAIL = "sesame0123open4567", "dev@example.com"
ME, COLLEAGUE = 7, 8


@dataclass
class Booking:
    """An entry, in the same terms for every service."""

    place: str  # a project's name, or a ticket
    start: datetime
    seconds: int
    text: str
    id: int = 0
    user: int = ME
    task: str = ""
    billable: bool = False
    marker: object = None
    tags: list = field(default_factory=list)
    is_locked: bool = False


@dataclass
class Project:
    name: str
    client: str = "Acme"
    tasks: tuple = ("Development", "Review")
    is_archived: bool = False


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: object


@dataclass
class Reply:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


class RefusalError(Exception):
    def __init__(self, status, message, headers=None):
        self.reply = Reply(status, {"message": message}, headers or {})


def basic(user, password):
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


def utc(moment):
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def lose_reply(handle):
    """A fault: the request is carried out, and the connection is cut."""
    handle()


def lose_request(handle):
    """A fault: the connection is cut before anything is done."""


def answer(status, body=None, **headers):
    """Return a fault that gives this reply, and does nothing."""
    return lambda handle: Reply(
        status, body, {name.replace("_", "-"): value for name, value in headers.items()}
    )


class StandIn:
    """A service's state, and a server for it. A subclass gives `routes`, `is_signed_in` and its own limit."""

    kind = base = settings = ""
    routes = ()  # of (method, pattern below `base`, name of the method that answers)
    page_size = 1000  # the most that it gives, whatever is asked for

    def __init__(self):
        self.bookings, self.projects = [], [Project("api"), Project("web"), Project("Meetings")]
        self.requests, self.exchanges = (
            [],
            [],
        )  # all that came; and those that got a reply of the service's own
        self.allowance = None  # how many more requests its limit lets through
        self._faults, self._ids, self._lock = [], itertools.count(1001), threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + self.base
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def book(self, booking):
        booking.id = next(self._ids)
        self.bookings.append(booking)
        return booking

    def booking(self, id):
        for booking in self.bookings:
            if str(booking.id) == str(id):
                return booking
        raise RefusalError(404, "No such entry")

    @property
    def writes(self):
        return [request.method for request in self.requests if request.method != "GET"]

    def on_write(self, fault, after=0):
        """Let `fault(handle)` answer one write, once `after` others have gone through."""
        self._faults.append([lambda request: request.method != "GET", after, fault])

    def on_read(self, fault, path=""):
        """Let `fault(handle)` answer the next read whose path ends so."""
        self._faults.append(
            [lambda request: request.method == "GET" and request.path.endswith(path), 0, fault]
        )

    def clear_faults(self):
        self._faults.clear()

    def project_id(self, name):
        return 100 + [project.name for project in self.projects].index(name)

    def project(self, id):
        if not 0 <= int(id) - 100 < len(self.projects):
            raise RefusalError(400, "No such project")
        return self.projects[int(id) - 100]

    def task_id(self, project, task):
        return self.project_id(project) * 10 + self.project(self.project_id(project)).tasks.index(task)

    def task_name(self, project_id, task_id):
        if task_id and int(task_id) // 10 != int(project_id):
            raise RefusalError(400, "The task is not of that project")
        return self.project(project_id).tasks[int(task_id) % 10] if task_id else ""

    def page(self, items, number, size):
        """Return one page, counted from 1, and whether it is the last."""
        size = min(int(size), self.page_size)
        return items[(int(number) - 1) * size : int(number) * size], int(number) * size >= len(items)

    def serve(self, request):
        with self._lock:
            self.requests.append(request)
            for order in self._faults:
                applies, passes, fault = order
                if applies(request) and not passes:
                    self._faults.remove(order)
                    return fault(lambda: self._handle(request))
                order[1] -= applies(request)
            return self._handle(request)

    def _handle(self, request):
        try:
            reply = self._route(request)
        except RefusalError as refusal:
            reply = refusal.reply
        self.exchanges.append((request, reply))
        return reply

    def _route(self, request):
        if not self.is_signed_in(request.headers):
            raise RefusalError(401, "Not signed in")
        if self.allowance is not None and self.is_limited(request):
            if not self.allowance:
                raise self.over_the_limit()
            self.allowance -= 1
        for method, pattern, name in self.routes:
            if method == request.method and (match := re.fullmatch(self.base + pattern, request.path)):
                return getattr(self, name)(request, *match.groups())
        raise RefusalError(404, "No such path")

    def is_limited(self, request):
        return True

    def over_the_limit(self):
        return RefusalError(429, "Too many requests", {"Retry-After": "1800"})


class _Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        url, data = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(data) if data else None
        reply = self.server.stand_in.serve(
            Request(self.command, unquote(url.path), dict(parse_qsl(url.query)), self.headers, body)
        )
        if reply is None:
            return
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        data = b"" if reply.body is None else data
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_request

    def log_message(self, *arguments):
        pass
