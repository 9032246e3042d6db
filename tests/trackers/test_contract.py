"""What `push` does at every service."""

import io
import os
import signal
import subprocess
import sys
from copy import copy, deepcopy

import pytest

from support.history import later, when
from support.machines import stored_text, work
from support.run import COMMAND, cli
from support.trackers.server import COLLEAGUE, TOKEN, Project, Reply, answer, lose_reply, lose_request
from support.trackers.user import NOW, RULES, WEEK, book, enter, held, push, record_files, said, set_up, table

LOGIN, CART, CALL = (
    "09-29 09:00-10:00 api Login",
    "09-29 11:00-11:30 web Cart",
    "10-01 14:00-14:45 Meetings Call",
)
ALL = ["09-29 api 60 Login", "09-29 web 30 Cart", "10-01 Meetings 45 Call"]
LONGER_LOGIN = "09-29 09:00-10:30 api Login"


@pytest.fixture
def pushed(tracker):
    """A tracker that has the three rows, and has forgotten the requests that made them."""
    enter(LOGIN, CART, CALL)
    push()
    tracker.requests.clear()
    return tracker


def entry(tracker, text):
    [booking] = [some for some in tracker.bookings if some.text == text]
    return booking


def test_rows_are_created_once(tracker):
    enter(LOGIN, CART, CALL, "10-05 09:00-10:00 api Next week")
    assert push().stdout.endswith("3 to create.\nCreated 3.\n")
    assert held(tracker) == ALL
    records = {path: path.stat().st_ino for path in record_files()}
    assert push().stdout.endswith("Nothing to write, 3 up to date.\n")
    assert (held(tracker), tracker.writes) == (ALL, ["POST"] * 3)
    assert len(records) == 2
    assert {path: path.stat().st_ino for path in record_files()} == records


def test_with_neither_a_terminal_nor_yes_it_only_prints(tracker):
    enter(LOGIN)
    assert "1 to create. Nothing was sent. To send it without being asked, add --yes." in said(
        push(yes=False)
    )
    assert (tracker.writes, record_files()) == ([], [])


class Keyboard(io.StringIO):
    def __init__(self, typed, meanwhile=lambda: None):
        super().__init__(typed)
        self.meanwhile = meanwhile

    def isatty(self):
        return True

    def readline(self):
        self.meanwhile()
        return super().readline()


@pytest.mark.parametrize(("typed", "expected"), [("y\n", ALL[:1]), ("\n", []), ("", [])])
def test_it_asks_at_a_terminal(tracker, monkeypatch, typed, expected):
    enter(LOGIN)
    monkeypatch.setattr(sys, "stdin", Keyboard(typed))
    assert "? [y/N]" in push(yes=False).stderr
    assert held(tracker) == expected


def test_an_edit_while_the_question_is_open_stops_it(pushed, monkeypatch):
    enter(CART, CALL)
    monkeypatch.setattr(
        sys, "stdin", Keyboard("y\n", lambda: setattr(entry(pushed, "Login"), "text", "Mine now"))
    )
    assert "has changed meanwhile" in push(yes=False, code=1).stderr
    assert pushed.writes == []


CORRECTIONS = {
    "more hours": ([LONGER_LOGIN], "09-29 api 90 Login"),
    "fewer hours": (["09-29 09:00-09:15 api Login"], "09-29 api 15 Login"),
    "earlier work": (["09-29 07:00-07:30 api Login", LOGIN], "09-29 api 90 Login"),
    "other words": (["09-29 09:00-10:00 api Sign-in"], "09-29 api 60 Sign-in"),
}


@pytest.mark.parametrize(("rows", "expected"), CORRECTIONS.values(), ids=list(CORRECTIONS))
def test_a_correction_changes_the_same_entry(pushed, rows, expected):
    booking = entry(pushed, "Login")
    enter(*rows, CART, CALL)
    assert push().stdout.endswith("1 to change, 2 up to date.\nChanged 1.\n")
    push()
    assert (held(pushed), len(pushed.writes)) == ([expected, *ALL[1:]], 1)
    assert booking in pushed.bookings


