import random
import shlex
from collections import Counter
from pathlib import Path

import pytest

from support.calendars import RULES, calendar, meeting
from support.history import D, configure, every, manual, patch, rollout, turn, write
from support.machines import rule
from support.month import messy
from support.run import ON_D, cli, cli_json, collect, commit, repository

SETTINGS = rule("/r/app", "Acme") + rule("/r/shop", "Beta")
ROW = f"{D},09:00,09:15,app,Acme,Probe,,"


@pytest.fixture
def edit(home, monkeypatch):
    """Runs `edit` with an editor that makes these replacements in the draft, which it copies first."""

    def run(changes=(), *flags, period=D, code=0):
        script = write(
            home.parent / "editor.sh",
            ['cp "$1" "$HOME/../seen.csv"', '[ ! -e "$HOME/../typed.csv" ] || mv "$HOME/../typed.csv" "$1"'],
        )
        monkeypatch.setenv("VISUAL", f"sh {shlex.quote(str(script))}")
        if not changes:
            cli("edit", "--period", period, *flags, code=code)
            return [line for line in (home.parent / "seen.csv").read_text().splitlines() if "2026-" in line]
        run((), *flags, period=period)
        text = (home.parent / "seen.csv").read_text()
        for old, new in dict(changes).items():
            assert old in text
            text = text.replace(old, new) if old else text + new + "\n"
        (home.parent / "typed.csv").write_text(text)
        return cli("edit", "--period", period, *flags, code=code)

    return run


@pytest.fixture
def path():
    rollout([*turn("09:00"), *turn("09:10")], title="Probe")
    return manual(settings=SETTINGS)


def entries(path):
    return [line.removeprefix(f"{D},").removesuffix(",UTC") for line in path.read_text().splitlines()[1:]]


def rows(*flags):
    sheet = cli_json("timesheet", *ON_D, *flags)
    return sorted((row["project"], row["seconds"] / 60, row["description"]) for row in sheet["rows"])


def test_the_draft_and_that_an_untouched_one_writes_nothing(edit, home):
    path = manual(
        f"{D},10:00,10:30,Call,Acme,Call, with Bob", f"{D},12:00,12:30,-,,Lunch", settings=SETTINGS + RULES
    )
    rollout([*turn("09:00"), *turn("09:10")], title="Probe")
    calendar(meeting("14:00", "15:00", title="Dentist"))
    before = path.stat()
    assert edit() == [
        ROW,
        f"# {D},09:15,10:00,app,Acme,,,",
        f'{D},10:00,10:30,Call,Acme,"Call, with Bob",,',
        f"{D},12:00,12:30,-,,Lunch,,",
        f"# {D},14:00,15:00,Meetings,,Dentist,,",
    ]
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert list((home / ".local/state/worklog/drafts").iterdir()) == []


CHANGES = {
    "a description": (
        {"Probe": "Checks, at last"},
        ['09:00,09:15,/r/app,,"Checks, at last",yes'],
        [("app", 15, "Checks, at last")],
    ),
    "longer": ({"09:15": "10:00"}, ["09:00,10:00,/r/app,,Probe"], [("app", 60, "Probe")]),
    "shorter": ({"09:15": "09:05"}, ["09:00,09:05,/r/app,,Probe", "09:05,09:15,-,,"], [("app", 5, "Probe")]),
    "deleted": ({ROW: ""}, ["09:00,09:15,-,,"], []),
    "commented out": ({ROW: f"# {ROW}"}, ["09:00,09:15,-,,"], []),
    "added": (
        {"": f"{D},14:00,15:00,Call,Beta,Talk"},
        ["14:00,15:00,Call,Beta,Talk"],
        [("Call", 60, "Talk"), ("app", 15, "Probe")],
    ),
    "added over a row": (
        {"": f"{D},09:10,09:30,Call,Beta,Talk"},
        ["09:10,09:30,Call,Beta,Talk"],
        [("Call", 20, "Talk"), ("app", 10, "Probe")],
    ),
    "not billable": ({"Probe,,": "Probe,,no"}, ["09:00,09:15,/r/app,,Probe,no"], [("app", 15, "Probe")]),
    "only spelled otherwise": ({"09:00,09:15,app": '9:00,9:15 AM,"app"'}, [], [("app", 15, "Probe")]),
}


@pytest.mark.parametrize(("changes", "written", "expected"), CHANGES.values(), ids=list(CHANGES))
def test_changes(edit, path, changes, written, expected):
    edit(changes)
    assert (entries(path), rows()) == (written, expected)


