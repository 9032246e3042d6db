import json
import shutil

import pytest

from support.calendars import RULES, calendar, meeting
from support.history import D, configure, day, manual, rollout, turn, write
from support.machines import Fleet, billed, forget, rule, save, work
from support.run import ON_D, ROOT, cli, cli_json, timesheet_warnings, unprivileged

SETTINGS = f"""
[tickets]
prefixes = "ACME"
{rule("/r/app", "Acme")}
{rule("/r/shop", "Beta")}
[clients.Beta]
[clients.Acme]
rate = 100
currency = "EUR"
round_to = "15m"
"""
CALL = f"{D},14:00,15:00,Calls,Acme,Roadmap"


@pytest.fixture
def september():
    """Acme has 5 minutes on each of two tickets and an hour's call on D, and an hour in October."""
    manual(CALL, f"{day(2)},14:00,15:00,Calls,Acme,Next", settings=SETTINGS)
    rollout(turn("09:00"), title="ACME-1 Probe")
    rollout(turn("11:00"), title="ACME-2 Retry")
    rollout(turn("12:00"), cwd="/r/shop")


def close(*flags, period="2026-09", client="Acme", **options):
    return cli("bills", "close", "--period", period, "--client", client, *flags, **options)


def files(home):
    return sorted((home / ".local/share/worklog/ledger").glob("*/bills/*"))


def states(*flags):
    return [(bill["ref"], bill["state"]) for bill in cli_json("bills", "status", *flags)["bills"]]


VIEWS = [
    (),
    ("--by", "ticket"),
    ("--by", "span"),
    ("--project", "app"),
    ("--project", "/r/app"),
    ("--ticket", "acme-1"),
    ("--ticket", "ACME-1", "--by", "span"),
    ("--ticket", "ACME-1", "--ticket", "ACME-2"),
    ("--since", f"{D}T10:00", "--by", "span"),
]


@pytest.mark.parametrize("flags", VIEWS, ids=" ".join)
def test_every_view_stays_as_it_was(september, flags):
    def view():
        sheet = cli_json("timesheet", "--since", D, "--until", D, "--client", "Acme", *flags)
        figures = [
            {k: v for k, v in row.items() if k not in ("description", "items")} for row in sheet["rows"]
        ]
        return figures, sheet["totals"], sheet["clients"]

    before = view()
    assert close().stdout.startswith(
        "Closed Acme-2026-09: Acme, 2026-09-01 to 2026-09-30, 1.25 h, 125.00 EUR."
    )
    assert view() == before and before[0]
    assert timesheet_warnings(*flags[:2] if "--since" not in flags else ()) == {}
    forget()
    configure("")
    assert view() == before


def test_closed_and_open_days_together(september):
    close()
    manual(f"{day(2)},14:00,14:30,Calls,Acme,Next", settings=SETTINGS.replace("100", "200"))
    assert billed(period="2026-W40") == [("Acme", 10), ("Acme", 30), ("Acme", 60), ("Beta", 5)]
    assert billed("--live", period="2026-W40") == [("Acme", 10), ("Acme", 30), ("Beta", 5)]
    assert billed("--unbilled", period="2026-W40") == [("Acme", 30), ("Beta", 5)]
    sheet = cli_json("timesheet", "--period", "2026-W40")
    assert (sheet["totals"]["amounts"], [bill["ref"] for bill in sheet["bills"]]) == (
        {"EUR": "225.00"},
        ["Acme-2026-09"],
    )
    assert cli("timesheet", "--period", "2026-W40").stdout.partition("Date")[0].count("Calls") == 1
    assert timesheet_warnings("--live") == {}
    for flags in (("--client", "Beta"), ("--project", "shop")):
        done = cli("timesheet", *ON_D, *flags, "--strict")
        assert "Acme" not in done.stdout + done.stderr


def settings(old, new):
    return lambda: manual(CALL, settings=SETTINGS.replace(old, new))


