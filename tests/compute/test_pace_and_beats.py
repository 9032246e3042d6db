"""Who wrote a prompt, where only its time can tell."""

import random
from itertools import accumulate

import pytest
from msgspec.structs import replace

from support.history import iso, later
from support.memory import RULES, TWO_DAYS, commit_at, project, session, timeline
from worklog.compute.beats import with_beats
from worklog.compute.hours import EnteredTime, hours, hours_of
from worklog.compute.touches import touches
from worklog.core.stretches import Stretches
from worklog.model.touch import Touch

A, B = project("A"), project("B")


def clock_time(seconds):
    """Spell a time that is so long after 08:00 as `session` takes it."""
    days, rest = divmod(8 * 3600 + seconds, 86400)
    return f"{days} {iso(later('00:00', rest / 60))[11:19]}"


def turns(pauses, lengths=(60,)):
    """Return turns from 08:00 on, with these pauses between them. The lengths repeat."""
    at, spelled = 0, []
    for number, pause in enumerate([*pauses, 0]):
        end = at + lengths[number % len(lengths)]
        spelled.append(f"{clock_time(at)}-{clock_time(end)}")
        at = end + pause
    return spelled


def earning(**records):
    made = timeline(**records)
    return sum(not touch.is_withheld for touch in touches(made, made.rules))


PACES = {
    "five prompts at an uneven pace": ([200, 45, 600, 90], 5),
    "four are too few": ([200, 45, 600], 0),
    "a single one": ([], 0),
    "a quick reply now and then": ([200, 5, 45, 600, 20, 90], 7),
    "a script that answers at once": ([1, 2, 1, 3, 1, 2], 0),
    "or after a moment's thought": ([12, 25, 18, 14, 28, 21], 0),
    "or mostly at once": ([2, 200, 1, 45, 3, 600, 1, 90, 2], 0),
    "or after a sleep": ([300, 310, 305, 300, 320], 0),
    "or a timer that skips a run": ([540, 540, 1140, 540, 545, 540], 0),
    "runs that lie hours apart": ([4000, 9000, 5000, 7000, 3000], 0),
    "a chat that goes on after lunch": ([200, 45, 4 * 3600, 600, 90], 6),
    "but not a lone prompt of the next day": ([200, 45, 600, 90, 20 * 3600], 5),
}


@pytest.mark.parametrize(("pauses", "expected"), PACES.values(), ids=list(PACES))
def test_headless_prompts_count_by_their_pace(pauses, expected):
    assert earning(sessions=[(session(*turns(pauses), headless=True), A)]) == expected


def test_a_timer_with_turns_of_uneven_length_is_no_chat():
    every_ten_minutes = turns([540, 300, 480, 540, 300], lengths=(60, 300, 120))
    assert earning(sessions=[(session(*every_ten_minutes, headless=True), A)]) == 0


BEATS = {
    "a dozen earn nothing after the first": ([540] * 11, (60,), 1),
    "eleven all count": ([540] * 10, (60,), 11),
    "with a jitter of 5%": ([540, 570] * 6, (60,), 1),
    "but not of more": ([540, 571] * 6, (60,), 13),
    "nor with a drift that adds up to more": (list(range(540, 660, 10)), (60,), 13),
    "whatever the turns' lengths": ([540, 300] * 6, (60, 300), 1),
    "a loop that sleeps after each turn": ([600] * 11, (60, 300, 20), 1),
    "the person's prompts before and after it count": ([100, 300, *[540] * 11, 90, 200], (60,), 5),
    "each run has its first": ([*[540] * 11, 5000, *[240] * 11], (60,), 2),
    "a prompt each hour": ([3540] * 11, (60,), 1),
    "a beat of a minute may be some seconds off": ([50, 57] * 6, (10,), 1),
    "a loop whose turns outlast `max_turn`": ([300] * 11, (1000, 1500, 2000), 1),
    "quick replies have no beat": ([10] * 20, (10,), 21),
}


@pytest.mark.parametrize(("pauses", "lengths", "expected"), BEATS.values(), ids=list(BEATS))
def test_prompts_at_a_fixed_beat(pauses, lengths, expected):
    assert earning(sessions=[(session(*turns(pauses, lengths)), A)]) == expected


def test_the_persons_other_session_hides_no_beat():
    own = session("08:33-08:34", "09:04-09:05", id="own")
    assert earning(sessions=[(session(*turns([540] * 11)), A), (own, A)]) == 1 + 2


def test_a_session_for_each_run_is_found_among_the_persons_prompts():
    runs = [(session(turn, id=turn), A) for turn in turns([540] * 11)]
    own = ["08:13-08:14", "08:17-08:18", "08:44-08:45", "09:06-09:07", "09:35-09:36"]
    assert earning(sessions=[*runs, (session(*own, id="own"), A)]) == 1 + 5


