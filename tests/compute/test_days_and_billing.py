from decimal import Decimal

import pytest

from support.memory import TWO_DAYS, commit_at, instants, project, session, timeline
from worklog.compute import billing
from worklog.compute.days import agent_seconds, days
from worklog.compute.events import events
from worklog.compute.hours import hours_of
from worklog.model.activity import ManualEntry
from worklog.model.rules import Terms

A, B = project("A", "Acme"), project("B", "Beta")


def days_of(made):
    return days(events(made), hours_of(made).spans)


def rows_of(made, by="day"):
    return billing.rows(made, days_of(made), hours_of(made).blocks, by)


def test_a_session_has_one_event_a_day():
    made = timeline(TWO_DAYS, sessions=[(session("09:00-09:01", "23:50-1 00:10"), A)])
    assert [(event.day.day, event.prompts, event.replies) for event in events(made)] == [
        (29, 2, 1),
        (30, 0, 1),
    ]
    assert sorted(agent_seconds(made).values()) == [600, 660]


def subagent(id, parent, **fields):
    return session("09:05", id=id, parent=parent, delegated=True, **fields), A


TOP = session("09:00", id="top"), A
FOLDING = {
    "at any depth": ([TOP, subagent("child", "top"), subagent("grandchild", "child")], {"top": 2}),
    "not across agents": ([TOP, subagent("child", "top", source="grok")], {"top": 0, "child": 0}),
    "together, without their top": ([subagent("one", "gone"), subagent("two", "gone")], {"one": 1}),
    "a loop of parents ends": ([subagent("one", "two"), subagent("two", "one")], {"one": 0, "two": 0}),
}


@pytest.mark.parametrize(("sessions", "helpers"), FOLDING.values(), ids=list(FOLDING))
def test_subagents_fold(sessions, helpers):
    (day,) = days_of(timeline(sessions=sessions))
    assert {work.event.session.id: len(work.helpers) for work in day.projects[0].work} == helpers


@pytest.mark.parametrize(
    ("rounding", "seconds", "billed"),
    [("up", 900, 900), ("up", 901, 1800), ("down", 1799, 900), ("nearest", 449, 0), ("nearest", 450, 900)],
)
def test_rounding(rounding, seconds, billed):
    assert billing.rounded(seconds, Terms(round_to=900, rounding=rounding)) == billed


def test_a_day_is_rounded_once_and_a_span_never():
    terms = {"Acme": Terms(rate=Decimal(100), currency="EUR", round_to=900)}
    made = timeline(sessions=[(session("09:00-09:01", "11:00-11:01"), A)], terms=terms)
    assert [(row.figures.billed_seconds, row.figures.amount) for row in rows_of(made)] == [(900, Decimal(25))]
    assert [row.figures.amount for row in rows_of(made, by="span")] == [Decimal(10), Decimal(10)]


def test_a_span_is_described_by_its_own_work():
    made = timeline(
        sessions=[(session("09:00", id="early"), A), (session("11:00", id="late"), A)],
        commits=[commit_at("11:03", A)],
        entries=[(ManualEntry(*instants("14:00-15:00"), "A"), A)],
    )
    described = [[work.event.key for work in row.work] for row in rows_of(made, by="span")]
    assert described == [
        [("pi", "early")],
        [("pi", "late"), ("git", "11:03")],
        [("manual", "2026-09-29T14:00:00.000Z")],
    ]
