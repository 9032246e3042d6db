"""What the job runs, when it is due, and what `status` tells. tests/schedule has each scheduler's own part."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time

import pytest

from support.history import configure, days_ago, rollout, turn, write
from support.run import ROOT, cli, cli_json, program, tree_hash
from support.schedulers import imitate, install, status
from worklog.core import files
from worklog.model import catalog
from worklog_cli import program as own_program

TARGET = '[digest]\nnotify = ["json://dev:hunter2secret@localhost:9/hook"]'
NO_SAVES = "[ledger]\nread_only = true"
SAVE = ["ledger", "save", "--since", "7d"]


@pytest.fixture(autouse=True)
def table(monkeypatch):
    return imitate("crontab", monkeypatch) / "table"


def job(table):
    return shlex.split(table.read_text(), comments=True)[5:]


def variables(table):
    return dict(word.split("=", 1) for word in job(table) if "=" in word)


def fire(table, now, code=0):
    """Run the job as cron would at this time."""
    words = job(table)
    return cli(*words[words.index("schedule") :], now=now, code=code)


def last_start():
    run = cli_json("schedule", "status")["last_run"]
    return run and run["started"]


JOBS = {
    "no target saves": ("", [], SAVE),
    "a target sends": (TARGET, [], ["digest"]),
    "a week's digest": (TARGET, ["--every", "week"], ["digest", "--every", "week"]),
    "a month's digest": (TARGET, ["--every", "Month"], ["digest", "--every", "month"]),
    "a save has no period": ("", ["--every", "month"], SAVE),
    "a machine that does not send": (TARGET, ["--save-only"], SAVE),
    "a digest without a ledger": (f"{TARGET}\n{NO_SAVES}", [], ["digest"]),
}


@pytest.mark.parametrize(("settings", "flags", "command"), JOBS.values(), ids=list(JOBS))
def test_what_the_job_runs(settings, flags, command, table):
    configure(settings)
    printed = install(*flags).stdout
    words = job(table)
    assert words[words.index("--") + 1 :] == command
    assert f"cron runs `worklog {' '.join(command)}` every day at 08:00." in printed
    assert "hunter2secret" not in printed + table.read_text()


def test_the_settings_file_is_named_in_full(table, home):
    write(home / "other.toml", [TARGET])
    install("--config", "other.toml")
    assert job(table)[-3:] == ["digest", "--config", str(home / "other.toml")]


REFUSED = {
    "no such hour": ("", ["--at", "24:00"], {}, "'24:00' is not a time of day"),
    "no minutes": ("", ["--at", "8"], {}, "as in 08:00"),
    "nothing to do": (NO_SAVES, [], {}, "there is nothing to schedule"),
    "a wrong URL": ('[digest]\nnotify = ["nonsense://hunter2secret"]', [], {}, "is not an Apprise URL"),
    "a line break": ("", [], {"CODEX_HOME": "/a\n* * * * * b"}, "holds a line break"),
    "bytes that are no text": ("", [], {"CODEX_HOME": "/caf\udce9"}, "not text"),
    "a target in a variable": (
        "",
        [],
        {"WORKLOG_DIGEST__NOTIFY": "ntfy://hunter2secret"},
        "WORKLOG_DIGEST__NOTIFY may hold a secret",
    ),
    "a pattern in a variable": (
        TARGET,
        [],
        {"worklog_redact__patterns": "hunter2secret"},
        "may hold a secret",
    ),
    "a password in another setting": (
        "",
        [],
        {"WORKLOG_TIMESHEET__FIRST_NAME": "https://dev:hunter2secret@example.com"},
        "may hold a secret",
    ),
}


@pytest.mark.parametrize(("settings", "flags", "set", "message"), REFUSED.values(), ids=list(REFUSED))
def test_refused(settings, flags, set, message, table, monkeypatch):
    configure(settings)
    for name, value in set.items():
        monkeypatch.setenv(name, value)
    error = install(*flags, code=2).stderr
    assert message in error and "hunter2secret" not in error
    assert not table.exists()


def test_with_no_scheduler(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    assert "no scheduler was found. It takes systemd or cron" in install(code=1).stderr
    assert "launchd cannot be used here" in install("--scheduler", "launchd", code=1).stderr
    assert status() == "No job is installed. `worklog schedule install` sets one up.\n"
    assert cli("schedule", "remove").stdout == "No job is installed.\n"


def test_no_test_reaches_the_machines_schedulers(table, home):
    (home.parent / "bin/crontab").unlink()
    assert "tests may not use the real crontab" in install(code=1).stderr
    assert "One may have been missed: your crontab cannot be read" in status()
    with pytest.raises(pytest.fail.Exception):
        sys.audit("subprocess.Popen", os.path.join(os.get_exec_path()[-1], "crontab"), [], None, None)


@pytest.mark.parametrize("scheduler", ["cron", "systemd", "launchd", "windows"])
def test_a_dry_run_shows_the_job_and_changes_nothing(scheduler, table, home):
    install()
    before = tree_hash(home), table.read_text()
    printed = install("--dry-run", "--scheduler", scheduler, "--at", "06:15").stdout
    assert printed.startswith("Would write to ") and f"HOME={home}" in printed and "at 06:15" in printed
    assert (tree_hash(home), table.read_text()) == before


def test_the_variables_that_are_taken_along(table, home, monkeypatch):
    write(home / "mine.toml", [""])
    (home / "work").mkdir()
    git = home / "tools/git"
    git.parent.mkdir()
    git.symlink_to(program("git"))
    monkeypatch.setenv("PATH", str(git.parent), prepend=":")
    kept = {
        "CLAUDE_CONFIG_DIR": "/data/claude",
        "QWEN_RUNTIME_DIR": "~/qwen",
        "OPENCODE_DB": "other.db",
        "fish_history": "work",
        "XDG_DATA_HOME": f"{home}/data",
        "WORKLOG_TIMEZONE": "Asia/Tokyo",
    }
    relative = {"CODEX_HOME": "work", "GROK_HOME": "./grok", "WORKLOG_CONFIG": "mine.toml"}
    dropped = {"WORKLOG_TOKEN": "a", "OPENAI_API_KEY": "b", "XDG_SESSION_ID": "3", "COPILOT_HOME": ""}
    for name, value in (kept | relative | dropped).items():
        monkeypatch.setenv(name, value)
    install()
    assert variables(table) == kept | {
        "HOME": str(home),
        "TZ": "UTC",
        "GIT_CONFIG_NOSYSTEM": "1",
        "PATH": f"{home}/tools",
        "CODEX_HOME": f"{home}/work",
        "GROK_HOME": f"{home}/grok",
        "WORKLOG_CONFIG": f"{home}/mine.toml",
    }


def test_the_catalog_has_every_variable_that_a_source_reads():
    code = "".join(path.read_text() for path in (ROOT / "internal/worklog/sources").rglob("*.py"))
    read = set(re.findall(r'(?:environ\.get\(|environ\[|getenv\(|path_from_env\()\s*"(\w+)"', code))
    assert len(read) > 10
    assert read - set(catalog.VARIABLES) == {"APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"}


def test_a_link_to_the_program_is_kept_and_missed(table, home, monkeypatch):
    (home / "worklog").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "argv", ["./worklog"])
    install()
    assert job(table)[:3] == [str(home / "worklog"), "schedule", "run"]
    (home / "worklog").unlink()
    assert "It cannot run, as ~/worklog has gone." in status()


@pytest.fixture
def child(home, monkeypatch):
    """Return a shell script that is run in place of the job's command, for the tests of when it runs."""
    script = write(home / "child", ["true"])
    monkeypatch.setattr(own_program, "for_child", lambda: ["sh", str(script)])
    return script


