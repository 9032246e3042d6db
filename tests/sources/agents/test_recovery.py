"""Claude Code's history.jsonl outlives its transcripts."""

import pytest

from support.history import APP, D, claude_turn, configure, day, every, ms, set_mtime, transcript, write
from support.run import ON_D, cli, collect, counts, minutes, report, timesheet_warnings
from worklog.sources.reading import lines

LEDGER = "[ledger]\nenabled = true\n"


@pytest.fixture
def history(home):
    def typed(*rows):
        inputs = [
            {"display": said, "timestamp": ms(time), "project": next(iter(place), APP), "sessionId": id}
            for time, said, id, *place in rows
        ]
        return write(home / ".claude/history.jsonl", inputs)

    return typed


def test_prompts_without_a_transcript_are_instants(history):
    transcript(claude_turn("11:00", "11:01"), "kept", keep_days=None)
    history(
        ("09:00", "Fix the form", "gone"),
        ("09:10", "/review the form", "gone"),
        ("09:20", "!ls", "gone"),
        ("09:40", "/exit", "gone"),
        ("10:00", "/clear", "only commands"),
        ("10:30", "From 1.0", None),
        ("11:00", "Fix it", "kept"),
    )
    assert [(e.ref, e.meta["user_messages"], e.meta.get("recovered")) for e in collect().events] == [
        ("gone", 2, True),
        ("kept", 1, None),
    ]
    assert minutes() == {"app": 25 + 6}
    assert "2 prompts were recovered" in timesheet_warnings()["claude_code_history_expired"]
    assert "Fix the form" not in cli("report", *ON_D).stdout
    assert "Fix the form" in cli("report", *ON_D, "--prompts").stdout


def test_a_transcript_that_is_too_old_to_be_read_still_counts_as_one(history):
    set_mtime(transcript(claude_turn("-60 09:00"), "old"), "-60 09:00")
    history(("09:00", "Typed and taken back", "old"))
    assert counts() == []


def test_a_saved_day_is_not_recovered_but_a_later_one_is(history):
    configure(LEDGER)
    file = transcript(claude_turn("09:00", "09:10"), "s")
    history(("08:59:59.900", "Fix it", "s"), ("3 09:00", "More", "s"))
    cli("ledger", "save")
    file.unlink()
    for _ in range(2):
        assert [(e.meta["user_messages"], e.meta.get("recovered")) for e in collect(D, day(3)).events] == [
            (1, None),
            (1, True),
        ]
        assert (minutes(D), minutes(day(3))) == ({"app": 15}, {"app": 5})
        cli("ledger", "save")


def test_the_ledger_keeps_what_was_recovered_until_the_transcript_turns_up(history):
    configure(LEDGER)
    file = history(("09:00", "Fix it", "s"))
    before = report()["days"]
    cli("ledger", "save")
    assert report()["days"] == before
    file.unlink()
    assert report()["days"] == before
    transcript(claude_turn("09:00:00.050", "09:10"), "s")
    assert (counts(), minutes()) == ([("s", 1, 1)], {"app": 15})


def test_a_saved_day_keeps_its_directories(history):
    configure(LEDGER)
    file = transcript([*claude_turn("-2 09:00"), *claude_turn("09:00", "09:10", cwd="/r/shop")], "s")
    history(("-2 09:00", "Fix it", "s"), ("09:00", "Fix it", "s"), ("3 09:00", "More", "s"))
    cli("ledger", "save")
    file.unlink()
    for _ in range(2):
        assert (minutes(D), minutes(day(3))) == ({"shop": 15}, {"app": 5})
        assert [[own["name"] for own in each["projects"]] for each in report(D, day(3))["days"]] == [
            ["shop"],
            ["app"],
        ]
        cli("ledger", "save", *ON_D)


def test_a_recovered_session_starts_where_it_did_in_any_range(history):
    history(*((f"{-n} 09:00", "Go", "s", APP if n == 100 else APP + "/web") for n in range(100, -1, -20)))
    assert (collect().events[0].project, minutes()) == (APP, {"app": 5})


@pytest.mark.parametrize("target", ["/r/shop", "../shop/"])
def test_recovered_prompts_follow_cd_and_a_resume_elsewhere(history, target):
    history(
        ("08:00", "[Pasted text #1 +20 lines] Fix it", "s"),
        ("09:00", f"/cd {target}", "s"),
        ("10:00", "More", "s"),
        ("11:00", "More", "s", "/r/blog"),
    )
    assert minutes() == {"app": 5, "shop": 5, "blog": 5}
    assert "Pasted" not in cli("report", *ON_D, "--prompts").stdout


def test_a_day_is_found_without_reading_years(history, monkeypatch):
    history(*((at, "x" * 500, f"s{at:%F}") for at in every(60, "-600 00:00", 24 * 800)))
    sizes, runs = [], lines.Lines.runs

    def counted(*arguments, **options):
        for buffer, end in runs(*arguments, **options):
            sizes.append(end)
            yield buffer, end

    monkeypatch.setattr(lines.Lines, "runs", counted)
    assert counts() == [(f"s{D}", 24, 0)]
    assert sum(sizes) < 2 << 20  # of 11 MB: the day, and the weeks in which its sessions could have started