def test_a_removed_row_is_deleted_and_can_come_back(pushed):
    enter(CART, CALL)
    assert push().stdout.endswith("Deleted 1.\n")
    push()
    assert (held(pushed), pushed.writes) == (ALL[1:], ["DELETE"])
    enter(LOGIN, CART, CALL)
    push()
    assert held(pushed) == ALL


def test_time_that_is_moved_is_deleted_before_it_is_created(pushed):
    enter("09-29 09:00-10:00 Meetings Login", CART, CALL)
    push()
    assert (held(pushed), pushed.writes) == (["09-29 Meetings 60 Login", *ALL[1:]], ["DELETE", "POST"])


def test_other_days_are_not_touched(pushed):
    enter(CALL)
    push(period="2026-09-30")
    assert (held(pushed), pushed.writes) == (ALL, [])


def test_only_the_clients_rows_are_sent_and_no_private_ones(tracker):
    private = '[[projects]]\nmatch = ["~/diary"]\nclient = "Acme"\nprivate = true\n'
    set_up(tracker, rules=private + RULES)
    work("diary", "2026-09-30T09:00Z", title="Secret plans")
    work("hobby", "2026-09-30T12:00Z", title="Secret hobby")
    enter(LOGIN, "09-29 12:00-13:00 Meetings Secret of Globex|Globex")
    output = said(push())
    assert held(tracker) == ALL[:1]
    assert "Not sent, as it is private: 2026-09-30 6m 1 to create" in output
    assert not [word for word in ("Secret", "diary", "hobby") if word in output + str(tracker.requests)]


def test_time_booked_by_hand_is_pointed_out_and_never_touched(tracker):
    book(tracker, "09-29T16:00", "api", 30, "Pairing")
    book(tracker, "09-29T17:00", "web", 15, "Other project")
    book(tracker, "09-30T16:00", "api", 15, "Other day")
    book(tracker, "09-29T09:00", "api", 60, "Login", user=COLLEAGUE)
    before = [copy(booking) for booking in tracker.bookings]
    enter(LOGIN)
    output = said(push())
    assert "Booked by hand on the same day, and not touched: 2026-09-29" in output
    assert ("30m Pairing" in output, "Other" in output) == (True, False)
    assert len(tracker.bookings) == 5
    enter()
    push()
    assert tracker.bookings == before


def test_time_booked_by_hand_at_a_rows_very_minute_holds_nothing_back(tracker):
    book(tracker, "09-29T09:00", "api", 15, "Pairing")
    enter(LOGIN)
    assert "Booked by hand" in said(push())
    assert held(tracker) == ["09-29 api 15 Pairing", "09-29 api 60 Login"]


def test_an_entry_from_an_imported_file_is_not_doubled_or_taken_over(tracker):
    book(tracker, "09-29T09:00", "api", 60, "Login")
    enter(LOGIN)
    assert "has the same from elsewhere" in said(push())
    enter(LONGER_LOGIN)
    assert "--accept push_maybe_duplicate" in said(push(code=1))
    enter()
    push()
    assert tracker.writes == []
    enter(LONGER_LOGIN)
    push("--accept", "push_maybe_duplicate")
    assert held(tracker) == ["09-29 api 60 Login", "09-29 api 90 Login"]


EDITS = {
    "its length": lambda booking: {"seconds": 2700},
    "its text": lambda booking: {"text": "Reworded there"},
    "its day": lambda booking: {"start": later(booking.start, 24 * 60)},
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=list(EDITS))
@pytest.mark.parametrize("rows", [[LOGIN], [LONGER_LOGIN], []], ids=["as pushed", "corrected", "removed"])
def test_an_entry_that_was_changed_there_is_left_and_reported(pushed, edit, rows):
    booking = entry(pushed, "Login")
    vars(booking).update(edit(booking))
    enter(*rows, CART, CALL)
    assert "Left, as it was changed at" in said(push())
    assert pushed.writes == []


def test_an_edit_that_the_timesheet_then_follows_is_ours_again(pushed):
    entry(pushed, "Login").seconds = 5400
    enter(LONGER_LOGIN, CART, CALL)
    assert "3 up to date" in said(push())
    enter(LOGIN, CART, CALL)
    push()
    assert held(pushed) == ALL


