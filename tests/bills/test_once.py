"""Every hour is on exactly one bill, through renaming, added time and journeys."""

import json
import shutil

import pytest

from support.calendars import RULES, calendar, meeting
from support.history import D, configure, day, manual, rollout, turn, write
from support.machines import Fleet, billed, rule, save, work
from support.run import ROOT, cli, cli_json, timesheet_warnings
from worklog.gather.gatherer import Gatherer

SEPTEMBER, OCTOBER = "2026-09", "2026-10"
CALL = f"{D},14:00,15:00,~/app,,Forgotten call"


def client(name, glob="~/app", terms=""):
    return f"{rule(glob, name)}[clients.'{name}']\nrate = 100\n{terms}\n"


ACME = client("Acme")


def close(period, *flags, name="Acme", **options):
    return cli("bills", "close", "--period", period, "--client", name, *flags, **options)


def rows(period, *flags):
    """Each row's date, billed minutes and amount."""
    sheet = cli_json("timesheet", "--period", period, *flags, now="2026-12-15T09:00Z")
    return [(row["date"], row["billed_seconds"] / 60, row["amount"]) for row in sheet["rows"]]


@pytest.fixture
def closed():
    """Acme has 6 minutes on the closed September, and 6 in October."""
    manual(settings=ACME)
    work("app", "09:00")
    work("app", "2026-10-15T09:00Z")
    close(SEPTEMBER)


CHANGES = {
    "the client is renamed": client("Zeta"),
    "the project is renamed too": client("Zeta").replace("client =", "name = 'Portal'\nclient ="),
    "its folder joins another project": client("Zeta", "~/other").replace(
        '"]', '", "~/app"]\nname = "All"', 1
    ),
    "it goes to another client": client("Zeta") + client("Acme", "~/other"),
    "its rule is gone": "",
}


@pytest.mark.parametrize("settings", CHANGES.values(), ids=list(CHANGES))
def test_billed_time_stays_billed(closed, settings):
    manual(settings=settings)
    assert (billed(), billed("--unbilled")) == ([("Acme", 6)], [])


@pytest.mark.parametrize("name", ["Aardvark", "Zeta"])
def test_parallel_work_of_another_client_stays_open_however_it_is_laid_out(name):
    beta = client("Beta", "~/middle")
    configure(ACME + beta)
    work("app", "09:00")
    work("middle", "09:00")
    close(SEPTEMBER)
    configure(client(name).replace("client =", f"name = '{name.lower()}'\nclient =") + beta)
    assert billed("--unbilled") == [("Beta", 3)]


def test_a_renamed_clients_bill_is_unchanged_and_its_month_is_not_closed_again(closed):
    manual(settings=client("Acme GmbH"))
    assert [bill["state"] for bill in cli_json("bills", "status", "--strict")["bills"]] == ["unchanged"]
    assert "not on a bill already" in close(SEPTEMBER, name="Acme GmbH", code=1).stderr
    assert "0.10 h" in close(OCTOBER, name="Acme GmbH").stdout


def test_the_new_client_is_told_what_is_left_out_and_not_whose_bill_has_it(closed):
    manual(settings=client("Beta") + client("Acme", "~/other"))
    work("app", "11:00")
    for done in (cli("timesheet", "--period", SEPTEMBER, "--client", "Beta"), close(SEPTEMBER, name="Beta")):
        assert f"info: timesheet_billed_twice: 6m on {D} is left out" in done.stderr
        assert "Acme" not in done.stdout + done.stderr
    assert billed() == [("Acme", 6), ("Beta", 6)]


def test_added_time_stops_the_next_closing_until_it_is_carried(closed):
    manual(CALL, settings=ACME)
    refusal = close(OCTOBER, code=1).stderr
    assert f"timesheet_changed: {D} has gained 1h in app (1.00 h and 100.00 to bill)" in refusal
    assert "--carry" in refusal
    assert "1.10 h, 110.00" in close(OCTOBER, "--carry").stdout
    assert rows(SEPTEMBER, "--strict") == [(D, 6, "10.00")]
    for by in ("day", "ticket", "span"):
        assert rows(OCTOBER, "--by", by, "--strict") == [(D, 60, "100.00"), ("2026-10-15", 6, "10.00")]
    carried = cli_json("timesheet", "--period", OCTOBER)["rows"][0]
    assert (carried["description"], carried["carried_from"]) == (
        "Added after Acme-2026-09: Forgotten call",
        "Acme-2026-09",
    )
    assert sum(minutes for _, minutes, _ in rows("this-year")) == 72
    cli("bills", "status", "--strict")
    close("2026-11", "--force")
    assert rows("2026-11") == []


