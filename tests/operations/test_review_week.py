"""The calendar's side of the library: what a request does, what it may not do, and what it need not read."""

import os
import random
import shutil
import subprocess
from collections import Counter
from datetime import date

import msgspec
import pytest

from support.calendars import RULES, calendar, meeting, reply
from support.history import D, configure, every, later, manual, rollout, turn, write
from support.month import messy
from support.review import DAY, SEPTEMBER, SETTINGS, TUESDAY, at, desk, manual_file, rows, small_week, spans
from support.run import cli, cli_json, repository
from worklog import Range, Settings
from worklog.core.errors import StaleError, UsageError
from worklog.operations.review.desk import Desk
from worklog.operations.review.requests import Amend, Claim, Dismiss, Enter, NewProject, Remove
from worklog.settings.job import Job


class Page:
    """Asks the desk as the page does."""

    def __init__(self, day=DAY, **options):
        self.desk, self.day = desk(**options), day
        self.week = self.desk.week(day)

    @property
    def blocks(self):
        return [block for day in self.week.days for block in day.blocks]

    def block(self, starts, kind=None):
        return next(block for block in self.blocks if block.starts == starts and kind in (None, block.kind))

    def project(self, label):
        return next(project.id for project in self.week.projects if project.label == label)

    def send(self, request):
        self.week = self.desk.correct(request, self.day, self.week.revision)

    def amend(self, starts, **changes):
        self.send(Amend(row=self.block(starts).row, **changes))

    def enter(self, start, end, project="api", **more):
        self.send(Enter(day=self.day, start=start, end=end, project=self.project(project), **more))


def test_a_correction_reads_no_source_again(home, monkeypatch):
    small_week()
    rollout(turn("16:00", "16:10"), cwd=repository(home / "app"))
    page = Page()
    shutil.rmtree(home / ".codex")
    shutil.rmtree(home / ".cache", ignore_errors=True)
    monkeypatch.setattr(subprocess, "Popen", None)
    page.send(Claim([page.block("10:00").row]))
    assert page.week.total.length == "2h 55m"
    assert page.desk.undo(page.week.revision).total.length == "2h 35m"


def test_a_new_view_reads_the_sources_and_the_settings_anew():
    small_week()
    page = Page()
    rollout(turn("16:00", "16:10"), cwd="/r/shop")
    assert page.desk.week(DAY).total.amounts == ["210.00 EUR", "45.00 GBP"]
    configure(SETTINGS.replace("60", "120"))
    with pytest.raises(StaleError):
        page.send(Claim([page.block("10:00").row]))
    assert page.desk.week(DAY).total.amounts == ["210.00 EUR", "90.00 GBP"]


@pytest.mark.parametrize(
    ("seconds_later", "adds", "length"), [(1, False, "2h 20m"), (1, True, "3h 35m"), (5, False, "2h 35m")]
)
def test_a_week_that_was_read_ahead_serves_only_at_once_and_while_nothing_is_written(
    seconds_later, adds, length
):
    small_week()
    now = [at("6 12:00") * 1000]
    ahead = Desk(Range.parse(D, D), Job(Settings.load(), clock=lambda: now[0]), config=None, tz=None)
    ahead.read_ahead()
    rollout(turn("16:00", "16:10"), cwd="/r/shop")
    if adds:
        cli("add", "18:00-19:00", "Call", "--date", D)
    now[0] += seconds_later * 1000
    assert ahead.week(DAY).total.length == length


def test_new_time_cuts_back_the_entries_in_its_way():
    small_week()
    page = Page()
    page.enter("13:00", "16:00", words="Workshop", ticket="acme-1", billable=False)
    page.enter("14:00", "14:30", "shop")
    page.enter("15:30", "17:00", "shop")
    assert spans()[3:] == ["13:00-14:00 api", "14:00-14:30 shop", "14:30-15:30 api", "15:30-17:00 shop"]
    (free,) = [row for row in rows("--by", "ticket") if not row["billable"]]
    assert (free["seconds"], free["description"], free["ticket"]) == (7200, "Workshop", "ACME-1")


@pytest.mark.parametrize(
    ("changes", "left"),
    [
        (None, []),
        ({"end": "09:30"}, ["09:00-09:30 shop"]),
        ({"start": "7:00", "end": "8:00"}, ["07:00-08:00 shop"]),
    ],
)
def test_time_that_was_given_to_another_project_does_not_go_back_to_the_first(changes, left):
    small_week()
    page = Page()
    page.amend("09:00", project=page.project("shop"))
    page.amend("09:00", **changes) if changes else page.send(Remove(page.block("09:00").row))
    assert spans() == [*left, *TUESDAY[1:]]


