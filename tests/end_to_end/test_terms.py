import csv
import io
import tomllib

import pytest

from support.history import D, append, configure, day, days_ago, manual, rollout, turn, write
from support.machines import billed, rule, save
from support.run import ON_D, cli, cli_json, collect, minutes, timesheet_warnings

ACME = """
[timesheet]
email = "dev@example.com"
first_name = "First"
last_name = "Last"
[clients.Beta]
rate = 10
[clients.Acme]
rate = 100
currency = "EUR"
"""
LATER = f"rates = [{{from = {day(1)}, rate = 130}}, {{from = {D}, rate = 120}}]\n"
THREE_DAYS = ("--since", day(-1), "--until", day(1))


def hours_on_three_days(project="Calls", client="Acme"):
    return [f"{day(offset)},09:00,10:00,{project},{client}," for offset in (-1, 0, 1)]


def amounts(*flags):
    return [row["amount"] for row in cli_json("timesheet", *THREE_DAYS, *flags)["rows"]]


def test_a_rate_holds_from_its_day_on():
    manual(*hours_on_three_days(), settings=ACME + LATER)
    assert amounts() == amounts("--by", "span") == ["100.00", "120.00", "130.00"]
    (client,) = cli_json("timesheet", *THREE_DAYS)["clients"]
    assert (client["rate"], client["rates"], client["amount"]) == (None, ["100", "120", "130"], "350.00")
    assert cli_json("timesheet", *ON_D)["clients"][0]["rate"] == "120"


def test_days_before_the_first_rate_are_told_of():
    manual(*hours_on_three_days(), settings=ACME.replace("rate = 100\n", "") + LATER)
    assert amounts() == [None, "120.00", "130.00"]
    assert (
        f"timesheet_no_rate: 1.00 h of Acme, the first on {day(-1)}" in cli("timesheet", *THREE_DAYS).stderr
    )


PROJECTS = {
    "its own rate beats all of its client's": ("rate = 150.5", "/r/app", "", "150.50"),
    "by its name too": ("rate = 150\nname = 'Audit'", "audit", "", "150.00"),
    "a rate of nothing": ("rate = 0", "/r/app", "Acme", "0.00"),
    "not billable": ("billable = false", "/r/app", "", None),
    "not for another client": ("rate = 150", "/r/app", "Beta", "10.00"),
}


@pytest.mark.parametrize(("terms", "project", "client", "amount"), PROJECTS.values(), ids=list(PROJECTS))
def test_a_projects_terms(terms, project, client, amount):
    manual(*hours_on_three_days(project, client), settings=ACME + LATER + rule("/r/app", "Acme") + terms)
    assert amounts() == [amount] * 3


def with_billable(home, *rows, settings=""):
    manual(settings=ACME + 'round_to = "1h"\n' + rule("/r/app", "Acme") + settings)
    write(home / "hours.csv", ["date,start,end,project,note,Billable", *rows])


def test_time_that_is_not_billable_counts_and_has_its_own_row(home):
    with_billable(home, f"{D},14:00,14:30,app,My own slip,No", f"{D},15:00,15:10,app,Call,")
    rollout(turn("09:00"), title="Probe")
    sheet = cli_json("timesheet", *ON_D)
    assert [
        (r["description"], r["billable"], r["seconds"], r["billed_seconds"], r["amount"])
        for r in sheet["rows"]
    ] == [
        ("Call; Probe", True, 900, 3600, "100.00"),
        ("My own slip", False, 1800, 0, None),
    ]
    assert minutes() == {"app": 45}
    assert "not billable" in cli("report", *ON_D).stdout
    assert [event.meta.get("billable") for event in collect().events] == [None, False, None]


def test_yes_bills_an_entry_of_a_project_that_is_not_billable(home):
    with_billable(home, f"{D},14:00,15:00,app,Agreed,TRUE", settings="billable = false")
    rollout(turn("09:00"), title="Probe")
    assert amounts() == [None, "100.00"]


def test_the_ledger_keeps_what_is_not_billable(home):
    with_billable(home, f"{D},14:00,15:00,/r/app,,no", settings="[ledger]\nenabled = true")
    save()
    (home / "hours.csv").unlink()
    assert amounts() == [None]


def test_an_unclear_word_stops_the_bill(home):
    with_billable(home, f"{D},14:00,15:00,app,,half")
    assert "line 2: 'half' does not say whether it is billable" in cli("timesheet", *ON_D, code=2).stderr