def test_an_entry_that_was_deleted_there_is_created_again_only_on_request(pushed):
    pushed.bookings.remove(entry(pushed, "Login"))
    assert "add --accept push_deleted_there" in said(push())
    assert pushed.writes == []
    push("--accept", "push_deleted_there")
    assert held(pushed) == ALL
    # That deletion is settled, and does not count against a later entry of the row.
    for rows in ([CART, CALL], [LOGIN, CART, CALL]):
        enter(*rows)
        push()
    assert held(pushed) == ALL


def test_a_copy_that_was_made_there_is_the_users(pushed):
    twin = pushed.book(copy(entry(pushed, "Login")))
    twin.start, twin.text = later(twin.start, 300), "More of it"
    enter(LONGER_LOGIN, CART, CALL)
    assert "Booked by hand" in said(push())
    assert held(pushed) == ["09-29 api 60 More of it", "09-29 api 90 Login", *ALL[1:]]


def shows_locks(tracker):
    return tracker.kind in ("harvest", "clockify")


@pytest.mark.parametrize("rows", [[LONGER_LOGIN], []], ids=["corrected", "removed"])
def test_a_locked_entry_is_left_and_the_rest_goes_on(pushed, rows):
    entry(pushed, "Login").is_locked = True
    enter(*rows, CART, "10-01 14:00-15:00 Meetings Call")
    output = said(push(code=0 if shows_locks(pushed) else 1))
    assert ("Left, as it is locked" if shows_locks(pushed) else "has refused it (400: ") in output
    assert held(pushed) == [*ALL[:2], "10-01 Meetings 60 Call"]


@pytest.mark.parametrize("project", ["Meetings", "web"], ids=["to a new row", "to another row"])
def test_time_is_not_moved_out_of_a_locked_entry(pushed, project):
    entry(pushed, "Login").is_locked = True
    enter("09-29 09:00-09:30 api Login", f"09-29 09:30-10:00 {project} Cart", CART, CALL)
    assert "its time is still in an entry that" in said(push(code=1))
    assert held(pushed) == ALL


MOVES = {
    "to an earlier day": ["09-28 09:00-10:00 api Login"],
    "to a later day, reworded": ["10-02 14:00-15:00 api Sign-in"],
    "in part, to another project": ["09-29 09:00-09:30 api Login", "09-30 09:00-09:45 web Login"],
    "to another project and time of its day": ["09-29 15:00-16:00 Meetings Login"],
    "into another day's row": ["10-01 16:00-17:00 Meetings Login"],
}


@pytest.mark.parametrize("rows", MOVES.values(), ids=list(MOVES))
@pytest.mark.parametrize(
    "change", [{"is_locked": True}, {"start": when("2026-09-30T05:00Z")}], ids=["locked", "edited"]
)
def test_time_is_not_moved_to_another_day_out_of_an_entry_that_stays(pushed, change, rows):
    vars(entry(pushed, "Login")).update(change)
    before = held(pushed)
    enter(*rows, CART, CALL, "10-03 09:00-09:15 api Other work")
    for _ in range(2):
        assert "its time is still in an entry that" in said(push(code=1))
        assert held(pushed) == [*before, "10-03 api 15 Other work"]


MOVES_OUT_OF_THE_WEEK = {
    "with its words": ["10-12 09:00-09:45 Meetings Login"],
    "with its length": ["10-12 14:00-15:00 api Sign-in"],
    "in part": ["09-29 09:00-09:40 api Login", "10-12 14:00-14:20 api Login"],
}


@pytest.mark.parametrize("rows", MOVES_OUT_OF_THE_WEEK.values(), ids=list(MOVES_OUT_OF_THE_WEEK))
def test_time_is_not_moved_out_of_an_entry_outside_the_range(pushed, rows):
    entry(pushed, "Login").is_locked = True
    enter(*rows, CART, CALL, "10-13 09:00-09:30 web Cart")
    later_week = {"period": "2026-W42", "now": "2026-10-20T08:00Z"}
    assert "push both days together" in said(push(code=1, **later_week))
    assert held(pushed) == [*ALL, "10-13 web 30 Cart"]
    push("--accept", "push_maybe_duplicate", **later_week)
    assert len(held(pushed)) == 5


