import os
import pty
import shutil
import subprocess

import pytest

from support.history import D, claude_line, configure, day, manual, rollout, transcript, turn, write
from support.machines import Fleet, billed, checkout, day_files, forget, rule, save, stored_text, work
from support.run import ON_D, cli, commit, counts, minutes, tree_hash

SETTINGS = rule("~/zebra", "Acme") + "[clients.Acme]\nrate = 100\n[tickets]\nprefixes = ['ZOO']\n"


def erase(*arguments, **options):
    return cli("ledger", "forget", *arguments, "--yes", **options).stdout


@pytest.fixture
def saved(home):
    """`zebra` has 15 minutes on D and `app` 6 on the day before. Only the ledger and the cache know of them."""
    configure(SETTINGS)
    commit(checkout("zebra"), "09:10", "ZOO-1 Zebra commit")
    rollout(turn("09:00", "09:01"), "0123-last", cwd=home / "zebra", title="ZOO-1 Zebra merger")
    work("app", "-1 09:00")
    cli("report", "--period", "2026-09")
    forget()
    shutil.rmtree(home / "zebra")


CHOICES = {
    "a day": ON_D,
    "from a day on": ("--since", D),
    "a project": ("--project", "Zebra"),
    "a project's folder": ("--project", "~/zebra"),
    "a client": ("--client", "acme"),
    "a ticket": ("--ticket", "zoo-1"),
}


@pytest.mark.parametrize("choice", CHOICES.values(), ids=list(CHOICES))
def test_what_is_chosen_goes_with_all_its_words_and_the_rest_stays(saved, choice):
    shown = erase(*choice)
    assert f"~/zebra  {D}  1 session, 1 commit" in shown and "cannot be brought back" in shown
    assert (minutes(day(-1), D), list(day_files())) == ({"app": 6}, [day(-1)])
    assert "zebra" not in stored_text().lower()


def test_a_misspelt_name_does_not_pass_for_erased(saved):
    assert "Did you mean 'Acme'?" in cli("ledger", "forget", "--client", "Acmee", "--yes", code=2).stderr
    assert "Did you mean 'zebra'?" in cli("ledger", "forget", "--project", "zebrra", "--yes").stderr
    assert minutes() == {"zebra": 15}


@pytest.mark.parametrize("id", ["0123-last", "0123", "last"])
def test_a_session_goes_by_its_id(saved, id):
    erase(id)
    assert counts() == [] and "merger" not in stored_text() and "Zebra commit" in stored_text()


def test_a_source_can_be_chosen(saved):
    erase("--source", "git")
    assert minutes() == {"zebra": 6}


def test_an_excluded_project_can_be_chosen(saved):
    configure('[[projects]]\nmatch = ["~/zebra"]\nexclude = true')
    erase("--project", "zebra")
    assert "zebra" not in stored_text().lower()


def test_nothing_goes_without_a_yes_or_a_choice(saved, home):
    before = tree_hash(home / ".local/share")
    assert "Nothing was erased" in cli("ledger", "forget", *ON_D, stdin=subprocess.DEVNULL).stdout
    assert "say what to forget" in cli("ledger", "forget", "--yes", code=2).stderr
    assert "no session" in cli("ledger", "forget", "nobody", "--yes", code=1).stderr
    assert "stored nothing of that" in erase("--project", "other")
    assert tree_hash(home / ".local/share") == before


def test_on_a_terminal_it_asks(saved):
    keyboard, stdin = pty.openpty()
    for answer, left in ((b"\n", {"zebra": 15}), (b"Y\n", {})):
        os.write(keyboard, answer)
        assert "Erase it? [y/N]" in cli("ledger", "forget", *ON_D, stdin=stdin).stderr
        assert minutes() == left
    for end in (keyboard, stdin):
        os.close(end)


def test_an_id_that_fits_two_sessions_erases_neither_and_subagents_go_with_their_session():
    rollout(turn("09:00"), "ab1")
    rollout(turn("10:00"), "ab2")
    rollout(turn("09:05"), "child", source={"subagent": {"thread_spawn": {"parent_thread_id": "ab1"}}})
    save()
    forget()
    assert "fits 2 sessions" in cli("ledger", "forget", "ab", "--yes", code=1).stderr
    erase("ab1")
    assert counts() == [("ab2", 1, 1)]


def test_a_local_day_is_cut_out_of_the_days_in_utc():
    work("app", "01:00", "12:00", "1 02:00", "1 12:00")
    save()
    forget()
    erase(*ON_D, "--tz", "America/New_York")
    assert (minutes(), minutes(day(1))) == ({"app": 6}, {"app": 6})


def test_a_session_that_moved_keeps_its_time_in_the_other_project(home):
    zebra, app = checkout("zebra"), checkout("app", "https://example.com/other.git")
    lines = [claude_line("09:00", "user", "Go", cwd=zebra), claude_line("11:00", "user", "Go", cwd=app)]
    transcript([*lines, {"type": "custom-title", "customTitle": "Zebra merger"}])
    save()
    shutil.rmtree(home / ".claude")
    erase("--project", "zebra")
    assert minutes() == {"app": 5} and "zebra" not in stored_text().lower()


def test_its_files_and_its_branch_go_from_other_projects_sessions_too(home):
    zebra, app = checkout("zebra"), checkout("app", "https://example.com/other.git")
    rollout(turn("13:00", files=[f"{zebra}/plan.md", f"{app}/a.py"]), cwd=app)
    transcript(
        [
            claude_line(at, "user", "Go", cwd=cwd, gitBranch="zebra-1")
            for at, cwd in (("09:00", zebra), ("11:00", app))
        ]
    )
    save()
    forget()
    shutil.rmtree(home / ".claude")
    erase("--project", "zebra")
    assert minutes() == {"app": 10} and "a.py" in stored_text() and "zebra" not in stored_text()


def test_a_sessions_work_on_another_ticket_stays(home):
    configure(SETTINGS)
    transcript(
        [claude_line(at, "user", "Go", gitBranch=key) for at, key in (("09:00", "ZOO-1"), ("13:00", "ZOO-2"))]
    )
    save()
    shutil.rmtree(home / ".claude")
    erase("--ticket", "ZOO-1")
    assert (minutes(), minutes(tickets=["ZOO-2"])) == (
        {"app": 5},
        {"app": 5},
    ) and "ZOO-1" not in stored_text()


def test_it_names_other_settings_that_have_saved_the_same(home):
    work("app", "09:00")
    cli("report", *ON_D, "--config", write(home / "trial.toml", []))
    assert "--config ~/trial.toml" in erase("--project", "app")


def test_it_says_what_the_sources_will_bring_back():
    manual(f"{D},23:00,01:00,Call")
    work("app", "09:00")
    save()
    assert "The sources (codex, manual) still hold 1 session, 1 manual row" in erase(*ON_D)
    assert day_files() == {} and "/app" not in stored_text()


def test_a_bill_and_another_machines_folder_stay(home):
    fleet = Fleet(home.parent, SETTINGS)
    for machine, start in ((fleet.desk, "11:00"), (fleet.laptop, "09:00")):
        machine.use()
        work("zebra", start)
        save()
        forget()
    cli("bills", "close", *ON_D, "--client", "Acme")
    assert "saved by desk too" in erase(*ON_D)
    assert (minutes(), billed()) == ({"zebra": 6}, [("Acme", 12)])


def test_the_copy_that_a_move_left_behind_is_erased_too(saved, home):
    configure(SETTINGS + "[ledger]\ndir = '~/synced'")
    save()
    erase(*ON_D)
    assert "zebra" not in (stored_text() + stored_text(home / "synced")).lower()