EXPORTS = {
    "toggl": [{"Billable": "No", "Duration": "00:30:00"}],
    "clockify": [{"Billable": "No", "Duration (h)": "0:30:00"}],
    "kimai": [{"Billable": "0", "Duration": "1800", "Rate": "", "HourlyRate": ""}],
    "csv": [{"hours": "0.50", "billed_hours": "0.00", "rate": "", "amount": ""}],
    "harvest": [],
    "jira": [],
}


@pytest.mark.parametrize(("format", "expected"), EXPORTS.items())
def test_no_importer_bills_it(home, format, expected):
    with_billable(home, f"{D},14:00,14:30,/r/app,ACME-1,no", settings='[tickets]\nprefixes = "ACME"')
    rows = csv.DictReader(io.StringIO(cli("timesheet", *ON_D, "-f", format, "--strict").stdout))
    assert [{name: row[name] for name in expected[0]} for row in rows] == expected


@pytest.fixture
def capped():
    """Each of the first two days is billed as 2 hours."""
    rows = "2026-09-01,09:00,10:10,A,Acme,", f"{D},09:00,10:10,B,Acme,", f"{day(1)},09:00,10:00,C,Beta,"
    return lambda cap: manual(
        *rows, "2026-08-31,09:00,17:00,A,Acme,", settings=f'{ACME}round_to = "1h"\nmonthly_cap = "{cap}"'
    )


@pytest.mark.parametrize("flags", [(), ("--project", "B"), ("--client", "acme", "--by", "span")])
def test_a_cap_counts_the_whole_month_and_cuts_nothing(capped, flags):
    capped("3h30m")
    assert cli_json("timesheet", *ON_D, *flags)["caps"] == [
        {"client": "Acme", "month": "2026-09", "seconds": 12600, "billed_seconds": 14400}
    ]
    assert "4h billed in 2026-09, 30m over" in timesheet_warnings(*flags)["timesheet_cap_exceeded"]
    assert billed(*flags) == [("Acme", 70)]


def test_a_cap_that_is_only_reached_is_shown(capped):
    capped("4h")
    assert "Acme has used 4h 00m of its 4h in Sep 2026." in cli("timesheet", *ON_D, "--strict").stdout


def test_a_digest_tells_of_the_cap_of_a_client_that_it_shows(capped):
    capped("3h")
    digest = cli("digest", *ON_D).stdout
    assert "Acme has used 4h 00m of its 3h" in digest and "timesheet_cap_exceeded" in digest
    assert "incomplete" not in digest
    assert "Acme" not in cli("digest", "--period", "2026-09", "--client", "Beta", "--strict").stdout
    assert cli("digest", "--period", day(-1)).stdout == ""


@pytest.mark.parametrize(("worked_on_d", "is_shown"), [("Acme", True), ("Beta", False)])
def test_a_cap_is_not_shown_for_another_client_that_is_masked_alike(worked_on_d, is_shown):
    """Only Acme has a cap, and it is over it since the 1st."""
    manual(
        "2026-09-01,09:00,12:00,A,Acme,",
        f"{D},09:00,10:00,B,{worked_on_d},",
        settings=f"{ACME}monthly_cap = '2h'\n[redact]\npatterns = ['Acme|Beta']",
    )
    assert bool(cli_json("timesheet", *ON_D)["caps"]) == is_shown
    assert ("timesheet_cap_exceeded" in cli("digest", *ON_D).stdout) == is_shown
    cli("bills", "close", *ON_D, "--client", worked_on_d, code=1 if is_shown else 0)


@pytest.mark.parametrize(("blank", "client"), [('client = ""', "Acme"), ("", "")])
def test_a_blank_rule_yields_unless_it_was_meant(blank, client):
    configure(f'[[projects]]\nmatch = "/r/app"\n{blank}\n' + rule("/r/*", "Acme"))
    rollout(turn("09:00"))
    assert billed() == [(client, 5)]
    configure(cli("config", "show").stdout)
    assert billed() == [(client, 5)]


def test_a_rule_after_those_of_config_init_counts(home):
    rollout(turn(days_ago(1)))
    cli("config", "init")
    append(home / ".config/worklog/config.toml", [rule("/r/*", "Acme")])
    assert billed(period=str(days_ago(1).date())) == [("Acme", 5)]


def test_config_show_gives_terms_that_load_again():
    manual(
        *hours_on_three_days(),
        settings=ACME + LATER + 'monthly_cap = "160h"\n' + rule("/r/a", "Acme") + "rate = 9.5",
    )
    configure(shown := cli("config", "show").stdout)
    assert amounts() == ["100.00", "120.00", "130.00"]
    assert tomllib.loads(shown)["projects"][0]["rate"] == 9.5
