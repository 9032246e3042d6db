import pytest

from support.history import D, configure, day, manual, rollout, turn, when
from support.run import ON_D, cli, cli_json, collect, minutes, report, warnings

HEADER = "date,start,end,project,note"
ROW = "2026-09-29,09:00,10:30,Café,Call"
PLAIN = f"{HEADER}\n{ROW}\n"
FILES = {
    "BOM and CRLF": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": PLAIN.replace("\n", "\r").encode(),
    "UTF-16 with tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a BOM": PLAIN.encode("utf-16-be"),
    "Windows-1252 with semicolons": PLAIN.replace(",", ";").encode("cp1252"),
    "a sep line": ("sep=;\n" + PLAIN.replace(",", ";")).encode(),
    "a title and empty rows": f"Hours, September\n,,,,\n{HEADER}\n\n,,,,\n{ROW}".encode(),
    "other columns": f'Note, PROJECT,Paid,End Time,Start,Date,\nCall, "Café",no,10:30,09:00,{D},\n'.encode(),
    "an end date": f"start date,start,end date,end,project,note\n{D},09:00,{D},10:30,Café,Call".encode(),
    "a comment": f"{PLAIN}# Checked\n".encode(),
    "a repeated header": f"{HEADER}\n{HEADER}\n{ROW}\n".encode(),
}
DATES = [
    "2026/9/29",
    "29/09/2026",
    "9/29/2026",
    "29.9.26",
    "29-Sep-26",
    "Sep 29, 2026",
    "Tuesday, 29th September 2026",
]
DATES += ["20260929", "2026-09-29 00:00:00", "2026-09-29T00:00:00", "46294", "2026年9月29日"]
FILES |= {text: PLAIN.replace(D, f'"{text}"').encode() for text in DATES}
FILES |= {
    text: PLAIN.replace("09:00", text).encode()
    for text in ("9:00", "09:00:00", "9:00 AM", "9am", "9:00\u202fa.m.", "9h00")
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("note", ["€5", "30° €5 naïve", "São João £", "– ½ Müller", "encoding=cp1252 Café"])
def test_a_short_note_does_not_mislead_about_the_encoding(note, encoding):
    manual().write_bytes(f"{HEADER}\n{D},09:00,10:00,Call,{note}\n".encode(encoding))
    assert collect().events[0].title == note


@pytest.mark.parametrize("data", FILES.values(), ids=list(FILES))
def test_files_as_people_save_them(data):
    manual().write_bytes(data)
    (event,) = collect().events
    assert (event.kind, event.start, event.end, event.project, event.title) == (
        "manual",
        when("09:00"),
        when("10:30"),
        "Café",
        "Call",
    )
    assert warnings() == []


FAULTS = {
    "an ambiguous date": ("03/04/2026,11:00,12:00,x", "ambiguous"),
    "no such date": ("2026-02-30,11:00,12:00,x", "not a date"),
    "a year that may be first": ("26/09/39,11:00,12:00,x", "not a date"),
    "no such time": (f"{D},11:60,12:00,x", "not a time"),
    "a time that may be decimal": (f"{D},11.50,12:00,x", "not a time"),
    "a year that may be first or last": ("26-09-24,11:00,12:00,x", "ambiguous"),
    "PM on one time only": (f"{D},1:00,2:30 PM,x", "Add it to both"),
    "a span in one cell": (f"{D},11:00-12:00,13:00,x", "not a time"),
    "a quote that a later row closes": (f'{D},11:00,12:00,x,,"Call\n{D},13:00,14:00,y,,27"', "another row"),
    "no project": (f"{D},11:00,12:00,", "no project"),
    "no length": (f"{D},11:00,11:00,x", "ends when it starts"),
    "an overlap": (f"{D},09:30,12:00,x", "overlaps line 2"),
    "an open quote": (f'{D},11:00,12:00,x,,"Call\n{D},13:00,14:00,y', "quotes"),
}


@pytest.mark.parametrize(("row", "cause"), FAULTS.values(), ids=list(FAULTS))
def test_a_fault_stops_the_timesheet_and_is_a_warning_in_the_report(row, cause):
    manual(f"{D},09:00,10:00,app", row)
    stopped, warned = cli("timesheet", *ON_D, code=2), cli("report", *ON_D)
    assert stopped.stdout == "" and "line 3" in stopped.stderr and cause in stopped.stderr
    assert "warning: manual_" in warned.stderr and "may be incomplete" in warned.stdout


@pytest.mark.parametrize("text", [f"{ROW}\n{PLAIN}", PLAIN.replace("note", "cleint"), ROW])
def test_a_doubtful_header_stops_the_timesheet(text):
    manual().write_text(text)
    assert "line 1" in cli("timesheet", code=2).stderr


def test_a_filtered_report_quotes_no_cell():
    manual(f"{D},Merger call,10:00,x")
    done = cli("report", *ON_D, "-f", "markdown", "--project", "app")
    assert "line 2" in done.stdout and "Merger" not in done.stdout + done.stderr


def test_date_order_settles_a_doubt(home):
    manual("03/04/2026,11:00,12:00,x")
    configure('[sources.manual]\npath = "../../hours.csv"\ndate_order = "day-first"')
    assert minutes("2026-04-03") == {"x": 60}


def test_an_entry_replaces_inferred_time_and_a_dash_only_removes_it():
    rollout([*turn("09:00", "09:15"), *turn("09:20", "09:35")])
    manual(f"{D},09:10,09:20,Call", f"{D},09:30,10:00,-")
    assert minutes() == {"app": 20, "Call": 10}


def test_an_end_before_its_start_runs_past_midnight_in_the_days_project():
    rollout(turn("-1 09:00"))
    manual(f"{day(-1)},11:00 PM,12:30 AM,APP")
    assert (minutes(day(-1)), minutes(D)) == ({"app": 65}, {"app": 30})
    assert report()["days"][0]["projects"][0]["path"] == "/r/app"


def test_where_a_client_comes_from():
    rollout(turn("08:00"))
    rules = '[[projects]]\nmatch = ["/r/*"]\nclient = "Acme"\n[[projects]]\nname = "Advice"\nclient = "Beta"'
    rows = [
        "09:00,10:00,app",
        "10:00,11:00,/r/web",
        "11:00,12:00,advice",
        "12:00,13:00,Talk,Gamma",
        "13:00,14:00,Mail",
    ]
    manual(*(f"{D},{row}" for row in rows), settings=rules)
    clients = {row["project"]: row["client"] for row in cli_json("timesheet", *ON_D)["rows"]}
    assert clients == {"app": "Acme", "web": "Acme", "Advice": "Beta", "Talk": "Gamma", "Mail": None}
    assert minutes(clients=["gamma"]) == {"Talk": 60}


def test_a_client_that_the_joined_project_lacks_is_a_warning():
    rollout(turn("08:00"))
    manual(f"{D},09:00,10:00,app,Acme")
    assert (minutes(), warnings()) == ({"app": 65}, ["manual_project_unclear"])


def test_entries_stay_put_when_viewed_from_another_zone():
    manual(f"{D},09:00,10:00,x", settings='timezone = "Europe/Berlin"')
    assert collect(tz="Asia/Tokyo").events[0].start == when("07:00")


@pytest.mark.parametrize(
    ("client", "codes"), [("ACME", []), ("Beta", []), ("Acme.", ["settings_client_unclear"])]
)
def test_a_misspelt_client_is_a_warning(client, codes):
    manual(f"{D},09:00,10:00,Call,{client}", settings="[clients.Acme]")
    assert warnings() == codes
