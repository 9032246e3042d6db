"""What is peculiar to one service."""

import pytest

from support.history import later
from support.trackers import schemas
from support.trackers.server import ME, Project, Reply, Request, answer, lose_request
from support.trackers.user import NOW, RULES, book, enter, held, push, said, set_up
from worklog.trackers.service import SERVICES

LOGIN, LONGER = "09-29 09:00-10:00 api Login", "09-29 09:00-10:30 api Login"
FORTY = [
    f"09-{day:02} {hour}:00-{hour}:30 {name} Work"
    for day in range(1, 21)
    for hour, name in ((10, "api"), (11, "web"))
]


def at(*kinds):
    return pytest.mark.parametrize("tracker", kinds, indirect=True)


with_projects = at("harvest", "toggl", "clockify")


def test_the_default_addresses():
    assert {kind: service.url for kind, service in SERVICES.items()} == {
        "jira": "",
        "harvest": "https://api.harvestapp.com/v2",
        "toggl": "https://api.track.toggl.com/api/v9",
        "clockify": "https://api.clockify.me/api/v1",
    }


@at("jira")
def test_jira_gets_rows_by_ticket_quietly(tracker):
    set_up(tracker, 'timezone = "Europe/Berlin"')
    for rows in (["09:00-10:00", "10:00-10:20"], ["09:00-09:30"]):
        enter(*(f"09-29 {times} api Fix|||ACME-{number}" for number, times in enumerate(rows, 5)))
        push()
    assert (held(tracker), tracker.writes) == (["09-29 ACME-5 30 Fix"], ["POST", "POST", "PUT", "DELETE"])
    assert tracker.bookings[0].start.isoformat() == "2026-09-29T09:00:00+02:00"
    assert (tracker.mails, tracker.estimate_changes) == (0, 0)


@at("jira")
def test_jira_takes_whole_minutes_and_needs_a_ticket(tracker):
    set_up(tracker, extra="projects = {}")
    enter(
        "09-29 09:00:00-09:01:30 api Fix|||ACME-5",
        "09-29 10:00:00-10:00:29 api Glance|||ACME-6",
        "09-29 11:00-11:30 api No key",
        "09-29 12:00-12:30 api Of a forge|||#63",
    )
    assert "warning: timesheet_no_ticket: 1h 00m on 1 day has no ticket" in push(code=1).stderr
    output = said(push("--accept", "timesheet_no_ticket"))
    assert ("Not sent, as it has no ticket" in output, "rounded to nothing" in output) == (True, True)
    assert held(tracker) == ["09-29 ACME-5 2 Fix"]


@at("jira")
def test_time_that_loses_its_ticket_is_not_deleted(tracker):
    enter(LOGIN)
    push()
    set_up(tracker, extra="projects = {}")
    assert "without a ticket" in said(push("--accept", "timesheet_no_ticket", code=1))
    assert tracker.writes == ["POST"]


@at("jira")
def test_jiras_search_may_lag(tracker):
    tracker.search_lags = True
    for rows in ([LOGIN], [LOGIN], []):
        enter(*rows)
        push()
    assert tracker.writes == ["POST", "DELETE"]


@at("jira")
def test_an_issue_that_gets_another_key_is_not_booked_twice(tracker):
    enter(LOGIN)
    push()
    tracker.former_keys["ACME-1"] = tracker.bookings[0].place = "ACME-9"
    enter(LONGER)
    push()
    assert held(tracker) == ["09-29 ACME-9 90 Login"]
    enter(LONGER + "|||ACME-9")
    push()
    assert held(tracker) == ["09-29 ACME-9 90 Login"]


@at("harvest")
def test_harvest_gets_the_exports_hours_and_task(tracker):
    set_up(tracker, '[timesheet]\ntask = "review"')
    enter("09-29 09:00-09:07 api Login")
    push()
    assert (tracker.requests[-1].body["hours"], tracker.bookings[0].task) == (0.1167, "Review")


