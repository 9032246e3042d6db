"""A tracker's settings, its token, and the way to its host."""

import json
import os
import subprocess
import sys
import threading

import httpx
import pytest

from support.history import configure
from support.run import ROOT, cli, process
from support.trackers.server import TOKEN
from support.trackers.user import RULES, WEEK, enter, held, push, said, table
from worklog import Settings
from worklog.schedule.variables import job_variables
from worklog.trackers import http

LOGIN = "09-29 09:00-10:00 api Login"
one_service = pytest.mark.parametrize("tracker", ["toggl"], indirect=True)

URLS = {
    "https://acme.example/": None,
    "http://127.0.0.1:8080/v2": None,
    "http://localhost:8080": None,
    "http://[::1]:8080": None,
    "http://acme.example": "for loopback only",
    "HTTP://127.0.0.1.example": "for loopback only",
    "http://localhost.example": "for loopback only",
    "https://dev:hunter2@acme.example": "it may hold no user, password or query",
    "https://acme.example/?key=hunter2": "it may hold no user, password or query",
    "acme.example": "it is no address",
    "ftp://acme.example": "it is no address",
    "https://acme.example:99999": "it is no address",
}


@pytest.mark.parametrize(("url", "fault"), URLS.items())
def test_urls(url, fault):
    configure(f'[trackers.work]\nkind = "jira"\nurl = "{url}"')
    done = cli("config", "show", code=2 if fault else 0)
    assert (fault or url.rstrip("/")) in said(done)
    assert "hunter2" not in said(done)


LOCAL = 'url = "http://127.0.0.1:1"\n'  # never called
MISTAKES = {
    "no tracker": ("", "no tracker is set up. Add [trackers.work]"),
    "a misspelt name": ("[trackers.worc]", "unknown tracker 'work'. Did you mean 'worc'?"),
    "an empty table": ("[trackers.work]", "[trackers.work] needs `kind` and `client`."),
    "an unknown kind": (
        '[trackers.work]\nkind = "kimai"',
        "it must be 'jira', 'harvest', 'toggl' or 'clockify'",
    ),
    "a bare Jira": ('[trackers.work]\nkind = "jira"\nclient = "Acme"', "needs `url` and `email`."),
    "a bare Harvest": (
        f'[trackers.work]\n{LOCAL}kind = "harvest"\nclient = "Acme"',
        "needs `account` and `email`.",
    ),
    "another kind's setting": ('[trackers.work]\nkind = "jira"\nworkspace = 1', "jira has no `workspace`."),
    "Jira by day": ('[trackers.work]\nkind = "jira"\nby = "day"', "Jira takes rows by ticket only."),
    "a misspelt client": (f'[trackers.work]\n{LOCAL}kind = "toggl"\nclient = "Acne"', "Did you mean 'Acme'?"),
    "no token": (
        f'[trackers.work]\n{LOCAL}kind = "toggl"\nclient = "Acme"',
        "Set its `token_command`, or the variable WORKLOG_TRACKERS__WORK__TOKEN.",
    ),
}


@pytest.mark.parametrize(("settings", "message"), MISTAKES.values(), ids=list(MISTAKES))
def test_mistakes(settings, message):
    configure(RULES + settings)
    assert message in push(code=2).stderr


def with_command(tracker, command, name="work"):
    configure(RULES + table(tracker, name).replace(f'"echo {TOKEN}"', json.dumps(command)))


@one_service
@pytest.mark.parametrize(
    ("name", "in_variable"), [("work", "WORK"), ("Work", "WORK"), ("my-work", "MY_WORK")]
)
def test_the_variable_beats_the_command(tracker, monkeypatch, name, in_variable):
    with_command(tracker, "exit 1", name)
    monkeypatch.setenv(f"WORKLOG_TRACKERS__{in_variable}__TOKEN", TOKEN + "\n")
    enter(LOGIN)
    push(name=name.lower())
    assert held(tracker) == ["09-29 api 60 Login"]


COMMANDS = {
    "only the first line counts": (f"printf '{TOKEN}\\r\\nlogin: dev\\n'", 0, "There are no rows"),
    "it fails": (f"echo {TOKEN}; exit 3", 1, "trackers.work.token_command ended with code 3."),
    "it prints nothing": ("true", 2, "the token of work is empty"),
    "it prints no token": (f"echo {TOKEN} é", 2, "characters that no token has"),
}


@one_service
@pytest.mark.parametrize(("command", "code", "message"), COMMANDS.values(), ids=list(COMMANDS))
def test_token_commands(tracker, command, code, message):
    with_command(tracker, command)
    output = said(push(code=code))
    assert (message in output, TOKEN in output) == (True, False)


def test_a_token_in_a_variable_stops_no_other_command_and_is_shown_by_none(monkeypatch):
    monkeypatch.setenv("WORKLOG_TRACKERS__WORK__TOKEN", TOKEN)
    enter(f"09-29 09:00-10:00 api Rotate {TOKEN}")
    shown = [cli("config", "show", "--format", format).stdout for format in ("toml", "json")]
    shown += [
        report := cli("report", "--period", WEEK).stdout,
        repr(Settings.load()),
        str(job_variables(str)),
    ]
    assert "Rotate [masked]" in report
    assert [text for text in shown if TOKEN in text] == []


@one_service
def test_no_proxy_is_used_for_loopback(tracker, start, monkeypatch):
    proxy = start("toggl")
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.origin)
    enter(LOGIN)
    push()
    assert (len(tracker.bookings), proxy.requests) == (1, [])


@one_service
def test_a_tracker_that_does_not_answer_times_out(tracker, monkeypatch):
    assert None not in http.TIMEOUT.as_dict().values()
    monkeypatch.setattr(http, "TIMEOUT", httpx.Timeout(5, read=0.05))
    has_ended = threading.Event()
    tracker.on_read(lambda handle: has_ended.wait(60) and None)
    try:
        assert "no answer from Toggl: timed out" in push(code=1).stderr
    finally:
        has_ended.set()


@one_service
def test_a_reader_that_has_gone_hides_no_failure(tracker):
    enter(LOGIN, "09-30 09:00-10:00 api More")
    tracker.allowance = 2
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "worklog_cli", "push", "work", "--period", WEEK, "--yes"]
    assert subprocess.run(command, stdout=writer, stderr=subprocess.DEVNULL).returncode == 1
    os.close(writer)
    assert len(tracker.bookings) == 1


@pytest.mark.parametrize("arguments", [["--help"], ["push", "--help"], ["timesheet"], ["config", "show"]])
def test_nothing_else_loads_httpx(arguments, monkeypatch):
    configure('[trackers.work]\nkind = "toggl"')
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = process(*arguments).stderr
    assert ("typer" in imported, "httpx" in imported, "worklog.trackers" in imported) == (True, False, False)


def test_one_module_imports_httpx():
    sources = [*(ROOT / "internal").rglob("*.py"), *(ROOT / "cmd").rglob("*.py")]
    assert [path.name for path in sources if "httpx" in path.read_text()] == ["http.py"]
