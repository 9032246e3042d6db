"""Random corrections and random faults, after which the tracker must hold just the timesheet."""

import os
import random
from collections import Counter

import pytest

from support.history import later, ms
from support.trackers.server import Reply, answer, lose_reply, lose_request
from support.trackers.user import NOW, WEEK, book, enter, held, push
from worklog_cli.main import execute

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 2))


def stop_afterwards(handle):
    """Carry the write out, and end the run as a kill would: before it can look."""
    handle()
    return Reply(401)


FAULTS = [lose_reply, lose_request, stop_afterwards, answer(400), answer(500), answer(429, Retry_After="600")]
SLOTS = [(day, hour) for day in ("09-29", "09-30", "10-01") for hour in (9, 10, 11)]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_any_run_may_fail_anywhere(tracker, seed):
    rng, slots = random.Random(seed), {}
    by_hand = book(tracker, "09-30T18:00", "api", 6, "By hand")
    for number in range(10):
        for slot in rng.sample(SLOTS, 4):
            slots[slot] = rng.choice(["api", "web", "Meetings"]), rng.choice([0, 15, 30, 45])
        rows = [(*slot, project, minutes) for slot, (project, minutes) in slots.items() if minutes]
        enter(
            *(
                f"{day} {hour:02}:00-{hour:02}:{minutes} {project} Work"
                for day, hour, project, minutes in rows
            )
        )
        tracker.on_write(rng.choice(FAULTS), after=rng.randrange(3))
        now = ms(later(NOW, 60 * number))
        assert execute(["push", "work", "--period", WEEK, "--yes"], lambda now=now: now) in (0, 1)
        places = [line.rsplit(" ", 2)[0] for line in held(tracker) if line.endswith("Work")]
        assert len(places) == len(set(places))
    tracker.clear_faults()
    push(now=later(NOW, 600))
    expected = Counter()
    for day, _, project, minutes in rows:
        expected[f"{day} {project}"] += minutes
    tracker.bookings.remove(by_hand)
    assert held(tracker) == sorted(f"{place} {minutes} Work" for place, minutes in expected.items())
