"""A saved day stands through other machines, moves, masks, wrong clocks and interruptions."""

import os
import resource
import shutil

import pytest

from support.history import D, claude_turn, configure, later, manual, set_mtime, transcript, unevenly, write
from support.machines import Fleet, billed, checkout, forget, hour_of_commits, pull, rule, save, work
from support.run import ROOT, cli, cli_json, commit, git, minutes, timesheet_warnings, warnings

LEDGER = "[ledger]\n"
HEADER = "date,start,end,project,client"


@pytest.fixture
def fleet(home):
    return Fleet(home.parent)


def alone_and_in_its_month():
    month = cli_json("timesheet", "--period", "2026-09")["rows"]
    return sum(minutes().values()), sum(row["seconds"] / 60 for row in month if row["date"] == D)


def stored(folder):
    return "".join(path.read_text() for path in folder.rglob("*.jsonl"))


def test_commits_that_one_machine_saved_count_after_the_other_pulls_them(fleet):
    fleet.laptop.use()
    hour_of_commits("code/app")
    save()
    fleet.desk.use()
    pull(fleet.laptop, "code/app", "code/app")
    work("code/app", "-19 09:00")
    for _ in range(2):
        assert alone_and_in_its_month() == (61, 61)
        save()


def test_saved_commits_outlive_a_move_of_their_repository(home):
    path = hour_of_commits("old/app")
    save()
    os.renames(path, home / "new/app")
    work("new/app", "1 09:00")
    for _ in range(2):
        assert alone_and_in_its_month() == (61, 61)
        save()


def test_masked_folders_keep_their_own_clients(home):
    rules = rule("~/p/falcon", "Acme") + rule("~/p/heron", "Globex")
    configure(f"{LEDGER}[redact]\npatterns = ['falcon', 'heron']\n{rules}")
    work("p/falcon", "09:00")
    work("p/heron", "11:00", "11:15", "11:30")
    save()
    forget()
    shutil.rmtree(home / "p")
    assert billed() == [("Acme", 6), ("Globex", 36)]
    assert "falcon" not in stored(home / ".local/share")


def test_a_new_pattern_reaches_days_whose_source_is_gone(home):
    work("app", "09:00", title="Rotate CORP-99887766")
    save()
    forget()
    configure(LEDGER + "[redact]\npatterns = ['CORP-\\d+']")
    save()
    assert "99887766" not in stored(home / ".local/share") and billed() == [("", 6)]


def test_two_folders_that_became_one_repository_stay_one(home):
    configure(LEDGER + rule("~/shop", "Acme"))
    work("shop/web", "09:00")
    work("shop/api", "11:00")
    save()
    git(home / "shop", "init", "-q")
    save()
    shutil.rmtree(home / "shop")
    forget()
    assert minutes() == {"shop": 12}


def test_a_tilde_in_a_rule_is_each_machines_home(fleet):
    fleet.settings = '[[projects]]\nmatch = ["~/private"]\nexclude = true\n' + rule("~/shop", "Acme")
    fleet.laptop.use()
    work("private", "09:00", title="Job hunt")
    work("shop", "11:00")
    save()
    fleet.desk.use()
    assert billed() == [("Acme", 6)] and "Job hunt" not in cli("report", "--period", D).stdout


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("", [("", 12)]),
        (rule("~/src", "Acme"), [("Acme", 12)]),
        (rule("~/src", "Acme") + rule("~/code", "Globex"), [("Acme", 6), ("Globex", 6)]),
    ],
    ids=["no rule", "a clone without a rule follows the other", "rules tell them apart"],
)
def test_clones_of_one_origin_on_two_machines_are_one_project(fleet, rules, expected):
    fleet.settings = rules
    fleet.laptop.use()
    commit(checkout("code/app"), "09:00:30", "Made by the agent")
    work("code/app", "09:00")
    save()
    fleet.desk.use()
    pull(fleet.laptop, "code/app", "src/app")
    work("src/app", "11:00")
    assert billed() == expected
    save()
    fleet.laptop.use()
    assert billed() == expected


