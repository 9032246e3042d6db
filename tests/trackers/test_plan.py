"""The plan, on values in memory."""

from datetime import UTC, date
from decimal import Decimal

import pytest
from msgspec.structs import replace

from worklog.core import clock
from worklog.core.stretches import Stretches
from worklog.trackers.plan import plan
from worklog.trackers.record import pushed_as
from worklog.trackers.situation import Signs, Situation
from worklog.trackers.values import Basis, Content, Draft, Entry, Row

DAY, CLIENT = date(2026, 9, 29), "c" * 12
MIDNIGHT = clock.day_start(DAY, UTC) // clock.SECOND
NINE = MIDNIGHT + 9 * 3600
SITUATION = Situation(
    client=CLIENT,
    first=DAY,
    last=DAY,
    days=clock.LocalDays(UTC),
    signs=Signs([(NINE, "git"), (NINE + 77, "git")]),
    withheld=Stretches(()),
)


def draft(minutes=60, key="login", text="Login"):
    basis = Basis(
        spans=[(NINE, NINE + minutes * 60)], day_bounds=(MIDNIGHT, MIDNIGHT + 86400), signs={"git": 2}
    )
    row = Row(
        key=key,
        client=CLIENT,
        day=DAY,
        filed=DAY,
        start=clock.moment(NINE * clock.SECOND),
        seconds=minutes * 60,
        hours=Decimal(minutes) / 60,
        billable=True,
        project="api",
        ticket="",
        description=text,
        basis=basis,
    )
    return Draft(
        row=row, content=Content(place="p", start=NINE, seconds=row.seconds, description=text), label="api"
    )


def entry(id="1", lock="", **changes):
    return Entry(id=id, content=replace(draft().content, **changes), label="api", lock=lock)


def recorded(id="1", state="standing", **changes):
    return replace(pushed_as(draft(), state), ref=f"ref{id}", id=id, **changes)


INTENT = recorded("", "creating")
CASES = {
    "a new row": ([draft()], [], [], ["create"]),
    "the same row": ([draft()], [entry()], [recorded()], ["keep 1"]),
    "another key for the same time": ([draft(90, "new")], [entry()], [recorded()], ["update 1"]),
    "fewer signs than at its push": (
        [],
        [entry()],
        [recorded(basis=replace(draft().row.basis, signs={"git": 3}))],
        ["leave 1 work_missing"],
    ),
    "an intent finds its entry": ([draft(90)], [entry()], [INTENT], ["update 1"]),
    "an intent takes no entry that was there before": ([], [entry()], [replace(INTENT, beside=["1"])], []),
    "an answerless delete that was made": ([draft()], [], [recorded(state="deleting")], ["create"]),
    "of two entries the first stays": (
        [draft()],
        [entry("2"), entry("1")],
        [recorded("2"), recorded("1")],
        ["keep 1", "delete 2"],
    ),
    "of two entries the locked one stays": (
        [draft()],
        [entry("1"), entry("2", "invoiced")],
        [recorded("1"), recorded("2")],
        ["keep 2", "delete 1"],
    ),
    "beside a locked entry its twin does not grow": (
        [draft(120)],
        [entry("1"), entry("2", "invoiced")],
        [recorded("1"), recorded("2")],
        ["leave 1 locked", "leave 2 locked"],
    ),
    "an unknown entry that starts at a sign of the work": (
        [draft()],
        [entry(start=NINE + 77, description="Other")],
        [],
        ["leave lookalike"],
    ),
    "an unknown entry that only overlaps": (
        [draft()],
        [entry(start=NINE + 1800, description="Call")],
        [],
        ["create"],
    ),
    "a shared ending is no shared phrase": (
        [draft(text="Login; and 2 more")],
        [entry(start=NINE + 7200, description="Call; and 2 more")],
        [],
        ["create"],
    ),
}


@pytest.mark.parametrize(("drafts", "entries", "record", "expected"), CASES.values(), ids=list(CASES))
def test_plan(drafts, entries, record, expected):
    steps = plan(drafts, entries, record, SITUATION).steps
    words = [(step.action, step.entry and step.entry.id, step.reason) for step in steps]
    assert [" ".join(filter(None, step)) for step in words] == expected
