import os
import subprocess
from pathlib import Path

import pytest

from support.history import D, configure, day, manual, rollout, turn, write
from support.run import COMMAND, ON_D, cli, cli_json, collect, minutes, unprivileged, warnings

ACME = "[clients.Acme]\nrate = 60"


def add(*arguments, now="16:00:30", **options):
    return cli("add", *arguments, now=now, **options)


def test_the_first_entry_needs_no_settings(home):
    rollout(turn("09:00"))
    assert add("14:00-15:00", "Planning", "Call, with Bob").stdout.splitlines() == [
        f'{D},14:00,15:00,Planning,,"Call, with Bob",UTC',
        "Tue 29 Sep 2026 now has 1h 05m; it had 5m.",
    ]
    assert (
        (home / ".local/share/worklog/hours.csv")
        .read_text()
        .startswith("date,start,end,project,client,note,times in\n")
    )
    assert minutes() == {"Planning": 60, "app": 5}
    manual()
    assert warnings() == ["manual_file_unread"]


SPANS = {
    "a length ends now": (["45m"], f"{D},15:15,16:00"),
    "also with today's date": (["1.5h", "--date", "today"], f"{D},14:30,16:00"),
    "the 12-hour clock": (["9am – 1:30pm"], f"{D},09:00,13:30"),
    "past midnight": (["23:00-01:00", "--date", "monday"], f"{day(-1)},23:00,01:00"),
    "another day's first free stretch": (["20m", "--date", "yesterday"], f"{day(-1)},09:06,09:26"),
    "removed time is not free": (["30m", "--date", "yesterday"], f"{day(-1)},10:00,10:30"),
    "before the morning, if need be": (["8h", "--date", "yesterday"], f"{day(-1)},01:00,09:00"),
}


@pytest.mark.parametrize(("arguments", "expected"), SPANS.values(), ids=list(SPANS))
def test_spans(arguments, expected):
    manual(f"{day(-1)},09:30,10:00,-,,", f"{day(-1)},17:00,18:00,-,,")
    rollout(turn("-1 09:00", "-1 09:00:30"))
    assert add(arguments[0], "Call", *arguments[1:]).stdout.startswith(f"{expected},Call,,,UTC\n")


def test_the_small_hours_belong_to_the_running_day():
    configure('[time]\nday_start = "04:00"')
    assert add("22:00-23:00", "A", now="1 02:00").stdout.startswith(D)
    assert add("01:00-01:30", "B", now="1 02:00").stdout.splitlines() == [
        f"{day(1)},01:00,01:30,B,,,UTC",
        "Tue 29 Sep 2026 now has 1h 30m; it had 1h 00m.",
    ]


REFUSED = {
    "an overlap": (["14:30-15:30", "B"], 1, f"overlaps the entry of {D} 14:00–15:00"),
    "no span": (["soon", "B"], 2, "14:00-15:00"),
    "no unit": (["45", "B"], 2, "45m"),
    "no length": (["0m", "B"], 2, "45m"),
    "a slip of the clock": (["9:00-5:00", "B"], 2, "17:00"),
    "no room": (["20h", "B", "--date", "yesterday"], 1, "no free stretch"),
    "several days": (["1h", "B", "--date", "last-week"], 2, "one day"),
    "no project": (["1h", " "], 2, "project is empty"),
    "a misspelt client": (["1h", "B", "--client", "Acmee"], 2, "Did you mean 'Acme'?"),
}


@pytest.mark.parametrize(("arguments", "code", "message"), REFUSED.values(), ids=list(REFUSED))
def test_a_refusal_changes_nothing(arguments, code, message):
    path = manual(f"{D},14:00,15:00,A,,", f"{day(-1)},12:00,13:00,A,,", settings=ACME)
    before = path.read_bytes()
    assert message in add(*arguments, code=code).stderr
    assert path.read_bytes() == before


FILES = {
    "no line end after the last row": (
        f"date,start,end,project\n{D},08:00,09:00,A",
        f"date,start,end,project,note,billable,times in\n{D},08:00,09:00,A\n{D},14:00,15:00,Café,'=1; 2,no,UTC\n",
    ),
    "a spreadsheet's": (
        "Hours;;;;;\r\nProject;Paid;Date;From;To;Description\r\nA;x;29.09.2026;8:00;9:00;é\r\n;;;;;\r\n",
        "Hours;;;;;\r\nProject;Paid;Date;From;To;Description;billable;times in\r\nA;x;29.09.2026;8:00;9:00;é\r\n;;;;;\r\n"
        f'Café;;{D};14:00;15:00;"\'=1; 2";no;UTC\r\n',
    ),
    "tabs, and an old Mac's line ends": (
        f"date\tstart\tend\tproject\tbillable\tnote\r{D}\t08:00\t09:00\tA\t\t\r",
        f"date\tstart\tend\tproject\tbillable\tnote\ttimes in\r{D}\t08:00\t09:00\tA\t\t\r"
        f"{D}\t14:00\t15:00\tCafé\tno\t'=1; 2\tUTC\r",
    ),
}
ENCODINGS = [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]


@pytest.mark.parametrize(("mark", "encoding"), ENCODINGS)
@pytest.mark.parametrize(("before", "after"), FILES.values(), ids=list(FILES))
def test_the_file_keeps_its_ways(before, after, mark, encoding):
    path = manual()
    path.write_bytes((mark + before).encode(encoding))
    path.chmod(0o640)
    add("14:00-15:00", "Café", "=1;\n2", "--not-billable")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == ((mark + after).encode(encoding), 0o640)
    assert [event.title for event in collect().events][1:] == ["=1; 2"]