def test_time_that_is_let_go_is_never_offered_again_unless_its_bill_is_reopened(closed):
    manual(CALL, settings=ACME)
    close(OCTOBER, "--accept", "timesheet_changed")
    work("app", "2026-11-15T09:00Z")
    close("2026-11", "--carry")
    assert sum(minutes for _, minutes, _ in rows("this-year", "--strict")) == 18
    cli("bills", "reopen", "Acme-2026-09")
    assert billed("--unbilled") == [("Acme", 66)]


def test_carried_time_is_not_billed_again_when_its_own_month_is_reopened(closed):
    manual(CALL, settings=ACME)
    close(OCTOBER, "--carry")
    cli("bills", "reopen", "Acme-2026-09")
    assert "0.10 h" in close(SEPTEMBER).stdout
    cli("bills", "reopen", "Acme-2026-10")
    assert "has gained 1h" in close(OCTOBER, code=1).stderr


@pytest.mark.parametrize("left_over", ["", "[clients.Acme]\nrate = 100", rule("~/old", "Acme")])
def test_a_renamed_clients_added_time_is_carried_too(closed, left_over):
    manual(CALL, f"{D},16:00,16:30,Workshop,Acme GmbH,", settings=client("Acme GmbH") + left_over)
    close(OCTOBER, name="Acme GmbH", code=1)
    assert "1.60 h" in close(OCTOBER, "--carry", name="Acme GmbH").stdout
    assert billed("--unbilled") == []


def test_a_carried_row_is_what_it_would_have_added_on_the_terms_of_its_day():
    """6 minutes are billed as 15. Five more add nothing, and then another five add 15."""
    manual(settings=(settings := client("Acme", terms="round_to = '15m'")))
    work("app", "09:00")
    close(SEPTEMBER)
    calls = [f"{D},14:00,14:05,~/app", f"{D},15:00,15:05,~/app"]
    for count, period, expected in ((1, OCTOBER, (D, 0, "0.00")), (2, "2026-11", (D, 15, "25.00"))):
        manual(*calls[:count], settings=settings.replace("100", "200"))
        close(period, "--carry")
        assert rows(period) == [expected]


def test_an_entry_that_is_made_billable_is_added_time():
    file = manual(settings=ACME)
    cli("add", "14:00-15:00", "~/app", "--date", D, "--not-billable")
    close(SEPTEMBER)
    file.write_text(f"date,start,end,project\n{D},14:00,15:00,~/app\n")
    assert "1.00 h" in close(OCTOBER, "--carry").stdout


def test_a_billed_entry_that_has_left_its_month_is_pointed_out():
    manual(CALL, settings=ACME)
    close(SEPTEMBER)
    manual(CALL.replace(D, "2026-10-02"), settings=ACME)
    assert "1h on the closed bill Acme-2026-09" in close(OCTOBER).stderr


def test_time_that_is_gone_does_not_swallow_time_that_is_added():
    manual(f"{day(-9)},09:00,12:00,~/app", settings=ACME)
    close(SEPTEMBER)
    manual(CALL, settings=ACME)
    refusal = close(OCTOBER, code=1).stderr
    assert "has gained 1h" in refusal and "3h on the closed bill" in refusal


def test_a_meeting_that_has_moved_within_the_bill_adds_nothing():
    configure(RULES.replace("emails", "synced = true\nemails") + "[clients.Acme]\nrate = 100")
    calendar(meeting(uid="sync"))
    close(SEPTEMBER)
    calendar(meeting("-1 10:00", "-1 10:30", uid="sync"))
    assert "0.00 h" in close(OCTOBER, "--carry", "--force").stdout


