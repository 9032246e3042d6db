"""A saved day is decoded once, and a session that is saved as it is needs no joining. Neither changes any result."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest

from support.chats import vscode_chat, vscode_request
from support.history import (
    D,
    append,
    claude_turn,
    configure,
    day,
    later,
    ms,
    rollout,
    set_mtime,
    transcript,
    turn,
    write,
)
from support.run import ON_D, ROOT, cli, cli_json, commit, install_recording, minutes, recordings, repository
from worklog import Settings
from worklog.core import clock
from worklog.gather.past import Past
from worklog.history import format, merging
from worklog.operations.saving import save_after_run
from worklog.settings.job import Job
from worklog.sources.source import Window

NOW = "9 12:00"


@pytest.fixture
def ledger(home):
    return home / ".local/share/worklog/ledger"


@pytest.fixture
def calls(monkeypatch):
    """The names of the costly functions that are called from now on."""
    names = []
    for module, name in ((format, "decode_day"), (merging, "join")):
        original = getattr(module, name)
        monkeypatch.setattr(
            module,
            name,
            lambda *given, _f=original, **options: names.append(_f.__name__) or _f(*given, **options),
        )
    return names


def days_in(ledger):
    return {path.name: path.read_bytes() for path in ledger.glob("*/20*.jsonl")}


def prompts(*flags):
    days = cli_json("report", "--since", day(-1), "--until", day(1), *flags, now=NOW)["days"]
    return [
        event["meta"]["user_messages"] for each in days for p in each["projects"] for event in p["events"]
    ]


def test_a_second_run_decodes_and_joins_nothing(calls):
    path = rollout(turn("09:00") + turn("23:50", "1 00:10") + turn("1 09:00"), "long", title="Probe")
    transcript(claude_turn("11:00"))
    assert prompts() == [2, 1, 1]
    calls.clear()
    assert prompts() == [2, 1, 1] and calls == []
    append(path, turn("1 10:00"))
    assert prompts() == [2, 1, 2] and set(calls) == {"join"}
    path.unlink()
    assert prompts() == [2, 1, 2] and set(calls) == {"join"}


def test_a_day_whose_bytes_have_changed_is_decoded_again(ledger):
    path = rollout(turn("09:00"), title="Probe")
    prompts()
    path.unlink()
    (file,) = ledger.glob(f"*/{D}.jsonl")
    file.write_bytes(file.read_bytes().replace(b"Probe", b"Rigor"))
    assert "Rigor" in cli("report", *ON_D).stdout


def test_a_day_that_was_erased_after_it_was_read_is_saved_again(ledger):
    rollout(turn("09:00"))
    prompts()
    saved, job = days_in(ledger), Job(Settings.load())
    start = clock.from_iso(D)
    past = Past(job, Window(start, start + clock.DAY))
    assert past.sessions and past.history.comparisons
    next(ledger.glob(f"*/{D}.jsonl")).unlink()
    assert save_after_run([past], job, looks_back=False) == []
    assert days_in(ledger) == saved


def test_a_request_that_only_the_ledger_has_does_not_move_the_next_days_work(home):
    """VS Code drops a request that is undone. One that names no file stays in the folder of the one before it."""
    space = write(home / "all.code-workspace", [{"folders": [{"path": "acme"}, {"path": "globex"}]}])

    def request(at, folder=None):
        edits = [{"kind": "textEditGroup", "uri": {"path": f"{home}/{folder}/a.py"}}] if folder else []
        return vscode_request(at, later(at, 1), response=[*edits, {"value": "Done"}])

    first = request("09:00", "acme")
    for second in (request("15:00", "globex"), request("1 09:00")):
        vscode_chat([first, second], folder=None, file=space.as_uri())
        cli("report", "--since", D, "--until", day(1), now=NOW)
    assert minutes(D, day(1)) == {"acme": 6 + 6, "globex": 6}


def test_another_machines_day_is_not_taken_for_one_that_was_compared(home, monkeypatch):
    """The desk has saved two days and the laptop a third, but one of the desk's is archived, and so left out."""

    def save_as(machine, records, **options):
        monkeypatch.setenv("XDG_STATE_HOME", str(home / machine))
        configure(f"[ledger]\ndir = '~/ledger'\nmachine = '{machine}'")
        path = rollout(records, "s1", created="-1 09:00", **options)
        cli("ledger", "save", "--since", day(-1), now=NOW)
        return path

    save_as("laptop", turn("-1 09:00")).unlink()
    save_as("desk", turn("1 09:00"), folder="archived_sessions").unlink()
    rollout(turn("09:00"), "s1", created="-1 09:00")
    configure("[ledger]\ndir = '~/ledger'\nmachine = 'desk'\n[sources.codex]\ninclude_archived = false")
    assert prompts() == prompts() == [1, 1]


def test_a_late_save_does_not_vouch_for_the_time_since_its_reading():
    """As when `edit` is left open overnight. The evening's session is deleted before the next save."""
    set_mtime(transcript(claude_turn("09:00"), "morning", keep_days=None), "09:00")
    start = clock.from_iso(D)
    past = Past(Job(Settings.load(), clock=lambda: ms("10:00")), Window(start, start + clock.DAY))
    assert past.sessions
    assert save_after_run([past], Job(Settings.load(), clock=lambda: ms("1 08:00")), looks_back=False) == []
    shutil.rmtree(Path.home() / ".claude/projects")
    set_mtime(transcript(claude_turn("60 09:00"), "later", keep_days=None), "60 09:00")
    assert "claude_code_history_expired" in cli("timesheet", *ON_D, now="60 12:00").stderr