def test_a_reworded_row_goes_on_following_the_evidence(edit, path):
    edit({"Probe": "Sign-in page"})
    assert path.read_text().splitlines()[0] == "date,start,end,project,client,note,words only,times in"
    configure(SETTINGS + '[time]\npadding = "0m"')
    assert rows() == [("app", 10, "Sign-in page")]
    rollout(turn("09:22"), title="Late work")
    assert rows() == [("app", 22, "Sign-in page; Late work")]
    assert [event.kind for event in collect().events] == ["agent_session"] * 2


def test_rewording_again_replaces_the_row_and_no_words_undo_it(edit, path):
    edit({"Probe": "First"})
    edit({"First": "Second"})
    assert (entries(path), rows()) == (["09:00,09:15,/r/app,,Second,yes"], [("app", 15, "Second")])
    edit({"Second": ""})
    assert (entries(path), rows()) == ([], [("app", 15, "Probe")])


def test_rewording_one_share_of_parallel_work_fixes_no_hours(edit, path):
    rollout([*turn("09:00"), *turn("09:10")], cwd="/r/shop", title="Cart")
    edit({"Cart": "Basket"})
    assert (len(entries(path)), rows()) == (1, [("app", 7.5, "Probe"), ("shop", 7.5, "Basket")])


def test_rewording_a_ticket_leaves_the_other_and_hides_its_commit(edit, home):
    app = repository(home / "app")
    manual(settings='[tickets]\nprefixes = ["OPS"]')
    rollout(turn("09:00", "09:05"), cwd=app, title="Probe", git={"branch": "OPS-1"})
    commit(app, "09:04", "OPS-1 Make it go")
    rollout(turn("11:00"), cwd=app, title="Cart", git={"branch": "OPS-2"})
    edit({"Probe; Make it go": "Health checks"})
    assert rows("--by", "ticket") == [("app", 5, "Cart"), ("app", 10, "Health checks")]


def test_one_row_of_a_session_reopens_with_only_its_new_words(edit):
    manual(settings=SETTINGS)
    rollout([*turn("09:00"), *turn("14:00")], title="Probe")
    edit({"09:05,app,Acme,Probe": "09:05,app,Acme,Tax rules"})
    assert edit() == [f"{D},09:00,09:05,app,Acme,Tax rules,,", f"{D},14:00,14:05,app,Acme,Probe,,"]


def test_a_row_has_only_its_own_words_where_tickets_alternate(edit):
    manual()
    for time, title, branch in (
        ("09:00", "First", "main"),
        ("09:10", "Cart", "OPS-1"),
        ("09:20", "Last", "main"),
    ):
        rollout(turn(time), title=title, git={"branch": branch})
    edit({"First": "Tax rules"})
    assert [line.split(",")[5] for line in edit()] == ["Tax rules", "Cart", "Last"]


def test_an_agents_late_commit_goes_with_the_reworded_work(edit, home):
    app = repository(home / "app")
    manual()
    rollout(turn("09:00", "12:00"), cwd=app, title="Probe")
    commit(app, "11:50", "Stupid bug")
    edit({"Probe": "Tax rules"})
    assert rows() == [("app", 20, "Tax rules")]


def test_an_entry_without_a_note_leaves_the_new_words(edit, path):
    edit({"Probe": "Tax rules"})
    cli("add", "09:00-10:30", "app", "--date", D)
    assert rows() == [("app", 90, "Tax rules")]


def test_a_whole_days_words_stay_for_the_other_ticket(edit):
    for hour in (1, 2):
        rollout(turn(f"1{hour}:00"), title="Probe", git={"branch": f"OPS-{hour}"})
    manual().write_text(f"date,start,end,project,note,words only,billable\n{D},,,app,All day,yes,no\n")
    edit({"All day,OPS-1": "Tax rules,OPS-1"})
    assert rows("--by", "ticket") == [("app", 5, "All day"), ("app", 5, "Tax rules")]


def test_a_rewording_is_kept_by_the_ledger_and_overlaps_no_entry(edit, path):
    edit({"Probe": "Sign-in page"})
    cli("add", "09:10-09:20", "Call", "Talk", "--date", D)
    expected = [("Call", 10, "Talk"), ("app", 10, "Sign-in page")]
    assert rows() == expected
    cli("ledger", "save")
    path.unlink()
    assert rows("--source", "ledger") == expected


