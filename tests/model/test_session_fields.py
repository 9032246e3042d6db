"""A new field of `Session` fails the first test. Once it is in the sample, the others show who has forgotten it."""

from datetime import date
from itertools import count

import msgspec
from msgspec.structs import asdict, replace

from support.history import ms
from worklog.history.format import decode_day, encode_day
from worklog.model.activity import Activity
from worklog.model.session import Message, Prompt, Session
from worklog.model.session_fields import (
    by_day,
    drop_copies,
    join,
    map_text,
    only_at,
    span_of,
    texts_in,
    within,
)

AT, LATER = ms("09:00"), ms("1 09:00")
TEXTS = (
    "id",
    "part",
    "cwd",
    "remote",
    "repository",
    "title",
    "originator",
    "entry_point",
    "cli_version",
    "parent",
    "forked_from",
)
FLAGS = (
    "archived",
    "headless",
    "by_agent",
    "delegated",
    "internal",
    "has_messages",
    "in_repository",
    "unjudged",
)
# No report needs these once the session is whole and has its repository.
NOT_STORED = ("part", "remote", "entry_point", "internal", "has_messages", "created", "messages")


def sample(at=AT):
    return Session(
        source="pi",
        **dict.fromkeys(TEXTS, "raw"),
        **dict.fromkeys(FLAGS, True),
        created=1,
        prompts=[Prompt(at, at + 5, "raw", headless=True, branch="raw", relayed=True)],
        actions=[Prompt(at, at + 5, "raw", headless=True, branch="raw", relayed=True)],
        automatic=[at],
        repositories={"raw": "raw"},
        directories=[(at, "raw")],
        replies=[at],
        tasks=[at],
        turns=[(at, at + 5)],
        marks=[at],
        files=[(at, "raw")],
        models=[(at, "raw")],
        branches=[(at, "raw")],
        messages=[Message("user", at, "raw", phase="raw")],
    )


def timed(session):
    return {
        name: value
        for name, value in asdict(session).items()
        if isinstance(value, list) and name != "messages"
    }


def test_the_sample_has_every_field():
    assert [name for name, value in asdict(sample()).items() if not value] == []
    assert [name for name, value in asdict(sample().prompts[0]).items() if not value] == ["recovered"]


def test_parts_are_summed():
    joined = join(sample(), sample(LATER), are_copies=False)
    assert timed(joined) == {
        name: ours + timed(sample(LATER))[name] for name, ours in timed(sample()).items()
    }


def test_copies_count_once():
    assert join(sample(), sample(), are_copies=True) == sample()


def test_a_label_that_a_saved_day_repeats_yields_to_the_first_copy():
    saved = by_day(replace(sample(), marks=[LATER], branches=[(AT, "old")]))[date(2026, 9, 30)]
    assert join(replace(sample(), branches=[(AT, "new")]), saved, are_copies=True).branches == [(AT, "new")]


def test_only_at_keeps_every_list_of_those_times():
    both = join(sample(), sample(LATER), are_copies=False)
    assert timed(only_at(both, sample(LATER).times())) == timed(sample(LATER))


def test_the_second_fills_in_what_the_first_lacks():
    assert join(replace(sample(), **dict.fromkeys(TEXTS, "")), sample(), are_copies=True) == sample()


def test_each_day_gets_its_own_times():
    pieces = by_day(join(sample(), sample(LATER), are_copies=False))
    assert list(pieces) == [date(2026, 9, 29), date(2026, 9, 30)]
    assert pieces[date(2026, 9, 29)] == sample()


def test_all_text_is_mapped():
    assert b"raw" not in msgspec.json.encode(
        map_text(sample(), key=str.upper, name=str.upper, prose=str.upper, id=str.upper)
    )


def test_the_texts_are_those_that_are_mapped():
    numbers = map(str, count())

    def numbered(text):
        return next(numbers)

    distinct = map_text(sample(), key=numbered, name=numbered, prose=numbered, id=str)
    assert texts_in(distinct) == set(map(str, range(int(next(numbers)))))


def test_any_one_record_outside_a_window_is_cut():
    for name, records in timed(sample(LATER)).items():
        straying = replace(sample(), **{name: getattr(sample(), name) + records})
        is_label = name in ("models", "branches", "directories")
        assert within(straying, AT, LATER) == (straying if is_label else sample())
        assert (span_of(straying)[1] < LATER) == is_label


def test_a_copied_turn_leaves_only_its_labels():
    drop_copies(session := sample(), {AT})
    assert {name for name, times in timed(session).items() if times} == {"models", "branches", "directories"}


def test_the_ledger_keeps_the_rest():
    (loaded,) = decode_day(encode_day(Activity([sample()]))).sessions
    assert replace(loaded, **{name: getattr(sample(), name) for name in NOT_STORED}) == sample()
