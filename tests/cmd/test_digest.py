"""Every server here is started by the test, on loopback."""

import email
import email.policy
import json
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller

from support.history import configure, days_ago, rollout, turn, write
from support.run import COMMAND, ROOT, built, cli
from worklog.errors import RunError
from worklog.render.chat import split
from worklog_cli import delivery

SECRET = "s3cr3tpath"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def webhook():
    servers, over = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.server.status == "hang":
                over.wait(60)
            elif self.server.status == "drip":
                while not over.wait(0.1):
                    self.wfile.write(b"H")
            else:
                if self.server.status == 200:
                    self.server.received.append(body["message"])
                self.send_response(self.server.status)
                self.end_headers()

        def log_message(self, *_):
            pass

    def start(status=200):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.status, server.received = status, []
        server.url = f"json://user:{SECRET}@127.0.0.1:{server.server_port}/{SECRET}?rto=1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    over.set()
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def mailbox():
    class Handler:
        answer, received = "250 OK", ()

        async def handle_DATA(self, server, session, envelope):
            if self.answer == "250 OK":
                self.received += (email.message_from_bytes(envelope.content, policy=email.policy.default),)
            return self.answer

    handler = Handler()
    controller = Controller(handler, hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
    controller.start()
    handler.url = (
        f"mailto://127.0.0.1:{controller.port}?from=worklog@example.com&to=dev@example.com&smtp=127.0.0.1"
    )
    yield handler
    controller.stop()


@pytest.fixture
def yesterday():
    rollout(turn(days_ago(1)), title="Work of yesterday")


def bookmark(home):
    return home / ".local/state/worklog/digest.json"


def sleep_for(days, home):
    path = bookmark(home)
    path.write_text(path.read_text().replace(str(days_ago(0).date()), str(days_ago(days).date())))


def test_each_whole_day_is_sent_once(yesterday, home):
    for days in (0, 3, 4):
        rollout(turn(days_ago(days, "00:30")), title=f"Work of {days} days ago")
    first = cli("digest").stdout
    assert "Work of yesterday" in first and "days ago" not in first
    assert cli("digest").stdout == ""
    sleep_for(3, home)
    assert [f"Work of {days} days" in cli("digest", "--dry-run").stdout for days in (0, 3, 4)] == [
        False,
        True,
        False,
    ]
    assert "3 days ago" in cli("digest").stdout


def test_a_range_or_a_dry_run_leaves_the_bookmark_alone(yesterday, home, webhook):
    server = webhook()
    assert "Work of yesterday" in cli("digest", "--dry-run", "--notify", server.url).stdout
    assert "Work of yesterday" in cli("digest", "--period", "yesterday").stdout
    assert not bookmark(home).parent.exists() and server.received == []


def test_a_quiet_day_under_cron_prints_nothing(home):
    done = cli(
        "digest", env={"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C"}, stdin=subprocess.DEVNULL
    )
    assert (done.stdout, done.stderr) == ("", "")


def test_a_warning_alone_is_news():
    configure('[sources.codex]\nhome = "~/unmounted"')
    assert "codex_dir_missing" in cli("digest").stdout


def test_two_runs_at_once_send_once(yesterday):
    runs = [subprocess.Popen([*COMMAND, "digest"], stdout=subprocess.PIPE) for _ in range(4)]
    assert sorted(bool(run.communicate()[0]) for run in runs) == [False, False, False, True]
    assert [run.returncode for run in runs] == [0] * 4


def test_each_filter_keeps_its_own_place(yesterday):
    assert cli("digest", "--project", "other").stdout == ""
    assert "Work of yesterday" in cli("digest", "--project", "app").stdout


def test_a_file_that_cannot_be_written_is_made_up(yesterday, home):
    cli("digest", "-o", "missing/digest.md", code=1)
    assert cli("digest", "-o", "digest.md").stdout == ""
    assert "Work of yesterday" in (home / "digest.md").read_text()


def test_a_damaged_bookmark_is_a_warning_and_a_newer_one_is_left_alone(yesterday, home):
    write(bookmark(home), ["{"])
    assert "digest_bookmark_unreadable" in cli("digest").stdout
    write(bookmark(home), [{"version": 2}])
    assert "newer version" in cli("digest", code=1).stderr and bookmark(home).read_text() == '{"version":2}\n'


def test_a_bookmark_of_version_1_is_read(home):
    rollout(turn("2026-09-29T09:00Z"), title="Long ago")
    write(bookmark(home), [(ROOT / "testdata/formats/digest-1.json").read_text()])
    assert "Long ago" in cli("digest").stdout


@pytest.mark.parametrize("status", [429, 500, "hang"])
def test_a_failure_is_made_up_without_repeating_the_others(yesterday, home, webhook, status):
    good, bad = webhook(), webhook(status)
    configure(f'[digest]\nnotify = ["{bad.url}", "{good.url}"]')
    done = cli("digest", code=1)
    assert (
        "target 1 (json://" in done.stderr
        and SECRET not in done.stdout + done.stderr + bookmark(home).read_text()
    )
    bad.status = 200
    assert (cli("digest").stdout, cli("digest").stdout) == ("", "")
    assert (
        good.received == bad.received and len(good.received) == 1 and "Work of yesterday" in good.received[0]
    )


@pytest.mark.parametrize(
    "url",
    [
        "json://127.0.0.1:{}/" + SECRET,
        "mailto://127.0.0.1:{}?from=a@example.com&to=b@example.com&smtp=127.0.0.1",
    ],
)
def test_a_refused_connection(yesterday, url):
    done = cli("digest", "--notify", url.format(free_port()), code=1)
    assert "not delivered" in done.stderr and SECRET not in done.stderr


def test_a_server_that_never_finishes_its_answer_meets_the_deadline(yesterday, webhook, monkeypatch):
    monkeypatch.setattr(delivery, "DEADLINE_SECONDS", 0.5)
    (service,) = delivery.services([webhook("drip").url])
    with pytest.raises(RunError, match="no answer"):
        service.send(built("yesterday"))


def test_an_unknown_url_exits_2_without_showing_it():
    assert SECRET not in cli("digest", "--notify", f"nothing://{SECRET}", code=2).stderr


def test_mail(mailbox):
    rollout(turn(days_ago(1)), title="<b>修正</b>")
    mailbox.answer = "451 Try later"
    cli("digest", "--notify", mailbox.url, code=1)
    mailbox.answer = "250 OK"
    cli("digest", "--notify", mailbox.url)
    (mail,) = mailbox.received
    assert (
        mail["Subject"].startswith("Worklog: ") and "&lt;b&gt;修正" in mail.get_body(("html",)).get_content()
    )


def test_a_long_digest_is_split_and_pings_no_one(webhook):
    server = webhook()
    for number in range(300):
        rollout(
            turn(days_ago(1)),
            f"t{number}",
            title=f"Task {number}. @everyone <!channel> <@123> " + "long " * 20,
        )
    cli("digest", "--notify", server.url)
    whole = "".join(server.received)
    assert len(server.received) > 1 and all(f"Task {number}. " in whole for number in range(300))
    assert not any(mention in whole for mention in ("@everyone", "<!channel", "&lt;!channel", "@123"))


def test_a_line_longer_than_a_message_is_split_between_characters():
    assert split("ab\ncd\n" + "修" * 5, 7) == ["ab\ncd", "修修", "修修", "修"]


def test_the_ledger_is_saved_first(home):
    configure("[ledger]\nenabled = true")
    path = rollout(turn(days_ago(200)), title="Old")
    assert cli("digest").stdout == ""
    path.unlink()
    assert "Old" in cli("report", "--since", "201d").stdout


def test_the_crontab_line_works_as_written(yesterday, home):
    write(home / ".local/bin/worklog", ["#!/bin/sh", f'exec {" ".join(COMMAND)} "$@"']).chmod(0o755)
    (job,) = [line for line in (ROOT / "config/crontab").read_text().splitlines() if line[:1].isdigit()]
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C", "TZ": "UTC"}
    assert (
        b"Work of yesterday"
        in subprocess.run(["/bin/sh", "-c", job.split(None, 5)[5]], env=env, capture_output=True).stdout
    )


def test_the_launchd_job_works_as_written(yesterday, home):
    import plistlib

    write(home / ".local/bin/worklog", ["#!/bin/sh", f'exec {" ".join(COMMAND)} "$@"']).chmod(0o755)
    (home / "Library/Logs").mkdir(parents=True)
    subprocess.run(
        plistlib.loads((ROOT / "config/worklog.digest.plist").read_bytes())["ProgramArguments"], check=True
    )
    assert "Work of yesterday" in (home / "Library/Logs/worklog.log").read_text()


def test_a_corrected_url_gets_what_the_failing_one_was_owed(yesterday, home, webhook):
    rollout(turn(days_ago(4)), title="Owed")
    good, bad, corrected = webhook(), webhook(500), webhook()
    cli("digest", "--notify", good.url, "--notify", bad.url, code=1)
    bookmark(home).write_text(
        bookmark(home).read_text().replace(str(days_ago(1).date()), str(days_ago(5).date()))
    )
    cli("digest", "--notify", good.url, "--notify", corrected.url)
    assert "Owed" in corrected.received[0] and len(good.received) == 1


def test_each_format_and_settings_file_keeps_its_own_place(yesterday, home):
    for flags in ([], ["--format", "html"], ["--config", write(home / "other.toml", [])]):
        assert "Work of yesterday" in cli("digest", *flags).stdout