@pytest.mark.parametrize("tracker", ["toggl"], indirect=True)
def test_an_unknown_project_outside_the_range_hides_no_move(pushed):
    set_up(pushed, extra='projects = {web = "Gone"}')
    enter("10-12 09:00-10:00 api Login", "09-29 11:00-11:15 web Cart", CALL, "10-13 09:00-09:30 api Other")
    assert "push both days together" in said(push(code=1, period="2026-W42", now="2026-10-20T08:00Z"))
    assert held(pushed) == [*ALL, "10-13 api 30 Other"]


def test_time_may_go_to_another_day_once_its_old_day_is_pushed(pushed):
    enter("10-03 09:00-10:00 api Login", CART, CALL)
    push(period="2026-10-03", code=1)
    push(period="2026-09-29")
    push(period="2026-10-03")
    assert held(pushed) == [*ALL[1:], "10-03 api 60 Login"]


def test_time_that_is_moved_to_an_earlier_day_is_deleted_first(pushed):
    enter("09-28 09:00-10:00 api Login", CART, CALL)
    push()
    assert (held(pushed), pushed.writes) == (["09-28 api 60 Login", *ALL[1:]], ["DELETE", "POST"])


def test_time_that_was_already_taken_from_an_entry_there_may_go_elsewhere(pushed):
    vars(entry(pushed, "Login")).update(seconds=1800, text="Half of it")
    enter("09-29 09:00-09:30 api Login", "09-29 09:30-10:00 Meetings Chat", CART, CALL)
    push()
    assert held(pushed) == ["09-29 Meetings 30 Chat", "09-29 api 30 Half of it", *ALL[1:]]


def test_an_entry_that_was_moved_there_is_ours_again_once_its_row_follows(pushed):
    booking = entry(pushed, "Login")
    booking.start = later(booking.start, 24 * 60)
    enter("09-30 09:00-10:00 api Login", CART, CALL)
    assert "Nothing to write, 3 up to date" in said(push())
    enter("09-30 09:00-10:30 api Login", CART, CALL)
    push()
    assert held(pushed) == [ALL[1], "09-30 api 90 Login", ALL[2]]


WRITES = {
    "create": ([LOGIN, CART, CALL, "10-02 09:00-09:30 api New"], [*ALL, "10-02 api 30 New"]),
    "update": ([LONGER_LOGIN, CART, CALL], ["09-29 api 90 Login", *ALL[1:]]),
    "delete": ([CART, CALL], ALL[1:]),
}
each_write = pytest.mark.parametrize(("rows", "expected"), WRITES.values(), ids=list(WRITES))


def fail_afterwards(handle):
    handle()
    return Reply(504, b"<html>Gateway timeout</html>")


@each_write
@pytest.mark.parametrize("fault", [lose_reply, fail_afterwards])
def test_after_a_lost_reply_it_looks_and_finds_the_write(pushed, rows, expected, fault):
    enter(*rows)
    pushed.on_write(fault)
    push()
    assert "Nothing to write" in said(push())
    assert (held(pushed), len(pushed.writes)) == (expected, 1)


@each_write
def test_a_lost_request_is_left_to_the_next_run(pushed, rows, expected):
    enter(*rows)
    pushed.on_write(lose_request)
    assert "the next push looks again" in said(push(code=1))
    assert held(pushed) == ALL
    push()
    assert held(pushed) == expected


@each_write
def test_a_web_page_with_status_200_is_no_proof_of_a_write(pushed, rows, expected):
    enter(*rows)
    pushed.on_write(answer(200, b"<!DOCTYPE html><p>Down for maintenance"))
    assert "the next push looks again" in said(push(code=1))
    push()
    assert held(pushed) == expected


def test_a_create_that_arrives_after_it_was_made_again_is_deleted(tracker):
    enter(LOGIN)
    delayed = []
    tracker.on_write(delayed.append)
    push(code=1)
    push()
    delayed[0]()
    assert held(tracker) == ALL[:1] * 2
    push()
    assert held(tracker) == ALL[:1]


