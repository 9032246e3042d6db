"""Small versions of the faults that huge and damaged stores hold."""

import json
import multiprocessing
import os
import random
import resource
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta

import pytest
import zstandard

import worklog
from support.history import (
    D,
    append,
    claude_line,
    claude_turn,
    compact,
    day,
    prompt,
    reply,
    rollout,
    rollout_path,
    tool_output,
    transcript,
    turn,
    when,
)
from support.run import ON_D, cli, collect, counts, minutes, report, warnings
from worklog.sources.agents import batches
from worklog.sources.reading import lines, seeking

MIB = 1 << 20


@pytest.fixture
def bytes_scanned(monkeypatch):
    sizes, runs = [], lines.Lines.runs

    def counted(self, *arguments, **options):
        for buffer, end in runs(self, *arguments, **options):
            sizes.append(end)
            yield buffer, end

    monkeypatch.setattr(lines.Lines, "runs", counted)
    return sizes


def filler(start, hours, size=20_000):
    return [tool_output(when(start) + timedelta(hours=hour), "x" * size) for hour in range(hours)]


def test_the_last_lines_of_a_large_file_are_found_without_reading_it(bytes_scanned):
    rollout([*turn("-60 09:00"), *filler("-60 10:00", 1000), *turn("09:00")], "a")
    assert counts() == [("a", 1, 1)]
    assert sum(bytes_scanned) < MIB


def test_a_copied_home_is_not_read_whole(bytes_scanned):
    rollout([*turn("-200 09:00"), *filler("-200 10:00", 50)])
    assert counts() == []
    assert sum(bytes_scanned) < 100_000


@pytest.mark.parametrize("back_to", ["-1 12:00", "-20 00:00"], ids=["by hours", "by weeks"])
def test_seeking_allows_for_a_clock_that_stepped_back(back_to):
    dense = [tool_output(back_to, "x" * 20_000)] * 300
    rollout([*filler("-10 00:00", 200), *turn("09:00"), *dense, *turn("10:00"), *filler("1 00:00", 200)], "a")
    assert counts() == [("a", 2, 2)]


@pytest.mark.parametrize("seed", range(4))
def test_seeking_changes_no_result(seed, monkeypatch):
    rng, at, records, claude = random.Random(seed), when("-8 00:00"), [], []
    while at < when("8 00:00"):
        end = at + timedelta(minutes=rng.choice([1, 20, 600, 3000]))
        first, *rest = turn(at, end)
        size = rng.choice([300, 50_000, 700_000])
        records += [first, rest[0], tool_output(at, "x" * size), *rest[1:]]
        claude += [
            *claude_turn(at, end),
            claude_line(end, "user", [{"type": "tool_result", "content": "x" * size}]),
        ]
        claude += [{"type": "custom-title", "customTitle": str(at)}] * (rng.random() < 0.2)
        at = end + timedelta(minutes=rng.choice([1, 30, 300]))
    rollout(records)
    transcript(claude)
    monkeypatch.setattr(seeking, "SEEK_FROM", 1)
    sought = [report(day(offset)) for offset in range(-8, 9)]
    monkeypatch.setattr(seeking, "region", lambda *_: (0, None))
    assert [report(day(offset)) for offset in range(-8, 9)] == sought


def test_a_repeat_of_an_old_line_at_the_end_hides_nothing():
    old = claude_turn("-5 09:00")
    output = claude_line("-5 09:01", "user", [{"type": "tool_result", "content": "x" * 100_000}])
    transcript([*old, output, *claude_turn("10:00"), old[0]])
    assert counts() == [("s1", 1, 1)]


def test_a_huge_title_is_cut():
    rollout(turn("09:00"), title="word " * 400_000)
    assert len(cli("report", *ON_D).stdout) < 500


def limited():
    resource.setrlimit(resource.RLIMIT_DATA, (400 * MIB, 400 * MIB))


def test_a_23_mb_line_between_two_prompts():
    rollout([prompt("09:00"), tool_output("09:01", "x" * 23_000_000), prompt("09:02", "y" * 9_000_000)], "a")
    assert (counts(), warnings()) == ([("a", 2, 0)], [])