@pytest.mark.parametrize("order", [("code/app", "code/app-2"), ("code/app-2", "code/app")], ids=str)
def test_another_machines_clone_joins_its_namesake_whichever_was_saved_first(fleet, order):
    fleet.settings = rule("~/code/app", "Acme")
    fleet.laptop.use()
    for folder, start in zip(order, ("09:00", "10:00"), strict=True):
        checkout(folder)
        work(folder, start)
        save()
    fleet.desk.use()
    checkout("src/app")
    work("src/app", "11:00")
    save()
    for machine in (fleet.desk, fleet.laptop):
        machine.use()
        assert minutes(clients=["Acme"]) == {"app": 12} and minutes() == {"app": 12, "app-2": 6}


def test_two_pairs_of_clones_are_not_joined_crosswise(fleet):
    fleet.settings = rule("~/code/app", "Acme")
    for machine, folder, start in [
        (fleet.laptop, "code/app", "09:00"),
        (fleet.laptop, "code/app-2", "10:00"),
        (fleet.desk, "src/app-2", "11:00"),
        (fleet.desk, "src/app", "12:00"),
    ]:
        machine.use()
        checkout(folder)
        work(folder, *([start, later(start, 2)] if folder == "src/app" else [start]))
        save()
    assert minutes(clients=["Acme"]) == {"app": 6 + 8}


STALE = {
    "eight days before the range's end": ("2026-09-22T08:00Z", "2026-10-01T09:00Z", "", True),
    "six days before it": ("2026-09-25T08:00Z", "2026-10-01T09:00Z", "", False),
    "however long ago the range was": ("2026-09-25T08:00Z", "2026-12-01T09:00Z", "", False),
    "six days before now, in a range that is not over": ("2026-09-12T08:00Z", "2026-09-18T08:00Z", "", False),
    "a retired machine": ("2026-09-22T08:00Z", "2026-10-01T09:00Z", "retired = ['Laptop']", False),
    "a clock that was ahead": ("2027-09-22T08:00Z", "2026-10-01T09:00Z", "", True),
}


@pytest.mark.parametrize(("saved", "now", "setting", "is_stale"), STALE.values(), ids=list(STALE))
def test_a_machine_that_has_not_saved_is_a_warning(fleet, saved, now, setting, is_stale):
    fleet.more_of_ledger = setting
    fleet.laptop.use()
    work("app", "2026-09-10T09:00Z")
    save(now=saved)
    fleet.desk.use()
    notices = cli_json("timesheet", "--period", "2026-09", now=now)["warnings"]
    assert [n["code"] for n in notices if n["level"] == "warning"] == ["ledger_machine_stale"] * is_stale
    assert cli_json("ledger", "status", now=now)["machines"][-1]["last_save"].startswith(saved[:16])


def test_a_shared_row_counts_once_in_two_zones(fleet):
    shared = write(fleet.base / "hours.csv", [HEADER, f"{D},14:00,15:00,Call,Acme"])
    fleet.settings, fleet.laptop.zone = f"[sources.manual]\npath = '{shared}'", "Europe/Berlin"
    for machine in (fleet.desk, fleet.laptop, fleet.desk):
        machine.use()
        save()
        assert (billed(), timesheet_warnings()) == ([("Acme", 60)], {})


def test_a_corrected_row_counts_once_after_the_machine_is_renamed():
    for name, day in (("laptop", 28), ("laptop-2", 29)):
        manual(f"2026-09-{day},09:00,12:00,Workshop,Acme", settings=f"{LEDGER}machine = '{name}'")
        save()
    assert (billed(period="2026-09"), timesheet_warnings(period="2026-09")) == ([("Acme", 180)], {})


def test_rows_of_two_machines_own_files_merge(fleet):
    both = f"{D},09:00,10:00,Both"
    fleet.settings = "[sources.manual]\npath = '~/desk.csv'"
    write(fleet.desk.use() / "desk.csv", [HEADER, both, f"{D},11:00,12:00,Theirs", f"{D},14:00,18:00,Stale"])
    save()
    fleet.settings = "[sources.manual]\npath = '~/laptop.csv'"
    write(fleet.laptop.use() / "laptop.csv", [HEADER, both, f"{D},15:00,15:30,Corrected"])
    assert minutes() == {"Both": 60, "Theirs": 60, "Corrected": 30}
    assert warnings() == ["ledger_entries_overlap"]