def killed(tracker, *, is_carried_out, after=0):
    """Run a push in a process of its own, and kill it while it waits for the answer to a write."""

    def kill(handle):
        if is_carried_out:
            handle()
        os.kill(process.pid, signal.SIGKILL)

    tracker.on_write(kill, after)
    process = subprocess.Popen(
        [*COMMAND, "push", "work", "--period", WEEK, "--yes"], stdout=subprocess.DEVNULL
    )
    assert process.wait(timeout=120) == -signal.SIGKILL


@pytest.mark.parametrize("is_carried_out", [True, False])
def test_a_kill_in_mid_run_loses_and_doubles_nothing(tracker, is_carried_out):
    enter(LOGIN, CART, CALL)
    killed(tracker, is_carried_out=is_carried_out, after=1)
    assert len(tracker.bookings) == 1 + is_carried_out
    # The entry that may have been made is known though its row has changed since.
    enter(LOGIN, "09-29 10:30-11:30 web Basket", CALL)
    push()
    assert held(tracker) == [ALL[0], "09-29 web 60 Basket", ALL[2]]


def test_a_kill_during_an_update_is_no_edit(pushed):
    enter(LONGER_LOGIN, CART, CALL)
    killed(pushed, is_carried_out=True)
    enter(CART, CALL)
    push()
    assert held(pushed) == ALL[1:]


def test_an_entry_that_the_tracker_has_altered_is_found_after_a_lost_reply(tracker):
    def alter_and_lose(handle):
        handle()
        tracker.bookings[0].text = "Log"

    enter(LOGIN)
    tracker.on_write(alter_and_lose)
    push()
    enter(LONGER_LOGIN)
    push()
    assert held(tracker) == ["09-29 api 90 Login"]


def test_an_entry_that_was_edited_after_a_kill_is_not_doubled(tracker):
    enter(LOGIN)
    killed(tracker, is_carried_out=True)
    tracker.bookings[0].text = "Reworded there"
    assert "Left, as it was changed at" in said(push())
    assert tracker.writes == ["POST"]


def test_it_waits_as_long_as_it_is_asked(tracker, waits):
    enter(LOGIN)
    tracker.on_read(answer(429, Retry_After="7"))
    tracker.on_write(answer(429, Retry_After="Tue, 06 Oct 2026 08:00:12 GMT"))
    tracker.on_write(answer(429))
    push()
    assert (held(tracker), waits) == (ALL[:1], [7, 12, 2])


def test_a_long_wait_ends_the_run_and_keeps_the_next_away(tracker, waits):
    enter(LOGIN, CART, CALL)
    tracker.on_write(answer(429, Retry_After="1800"), after=1)
    assert "2 of 3 writes were not made. Push again after 08:30 on Tue 6 Oct 2026." in said(push(code=1))
    count = len(tracker.requests)
    assert "Push again after 08:30" in push(now=later(NOW, 29), code=1).stderr
    assert (len(tracker.requests), waits) == (count, [])
    push(now=later(NOW, 30))
    assert held(tracker) == ALL


def test_the_services_own_limit_loses_nothing_wherever_it_strikes(tracker):
    enter(LOGIN, CART, CALL)
    codes = []
    for tracker.allowance in range(9):
        codes.append(0 if len(tracker.bookings) + tracker.allowance - READS[tracker.kind] >= 3 else 1)
        done = push(now=later(NOW, 61 * len(codes)), code=codes[-1])
        if not codes[-1]:
            break
        assert "Push again after" in done.stderr
    assert (held(tracker), codes[-1]) == (ALL, 0)


# Before the first write: the user, the search and three tickets; the user, company, projects and entries; and so on.
READS = {"jira": 5, "harvest": 4, "toggl": 1, "clockify": 3}


def test_every_page_is_read(pushed):
    pushed.page_size = 1
    pushed.projects += [Project(f"filler {number}") for number in range(250 if pushed.kind == "toggl" else 2)]
    for minute in range(3):
        book(pushed, f"09-29T05:0{minute}", "api", 6, f"By hand {minute}")
    pushed.bookings.reverse()
    pushed.projects.append(Project("last"))
    enter(LOGIN, CALL, "10-02 09:00-09:30 last New|||ACME-9")
    output = said(push())
    assert "1 to create, 1 to delete, 2 up to date" in output
    assert output.count("6m By hand") == 3


