import json
import queue
import random
import shutil
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, contextmanager

import pytest
import zstandard

from support.history import (
    append,
    compact,
    event,
    name_thread,
    prompt,
    reply,
    rollout,
    tool_output,
    turn,
)
from support.run import COMMAND, RECORDINGS, cli, cli_json, install_recording, job
from worklog.operations.browse.conversation import MessageChoice
from worklog.operations.browse.lookup import Lookup
from worklog.operations.browse.watch import Watch
from worklog.render.sessions import WatchJson
from worklog.sources.reading.scan import Scan


@contextmanager
def watching(*arguments):
    """A running `worklog watch`, as a queue of its lines. Ctrl-C must end it cleanly."""
    command = [*COMMAND, "watch", *arguments, "--interval", "0.005"]
    process, lines = (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True),
        queue.Queue(),
    )
    threading.Thread(target=lambda: [lines.put(line) for line in process.stdout], daemon=True).start()
    try:
        yield lines
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(30)
    assert (process.returncode, process.stderr.read()) == (0, "")


class Mirror:
    """What a consumer rebuilds from the stream."""

    def __init__(self, lines):
        self.lines, self.sequence, self.messages = lines, 0, {}
        assert self.take()["reason"] == "initial"

    def take(self):
        change = json.loads(self.lines.get(timeout=30))
        self.sequence += 1
        assert change["sequence"] == self.sequence and change["type"] != "watch_error", change
        if change["type"] == "session_snapshot":
            self.messages = {
                s["id"]: s["messages"] for s in (change["session"], *change["session"]["subagents"])
            }
        else:
            self.messages[change["session_id"]] += change["messages"]
        return change

    def reaches_show(self, ids):
        expected = {id: cli_json("show", id)["messages"] for id in ids}
        while self.messages != expected:
            self.take()
        return sum(map(len, expected.values()))


def family(name, top):
    members = {top}
    for row in json.loads((RECORDINGS / name / "expected.json").read_text())["sessions"]:
        members |= {row["id"]} if row.get("parent") in members else set()
    return members


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("codex/0.177-revert", "01a2a222-d1f8-7e73-a2ad-90b8010f43fc"),
        ("codex/0.177-subagents-v2", "01a2ac6f-7d8e-7c40-9edb-693ff355e9ff"),
        ("claude-code/subagents", "5f8b1d12-50d3-4e29-8e43-c870af1eff2b"),
        ("claude-code/legacy-2.0", "98c82879-a7d8-45b0-a92a-5bd4d11d14ba"),
        ("claude-code/rewind-unicode-cwd", "287894bf-913c-4eab-960f-0ac3b1457f48"),
        ("pi/forks", "01a2ac68-e322-7196-ba03-ddf2cca5e861"),
        ("grok/background-queue-fork", "01a2ac6a-50d1-7f23-9044-674f341ec253"),
        ("opencode/json-tree", "ses_d5396c381ffehLIwwaY9MwNcul"),
        ("gemini/rewind-compress-checkpoint", "0a5888ae-d639-417a-a216-572eff9df49e"),
        ("gemini/commands-subagent-unicode-cwd", "13c7ced9-eeb1-4009-866e-308d2bf0003b"),
        ("qwen/headless-midnight-subagent-fork", "60b88574-8996-44f8-a177-ae8dedfd5266"),
        ("copilot/subagents-autopilot", "028c13ac-f70f-4a1b-9813-2e4ce6f03516"),
        ("vscode/log-edit-fork", "6513270e-269e-4d37-b2a7-4de452e6b438"),
    ],
)
def test_a_replay_in_pieces_rebuilds_what_show_prints(name, id, home):
    source, rng = RECORDINGS / name / "home", random.Random(name)
    files = [
        path for path in sorted(source.rglob("*")) if path.is_file() and path.suffix in (".json", ".jsonl")
    ]
    first = next(
        path
        for path in files
        if path.stem.endswith((id, f"-{id[:8]}"))
        or (path.parent.name == id and path.stem in ("updates", "events"))
    )
    data = {path: path.read_bytes() for path in files}
    head = data[first].partition(b"\n")[0] + b"\n" if first.suffix == ".jsonl" else data[first]

    def add(path, piece):
        target = home / path.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".json":
            (draft := home / "draft").write_bytes(piece)
            draft.rename(target)
        else:
            with target.open("ab") as file:
                file.write(piece)

    add(first, head)
    data[first] = data[first][len(head) :]
    with watching(id) as lines:
        mirror = Mirror(lines)
        for path, rest in data.items():
            while rest:
                size = rng.randint(1, 4000) if path.suffix == ".jsonl" else len(rest)
                add(path, rest[:size])
                rest = rest[size:]
                time.sleep(0.004)
        assert mirror.reaches_show(family(name, id)) >= 4