@pytest.mark.parametrize(
    ("row", "outcome"),
    [
        (",,app,Sign-in page,yes", [("app", 15, "Sign-in page")]),
        ("08:00,12:00,app,Sign-in page,Yes", [("app", 15, "Sign-in page")]),
        ("14:00,15:00,app,Sign-in page,yes", [("app", 15, "Probe")]),
        (",,app,Sign-in page,", "it has no start"),
        (",,app,,yes", "it has no note"),
        (",,-,Sign-in page,yes", "no project"),
        (",,app,Sign-in page,perhaps", "perhaps"),
    ],
)
def test_a_rewording_that_was_typed_needs_its_mark(path, row, outcome):
    path.write_text(f"Date,Start,End,Project,Note,Words only\n{D},{row}\n")
    if isinstance(outcome, str):
        assert outcome in cli("timesheet", *ON_D, code=2).stderr
    else:
        assert rows() == outcome


def test_an_entry_changes_in_its_place_and_keeps_your_own_cells(edit):
    path = manual(settings=SETTINGS)
    path.write_text(
        f'Date;Start;End;Project;Paid;Note\n{D};9:00;10:00;A;cash;"two\nlines"\n{D};11:00;12:00;B;;Old\n{D};13:00;14:00;C;;\n'
    )
    edit({"10:00,A,,two lines": "09:30,A,,One", f"{D},11:00,12:00,B,,Old,,": ""})
    assert (
        path.read_text()
        == f"Date;Start;End;Project;Paid;Note;times in\n{D};09:00;09:30;A;cash;One;UTC\n{D};13:00;14:00;C;;\n"
    )


def test_your_own_cells_stay_with_their_entry(edit):
    path = manual(settings=SETTINGS)
    path.write_text(f"date,start,end,project,invoice\n{D},09:00,10:00,A,R-1\n{D},10:00,11:00,B,R-2\n")
    edit({f"{D},09:00,10:00,A,,,,": "", "10:00,11:00": "09:30,11:00"})
    assert entries(path) == ["09:30,11:00,B,R-2"]


def test_a_removal_under_an_entry_says_how_to_undo_it(edit, path):
    row = f"{D},09:00,09:15,app,Acme,Mine"
    manual(row, settings=SETTINGS)
    assert "delete the row for `-`" in edit({f"{row},,": ""}, "--client", "Acme").stderr
    assert "delete the row for `-`" in edit({"": row}, "--client", "Acme", code=2).stderr


UNDER_AN_ENTRY = {"app": [], "Call": [("app", 15, "Probe")], "-": [("app", 15, "Probe")]}


@pytest.mark.parametrize(("project", "expected"), UNDER_AN_ENTRY.items())
def test_under_a_deleted_entry_only_others_work_comes_back(edit, path, project, expected):
    manual(f"{D},08:00,10:00,{project},,Mine", settings=SETTINGS)
    edit({f"{D},08:00,10:00,{project},,Mine,,": ""})
    assert rows() == expected


@pytest.mark.parametrize("flags", [(), ("--client", "Acme")])
@pytest.mark.parametrize(
    ("typed", "own"), [(f"{D},09:00,09:17:30,app,Acme,Better,,", [("app", 17.5, "Better")]), ("", [])]
)
def test_parallel_work_keeps_its_share_and_its_words(edit, flags, typed, own):
    manual(settings=SETTINGS)
    for folder, title in (("/r/app", "Probe"), ("/r/shop", "Checkout")):
        rollout([record for at in every(10, "09:00", 4) for record in turn(at)], cwd=folder, title=title)
    done = edit({f"{D},09:00,09:17:30,app,Acme,Probe,,": typed}, *flags)
    assert rows() == [*own, ("shop", 17.5, "Checkout")]
    assert ("shop" in done.stdout + done.stderr + "".join(edit((), *flags))) == (not flags)


def test_an_excluded_project_keeps_its_share_unseen(edit):
    manual(settings=SETTINGS + '[[projects]]\nmatch = "/r/secret"\nexclude = true')
    for folder in ("/r/app", "/r/secret"):
        rollout(turn("09:00", "09:05"), cwd=folder, title="Probe")
    assert "secret" not in edit({"Probe": "Better"}).stdout
    assert rows() == [("app", 5, "Better")]


def test_a_commit_after_a_long_turn_goes_with_the_corrected_words(edit, home):
    manual()
    commit(repository(home / "app"), "09:50", "Add the probe")
    rollout(turn("09:00", "09:50", middle=[patch("09:40", "probe.py")]), cwd=home / "app", title="Probe")
    edit({"Probe": "Better"})
    assert rows() == [("app", 20, "Better")]