def test_an_entry_that_is_swallowed_leaves_its_own_columns_to_no_other():
    small_week()
    write(manual_file(), ["date,start,end,project,order", f"{D},13:00,14:00,/r/api,PO-7"])
    Page().amend("11:30", end="15:00")
    assert spans()[-1] == "11:30-15:00 shop" and "PO-7" not in manual_file().read_text()


def test_both_halves_of_a_split_entry_keep_its_own_columns_and_its_zone():
    header = "date,start,end,project,note,order,times in"
    write(manual_file(), [header, f"{D},15:00,18:00,/r/api,Workshop,PO-7,Europe/Berlin"])
    Page().enter("14:00", "14:30", words="Call")
    assert manual_file().read_text().splitlines() == [
        header,
        f"{D},15:00,16:00,/r/api,Workshop,PO-7,Europe/Berlin",
        f"{D},14:00,14:30,/r/api,Call,,UTC",
        f"{D},16:30,18:00,/r/api,Workshop,PO-7,Europe/Berlin",
    ]


def test_what_is_masked_in_a_note_outlasts_a_change_of_its_words():
    path = manual(
        f"{D},09:00,10:00,Call,,Falcon and Heron", settings="[redact]\npatterns = ['Falcon', 'Heron']"
    )
    page = Page()
    page.amend("09:00", words=f"On {page.block('09:00').words} today")
    assert "On Falcon and Heron today" in path.read_text()
    with pytest.raises(UsageError, match="keep each"):
        page.amend("09:00", words="On [masked]")


def test_a_typed_project_is_offered_in_other_weeks():
    manual("2026-08-03,09:00,10:00,Planning,Acme,")
    assert [(project.label, project.client) for project in Page().week.projects] == [("Planning", "Acme")]


RETIMED = {
    "a start before midnight": ("", f"{D},00:05,01:00", {"start": "23:30"}, ("-1 23:30", "01:00")),
    "a start before the day's": (
        'time.day_start = "04:00"',
        f"{D},09:00,10:00",
        {"start": "3:00"},
        ("03:00", "10:00"),
    ),
    "a start after midnight": ("", f"{D},22:00,02:00", {"start": "00:30"}, ("1 00:30", "1 02:00")),
    "both after midnight": (
        "",
        f"{D},22:00,02:00",
        {"start": "00:30", "end": "01:30"},
        ("1 00:30", "1 01:30"),
    ),
    "both far off on its day": (
        "",
        f"{D},08:00,09:00",
        {"start": "22:00", "end": "23:00"},
        ("22:00", "23:00"),
    ),
}


@pytest.mark.parametrize(("settings", "row", "typed", "expected"), RETIMED.values(), ids=list(RETIMED))
def test_a_typed_time_leaves_the_other_one_as_it_is(settings, row, typed, expected):
    manual(f"{row},Call,,", settings=settings)
    page = Page()
    page.send(Amend(row=page.blocks[0].row, **typed))
    assert (page.blocks[0].start, page.blocks[-1].end) == tuple(map(at, expected))


def test_a_typed_start_after_the_end_is_refused():
    manual(f"{D},09:00,10:00,Call,,")
    with pytest.raises(UsageError, match="over 12 hours"):
        Page().amend("09:00", start="11:00")


def test_a_proposal_is_claimed_with_changes():
    small_week()
    page = Page()
    page.amend("10:40", end="11:00", project=page.project("shop"), words="Reading")
    assert spans() == [*TUESDAY[:2], "10:40-11:00 shop", TUESDAY[2]]


def test_parallel_work_keeps_its_share_and_says_so():
    for project in ("api", "shop"):
        rollout(turn("09:00", "09:15"), cwd=f"/r/{project}")
    configure(SETTINGS)
    page = Page()
    assert page.block("09:00").reasons[1] == (
        "09:00–09:20 is shared with shop, as no minute counts twice. This project gets 10m of it."
    )
    page.send(Remove(page.block("09:00").row))
    assert spans() == ["09:10-09:20 shop"]


