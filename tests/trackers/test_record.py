"""The record of pushes in the ledger. Toggl has no marker, so there it alone tells worklog's entries."""

import shutil
from datetime import date

import pytest

from support.history import write
from support.machines import stored_text
from support.run import ROOT, cli, unprivileged
from support.trackers.server import Reply
from support.trackers.user import RULES, WEEK, book, enter, held, push, record_files, said, set_up, table
from worklog.core import files
from worklog.trackers import record

pytestmark = pytest.mark.parametrize("tracker", ["toggl"], indirect=True)

LOGIN, LONGER = "09-29 09:00-10:00 api Login", "09-29 08:30-10:00 api Sign-in"
VERSION_1 = ROOT / "testdata/formats/pushes-1"


@pytest.fixture
def pushed(tracker):
    enter(LOGIN)
    push()
    enter(LONGER)
    return tracker


def test_version_1_is_read(tracker, home):
    """The file tells of an entry of an hour that stands, one that was deleted, and one whose create got no answer."""
    [file] = VERSION_1.glob("desk/pushes/*")
    entries = record.decode(file.read_bytes())
    assert [(some.state, some.id, some.day, some.seconds) for some in entries] == [
        ("standing", "1001", date(2026, 9, 29), 3600),
        ("gone", "1002", date(2026, 9, 29), 1800),
        ("creating", "", date(2026, 9, 30), 2700),
    ]
    shutil.copytree(VERSION_1, home / ".local/share/worklog/ledger")
    book(tracker, "09-29T09:00", "api", 60, "Login", billable=True)
    book(tracker, "09-30T14:00", "Meetings", 45, "Call", billable=True).id = 1003
    enter("09-29 15:00-16:00 api Other", "09-30 07:00-07:45 Meetings Other")
    push("--accept", "ledger_machine_stale")
    assert (held(tracker), tracker.writes) == (["09-29 api 60 Other", "09-30 Meetings 45 Other"], ["PUT"] * 2)


def test_it_holds_no_words_and_only_its_owner_reads_it(pushed):
    [file] = record_files()
    assert [word for word in ("Login", "api", "Acme") if word in stored_text(file.parent)] == []
    assert file.stat().st_mode & 0o077 == 0


FAULTS = {
    "cut short": (lambda data: data[:-20], "it is damaged"),
    "empty": (lambda data: b"", "it is damaged"),
    "newer": (
        lambda data: b'{"format": "worklog-pushes", "version": 2}',
        "it is of version 2; update worklog",
    ),
}


@pytest.mark.parametrize(("spoil", "message"), FAULTS.values(), ids=list(FAULTS))
def test_a_record_that_cannot_be_read_stops_its_month_only(pushed, spoil, message):
    [file] = record_files()
    file.write_bytes(data := spoil(file.read_bytes()))
    assert message in push(code=2).stderr
    enter(LOGIN, "08-12 09:00-10:00 api Summer")
    push(period="2026-08-12")
    assert (file.read_bytes(), pushed.writes) == (data, ["POST"] * 2)
    file.unlink()
    assert "has the same from elsewhere" in said(push())


def test_a_record_that_icloud_has_taken_stops_it(pushed):
    [file] = record_files()
    file.rename(file.with_name(f".{file.name}.icloud"))
    assert "iCloud has not downloaded it" in push(code=2).stderr


def test_a_conflict_copy_counts(pushed):
    [file] = record_files()
    file.rename(file.with_name(f"{file.stem} (conflicted copy).json"))
    push()
    assert held(pushed) == ["09-29 api 90 Sign-in"]


def test_it_is_kept_while_the_ledger_is_off(tracker):
    set_up(tracker, "[ledger]\nenabled = false")
    for row in (LOGIN, LONGER):
        enter(row)
        push()
    assert held(tracker) == ["09-29 api 90 Sign-in"]


def test_a_ledger_that_is_only_read_gives_a_plan_and_no_write(pushed):
    set_up(pushed, "[ledger]\nread_only = true")
    assert "1 to change" in push(yes=False).stdout
    assert "ledger.read_only is set" in push(code=2).stderr
    assert pushed.writes == ["POST"]


def test_nothing_is_sent_that_cannot_be_recorded(pushed):
    record_files()[0].parent.chmod(0o500)
    assert "cannot write" in push(code=1, **unprivileged()).stderr
    assert pushed.writes == ["POST"]


def test_it_outlasts_forgetting(pushed):
    cli("ledger", "forget", "--period", WEEK, "--yes")
    push()
    assert held(pushed) == ["09-29 api 90 Sign-in"]


@pytest.mark.parametrize("saves_first", [True, False])
def test_it_moves_with_the_ledger(pushed, home, saves_first):
    (home / "synced").mkdir()
    set_up(pushed, '[ledger]\ndir = "~/synced"')
    if saves_first:
        cli("ledger", "save")
        assert len(list(home.glob("synced/*/pushes/*.json"))) == 1
    push()
    assert held(pushed) == ["09-29 api 90 Sign-in"]


def test_another_settings_file_knows_it(pushed, home):
    push("--config", write(home / "other.toml", [RULES, table(pushed)]))
    assert held(pushed) == ["09-29 api 90 Sign-in"]


def test_each_workspace_has_a_record_of_its_own(pushed):
    pushed.workspaces[56] = "Second"
    assert (
        "set trackers.work.workspace to one of yours at Toggl: 55 (Acme), 56 (Second)." in push(code=2).stderr
    )
    set_up(pushed, table(pushed, "second", extra='workspace = "second"'), extra="workspace = 55")
    for name in ("second", "work", "second"):
        push(name=name)
    assert (held(pushed), pushed.writes) == (["09-29 api 90 Sign-in"] * 2, ["POST", "POST", "PUT"])


def test_two_pushes_do_not_run_at_once(pushed):
    with files.locked("push"):
        assert "another run is still busy with the push" in push(code=1).stderr
    assert pushed.writes == ["POST"]


def test_refusals_do_not_pile_up(tracker):
    enter(LOGIN)
    for _ in range(3):
        tracker.on_write(lambda handle: Reply(400, "No"))
        push(code=1)
    assert len(record.decode(record_files()[0].read_bytes())) == 1
