import socket

import pytest

from support.trackers import schemas
from support.trackers.user import STAND_INS, set_up
from worklog.trackers import http


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Fail a test before it looks up any other host."""
    look_up = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"a test tried to reach {host}")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds for which a push would have slept."""
    seconds = []
    monkeypatch.setattr(http, "sleep", seconds.append)
    return seconds


@pytest.fixture
def start():
    """Start a stand-in. After the test, all that it was sent and has answered must fit the vendor's schema."""
    started = []

    def start(kind):
        started.append(STAND_INS[kind]())
        return started[-1]

    yield start
    for stand_in in started:
        stand_in.close()
    for stand_in in started:
        for request, reply in stand_in.exchanges if schemas.has_schema(stand_in.kind) else ():
            assert list(schemas.faults(stand_in.kind, request, reply)) == [], request


@pytest.fixture(params=STAND_INS)
def tracker(request, start):
    """Each service's stand-in, set up as the tracker `work`. Parametrize it indirectly to choose some."""
    stand_in = start(request.param)
    set_up(stand_in)
    return stand_in
