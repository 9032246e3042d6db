"""Lets only the user who started the server in, and tells the browser to run nothing but the page's own files."""

import os
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_SAME_FOR_EVERYONE = (".js", ".css", ".svg")  # so the slow look at who is asking is spared
_NOT_LET_IN = "Open the address that `worklog review` printed in your terminal."


class Guard:
    """Stands before the app, and refuses a request from another user, host or site.

    The token comes once in the address, and from then on in a cookie. `single_use_token` lets in only the first
    request that has it. It is for the browser's command line, which other users can read.
    """

    def __init__(self, app: ASGIApp, *, port: int, token: str, single_use_token: str) -> None:
        self._app, self._port, self._token = app, port, token
        self._single_use_token: str | None = single_use_token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}
        self._cookie = f"worklog-{port}"  # browsers share cookies among a host's ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        is_from_here = self._is_from_here(request)
        is_entering = is_from_here and self._admit(request)
        is_let_in = is_entering or (is_from_here and self._is_from_the_page(request))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if is_entering:
                    headers["Set-Cookie"] = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
            await send(message)

        app = self._app if is_let_in else PlainTextResponse(_NOT_LET_IN, status_code=403)
        await app(scope, receive, send_with_headers)

    def _admit(self, request: Request) -> bool:
        """Tell whether the request opens the page with a valid token, and use up the single-use one if it has that."""
        if (request.method, request.scope["path"]) != ("GET", "/"):
            return False
        given = request.query_params.get("token")
        if self._single_use_token and _is_token(given, self._single_use_token):
            self._single_use_token = None
            return True
        return _is_token(given, self._token)

    def _is_from_here(self, request: Request) -> bool:
        """Tell whether the request is meant for this server, as one after DNS rebinding is not, and is the user's."""
        if request.headers.get("host") not in self._hosts:
            return False
        if request.scope["path"].endswith(_SAME_FOR_EVERYONE):
            return True
        return not (request.client and _is_another_users(request.client.port, self._port))

    def _is_from_the_page(self, request: Request) -> bool:
        """Tell whether the request has the cookie and was not made by another site, or another port's page."""
        own_origin = f"http://{request.headers['host']}"
        # Browsers name the origin of every request that can change something.
        origin = request.headers.get("origin", own_origin if request.method in ("GET", "HEAD") else None)
        site = request.headers.get("sec-fetch-site", "none")
        has_cookie = _is_token(request.cookies.get(self._cookie), self._token)
        return has_cookie and origin == own_origin and site in ("same-origin", "none")


def _is_token(given: str | None, token: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())


def _is_another_users(client_port: int, server_port: int) -> bool:
    """Tell whether Linux knows the other end of a connection for another user's, and not root's."""
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        try:
            with open(table, encoding="ascii") as file:
                sockets = [line.split() for line in file if f":{client_port:04X} " in line]
        except OSError:
            continue
        for _, local, remote, state, _, _, _, owner, *_ in sockets:
            if local.endswith(f":{client_port:04X}") and remote.endswith(f":{server_port:04X}"):
                is_open = state == "01"  # one that was closed at once shows no owner
                return not is_open or int(owner) not in (0, os.getuid())
    return False
