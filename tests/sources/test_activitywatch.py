"""The time at the keyboard, and an editor's events within it."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from support.history import D, configure, day, manual, rollout, turn
from support.presence import STORES, add_event, editing, install_real, keyboard, watched
from support.run import ON_D, cli, cli_json, collect, minutes, report, repository, tree_hash, warnings

MORNING = keyboard("09:00", "12:00")


def at_keyboard(since=D, **options):
    return [each.get("at_keyboard_seconds", 0) / 60 for each in report(since, **options)["days"]]


@pytest.mark.parametrize("store", ["peewee", "sqlite"])
def test_the_databases_of_the_real_program(store, home):
    """From 09:40 to 10:20, and the padding. The editor's event from 10:40 is stuck, as nobody was there."""
    install_real(f"activitywatch-{store}")
    before = tree_hash(home / ".local/share/activitywatch")
    (row,) = cli_json("timesheet", *ON_D, "--by", "ticket", "--strict")["rows"]
    assert (row["project"], row["ticket"], row["seconds"] / 60) == ("shop", "SHOP-7", 45)
    assert (row["description"], at_keyboard()) == ("Work on basket", [135])
    assert "PRIVATE-TITLE" not in cli("events", *ON_D, "--prompts").stdout
    assert tree_hash(home / ".local/share/activitywatch") == before
    shutil.rmtree(home / ".local/share/activitywatch")
    assert (minutes(), at_keyboard()) == ({"shop": 45}, [135])
    assert not any(b"PRIVATE" in path.read_bytes() for path in home.rglob("*") if path.is_file())


WINDOW_ROW = {"app": "mail", "title": "PRIVATE"}
# The events, the minutes that the project earns, and those at the keyboard.
CASES = {
    "being there earns nothing": ([MORNING], 0, 180),
    "an editor's event is padded": ([MORNING, editing("10:00", "10:30")], 35, 180),
    "and bridges a pause": ([MORNING, editing("10:00", "10:30"), editing("10:45", "10:45")], 50, 180),
    "it counts only while you were there": (
        [MORNING, keyboard("12:00", "14:00", "afk"), editing("11:50", "13:00")],
        15,
        180,
    ),
    "an absence that was dated back wins": (
        [MORNING, keyboard("11:00", "14:00", "afk"), editing("10:50", "11:30")],
        15,
        120,
    ),
    "presence that overlaps counts once": (
        [MORNING, keyboard("09:00", "10:00"), keyboard("11:00", "12:30")],
        0,
        210,
    ),
    "a window's row in another bucket is nothing": (
        [
            MORNING,
            ("afkstatus", "13:00", "14:00", WINDOW_ROW),
            ("app.editor.activity", "10:00", "11:00", WINDOW_ROW),
        ],
        0,
        180,
    ),
    "the window's bucket is not read": ([MORNING, ("currentwindow", "10:00", "11:00", "damaged")], 0, 180),
    "an event that names no folder earns nothing": ([MORNING, editing("10:00", "10:30", "unknown")], 0, 180),
    "an event of several days": ([keyboard("-5 09:00", "01:00"), editing("-5 09:00", "00:10")], 15, 60),
}


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize(("events", "earned", "there"), CASES.values(), ids=list(CASES))
def test_what_counts(store, events, earned, there):
    watched(events, store)
    assert (minutes(), sum(at_keyboard()), warnings()) == ({"shop": earned} if earned else {}, there, [])


# The events, the minutes that the project earns, and whether the day is warned of.
UNWATCHED = {
    "the keyboard's watcher never ran": ([editing("10:00", "10:30")], 0, True),
    "a lone instant": ([editing("10:00", "10:00")], 0, True),
    "the watcher stopped in mid-event": ([MORNING, editing("11:50", "13:00")], 15, True),
    "the watcher started a moment after the editor": ([MORNING, editing("08:58", "09:10")], 15, False),
    "you were away": ([keyboard("09:00", "12:00", "afk"), editing("10:00", "10:30")], 0, False),
    "the event has no project anyway": ([editing("10:00", "10:30", "unknown")], 0, False),
    "the watcher was off on the day before": ([MORNING, editing("-1 23:00", "-1 23:30")], 0, False),
}


@pytest.mark.parametrize(("events", "earned", "is_warned"), UNWATCHED.values(), ids=list(UNWATCHED))
def test_editing_without_the_keyboards_watcher_is_a_warning(events, earned, is_warned):
    watched(events)
    assert minutes() == ({"shop": earned} if earned else {})
    assert warnings() == (["activitywatch_afk_missing"] if is_warned else [])


@pytest.mark.parametrize(
    "folder", ["Library/Application Support/activitywatch", "AppData/Local/activitywatch/activitywatch"]
)
def test_other_systems_folders(folder):
    watched([MORNING], folder=folder)
    assert at_keyboard() == [180]


def test_the_settings_move_it_or_turn_it_off():
    watched([MORNING])
    watched([keyboard("09:00", "10:00")], folder="other")
    for setting, expected, codes in (
        ('home = "~/other"', [60], []),
        ("enabled = false", [], []),
        ('home = "~/typo"', [], ["activitywatch_dir_missing"]),
    ):
        configure(f"[sources.activitywatch]\n{setting}")
        assert (at_keyboard(), warnings()) == (expected, codes)


def test_what_the_rust_server_imported_counts_once():
    watched([MORNING, editing("10:00", "10:20")])
    watched([MORNING, editing("10:00", "10:30")], "rust")
    assert (len(collect().events), minutes(), at_keyboard()) == (1, {"shop": 35}, [180])


