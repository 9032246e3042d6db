"""The cache changes no byte of any output. FUZZ_ROUNDS=100 makes the seeded test a long one."""

import os
import random
import resource
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import zstandard

from support.history import (
    D,
    append,
    claude_turn,
    configure,
    day,
    iso,
    later,
    line,
    pi_line,
    pi_session,
    rollout,
    session_of,
    set_mtime,
    tool_output,
    transcript,
    turn,
)
from support.run import COMMAND, ON_D, cli, cli_json, counts, install_recording, recordings, unprivileged
from worklog import Settings
from worklog.core import clock
from worklog.core.disk_answers import remembering
from worklog.core.errors import RunError
from worklog.model import catalog
from worklog.settings.job import Job
from worklog.sources.cache import erasing, generation, readings, revisions
from worklog.sources.cache.store import Cache
from worklog.sources.loading import load_agent
from worklog.sources.reading.lines import Lines
from worklog.sources.reading.request import Request
from worklog.sources.reading.scan import Scan

# The command needs no setting, but the library fills the cache only if one says so.
ON, OFF = "[cache]\nenabled = true\n", "[cache]\nenabled = false\n"
NO_LEDGER = "[ledger]\nenabled = false\n"  # or else the cache holds what that does, too
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "4"))
TOKEN = "ghp_" + "x7Kq2mVb9TzR4nWd6JpY" * 2


@pytest.fixture(autouse=True)
def database(home):
    configure(ON)
    return home / ".cache/worklog/cache.sqlite"


@pytest.fixture
def opened(monkeypatch):
    """The files that are parsed from now on."""
    paths, run = [], Scan.run
    monkeypatch.setattr(Scan, "run", lambda scan: paths.append(Path(scan.path)) or run(scan))
    return paths


def settle():
    """A file that has only just changed is not cached."""
    time.sleep(0.03)


def both(*arguments, settings=""):
    """A command's output with the cache and without it."""
    outputs = []
    for cache in (ON, OFF):
        configure(settings + cache)
        done = cli(*arguments, now="9 12:00")
        outputs.append((done.stdout, done.stderr))
    return outputs


def read(agent="codex", request=None, *, is_excluded=lambda session: False, **options):
    """The sessions that the cache gives, for a job with these options."""
    job, request = Job(Settings.load(), **options), request or Request()
    source, cache = load_agent(agent, job.settings), Cache(job, SimpleNamespace(touches=is_excluded))
    parts = readings.ParseCache(cache, request).read(source, source.find(request).traces)
    cache.tidy()
    return source.relate(parts).sessions


def at(time):
    return clock.from_iso(iso(time))


class History:
    """Sessions of three agents around D, which change in every way that a file can."""

    def __init__(self, rng):
        self.rng, self.files, self.count = rng, {}, 0
        for _ in range(8):
            self.add()

    def records(self, agent, start):
        rng, records = self.rng, []
        for _ in range(rng.randint(1, 4)):
            end, said = (
                later(start, rng.uniform(0, 40)),
                rng.choice(["Fix it", "ACME-7 login", f"Use {TOKEN}"]),
            )
            if agent == "codex":
                filler = [tool_output(later(start, 0.1), "x" * rng.choice([9, 9, 9, 1_500_000]))]
                records += turn(start, end, said, files=["a.py"], middle=filler)
            elif agent == "claude-code":
                records += claude_turn(start, end, said)
            else:
                records += [pi_line(start, "user", said), pi_line(end, "assistant", "Done")]
            start = later(end, rng.choice([1, 20, 600, 3000, -90]))
        return records

    def moment(self):
        return later("-6 00:00", self.rng.uniform(0, 10 * 24 * 60))

    def add(self):
        agent = self.rng.choice(["codex", "codex", "claude-code", "pi"])
        self.count += 1
        writer = {"codex": rollout, "claude-code": transcript, "pi": pi_session}[agent]
        records = self.records(agent, self.moment())
        self.files[path := writer(records, f"s{self.count}")] = agent
        if self.rng.random() < 0.7:
            set_mtime(path, max(record["timestamp"] for record in records))

    def change(self):
        rng = self.rng
        path = rng.choice(sorted(self.files))
        data, before = path.read_bytes(), path.stat()
        match "delete" if path.suffix == ".zst" else rng.choice(CHANGES):
            case "append":
                append(path, self.records(self.files[path], self.moment()))
            case "garbage":
                append(path, ["{broken}"] * rng.choice([1, 30]))
            case "rewrite":
                path.write_bytes(data.replace(b"/r/app", b"/r/web").replace(b":2", b":3"))
                os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
            case "truncate":
                path.write_bytes(data[: rng.randrange(len(data) + 1)])
            case "compress" if self.files[path] == "codex":
                path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(data))
                self.files[path.with_suffix(".jsonl.zst")] = self.files.pop(path)
                path.unlink()
            case "delete":
                del self.files[path]
                path.unlink()
                self.add()