def lose_the_sessions():
    forget()
    cli("ledger", "forget", "--source", "codex", "--yes")


def with_a_meeting():
    manual(CALL, settings=SETTINGS + RULES)
    calendar(meeting("16:00", "16:30"))


CAUSES = {
    "1.25 h and 150.00 EUR (+0.00 h, +25.00 EUR): the rate has changed from 100 EUR to 120 EUR": settings(
        "100", "120"
    ),
    "2.00 h and 200.00 EUR (+0.75 h, +75.00 EUR): the rounding has changed": settings("15m", "1h"),
    "1.50 h and 150.00 EUR (+0.25 h, +25.00 EUR): the [time] settings": settings(
        "[tickets]", "[time]\npadding = '10m'\n[tickets]"
    ),
    "0.25 h and 25.00 EUR (-1.00 h, -100.00 EUR): its manual entries": lambda: manual(settings=SETTINGS),
    "1.00 h and 100.00 EUR (-0.25 h, -25.00 EUR): work from": lose_the_sessions,
    "1.00 h and 100.00 EUR (-0.25 h, -25.00 EUR): a rule has moved work": settings("/r/app", "/r/other"),
    "1.00 h and 100.00 EUR (-0.25 h, -25.00 EUR): what is billable": settings(
        'client = "Acme"', 'client = "Acme"\nbillable = false'
    ),
    "1.75 h and 175.00 EUR (+0.50 h, +50.00 EUR): its meetings": with_a_meeting,
}


@pytest.mark.parametrize(
    ("message", "change"), CAUSES.items(), ids=[text.partition(": ")[2] for text in CAUSES]
)
def test_a_difference_is_told_with_its_cause(september, message, change):
    close("--ref", "2026-041")
    change()
    expected = f"{D} is on the bill 2026-041 with 1.25 h and 125.00 EUR, and would now have {message}"
    assert timesheet_warnings()["timesheet_changed"].startswith(expected)
    assert states() == [("2026-041", "changed")]
    cli("bills", "status", "--strict", code=3)


def test_other_words_are_no_difference_and_a_new_pattern_masks_the_old(september):
    close()
    manual(CALL.replace("Roadmap", "Other"), settings=SETTINGS + "[redact]\npatterns = ['Road']")
    assert (
        cli_json("timesheet", *ON_D, "--project", "Calls", "--strict")["rows"][0]["description"]
        == "[masked]map"
    )


def test_a_bill_by_ticket_keeps_its_total(september):
    """Two tickets of 5 minutes round to 30, and their day to 15."""
    close("--by", "ticket")
    done = cli("timesheet", *ON_D, "--client", "Acme", "-f", "markdown")
    assert "150.00 EUR" in done.stdout and "rounded_otherwise" not in done.stderr
    assert "Draft" not in done.stdout
    done = cli("timesheet", *ON_D, "--client", "Acme", "--by", "day", "-f", "markdown")
    assert "125.00" in done.stdout and "Draft" in done.stdout and "was closed with --by ticket" in done.stderr


@pytest.fixture
def closed_three_ways(september):
    """September is closed by ticket (90 minutes), 1 October by day (60) and 2 October by span (10, unrounded)."""
    capped = SETTINGS + 'monthly_cap = "80m"'
    manual(
        CALL,
        "2026-10-01,14:00,14:50,Calls,Acme,Next",
        "2026-10-02,14:00,14:10,Calls,Acme,Last",
        settings=capped,
    )
    close("--by", "ticket", "--accept", "timesheet_cap_exceeded")
    close(period="2026-10-01")
    close("--by", "span", period="2026-10-02")