def test_an_excluded_project_is_named_nowhere():
    rollout(turn("09:00", "09:15"), cwd="/r/api")
    rollout(turn("09:00", "09:15"), cwd="/r/nightjar", title="Nightjar launch")
    manual(
        f"{D},12:00,13:00,/r/nightjar,,Nightjar call",
        settings='[[projects]]\nmatch = ["/r/nightjar"]\nexclude = true',
    )
    page = Page()
    assert "shared with other work" in page.block("09:00").reasons[1]
    assert b"ightjar" not in msgspec.json.encode([page.week, page.desk.month(*SEPTEMBER)])
    with pytest.raises(UsageError, match="overlaps the entry of 2026-09-29 12:00–13:00"):
        page.enter("12:30", "13:30")


def test_a_meeting_in_doubt_over_work_is_dismissed_without_that_work_and_is_in_no_bundle():
    small_week(SETTINGS + RULES)
    invited = ("ORGANIZER:mailto:bob@acme.example", reply("dev@example.com", "NEEDS-ACTION"))
    calendar(
        meeting("11:45", "12:15", *invited), meeting("17:00", "17:20", title="Dentist"), written="2 10:00"
    )
    page = Page()
    assert [len(bundle.rows) for bundle in page.week.bundles] == [1, 2]
    proposal = page.block("11:45")
    assert proposal.covers_work and "meeting does not count" in proposal.reasons[0]
    assert not any(proposal.row in bundle.rows for bundle in page.week.bundles)
    page.send(Dismiss(proposal.row))
    assert spans() == TUESDAY


def test_a_schedulers_beat_is_explained():
    rollout([line for time in every(10, "08:00", 13) for line in turn(time)], cwd="/r/api")
    assert "fixed beat" in next(block for block in Page().blocks if block.kind == "proposal").reasons[0]


TYPED = {
    "past midnight": ("", D, "23:00", "1:00", ("23:00", "1 01:00")),
    "the small hours of a day that starts late": (
        'time.day_start = "04:00"',
        D,
        "01:00",
        "02:00",
        ("1 01:00", "1 02:00"),
    ),
    "the second half past two": (
        'timezone = "Europe/Berlin"',
        "2026-10-25",
        "02:30+01:00",
        "03:00",
        ("2026-10-25T01:30Z", "2026-10-25T02:00Z"),
    ),
}


@pytest.mark.parametrize(("settings", "day", "start", "end", "expected"), TYPED.values(), ids=list(TYPED))
def test_typed_times(settings, day, start, end, expected):
    configure(settings)
    page = Page(date.fromisoformat(day), now="2026-11-01T00:00Z")
    page.send(Enter(day=page.day, start=start, end=end, project=NewProject("Call")))
    assert (page.blocks[0].start, page.blocks[-1].end) == tuple(map(at, expected))


def test_an_entry_over_midnight_and_into_the_week_is_changed_whole():
    manual("2026-09-27,23:00,01:00,Call,,Night")
    page = Page()
    assert [(block.starts, block.ends, block.length, block.is_whole) for block in page.blocks] == [
        ("23:00", "01:00", "1h 00m", False)
    ]
    page.amend("23:00", end="02:00", words="Long night")
    assert spans("2026-09-27") + spans("2026-09-28") == ["23:00-00:00 Call", "00:00-02:00 Call"]


@pytest.mark.parametrize(
    ("zone", "day", "quarters"),
    [
        ("Europe/Berlin", "2026-03-29", 92),
        ("Europe/Berlin", "2026-10-25", 100),
        ("Australia/Lord_Howe", "2026-04-05", 98),
        ("America/Santiago", "2026-09-06", 92),
        ("America/Havana", "2026-11-01", 100),
    ],
)
def test_the_axis_has_each_quarter_of_each_day_once_and_in_order(zone, day, quarters):
    week = Page(date.fromisoformat(day), tz=zone).week
    for each in week.days:
        assert list(filter(None, each.quarters)) == list(range(each.start, each.end, 900))
    assert sorted(len(list(filter(None, each.quarters))) for each in week.days) == sorted(
        [96] * 6 + [quarters]
    )


