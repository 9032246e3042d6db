import pytest

from support.history import (
    D,
    claude_line,
    claude_turn,
    configure,
    day,
    event,
    line,
    prompt,
    reply,
    rollout,
    tool_output,
    transcript,
    turn,
)
from support.run import ON_D, built, cli, minutes, report
from worklog.core import clock


def sessions(**projects):
    for name, turns in projects.items():
        rollout([record for pair in turns for record in turn(*pair.split("-"))], cwd=f"/r/{name}")


def spans():
    return [
        (name, *(f"{clock.moment(at * 1000):%T}" for at in stretch))
        for *stretch, name in sorted(
            (s.start, s.end, own.project.name) for own in built().days[0].projects for s in own.spans
        )
    ]


def test_two_blocks_of_one_project():
    sessions(A=["09:00-09:02", "09:10-09:11", "17:00-17:01"])
    assert spans() == [("A", "09:00:00", "09:16:00"), ("A", "17:00:00", "17:06:00")]
    assert minutes() == {"A": 22}


def test_parallel_projects_share():
    sessions(A=["09:00-09:01", "09:10-09:11", "09:20-09:21"], B=["09:01-09:02", "09:11-09:12"])
    assert minutes() == {"A": 18, "B": 8}
    assert spans() == [
        ("A", "09:00:00", "09:09:00"),
        ("B", "09:09:00", "09:17:00"),
        ("A", "09:17:00", "09:26:00"),
    ]


def test_a_long_turn_is_capped_and_cut_at_midnight():
    rollout(turn("23:50", "1 05:00"))
    assert (minutes(D), minutes(day(1))) == ({"app": 10}, {"app": 10})
    assert [d["projects"][0]["agent_seconds"] for d in report(D, day(1))["days"]] == [600, 5 * 3600]


@pytest.mark.parametrize(
    ("counted", "expected"), [("false", 0), ("true", 20), ('["codex_exec"]', 20), ('["other"]', 0)]
)
def test_headless_runs(counted, expected):
    rollout(turn("03:00", "03:30"), source="exec", originator="codex_exec")
    configure(f"[time]\ncount_headless = {counted}")
    assert minutes() == {"app": expected}
    assert ("Automation: 1 run in app" in cli("report", *ON_D).stdout) == (not expected)


GAPS = {
    "a gap of exactly the limit joins": (["09:00-09:02", "09:17-09:18"], 23),
    "one second more splits": (["09:00-09:02", "09:17:01-09:18:01"], 13),
}


@pytest.mark.parametrize(("turns", "expected"), GAPS.values(), ids=list(GAPS))
def test_gaps(turns, expected):
    sessions(A=turns)
    assert minutes() == {"A": expected}


def test_a_touch_inside_another_adds_nothing():
    rollout(turn("09:00", "09:10"))
    rollout(turn("09:01", "09:02"))
    assert minutes() == {"app": 15}


def test_the_remainder_goes_to_the_first_name():
    sessions(C=["09:00-09:00:02"], B=["09:00-09:00:02"], A=["09:00-09:00:02"])
    assert {name: round(value * 60) for name, value in minutes().items()} == {"A": 102, "B": 100, "C": 100}


def test_settings_change_the_estimate():
    sessions(A=["09:00-09:30", "09:40-09:41"])
    configure('[time]\nidle_gap = "2m"\nmax_turn = "10m"')
    assert minutes() == {"A": 12 + 3}


def test_subagents_earn_no_hours_but_count_as_agent_time():
    rollout(turn("09:00", "09:01"), "top")
    rollout(turn("10:00", "10:30"), source={"subagent": {"thread_spawn": {"parent_thread_id": "top"}}})
    assert (minutes(), report()["days"][0]["projects"][0]["agent_seconds"]) == ({"app": 6}, 31 * 60)


def test_a_steered_prompt_lasts_until_its_task_ends():
    rollout(
        [event("09:00", "task_started"), prompt("09:00"), prompt("09:29"), event("09:31", "task_complete")]
    )
    assert minutes() == {"app": 36}


def test_without_task_events_a_turn_ends_before_the_next_prompts_context():
    context = [
        line("12:00", "response_item", type="message", role="user", content=[]),
        line("12:00", "turn_context"),
    ]
    rollout([prompt("09:00"), reply("09:01"), tool_output("09:03"), *context, prompt("12:00")])
    assert minutes() == {"app": 8 + 5}


def test_an_unfinished_task_ends_at_its_last_line():
    rollout([event("09:00", "task_started"), prompt("09:00"), tool_output("09:04"), *turn("12:00")])
    assert minutes() == {"app": 9 + 5}


def test_stray_lines_between_tasks_are_no_turn():
    rollout([*turn("09:00", "09:01"), event("09:02", "token_count"), event("17:00", "token_count")])
    assert report()["days"][0]["projects"][0]["agent_seconds"] == 60


def test_a_prompt_written_before_its_task_does_not_join_a_dead_one():
    later = [prompt("17:00"), event("17:00:01", "task_started"), event("17:10", "task_complete")]
    rollout([event("09:00", "task_started"), prompt("09:00"), tool_output("09:01"), *later])
    assert (minutes(), report()["days"][0]["projects"][0]["agent_seconds"]) == ({"app": 6 + 15}, 11 * 60)


def test_a_reply_after_days_of_silence_is_a_turn_of_its_own():
    transcript([*claude_turn("09:00", "09:01"), claude_line("2 09:00", "assistant", "The job has ended")])
    assert minutes(D) == minutes(D, day(3)) == {"app": 6}


def test_repeated_lines_add_no_agent_time():
    lines = claude_turn("09:00", "09:30")
    transcript([*lines, claude_line("09:31", "user", "<command-name>/compact</command-name>"), *lines])
    assert report()["days"][0]["projects"][0]["agent_seconds"] == 1800
