"""What the page can ask for. A GET only shows, and a POST changes."""

import asyncio
import json
import mimetypes
from collections.abc import Callable
from concurrent.futures import Future
from datetime import date
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from worklog.core.errors import RunError, StaleError, UsageError, reason
from worklog.operations.review import requests
from worklog.operations.review.closing import ClosingChoices
from worklog.operations.review.desk import Desk
from worklog.operations.review.setup_form import SetupForm
from worklog.publish.gate import Gate

Asked = TypeVar("Asked", bound=Struct)

_STATIC = Path(__file__).with_name("static")
_LARGEST_REQUEST = 256 * 1024
# A statement has its style in it, and no script.
_STATEMENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"


class _Nothing(Struct):
    pass


class _Day(Struct):
    day: date


class _Correction(_Day):
    revision: str
    request: requests.Request


class _Undo(Struct):
    revision: str


class _Days(Struct):
    first: date
    last: date


class _Export(_Days):
    client: str
    format: str = "html"


class _Draft(ClosingChoices, frozen=True, kw_only=True):
    first: date
    last: date


class _Close(_Draft, frozen=True, kw_only=True):
    previewed: str
    accepted: list[str]


class _Reopen(_Days):
    file: str
    revision: str


class _Save(_Days):
    revision: str
    form: SetupForm


def make_app(desk: Desk, at_the_desk: Callable[[Callable[[], Response]], Future[Response]]) -> Starlette:
    """Return the app, which is not yet guarded. `at_the_desk` runs the answers, one at a time."""

    def route(method: str, path: str, asked: type[Asked], answer: Callable[[Asked], object]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                if method == "GET":
                    question = msgspec.convert(dict(request.query_params), asked, strict=False)
                else:
                    question = msgspec.json.decode(await request.body(), type=asked)
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                return _error(400, f"the request is wrong: {error}", desk)
            return await asyncio.wrap_future(at_the_desk(lambda: _respond(answer, question, desk)))

        return Route(path, endpoint, methods=[method])

    def download(asked: _Export) -> Response:
        data, warnings = desk.export(asked.client, asked.format, asked.first, asked.last)
        headers = {"Worklog-Warnings": json.dumps([warning.message[:500] for warning in warnings[:10]])}
        return Response(data, headers=headers, media_type="application/octet-stream")

    def close(asked: _Close) -> object:
        return desk.close(asked, asked.first, asked.last, previewed=asked.previewed, accepted=asked.accepted)

    # Windows can be set to call it plain text, which no browser runs.
    mimetypes.add_type("text/javascript", ".js")
    routes = [
        route("GET", "/api/start", _Nothing, lambda _: desk.start()),
        route("GET", "/api/week", _Day, lambda asked: desk.week(asked.day)),
        route(
            "POST",
            "/api/correct",
            _Correction,
            lambda asked: desk.correct(asked.request, asked.day, asked.revision),
        ),
        route("POST", "/api/undo", _Undo, lambda asked: desk.undo(asked.revision)),
        route("GET", "/api/month", _Days, lambda asked: desk.month(asked.first, asked.last)),
        route("GET", "/api/closing", _Draft, lambda asked: desk.closing(asked, asked.first, asked.last)),
        route("POST", "/api/close", _Close, close),
        route(
            "POST",
            "/api/reopen",
            _Reopen,
            lambda asked: desk.reopen(asked.file, asked.first, asked.last, asked.revision),
        ),
        route("GET", "/api/export", _Export, download),
        route("GET", "/api/setup", _Days, lambda asked: desk.setup(asked.first, asked.last)),
        route(
            "POST",
            "/api/save",
            _Save,
            lambda asked: desk.save_setup(asked.form, asked.first, asked.last, asked.revision),
        ),
        route("GET", "/preview", _Draft, lambda asked: _page(desk.statement(asked, asked.first, asked.last))),
        route(
            "GET",
            "/statement",
            _Export,
            lambda asked: _page(desk.export(asked.client, "html", asked.first, asked.last)[0]),
        ),
        Mount("/", StaticFiles(directory=_STATIC, html=True)),
    ]
    return Starlette(routes=routes, max_body_size=_LARGEST_REQUEST)


def _respond(answer: Callable[[Asked], object], question: Asked, desk: Desk) -> Response:
    try:
        result = answer(question)
    except (UsageError, RunError, OSError) as error:
        return _error(409 if isinstance(error, StaleError) else 422, reason(error), desk)
    if isinstance(result, Response):
        return result
    return Response(msgspec.json.encode(result), media_type="application/json")


def _error(status: int, message: str, desk: Desk) -> Response:
    body = json.dumps({"error": Gate(desk.settings).text(message)})
    return Response(body, status, media_type="application/json")


def _page(statement: bytes) -> Response:
    return Response(statement, headers={"Content-Security-Policy": _STATEMENT_POLICY}, media_type="text/html")
