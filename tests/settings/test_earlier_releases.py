"""The files that a user of release 1.0 or 1.1 has: every setting and every column of that time."""

import shutil
import tomllib

import pytest

from support.history import configure
from support.run import ROOT, cli, cli_json
from worklog import Settings

FORMATS = ROOT / "testdata/formats"
DAYS = ("--since", "2026-09-29", "--until", "2026-10-02")


def flat(value, key=""):
    """Return each plain value in nested tables and lists by its dotted key, as text."""
    if not isinstance(value, dict | list):
        return {key: str(value)}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {inner: text for name, item in items for inner, text in flat(item, f"{key}.{name}").items()}


@pytest.mark.parametrize("release", ["1.0", "1.1"])
def test_every_setting_keeps_its_value(release):
    text = (FORMATS / f"settings-{release}.toml").read_text()
    configure(text)
    written, shown = flat(tomllib.loads(text)), flat(tomllib.loads(cli("config", "show").stdout))
    # `config show` masks a digest's targets.
    assert Settings.load().digest.notify == [written.pop(".digest.notify.0")]
    assert {key: shown.get(key) for key in written} == written


# Platform has 30 typed minutes, and pasted gaps of 48 and 58. Those 136 are billed as the nearest quarter, 135.
ROWS = {
    "1.0": [
        ("2026-09-29", "Planning", "Roadmap call", None, 60, "120.00"),
        ("2026-09-29", "Platform", "Review, on paper", None, 136, "270.00"),
        ("2026-10-01", "Release", "On call", None, 240, "480.00"),
        ("2026-10-02", "Release", "On call", None, 540, "1080.00"),
    ],
    # Here days start at 04:00, Platform has a rate of 150, and Acme's is 130.50 from 30 September.
    "1.1": [
        ("2026-09-29", "Planning", "Roadmap call", None, 60, "120.00"),
        ("2026-09-29", "Platform", "Review, on paper", None, 136, "337.50"),
        ("2026-09-30", "Platform", "=Estimate, in two parts", "ACME-7", 45, "112.50"),
        ("2026-09-30", "Sales", "First talk", None, 30, None),
        ("2026-10-01", "Release", "On call", None, 480, "1044.00"),
        ("2026-10-02", "Release", "On call", None, 300, "652.50"),
    ],
}


@pytest.mark.parametrize(("release", "expected"), ROWS.items(), ids=list(ROWS))
def test_every_row_of_the_manual_file_counts(home, release, expected):
    configure((FORMATS / f"settings-{release}.toml").read_text())
    shutil.copy(FORMATS / f"manual-{release}.csv", home / "hours.csv")
    (home / "ledger").mkdir()
    flags = (*DAYS, "--source", "manual", "--strict")
    rows = cli_json("timesheet", *flags, "--by", "ticket", "--client", "Acme")["rows"]
    assert [
        (row["date"], row["project"], row["description"], row["ticket"], row["seconds"] / 60, row["amount"])
        for row in rows
    ] == expected
    assert "Removed: 12:10–12:50 (Lunch)" in cli("report", *flags).stdout