CHANGES = ["append", "append", "garbage", "rewrite", "truncate", "compress", "delete"]
ZONES = ["UTC", "Asia/Kathmandu", "Pacific/Honolulu"]
SETTINGS = [
    "",
    "",
    "include_prompts = true\n",
    '[redact]\npatterns = ["login"]\n',
    '[time]\nday_start = "04:15"\n',
]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_cached_and_plain_output_are_equal_whatever_happens_to_the_files(seed, opened, monkeypatch):
    monkeypatch.setattr(readings, "LARGEST_FILE", 2_500_000)
    history, spared = History(rng := random.Random(seed)), 0
    for _ in range(12):
        for _ in range(rng.randint(0, 2)):
            history.change()
        if rng.random() < 0.8:
            settle()
        settings = rng.choice(SETTINGS)
        for _ in range(3):
            first = rng.randint(-8, 3)
            since = rng.choice([day(first), day(-20), iso(f"{first} 10:07:30")])
            when = (
                "--since",
                since,
                "--until",
                day(first + rng.choice([1, 3, 30])),
                "--tz",
                rng.choice(ZONES),
            )
            command = rng.choice([("report", "-f", "json"), ("events",), ("timesheet", "--explain")])
            cached, plain = both(*command, *when, settings=settings)
            assert cached == plain
        opened.clear()
        configure(settings + ON)
        cli(*command, *when)
        with_cache = len(opened)
        configure(settings + OFF)
        cli(*command, *when)
        spared += len(opened) - 2 * with_cache
    assert spared > 12


@pytest.mark.parametrize("agent", ["codex", "claude-code", "pi"])
def test_every_recording_reads_the_same_from_the_cache(agent):
    for name in recordings(f"{agent}/*"):
        install_recording(name)
    settle()
    for since in ("2025-01-01", "2026-01-01", "2026-12-25", "2026-12-25"):
        cached, plain = both("report", "-f", "json", "--prompts", "--since", since, "--until", "2026-12-31")
        assert cached == plain and agent in cached[0]


FAR_FILES = {
    "a turn far out of order": lambda filler: rollout(
        turn("-9 09:00", middle=filler) + turn("09:00") + turn("-9 10:00", middle=filler * 20)
    ),
    "an earlier file of a thread": lambda filler: (
        rollout([*turn("-9 09:00", middle=filler), line("-9 10:00", "turn_context", cwd="/r/web")], "s1"),
        rollout(turn("09:00"), "s1"),
    ),
}


