"""`time.day_start` and `time.week_start`, in each command that knows of days."""

import json

import pytest

from support.history import D, configure, day, manual, rollout, turn
from support.run import ON_D, cli, cli_json

AT_FOUR = '[time]\nday_start = "04:00"\n[timesheet]\nemail = "dev@example.com"\n'


@pytest.fixture
def night():
    configure(AT_FOUR)
    rollout([*turn("1 01:00", "1 01:05"), *turn("1 03:58", "1 04:03")], "night", title="Night shift")


def seconds_by_day(*flags):
    return {each["date"]: each["seconds"] for each in cli_json("report", *flags)["days"]}


def test_the_night_belongs_to_the_day_before(night):
    assert seconds_by_day("--since", D, "--until", day(1)) == {D: 720, day(1): 480}
    assert seconds_by_day(*ON_D) == {D: 720}
    (event,) = map(json.loads, cli("events", *ON_D).stdout.splitlines())
    assert (event["date"], event["end"], event["meta"]["user_messages"]) == (D, f"{day(1)}T03:58:00.000Z", 2)


def test_today_has_not_ended_at_three(night):
    assert cli("report", now="1 03:00").stdout.startswith("Tue 29 Sep 2026")
    assert cli("standup", now="1 03:00").stdout.startswith("## Today, Tue 29 Sep 2026")
    assert cli("digest", now="1 03:00").stdout == ""
    assert cli("digest", now="1 05:00").stdout.startswith("## Tue 29 Sep 2026 · 12m")


def test_sessions_follow_it(night):
    rollout(turn("02:00"), "early")
    assert [each["id"] for each in cli_json("sessions", *ON_D)["sessions"]] == ["night"]


def test_a_row_has_its_day_and_an_importer_the_true_start(night):
    sheet = cli_json("timesheet", *ON_D)
    assert (sheet["rows"][0]["date"], sheet["time"]["day_start"]) == (D, "04:00")
    assert f"{day(1)},01:00:00,00:12:00" in cli("timesheet", *ON_D, "-f", "toggl").stdout


def test_the_manual_file_keeps_the_dates_of_the_clock():
    manual(f"{day(1)},01:00,02:00,Call", settings=AT_FOUR)
    assert seconds_by_day("--since", D, "--until", day(1)) == {D: 3600}


def test_the_ledger_gives_the_same_days(night, home):
    configure(AT_FOUR + "[ledger]\nenabled = true")
    before = cli("events", "--since", D, "--until", day(1)).stdout
    cli("ledger", "save")
    for path in home.glob(".codex/sessions/**/*.jsonl"):
        path.unlink()
    assert cli("events", "--since", D, "--until", day(1)).stdout == before


@pytest.mark.parametrize(("date", "hours"), [("2026-03-28", 23), ("2026-10-24", 25), ("2026-10-25", 24)])
def test_a_change_of_clocks_falls_on_the_day_before(date, hours):
    file = manual(settings=f'timezone = "Europe/Berlin"\n{AT_FOUR}')
    file.write_text("date,start,end,project,end date\n2026-03-20,0:00,0:00,All,2026-11-01\n")
    assert seconds_by_day("--period", date) == {date: hours * 3600}


def test_the_week_starts_where_the_settings_say():
    configure('[time]\nweek_start = "Sunday"')
    assert cli_json("report", "--period", "this-week", now="09:00")["range"]["start"][:10] == day(-2)


def test_a_time_of_tomls_own_is_taken():
    configure("[time]\nday_start = 04:30:00")
    assert cli_json("config", "show")["time"]["day_start"] == "04:30"
