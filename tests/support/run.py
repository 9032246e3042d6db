"""Runs worklog, as a command or in this process, in the scratch home."""

import ctypes
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

import pytest
import typer

import worklog
from support.history import D, iso, ms
from worklog.model import catalog
from worklog.operations.report import report as build_report
from worklog.render.json import report_json
from worklog.settings.job import Job, Selection
from worklog_cli import app
from worklog_cli.app import make_app
from worklog_cli.main import execute

ROOT = Path(__file__).parents[2]
RECORDINGS = ROOT / "testdata/recordings"
COMMAND = [sys.executable, "-m", "worklog_cli"]
AGENTS = tuple(catalog.AGENTS)
IN_DATABASES = ("opencode", "cursor")
ON_D = ("--period", D)


@cache
def _parser(commands):
    return typer.main.get_command(make_app(commands))


def _reused_app(words):
    """Stand in for `make_app`, as Typer takes longer to build a command than most tests take to run it."""
    return _parser(frozenset(name for name in app.COMMANDS if name in words))


def cli(*arguments, code=0, now=None, **options):
    """Run the command in this process, unless there are `options` for one of its own. `now` sets the clock."""
    if options == {"preexec_fn": _obey_permissions}:
        # Linux keeps privileges per thread, and a thread starts far sooner than Python does.
        with ThreadPoolExecutor(1, initializer=_obey_permissions) as thread:
            return thread.submit(cli, *arguments, code=code, now=now).result(timeout=120)
    if options:
        return process(*arguments, code=code, **options)
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", errors="replace") for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err), pytest.MonkeyPatch.context() as patch:
        patch.setattr(app, "make_app", _reused_app)
        returned = execute(list(map(str, arguments)), now and (lambda: ms(now)))
    for stream in (out, err):
        stream.seek(0)
    done = subprocess.CompletedProcess(arguments, returned or 0, out.read(), err.read())
    assert done.returncode == code, done.stderr
    return done


def process(*arguments, code=0, **options):
    """Runs the command in a process of its own, for what would otherwise be shared with the test, such as locks."""
    options = {"encoding": "utf-8", "timeout": 120} | options
    # Under a limit on files' size, Python would leave a cut-off cache that breaks later runs.
    command = [COMMAND[0], "-B", *COMMAND[1:]] if "preexec_fn" in options else COMMAND
    done = subprocess.run([*command, *map(str, arguments)], capture_output=True, **options)
    assert "Traceback" not in str(done.stderr)
    assert done.returncode == code, done.stderr
    return done


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--format", "json", **options).stdout)


def collect(since=D, until=None, tz="UTC"):
    return worklog.collect(worklog.Range.parse(since, until or since, tz), worklog.Settings.load())


def counts(since=D, until=None, tz="UTC"):
    """Each session event's id, prompts and replies."""
    events = collect(since, until, tz).events
    return [
        (e.ref, e.meta["user_messages"], e.meta["agent_messages"])
        for e in events
        if e.kind == "agent_session"
    ]


def warnings(since=D, until=None):
    return [notice.code for notice in collect(since, until).warnings if notice.level == "warning"]


def job(**selection):
    return Job(worklog.Settings.load(), Selection(**selection))


def built(since=D, until=None, tz="UTC", **selection):
    return build_report(worklog.Range.parse(since, until or since, tz), job(**selection))


def report(since=D, until=None, tz="UTC", **selection):
    return report_json(built(since, until, tz, **selection))


def minutes(since=D, until=None, tz="UTC", **selection):
    """Each project's minutes, summed over the days."""
    found = {}
    for day in report(since, until, tz, **selection)["days"]:
        for project in day["projects"]:
            found[project["name"]] = found.get(project["name"], 0) + project["seconds"] / 60
    return found


def timesheet_warnings(*flags, period=D):
    """Each one's message, by its code."""
    notices = cli_json("timesheet", "--period", period, *flags)["warnings"]
    return {notice["code"]: notice["message"] for notice in notices if notice["level"] == "warning"}


def install_recording(name):
    shutil.copytree(
        RECORDINGS / name / "home", Path.home(), dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    return json.loads((RECORDINGS / name / "expected.json").read_text(encoding="utf-8"))


def recordings(pattern="*/*"):
    return sorted(f"{path.parent.name}/{path.name}" for path in RECORDINGS.glob(pattern) if path.is_dir())


def tree_hash(root):
    digest = hashlib.sha256()
    for path in sorted(root.rglob("*")):
        digest.update(f"{path} {path.lstat().st_mtime_ns}".encode())
        digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.hexdigest()


def program(name):
    """CI installs every program, so only elsewhere does a missing one skip its tests."""
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


@cache
def folder_of_new_git():
    """Return the first folder on PATH whose git has reftable and relative worktrees, or None."""
    for folder in os.get_exec_path():
        if path := shutil.which("git", path=folder):
            version = subprocess.run([path, "version"], capture_output=True, text=True).stdout
            if tuple(map(int, re.findall(r"\d+", version)[:2])) >= (2, 48):
                return folder
    return None


def use_new_git(monkeypatch):
    """Put such a git first on PATH. Like `program`, it skips the test without one, except in CI."""
    if not (folder := folder_of_new_git()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("git 2.48 or later is not installed")
    monkeypatch.setenv("PATH", folder, prepend=os.pathsep)


def unprivileged():
    """Return options for `cli` under which file permissions hold, even for root."""
    return {"preexec_fn": _obey_permissions} if os.geteuid() == 0 else {}


def _obey_permissions():
    """Take root's power to ignore file permissions from this thread, and from the programs that it starts."""
    libc, drop_from_bounding_set, dac_override, dac_read_search = ctypes.CDLL(None), 24, 1, 2
    for capability in (dac_override, dac_read_search):
        assert libc.prctl(drop_from_bounding_set, capability, 0, 0, 0) == 0
    version_3, this_thread = 0x20080522, 0
    header, no_capabilities = (ctypes.c_uint32 * 2)(version_3, this_thread), (ctypes.c_uint32 * 6)()
    assert libc.capset(header, no_capabilities) == 0


def git(repository, *arguments, at=None, committed=None):
    dates = {"GIT_AUTHOR_DATE": at, "GIT_COMMITTER_DATE": committed or at}
    env = os.environ | {name: iso(time)[:19] + "Z" for name, time in dates.items() if time}
    # Git would otherwise start a second process for its upkeep after each commit.
    command = [program("git"), "-c", "maintenance.auto=false", "-C", repository, *arguments]
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout.strip()


def repository(path, email="dev@example.com"):
    path.mkdir(parents=True)
    git(path, "init", "-q", "-b", "main")
    with (path / ".git/config").open("a", encoding="utf-8") as config:
        config.write(f"[user]\n\tname = Dev\n\temail = {email}\n")
    return path


def commit(path, time, subject, *options):
    """Commit a new file, and return the commit's hash."""
    (path / f"{hashlib.md5(subject.encode()).hexdigest()}.txt").write_text(subject)
    git(path, "add", ".")
    summary = git(path, "-c", "core.abbrev=40", "commit", "-m", subject, *options, at=time)
    return re.search(r" ([0-9a-f]{40})\]", summary)[1]