class TestWhatIsRead:
    def test_one_reading_serves_every_range(self, opened):
        paths = {rollout(turn("09:00"), "inside"), rollout(turn("-3 09:00") + turn("10:00"), "across")}
        settle()
        assert sorted(counts()) == [("across", 1, 1), ("inside", 1, 1)] and set(opened) == paths
        opened.clear()
        assert counts(day(-3), day(-3)) == [("across", 1, 1)] and len(counts(day(-9), D)) == 3
        assert opened == []

    def test_a_range_that_ends_among_the_lines_of_one_quarter_reads_afresh(self, opened):
        work = [tool_output(f"09:0{minute}", "x") for minute in (2, 4, 6)]
        path = rollout(turn("09:00", "09:10", middle=work))
        settle()
        for end, last, expected in [
            ("09:05", "09:04", [path]),
            ("09:11", "09:10", [path]),  # the first result had more marks than other ranges get
            ("09:12", "09:10", []),
            ("09:03", "09:02", [path]),
        ]:
            opened.clear()
            (session,) = read(request=Request(end=at(end)))
            assert (session.times()[-1], opened) == (at(last), expected)

    @pytest.mark.parametrize(
        ("largest", "read_for", "most"),
        [(1 << 20, D, 0.2), (32 << 20, day(-60), 0.05)],
        ids=["a large file is sought in", "a file far from the range is left at its head"],
    )
    def test_filling_it_does_not_read_everything(self, database, monkeypatch, largest, read_for, most):
        days = [
            turn(f"{n} 09:00", middle=[tool_output(f"{n} 09:00", "x" * 50_000)] * 2) for n in range(-40, 1)
        ]
        path, sizes, runs = rollout([record for each in days for record in each]), [], Lines.runs

        def counted(lines, *arguments, **options):
            for buffer, end in runs(lines, *arguments, **options):
                sizes.append(end)
                yield buffer, end

        monkeypatch.setattr(Lines, "runs", counted)
        monkeypatch.setattr(readings, "LARGEST_FILE", largest)
        settle()
        start = at(f"{read_for}T00:00:00Z")
        read(request=Request(start=start, end=start + clock.DAY))
        assert 0 < sum(sizes) < most * path.stat().st_size

    def test_a_large_file_is_read_once_for_each_of_its_last_windows(self, opened, monkeypatch):
        monkeypatch.setattr(readings, "LARGEST_FILE", 0)
        path = rollout([record for offset in range(-40, 1, 10) for record in turn(f"{offset} 09:00")], "long")
        settle()

        def is_read(offset):
            opened.clear()
            assert counts(day(offset)) == [("long", 1, 1)]
            return path in opened

        assert list(map(is_read, [0, -10, 0, -10])) == [True, True, False, False]
        assert list(map(is_read, [-20, -30, -40, -10, 0])) == [True, True, True, False, True]
        append(path, turn("10:00"))
        assert counts() == [("long", 2, 2)]

    @pytest.mark.parametrize("write", FAR_FILES.values(), ids=list(FAR_FILES))
    def test_it_knows_no_more_of_a_far_file_than_a_fresh_reading(self, write):
        write([tool_output("-9 09:00", "x" * 100_000)])
        settle()
        request = Request(start=at("00:00"), end=at("1 00:00"))
        fresh = read(request=request)
        read()
        assert read(request=request) == fresh

    def test_a_copy_outside_the_range_changes_nothing_inside_it(self, monkeypatch):
        copied = claude_turn("-1 23:50", "00:10")
        transcript(copied[:1], "a")
        transcript(copied + claude_turn("09:00"), "b")
        settle()
        request = Request(start=at("00:00"), end=at("1 00:00"))
        cold, warm = read("claude-code", request), read("claude-code", request)
        monkeypatch.setattr(readings, "LARGEST_FILE", 0)
        configure(OFF)
        assert cold == warm == read("claude-code", request)

    def test_a_field_of_an_odd_type(self, database):
        rollout(turn("09:00"), "s1", history_base={"thread_id": "x", "end_ordinal_exclusive": True})
        settle()
        assert counts() == counts() == [("s1", 1, 1)]

    def test_the_ledger_is_saved_alike(self, database, home):
        History(random.Random(1))
        settle()
        saved = []
        for name, cache in (("plain", OFF), ("cold", ON), ("warm", ON)):
            configure(f'[ledger]\nenabled = true\ndir = "~/{name}"\n{cache}')
            cli("ledger", "save", now="9 12:00")
            saved.append({path.name: path.read_bytes() for path in (home / name).rglob("2026-*.jsonl")})
        assert saved[0] and saved[0] == saved[1] == saved[2]

    def test_other_code_reads_afresh(self, database, opened, monkeypatch):
        path = rollout(turn("09:00"))
        settle()
        counts()
        monkeypatch.setattr("worklog.sources.cache.store.generation_of", lambda settings: 7)
        assert counts() == counts() and opened == [path, path]

    def test_all_code_that_parses_or_masks_is_watched_for_changes(self):
        modules = ["worklog.masking"] + [
            f"worklog.sources.agents.{reference.partition(':')[0]}"
            for facts in catalog.AGENTS.values()
            for reference in (facts.load, facts.parser, facts.driver)
        ]
        program = f"import sys, {', '.join(modules)}; print(*sys.modules)"
        loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
        paths = {
            name.removeprefix("worklog.").replace(".", "/") for name in loaded if name.startswith("worklog.")
        }
        unwatched = {path for path in paths if not path.startswith(generation._PARSING_FOLDERS)}
        assert unwatched <= {"sources", "version"}

    def test_a_file_that_can_no_longer_be_read_is_a_warning(self, database):
        path = rollout(turn("09:00"))
        settle()
        counts()
        path.chmod(0)
        assert "codex_file_skipped" in cli("events", *ON_D, **unprivileged()).stderr


