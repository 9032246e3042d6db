from datetime import UTC, datetime

import pytest

from worklog import Range, UsageError

NOW = datetime.fromisoformat("2026-09-29T10:30:00+00:00")  # a Tuesday
PERIODS = {
    "today": ("09-29", "09-30"),
    "YESTERDAY": ("09-28", "09-29"),
    "tuesday": ("09-29", "09-30"),
    "Wed": ("09-23", "09-24"),
    "this-week": ("09-28", "10-05"),
    "last-week": ("09-21", "09-28"),
    "this-month": ("09-01", "10-01"),
    "last month": ("08-01", "09-01"),
    "last-friday": ("09-25", "09-26"),
    "last-tuesday": ("09-22", "09-23"),
    "Last Mon": ("09-28", "09-29"),
    "2026-W50": ("12-07", "12-14"),
    "2026w2": ("01-05", "01-12"),
    "2026-02": ("02-01", "03-01"),
    "2026/9/3": ("09-03", "09-04"),
    "90m": ("09-29T09:00", "09-29T10:30"),
    "36h": ("09-27T22:30", "09-29T10:30"),
    "2w": ("09-15T10:30", "09-29T10:30"),
}


@pytest.mark.parametrize(("period", "expected"), PERIODS.items())
def test_periods(period, expected):
    found = Range.parse(period=period, tz="UTC", now=NOW)
    assert [end.replace(tzinfo=None) for end in (found.start, found.end)] == [
        datetime.fromisoformat(f"2026-{e}") for e in expected
    ]


@pytest.mark.parametrize(
    ("period", "options", "start", "end"),
    [
        ("this-year", {}, "2026-01-01", "2027-01-01"),
        ("last-year", {}, "2025-01-01", "2026-01-01"),
        ("2026-W01", {}, "2025-12-29", "2026-01-05"),
        ("2026-W53", {}, "2026-12-28", "2027-01-04"),
        ("this-week", {"week_start": "Sunday"}, "2026-09-27", "2026-10-04"),
        ("last-week", {"week_start": "sat"}, "2026-09-19", "2026-09-26"),
        ("this-week", {"week_start": "wednesday"}, "2026-09-23", "2026-09-30"),
        ("2026-W50", {"week_start": "sunday"}, "2026-12-06", "2026-12-13"),
        ("today", {"day_start": "04:00"}, "2026-09-29T04:00", "2026-09-30T04:00"),
        ("today", {"day_start": "10:45"}, "2026-09-28T10:45", "2026-09-29T10:45"),
        ("2026-08", {"day_start": "4:00"}, "2026-08-01T04:00", "2026-09-01T04:00"),
        ("90m", {"day_start": "04:00"}, "2026-09-29T09:00", "2026-09-29T10:30"),
    ],
)
def test_where_years_weeks_and_days_start(period, options, start, end):
    found = Range.parse(period=period, tz="UTC", now=NOW, **options)
    assert [found.start, found.end] == [datetime.fromisoformat(at).replace(tzinfo=UTC) for at in (start, end)]


@pytest.mark.parametrize(("today", "workday"), [(26, 25), (27, 25), (28, 25), (29, 28)])
def test_last_workday_skips_the_weekend(today, workday):
    assert Range.parse("last-workday", tz="UTC", now=NOW.replace(day=today)).start.day == workday


def test_a_time_is_in_the_chosen_zone_unless_it_has_an_offset():
    found = Range.parse("2026-09-29 09:00", "2026-09-29t09:00z", "europe/berlin")
    assert (found.start.hour, found.end.hour) == (7, 9)


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("Europe/Berlin", "2026-03-29", 23),
        ("Europe/Berlin", "2026-10-25", 25),
        ("America/Santiago", "2026-09-06", 23),
    ],
)
def test_days_are_calendar_days(zone, day, hours):
    found = Range.parse(day, day, zone)
    assert (found.end - found.start).total_seconds() == hours * 3600


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"since": "03/04/2026"}, "ambiguous"),
        ({"since": "2026-02-30"}, "not a date"),
        ({"since": "2025-W53"}, "not a date"),
        ({"since": "9999-W52"}, "not a date"),
        ({"day_start": "04:10"}, "quarter of an hour"),
        ({"day_start": "24:00"}, "quarter of an hour"),
        ({"week_start": "montag"}, "no day of the week"),
        ({"since": ""}, "not a date"),
        ({"until": "yesterday"}, "empty"),
        ({"since": "7d", "period": "today"}, "--period"),
        ({"tz": "Berlin"}, "Europe/Berlin"),
        ({"tz": "../etc/passwd"}, "unknown time zone"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        Range.parse(**arguments)
