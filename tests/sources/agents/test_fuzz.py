"""Any field of any record missing, null or of the wrong type. FUZZ_ROUNDS=300 makes it a long run."""

import json
import os
import random
import re
import sqlite3
from contextlib import closing, suppress

import pytest

from support.run import AGENTS, built, install_recording, job, recordings
from worklog import Settings
from worklog.core.errors import RunError
from worklog.operations.browse.conversation import MessageChoice
from worklog.operations.browse.listing import Listing, Query
from worklog.operations.browse.lookup import Target
from worklog.operations.browse.show import show
from worklog.render.formats import render_report
from worklog.render.sessions import conversation_json, conversation_markdown, sessions_table
from worklog.render.terminal import Terminal
from worklog.sources.agents.claude_code.parser import TranscriptParser
from worklog.sources.agents.codex.parser import RolloutParser
from worklog.sources.agents.copilot.parser import EventsParser
from worklog.sources.loading import load_agent
from worklog.sources.reading.request import Request

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "4"))
EDITOR_TABLES = ("cursorDiskKV", "ItemTable", "composerHeaders")
ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    10**30,
    1e300,
    float("nan"),
    "",
    "x",
    "\ud800",
    "\0/..",
    [],
    [None],
    [[]],
    {},
    {"type": []},
]


def damaged(value, rng, chance):
    if isinstance(value, dict):
        return (
            {key: damaged(entry, rng, chance) for key, entry in value.items() if rng.random() > chance}
            if rng.random() > chance
            else rng.choice(ODD)
        )
    if rng.random() < chance:
        return rng.choice(ODD)
    return [damaged(entry, rng, chance) for entry in value] if isinstance(value, list) else value


def damage_text(text, rng, chance):
    return json.dumps(damaged(json.loads(text), rng, chance), separators=(",", ":"))


def damage_database(path, rng, chance):
    with closing(sqlite3.connect(path)) as connection, connection:
        for table in ("session", "session_v2", "message", "part", "session_message", *EDITOR_TABLES):
            for _, column, *_ in connection.execute(f"pragma table_info({table})").fetchall():
                for row, value in connection.execute(f"select rowid, `{column}` from {table}").fetchall():
                    holds_json = column in ("data", "value") and str(value).lstrip("b'").startswith("{")
                    if holds_json or rng.random() < chance:
                        value = (
                            damage_text(value, rng, chance)
                            if holds_json
                            else rng.choice([None, -1, 1e300, "x", b"\xff", "[]"])
                        )
                        with suppress(sqlite3.IntegrityError):
                            connection.execute(
                                f"update {table} set `{column}` = ? where rowid = ?", (value, row)
                            )


@pytest.mark.parametrize("name", [name for name in recordings() if name.split("/")[0] in AGENTS])
def test_no_damage_crashes_and_the_fast_scan_agrees_with_decoding_every_line(name, home, monkeypatch):
    agent = name.split("/")[0]
    monkeypatch.setenv("WORKLOG_INCLUDE_PROMPTS", "true")
    for round in range(ROUNDS):
        rng = random.Random(f"{name} {round}")
        chance = rng.choice([0.005, 0.03, 0.15])
        for log in home.rglob("*.db-*"):
            log.unlink()
        install_recording(name)
        for path in sorted(home.rglob("*")):
            if path.suffix in (".jsonl", ".json") and path.is_file():
                texts = path.read_bytes().splitlines() if path.suffix == ".jsonl" else [path.read_bytes()]
                path.write_text("".join(damage_text(text, rng, chance) + "\n" for text in texts))
            elif path.suffix in (".db", ".vscdb"):
                damage_database(path, rng, chance)
        report = built("2026-01", "2026-12")
        outputs = [render_report(report, form, Terminal()).encode() for form in ("json", "text", "markdown")]
        with monkeypatch.context() as plain:
            for parser in (RolloutParser, TranscriptParser, EventsParser):
                plain.setattr(parser, "routine", re.compile(rb"(?!)"))
            assert render_report(built("2026-01", "2026-12"), "json", Terminal()).encode() == outputs[0], (
                round
            )
        settings, zone = Settings.load(), report.range.tz
        sessions_table(Listing(job(), Query(everything=True)).cards()[0], zone, Terminal()).encode()
        with closing(load_agent(agent, settings)) as source:
            ids = {trace.id for trace in source.find(Request()).traces}
        for id in ids:
            with suppress(RunError):
                shown, _ = show(Target(source, id), MessageChoice(inherited=True, undone=True))
                (conversation_markdown(shown, zone) + conversation_json(shown)).encode()