@pytest.mark.parametrize(
    "row", [f"{D},11:00,11:06", "2026-09-30,20:00,22:00"], ids=["over work", "at the end"]
)
def test_a_row_without_a_zone_is_not_billed_again_after_a_journey(row):
    manual(f"{row},~/app", settings=f"timezone = 'Europe/Berlin'\n{ACME}")
    work("app", "09:00", "2026-10-15T09:00Z")
    close(SEPTEMBER)
    manual(f"{row},~/app", settings=f"timezone = 'America/New_York'\n{ACME}")
    assert "0.10 h" in close(OCTOBER).stdout


def test_a_conflict_copy_with_rows_of_closed_days_stops_the_next_closing(closed, home):
    write(
        home / "hours.sync-conflict-20261016-101010-ABCDEFG.csv", ["date,start,end,project,client,note", CALL]
    )
    assert "manual_conflict_copy" in close(OCTOBER, code=1).stderr


def test_a_client_that_takes_over_a_project_is_not_taken_for_the_former_one(closed):
    manual(settings=ACME + client("Beta", "~/shop"))
    work("shop", "11:00")
    close(SEPTEMBER, name="Beta")
    manual(CALL, settings=client("Beta", "~/*"))
    close(OCTOBER, "--carry", name="Beta")
    statement = cli("timesheet", "--period", OCTOBER, "--client", "Beta", "-f", "json").stdout
    assert "Added after Beta-2026-09" in statement and "Acme" not in statement


NOT_ADDED = {
    "a new rate": lambda: manual(CALL, settings=ACME.replace("100", "120")),
    "other time settings": lambda: manual(CALL, settings=ACME + "[time]\npadding = '10m'"),
    "an entry that is moved": lambda: manual(CALL.replace(D, day(-3)), settings=ACME),
    "an entry that is deleted": lambda: manual(settings=ACME),
    "another client's work": lambda: work("other", "11:00"),
    "time that is not billable": lambda: cli("add", "17:00-18:00", "app", "--date", D, "--not-billable"),
}


@pytest.mark.parametrize("change", NOT_ADDED.values(), ids=list(NOT_ADDED))
def test_what_adds_no_billable_work_does_not_stop_the_next_closing(change):
    manual(CALL, settings=ACME)
    work("app", "09:00")
    work("app", "2026-10-15T09:00Z")
    close(SEPTEMBER)
    change()
    close(OCTOBER)
    assert [date for date, _, _ in rows(OCTOBER)] == ["2026-10-15"]


@pytest.mark.parametrize("order", [(SEPTEMBER, OCTOBER), (OCTOBER, SEPTEMBER)])
@pytest.mark.parametrize(
    "zones", [("Europe/Berlin", "America/New_York"), ("America/New_York", "Europe/Berlin")]
)
def test_bills_meet_without_a_hole_in_any_zones(order, zones):
    """The second session lies between the two zones' midnights."""
    configure(ACME)
    work("app", "2026-09-15T09:00Z", "2026-09-30T23:00Z", "2026-10-15T09:00Z")
    for period, zone in zip(order, zones, strict=True):
        close(period, "--tz", zone)
    for zone in zones:
        on_bills = rows(SEPTEMBER, "--tz", zone, "--strict") + rows(OCTOBER, "--tz", zone, "--strict")
        assert [minutes for _, minutes, _ in on_bills] == [6, 6, 6]
    cli("bills", "status", "--strict")


def test_a_month_does_not_close_before_the_other_machine_has_saved_its_end(home):
    fleet = Fleet(home.parent, ACME)
    fleet.desk.use()
    work("app", "-5 09:00")
    save(now="2026-09-30T20:00Z")
    fleet.laptop.use()
    assert timesheet_warnings(period=SEPTEMBER) == {}
    assert "Draft" in cli("timesheet", "--period", SEPTEMBER, "--client", "Acme", "-f", "markdown").stdout
    assert "ledger_machine_stale: desk has saved nothing since 2026-09-30" in close(SEPTEMBER, code=1).stderr
    fleet.desk.use()
    cli("report", now="2026-10-01T08:00Z")
    fleet.laptop.use()
    close(SEPTEMBER)


