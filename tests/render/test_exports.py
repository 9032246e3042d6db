"""Exports arrive whole at their importers."""

import csv
import io
import json
import os
import subprocess

import icalendar
import pytest
import vobject

from support.history import D, configure, manual, write
from support.machines import checkout, rule, work
from support.run import ON_D, cli, program

SETTINGS = """
[clients.Acme]
rate = 100
[timesheet]
email = "dev@example.com"
first_name = "First"
last_name = "Last"
"""


def entries(*rows, settings=""):
    """Of (project, client, note), and two hours each."""
    text = io.StringIO()
    csv.writer(text).writerows(
        (D, f"{8 + 2 * n:02}:00", f"{10 + 2 * n}:00", *row) for n, row in enumerate(rows)
    )
    manual(*text.getvalue().splitlines(), settings=SETTINGS + settings)


def export(form):
    return cli("timesheet", *ON_D, "--format", form).stdout


def columns(form, *names):
    return [tuple(row[name] for name in names) for row in csv.DictReader(io.StringIO(export(form)))]


def test_kimai_rows_say_what_they_are_worth():
    entries(("Shop", "Acme", "Work"), ("Site", "Beta", "Work"), ("Hobby", "", "Play"))
    assert columns("kimai", "Rate", "HourlyRate", "Billable") == [
        ("200.00", "100", "1"),
        ("", "", "1"),
        ("", "", "0"),
    ]


KIMAI_NAMES = {
    "one character": ("x", "x·"),
    "quotes": ('OOO "Vega"', "OOO ”Vega”"),
    "brackets and an equals sign": ("a<b>=c", "a‹b›＝c"),
    "the longest that it takes": ("修" * 150, "修" * 150),
}


@pytest.mark.parametrize(("name", "expected"), KIMAI_NAMES.values(), ids=list(KIMAI_NAMES))
def test_kimai_gets_names_that_it_takes(name, expected):
    entries((name, name, "Work"), settings=f"task = '{name}'")
    assert columns("kimai", "Customer", "Project", "Activity") == [(expected,) * 3]


@pytest.mark.parametrize("form", ["kimai", "harvest"])
def test_an_importer_that_needs_a_task_gets_no_empty_one(form):
    entries(settings='task = ""')
    assert "timesheet.task" in cli("timesheet", "--format", form, code=2).stderr


@pytest.mark.parametrize(("form", "longest"), [("kimai", 150), ("clockify", 249)])
def test_long_names_that_differ_at_the_end_stay_apart(form, longest):
    entries(("n" * 300 + "1", "Acme", "Work"), ("n" * 300 + "2", "Acme", "Work"))
    (first,), (second,) = columns(form, "Project")
    assert first != second and len(first) == len(second) == longest


MERGES = {
    "two projects at Kimai": ("kimai", [("a<b", "Acme"), ("a‹b", "Acme")], "'a<b' and 'a‹b'"),
    "two clients at Kimai": ("kimai", [("one", "x"), ("two", "x·")], "'x' and 'x·'"),
    "two accounts": ("timeclock", [("a:b", "Acme"), ("a-b", "Acme")], "'a-b' and 'a:b'"),
    "two tags": ("timewarrior", [("'a", "Acme"), ("’a", "Acme")], "''a' and '’a'"),
    "two clients' projects are apart": ("timeclock", [("a:b", "Acme"), ("a-b", "Beta")], None),
}


@pytest.mark.parametrize(("form", "projects", "named"), MERGES.values(), ids=list(MERGES))
def test_two_names_never_become_one_silently(form, projects, named):
    entries(*((*project, "Work") for project in projects))
    told = cli("timesheet", *ON_D, "--format", form).stderr
    assert f"timesheet_names_merged: {named}" in told if named else "names_merged" not in told


PHP_NOTES = {
    "at the end of a quoted cell": ("Tidy, move to D:\\out\\", "Tidy, move to D:\\out\\"),
    "at the end of a bare cell": ("Move to D:\\out\\", "Move to D:\\out\\"),
    "two at the end": ("a, b\\\\", "a, b\\\\"),
    "before a quote": ('Escape \\" and, "this"', 'Escape \\” and, "this"'),
    "elsewhere": ("Fix a\\b, c\\,d", "Fix a\\b, c\\,d"),
}