LISTING = {
    "jira": "/worklog",
    "harvest": "/time_entries",
    "toggl": "/time_entries",
    "clockify": "/time-entries",
}


def test_a_list_that_fails_writes_nothing(pushed):
    enter(LONGER_LOGIN)
    for fault in [answer(500)] * 4 + [answer(200, {"unexpected": True}), answer(200, b"<html>"), answer(400)]:
        pushed.on_read(fault, LISTING[pushed.kind])
    for expected in ("has failed (500)", "the answer is not what", "the answer is not what", "(400)"):
        assert expected in push(code=1).stderr
    assert pushed.writes == []


def test_null_is_read_as_a_field_that_is_left_out(tracker):
    def with_nulls(handle):
        reply = handle()
        body = deepcopy(reply.body)
        for listed in body if isinstance(body, list) else body.get("worklogs") or body["time_entries"]:
            listed.update(properties=None, isLocked=None, is_locked=None, tags=None)
        return Reply(200, body, reply.headers)

    book(tracker, "09-29T16:00", "api", 30, "Pairing")
    enter(LOGIN)
    tracker.on_read(with_nulls, LISTING[tracker.kind])
    assert "30m Pairing" in said(push())


def test_a_read_is_tried_again(tracker, waits):
    enter(LOGIN)
    tracker.on_read(lose_request)
    tracker.on_read(answer(503, Retry_After="5"))
    push()
    assert (held(tracker), waits) == (ALL[:1], [1, 5])


def test_a_refused_row_stops_no_other_and_goes_last_next_time(tracker):
    enter(LOGIN, CALL)
    tracker.on_write(answer(422, {"errors": {"date": "is in a closed period"}}))
    assert "has refused it (422: is in a closed period)" in said(push(code=1))
    assert held(tracker) == ALL[2:]
    enter(LOGIN, CALL, "10-02 09:00-09:30 api New")
    push()
    assert [booking.text for booking in tracker.bookings] == ["Call", "New", "Login"]


def test_an_unknown_name_is_an_error_that_suggests_the_nearest(tracker):
    enter(LOGIN, "09-30 09:00-10:00 Meeting Call|||ACME-11")
    error = push(code=2).stderr
    assert ("Did you mean 'ACME-1'?" if tracker.kind == "jira" else "Did you mean 'Meetings'?") in error
    assert tracker.writes == []
    set_up(
        tracker,
        extra='tickets.acme-11 = "ACME-3"' if tracker.kind == "jira" else 'projects.meeting = "meetings"',
    )
    push()
    assert [line[:17] for line in held(tracker)] == ["09-29 api 60 Logi", "09-30 Meetings 60"]


def test_a_new_mapping_moves_the_entry(pushed):
    mapping = 'projects = {api = "ACME-3", web = "ACME-2", Meetings = "ACME-3"}'
    set_up(pushed, extra=mapping if pushed.kind == "jira" else 'projects.api = "Meetings"')
    push()
    assert held(pushed) == ["09-29 Meetings 60 Login", *ALL[1:]]


def test_billed_time_is_sent_and_time_that_is_not_billable_as_the_exports_have_it(tracker):
    set_up(tracker, '[clients.Acme]\nround_to = "15m"')
    enter("09-29 09:00-09:20 api Login", "09-29 10:00-10:20 api Learning||no")
    output = said(push())
    if tracker.kind in ("jira", "harvest"):
        assert held(tracker) == ["09-29 api 30 Login"]
        assert "Not sent, as it is not billable" in output
    else:
        assert held(tracker) == ["09-29 api 20 Learning", "09-29 api 30 Login"]
        assert (entry(tracker, "Login").billable, entry(tracker, "Learning").billable) == (True, False)