def test_status_gathers_once(monkeypatch):
    configure(ACME + "[ledger]\nenabled = false")
    for month in (1, 2, 3):
        work("app", f"2026-{month:02}-15T09:00Z")
        close(f"2026-{month:02}")
    readings, read = [], Gatherer.read_sessions
    monkeypatch.setattr(Gatherer, "read_sessions", lambda *arguments: readings.append(1) or read(*arguments))
    assert (len(cli_json("bills", "status", "--strict")["bills"]), len(readings)) == (3, 1)


def test_version_2_opens(home):
    """October carries an hour of September, and November lets another half go."""
    shutil.copytree(ROOT / "testdata/formats/bill-2", home / ".local/share/worklog/ledger")
    manual(f"{D},14:00,15:00,/r/app", f"{D},16:00,16:30,/r/app", settings=client("Acme", "/r/app"))
    rollout(turn("09:00", "09:01"))
    assert (rows(SEPTEMBER, "--strict"), rows(OCTOBER)) == ([(D, 6, "10.00")], [(D, 60, "100.00")])
    assert {json.loads(path.read_bytes())["version"] for path in home.rglob("bills/*")} == {2}


ROUNDED = client("Acme", terms="round_to = '15m'") + "[tickets]\nprefixes = 'ACME'\n"
ON_TWO_TICKETS = (f"{D},09:00,09:05,~/app,,ACME-1", f"{D},10:00,10:05,~/app,,ACME-2")
# September's --by, October's, the ticket and minutes that are added, and the minutes that October bills for them.
OTHER_ROWS = {
    "a ticket's rounding has paid for it": ("ticket", "day", "ACME-1", 10, 0),
    "a day's rounding has paid for it": ("day", "ticket", "ACME-3", 5, 0),
    "a new ticket is rounded by itself": ("ticket", "day", "ACME-3", 5, 15),
    "a day passes its step": ("day", "ticket", "ACME-1", 10, 15),
    "an unrounded bill has paid for nothing more": ("span", "day", "ACME-1", 5, 5),
}


@pytest.mark.parametrize(
    ("before", "after", "ticket", "minutes", "due"), OTHER_ROWS.values(), ids=list(OTHER_ROWS)
)
def test_carried_time_is_rounded_as_its_own_bill_was(before, after, ticket, minutes, due):
    manual(*ON_TWO_TICKETS, settings=ROUNDED)
    close(SEPTEMBER, "--by", before)
    manual(*ON_TWO_TICKETS, f"{D},14:00,14:{minutes:02},~/app,,{ticket}", settings=ROUNDED)
    close(OCTOBER, "--by", after, "--carry")
    assert [billed_minutes for _, billed_minutes, _ in rows(OCTOBER)] == [due]


def test_a_carried_ticket_that_is_new_has_the_rate_of_its_day():
    manual(*ON_TWO_TICKETS, settings=ROUNDED)
    close(SEPTEMBER, "--by", "ticket")
    manual(*ON_TWO_TICKETS, f"{D},14:00,15:00,~/app,,ACME-3", settings=ROUNDED.replace("100", "200"))
    close(OCTOBER, "--by", "ticket", "--carry")
    assert rows(OCTOBER) == [(D, 60, "100.00")]


@pytest.mark.parametrize("first_end", ["09:06", "09:15"])
def test_minutes_that_were_carried_by_span_count_as_they_were_billed(first_end):
    """The day ends with 16 or 25 minutes, so the three bills have 30 in all."""
    entries = [f"{D},{times},~/app,," for times in (f"09:00,{first_end}", "10:00,10:05", "11:00,11:05")]
    months = {SEPTEMBER: "day", OCTOBER: "span", "2026-11": "day"}
    for count, (month, by) in enumerate(months.items(), 1):
        manual(*entries[:count], settings=ROUNDED)
        close(month, "--by", by, "--carry", now="2026-12-15T09:00Z")
    assert [minutes for month in months for _, minutes, _ in rows(month)] == [15, 5, 10]