@at("harvest")
def test_harvest_may_want_times_of_day(tracker):
    tracker.wants_timestamps = True
    set_up(tracker, '[clients.Acme]\nround_to = "15m"')
    enter("09-29 11:50-12:10 api Noon", "09-30 23:50-23:55 api Late", "10-01 00:05-00:20 api Early")
    push()
    assert [(some.body["started_time"], some.body["ended_time"]) for some in tracker.requests[-3:]] == [
        ("11:50am", "12:20pm"),
        ("11:44pm", "11:59pm"),
        ("12:05am", "12:20am"),
    ]
    assert "3 up to date" in said(push())


@at("harvest")
@pytest.mark.parametrize(("wants_timestamps", "starts"), [(True, ["2:00pm"]), (False, [])])
def test_harvest_gets_a_new_start_only_if_it_wants_times_of_day(tracker, wants_timestamps, starts):
    tracker.wants_timestamps = wants_timestamps
    enter(LOGIN)
    push()
    enter("09-29 14:00-15:00 api Login")
    assert ("(new start) Login" in said(push())) == wants_timestamps
    assert "1 up to date" in said(push())
    assert [some.body["started_time"] for some in tracker.requests if some.method == "PATCH"] == starts


@at("harvest")
def test_a_new_start_that_never_reached_harvest_is_sent_again(tracker):
    tracker.wants_timestamps = True
    enter(LOGIN)
    push()
    enter("09-29 14:00-15:00 api Login")
    tracker.on_write(lose_request)
    assert "the next push looks again" in said(push(code=1))
    push()
    assert [booking.start.hour for booking in tracker.bookings] == [14]


@at("harvest")
def test_harvest_says_that_an_entry_is_invoiced(tracker):
    enter(LOGIN)
    push()
    tracker.bookings[0].is_locked = True
    enter(LONGER)
    assert "locked at Harvest: 2026-09-29 api 1h 00m, not 1h 30m (invoiced) Login" in said(push())


@at("harvest")
def test_a_link_to_another_host_is_not_followed(tracker, start):
    elsewhere = start("harvest")
    tracker.page_size, tracker.links_to = 1, elsewhere.url
    enter("09-29 09:00-10:00 Meetings Call")
    push()
    assert (held(tracker), elsewhere.requests) == (["09-29 Meetings 60 Call"], [])


@at("harvest")
def test_a_list_without_an_end_is_an_error(tracker, monkeypatch):
    monkeypatch.setattr("worklog.trackers.http._MOST_PAGES", 3)
    for _ in range(3):
        tracker.on_read(answer(200, {"time_entries": [], "links": {"next": "?page=1"}}), "/time_entries")
    assert "has no end" in push(code=1).stderr


@at("toggl")
def test_toggl_says_what_is_left_of_the_hour(tracker):
    enter(*FORTY)
    tracker.allowance = 30
    output = said(push(period="2026-09", code=1))
    assert "room for 29 of these 40 writes. The rest can follow after 08:30 on Tue 6 Oct 2026." in output
    assert "11 of 40 writes were not made. Push again after 08:30" in output
    assert {reply.status for _, reply in tracker.exchanges} == {200}
    tracker.allowance = 30
    assert "11 to create, 29 up to date" in said(push(period="2026-09", now=later(NOW, 30)))


@at("toggl")
def test_toggls_402_says_when_to_come_back(tracker):
    tracker.tells_quota, tracker.allowance = False, 2
    enter(*FORTY[:2])
    assert "1 of 2 writes was not made. Push again after 08:30" in said(push(period="2026-09", code=1))


@at("toggl")
@pytest.mark.parametrize("fault", [answer(404), answer(403), answer(200, b"null"), answer(200, [{}])])
def test_a_toggl_that_does_not_tell_what_is_left_gets_30_requests(tracker, fault):
    enter(*FORTY)
    tracker.on_read(fault, "/me/quota")
    assert "room for 29 of these 40 writes" in said(push(period="2026-09", yes=False))