STARTS = {
    "not before the first 08:00": (["09-29T13:00", "09-30T07:00"], None),
    "once a day": (["09-30T08:00", "09-30T09:00", "10-01T07:00"], "09-30T08:00"),
    "again the next day": (["09-30T08:00", "10-01T08:00"], "10-01T08:00"),
    "after sleeping through the morning": (["09-30T11:00", "09-30T12:00"], "09-30T11:00"),
    "after sleeping through the day": (["09-30T08:00", "10-02T01:00"], "10-02T01:00"),
    "after a run with the clock ahead": (["12-24T08:00", "09-30T08:00"], "09-30T08:00"),
}


@pytest.mark.parametrize(("starts", "last"), STARTS.values(), ids=list(STARTS))
def test_an_hourly_start_works_only_when_it_is_due(starts, last, table, child):
    install(now="2026-09-29T12:00Z")
    for start in starts:
        fire(table, f"2026-{start}Z")
    assert last_start() == (last and f"2026-{last}:00Z")


def test_a_time_that_the_clocks_skip(table, child, monkeypatch):
    """Berlin goes from 02:00 to 03:00 on 29 March, at 01:00 UTC."""
    monkeypatch.setenv("TZ", "Europe/Berlin")
    time.tzset()
    install("--at", "02:30", now="2026-03-28T12:00Z")
    for start in ("00:30", "01:30", "02:30"):
        fire(table, f"2026-03-29T{start}Z")
    assert last_start() == "2026-03-29T03:30:00+02:00"