class TestWhatIsKept:
    def test_nothing_while_it_is_off(self, home, database, opened):
        path = rollout(turn("09:00"))
        settle()
        configure(OFF)
        assert counts() and not (home / ".cache").exists()
        configure(ON)
        counts()
        configure(OFF)
        before = database.read_bytes()
        opened.clear()
        assert counts() and opened == [path]
        path.unlink()
        assert not counts() and database.read_bytes() == before

    def test_a_job_that_only_reads_it_writes_nothing(self, home, database, opened):
        first = rollout(turn("09:00"), "first")
        settle()
        assert read(fills_cache=False) and not (home / ".cache").exists()
        read()
        before, second = database.read_bytes(), rollout(turn("10:00"), "second")
        settle()
        opened.clear()
        assert len(read(fills_cache=False)) == 2 and opened == [second]
        first.unlink()
        for settings in ("", '[redact]\npatterns = ["another generation"]'):
            configure(settings)
            assert len(read(fills_cache=False)) == 1 and database.read_bytes() == before

    def test_nothing_of_an_excluded_project(self, database):
        transcript(claude_turn("09:00", cwd="/r/merger"), "hidden")
        transcript([{"type": "ai-title", "aiTitle": "Plan the merger"}], "placeless")
        transcript(claude_turn("10:00"), "shown")
        settle()
        assert len(read("claude-code", is_excluded=lambda session: session.cwd == "/r/merger")) == 3
        assert b"shown" in database.read_bytes() and b"merger" not in database.read_bytes()

    def test_it_is_private_and_follows_its_variable(self, database, home, monkeypatch):
        rollout(turn("09:00"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(home / "moved"))
        settle()
        counts()
        (file,) = (home / "moved/worklog").iterdir()
        assert stat.S_IMODE(file.stat().st_mode) == 0o600 and not database.exists()
        assert [stat.S_IMODE(folder.stat().st_mode) for folder in file.parents[:2]] == [0o700, 0o700]

    def test_only_first_lines_only_by_the_setting_and_never_a_secret(self, database):
        rollout(turn("09:00", text="Plan the merger\nwith Initech"), "plain")
        rollout(turn("10:00", text=f"Use {TOKEN}"), "secret")
        transcript([*claude_turn("11:00"), {"type": "ai-title", "aiTitle": f"Rotate {TOKEN}"}])
        settle()

        def held(*flags):
            cli(*flags, *ON_D)
            return [
                word
                for word in ("merger", "Initech", "Done", TOKEN)
                if word.encode() in database.read_bytes()
            ]

        assert held("report", "--prompts") == held("report") == []
        configure("include_prompts = true")
        assert held("report") == held("search", "Initech") == held("report", "--no-prompts") == ["merger"]
        configure("")
        assert held("report") == []

    @pytest.mark.parametrize(("setting", "flag"), [("true", "--no-prompts"), ("false", "--prompts")])
    def test_a_flag_for_one_run_loses_nothing(self, opened, setting, flag):
        rollout(turn("09:00", text="Plan the merger"))
        settle()
        configure(f"include_prompts = {setting}")
        usual = cli("report", *ON_D).stdout
        assert ("merger" in cli("report", flag, *ON_D).stdout) == (flag == "--prompts")
        opened.clear()
        assert cli("report", *ON_D).stdout == usual and opened == []

    def test_nothing_of_a_file_that_is_gone(self, database):
        gone, _ = rollout(turn("-30 09:00"), "gone", cwd="/r/merger"), rollout(turn("09:00"), "kept")
        settle()
        counts(day(-40), D)
        assert b"merger" in database.read_bytes()
        gone.unlink()
        counts()
        assert b"merger" not in database.read_bytes() and b"gone" not in database.read_bytes()

    def test_nothing_that_was_removed_from_a_file(self, database):
        path = rollout(turn("-30 09:00", text="Plan the merger"))
        settle()
        configure(f"include_prompts = true\n{NO_LEDGER}")
        cli("report", "--since", day(-40))
        assert b"merger" in database.read_bytes()
        path.write_text("")
        cli("report", *ON_D)
        assert b"merger" not in database.read_bytes()

    def test_no_prompt_of_an_originator_that_is_excluded_later_and_no_user_of_a_remote(self, database):
        rollout(
            turn("09:00", text="Plan the merger"), git={"repository_url": "https://s3same@example.com/a/b"}
        )
        settle()
        configure(f"include_prompts = true\n{NO_LEDGER}")
        cli("report", *ON_D)
        assert [word in database.read_bytes() for word in (b"merger", b"example.com/a/b", b"s3same")] == [
            True,
            True,
            False,
        ]
        configure(f'include_prompts = true\n{NO_LEDGER}[sources.codex]\nexclude_originators = ["codex-tui"]')
        cli("report", *ON_D)
        assert not database.exists() or b"merger" not in database.read_bytes()


class TestSecrets:
    SECRET_IN = {  # noqa: RUF012
        "a title": lambda: transcript(
            [*claude_turn("09:00"), {"type": "ai-title", "aiTitle": f"Rotate {TOKEN} now"}]
        ),
        "a prompt": lambda: rollout(turn("09:00", text=f'Use "{TOKEN}"\tor \\ password={TOKEN[4:]} here')),
        "a changed file": lambda: rollout(turn("09:00", files=[f"/r/app/{TOKEN}.txt"])),
        "a branch": lambda: transcript(claude_turn("09:00", gitBranch=f"ACME-7-{TOKEN}")),
    }

    @pytest.mark.parametrize("write", SECRET_IN.values(), ids=list(SECRET_IN))
    def test_its_file_is_cached_without_it(self, database, opened, write):
        agent = "claude-code" if ".claude" in write().parts else "codex"
        configure(f"include_prompts = true\n{ON}")
        settle()
        fresh = read(agent, Request(prompts=True))
        opened.clear()
        assert read(agent, Request(prompts=True)) == fresh and opened == []
        assert TOKEN in repr(fresh) and b"x7Kq" not in database.read_bytes()

    def test_two_that_are_masked_alike_stay_apart(self, opened):
        files = [f"/r/app/{TOKEN}.txt", f"/r/app/{TOKEN[:-1]}Z.txt"]
        rollout(turn("09:00", files=files))
        settle()
        read()
        opened.clear()
        assert [path for _, path in read()[0].files] == files and opened == []

    def test_its_gap_is_not_filled_from_a_file_that_has_changed_during_the_run(self):
        path = self.SECRET_IN["a title"]()
        settle()
        with remembering({}):  # a save goes by the revisions that its command took, perhaps hours before
            read("claude-code")
            path.write_text(path.read_text().replace(TOKEN, "the key that was pasted here " * 2 + "and so"))
            assert read("claude-code")[0].title.endswith("here and so now")

    def test_one_in_the_files_path_alone_keeps_the_file_out(self, database):
        configure(f'[redact]\npatterns = ["merger"]\n{ON}')
        path = transcript(claude_turn("09:00"))
        path.parent.rename(path.parent.with_name("-r-merger"))
        settle()
        assert read("claude-code") and not database.exists()

    def test_one_in_the_directory_or_in_a_compressed_file_keeps_the_file_out(self, database):
        configure(f'[redact]\npatterns = ["big_deal"]\n{ON}')
        transcript(claude_turn("09:00", cwd="/r/big_deal"))
        plain = rollout(
            turn("09:00", files=[f"/r/app/{TOKEN}.txt"], middle=[tool_output("09:00", TOKEN)] * 9)
        )
        plain.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(plain.read_bytes()))
        plain.unlink()
        settle()
        assert read("claude-code") and read() == read() != [] and not database.exists()

    def test_a_trackers_token_starts_it_afresh(self, database):
        rollout(turn("09:00", files=["/r/app/sesame-open-up.txt"]))
        settle()
        read()
        assert b"sesame" in database.read_bytes()
        configure(f'{ON}[trackers.work]\nkind = "toggl"\ntoken = "sesame-open-up"\nworkspace = 1')
        read()
        assert b"sesame" not in database.read_bytes()


