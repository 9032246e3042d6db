"""Homes written by the real programs, against the counts of the scripts that drove them."""

import json
from datetime import datetime

import pytest

from support.run import AGENTS, collect, install_recording, recordings, tree_hash

SESSIONS = [name for name in recordings() if not name.startswith("shell/")]


@pytest.mark.parametrize("name", SESSIONS)
def test_sessions_are_exact_as_a_whole_and_day_by_day(name, home):
    expected = install_recording(name)["sessions"]
    before = tree_hash(home)
    for since, until in [("2025-01-01", "2026-12-31"), *{(row["date"],) * 2 for row in expected}]:
        found = {
            (e.ref, str(e.date)): e.meta | {"project": e.project, "title": e.title}
            for e in collect(since, until).events
        }
        rows = {(row["id"], row["date"]): row for row in expected if since <= row["date"] <= until}
        assert found.keys() == rows.keys()
        for key, row in rows.items():
            assert {field: found[key].get(field) for field in row} | {"id": key[0], "date": key[1]} == row
    assert tree_hash(home) == before


@pytest.mark.parametrize("name", recordings("shell/*"))
def test_commands_are_exact(name, monkeypatch):
    expected = install_recording(name)["commands"]
    monkeypatch.setenv("WORKLOG_SOURCES__SHELL__ENABLED", "true")
    found = [(event.start, event.meta["command"]) for event in collect("2026-12").events]
    assert found == [(datetime.fromisoformat(row["start"]), row["command"]) for row in expected]


FILES = {
    "codex/0.25-plain": ["ready.py"],
    "codex/0.36-plain": ["ready.py", "test_ready.py"],
    "codex/0.145-rollback": ["ready.py", "test_ready.py"],
    "codex/0.169-plain": ["ready.py", "test_ready.py"],
}


@pytest.mark.parametrize(("name", "files"), FILES.items())
def test_changed_files_and_branch(name, files):
    install_recording(name)
    (event,) = collect("2026-12").events
    assert event.meta["files_changed"] == [f"/home/dev/projects/acme-api/{file}" for file in files]
    assert event.meta["branch"] == "main"


HEADLESS = {
    "codex/0.169-plain": [True],
    "codex/0.145-rollback": [None],
    "claude-code/headless-midnight": [True, True, True],
    "claude-code/tools-and-resume": [None],
    "grok/headless-subagent-fork": [True, None, True],
    "gemini/headless-midnight-import": [True, True, True],
    "gemini/interrupt-approval-error": [None],
    "gemini/resume-split-file": [None],
    "gemini/snapshots-0.61": [None],
    "gemini/three-generations": [True, None, None, None],
    "qwen/headless-midnight-subagent-fork": [True, True, None, True],
    "qwen/tools-resume-fork": [None, None],
    "opencode/v1-live-wal": [None, None],
    "opencode/v1-subagent-fork": [True, None, None],
}


@pytest.mark.parametrize(("name", "flags"), HEADLESS.items())
def test_headless_runs_are_marked(name, flags):
    install_recording(name)
    assert [event.meta.get("headless") for event in collect("2026-12").events] == flags


# The person's actions and the machines' messages of each event, counted from what each script did.
AUTHORS = {
    "claude-code/answers": [(3, 0)],
    "claude-code/approvals": [(4, 0)],
    "claude-code/plans": [(3, 0)],
    "claude-code/question-timed-out": [(0, 0)],
    "claude-code/queued-and-interrupted": [(2, 0)],
    "claude-code/standing-approvals": [(2, 0), (0, 0)],
    "claude-code/commands-picture-goal": [(2, 1)],
    "claude-code/scheduled-prompt": [(2, 1)],
    "claude-code/scheduled-command": [(0, 1)],
    "claude-code/loop-wakeup": [(0, 1)],
    "claude-code/peer-while-busy": [(0, 1), (0, 0)],
    "claude-code/teammate-in-pane": [(0, 2), (0, 1)],
    "claude-code/hosted-picture-and-schedule": [(0, 0), (0, 1)],
    "codex/0.177-answers-plans": [(4, 0)],
    "codex/0.177-approvals": [(1, 0)],
    "codex/0.177-auto": [(0, 1), (0, 1), (0, 1), (0, 1), (0, 0)],
    "codex/0.177-busy": [(1, 0)],
    "codex/0.177-gestures": [(3, 2)],
    "codex/0.177-plan-fresh": [(0, 0), (1, 0)],
    "codex/0.177-unanswered-picture": [(0, 0)],
    "grok/scheduled-loop": [(0, 1), (0, 1)],
    "gemini/interrupt-approval-error": [(3, 0)],
    "gemini/commands-subagent-unicode-cwd": [(1, 0), (0, 0), (0, 1)],
    "qwen/interrupt-approval-steer": [(3, 0)],
    "copilot/edit-approve-resume": [(3, 0)],
    "copilot/commands-interrupt-error": [(3, 0), (0, 0)],
    "copilot/subagents-autopilot": [(0, 3), (0, 1), (0, 1)],
}


@pytest.mark.parametrize(("name", "expected"), AUTHORS.items())
def test_actions_and_automatic_messages(name, expected):
    install_recording(name)
    metas = [event.meta for event in collect("2026-12").events]
    assert [(meta.get("user_actions", 0), meta.get("automatic_messages", 0)) for meta in metas] == expected


def test_a_review_counts_its_echoed_prompt_once():
    install_recording("codex/0.145-review-guardian")
    assert collect("2026-12").events[0].meta["user_messages"] == 3


def _reversed(value):
    if isinstance(value, dict):
        return {key: _reversed(value[key]) for key in reversed(value)}
    return [_reversed(entry) for entry in value] if isinstance(value, list) else value


SPELLINGS = {
    "spaces": lambda record: json.dumps(record),
    "other key order": lambda record: json.dumps(_reversed(record), separators=(",", ":")),
    "CRLF": lambda record: json.dumps(record, separators=(",", ":")) + "\r",
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=list(SPELLINGS))
@pytest.mark.parametrize("name", [name for name in SESSIONS if not name.startswith("opencode/")])
def test_spelling_changes_nothing(name, spell, home):
    """Other spellings miss the fast path, so this also shows that it agrees with decoding every line."""
    from support.run import report

    install_recording(name)
    before = report("2026-01", "2026-12")
    for path in home.rglob("*.jsonl"):
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        path.write_text(
            "\ufeff" + "".join(spell(record) + "\n" for record in records), encoding="utf-8", newline=""
        )
    assert report("2026-01", "2026-12") == before


def test_every_agent_has_recordings():
    assert {name.split("/")[0] for name in SESSIONS} == set(AGENTS)