@pytest.mark.parametrize(("extra", "prompts", "codes"), [(0, 3, []), (1, 2, ["codex_line_skipped"])])
def test_a_line_over_64_mib_costs_only_itself(extra, prompts, codes):
    size = lines.MAX_LINE - len(compact(prompt("09:01", ""))) + extra
    rollout([prompt("09:00"), prompt("09:01", "x" * size), prompt("09:02")], "a")
    assert (counts(), warnings()) == ([("a", prompts, 0)], codes)


def test_a_small_file_that_unpacks_to_one_huge_line():
    path = rollout([prompt("09:00")], "a")
    with zstandard.open(f"{path}.zst", "wb") as packed:
        packed.write(path.read_bytes())
        for _ in range(600):
            packed.write(b"x" * MIB)
        packed.write(f"\n{compact(prompt('09:02'))}\n".encode())
    path.unlink()
    done = cli("events", *ON_D, preexec_fn=limited)
    assert '"user_messages":2' in done.stdout and "codex_line_skipped" in done.stderr


def test_a_zstd_window_over_128_mib_costs_only_its_file():
    rollout(turn("09:00"), "a")
    window_of_1_gib = b"\x28\xb5\x2f\xfd\x00\xa0" + b"\x01\x00\x00"
    rollout_path("10:00", "b").with_suffix(".jsonl.zst").write_bytes(window_of_1_gib)
    assert (counts(), warnings()) == ([("a", 1, 1)], ["codex_file_skipped"])


def test_deep_nesting_costs_only_its_line():
    depth = 1_000_000  # Python 3.14 decodes as deep as its stack allows, which is over 100,000 levels
    deep = compact(prompt("09:01"))[:-2] + ',"images":' + "[" * depth + "]" * depth + "}}"
    rollout([prompt("09:00"), deep, prompt("09:02")], "a")
    assert (counts(), warnings()) == ([("a", 2, 0)], ["codex_line_skipped"])


@pytest.mark.parametrize(
    "stamp", ["0001-01-01T00:00:00.000Z", "9999-12-31T23:59:59.999Z", "0001-01-01T00:00:00+14:00"]
)
def test_impossible_years_are_undated(stamp):
    odd = [record | {"timestamp": stamp} for record in (tool_output("09:00"), reply("09:00"))]
    rollout([prompt("09:00"), *odd, reply("09:02")], "a")
    assert (counts("0001-01-01", "9999-12-31"), warnings(), minutes()) == (
        [("a", 1, 1)],
        ["codex_line_skipped"],
        {"app": 7},
    )


def test_a_file_that_grows_while_it_is_read(monkeypatch):
    path, runs = rollout([*turn("09:00"), *filler("09:01", 12)], "a"), lines.Lines.runs
    pending = [turn("22:00")]

    def growing(self, *arguments, **options):
        for run in runs(self, *arguments, **options):
            yield run
            if pending:
                append(path, pending.pop())

    monkeypatch.setattr(lines.Lines, "runs", growing)
    assert (counts(), warnings()) == ([("a", 2, 2)], [])


class TestWorkers:
    @pytest.fixture(autouse=True)
    def store(self, monkeypatch):
        monkeypatch.setattr(batches, "WORKERS_FROM", 0)
        for hour in range(10, 20):
            rollout(turn(f"{hour}:00"))
            transcript(claude_turn(f"{hour}:30"), f"s{hour}")

    def collect_with(self, executor):
        return worklog.collect(worklog.Range.parse(D, D), worklog.Settings.load(), executor=executor)

    def test_spawned_workers_give_the_same_result(self):
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
            assert self.collect_with(executor) == collect()
            assert multiprocessing.active_children()

    def test_a_killed_worker_loses_nothing(self):
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), os._exit, (9,)) as executor:
            assert self.collect_with(executor) == collect()

    def test_the_library_starts_none_by_itself(self):
        assert len(collect().events) == 20
        assert multiprocessing.active_children() == []

    def test_the_command_uses_them_for_many_files(self):
        for number in range(900):
            rollout(turn("08:00"), f"t{number}")
        assert [
            json.loads(line) for line in cli("events", *ON_D).stdout.splitlines()
        ] == collect().model_dump(mode="json")["events"]
