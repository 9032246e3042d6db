"""Random corrections and random faults, after which the tracker must hold just the timesheet."""

import os
import random
import shutil
from collections import Counter
from contextlib import contextmanager, nullcontext
from copy import copy
from itertools import count

import pytest

from support.history import later, ms
from support.machines import Fleet, save
from support.trackers.server import Reply, answer, lose_reply, lose_request
from support.trackers.user import NOW, RULES, WEEK, book, enter, held, push, table
from worklog_cli.main import execute

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 2))


def stop_afterwards(handle):
    """Carry the write out, and end the run as a kill would: before it can look."""
    handle()
    return Reply(401)


FAULTS = [lose_reply, lose_request, stop_afterwards, answer(400), answer(500), answer(429, Retry_After="600")]
SLOTS = [(day, hour) for day in ("09-29", "09-30", "10-01") for hour in (9, 10, 11)]


def as_rows(slots):
    """Spell the manual file's rows, given a project and its minutes by day and hour."""
    return [
        f"{day} {hour:02}:00-{hour:02}:{minutes} {project} Work"
        for (day, hour), (project, minutes) in slots.items()
        if minutes
    ]


def as_entries(slots):
    totals = Counter()
    for (day, _), (project, minutes) in slots.items():
        totals[f"{day} {project}"] += minutes
    return sorted(f"{place} {minutes} Work" for place, minutes in totals.items() if minutes)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_any_run_may_fail_anywhere(tracker, seed):
    rng, slots = random.Random(seed), {}
    by_hand = book(tracker, "09-30T18:00", "api", 6, "By hand")
    for number in range(10):
        for slot in rng.sample(SLOTS, 4):
            slots[slot] = rng.choice(["api", "web", "Meetings"]), rng.choice([0, 15, 30, 45])
        enter(*as_rows(slots))
        tracker.on_write(rng.choice(FAULTS), after=rng.randrange(3))
        now = ms(later(NOW, 60 * number))
        assert execute(["push", "work", "--period", WEEK, "--yes"], lambda now=now: now) in (0, 1)
        places = [line.rsplit(" ", 2)[0] for line in held(tracker) if line.endswith("Work")]
        assert len(places) == len(set(places))
    tracker.clear_faults()
    push(now=later(NOW, 600))
    tracker.bookings.remove(by_hand)
    assert held(tracker) == as_entries(slots)


@contextmanager
def lagging(folder, earlier):
    """Show a machine's folder in the ledger as it was when `earlier` was copied from it."""
    present = folder.rename(earlier.with_name("present"))
    shutil.copytree(earlier, folder)
    yield
    shutil.rmtree(folder)
    present.rename(folder)


@pytest.mark.parametrize("may_lag", [False, True], ids=["synced", "lagging"])
@pytest.mark.parametrize("seed", range(ROUNDS // 2))
def test_two_machines_and_edits_at_the_tracker(tracker, tmp_path, seed, may_lag):
    rng, times = random.Random(seed), (later(NOW, 60 * number) for number in count())
    fleet = Fleet(tmp_path.resolve(), RULES + table(tracker))
    slots = {fleet.laptop: {}, fleet.desk: {}}
    untouchable = {}  # by id, an entry as it was pushed and as it was then made at the tracker

    def save_and_push():
        now = next(times)
        save(now=now)
        return execute(["push", "work", "--period", WEEK, "--yes"], lambda: ms(now))

    for machine in slots:
        machine.use()
        enter()
        save(now=next(times))
        shutil.copytree(fleet.ledger / machine.name, fleet.base / machine.name)
    for _ in range(10):
        machine, other = rng.sample(list(slots), 2)
        machine.use()
        for day, hour in rng.sample(SLOTS, 2):
            slot = day, hour + 3 * (machine is fleet.desk)
            slots[machine][slot] = rng.choice(["api", "web"]), rng.choice([0, 15, 30, 45])
        enter(*as_rows(slots[machine]))
        if (
            tracker.bookings
            and (booking := rng.choice(tracker.bookings)).id not in untouchable
            and rng.random() < 0.3
        ):
            before = copy(booking)
            vars(booking).update(rng.choice([{"is_locked": True}, {"text": "Mine"}, {"seconds": 360}]))
            untouchable[booking.id] = before, copy(booking)
        tracker.clear_faults()
        tracker.on_write(rng.choice(FAULTS), after=rng.randrange(4))
        lags = may_lag and rng.random() < 0.4
        with lagging(fleet.ledger / other.name, fleet.base / other.name) if lags else nullcontext():
            assert save_and_push() in (0, 1)
        if not lags:
            shutil.copytree(fleet.ledger / other.name, fleet.base / other.name, dirs_exist_ok=True)
        assert [tracker.booking(id) for id in untouchable] == [made for _, made in untouchable.values()]
        # Without a marker, a machine whose ledger lags makes a second entry.
        if not may_lag or tracker.kind in ("jira", "harvest"):
            assert len({(some.start.date(), some.place) for some in tracker.bookings}) == len(
                tracker.bookings
            )

    tracker.clear_faults()
    for id, (before, _) in untouchable.items():
        vars(tracker.booking(id)).update(vars(before))
    for machine in slots:
        machine.use()
        assert save_and_push() == 0
        assert held(tracker) == as_entries(slots[fleet.laptop] | slots[fleet.desk])
