"""Two machines push to one tracker."""

import shutil

import pytest

from support.history import later
from support.machines import Fleet, checkout, save, work
from support.trackers.user import NOW, enter, held, push, said, table

RULES = '[[projects]]\nmatch = ["~/code/api", "~/src/api", "~/src/backend"]\nclient = "Acme"\n'
STALE = ("--accept", "ledger_machine_stale")


@pytest.fixture
def fleet(tracker, tmp_path, monkeypatch):
    """The laptop has pushed 6 minutes."""
    fleet = Fleet(tmp_path.resolve(), RULES + table(tracker))
    fleet.laptop.use()
    checkout("code/api")
    work("code/api", "2026-09-29T09:00:07Z")
    push()
    tracker.requests.clear()
    return fleet


def unsync(fleet, *, but_the_record=False):
    """Take the laptop's folder from the ledger, and return what brings it back."""
    folder, away = fleet.ledger / "laptop", fleet.base / "on-its-way"
    folder.rename(away)
    if but_the_record:
        shutil.copytree(away / "pushes", folder / "pushes")
    return lambda: shutil.copytree(away, folder, dirs_exist_ok=True)


def test_a_second_machine_changes_the_first_ones_entry_from_another_folder(tracker, fleet):
    fleet.desk.use()
    checkout("src/backend")
    assert "1 up to date" in said(push())
    work("src/backend", "2026-09-29T07:00Z")
    push(now=later(NOW, 5))
    fleet.laptop.use()
    assert "1 up to date" in said(push(now=later(NOW, 10)))
    assert (held(tracker), len(tracker.writes)) == (["09-29 api 12 Login form"], 1)


@pytest.mark.parametrize("but_the_record", [False, True], ids=["nothing has synced", "only the record has"])
def test_a_machine_that_lacks_the_work_deletes_nothing(tracker, fleet, but_the_record):
    unsync(fleet, but_the_record=but_the_record)
    fleet.desk.use()
    is_known = but_the_record or tracker.kind in ("jira", "harvest")
    assert ("Held back" in said(push(*STALE, code=int(is_known)))) == is_known
    assert tracker.writes == []


def test_a_machine_with_the_same_work_and_no_record_creates_nothing(tracker, fleet):
    unsync(fleet)
    fleet.desk.use()
    work("src/api", "2026-09-29T09:00:07Z")
    push()
    work("src/api", "2026-09-29T08:50Z", title="Other words")
    # With a marker, the first push has made the entry known here.
    push(code=0 if tracker.kind in ("jira", "harvest") else 1)
    assert len(tracker.bookings) == 1


def test_machines_that_both_pushed_a_row_agree_once_they_have_synced(tracker, fleet):
    sync = unsync(fleet)
    fleet.desk.use()
    checkout("src/api")
    work("src/api", "2026-09-29T14:00Z", "2026-09-29T15:00Z", title="Cart")
    if tracker.kind in ("jira", "harvest"):
        assert "has no record of its last push" in said(push(code=1))
        assert held(tracker) == ["09-29 api 6 Login form"]
    else:
        push()
        assert held(tracker) == ["09-29 api 12 Cart", "09-29 api 6 Login form"]
    sync()
    push(now=later(NOW, 5))
    assert held(tracker) == ["09-29 api 18 Cart; Login form"]


def test_a_change_whose_record_has_not_arrived_is_not_undone(tracker, fleet):
    fleet.desk.use()
    checkout("src/api")
    work("src/api", "2026-09-29T14:00Z")
    push()
    shutil.rmtree(fleet.ledger / "desk")
    fleet.laptop.use()
    push(code=int(tracker.kind in ("jira", "harvest")))
    assert held(tracker) == ["09-29 api 12 Login form"]


@pytest.mark.parametrize("tracker", ["toggl"], indirect=True)
def test_a_machine_that_has_not_saved_since_the_days_ended_stops_it(tracker, fleet):
    fleet.desk.use()
    work("src/api", "2026-09-29T14:00Z")
    save(now="2026-10-03T08:00Z")
    fleet.laptop.use()
    assert "--accept ledger_machine_stale" in push(code=1).stderr
    assert tracker.requests == []


def test_a_manual_row_that_the_other_machine_has_removed_is_deleted(tracker, fleet):
    enter("09-30 09:00-10:00 web Call")
    push()
    enter()
    save(now=later(NOW, 5))
    fleet.desk.use()
    push(now=later(NOW, 10))
    assert held(tracker) == ["09-29 api 6 Login form"]


def test_manual_rows_outlast_the_folder_of_the_machine_that_entered_them(tracker, fleet):
    enter("09-30 09:00-10:00 web Call")
    save(now=NOW)
    fleet.desk.use()
    enter("09-30 14:00-14:30 web Call")
    push(period="2026-09-30")
    unsync(fleet)
    assert "--accept push_work_missing" in said(push(period="2026-09-30", code=1))
    assert held(tracker) == ["09-29 api 6 Login form", "09-30 web 90 Call"]
