import json
import shutil
import zipfile

import pytest

from support.calendars import RULES, calendar, calendar_text, meeting, reply, stamp, times, vevent
from support.history import D, configure, day, manual, rollout, turn
from support.machines import Fleet, billed, forget, save
from support.run import ON_D, ROOT, cli, cli_json, collect, minutes, warnings
from worklog.sources.calendar.zones import zone_for_display_name

LEDGER = "\n[ledger]\nenabled = true"
WEEKLY = (
    "DTSTART;TZID=Europe/Berlin:20260901T120000",
    "DTEND;TZID=Europe/Berlin:20260901T123000",
    "RRULE:FREQ=WEEKLY",
)
INSTANCE = "RECURRENCE-ID;TZID=Europe/Berlin:20260929T120000"


@pytest.fixture(autouse=True)
def rules(home):
    configure(RULES)


def in_zone(zone, start="120000", end="123000", date="20260929"):
    return f"DTSTART;TZID={zone}:{date}T{start}", f"DTEND;TZID={zone}:{date}T{end}"


def custom_zone(offset, *more):
    rule = (
        "BEGIN:STANDARD",
        "DTSTART:16010101T000000",
        f"TZOFFSETFROM:{offset}",
        f"TZOFFSETTO:{offset}",
        *more,
        "END:STANDARD",
    )
    return ["BEGIN:VTIMEZONE", "TZID:Customized Time Zone", *rule, "END:VTIMEZONE"]


def untitled(*lines):
    return [line for line in vevent(*lines) if not line.startswith("SUMMARY")]


def moved(original):
    return meeting("15:00", "16:00", original, uid="series")


