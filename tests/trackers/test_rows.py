"""Which rows are sent, their keys, and what must never turn into a deletion."""

import shutil
from datetime import date
from itertools import product
from pathlib import Path

import pytest

from support.history import later
from support.machines import forget, work
from support.run import ROOT, cli, cli_json, job
from support.trackers.server import Project
from support.trackers.user import NOW, RULES, WEEK, enter, held, push, said, set_up
from worklog import Range
from worklog.operations.push.rows import choose
from worklog.settings.trackers import TrackerSettings
from worklog.trackers.keys import Identity, keys
from worklog.trackers.service import SERVICES

pytestmark = pytest.mark.parametrize("tracker", ["clockify"], indirect=True)

LOGIN = "09-29 09:00-10:00 api Login"
PRIVATE = '[[projects]]\nmatch = ["~/web"]\nclient = "Acme"\nprivate = true\n'


def chosen(period=WEEK, by=None):
    table = TrackerSettings(kind="toggl", client="Acme", by=by)
    return choose(Range.parse(period=period, tz="UTC"), job(), table, SERVICES["toggl"]).rows


def row_keys(*arguments, **options):
    return sorted(row.key for row in chosen(*arguments, **options))


def close(period="2026-09", *flags, now=NOW):
    cli("bills", "close", "--period", period, "--client", "Acme", *flags, now=now)


def test_the_making_of_a_key_never_changes(tracker):
    """These are the first twelve digits of the SHA-256 of "c\\n2026-09-29\\np\\n\\nday\\nTrue\\nNone\\n1", in letters."""
    assert keys([Identity("c", date(2026, 9, 29), "p", "", "day", True, None)], ["path"]) == ["qmjvvmnjvtvh"]


@pytest.mark.parametrize("by", ["day", "ticket"])
def test_keys_differ_and_outlast_more_work_closing_and_masking(tracker, by):
    masks = '[redact]\npatterns = ["falcon|heron", "HUSH-\\\\d"{}]\n[tickets]\nprefixes = ["ACME", "HUSH"]'
    rules = RULES.replace('"~/web"', '"~/web", "~/falcon", "~/heron", "~/API"')
    set_up(tracker, masks.format(""), rules=rules)
    for hour, folder in enumerate(["api", "a/api", "b/api", "API", "falcon", "heron"], 10):
        work(folder, f"2026-09-29T{hour}:00Z")
    rows = [
        "09-29 17:00-17:10 ~/web Billable",
        "09-29 17:10-17:20 ~/web Free||no",
        *(
            f"09-29 18:{index}0-18:{index}5 ~/web Fix|||{key}"
            for index, key in enumerate(["ACME-1", "HUSH-1", "HUSH-2"])
        ),
    ]
    enter(*rows)
    cli("ledger", "save")
    before = row_keys(by=by)
    assert len(set(before)) == {"day": 8, "ticket": 11}[by]
    work("falcon", "2026-09-29T05:00Z")
    enter("09-29 06:00-07:00 ~/web Earlier", *rows)
    assert row_keys(by=by) == row_keys("2026-09", by=by) == before
    close()
    assert row_keys(by=by) == before
    set_up(tracker, masks.format(', "web", "ACME-1"'), rules=rules)
    assert row_keys(by=by) == before


@pytest.mark.parametrize("folder", sorted(path.name for path in (ROOT / "testdata/formats").glob("bill-*")))
def test_bills_of_earlier_releases_give_their_rows_keys(tracker, home, folder):
    shutil.copytree(ROOT / "testdata/formats" / folder, home / ".local/share/worklog/ledger")
    counts = []
    for period, by in product(("2026-09", "2026-10", "2026-11"), ("day", "ticket")):
        rows = cli_json("timesheet", "--period", period, "--client", "Acme", "--by", by, now=NOW)["rows"]
        counts.append(len(rows))
        assert len(set(row_keys(period, by=by))) == len(rows)
    assert any(counts)


def test_closing_changes_nothing_and_the_stored_rows_are_sent(tracker):
    enter(LOGIN)
    push()
    close()
    push()
    enter()
    assert "--accept timesheet_changed" in push(code=1).stderr
    assert "1 up to date" in said(push("--accept", "timesheet_changed"))
    assert tracker.writes == ["POST"]