def test_a_saved_row_keeps_the_client_of_its_subfolder(home):
    settings = LEDGER + rule("~/mono/globex", "Globex") + rule("~/mono", "Acme")
    (checkout("mono") / "globex").mkdir()
    manual(f"{D},09:00,12:00,~/mono/globex", settings=settings)
    save()
    configure(settings)
    shutil.rmtree(home / "mono")
    assert billed() == [("Globex", 180)]


def test_a_manual_file_of_no_bytes_erases_no_saved_row():
    file = manual(f"{D},14:00,15:00,Call,Acme", settings=LEDGER)
    save()
    file.write_bytes(b"")
    save()
    configure("")
    assert billed() == [("Acme", 60)]


def test_a_ledger_on_an_absent_drive_is_not_made_anew(home):
    configure(LEDGER + "dir = '~/drive/ledger'\nmachine = 'laptop'")
    work("app", "09:00")
    save()
    forget()
    (home / "drive").rename(home / "unplugged")
    (home / "drive").mkdir()
    assert "ledger_save_failed" in cli("digest").stderr
    assert "create the folder ~/drive/ledger/laptop" in save(code=1).stderr
    assert warnings() == ["ledger_dir_missing"] and not (home / "drive/ledger").exists()
    (home / "drive/ledger/laptop").mkdir(parents=True)
    save()
    assert warnings() == []


def test_a_digest_finishes_a_first_save_that_was_interrupted():
    for month in (1, 2, 3):
        work("app", *unevenly(2, f"2025-{month:02}-10T09:00Z", 300 if month == 2 else 1))
    full_disk = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))}
    assert "ledger_save_failed" in cli("digest", **full_disk).stderr
    cli("digest")
    forget()
    assert minutes("2025-01-01", "2025-12-31") == {"app": 6 + (299 * 2 + 6) + 6}


def test_a_save_clears_the_draft_of_a_killed_one(home):
    configure(LEDGER + "dir = '~/ledger'\nmachine = 'laptop'")
    draft = write(home / "ledger/laptop/.worklog-1234.tmp", ["half"])
    save()
    assert not draft.exists()


def old_transcript(at, id, **fields):
    set_mtime(transcript(claude_turn(at, **fields), id, keep_days=None), at)


def has_expired(now):
    notices = cli_json("timesheet", "--period", "2026-09", now=now)["warnings"]
    return "claude_code_history_expired" in [notice["code"] for notice in notices]


def test_coverage_does_not_trust_a_clock_that_was_ahead(home):
    old_transcript("2026-06-01T09:00Z", "a")
    save(now="2026-06-02T08:00Z")
    save(now="2027-06-02T08:00Z")
    (home / ".claude/projects/-r-app/a.jsonl").unlink()
    old_transcript("2026-11-30T09:00Z", "b")
    assert has_expired("2026-12-01T08:00Z")


@pytest.mark.parametrize(("entrypoint", "expired"), [("claude-desktop", True), ("cli", False)])
def test_only_a_transcript_that_could_have_been_swept_proves_that_none_was(entrypoint, expired):
    old_transcript("2026-08-01T09:00Z", "a", entrypoint=entrypoint)
    old_transcript("2026-11-30T09:00Z", "b")
    save(now="2026-12-01T08:00Z")
    assert has_expired("2026-12-01T09:00Z") == expired


def test_a_machines_file_of_version_2_is_read(home):
    """Its project `falcon` is masked, so only the saved match can give it a client."""
    shutil.copytree(ROOT / "testdata/formats/ledger-2-machine", home / "ledger")
    configure(LEDGER + "dir = '~/ledger'\nmachine = 'laptop'\n" + rule("~/code/fal*", "Acme"))
    assert cli_json("ledger", "status")["machines"][0]["last_save"].startswith("2026-09-30T08:00")
    assert billed() == [("Acme", 6 + 60)]
