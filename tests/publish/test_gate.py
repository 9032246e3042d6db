"""Masking changes only the text on the way out."""

import json

import pytest

from support.history import D, configure, day, ms, rollout, turn, uuid7, write
from support.run import ON_D, cli, cli_json, collect

UUIDS = "[redact]\npatterns = ['[0-9a-f]{8}-[0-9a-f-]{27}']"


@pytest.fixture
def family():
    configure(UUIDS)
    first, second = uuid7("09:00"), uuid7("11:00")
    rollout(turn("09:00"), first, title="Early")
    rollout(turn("11:00"), second, title="Late")
    rollout(turn("09:01", text="Help"), source={"subagent": {"thread_spawn": {"parent_thread_id": first}}})
    return first


def test_a_subagent_stays_with_its_session(family):
    report = cli("report", *ON_D).stdout
    assert [line.split()[1] for line in report.splitlines() if "1 subagent" in line] == ["Early"]
    assert {event.ref for event in collect().events} == {"[masked]"}


def test_spans_keep_their_descriptions(family):
    assert [row["description"] for row in cli_json("timesheet", *ON_D, "--by", "span")["rows"]] == [
        "Early",
        "Late",
    ]


def test_sessions_are_counted_apart(family):
    assert cli_json("sources", *ON_D, "--source", "codex")["sources"][0]["count"] == 3


def test_live_text_is_masked_once(home):
    configure("[sources.shell]\nenabled = true\n[redact]\npatterns = ['mask']")
    write(home / ".zsh_history", [f": {ms('09:00') // 1000}:0;unmask sshd"])
    (event,) = collect().events
    assert event.title == event.meta["command"] == "un[masked] sshd"


def test_projects_that_are_masked_alike_stay_apart():
    configure("[redact]\npatterns = ['falcon|heron']")
    rollout(turn("09:00"), cwd="/r/falcon")
    rollout(turn("1 09:00", "1 09:10"), cwd="/r/heron")
    total = cli("report", "--since", D, "--until", day(1)).stdout.partition("Total")[2]
    assert [line.split() for line in total.splitlines()[1:3]] == [["[masked]", "15m"], ["[masked]", "5m"]]


def test_every_command_follows_the_clock_that_it_is_given():
    rollout(turn("09:00"), title="Probe")
    assert json.loads(cli("events", now="23:00").stdout)["title"] == "Probe"
    assert "## Yesterday, Tue 29 Sep 2026" in cli("standup", now="1 08:00").stdout
    assert "Probe" in cli("digest", now="1 08:00").stdout
    assert cli("digest", now="1 09:00").stdout == ""