class TestErasing:
    @pytest.fixture
    def filled(self, database):
        for number in range(40):
            rollout(turn("09:00"), f"s{number}", cwd="/r/merger" if number % 3 else "/r/app")
        settle()
        read()
        return database

    def test_chosen_sessions_leave_no_trace_even_while_it_is_off(self, filled):
        configure(OFF)
        settings = Settings.load()
        held = erasing.cached_sessions(settings)
        erasing.erase_sessions(settings, [each for each in held if each.session.cwd == "/r/merger"])
        assert (len(held), len(erasing.cached_sessions(settings))) == (40, 14)
        assert b"merger" not in filled.read_bytes() and list(filled.parent.iterdir()) == [filled]

    def test_nothing_is_created(self, home):
        erasing.erase_sessions(Settings(), erasing.cached_sessions(Settings()))
        assert not (home / ".cache").exists()

    @pytest.mark.parametrize(
        "spoil",
        [
            lambda path: configure('[redact]\npatterns = ["another generation"]'),
            lambda path: path.write_bytes(b"merger" * 100),
            lambda path: path.write_bytes(path.read_bytes().replace(b"/r/merger", b"/R/merger")),
        ],
        ids=["another generation", "no database", "damaged rows"],
    )
    def test_what_cannot_be_listed_goes_whole(self, filled, spoil):
        spoil(filled)
        settings = Settings.load()
        assert (
            all(each.session.cwd == "/r/app" for each in erasing.cached_sessions(settings))
            and filled.exists()
        )
        erasing.erase_sessions(settings, [])
        assert not filled.exists()

    def test_a_locked_one_does_not_pass_for_empty(self, filled, monkeypatch):
        monkeypatch.setattr("worklog.sources.cache.database._ERASING_WAIT_SECONDS", 0)
        with closing(sqlite3.connect(filled)) as other, pytest.raises(RunError, match="busy with the cache"):
            other.execute("begin exclusive")
            erasing.cached_sessions(Settings.load())


