"""The command and its guards, through a real socket."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import pytest

from support.history import D
from support.review import TUESDAY, manual_file, small_week, spans
from support.run import ROOT, cli, process, program, tree_hash
from worklog.operations.review import start
from worklog.results.review import month, setup, week

WEEK = f"/api/week?day={D}"


@pytest.fixture
def server(serve):
    small_week()
    return serve()


def ask(server, path, body=None, method=None, **changed):
    """Ask as the page does, but for the headers that are `changed`. None leaves one out."""
    usual = {"Cookie": f"worklog-{server.port}={server.token}", "Origin": server.origin if body else None}
    headers = usual | {name.replace("_", "-"): value for name, value in changed.items()}
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    data = json.dumps(body) if isinstance(body, dict) else body
    connection.request(
        method or ("POST" if body else "GET"), path, data, {k: v for k, v in headers.items() if v}
    )
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def claim(server):
    shown = json.loads(ask(server, WEEK).text)
    return {
        "day": D,
        "revision": shown["revision"],
        "request": {"type": "claim", "rows": shown["bundles"][0]["rows"]},
    }


def test_it_prints_one_address_on_loopback_with_a_new_token(server, serve):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", server.address)
    assert serve().token != server.token
    if sys.platform == "linux":
        tables = Path("/proc/net").glob("tcp*")
        sockets = [line.split() for table in tables for line in table.read_text().splitlines()]
        listening = [row[1] for row in sockets if row[3] == "0A" and row[1].endswith(f":{server.port:04X}")]
        assert listening == [f"0100007F:{server.port:04X}"]
    assert server.stop() == ("", "Review your hours at that address. Ctrl-C ends it.\n")


def test_the_token_becomes_a_strict_cookie(server):
    response = ask(server, f"/?token={server.token}", Cookie=None)
    assert response.status == 200
    assert (
        response.getheader("Set-Cookie")
        == f"worklog-{server.port}={server.token}; Path=/; HttpOnly; SameSite=Strict"
    )


def test_nothing_is_given_without_the_token(server):
    paths = [
        "/",
        "/?token=",
        "/?token=wrong",
        "/?token=%C3%A9",
        "/main.js",
        WEEK,
        f"{WEEK}&token={server.token}",
    ]
    for path in paths:
        for cookie in (None, f"worklog-{server.port}=wrong", f"worklog-1={server.token}"):
            response = ask(server, path, Cookie=cookie)
            assert (response.status, response.getheader("Set-Cookie")) == (403, None), path


def test_other_hosts_and_sites_are_refused(server):
    body = claim(server)
    refused = [
        ask(server, WEEK, Host=f"rebound.example:{server.port}"),
        ask(server, f"/?token={server.token}", Host="rebound.example"),
        ask(server, WEEK, Origin="http://other.example"),
        ask(server, WEEK, Sec_Fetch_Site="same-site"),
        ask(server, "/api/correct", body, Origin=None),
        ask(server, "/api/correct", body, Origin="null"),
        ask(server, "/api/correct", body, Origin=f"http://127.0.0.1:{server.port + 1}"),
        ask(server, "/api/correct", body, Sec_Fetch_Site="cross-site"),
    ]
    assert [response.status for response in refused] == [403] * 8
    assert spans() == TUESDAY
    assert ask(server, "/api/correct", body).status == 200
    assert ask(server, WEEK, Host=f"localhost:{server.port}").status == 200


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="only root can ask as another user")
def test_another_user_is_refused_even_with_the_token(server):
    script = (
        f"exec 3<>/dev/tcp/127.0.0.1/{server.port}; "
        f"printf 'GET /?token={server.token} HTTP/1.0\\r\\nHost: 127.0.0.1:{server.port}\\r\\n\\r\\n' >&3; head -1 <&3"
    )

    def status_for(user):
        done = subprocess.run(
            [program("bash"), "-c", script], user=user, cwd="/", capture_output=True, text=True
        )
        return done.stdout.split()[1]

    assert (status_for(0), status_for(65534)) == ("200", "403")


def test_a_get_changes_nothing(server, home):
    query = f"day={D}&first=2026-09-01&last=2026-09-30"
    client = json.loads(ask(server, f"/api/month?{query}").text)["clients"][0]["id"]
    for name in ("api/start", "api/week", "api/setup", "api/closing", "api/export", "preview", "statement"):
        assert ask(server, f"/{name}?{query}&client={client}").status == 200
    for name in ("correct", "undo", "close", "reopen", "save"):
        assert ask(server, f"/api/{name}?{query}&client={client}").status in (404, 405)
    assert not (home / ".local/share/worklog").exists()


def test_a_large_request_is_refused(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        head = f"Host: 127.0.0.1:{server.port}\r\nOrigin: {server.origin}\r\nCookie: worklog-{server.port}={server.token}"
        connection.sendall(
            f"POST /api/correct HTTP/1.1\r\n{head}\r\nContent-Length: {10**12}\r\n\r\n".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert ask(server, "/api/correct", iter([b" " * 100_000] * 3)).status == 413


def test_the_policy_allows_no_inline_or_foreign_script(server):
    for path in ("/", "/main.js", WEEK, "/missing"):
        response = ask(server, path)
        policy = response.getheader("Content-Security-Policy")
        assert policy.startswith("default-src 'none'; script-src 'self';") and "unsafe" not in policy
        assert (response.getheader("X-Content-Type-Options"), response.getheader("Cache-Control")) == (
            "nosniff",
            "no-store",
        )
    assert ask(server, "/../routes.py").status == ask(server, "/%2e%2e/routes.py").status == 404


def test_a_wrong_request_gets_a_message(server):
    body = claim(server)
    enter = {"type": "enter", "day": D, "start": "13:00", "end": "14:00", "project": {"name": "x"}}
    requests = [
        {"type": "explode"},
        {"type": "claim", "rows": "all"},
        enter | {"end": "13:00"},
        enter | {"start": 10**30},
        enter | {"start": 1790000000, "end": 1780000000},
        enter | {"day": "9999-12-31"},
        enter | {"day": "0001-01-01"},
        enter | {"project": {"name": " "}},
        enter | {"project": {"name": "-"}},
        enter | {"words": "x" * 10_001},
        enter | {"start": "1" * 40},
    ]
    responses = [
        *(ask(server, "/api/correct", body | {"request": request}) for request in requests),
        *(ask(server, "/api/correct", text) for text in ("{", "[" * 100_000, b"\xff")),
        *(ask(server, f"/api/week?day={day}") for day in ("soon", "0001-01-01", "9999-12-31")),
        *(ask(server, f"/api/month?first={D}&last={day}") for day in ("2026-01-01", "2126-01-01")),
        ask(server, "/api/month?first=9999-12-01&last=9999-12-31"),
        ask(server, f"/api/export?first={D}&last={D}&client=x&format=pdf"),
        ask(server, "/api/undo", {"revision": body["revision"]}),
    ]
    assert [
        (one.status, one.text)
        for one in responses
        if one.status not in (400, 422) or not json.loads(one.text)["error"]
    ] == []
    assert not manual_file().exists()


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda sent: sent.name)
def test_what_was_shown_is_saved_at_the_end_and_no_source_is_changed(server, home, sent):
    before = tree_hash(home / ".codex")
    ask(server, WEEK)
    server.stop(sent)
    assert tree_hash(home / ".codex") == before
    (home / ".codex").rename(home / "gone")
    assert spans() == TUESDAY


def test_the_browser_is_opened_on_the_chosen_port_with_a_token_that_works_once(serve, home):
    (home / "browser").write_text(
        f'#!/bin/sh\necho "$1" > {home}/opening && mv {home}/opening {home}/opened\n'
    )
    (home / "browser").chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "Leave out --port" in process("review", "--port", port, code=1).stderr
    server = serve("--port", port, env=os.environ | {"BROWSER": str(home / "browser")})
    for _ in range(600):
        if not (home / "opened").exists():
            time.sleep(0.05)
    origin, _, token = (home / "opened").read_text().strip().partition("/?token=")
    assert origin == f"http://127.0.0.1:{port}" and token != server.token
    assert ask(server, WEEK, Cookie=f"worklog-{port}={token}").status == 403
    first, second = (ask(server, f"/?token={token}", Cookie=None) for _ in range(2))
    assert (first.status, second.status) == (200, 403)
    assert ask(server, f"/?token={token}", Cookie=first.getheader("Set-Cookie").split(";")[0]).status == 200


def test_a_wrong_range_is_refused_before_anything_is_served():
    assert "is not a date" in cli("review", "--period", "soon", code=2).stderr


def test_no_other_command_imports_the_server():
    small_week()
    imports = process("timesheet", "--period", D, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "worklog.bills" in imports and not re.search("starlette|uvicorn|tomlkit|review", imports)


def test_the_pages_types_have_the_fields_that_are_sent():
    text = (ROOT / "cmd/worklog_cli/review/static/types.js").read_text()
    declared = {
        name: re.findall(r"@property .* (\w+)", body)
        for name, body in re.findall(r"(?s)@typedef \{object\} (\w+)(.*?)\*/", text)
    }
    sent = {
        name: list(record.__struct_fields__)
        for module in (start, week, month, setup)
        for name, record in vars(module).items()
        if isinstance(record, type)
        and issubclass(record, msgspec.Struct)
        and record.__module__ == module.__name__
    }
    assert declared == sent