EASTERN = "(UTC-05:00) Eastern Time (US & Canada)"
TEN = ["10:00-10:30"]
CASES = {
    "a single one": ([meeting()], TEN),
    "a duration": ([vevent(f"DTSTART:{stamp('10:00')}", "DURATION:PT30M")], TEN),
    "a series": ([vevent(*WEEKLY)], TEN),
    "a series keeps its wall time over a change of clocks": (
        [vevent(*in_zone("Europe/Berlin", date="20260106"), "RRULE:FREQ=WEEKLY")],
        TEN,
    ),
    "an instance left out": ([vevent(*WEEKLY, "EXDATE;TZID=Europe/Berlin:20260929T120000")], []),
    "an instance moved": (
        [vevent(*WEEKLY), meeting("15:00", "16:00", INSTANCE, uid="series")],
        ["15:00-16:00"],
    ),
    "an instance moved far away": (
        [vevent(*WEEKLY), meeting("20 15:00", "20 16:00", INSTANCE, uid="series")],
        [],
    ),
    "an instance moved here from far away": (
        [vevent(*WEEKLY), meeting("15:00", "16:00", "RECURRENCE-ID:20260901T100000Z", uid="series")],
        [*TEN, "15:00-16:00"],
    ),
    "an instance cancelled": (
        [vevent(*WEEKLY), meeting("10:00", "10:30", INSTANCE, "STATUS:CANCELLED", uid="series")],
        [],
    ),
    "an instance declined": (
        [
            vevent(*WEEKLY),
            meeting("10:00", "10:30", INSTANCE, reply("dev@EXAMPLE.com", "DECLINED"), uid="series"),
        ],
        [],
    ),
    "a series that has ended": ([vevent(*WEEKLY[:2], "RRULE:FREQ=WEEKLY;UNTIL=20260929T095959Z")], []),
    "a series until that very date": ([vevent(*WEEKLY[:2], "RRULE:FREQ=WEEKLY;UNTIL=20260929")], TEN),
    "a Windows zone": ([vevent(*in_zone("W. Europe Standard Time"))], TEN),
    "a zone of the file's own": ([custom_zone("+0200"), vevent(*in_zone("Customized Time Zone"))], TEN),
    "no zone": ([vevent("DTSTART:20260929T100000", "DTEND:20260929T103000")], TEN),
    "another's refusal": ([meeting("10:00", "10:30", reply("pm@acme.example", "DECLINED"))], TEN),
    "an alarm's lines are not its own": (
        [meeting("10:00", "10:30", "BEGIN:VALARM", "UID:x", "SUMMARY:Alarm", "DURATION:PT5M", "END:VALARM")],
        TEN,
    ),
    "cancelled in its title": (
        [meeting("10:00", "10:30", "ORGANIZER:mailto:pm@acme.example", title="Canceled: Sync")],
        [],
    ),
    "free": ([meeting("10:00", "10:30", "TRANSP:TRANSPARENT")], []),
    "free in Outlook": ([meeting("10:00", "10:30", "TRANSP:OPAQUE", "X-MICROSOFT-CDO-BUSYSTATUS:FREE")], []),
    "all day": ([vevent("DTSTART;VALUE=DATE:20260929", "DTEND;VALUE=DATE:20260930", "TRANSP:OPAQUE")], []),
    "all day, with times": ([meeting("00:00", "1 00:00")], []),
    "a moved instance that repeats no title": (
        [vevent(*WEEKLY), untitled(INSTANCE, *in_zone("Europe/Berlin", "170000", "180000"))],
        ["15:00-16:00"],
    ),
    "nor its guests or its end": (
        [
            vevent(*WEEKLY, reply("pm@acme.example", "ACCEPTED"), title="Sync"),
            vevent(INSTANCE, f"DTSTART:{stamp('15:00')}", title="Late sync"),
        ],
        ["15:00-15:30"],
    ),
    "a changed instance that repeats no time": ([vevent(*WEEKLY), vevent(INSTANCE, title="Acme demo")], TEN),
    "an instance of a declined series stays declined": (
        [vevent(*WEEKLY, reply("dev@example.com", "DECLINED")), moved(INSTANCE)],
        [],
    ),
    "an instance named by its midnight": (
        [vevent(*WEEKLY), moved("RECURRENCE-ID;TZID=W. Europe Standard Time:20260929T000000")],
        ["15:00-16:00"],
    ),
    "by its midnight in UTC": ([vevent(*WEEKLY), moved("RECURRENCE-ID:20260928T220000Z")], ["15:00-16:00"]),
    "by its date": ([vevent(*WEEKLY), moved("RECURRENCE-ID;VALUE=DATE:20260929")], ["15:00-16:00"]),
    "left out by its midnight": ([vevent(*WEEKLY, "EXDATE;TZID=Europe/Berlin:20260929T000000")], []),
    "midnight in UTC can be an instance's true start": (
        [
            vevent(*in_zone("America/Los_Angeles", "170000", "173000", "20260927"), "RRULE:FREQ=DAILY"),
            moved("RECURRENCE-ID:20260929T000000Z"),
        ],
        ["15:00-16:00"],
    ),
    "a series whose end has no zone": (
        [
            vevent(
                *in_zone("America/New_York", "060000", "063000", "20260901"),
                "RRULE:FREQ=WEEKLY;UNTIL=20260929T060000",
            )
        ],
        TEN,
    ),
    "east of Greenwich it gains no meeting": (
        [vevent(*WEEKLY[:2], "RRULE:FREQ=WEEKLY;UNTIL=20260929T110000")],
        [],
    ),
    "a series that never ends": ([vevent(*WEEKLY[:2], "RRULE:FREQ=WEEKLY;UNTIL=99991231")], TEN),
    "an end with no zone": ([vevent(in_zone("Europe/Berlin")[0], "DTEND:20260929T123000")], TEN),
    "a display name": ([vevent(*in_zone(f'"{EASTERN}"', "060000", "063000"))], TEN),
    "a display name without its quotes": ([vevent(*in_zone(EASTERN, "060000", "063000"))], TEN),
    "spaces in a rule": ([vevent(*WEEKLY[:2], "RRULE:FREQ=DAILY; BYDAY=MO, TU, WE;")], TEN),
    "a rule that never yields": ([vevent(*WEEKLY[:2], "RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30")], []),
    "its start still counts": ([meeting("10:00", "10:30", "RRULE:FREQ=WEEKLY;BYDAY=MO;BYSETPOS=2")], TEN),
    "a rule whose interval misses its day": (
        [vevent(*WEEKLY[:2], "RRULE:FREQ=DAILY;INTERVAL=7;BYDAY=MO")],
        [],
    ),
    "a rule that seldom yields": (
        [vevent(*in_zone("Europe/Berlin", date="20200929"), "RRULE:FREQ=YEARLY;BYYEARDAY=-94;BYDAY=TU")],
        TEN,
    ),
    "a birthday from 1604": ([vevent("DTSTART;VALUE=DATE:16040929", "RRULE:FREQ=YEARLY")], []),
    "two revisions in one file": (
        [meeting("-9 10:00", "-9 10:30", "SEQUENCE:1", uid="u"), meeting(uid="u"), meeting("15:00", "16:00")],
        ["15:00-16:00"],
    ),
    "no rule": ([meeting(title="Dentist")], []),
    "a guest's address": (
        [meeting("10:00", "10:30", reply("PM@Acme.example", "ACCEPTED"), title="Sync")],
        TEN,
    ),
    "a description is no title": ([meeting("10:00", "10:30", "DESCRIPTION:Acme sync", title="Dentist")], []),
}


