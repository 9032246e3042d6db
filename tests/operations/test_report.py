import json
import os
import pty
import re
import signal
import subprocess
import time

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

import worklog
from support.history import D, configure, days_ago, rollout, turn, write
from support.run import COMMAND, ON_D, ROOT, cli, collect, commit, repository

CHILD = {"source": {"subagent": {"thread_spawn": {"parent_thread_id": "top"}}}}


def test_the_text_report(home):
    app = repository(home / "acme-api")
    rollout([*turn("09:02", "09:10", files=["a.py"]), *turn("09:20", "09:25")], "top", app, "Readiness probe")
    rollout(turn("09:03", "09:04", files=["b.py"]), "child", app, **CHILD)
    made = commit(app, "09:30", "Cap retries at five")
    rollout(turn("11:20", "11:21"), "0123456789", "/r/shop", git={"branch": "cart"})
    rollout(turn("03:00"), cwd="/r/infra", source="exec")
    assert cli("report", *ON_D).stdout == (
        "Tue 29 Sep 2026                                                              39m\n"
        "  acme-api                                                                   33m\n"
        "    09:02–09:25  Readiness probe        codex · 2 prompts · 1 subagent · 2 files\n"
        f"    09:30        {made[:7]} Cap retries at five\n"
        "  shop                                                                        6m\n"
        "    11:20–11:21  Cart                                           codex · 1 prompt\n"
        "  Automation: 1 run in infra\n"
        "\n"
        "Add --prompts to title unnamed sessions by their first prompt.\n"
    )


def test_long_and_wide_text_fits_80_columns():
    for hour, title in enumerate(["修正ログイン画面のバグ" * 12, "word " * 60, "x" * 300, "🍣" * 31], 10):
        rollout(turn(f"{hour}:00"), cwd=f"/r/{title[:100]}", title=title, git={"branch": title})
    for command in ("report", "timesheet", "sessions"):
        assert max(map(cell_len, cli(command, *ON_D).stdout.splitlines())) in range(70, 81)


@pytest.mark.parametrize("command", [["report", "-f", "markdown"], ["standup"]])
@pytest.mark.parametrize(
    "title", ["#<b>x</b> *a* _b_ `c` [d](e) ![f](g) &amp; \\", "1. a ~~b~~", "- a", "> a", "---"]
)
def test_markdown_keeps_text_as_text(command, title):
    rollout(turn("09:00"), title=title)
    tokens = MarkdownIt().enable("strikethrough").parse(cli(*command, *ON_D).stdout)
    assert any(
        title in child.content for token in tokens for child in token.children or () if child.type == "text"
    )


def test_with_no_history_it_says_where_it_looked_and_what_to_do():
    done = cli("report")
    assert "~/.codex/sessions (not found)" in done.stdout and "worklog config init" in done.stdout
    assert "~/.codex/archived_sessions (not found)" in done.stdout and done.stderr == ""


def test_standup_finds_the_last_day_worked(home):
    app = repository(home / "app")
    rollout(turn(days_ago(40)), title="Too old")
    rollout(turn(days_ago(9)), cwd=app)
    commit(app, days_ago(9, "09:10"), "Cap retries")
    rollout(turn(days_ago(2)), cwd="/r/infra", source="exec", title="Only automation")
    rollout(turn(days_ago(0, "00:00"), files=["cart.ts"]), cwd="/r/shop")
    lines = [line for line in cli("standup").stdout.splitlines() if line]
    assert lines[1:3] + lines[4:] == ["- **app**", "  - Cap retries", "- **shop**", "  - Work on cart.ts"]
    assert lines[3].startswith("## Today, ")


def test_the_library_returns_what_events_prints():
    rollout(turn("09:00"))
    done, found = cli("events", *ON_D), collect()
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        event.model_dump(mode="json") for event in found.events
    ]
    assert done.stderr.splitlines() == [f"{n.level}: {n.code}: {n.message}" for n in found.warnings]
    assert worklog.__all__ == ["Range", "Settings", "UsageError", "collect"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sinse", "today"], "--since"),
        (["--since", "03/04/2026"], "year first"),
        (["--tz", "Mars"], "unknown time zone"),
        (["--format", "pdf"], "markdown"),
        (["--source", "claude"], "Did you mean 'claude-code'?"),
        (["--client", "Acne"], "Did you mean 'Acme'?"),
        (["--config", "nowhere.toml"], "does not exist"),
    ],
)
def test_a_bad_flag_exits_2(arguments, message):
    configure("[clients.Acme]")
    done = cli("report", *arguments, code=2)
    assert message in done.stderr and done.stdout == ""


def test_strict_fails_on_a_warning_but_not_on_info():
    rollout(turn("09:00"))
    assert cli("report", *ON_D, "--strict").stderr == ""
    rollout([*turn("10:00"), *["garbage"] * 9])
    done = cli("report", *ON_D, "--strict", code=3)
    assert done.stderr.startswith("warning: codex_malformed_lines: ") and "may be incomplete" in done.stdout


def test_output_is_utf8_in_any_locale():
    rollout(turn("09:00"), title="修正")
    assert (
        "修正" in cli("report", *ON_D, env=os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}).stdout
    )


def test_output_replaces_its_file_privately_or_not_at_all(home):
    import resource

    rollout(turn("09:00"))
    target = write(home / "out/report.txt", ["old"])
    full = cli(
        "report",
        *ON_D,
        "-o",
        target,
        code=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)),
    )
    assert "cannot write" in full.stderr and target.read_text() == "old\n"
    assert cli("report", *ON_D, "-o", target).stdout == ""
    assert target.stat().st_mode & 0o777 == 0o600 and target.read_text().startswith("Tue 29 Sep")
    assert list(target.parent.iterdir()) == [target]


def test_a_closed_pipe_ends_the_run_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "report"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_ctrl_c_is_quiet(home):
    repository(home / "app")
    configure('[sources.git]\nroots = ["~/app"]')
    write(home / "bin/git", ["#!/bin/sh", f"touch {home}/started", "exec sleep 30"]).chmod(0o755)
    env = os.environ | {"PATH": f"{home}/bin:{os.environ['PATH']}"}
    process = subprocess.Popen([*COMMAND, "report"], stderr=subprocess.PIPE, env=env, start_new_session=True)
    while process.poll() is None and not (home / "started").exists():
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate(timeout=60)[1].strip(), process.returncode) == (b"", 130)


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_terminals(variables, coloured):
    rollout(turn("09:00"))
    screen, terminal = pty.openpty()
    subprocess.run(
        [*COMMAND, "report", "--period", D], stdout=terminal, env=os.environ | variables, check=True
    )
    assert (b"\x1b[1m" in os.read(screen, 4096)) == coloured
    os.close(screen)
    os.close(terminal)


def test_version_and_completion():
    assert cli("--version").stdout == f"worklog {worklog.__version__}\n"
    asked = {
        "_WORKLOG_COMPLETE": "complete_bash",
        "COMP_WORDS": "worklog report --since yes",
        "COMP_CWORD": "3",
    }
    assert cli(env=os.environ | asked).stdout.split() == ["yesterday"]


def test_the_readmes_sample_is_what_the_command_prints():
    readme = (ROOT / "README.md").read_text()
    arguments = re.search(r"worklog (report --config testdata/sample.*)", readme)[1].split()
    done = cli(*arguments, cwd=ROOT)
    assert re.search(r"```text\n(.*?)```", readme, re.DOTALL)[1] in done.stdout and done.stderr == ""


def test_an_instant_is_no_period():
    assert "is an instant, and no period" in cli("report", "--period", "2026-09-22T14:30", code=2).stderr