def test_a_code_page_is_kept_and_what_it_lacks_is_refused():
    path = manual()
    path.write_bytes(
        before := f"date,start,end,project,client,note,times in\n{D},08:00,09:00,Café,,Réunion\n".encode(
            "cp1252"
        )
    )
    assert "save the file as UTF-8" in add("1h", "日本", code=1).stderr
    add("1h", "Crème")
    assert path.read_bytes() == before + f"{D},15:00,16:00,Crème,,,UTC\n".encode("cp1252")


def test_a_new_column_takes_nothing_from_notes_with_commas():
    notes = ["Call, with Bob", "Call, room 12, then lunch, at last"]
    manual(*(f"{D},0{hour}:00,0{hour}:30,A,Acme,{note}" for hour, note in enumerate(notes)), settings=ACME)
    add("1h", "A", "--ticket", "A-1", "--not-billable")
    assert [(event.title, event.meta) for event in collect().events[:2]] == [
        (note, {"client": "Acme"}) for note in notes
    ]


def test_a_row_that_a_new_column_would_change_stops_it():
    manual(f"{D},08:00,09:00,A,Acme,Call,Bob", settings=ACME)
    assert "line 2 would be misread" in add("1h", "A", "--ticket", "A-1", code=1).stderr


def test_a_relative_path_starts_where_you_are(home):
    configure('[[projects]]\nmatch = "~/shop"\nclient = "Acme"')
    (home / "shop").mkdir()
    os.chdir(home / "shop")
    assert ",~/shop," in add("1h", ".").stdout
    assert [(row["client"], row["project"]) for row in cli_json("timesheet", *ON_D)["rows"]] == [
        ("Acme", "shop")
    ]


def test_it_tells_of_replaced_work_and_of_a_misspelt_project():
    rollout(turn("15:30"), cwd="/r/storefront")
    assert add("1h", "storfront").stderr.splitlines() == [
        "hint: no project is called 'storfront'. Did you mean 'storefront'?",
        "hint: This replaces 5m that was counted for other work.",
    ]


def test_a_read_only_file_stays():
    manual().chmod(0o444)
    assert "read-only" in cli("add", "1h", "A", code=1, **unprivileged()).stderr


def test_adds_at_once_lose_nothing_and_never_overlap():
    runs = [
        subprocess.Popen([*COMMAND, "add", "1h", f"P{n}", "--date", D], stdout=subprocess.DEVNULL)
        for n in range(4)
    ]
    assert [run.wait() for run in runs] == [0] * 4
    assert (minutes(), warnings()) == ({f"P{n}": 60 for n in range(4)}, [])


def test_a_lost_file_is_not_begun_anew_while_the_ledger_counts_its_rows(home):
    path = home / ".local/share/worklog/hours.csv"
    cli("add", "09:00-10:00", "Call", "--date", D)
    path.unlink()
    assert "hours.csv is gone" in cli("add", "11:00-11:30", "Notes", "--date", D, code=1).stderr
    assert (minutes(), path.exists()) == ({"Call": 60}, False)
    path.write_text("date,start,end,project\n")
    cli("add", "11:00-11:30", "Notes", "--date", D)
    assert minutes() == {"Notes": 30}


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_text("")], ids=["deleted", "emptied"])
def test_a_lost_file_is_rebuilt_from_the_ledger(home, lose):
    path = home / ".local/share/worklog/hours.csv"
    header = "date,start,end,project,client,note,ticket,billable,words only"
    rows = [
        '2025-01-06,23:00,01:00,Launch,Acme,"Night, on call",ACME-7,no,',
        f"{D},08:00,08:30,app,,Other words,,,yes",
        f"{D},12:00,12:30,-,,Lunch,,,",
    ]
    write(path, [header, *rows, "2024-05-06,09:00,10:00,Deleted since,,,,,"])
    cli("report", *ON_D)
    write(path, [header, *rows])
    cli("report", *ON_D)
    lose(path)
    refusal = " ".join(cli("add", "14:00-14:30", "Notes", "--date", D, code=1).stderr.split())
    assert "move ~/.local/state/worklog/recovered-hours.csv there, which has the 3 of its 3 rows" in refusal
    (home / ".local/state/worklog/recovered-hours.csv").replace(path)
    assert path.read_text().splitlines() == [f"{header},times in", *(f"{row},UTC" for row in rows)]
    cli("add", "14:00-14:30", "Notes", "--date", D)
    assert (minutes(), minutes("2025-01-07")) == ({"Notes": 30}, {"Launch": 60})


@pytest.mark.parametrize("encoding", ["windows-1251", "utf-16"])
def test_a_lost_file_is_rebuilt_in_the_encoding_that_the_settings_name(home, encoding):
    configure(f'[sources.manual]\npath = "~/hours.csv"\nencoding = "{encoding}"')
    path = home / "hours.csv"
    path.write_text(f"date,start,end,project\n{D},09:00,10:00,План\n", encoding)
    cli("report", *ON_D)
    path.unlink()
    cli("add", "14:00-14:30", "Notes", "--date", D, code=1)
    (home / ".local/state/worklog/recovered-hours.csv").replace(path)
    assert (minutes(), warnings()) == ({"План": 60}, [])