def test_a_row_that_is_rounded_to_nothing_is_not_sent(tracker):
    set_up(tracker, '[clients.Acme]\nround_to = "15m"\nrounding = "down"')
    enter("09-29 09:00-09:10 api Login")
    assert "Not sent, as it is rounded to nothing" in said(push())
    assert tracker.writes == []


def test_odd_lengths_and_text_stay_as_they_are(tracker):
    enter("09-29 09:00-09:07 api <b>*Größe*</b> {code} \\n =1+1 \x1b[31m日本\x07語 😀")
    push()
    assert held(tracker) == ["09-29 api 7 <b>*Größe*</b> {code} \\n =1+1 日本語 😀"]
    assert "1 up to date" in said(push())


def test_what_the_tracker_says_is_masked(tracker):
    book(tracker, "09-29T16:00", "api", 30, f"\x1b[2JKey\n{TOKEN}")
    enter(f"09-29 09:00-10:00 api Rotate {TOKEN}")
    output = push().stdout
    assert ("Key [masked]" in output, "\x1b" in output, TOKEN in output) == (True, False, False)
    assert "09-29 api 60 Rotate [masked]" in held(tracker)


@pytest.mark.parametrize("status", [400, 401, 429, 500])
def test_the_token_is_in_no_output_url_or_file(tracker, status, caplog):
    def echo(handle):
        return Reply(
            status, {"message": f"{'x' * 190} {TOKEN} {tracker.requests[-1].headers['Authorization']}"}
        )

    def echo_header(handle):
        return Reply(status, str(tracker.requests[-1].headers["Authorization"]).replace(" ", "/").encode())

    caplog.set_level("DEBUG")
    enter(LOGIN)
    output = ""
    for fault in (echo, echo_header):
        for _ in range(4 if status == 429 else 1):
            tracker.on_write(fault)
        output += said(push(code=1))
    urls = str([(request.path, request.query) for request in tracker.requests])
    credentials = (tracker.requests[0].headers["Authorization"] or TOKEN).split()[-1]
    everything = output + urls + stored_text() + caplog.text + cli("config", "show").stdout
    assert f"({status}: xxx" in output
    assert (TOKEN[:6] in everything, credentials[:12] in everything) == (False, False)


def test_a_redirect_is_not_followed(tracker, start):
    elsewhere = start(tracker.kind)
    enter(LOGIN)
    tracker.on_write(answer(307, Location=elsewhere.url))
    assert "redirect (307), which is never followed" in push(code=1).stderr
    assert elsewhere.requests == []


def test_a_wrong_token(tracker, monkeypatch):
    monkeypatch.setenv("WORKLOG_TRACKERS__WORK__TOKEN", "another0token")
    assert "denies access (401: Not signed in)" in push(code=1).stderr


def test_a_renamed_table_keeps_its_entries(pushed):
    set_up(pushed, name="acme")
    enter(LONGER_LOGIN, CALL)
    push(name="acme")
    assert held(pushed) == ["09-29 api 90 Login", ALL[2]]


def test_two_clients_in_one_workspace_keep_apart(tracker):
    tracker.projects[2].client = ""
    set_up(
        tracker,
        table(tracker, "globex", "Globex"),
        extra="" if tracker.kind == "jira" else "projects.Meetings = 102",
    )
    enter(CALL, "10-01 16:00-16:45 Meetings Call|Globex")
    for name in ("work", "globex", "work", "globex"):
        push(name=name)
    assert (held(tracker), tracker.writes) == (ALL[2:] * 2, ["POST"] * 2)


def test_a_table_that_is_given_another_client_deletes_nothing(pushed):
    set_up(pushed, client="Globex")
    assert "Left, as it was pushed under another client's name" in said(push())
    assert pushed.writes == []


def test_a_renamed_client_keeps_its_entries(pushed):
    set_up(pushed, rules=RULES.replace("Acme", "Acme GmbH"), client="Acme GmbH")
    enter("09-29 08:30-10:00 api Login|Acme GmbH", f"{CART}|Acme GmbH", f"{CALL}|Acme GmbH")
    for project in pushed.projects:
        project.client = "Acme GmbH"
    push()
    assert (held(pushed), len(pushed.writes)) == (["09-29 api 90 Login", *ALL[1:]], 1)