def test_a_chat_in_every_interval_hides_no_session_for_each_run():
    runs = [(session(turn, id=turn), A) for turn in turns([3540] * 11)]
    minutes = [7, 31, 12, 44, 25, 9, 38, 17, 41, 5, 29]
    chats = [
        (session(f"{hour:02}:{minute:02}", f"{hour:02}:{minute + 4:02}", id=str(hour)), A)
        for hour, minute in enumerate(minutes, 8)
    ]
    assert earning(sessions=[*runs, *chats]) == 1 + 22


def test_single_prompts_may_interrupt_four_intervals():
    runs = [(session(turn, id=turn), A) for turn in turns([540] * 11)]
    own = [(session(at, id=at), A) for at in ("08:13", "08:44", "09:06", "09:35", "09:44")]
    assert earning(sessions=[*runs, *own[:4]]) == 1 + 4
    assert earning(sessions=[*runs, *own]) == 12 + 5


def test_a_commit_in_every_interval_hides_no_backups_with_one_subject():
    backups = [commit_at(f"{hour:02}:00", A, f"vault backup: {hour}:00") for hour in range(8, 20)]
    minutes = [7, 31, 12, 44, 25, 9, 38, 17, 41, 5, 29]
    own = [commit_at(f"{hour:02}:{minute:02}", A) for hour, minute in enumerate(minutes, 8)]
    assert earning(commits=[*backups, *own]) == 1 + 11


def test_commits_by_hand_hide_no_hourly_backup():
    backups = [commit_at(clock_time(3600 * number), A) for number in range(14)]
    assert earning(commits=[*backups, commit_at("11:20", A), commit_at("16:45", A)]) == 1 + 2


@pytest.mark.parametrize("mean", [45, 120, 400, 1500])
def test_no_beat_is_found_in_a_busy_persons_prompts(mean):
    rng = random.Random(mean)
    starts = accumulate(int(mean * rng.lognormvariate(0, 0.7)) for _ in range(20_000))
    prompts = [Touch(at, at + rng.randrange(20), A, "prompt", ("pi", "s")) for at in starts]
    assert [touch for touch in with_beats(prompts, [prompts]) if touch.beat] == []


def test_prompts_that_alternate_between_two_folders_have_no_beat():
    both = turns([540] * 21)
    assert earning(sessions=[(session(*both[::2], id="a"), A), (session(*both[1::2], id="b"), B)]) == 22


def test_no_agents_turn_or_commit_hides_the_beat_of_commits():
    backups = [commit_at(clock_time(600 * number), A) for number in range(12)]
    over_one, between_two = (session(turn, headless=True) for turn in ("08:49-08:51", "08:53-08:57"))
    assert earning(commits=backups) == 1
    assert earning(commits=backups, sessions=[(over_one, A)]) == 1
    assert earning(commits=[*backups, commit_at("08:55", A)], sessions=[(between_two, A)]) == 1


def test_a_prompt_every_ten_minutes_earns_the_same_in_one_project_and_in_two():
    """Four hours of prompts that are never quite on the beat."""
    uneven = turns([480, 600, 540] * 7 + [480, 600])
    in_one = [(session(*uneven), A)]
    in_two = [(session(*uneven[::2], id="a"), A), (session(*uneven[1::2], id="b"), B)]
    for sessions in (in_one, in_two):
        assert sum(span.end - span.start for span in hours_of(timeline(sessions=sessions)).spans) == 236 * 60


@pytest.mark.parametrize("seed", range(200))
def test_the_counted_time_is_the_same_under_any_division_into_projects(seed):
    rng, midnight = random.Random(seed), int(TWO_DAYS.start.timestamp())
    rules = replace(RULES, idle_gap=rng.choice([300, 900, 3600]), padding=rng.choice([0, 300]))
    starts = accumulate((rng.randrange(rng.choice([60, 1000, 4000])) for _ in range(150)), initial=midnight)
    stretches = [(at, at + rng.choice([0, 60, 900]), rng.random() < 0.05) for at in starts]
    removals = [EnteredTime(at, at + 600, None) for at, _, _ in rng.sample(stretches, 3)]

    def counted(names):
        divided = [
            Touch(start, end, project(rng.choice(names)), "prompt", ("pi", "s"), is_exact=is_exact)
            for start, end, is_exact in stretches
        ]
        spans = hours(divided, removals, rules, TWO_DAYS).spans
        return list(Stretches((span.start, span.end) for span in spans)), sum(s.end - s.start for s in spans)

    assert counted("A") == counted("AB") == counted("ABCDEFG")