@pytest.mark.parametrize("flags", [(), ("--client", "Acme")], ids=["all clients", "one client"])
def test_bills_that_were_closed_by_different_rows_keep_their_totals(closed_three_ways, flags):
    week = ("timesheet", "--period", "2026-W40", *flags)
    sheet = cli_json(*week)
    acme = [row for row in sheet["rows"] if row["client"] == "Acme"]
    assert [row["billed_seconds"] // 60 for row in acme] == [15, 15, 60, 60, 10]
    assert sheet["totals"]["amounts"] == {"EUR": "266.67"}
    assert [bill["by"] for bill in sheet["bills"]] == ["ticket", "day", "span"]
    assert [cap["billed_seconds"] // 60 for cap in sheet["caps"]] == [90, 70]
    header, first_row, *_ = cli(*week, "-f", "csv").stdout.splitlines()
    assert header.endswith(",ticket") and first_row.endswith(",ACME-1")
    table = " ".join(cli(*week).stdout.split())
    assert "ACME-2 0:05 0:15 25.00 EUR" in table and "2026-10-02 14:00:00–14:10:00" in table
    assert "per ticket and day or rounded up to 15m per project and day or not rounded" in table


def test_a_statement_of_several_bills_says_how_each_was_rounded(closed_three_ways):
    statement = cli("timesheet", "--period", "2026-W40", "--client", "Acme", "-f", "markdown").stdout
    assert "266.67 EUR for 2:40" in statement and "Fri 2 Oct, 14:00–14:10" in statement
    assert "Some hours are rounded up to 15m per ticket and day. Some hours are" in statement


def test_a_change_is_told_in_the_figures_that_were_billed(september):
    close("--by", "ticket")
    manual(settings=SETTINGS)
    assert (
        "with 1.50 h and 150.00 EUR, and would now have 0.50 h"
        in timesheet_warnings("--by", "day")["timesheet_changed"]
    )


def test_status_gives_a_clients_whole_name():
    manual(CALL.replace("Acme", "Corner Shop Holdings"))
    close(client="Corner Shop Holdings")
    assert "Corner-Shop-Holdings-2026-09  Corner Shop Holdings  2026-09-01" in cli("bills", "status").stdout


def test_a_range_that_cuts_a_stored_row_says_so(september):
    close()
    assert "timesheet_row_cut" in cli("timesheet", "--since", f"{D}T10:00", "--until", D).stderr
    cli("timesheet", "--since", f"{D}T13:00", "--until", D, "--strict")


@pytest.mark.parametrize(
    ("flags", "minutes"),
    [
        (("--project", "App"), 10),
        (("--project", "r/app"), 10),
        (("--project", "/r/app"), 10),
        (("--ticket", "acme-2"), 5),
    ],
)
def test_filters_find_masked_rows(september, home, flags, minutes):
    manual(CALL, settings=SETTINGS + "[redact]\npatterns = ['app|Calls|ACME-.']")
    close()
    assert billed(*flags, "--strict") == [("Acme", minutes)]
    assert "/r/app" not in files(home)[0].read_text()


def test_a_project_that_only_a_bill_knows_is_not_misspelt(september):
    close()
    manual(CALL.replace("Calls", "Call"), settings=SETTINGS)
    assert "no project is called" not in cli("timesheet", *ON_D, "--project", "Calls").stderr


REFERENCES = {
    "the bill": (("--period", "2026-09"), "R-1"),
    "a project of it": (("--period", "2026-09", "--project", "app"), "part of R-1"),
    "closed and open days": (("--period", "2026-W40"), "part of R-1, Acme-20261001-20261004"),
    "the open days alone": (("--period", "2026-W40", "--unbilled"), "Acme-20261001-20261004"),
    "a project of an open month": (("--period", "2026-10", "--project", "Calls"), "part of Acme-2026-10"),
}


@pytest.mark.parametrize(("flags", "reference"), REFERENCES.values(), ids=list(REFERENCES))
def test_a_statement_s_reference_is_that_of_its_rows(september, flags, reference):
    close("--ref", "R-1")
    assert (
        f"**Reference:** {reference}\n"
        in cli("timesheet", *flags, "--client", "Acme", "-f", "markdown").stdout
    )


REFUSED = {
    "closed days": ({"period": "2026-W40"}, (), 1, "has already closed"),
    "days not over": (
        {"period": "2026-10", "now": "2026-10-31T23:59Z"},
        ("--force",),
        1,
        "2026-10-31 is not over",
    ),
    "a part of a day": ({"period": "36h"}, (), 2, "whole days"),
    "no hours": ({"period": "2026-08"}, (), 1, "no hours"),
    "a reference twice": ({"client": "Beta"}, ("--ref", "acme-2026-09"), 1, "another closed bill"),
    "an empty reference": ({"client": "Beta"}, ("--ref", " "), 2, "--ref 2026-041"),
    "an unknown client": ({"client": "Betta"}, (), 2, "Did you mean 'Beta'?"),
    "two clients": ({"client": "Beta"}, ("--client", "Acme"), 2, "one client"),
}


@pytest.mark.parametrize(("options", "flags", "code", "message"), REFUSED.values(), ids=list(REFUSED))
def test_refusals(september, home, options, flags, code, message):
    close()
    assert message in close(*flags, code=code, **options).stderr
    assert len(files(home)) == 1


def test_a_warning_needs_force_and_a_bad_row_cannot_be_forced(september, home):
    manual(CALL, f"{D},16:00,17:00,X,Acmee,", settings=SETTINGS)
    assert "settings_client_unclear" in close(code=1).stderr and files(home) == []
    close("--force")
    manual(CALL, CALL, settings=SETTINGS)
    assert "overlaps" in close("--force", client="Beta", code=2).stderr
    assert states() == [("Acme-2026-09", "unknown")]


def test_reopening_keeps_the_file_and_frees_the_days(september, home):
    close("--ref", "R-1")
    (kept,) = files(home)
    stored = kept.read_bytes()
    assert "closed bill R-1 stays" in cli("add", "1h", "Calls", "--client", "Acme", "--date", D).stderr
    assert "Did you mean 'R-1'?" in cli("bills", "reopen", "R1", code=1).stderr
    cli("bills", "reopen", "r-1")
    assert billed("--client", "Acme", "--strict") == [("Acme", 10), ("Acme", 120)]
    assert "2.25 h" in close("--ref", "R-1").stdout
    assert (sorted(states()), kept.read_bytes()) == ([("R-1", "reopened"), ("R-1", "unchanged")], stored)


DAMAGE = {
    "cut off": lambda data: data[:-40],
    "empty": lambda data: b"",
    "a digit": lambda data: data.replace(b'"100.00"', b'"900.00"'),
    "a newer version": lambda data: data.replace(b'"version": 2', b'"version": 3'),
    "other bytes": lambda data: b"\xff\0" * 99,
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=list(DAMAGE))
def test_a_damaged_bill_stops_its_client_only_and_stays(september, home, damage):
    close()
    (path,) = files(home)
    path.write_bytes(damaged := damage(path.read_bytes()))
    for flags in ((), ("--client", "acme")):
        assert path.name in cli("timesheet", *ON_D, *flags, code=2).stderr
    close("--force", code=2)
    assert billed("--client", "Beta") == [("Beta", 5)] and billed("--live")
    assert states() == [(None, "damaged")]
    cli("bills", "reopen", path.name)
    close()
    assert path.read_bytes() == damaged


def test_what_a_sync_tool_does_is_no_damage(september, home):
    close()
    (path,) = files(home)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    shutil.copy(path, path.with_stem(path.stem + " (conflicted copy)"))
    shutil.copy(path, path.with_name("September.json"))
    write(path.with_name(".syncthing.x.json"), ["{"])
    assert states() == [("Acme-2026-09", "unchanged")]


def test_a_lost_bill_does_not_open_its_days(september, home):
    close()
    (path,) = files(home)
    path.unlink()
    assert "it is gone" in cli("timesheet", *ON_D, code=2).stderr
    write(path.with_name(f".{path.name}.icloud"), ["bplist00"])
    assert "iCloud" in cli("timesheet", *ON_D, code=2).stderr
    assert billed("--client", "Beta") == [("Beta", 5)]
    cli("bills", "reopen", path.name)
    assert billed("--client", "Acme", "--strict") == [("Acme", 10), ("Acme", 60)]


def test_one_warning_can_be_accepted_without_the_others(september, home):
    manual(settings=SETTINGS.replace("[clients.Acme]", "[clients.Acme]\nmonthly_cap = '1m'")).unlink()
    refusal = close("--accept", "timesheet_cap_exceeded", code=1).stderr
    assert "--accept manual_file_missing" in refusal and files(home) == []
    close("--accept", "timesheet_cap_exceeded", "--accept", "manual_file_missing")
    waived = json.loads(files(home)[0].read_bytes())["bill"]["waived"]
    assert waived == ["manual_file_missing", "timesheet_cap_exceeded"]


def test_bills_that_may_be_missing_are_told_of(september, home):
    close()
    files(home)[0].parent.chmod(0)
    assert "bills was left as it is" in cli("timesheet", *ON_D, "--strict", code=3, **unprivileged()).stderr
    shutil.rmtree(home / ".local/share/worklog")
    assert list(timesheet_warnings()) == ["ledger_dir_missing"]
    assert "it is gone" in close("--force", code=2).stderr


def test_clients_that_are_masked_alike_keep_their_own_bills(september, home):
    manual(CALL, settings=SETTINGS + "[redact]\npatterns = ['Acme|Beta']")
    close()
    assert "Acme" not in files(home)[0].read_text() + files(home)[0].name
    assert billed("--unbilled", "--strict") == [("[masked]", 5)]
    cli("bills", "reopen", "Acme-2026-09")


def test_a_client_s_usual_reference_does_not_reopen_the_bill_of_one_that_is_masked_alike(september):
    manual(CALL, settings=SETTINGS + "[redact]\npatterns = ['Acme|Beta']")
    close()
    assert "no closed bill" in cli("bills", "reopen", "Beta-2026-09", code=1).stderr
    assert states() == [("[masked]-2026-09", "unchanged")]


@pytest.fixture
def masked_alike():
    """Acme's projects `one` and `two` are both shown as `[masked]`. Each has 5 minutes on ACME-1 on D."""
    settings = (
        SETTINGS + rule("/r/one", "Acme") + rule("/r/two", "Acme") + "\n[redact]\npatterns = ['one|two']"
    )
    configure(settings)
    rollout(turn("09:00"), cwd="/r/one", title="ACME-1 Probe")
    rollout(turn("11:00"), cwd="/r/two", title="ACME-1 Probe")
    return settings


@pytest.mark.parametrize("flags", [(), ("--by", "ticket"), ("--ticket", "ACME-1")], ids=" ".join)
def test_projects_that_are_masked_alike_keep_their_own_rows_and_totals(masked_alike, flags):
    rollout(turn(f"{day(2)}T09:00Z"), cwd="/r/two", title="ACME-1 Probe")

    def view():
        done = cli("timesheet", "--period", "2026-W40", "--strict", *flags)
        return [line for line in done.stdout.splitlines() if "[masked]" in line]

    before = view()
    close()
    assert view() == before and before


def test_a_masked_project_s_exported_span_keeps_its_uid(masked_alike):
    def uids():
        done = cli("timesheet", *ON_D, "--ticket", "ACME-1", "-f", "ical")
        return [line for line in done.stdout.splitlines() if line.startswith("UID")]

    before = uids()
    close()
    assert uids() == before and before


def test_the_rate_of_a_project_that_is_masked_alike_is_no_cause(masked_alike):
    configure(masked_alike.replace("\n[redact]", "\nrate = 150\n[redact]"))
    close()
    rollout(turn("15:00"), cwd="/r/one")
    assert "the rate has changed" not in timesheet_warnings()["timesheet_changed"]


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path, rule("~/app", "Acme"))


def test_a_bill_that_is_reopened_elsewhere_keeps_its_work(fleet):
    fleet.laptop.use()
    work("app", "09:00")
    close()
    fleet.desk.use()
    cli("bills", "reopen", "Acme-2026-09")
    assert billed() == [("Acme", 6)]


def test_two_machines_that_close_the_same_days(fleet):
    fleet.laptop.use()
    work("app", "09:00")
    close()
    (fleet.ledger / "laptop").rename(fleet.base / "unsynced")
    fleet.desk.use()
    work("app", "10:00", "11:00")
    close()
    (fleet.base / "unsynced").rename(fleet.ledger / "laptop")
    assert "close the same days" in cli("timesheet", *ON_D, code=2).stderr
    assert "several bills" in cli("bills", "reopen", "Acme-2026-09", code=1).stderr
    cli("bills", "reopen", next(fleet.ledger.glob("laptop/bills/*")).stem)
    assert billed() == [("Acme", 12)]
    assert len(list(fleet.ledger.glob("laptop/bills/*"))) == 1


@pytest.mark.parametrize(
    ("zone", "october", "codes"),
    [("Asia/Tokyo", 6, []), ("America/New_York", 0, ["timesheet_between_zones"])],
)
def test_in_another_zone_nothing_is_billed_twice_or_lost_unsaid(fleet, zone, october, codes):
    fleet.laptop.use()
    work("app", "2026-09-30T23:00Z", "2026-10-01T01:00Z")
    save()
    close()
    sent = cli("timesheet", "--period", "2026-09", "--client", "Acme", "-f", "csv").stdout
    fleet.desk.zone = zone
    fleet.desk.use()
    assert cli("timesheet", "--period", "2026-09", "--client", "Acme", "-f", "csv").stdout == sent
    assert sum(minutes for _, minutes in billed(period="2026-10")) == october
    assert list(timesheet_warnings(period="2026-10")) == codes
    assert "0.10 h" in close("--accept", "ledger_machine_stale", period="2026-10").stdout
    assert (billed(period="2026-10"), timesheet_warnings(period="2026-10")) == ([("Acme", 6)], {})
    assert {state for _, state in states()} == {"unchanged"}


def test_version_1_opens():
    configure(f"[ledger]\nread_only = true\ndir = '{ROOT}/testdata/formats/bill-1'")
    rows = cli_json("timesheet", *ON_D, "--client", "Acme")["rows"]
    assert [(row["project"], row["description"], row["billed_hours"], row["amount"]) for row in rows] == [
        ("app", "ACME-1 Probe", "0.25", "25.00"),
        ("Calls", "Roadmap", "1.00", "100.00"),
        ("Calls", "Lunch", "0.00", None),
    ]
    assert states() == [("2026-040", "reopened"), ("2026-041", "changed")]


def test_version_1_of_the_local_record_tells_of_a_lost_ledger_and_a_lost_bill(home):
    sample = (ROOT / "testdata/formats/local-ledger-1.json").read_text()
    write(home / ".local/state/worklog/ledger.json", [sample.replace("/home/dev", str(home))])
    configure("[ledger]\ndir = '~/ledger'\nmachine = 'desk'")
    assert "is gone" in timesheet_warnings()["ledger_dir_missing"]
    (home / "ledger/desk").mkdir(parents=True)
    refusal = cli("timesheet", *ON_D, code=2).stderr
    assert "bills/2026-09-01_2026-09-30_" in refusal and "cannot be read: it is gone" in refusal


def test_the_file_keeps_the_names_of_version_1(september, home):
    close()
    sample = next((ROOT / "testdata/formats/bill-1").glob("*/bills/*.json"))
    old, new = (json.loads(path.read_bytes())["bill"] for path in (sample, files(home)[0]))
    assert list(new) == [*old, "waived", "let_go"]
    assert set(new["rows"]["day"][0]) == {*old["rows"]["day"][0], "filter_keys", "carried_from", "weak"}