@at("toggl")
@pytest.mark.parametrize("me", [{"default_workspace_id": 55}, {"workspaces": [{"id": 55}]}])
def test_toggl_may_say_little_of_the_workspace(tracker, me):
    enter(LOGIN)
    tracker.on_read(answer(200, {"id": ME, **me}), "/me")
    push()
    assert (held(tracker), tracker.bookings[0].billable) == (["09-29 api 60 Login"], True)


@at("toggl")
def test_toggls_last_page_of_projects_may_be_null(tracker):
    tracker.projects += [Project(f"filler {number}") for number in range(197)]
    tracker.on_read(lambda handle: handle(), "/projects")
    tracker.on_read(answer(200, b"null"), "/projects")
    enter(LOGIN)
    push()
    assert held(tracker) == ["09-29 api 60 Login"]


@at("toggl")
def test_toggls_limit_on_bursts_does_not_use_up_the_hour(tracker, waits):
    waits_so_far = [0]

    def only_after_a_wait(handle):
        tracker.on_write(only_after_a_wait)
        waits_so_far.append(len(waits))
        return handle() if waits_so_far[-1] > waits_so_far[-2] else Reply(429)

    enter(*FORTY[:20])
    tracker.allowance = 30
    tracker.on_write(only_after_a_wait)
    push(period="2026-09")
    assert (len(tracker.bookings), len(tracker.writes)) == (20, 21)


@at("clockify")
def test_clockify_gets_30_requests_an_hour_across_runs(tracker):
    tracker.settings = ""
    set_up(tracker)
    enter(*FORTY)
    assert "room for 27 of these 40 writes" in said(push(period="2026-09", yes=False))
    assert "16 of 40 writes were not made. Push again after 09:10" in said(
        push(period="2026-09", now=later(NOW, 10), code=1)
    )
    assert "Push again after 09:10" in push(period="2026-09", now=later(NOW, 50), code=1).stderr
    assert len(tracker.requests) == 30
    push(period="2026-09", now=later(NOW, 70))
    assert len(set(held(tracker))) == len(tracker.bookings) == 40


@at("toggl")
def test_toggls_list_is_read_in_halves_when_it_is_full(tracker):
    enter(LOGIN)
    push()
    for number in range(1000):
        book(tracker, f"10-0{2 + number % 2}T12:00", "web", 1, "By hand")
    assert "1 up to date" in said(push())


@at("toggl")
def test_a_free_toggl_is_not_asked_for_a_paid_feature(tracker):
    tracker.is_premium = False
    enter(LOGIN)
    push()
    assert "1 up to date" in said(push())


@at("toggl", "clockify")
def test_a_tag_is_a_change(tracker):
    enter(LOGIN)
    push()
    tracker.bookings[0].tags = ["invoiced"]
    enter(LONGER)
    assert "Left, as it was changed" in said(push())


@at("clockify")
def test_clockifys_custom_fields_outlast_an_update(tracker):
    enter(LOGIN)
    push()
    tracker.bookings[0].marker = fields = [{"customFieldId": "f1", "value": {"code": 4711}}]
    enter(LONGER)
    push()
    assert (tracker.bookings[0].seconds, tracker.bookings[0].marker) == (5400, fields)


@at("clockify")
def test_a_tracker_that_rounds_is_reported_and_not_fought(tracker):
    tracker.rounds_to = 900
    enter("09-29 09:00-09:20 api Login")
    assert "push_time_altered: Clockify has stored 15m for the 20m of api on 2026-09-29." in push().stderr
    assert "push_time_altered" in push().stderr
    enter(LOGIN)
    push()
    assert tracker.writes == ["POST", "PUT"]


@at("clockify")
def test_clockify_needs_to_be_told_which_workspace(tracker):
    tracker.workspaces.append("w56")
    assert "one of yours at Clockify: w55, w56." in push(code=2).stderr
    set_up(tracker, extra='workspace = "w55"')
    push()


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Etc/GMT+12"])
def test_the_ends_of_a_day_are_found_in_any_zone(tracker, zone):
    set_up(tracker, f'timezone = "{zone}"')
    enter("09-29 00:00-00:30 api First", "09-29 23:30-23:59 web Last")
    push(period="2026-09-29")
    assert "2 up to date" in said(push(period="2026-09-29"))