def test_a_replay_into_opencodes_log(home):
    name, id = "opencode/v2-subagent-fork", "ses_d53910548ffeAiZGl1ZRJAFoXU"
    install_recording(name)
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db", isolation_level=None)) as writer:
        rows = writer.execute("select * from session_message order by time_created").fetchall()
        writer.execute("delete from session_message")
        with watching(id) as lines:
            mirror = Mirror(lines)
            for row in rows:
                writer.execute(f"insert into session_message values ({','.join('?' * len(row))})", row)
                time.sleep(0.01)
            assert mirror.reaches_show(family(name, id)) == 11 + 3


def test_by_default_the_latest_stays_chosen_and_text_is_for_people():
    assert "no session" in cli("watch", code=1).stderr
    rollout(turn("08:00"), "older")
    path = rollout(turn("09:00"), "latest", title="Probe")
    with watching("--format", "text") as lines:
        assert lines.get(timeout=30) == "Probe\n"
        rollout(turn("10:00", text="Elsewhere"), "newer")
        append(path, [prompt("11:00", "And more")])
        text = ""
        while "And more" not in text:
            text += lines.get(timeout=30)
    assert text.count("Fix it") == 1 and "Elsewhere" not in text


class TestPolling:
    @pytest.fixture
    def path(self):
        return rollout([*turn("09:00"), tool_output("09:01", "x" * 3_000_000), *turn("09:02")], "a")

    @pytest.fixture
    def poll(self, path):
        watch, render = Watch(Lookup(job()).find("a"), MessageChoice()), WatchJson()

        def poll():
            changes = [json.loads(render(change)) for change in watch.poll()]
            return [change.get("reason", change["type"]) for change in changes]

        assert poll() == ["initial"]
        return poll

    def test_idling_parses_nothing_and_an_append_costs_its_own_bytes(self, path, poll, monkeypatch):
        sizes, feed = [], Scan.feed
        monkeypatch.setattr(
            Scan, "feed", lambda scan, buffer, limit: sizes.append(limit) or feed(scan, buffer, limit)
        )
        assert (poll(), sizes) == ([], [])
        append(path, [reply("09:03")])
        assert (poll(), sizes) == (["messages_appended"], [len(compact(reply("09:03"))) + 1])

    def test_a_malformed_line_is_told_once(self, path, poll):
        append(path, ["{broken", reply("09:03")])
        assert (poll(), poll()) == (["messages_appended", "watch_error"], [])

    def test_a_file_overwritten_with_garbage_keeps_its_last_good_state(self, path, poll):
        path.write_text("garbage\n")
        assert poll() == ["watch_error"]

    def test_a_file_that_goes_and_comes_back(self, path, poll, home):
        path.rename(home / "away")
        assert (poll(), poll()) == (["watch_error"], [])
        append((home / "away").rename(path), [reply("09:03")])
        assert poll() == ["messages_appended"]

    def test_a_rollback_or_a_rewrite_gives_a_new_snapshot(self, path, poll):
        append(path, [event("09:03", "thread_rolled_back", num_turns=1)])
        assert poll() == ["history_rewritten"]
        path.write_bytes(path.read_bytes().replace(b"Fix it", b"Fix all of it"))
        assert poll() == ["history_rewritten"]

    def test_naming_archiving_and_compression(self, path, poll, home):
        name_thread("a", "Probe")
        assert poll() == ["source_changed"]
        (home / ".codex/archived_sessions").mkdir()
        archived = path.rename(home / ".codex/archived_sessions" / path.name)
        assert poll() == ["source_changed"]
        (packed := archived.with_suffix(".jsonl.zst")).write_bytes(zstandard.compress(archived.read_bytes()))
        shutil.move(archived, home / "plain")
        assert poll() == ["source_changed"]
        (home / "plain").rename(path)
        packed.unlink()
        assert poll() == ["source_changed"]
        append(path, [reply("09:03")])
        assert poll() == ["messages_appended"]