@pytest.mark.parametrize(("note", "expected"), PHP_NOTES.values(), ids=list(PHP_NOTES))
def test_kimais_reader_gets_every_row_despite_backslashes(note, expected):
    entries(("Alpha", "Me, Inc\\", note), ("Beta", "Acme", "Second"))
    # Kimai trims each cell too.
    reader = r'while ($r = fgetcsv(STDIN, 0, ",", "\"", "\\")) echo json_encode(array_map("trim", $r)), "\n";'
    read = subprocess.run(
        [program("php"), "-r", reader],
        input=export("kimai"),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert [json.loads(line)[6:10] for line in read.stdout.splitlines()[1:]] == [
        ["Me, Inc\\", "Alpha", "Development", expected],
        ["Acme", "Beta", "Development", "Second"],
    ]


TIMEWARRIOR_TEXTS = {  # the text, then as a tag and as an annotation
    "backslashes": ("Fix src\\new\\tool.py", "Fix src＼new＼tool.py", "Fix src＼new＼tool.py"),
    "before a quote and at the end": ('a \\" b\\', 'a ＼" b＼', 'a ＼" b＼'),
    "a code point": ("Drop U+200B", "Drop U＋200B", "Drop U＋200B"),
    "a leading apostrophe": ("'a'", "’a'", "'a'"),
    "a lone hash": ("#", "＃", "#"),
}


@pytest.mark.parametrize(("text", "tag", "note"), TIMEWARRIOR_TEXTS.values(), ids=list(TIMEWARRIOR_TEXTS))
def test_timewarrior_stores_the_span(home, text, tag, note):
    entries(("Alpha", text, text))
    (span,) = json.loads(export("timewarrior"))
    env = os.environ | {"TIMEWARRIORDB": str(write(home / "timew/timewarrior.cfg", []).parent)}

    def timew(command):
        return subprocess.run(
            [program("timew"), command], env=env, stdin=subprocess.DEVNULL, capture_output=True
        ).stdout

    timew(":yes")
    # Debian's version has no `import`; `undo` has the same reader and insertion.
    before = json.dumps(span, ensure_ascii=False)
    write(home / "timew/data/undo.data", ["txn:", "  type: interval", f"  before: {before}", "  after: "])
    timew("undo")
    (kept,) = json.loads(timew("export"))
    assert (set(kept["tags"]), kept["annotation"]) == ({"Alpha", tag}, note)


@pytest.mark.parametrize("text", ["App\\Notifications\\New", "src\\new", 'a\\"b\\', "a\\,b\\;c\\\\N" * 20])
def test_a_calendar_keeps_backslashes(text):
    entries(("Shop", text, text))
    written = export("ical")
    event = vobject.readOne(written).vevent
    assert (event.summary.value, event.description.value) == (f"{text}: Shop", text)


def test_a_calendar_of_an_empty_range_has_a_component_but_no_event():
    calendar = icalendar.Calendar.from_ical(export("ical"))
    assert [part.name for part in calendar.walk()] == ["VCALENDAR", "VTIMEZONE", "STANDARD"]


@pytest.mark.parametrize(("other", "expected"), [("Globex", "api"), ("Acme", "one/api")])
def test_a_projects_name_depends_on_neither_the_range_nor_the_filter(other, expected):
    """Only a namesake of the same client needs to be told apart."""
    configure(rule("~/one/api", "Acme") + rule("~/two/api", other) + SETTINGS)
    checkout("one/api")
    work("one/api", "09:00")
    checkout("two/api", "https://example.com/other.git")
    work("two/api", "1 09:00")
    for flags in (["2026-09"], ["2026-09", "--client", "Acme"], [D]):
        text = cli("timesheet", "--format", "kimai", "--period", *flags).stdout
        assert next(csv.DictReader(io.StringIO(text)))["Project"] == expected