@pytest.mark.parametrize(
    ("by", "expected"), [("ticket", ["15 ACME-1: Fix", "15 ACME-2: Fix"]), ("span", ["5 Fix", "5 Fix"])]
)
def test_closed_days_go_by_the_rows_that_were_billed(tracker, by, expected):
    set_up(tracker, '[clients.Acme]\nround_to = "15m"')
    enter("09-29 09:00-09:05 api Fix|||ACME-1", "09-29 10:00-10:05 api Fix|||ACME-2")
    push()
    assert [line[:12] for line in held(tracker)] == ["09-29 api 15"]
    close("2026-09", "--by", by)
    push()
    assert [line.removeprefix("09-29 api ") for line in held(tracker)] == expected
    assert "2 up to date" in said(push())


def test_a_carried_row_is_sent_with_its_bill_and_stays_when_its_own_day_is_pushed(tracker):
    later_on = {"now": "2026-11-03T08:00Z"}
    enter("09-10 09:00-10:00 api Login")
    close()
    push(period="2026-09")
    enter("09-10 09:00-10:00 api Login", "09-10 15:00-15:30 api Call", "10-07 09:00-10:00 api Cart")
    close("2026-10", "--carry", **later_on)
    for period in ("2026-10", "2026-09", "2026-10"):
        push(period=period, **later_on)
    assert held(tracker) == [
        "09-10 api 30 Added after Acme-2026-09: Call",
        "09-10 api 60 Login",
        "10-07 api 60 Cart",
    ]
    assert tracker.writes == ["POST"] * 3


@pytest.mark.parametrize("is_gone", [False, True], ids=["with its work", "after its work is gone"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PRIVATE, PRIVATE),
        ("", PRIVATE),
        ("", PRIVATE + 'name = "Renamed"\n'),
        (PRIVATE + '[redact]\npatterns = ["web"]\n',) * 2,
    ],
    ids=["private all along", "made private later", "renamed too", "masked"],
)
def test_a_private_project_on_a_closed_bill_is_not_sent(tracker, before, after, is_gone):
    set_up(tracker, "[ledger]\nenabled = false", rules=before + RULES)
    work("web", "2026-09-29T14:00Z")
    work("api", "2026-09-29T09:00Z")
    close()
    set_up(tracker, "[ledger]\nenabled = false", rules=after + RULES)
    if is_gone:
        forget()
    assert "Not sent, as it is private" in said(push("--accept", "timesheet_changed"))
    assert held(tracker) == ["09-29 api 6 Login form"]


def test_a_warning_stops_it_before_any_request(tracker):
    set_up(tracker, '[clients.Acme]\nmonthly_cap = "30m"')
    enter(LOGIN)
    assert (
        "nothing was sent. Settle the warnings above, or waive them with --accept timesheet_cap_exceeded."
        in said(push("--accept", "timesheet_no_rate", code=1))
    )
    assert tracker.requests == []
    assert "warning: timesheet_cap_exceeded" in push("--accept", "timesheet_cap_exceeded").stderr
    assert held(tracker) == ["09-29 api 60 Login"]


def test_a_manual_file_that_cannot_be_trusted_stops_it(tracker):
    enter(LOGIN)
    push()
    enter(LOGIN).write_bytes(b"\x00\x01")
    push(code=2)
    assert tracker.writes == ["POST"]


def test_a_range_that_cuts_a_day_is_refused(tracker):
    assert "a push sends whole days" in push(period="36h", code=2).stderr


def test_today_grows_with_each_push(tracker):
    work("api", "2026-09-29T09:00Z")
    push(period="today", now="2026-09-29T10:00Z")
    work("api", "2026-09-29T11:00Z")
    push(period="today", now="2026-09-29T12:00Z")
    assert (held(tracker), tracker.writes) == (["09-29 api 12 Login form"], ["POST", "PUT"])


def with_rule(text):
    return lambda tracker: set_up(tracker, rules=f'[[projects]]\nmatch = ["~/web"]\n{text}\n{RULES}')


def erase(tracker):
    forget()
    cli("ledger", "forget", "--period", WEEK, "--yes")


def lose_both(tracker):
    forget()
    set_up(tracker, "[ledger]\nenabled = false")


VANISHINGS = {
    "its source is turned off": lambda tracker: set_up(tracker, "[sources.codex]\nenabled = false"),
    "its program is excluded": lambda tracker: set_up(
        tracker, '[sources.codex]\nexclude_originators = "codex-tui"'
    ),
    "the ledger has forgotten it": erase,
    "the ledger is off and the history gone": lose_both,
    "its project is excluded": with_rule("exclude = true"),
    "its project is private": with_rule('client = "Acme"\nprivate = true'),
    "its project has lost its client": with_rule(""),
    "its project has another client": with_rule('client = "Globex"'),
}