@pytest.fixture
def expected(database):
    """The events of a store that the cache has been filled from."""
    for number in range(30):
        session_of("codex", [(later("09:00", number), later("09:01", number))], f"s{number}")
    settle()
    cached, plain = both("events", *ON_D)
    configure(ON)
    assert cached == plain
    return plain


def events(**options):
    done = cli("events", *ON_D, **options)
    return done.stdout, done.stderr


class TestFaults:
    def test_any_damage_costs_only_time(self, database, expected):
        whole, rng = database.read_bytes(), random.Random(1)
        for _ in range(15 * ROUNDS):
            damaged = bytearray(whole[: rng.choice([len(whole)] * 4 + [rng.randrange(1, len(whole))])])
            for _ in range(rng.choice([1, 5, 200])):
                damaged[rng.randrange(min(len(damaged), rng.choice([200, len(whole)])))] = rng.randrange(256)
            database.write_bytes(damaged)
            assert events() == expected

    def test_it_mends_itself(self, database, expected, opened):
        database.write_bytes(b"not a database" * 100)
        assert events() == expected
        opened.clear()
        assert events() == expected and opened == []

    @pytest.mark.parametrize("make", [Path.mkdir, os.mkfifo])
    def test_something_else_in_its_place(self, database, expected, make):
        database.unlink()
        make(database)
        assert events() == expected

    def test_locked(self, database, expected):
        with closing(sqlite3.connect(database)) as other:
            other.execute("begin exclusive")
            assert events(timeout=60) == expected
        assert database.exists()

    @pytest.mark.parametrize("is_filled", [True, False])
    def test_read_only(self, database, expected, is_filled):
        database.chmod(0o400) if is_filled else database.unlink()
        database.parent.chmod(0o500)
        for path in Path.home().rglob("*s1.jsonl"):
            path.touch()
        assert events(timeout=60, **unprivileged()) == expected

    def test_a_full_disk(self, database, expected):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

        database.unlink()
        assert events(preexec_fn=limit) == expected == events()

    def test_concurrent_runs(self, database, expected):
        database.unlink()
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        runs = [subprocess.Popen([*COMMAND, "events", *ON_D], **options) for _ in range(5)]
        assert [run.communicate(timeout=120) for run in runs] == [expected] * 5 and events() == expected

    def test_a_run_killed_while_it_writes(self, database, expected):
        for path in Path.home().rglob("rollout-*"):
            path.touch()
        dying = (
            "import os, sqlite3, sys; from worklog_cli.main import execute; connect = sqlite3.connect\n"
            "def traced(*arguments, **options):\n"
            "    connection = connect(*arguments, **options)\n"
            "    connection.execute('pragma cache_size = 1')\n"
            "    connection.set_trace_callback(lambda query: query == 'COMMIT' and connection.total_changes"
            " and os.kill(os.getpid(), 9))\n"
            "    return connection\n"
            "sqlite3.connect = traced; execute(sys.argv[1:])"
        )
        assert subprocess.run([sys.executable, "-c", dying, "events", *ON_D]).returncode == -9
        assert stat.S_IMODE(Path(f"{database}-journal").stat().st_mode) == 0o600
        assert events() == events() == expected


class TestCommands:
    def test_sources_shows_its_size_and_clear_removes_it(self, database, expected):
        size = database.stat().st_size
        assert cli_json("sources", *ON_D)["cache"] == {"enabled": True, "path": str(database), "bytes": size}
        held = f"{round(size / 1000)} kB in ~/.cache/worklog/cache.sqlite"
        assert f"cache: {held}\n" in cli("sources", *ON_D).stdout
        configure(OFF)
        assert f"cache: off; `worklog cache clear` removes its {held}\n" in cli("sources", *ON_D).stdout
        assert cli("cache", "clear").stdout.startswith("Removed ~/.cache/worklog/cache.sqlite (")
        assert not database.exists() and cli("cache", "clear").stdout == "There is no cache.\n"


def test_a_file_just_written_is_not_settled_where_the_ctime_is_its_creation(monkeypatch):
    """That is so on Windows."""
    now = time.time_ns() | 1
    status = SimpleNamespace(st_ino=1, st_size=1, st_mtime_ns=now, st_ctime_ns=now - 10**12)
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda path: status)
        revision = revisions.revision_of(b"HEAD")
    assert not revisions.is_settled(revision, by=now)