def test_an_editor_on_a_host_that_you_were_away_from_earns_nothing():
    watched([MORNING], host="laptop")
    watched([keyboard("08:00", "13:00", "afk"), editing("10:00", "10:30")], host="desk")
    watched([editing("11:00", "11:10", "/r/app")], host="laptop.local")
    assert (minutes(), at_keyboard()) == ({"app": 15}, [180])


@pytest.mark.parametrize("store", STORES)
def test_rows_in_a_running_servers_log_are_read_and_a_growing_event_counts_once(store):
    path = watched([MORNING, editing("10:00", "10:10")], store)
    cli("report", *ON_D)
    with closing(sqlite3.connect(path)) as server:
        server.execute(f"delete from {'eventmodel' if store == 'peewee' else 'events'} where id = 2")
        add_event(server, editing("10:00", "10:30"), store)
        server.commit()
        names = sorted(file.name for file in path.parent.iterdir())
        (event,) = cli_json("report", *ON_D)["days"][0]["projects"][0]["events"]
        assert (event["kind"], event["title"], minutes()) == ("editing", "basket.py", {"shop": 35})
        assert sorted(file.name for file in path.parent.iterdir()) == names


def test_which_project_an_event_is_in(home):
    repository(home / "code/shop")
    repository(home / "library")
    watched(
        [
            keyboard("08:00", "18:00"),
            editing("09:00", "09:00", home / "code", "shop/src/a.py"),
            (
                "app.editor.activity",
                "11:00",
                "11:00",
                {"project": f"{home}/code/shop", "file": f"{home}/library/b.py"},
            ),
            editing("13:00", "13:00", "/r/plain", "src/c.py"),
            (
                "app.editor.activity",
                "15:00",
                "15:00",
                {"project": "Idea", "projectPath": "/r/idea", "file": "d.kt"},
            ),
            (
                "app.editor.activity",
                "17:00",
                "17:00",
                {"project": "/c:/code/win", "file": "c:\\code\\win\\e.cs"},
            ),
        ]
    )
    assert minutes() == {"shop": 10, "plain": 5, "idea": 5, "win": 5}


def test_a_day_in_any_zone_has_its_part():
    watched([keyboard("21:00", "1 02:00"), editing("21:30", "1 01:00")])
    in_berlin = {"tz": "Europe/Berlin"}
    assert [minutes(day(offset), **in_berlin) for offset in (0, 1)] == [{"shop": 30}, {"shop": 185}]
    assert at_keyboard(until=day(1), **in_berlin) == [60, 240]


def test_each_proposal_says_how_much_of_it_you_were_there(home, monkeypatch):
    rollout([*turn("09:00"), *turn("10:00"), *turn("11:00")])
    watched([keyboard("09:00", "09:25")])
    header, *rows = cli("timesheet", *ON_D, "--gaps").stdout.splitlines()
    assert header.endswith(",duration,agent,keyboard")
    assert [row.rpartition(",")[2] for row in rows] == ["at keyboard 20m", "at keyboard 0m"]
    monkeypatch.setenv("EDITOR", "sh -c 'cp \"$0\" draft'")
    cli("edit", *ON_D)
    assert f"at the keyboard for 20m of these 55m:\n# {D},09:05" in (home / "draft").read_text()
    manual(*rows)
    (row,) = cli_json("timesheet", *ON_D, "--strict")["rows"]
    assert (row["seconds"] / 60, row["description"]) == (125, "Work on app")


@pytest.mark.parametrize("flags", [("--project", "app"), ("--client", "Acme"), ("--ticket", "APP-1")])
def test_filtered_output_has_no_keyboard_time(flags):
    configure('[[projects]]\nmatch = ["/r/app"]\nclient = "Acme"')
    rollout([*turn("09:00"), *turn("10:00")], git={"branch": "APP-1"})
    watched([MORNING])
    assert "At the keyboard: 3h" in cli("report", *ON_D).stdout
    for command in (("report",), ("report", "-f", "json"), ("report", "-f", "html"), ("timesheet", "--gaps")):
        output = cli(*command, *ON_D, *flags).stdout
        assert "app" in output and "keyboard" not in output


def test_damage_is_a_warning_and_costs_nothing_else():
    watched([MORNING, editing("10:00", "10:30"), ("afkstatus", "13:00", "14:00", "{")])
    watched([], "rust").write_bytes(b"not a database" * 100)
    assert (minutes(), sorted(warnings())) == (
        {"shop": 35},
        ["activitywatch_file_skipped", "activitywatch_line_skipped"],
    )


def test_a_hidden_projects_file_is_not_named_under_another(home):
    configure('[[projects]]\nmatch = ["/r/secret", "/r/shop/private"]\nexclude = true')
    looked_up = (
        "app.editor.activity",
        "09:00",
        "09:10",
        {"project": "/r/shop", "file": "/r/secret/merger.md"},
    )
    watched([MORNING, looked_up, editing("11:00", "11:10", file="private/salary.md")])
    shown = cli("report", *ON_D).stdout + cli("timesheet", *ON_D).stdout + cli("events", *ON_D).stdout
    assert (minutes(), "merger" in shown, "salary" in shown) == ({"shop": 15}, False, False)


def test_an_absence_that_is_dated_back_shortens_what_was_saved():
    path = watched([keyboard("09:00", "10:00"), editing("09:00", "10:00")])
    cli("report", *ON_D)
    with closing(sqlite3.connect(path)) as server:
        add_event(server, keyboard("09:50", "11:00", "afk"), "peewee")
        server.commit()
    cli("report", *ON_D)
    assert (minutes(), at_keyboard()) == ({"shop": 55}, [50])
    path.unlink()
    assert minutes() == {"shop": 55}