def test_a_new_pattern_reaches_a_day_that_is_wholly_saved_and_its_copy(ledger, home):
    rollout(turn("09:00"), title="Plan the merger")
    prompts()
    configure('[redact]\npatterns = ["merger"]')
    prompts()
    stored = [*days_in(ledger).values(), (home / ".cache/worklog/cache.sqlite").read_bytes()]
    assert len(stored) == 2 and not any(b"merger" in data for data in stored)


def test_the_cache_lets_go_of_a_deleted_ledger_and_of_prompts(ledger, home):
    configure("include_prompts = true")
    path, cache = (
        rollout(turn("09:00", text="Plan the merger"), title="Probe"),
        home / ".cache/worklog/cache.sqlite",
    )
    prompts()
    path.unlink()
    prompts()
    assert b"merger" in cache.read_bytes()
    configure("")
    prompts()
    assert b"merger" not in cache.read_bytes()
    configure("include_prompts = true")
    prompts()
    shutil.rmtree(ledger)
    prompts()
    assert b"Probe" not in cache.read_bytes()


DAY_FILES = sorted((ROOT / "testdata/formats").glob("ledger-*/*/20*.jsonl"))


@pytest.mark.parametrize("path", DAY_FILES, ids=lambda path: path.parents[1].name)
def test_a_day_as_stored_is_what_its_file_gives(path):
    activity = format.decode_day(path.read_bytes())
    for session in activity.sessions:
        session.remote, session.created = "example.com/acme/app", 1  # no line keeps these
    assert format.as_stored(activity) == format.decode_day(format.encode_day(activity))


class Twins:
    """Runs each command twice, on two sets of stores: as it is, and with every shortcut off."""

    def __init__(self, home, monkeypatch):
        self.home, self.monkeypatch = home, monkeypatch

    def run(self, *command, now=NOW):
        results = []
        for name in ("quick", "plain"):
            with self.monkeypatch.context() as patch:
                patch.setenv("WORKLOG_LEDGER__DIR", str(self.home / name))
                patch.setenv("WORKLOG_LEDGER__MACHINE", "desk")
                patch.setenv("XDG_STATE_HOME", str(self.home / f"{name}-state"))
                (self.home / name).mkdir(exist_ok=True)
                if name == "plain":
                    patch.setenv("WORKLOG_CACHE__ENABLED", "false")
                    patch.setattr("worklog.history.saved_history.compared", lambda *given: {})
                results.append((cli(*command, now=now).stdout, days_in(self.home / name)))
        assert results[0] == results[1]
        return results[0]


@pytest.mark.parametrize("name", recordings())
def test_each_recording_gives_the_same_without_the_shortcuts(name, home, monkeypatch):
    install_recording(name)
    twins = Twins(home, monkeypatch)
    command = "report", "-f", "json", "--since", "2025-01-01", "--until", "2026-12-31"
    assert twins.run(*command, now="2027-01-01T12:00Z") == twins.run(*command, now="2027-01-01T12:00Z")


RULES = [
    "",
    "",
    "include_prompts = true",
    '[redact]\npatterns = ["login"]',
    '[[projects]]\nmatch = ["~/app"]\nexclude = true',
    '[[projects]]\nmatch = ["~/app"]\nclient = "Acme"\n[[projects]]\nmatch = ["~/web"]\nclient = "Globex"',
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_ROUNDS", "4"))))
def test_any_history_gives_the_same_without_the_shortcuts(seed, home, monkeypatch):
    rng, twins, files = random.Random(seed), Twins(home, monkeypatch), {}
    folders = [repository(home / "app"), home / "web", home / "web/inner"]

    def records(agent):
        start = later("-2 00:00", rng.uniform(0, 5 * 24 * 60))
        end, text = later(start, rng.choice([1, 30, 900])), rng.choice(["Fix it", "ACME-7 login"])
        if agent is rollout:
            return turn(start, end, text, files=["login.py"])
        return claude_turn(
            start, end, text, cwd=str(rng.choice(folders)), gitBranch=rng.choice(["main", "GLX-7"])
        )

    for step in range(25):
        match (
            rng.choice(["add", "add", "grow", "delete", "rules", "commit", "repository"]) if files else "add"
        ):
            case "add" if rng.random() < 0.5:
                files[rollout(records(rollout), f"s{step}", cwd=str(rng.choice(folders)), title="login")] = (
                    rollout
                )
            case "add":
                files[transcript(records(transcript), f"s{step}")] = transcript
            case "grow":
                append(path := rng.choice(sorted(files)), records(files[path]))
            case "delete":
                (path := rng.choice(sorted(files))).unlink()
                del files[path]
            case "rules":
                configure(rng.choice(RULES))
            case "commit":
                commit(folders[0], later("-2 00:00", rng.randrange(7000)), f"Change {step}")
            case "repository" if (home / "web").exists():
                shutil.rmtree(home / "web")
            case "repository":
                repository(home / "web")
        time.sleep(0.025)
        for _ in range(2):
            first = rng.randint(-3, 3)
            twins.run(
                "report", "-f", "json", "--since", day(first), "--until", day(first + rng.choice([0, 6]))
            )
    assert days_in(home / "quick")