@pytest.mark.parametrize("vanish", VANISHINGS.values(), ids=list(VANISHINGS))
def test_work_that_vanishes_is_deleted_only_on_request(tracker, vanish):
    work("web", "2026-09-29T14:00Z")
    push()
    vanish(tracker)
    assert "add --accept push_work_missing" in said(push(code=1))
    assert tracker.writes == ["POST"]
    push("--accept", "push_work_missing")
    assert held(tracker) == []


def test_closing_without_a_source_deletes_nothing(tracker):
    work("web", "2026-09-29T14:00Z")
    enter(LOGIN)
    push()
    set_up(tracker, "[sources.codex]\nenabled = false")
    close()
    assert "1 held back" in said(push(code=1))
    assert tracker.writes == ["POST"] * 2


def test_a_private_project_keeps_its_share_of_parallel_time(tracker):
    set_up(tracker, rules=PRIVATE + RULES)
    work("web", "2026-09-29T09:00Z", title="Secret")
    work("api", "2026-09-29T09:00Z")
    push()
    assert held(tracker) == ["09-29 api 3 Login form"]


def test_a_missing_source_changes_no_hours_though_others_have_grown(tracker):
    work("web", "2026-09-29T14:00Z")
    push()
    set_up(tracker, "[sources.codex]\nenabled = false")
    enter("09-29 09:00-10:00 ~/web Call", "09-30 09:00-10:00 ~/web Call")
    push(code=1)
    assert held(tracker) == ["09-29 web 6 Login form", "09-30 web 60 Call"]


@pytest.mark.parametrize("settings", ["[sources.manual]\nenabled = false", "[ledger]\nenabled = false"])
def test_a_manual_file_that_is_gone_deletes_nothing(tracker, settings):
    file = enter(LOGIN)
    push()
    file.unlink()
    set_up(tracker, settings)
    push(code=1)
    assert tracker.writes == ["POST"]


def test_a_manual_entry_whose_project_becomes_private_is_not_deleted(tracker):
    Path("web").mkdir()
    enter("09-29 09:00-10:00 ~/web Call")
    push()
    set_up(tracker, rules=PRIVATE + RULES)
    assert "its time is now private" in said(push(code=1))
    assert tracker.writes == ["POST"]


def test_corrections_of_inferred_time_need_no_flag(tracker):
    work("web", "2026-09-29T14:00Z")
    work("api", "2026-09-29T09:00Z")
    push()
    enter("09-29 14:00-15:00 - Lunch", "09-29 09:04-09:06 Meetings Call|Globex")
    push()
    assert held(tracker) == ["09-29 api 4 Login form"]


def test_parallel_work_that_arrives_takes_its_share(tracker):
    work("api", "2026-09-29T09:00Z")
    push()
    work("web", "2026-09-29T09:00Z")
    push()
    assert held(tracker) == ["09-29 api 3 Login form", "09-29 web 3 Login form"]


def test_a_renamed_project_keeps_its_entry_even_if_that_is_locked(tracker):
    work("web", "2026-09-29T14:00Z")
    push()
    tracker.bookings[0].is_locked = True
    tracker.projects.append(Project("Shop"))
    set_up(tracker, rules='[[projects]]\nmatch = ["~/web"]\nname = "Shop"\nclient = "Acme"\n' + RULES)
    assert "its time is still in an entry that stays" in said(push(code=1))
    set_up(
        tracker,
        rules='[[projects]]\nmatch = ["~/web"]\nname = "Shop"\nclient = "Acme"\n' + RULES,
        extra='projects.Shop = "web"',
    )
    assert "1 up to date" in said(push())
    assert tracker.writes == ["POST"]


def test_inferred_work_is_not_taken_for_time_that_has_left_a_locked_entry(tracker):
    work("api", "2026-09-29T09:00Z")
    push()
    tracker.bookings[0].is_locked = True
    enter("09-29 09:00-10:00 - Lunch")
    work("api", "2026-09-30T09:00Z")
    push()
    assert held(tracker) == ["09-29 api 6 Login form", "09-30 api 6 Login form"]


def test_another_zone_warns_and_doubles_nothing(tracker):
    work("api", "2026-09-29T23:00Z")
    push(period="2026-09-29")
    in_tokyo = ("--tz", "Asia/Tokyo", "--accept", "push_zone_changed")
    assert (
        "waive them with --accept push_zone_changed"
        in push(*in_tokyo[:2], period="2026-09-30", code=1).stderr
    )
    assert "its time is still in an entry" in said(push(*in_tokyo, period="2026-09-30", code=1))
    push(*in_tokyo)
    assert held(tracker) == ["09-29 api 6 Login form"]
    assert "1 up to date" in said(push(*in_tokyo[:2], now=later(NOW, 1)))