@with_projects
def test_tasks_are_matched_by_name(tracker):
    enter(LOGIN, "09-29 11:00-11:30 web Cart")
    set_up(tracker, extra='task = "Development"\ntasks.web = "Reviews"')
    assert "'web' at" in (error := push(code=2).stderr)
    assert "has no task 'Reviews'. Did you mean 'Review'?" in error
    set_up(tracker, extra='task = "Development"\ntasks.web = "Review"')
    push()
    assert [booking.task for booking in tracker.bookings] == ["Development", "Review"]
    set_up(tracker)
    push()
    assert {booking.task for booking in tracker.bookings} == {
        "Development" if tracker.kind == "harvest" else ""
    }


PROJECTS = {
    "the client's own of two": ([Project("Ops", "Globex"), Project("Ops")], "", 104),
    "one without a client": ([Project("ops", "")], "", 103),
    "not the archived one": ([Project("Ops", is_archived=True), Project("Ops")], "", 104),
    "another client's by its label": ([Project("Ops", "Globex")], 'projects.Ops = "Globex/Ops"', 103),
    "one by its id": ([Project("Ops"), Project("Ops")], "projects.Ops = 104", 104),
    "never another client's by chance": ([Project("Ops", "Globex")], "", "'Ops' is a project of Globex"),
    "never one of two by chance": ([Project("Ops"), Project("Ops")], "", "(id 103) or 'Acme/Ops' (id 104)"),
}


@with_projects
@pytest.mark.parametrize(("projects", "mapping", "expected"), PROJECTS.values(), ids=list(PROJECTS))
def test_which_project_a_name_means(tracker, projects, mapping, expected):
    tracker.projects += projects
    set_up(tracker, extra=mapping)
    enter("09-29 09:00-10:00 Ops Deploy")
    if isinstance(expected, str):
        assert expected in push(code=2).stderr
    else:
        push()
        body = tracker.requests[-1].body
        assert int(body.get("project_id") or body["projectId"]) == expected


@with_projects
def test_an_archived_project_gets_no_time(tracker):
    enter(LOGIN)
    push()
    tracker.projects[0].is_archived = True
    assert "1 up to date" in said(push())
    enter(LONGER, "09-30 09:00-10:00 api More")
    assert "2 were held back" in said(push(code=1))
    assert tracker.writes == ["POST"]


@with_projects
def test_rows_by_ticket_name_it(tracker):
    set_up(tracker, rules=RULES, extra='by = "ticket"')
    enter("09-29 09:00-10:00 api Fix|||ACME-5", "09-29 10:00-10:30 api Fix|||ACME-6")
    push()
    assert held(tracker) == ["09-29 api 30 ACME-6: Fix", "09-29 api 60 ACME-5: Fix"]


MISFITS = {
    "jira": ("POST", "/rest/api/3/issue/A-1/worklog", {"timeSpentSeconds": "1h"}, {"id": 1}, 201),
    "harvest": ("POST", "/v2/time_entries", {"project_id": 1, "task_id": 1}, {"hours": "1"}, 201),
    "toggl": ("POST", "/api/v9/workspaces/1/time_entries", {"duration": 1.5}, {"id": "1"}, 200),
    "clockify": ("PUT", "/api/v1/workspaces/w/time-entries/1", {}, {"isLocked": "no"}, 200),
}


@pytest.mark.parametrize("kind", MISFITS)
def test_the_check_against_the_schema_finds_faults(kind):
    """One each: in the request's body, a misspelt field, an unknown parameter, and one in the reply."""
    if not schemas.has_schema(kind):
        pytest.skip("the vendor's schema is not at hand")
    method, path, body, replied, status = MISFITS[kind]
    request = Request(method, path, {"notify": "no"}, {}, body | {"descripton": ""})
    assert len(list(schemas.faults(kind, request, Reply(status, replied)))) == 4
