import pytest

from support.history import D, claude_turn, configure, day, manual, rollout, session_of, transcript, turn
from support.run import AGENTS, cli, cli_json, commit, git, repository

NOW = "1 12:00"


@pytest.fixture
def history(home):
    app = repository(home / "app")
    asked = "Have a look.\nThe Überweisung fails,\nwith API_KEY=sk-abcdefghijklmnopqrstuvwxyz123456 set."
    records = turn("09:00", "09:10", text=asked, files=["src/cafe\u0301_menu.py"])
    rollout(records, "one-00000001", app, "Readiness probe", git={"branch": "ACME-12-retry-limit"})
    commit(app, "09:05", "Cap the backoff")
    transcript(
        [
            *claude_turn("-3 09:00", cwd="/r/shop", gitBranch="ACME-123"),
            {"type": "ai-title", "aiTitle": "Probe it"},
        ]
    )
    rollout(turn("-95 09:00"), title="Old probe")
    rollout(turn("03:00"), title="Nightly probe", source="exec")
    manual(f"{day(-1)},14:00,15:00,Planning,Acme,Roadmap call", settings='[tickets]\nprefixes = ["ACME"]')


def found(*arguments):
    return [
        (m["date"], m["project"], m["field"], m["text"], m["id"])
        for m in cli_json("search", *arguments, now=NOW)["matches"]
    ]


MATCHES = {
    "READINESS": (D, "app", "title", "Readiness probe", "one-00000001"),
    "acme-12": (D, "app", "ticket", "ACME-12", "one-00000001"),
    "retry limit": (D, "app", "branch", "ACME-12-retry-limit", "one-00000001"),
    "readiness_probe": (D, "app", "title", "Readiness probe", "one-00000001"),
    "backoff": (D, "app", "commit", "Cap the backoff", "one-00000001"),
    "café menu": (D, "app", "file", "src/café_menu.py", "one-00000001"),
    "roadmap": (day(-1), "Planning", "note", "Roadmap call", None),
}


@pytest.mark.parametrize(("text", "match"), MATCHES.items())
def test_each_field(history, text, match):
    assert found(*text.split()) == [match]


def test_a_note_that_matches_hides_no_commit_that_has_no_session(home):
    app = repository(home / "app")
    git(app, "checkout", "-q", "-b", "retry-limit")
    commit(app, "09:00", "Cap the backoff")
    manual(f"{D},14:00,15:00,~/app,,Call on the retry limit", settings='[sources.git]\nroots = ["~/app"]')
    assert [(field, text) for _, _, field, text, _ in found("retry", "limit")] == [
        ("branch", "retry-limit"),
        ("note", "Call on the retry limit"),
    ]


@pytest.mark.parametrize("text", ["überweisung", "home", "app", ".*", "Nightly"])
def test_what_is_not_searched(history, text):
    assert found(text) == []


def test_prompts_are_searched_whole_and_masked(history):
    ((_, _, field, text, _),) = found("überweisung", "--prompts")
    assert (field, text) == ("prompt", "Have a look. The Überweisung fails, with API_KEY=[masked] set.")
    assert found("sk-abcdef", "--prompts") == []


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agents_prompts(agent):
    session_of(agent, [("09:00", "09:01")])
    assert [field for _, _, field, _, _ in found("T", "--prompts")] == ["prompt"]


def test_the_text_ends_with_the_days_and_has_an_id_for_show(history):
    assert cli("search", "probe", now=NOW).stdout.splitlines() == [
        "Date        Project  ID        Match",
        "2026-09-26  shop     s1        title: Probe it",
        "2026-09-29  app      00000001  title: Readiness probe",
        "",
        "2 days with a match. Searched Thu 2 Jul 2026 to Wed 30 Sep 2026.",
    ]
    assert cli("show", "00000001").stdout.startswith("Readiness probe")


def test_a_late_match_is_in_sight():
    rollout(turn("09:00"), title="A long title " * 9 + "with the needle near its end")
    assert (
        cli("search", "needle", now=NOW)
        .stdout.splitlines()[1]
        .endswith("title: …le with the needle near its end")
    )


@pytest.mark.parametrize(
    ("flags", "days"),
    [
        ("", 2),
        ("--since 200d", 3),
        ("--until 2026-09-01", 1),
        ("--project shop", 1),
        ("--ticket acme-12", 1),
        ("--source codex", 1),
    ],
)
def test_ranges_and_filters(history, flags, days):
    assert cli_json("search", "probe", *flags.split(), now=NOW)["days"] == days


def test_a_ticket_has_only_its_own_prompts():
    turns = [claude_turn(f"1{n}:00", text=f"Needle {n}", gitBranch=f"OPS-{n}") for n in (1, 2)]
    transcript([*turns[0], *turns[1]])
    assert [text for _, _, _, text, _ in found("needle", "--prompts", "--ticket", "OPS-2")] == ["Needle 2"]


def test_an_excluded_project_is_not_searched():
    configure('[[projects]]\nmatch = ["/r/private"]\nexclude = true')
    transcript([*claude_turn("09:00"), *claude_turn("10:00", text="The needle", cwd="/r/private")])
    assert found("needle", "--prompts") == []


def test_nothing_found_and_nothing_asked(history):
    assert "--prompts" in cli("search", "absent", now=NOW).stdout
    assert "characters to search for" in cli("search", " ", code=2).stderr
