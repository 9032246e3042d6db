"""Follows the recipe for a source of presence in docs/development.md, on a copy of the package."""

import shutil

from support.history import D, configure, day, iso
from support.package import copy_package, environment, insert
from support.run import ROOT, cli, cli_json

ROW = '        SourceFacts("sketchpad", "sources.sketchpad:Sketches"),\n'
SETTING = "    sketchpad: SourceSettings = Field(default_factory=SourceSettings.model_construct)\n"
SETTINGS = """
[ledger]
enabled = true
[redact]
patterns = ["falcon"]
[tickets]
prefixes = ["SHOP"]
[[projects]]
match = ["~/shop"]
client = "Acme"
"""
SKETCHES = [
    ("09:00", "09:00", "Cart icon"),
    ("09:10", "09:10", "The falcon logo"),  # joins the first, and 5 minutes of padding follow: 15 minutes
    ("23:40", "1 00:25", "SHOP-7 Checkout page"),  # counts exactly: 20 minutes, and 25 on the next day
]


def test_one_module_one_row_and_one_setting_earn_time_and_outlive_their_file(tmp_path, home):
    package = copy_package(tmp_path)
    shutil.copy(ROOT / "tests/support/toy_presence.py", package / "sources/sketchpad.py")
    insert(package / "model/catalog.py", ROW, after="    for facts in (\n")
    insert(package / "settings/sources.py", SETTING, after="class Sources(SettingsTable):\n")
    configure(SETTINGS)
    (home / "shop").mkdir()
    file = home / ".sketches"
    file.write_text(
        "".join(f"{iso(start)}|{iso(end)}|{home}/shop|{words}\n" for start, end, words in SKETCHES)
    )
    both_days = ("--since", D, "--until", day(1))
    in_copy = {"env": environment(package)}

    report = cli_json("report", *both_days, **in_copy)
    shop = [each["projects"][0] for each in report["days"]]
    assert [(each["name"], each["client"], each["seconds"] / 60) for each in shop] == [
        ("shop", "Acme", 35),
        ("shop", "Acme", 25),
    ]
    assert shop[0]["tickets"] == [{"ticket": "SHOP-7", "seconds": 1200}, {"ticket": None, "seconds": 900}]
    events = [event for each in shop for event in each["events"]]
    assert {(event["kind"], event["source"], event["project"]) for event in events} == {
        ("sketch", "sketchpad", f"{home}/shop")
    }
    assert [(event["start"], event["end"], event["title"]) for event in events] == [
        (iso("09:00"), iso("09:00"), "Cart icon"),
        (iso("09:10"), iso("09:10"), "The [masked] logo"),
        (iso("23:40"), iso("1 00:00"), "SHOP-7 Checkout page"),
        (iso("1 00:00"), iso("1 00:25"), "SHOP-7 Checkout page"),
    ]

    cli("ledger", "save", *both_days, **in_copy)
    assert cli_json("report", *both_days, **in_copy)["days"] == report["days"]
    file.unlink()
    cli("ledger", "save", *both_days, **in_copy)
    assert cli_json("report", *both_days, **in_copy)["days"] == report["days"]
    assert "Cart icon" in cli("report", *both_days, **in_copy).stdout

    # A release without the source passes over its records, and keeps them.
    ledger = home / ".local/share/worklog/ledger"
    saved = {path: path.read_bytes() for path in ledger.glob("*/2*.jsonl")}
    assert len(saved) == 2 and not any(b"falcon" in data for data in saved.values())
    assert cli_json("report", *both_days)["days"] == []
    cli("ledger", "save", *both_days)
    assert {path: path.read_bytes() for path in saved} == saved