FAULTS = {
    "a time": ({"09:15": "09:75"}, "line 5: '09:75' is not a time of day"),
    "billable": ({"Probe,,": "Probe,,maybe"}, "line 5: 'maybe' does not say"),
    "no, a cell early": ({"Probe,,": "Probe,no"}, "line 5: 'no' stands under ticket"),
    "a comma": ({"Probe": "Probe,checks"}, "line 5 has more cells"),
    "two new rows overlap": ({"Probe": "New", "": f"{D},09:10,09:20,B"}, "line 7 overlaps line 5"),
    "an entry is overlapped": ({"09:15": "12:01"}, f"line 5 overlaps the entry of {D} 12:00–13:00"),
    "no header": ({"date,start,end,project,client,note,ticket,billable": ""}, "above the header"),
}


@pytest.mark.parametrize(("changes", "message"), FAULTS.values(), ids=list(FAULTS))
def test_a_bad_row_changes_nothing_and_keeps_the_draft(edit, path, changes, message):
    before = manual(f"{D},12:00,13:00,A,,", settings=SETTINGS).read_bytes()
    said = edit(changes, code=2).stderr
    assert message in said and path.read_bytes() == before
    assert all(typed in Path(said.split()[-1]).read_text() for typed in changes.values())


def test_a_kept_draft_is_resumed(edit, path, monkeypatch):
    edit({"Probe": "Better", "09:15": "09:75"}, code=2)
    monkeypatch.setenv("VISUAL", "sed -i s/09:75/09:45/")
    cli("edit", *ON_D, "--resume")
    assert rows() == [("app", 45, "Better")]
    assert "no draft" in cli("edit", *ON_D, "--resume", code=2).stderr


def test_a_row_that_changed_while_the_editor_was_open_is_refused(path, monkeypatch):
    manual(f"{D},14:00,15:00,Call,,Talk", settings=SETTINGS)
    monkeypatch.setenv("EDITOR", "sed -i s/Talk/Theirs/ ~/hours.csv; sed -i s/Talk/Mine/")
    assert "14:00–15:00 is no longer as the draft began" in cli("edit", *ON_D, code=2).stderr
    assert entries(path) == ["14:00,15:00,Call,,Theirs"]


def test_what_is_added_while_the_editor_is_open_stays(path, monkeypatch):
    monkeypatch.setenv("EDITOR", f"echo {D},14:00,15:00,Call,,Talk >> ~/hours.csv; sed -i s/Probe/Better/")
    cli("edit", *ON_D)
    assert rows() == [("Call", 60, "Talk"), ("app", 15, "Better")]


@pytest.mark.parametrize(("editor", "code", "message"), [("", 2, "no editor"), ("false", 1, "code 1")])
def test_an_editor_that_fails(path, monkeypatch, editor, code, message):
    monkeypatch.setenv("EDITOR", editor)
    assert message in cli("edit", *ON_D, code=code).stderr
    assert entries(path) == []


@pytest.mark.parametrize("seed", range(3))
def test_on_a_messy_day_only_the_deleted_rows_time_goes(edit, seed):
    def by_ticket():
        sheet = cli_json("timesheet", *ON_D, "--by", "ticket")
        return Counter({(row["project"], row["ticket"] or ""): row["seconds"] for row in sheet["rows"]})

    messy(D, 1, seed)
    expected, rng = by_ticket(), random.Random(seed)
    for _ in range(2):
        listed = [line for line in edit() if line.startswith(D) and ",-," not in line and '"' not in line]
        deleted, reworded = rng.sample(listed, 2)
        _, start, end, project, _, _, ticket, _ = deleted.split(",")
        expected[Path(project).name, ticket] -= seconds(end) - seconds(start)
        cells = reworded.split(",")
        edit({deleted + "\n": "", reworded: ",".join([*cells[:5], "Reworded", *cells[6:]])})
        assert by_ticket() == +expected


def seconds(time):
    return sum(int(part) * unit for part, unit in zip(time.split(":"), (3600, 60, 1), strict=False))


def test_both_halves_of_a_split_entry_keep_its_own_columns(edit, path):
    path.write_text(f"date,start,end,project,note,order\n{D},13:00,16:00,Workshop,Design,PO-7\n")
    edit({"13:00,16:00": "13:00,14:00", "": f"{D},14:30,16:00,Workshop,,Review,,"})
    assert entries(path) == ["13:00,14:00,Workshop,Design,PO-7", "14:30,16:00,Workshop,Review,PO-7"]