class TestClosedDays:
    @pytest.fixture(autouse=True)
    def closed(self):
        small_week()
        cli("add", "10:20-10:30", "-", "--date", D)
        cli("bills", "close", "--period", "2026-09", "--client", "Acme")

    def test_no_way_leads_into_them(self):
        page, before = Page(), manual_file().read_bytes()
        for attempt in (
            lambda: page.amend("09:00", words="Other"),
            lambda: page.amend("09:00", project=page.project("shop")),
            lambda: page.amend("11:30", project=page.project("api")),
            lambda: page.amend("11:30", project=NewProject("Calls", "acme")),
            lambda: page.amend("11:30", start="09:30"),
            lambda: page.enter("09:30", "09:45", "shop"),
            lambda: page.send(Claim([page.block("10:00").row])),
            lambda: page.send(Remove(page.block("10:20", "removed").row)),
        ):
            with pytest.raises(UsageError, match="closed with the bill Acme-2026-09"):
                attempt()
        assert manual_file().read_bytes() == before

    def test_they_stay_locked_after_the_client_is_renamed(self):
        configure(SETTINGS.replace("Acme", "Globex"))
        assert [bool(block.lock) for block in Page().blocks if block.kind == "inferred"] == [
            False,
            True,
            True,
            False,
            True,
        ]

        assert Page().block("10:00", "proposal").lock

    def test_their_totals_are_the_bills(self):
        configure(SETTINGS.replace("120", "200"))
        week = Page().week
        assert week.clients[0].total.amounts == ["180.00 EUR"]
        assert "is on the bill Acme-2026-09" in week.warnings[0]

    def test_a_closing_ends_the_undoing_of_what_came_before(self):
        page = Page()
        page.amend("11:30", end="12:30")
        cli("bills", "close", "--period", "2026-09", "--client", "Shop")
        week = page.desk.week(DAY)
        with pytest.raises(UsageError, match="nothing to undo"):
            page.desk.undo(week.revision)


@pytest.mark.parametrize("end", [None, "09:15"])
def test_a_closed_clients_work_does_not_come_back_from_under_anothers_entry(end):
    small_week()
    cli("add", "09:00-09:30", "/r/shop", "--date", D)
    cli("bills", "close", "--period", "2026-09", "--client", "Acme")
    page = Page()
    page.amend("09:00", end=end) if end else page.send(Remove(page.block("09:00").row))
    assert cli_json("bills", "status")["bills"][0]["state"] == "unchanged"
    assert spans()[0] == ("09:00-09:15 shop" if end else "09:30-10:00 api")


def random_request(page, rng):
    """Return a request, with the stretches that it may change."""
    block = rng.choice(page.blocks)
    start = block.start + rng.randint(-4, 4) * 300
    end = max(start + 60, block.end + rng.randint(-4, 4) * 300)
    project = rng.choice(page.week.projects).id
    own = [(part.start, part.end) for part in page.blocks if part.row == block.row]
    both = [*own, (start, end)]
    if block.kind == "proposal":
        return rng.choice([Claim([block.row]), Dismiss(block.row)]), own
    if block.kind == "removed":
        return Remove(block.row), None  # what comes back is shared anew
    return rng.choice(
        [
            (Remove(block.row), own),
            (Amend(row=block.row, start=start, end=end), both),
            (Amend(row=block.row, words="Reworded"), []),
            (Amend(row=block.row, project=project, billable=rng.random() < 0.5), own),
            (Enter(day=DAY, start=start, end=end, project=project), [(start, end)]),
        ]
    )


def seconds_outside(page, stretches):
    """Sum each project's counted seconds that lie outside the stretches."""
    taken = {second for start, end in stretches for second in range(start, end)}
    seconds = Counter()
    for block in (block for block in page.blocks if block.kind in ("inferred", "entered")):
        seconds[block.project] += len(set(range(block.start, block.end)) - taken)
    return +seconds


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_ROUNDS", 3))))
def test_fuzz_corrections_change_only_their_own_time_agree_with_the_command_and_are_undone(
    seed, monkeypatch, home
):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Dev")
    messy("2026-09-28", 2, seed)
    # Work around midnight, which a correction on one day may change on the other.
    for project, times in (("acme-api", ("-1 23:30", "-1 23:50", "00:40")), ("night", ("-1 23:55", "00:05"))):
        rollout(
            [line for time in times for line in turn(time, later(time, 8))],
            cwd=home / project,
            title="ACME-9 Night",
        )
    rng, page = random.Random(seed), Page()
    first = page.week
    for _ in range(12):
        request, stretches = random_request(page, rng)
        before = seconds_outside(page, stretches or [])
        page.send(request)
        assert stretches is None or seconds_outside(page, stretches) == before, request
        assert (page.week.days, page.week.clients) == ((fresh := Page().week).days, fresh.clients)
    assert page.week.total.seconds == sum(
        row["seconds"] for row in cli_json("timesheet", "--period", "2026-W40")["rows"]
    )
    while page.week.can_undo:
        page.week = page.desk.undo(page.week.revision)
    assert (page.week.days, page.week.revision) == (first.days, first.revision)
