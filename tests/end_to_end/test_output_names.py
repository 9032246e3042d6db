import pytest

from support.history import rollout, turn
from support.run import ON_D, cli

STARTS = {
    "report week.html": b"<!doctype html>",
    "report WEEK.JSON": b'{\n  "schema"',
    "report week.txt": b"Tue 29 Sep",
    "report week.2026": b"Tue 29 Sep",
    "report week.html --format text": b"Tue 29 Sep",
    "report week.pdf --format markdown": b"## Tue 29 Sep",
    "digest day.html": b"<!doctype html>",
    "timesheet week.csv": b"\xef\xbb\xbfdate,client",
    "timesheet week.xlsx": b"PK",
    "timesheet week.ics": b"BEGIN:VCALENDAR",
    "timesheet week.json": b'{\n  "schema"',
    "timesheet gaps.csv --gaps": b"date,start,end",
    "sessions all.json": b'{\n  "schema"',
    "events all.json": b'{"kind"',
}


@pytest.mark.parametrize(("typed", "start"), STARTS.items())
def test_the_name_picks_the_format(home, typed, start):
    rollout(turn("09:00"))
    command, name, *flags = typed.split()
    cli(command, *ON_D, "-o", name, *flags)
    assert (home / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    "typed",
    ["report a.pdf", "report a.csv", "report a.xlsx", "timesheet a.PDF", "sessions a.ics", "events a.csv"],
)
def test_a_name_that_promises_another_format_is_refused(home, typed):
    command, name = typed.split()
    assert f"cannot write a {name[1:].lower()} file" in cli(command, "-o", name, code=2).stderr
    assert not (home / name).exists()
