"""Runs the review page's server on loopback until it is interrupted."""

import gc
import os
import secrets
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import uvicorn
from starlette.responses import Response

from worklog.core.errors import RunError
from worklog.operations.review.desk import Desk
from worklog_cli.review.guard import LOOPBACK, Guard
from worklog_cli.review.routes import make_app
from worklog_cli.streams import emit, tell

_ALLOCATIONS_PER_SWEEP = 200_000


def serve(desk: Desk, *, port: int, opens_browser: bool, after_each_answer: Callable[[], None]) -> None:
    """Print the page's address, and serve it until Ctrl-C, or until the terminal is closed."""
    # The command starts with the collector off, which suits only a short run.
    gc.set_threshold(_ALLOCATIONS_PER_SWEEP)
    gc.enable()
    with _listen(port) as listener, ThreadPoolExecutor(1) as desk_thread:
        port = listener.getsockname()[1]
        token, single_use_token = secrets.token_urlsafe(32), secrets.token_urlsafe(32)

        def at_the_desk(answer: Callable[[], Response]) -> Future[Response]:
            answered = desk_thread.submit(answer)
            desk_thread.submit(after_each_answer)
            return answered

        app = Guard(make_app(desk, at_the_desk), port=port, token=token, single_use_token=single_use_token)
        config = uvicorn.Config(
            app, lifespan="off", ws="none", proxy_headers=False, server_header=False, log_level="error"
        )
        config.timeout_graceful_shutdown = 3
        server = uvicorn.Server(config)
        # Uvicorn sends the signal that ended it again, which must not end the command before it has saved.
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if number := getattr(signal, name, None):
                signal.signal(number, lambda *_: setattr(server, "should_exit", True))
        desk_thread.submit(desk.read_ahead)
        desk_thread.submit(after_each_answer)
        entrance = f"http://{LOOPBACK}:{port}/?token="
        emit(f"{entrance}{token}\n")
        tell("Review your hours at that address. Ctrl-C ends it.")
        if opens_browser:
            # A browser in the terminal, or one named by $BROWSER, returns only when it is closed.
            threading.Thread(target=webbrowser.open, args=(entrance + single_use_token,), daemon=True).start()
        try:
            server.run([listener])
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = os.strerror(error.errno or 0)
        raise RunError(f"cannot listen on port {port}: {why}. Leave out --port to take a free one.") from None