@pytest.mark.parametrize(("events", "expected"), CASES.values(), ids=list(CASES))
def test_what_counts(events, expected):
    calendar(*events)
    assert (times(), warnings()) == (expected, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\n"])
def test_the_file_as_it_is_saved(encoding, ending):
    text = calendar_text(meeting(title="Acme café\\, l\r\n ong"))
    calendar().write_bytes(text.replace("\r\n", ending).encode(encoding))
    assert [event.title for event in collect().events] == ["Acme café, long"]


def test_a_line_folded_inside_a_character():
    calendar().write_bytes(calendar_text(meeting(title="Acme café")).encode().replace(b"\xa9", b"\r\n \xa9"))
    assert [event.title for event in collect().events] == ["Acme café"]


def test_a_cut_character_in_a_description_spoils_no_title():
    text = calendar_text(meeting("10:00", "10:30", "DESCRIPTION:f\udcc3", title="Acme Büro Süd"))
    calendar().write_bytes(text.encode(errors="surrogateescape"))
    assert [event.title for event in collect().events] == ["Acme Büro Süd"]


DISPLAY_NAMES = {
    "(UTC-06:00) Central Time (US & Canada)": "America/Chicago",
    "(UTC-06:00) Central America": "America/Guatemala",
    "(GMT+01.00) Sarajevo/Warsaw/Zagreb": "Europe/Warsaw",
    "(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna": "Europe/Berlin",
    "(GMT) Greenwich Mean Time : Dublin, Edinburgh, Lisbon, London": "Europe/London",
    "(UTC+10:00) Canberra, Melbourne, Sydney": "Australia/Sydney",
    "(UTC+09:00) 大阪、札幌、東京": "Asia/Chita",  # all zones of that offset agree
    "(UTC) Coordinated Universal Time": "UTC",
    "Pacific Time (US & Canada)": "America/Los_Angeles",
    "Europe/lisbon": "Europe/Lisbon",
    "(UTC-07:00) Somewhere": None,
    "Eastern European Time": None,
}


@pytest.mark.parametrize(("name", "zone"), DISPLAY_NAMES.items())
def test_the_zone_of_a_display_name(name, zone):
    assert zone_for_display_name(name) == zone


def test_the_event_and_its_row():
    configure(RULES + 'project = "Planning"\nticket = "acme-7"')
    calendar(meeting("10:00", "10:30", "DESCRIPTION:PIN 4711", "LOCATION:Room 4711", uid="u1"))
    (event,) = collect().events
    assert (event.kind, event.source, event.project, event.ref) == ("meeting", "calendar", "Planning", "u1")
    sheet = cli_json("timesheet", *ON_D, "--by", "ticket", "--explain")
    assert [(r["client"], r["ticket"], r["description"], r["seconds"]) for r in sheet["rows"]] == [
        ("Acme", "ACME-7", "Acme sync", 1800)
    ]
    assert "4711" not in json.dumps(sheet)


def test_brackets_are_text_and_your_own_address_matches_nothing():
    configure(RULES.replace('"Acme *", "*@acme.example"', '"[Acme]*", "*@example.com"'))
    own = reply("dev@example.com", "ACCEPTED")
    calendar(meeting(title="[acme] Sync"), meeting("11:00", "12:00", own, title="A walk"))
    assert times() == TEN


HOURS = {
    "it bridges no pause and has no padding": ("Meetings", ["09:50", "10:35"], {"Meetings": 30, "app": 10}),
    "it shares an overlap": ("Meetings", ["10:10"], {"Meetings": 27.5, "app": 2.5}),
    "its own project's work counts once": ("/r/app", ["10:10", "10:25"], {"app": 30}),
}


@pytest.mark.parametrize(("project", "prompts", "expected"), HOURS.values(), ids=list(HOURS))
def test_hours(project, prompts, expected):
    configure(f'{RULES}project = "{project}"\n[[projects]]\nmatch = "/r/app"\nclient = "Acme"')
    calendar(meeting())
    rollout([record for at in prompts for record in turn(at)])
    assert minutes() == expected


def test_an_entry_replaces_it_and_it_ends_now():
    manual(f"{D},10:00,10:10,-,,", settings=RULES)
    calendar(meeting(), meeting("11:00", "12:00"))
    assert billed(now="10:25") == [("Acme", 15)]


def test_the_others_are_only_proposed_and_never_overlap():
    manual(f"{D},15:45,16:30,-,,", settings=RULES + '[[meetings]]\nmatch = "Lunch"\nproject = "-"')
    calendar(
        meeting("12:00", "13:00", title="Lunch"),
        meeting("14:00", "15:00", title="Dentist"),
        meeting("14:30", "16:00", title="=Talk"),
    )
    assert cli("timesheet", *ON_D, "--gaps").stdout.splitlines()[1:] == [
        f"{D},14:00,15:00,Meetings,,Dentist,UTC,1h,agent ran 0m",
        f"{D},15:00,15:45,Meetings,,'=Talk,UTC,45m,agent ran 0m",
    ]
    assert "Dentist" not in cli("timesheet", *ON_D, "--gaps", "--client", "Acme").stdout
    assert "Dentist" not in cli("report", *ON_D).stdout


@pytest.mark.parametrize("program", ["-//worklog//", "-//Google Inc//"])
def test_our_own_export_never_counts(program):
    configure(RULES.replace('"Acme *"', '"*"') + "[ledger]\nenabled = false")
    rollout(turn("09:00"))
    calendar().write_text(cli("timesheet", *ON_D, "-f", "ical").stdout.replace("-//worklog//", program))
    assert minutes() == {"app": 5}
    forget()
    assert minutes() == {}


def test_googles_zip_and_two_meanings_of_one_zones_name():
    with zipfile.ZipFile(calendar().with_name("export.zip"), "w") as archive:
        for name, offset in (("a.ics", "+0200"), ("b.ics", "-0100")):
            event = vevent(*in_zone("Customized Time Zone"), uid=name)
            archive.writestr(name, calendar_text(custom_zone(offset), event))
        archive.writestr("__MACOSX/._a.ics", b"\0\5")
    assert (times(), warnings()) == ([*TEN, "13:00-13:30"], [])


def test_the_latest_revision_wins_whichever_file_is_newer():
    calendar(meeting("15:00", "16:00", "SEQUENCE:1", uid="u"), name="b.ics")
    calendar(meeting(uid="u"), name="a.ics")
    assert times() == ["15:00-16:00"]


def changed(day):
    return f"LAST-MODIFIED:2026{day}T080000Z"


def instance(*more, at="20260908T14"):
    return vevent(f"DTSTART:{at}0000Z", f"DTEND:{at}3000Z", "RECURRENCE-ID:20260908T100000Z", *more)


SERIES = vevent(*WEEKLY, changed("0801"))
FROM_THE_15TH = [line.replace("0901", "0915") for line in WEEKLY]
REVISIONS = {
    "one instance is moved": (
        [SERIES],
        [instance("SEQUENCE:1", changed("0802"))],
        "01T10 08T14 15T10 22T10 29T10",
    ),
    "to another month": ([SERIES], [instance(changed("0802"), at="20261208T14")], "01T10 15T10 22T10 29T10"),
    "one is cancelled": (
        [SERIES],
        [instance("STATUS:CANCELLED", changed("0802"))],
        "01T10 15T10 22T10 29T10",
    ),
    "an old invitation": ([instance(changed("0701"))], [SERIES], "01T10 08T10 15T10 22T10 29T10"),
    "an instance's count is not the series'": (
        [SERIES, instance("SEQUENCE:1", changed("0801"))],
        [vevent(*WEEKLY[:2], "RRULE:FREQ=WEEKLY;COUNT=1", changed("0802"))],
        "01T10",
    ),
    "it is postponed": ([SERIES], [vevent(*FROM_THE_15TH, changed("0820"))], "15T10 22T10 29T10"),
    "a feed cuts it off": (
        [SERIES],
        [vevent(*FROM_THE_15TH, changed("1001"))],
        "01T10 08T10 15T10 22T10 29T10",
    ),
}


@pytest.mark.parametrize(("old", "new", "expected"), REVISIONS.values(), ids=list(REVISIONS))
@pytest.mark.parametrize("old_is_in", ["a file", "the ledger"])
def test_revisions_of_a_series(old, new, expected, old_is_in):
    path = calendar(*old, name="old.ics")
    if old_is_in == "the ledger":
        configure(RULES + LEDGER)
        save()
        path.unlink()
    calendar(*new, name="new.ics")
    assert " ".join(f"{event.start:%dT%H}" for event in collect("2026-09").events) == expected


def test_an_instance_in_a_file_of_its_own_takes_what_it_lacks_from_its_series():
    calendar(SERIES)
    lines = "RECURRENCE-ID;VALUE=DATE:20260929", f"DTSTART:{stamp('15:00')}", changed("0802")
    calendar(untitled(*lines), name="invitation.ics")
    assert times() == ["15:00-15:30"]


TROUBLE = {
    "calendar_event_skipped": [
        vevent(*WEEKLY[:2], "RRULE:FREQ=FORTNIGHTLY"),
        vevent(*WEEKLY[:2], "RRULE:FREQ=SECONDLY", uid="s"),
        vevent(*WEEKLY[:2], "RRULE:FREQ=DAILY;INTERVAL=0", uid="still"),
        vevent(*WEEKLY[:2], "RRULE:FREQ=SECONDLY", "RRULE:FREQ=WEEKLY", uid="two rules"),
        vevent("DTSTART:00010101T100000Z", "DURATION:PT1H", "RRULE:FREQ=DAILY", uid="ancient"),
        vevent(*WEEKLY, uid="far"),
        meeting("15:00", "16:00", "RECURRENCE-ID;RANGE=THISANDFUTURE:90260929T100000Z", uid="far"),
    ],
    "calendar_zone_unknown": [
        vevent(*in_zone("Nowhere"), title="Dentist"),
        custom_zone("+0200", "RRULE:FREQ=SECONDLY"),
        vevent(*in_zone("Customized Time Zone"), title="Dentist", uid="restless"),
    ],
    "calendar_file_skipped": [["BEGIN:VEVENT", "UID:cut"]],
}


@pytest.mark.parametrize(("code", "events"), TROUBLE.items())
def test_trouble_is_told_and_the_rest_counts(code, events):
    calendar(meeting(), *events)
    assert (times(), set(warnings())) == (TEN, {code})


def test_what_is_missing_is_told():
    assert warnings() == ["calendar_file_missing"]
    configure(RULES.replace("emails", "# emails"))
    calendar(meeting("10:00", "10:30", reply("dev@example.com", "DECLINED")))
    assert (times(), warnings()) == (TEN, ["calendar_emails_missing"])
    calendar(
        meeting("10:00", "10:30", reply("dev@example.com", "DECLINED")), head=["X-WR-CALNAME:dev@example.com"]
    )
    assert (times(), warnings()) == ([], [])


AROUND = [meeting("-9 10:00", "-9 11:00"), meeting("9 10:00", "9 11:00")]
LATER_EXPORTS = {
    "none": (None, TEN),
    "of later weeks only": (AROUND[1:], TEN),
    "the same": ([meeting(uid="u")], TEN),
    "it was deleted": (AROUND, []),
    "it was cancelled": ([meeting("10:00", "10:30", "STATUS:CANCELLED", uid="u")], []),
    "it was moved to another week": ([meeting("9 10:00", "9 10:30", uid="u")], []),
    "it was shortened": ([meeting("10:00", "10:15", uid="u")], ["10:00-10:15"]),
}


@pytest.mark.parametrize(("events", "expected"), LATER_EXPORTS.values(), ids=list(LATER_EXPORTS))
def test_the_ledger_keeps_what_took_place(home, events, expected):
    configure(RULES + LEDGER)
    path = calendar(meeting(uid="u"))
    save()
    path.unlink() if events is None else calendar(*events)
    assert times() == expected
    save()
    shutil.rmtree(home / "calendars")
    assert times() == expected


def test_the_ledger_holds_no_other_meeting_or_guest_and_serves_other_machines(tmp_path):
    fleet = Fleet(tmp_path, RULES + "[redact]\npatterns = ['acme.example']")
    fleet.laptop.use()
    guests = reply("pm@acme.example", "ACCEPTED"), reply("friend@home.example", "ACCEPTED")
    calendar(meeting("23:30", "1 00:30", *guests, "DESCRIPTION:PIN", title="Sync"), meeting(title="Dentist"))
    save()
    stored = "".join(path.read_text() for path in fleet.ledger.rglob("*.jsonl"))
    assert [word for word in ("Dentist", "friend", "PIN", "acme.example") if word in stored] == []
    fleet.desk.use()
    assert billed() == billed(period=day(1)) == [("Acme", 30)]


def test_a_meeting_that_release_1_1_saved_counts_until_a_newer_export_doubts_it(home):
    shutil.copytree(ROOT / "testdata/formats/ledger-2-meetings", home / "ledger")
    configure(f"{RULES}{LEDGER}\ndir = '{home}/ledger'")
    rows = cli_json("timesheet", *ON_D)["rows"]
    assert [(row["description"], row["billed_seconds"]) for row in rows] == [
        ("Acme sync", 1800),
        ("Lunch", 0),
    ]
    calendar(meeting("10:00", "10:30", "STATUS:TENTATIVE", changed("0920"), uid="sync@example.com"))
    assert times() == []