def test_a_failure_is_told_and_tried_again(table):
    install()
    configure("timezone = 5")
    failed = fire(table, "2026-09-30T08:00Z", code=2)
    assert failed.stderr.startswith("error: ~/.config/worklog/config.toml: timezone")
    assert status("2026-09-30T08:30Z").splitlines()[1:] == [
        "It last ran on Wed 30 Sep 2026 at 08:00, and failed with exit code 2.",
        f"  {failed.stderr.strip()}",
    ]
    configure("")
    fire(table, "2026-09-30T09:00Z")
    assert status("2026-09-30T09:30Z").splitlines()[1:] == [
        "It last ran on Wed 30 Sep 2026 at 09:00, and succeeded."
    ]


ENDS = {
    "an error before a hint": ("printf 'error: a\\nhint: b\\n' >&2; exit 1", 1, "error: a"),
    "a crash is masked": (
        "printf 'Traceback\\nKeyError: https://dev:hunter2secret@example.com\\n' >&2; exit 1",
        1,
        "KeyError: https://dev:[masked]@example.com",
    ),
    "a kill": ("kill -9 $$", 137, "error: it was killed by signal 9."),
    "silence": ("exit 3", 3, ""),
    "a warning is no failure": ("echo 'warning: a' >&2", 0, ""),
}


@pytest.mark.parametrize(("script", "code", "error"), ENDS.values(), ids=list(ENDS))
def test_what_is_recorded(script, code, error, table, child):
    install()
    child.write_text(script)
    fire(table, "2026-09-30T08:00Z", code=code)
    assert cli_json("schedule", "status", now="2026-09-30T09:00Z") == {
        "schema": 1,
        "scheduler": "cron",
        "command": SAVE,
        "at": "08:00",
        "last_run": {"started": "2026-09-30T08:00:00Z", "exit_code": code, "error": error},
        "problems": [],
        "notes": [],
    }


def test_a_start_during_a_run_does_nothing(table, child):
    install()
    with files.locked("scheduled job"):
        assert fire(table, "2026-09-30T08:00Z").stderr == ""
        assert "still busy" in cli("schedule", "run", "digest", code=1).stderr
    assert last_start() is None


def test_another_commands_run_is_not_the_jobs(child):
    install()
    cli("schedule", "run", "--", "report")
    assert last_start() is None


def test_a_variable_needs_a_value():
    assert "--env takes NAME=VALUE" in cli("schedule", "run", "--env", "TZ", "digest", code=2).stderr


def test_a_job_that_does_not_start_is_overdue():
    install(now="2026-09-29T12:00Z")
    assert "overdue" not in status("2026-09-30T14:00Z")
    assert "check that cron is running" in status("2026-09-30T14:01Z")


@pytest.mark.parametrize("damage", [b"", b"\xff", b"[]", b'{"started": 1e99}'])
def test_damaged_records_stop_nothing(damage, table, child, home):
    install()
    for name in ("schedule.json", "schedule-run.json"):
        (home / ".local/state/worklog" / name).write_bytes(damage)
    fire(table, "2026-09-30T08:00Z")
    assert "at 08:00, and succeeded.\nThere is no record of its installation" in status()
    assert cli("schedule", "remove").stdout == "Removed the job from cron.\n"
    assert table.read_text() == "" and not list(home.rglob("schedule*.json"))


def saved_sessions():
    return sum(machine["sessions"] for machine in cli_json("ledger", "status")["machines"])


def test_the_save_keeps_all_days_since_the_last(table, home):
    cli("ledger", "save", now=days_ago(40))
    install(now=days_ago(40))
    rollout(turn(days_ago(30)))
    subprocess.run(job(table), check=True)
    shutil.rmtree(home / ".codex")
    assert saved_sessions() == 1


def test_a_digest_keeps_history_even_if_it_is_not_delivered(table, home):
    """Nothing listens on the socket, which is this test's own."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        configure(f'[digest]\nnotify = ["json://127.0.0.1:{closed.getsockname()[1]}"]')
        install(now=days_ago(3))
        for days in (1, 30):
            rollout(turn(days_ago(days)))
        assert subprocess.run(job(table), capture_output=True).returncode == 1
    assert "  error: the digest was not delivered to target 1 " in status()
    assert saved_sessions() == 2


def test_the_stored_records_are_read(home):
    install()
    for name in ("schedule", "schedule-run"):
        shutil.copy(ROOT / f"testdata/formats/{name}-1.json", home / f".local/state/worklog/{name}.json")
    shown = cli_json("schedule", "status")
    assert (shown["scheduler"], shown["command"], shown["at"]) == ("cron", ["digest"], "08:00")
    assert shown["last_run"] == {
        "started": "2026-09-30T11:00:00Z",
        "exit_code": 1,
        "error": "error: the digest was not delivered",
    }
