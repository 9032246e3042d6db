"""Time worklog beside ccusage and ripgrep on generated stores, after checking its counts.

    python benchmarks/run.py [--dir DIR] [--gb 2] [--runs 15]

Needs npm, git, rg, chromium, the extra `dev` and a POSIX system. Every tool runs with a generated folder as its home.
With --dir, the stores and ccusage are kept there for the next run.
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

CCUSAGE = "ccusage@20.0.24"
LAST_DAY = "2026-09-30"
RANGES = {"last two days": "2026-09-29", "last month": "2026-09-01", "all 120 days": "2026-06-03"}
WORKLOG = str(Path(sys.executable).with_name("worklog"))


class Job(NamedTuple):
    home: Path
    command: list[str]
    before: Callable[[], object] = lambda: None  # is not timed

    def environment(self) -> dict[str, str]:
        return {"HOME": str(self.home), "PATH": os.environ["PATH"], "TZ": "UTC"}

    def output(self) -> bytes:
        return subprocess.run(self.command, env=self.environment(), capture_output=True, check=True).stdout

    def measure(self) -> tuple[float, float]:
        """Wall seconds, and the peak MiB of its largest process."""
        quiet = subprocess.DEVNULL
        self.before()
        start = time.perf_counter()
        process = subprocess.Popen(self.command, env=self.environment(), stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{self.command} exited with {process.returncode}")
        return elapsed, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


def settings_file(home: Path, *, cache: bool) -> str:
    """Write a copy of the home's settings that turns the cache on or off. A home without any gets no ledger."""
    own, copy = home / ".config/worklog/config.toml", home / ("cached.toml" if cache else "plain.toml")
    settings = own.read_text() if own.exists() else "[ledger]\nenabled = false\n"
    copy.write_text(f"{settings}[cache]\nenabled = {json.dumps(cache)}\n")
    return str(copy)


def uncached(home: Path, *arguments: str) -> Job:
    return Job(home, [WORKLOG, *arguments, "--config", settings_file(home, cache=False)])


def report(home: Path, since: str) -> Job:
    return uncached(home, "report", "--format", "json", "--since", since, "--until", LAST_DAY)


def cached(job: Job, *, cold: bool = False) -> Job:
    """Return a job from `uncached` with the cache turned on, and with `cold` emptied before each run."""
    clear = partial(shutil.rmtree, job.home / ".cache", ignore_errors=True)
    command = [*job.command[:-1], settings_file(job.home, cache=True)]
    return Job(job.home, command, clear if cold else job.before)


def compare(name: str, ours: Job, against: str, theirs: Job, runs: int) -> None:
    """The two take turns, after a run each that fills the page cache."""
    pairs = [(ours.measure(), theirs.measure()) for _ in range(runs + 1)][1:]
    first, second = zip(*pairs, strict=True)
    ratio = median(a[0] / b[0] for a, b in pairs)
    sides = [
        f"{median(t for t, _ in side):.2f} s, {max(m for _, m in side):.0f} MiB" for side in (first, second)
    ]
    print(f"| {name} | {sides[0]} | {against} | {sides[1]} | {ratio:.2f} |", flush=True)


def store(folder: Path, agent: str, gigabytes: float) -> Path:
    root = folder / f"{agent}-{gigabytes:g}"
    if not (root / "expected.json").exists():
        shutil.rmtree(root, ignore_errors=True)
        script = Path(__file__).with_name(f"{agent}_store.py")
        subprocess.run([sys.executable, script, root, "--gb", str(gigabytes)], check=True, stdout=sys.stderr)
    return root / "home"


def check_counts(home: Path, since: str) -> None:
    job = report(home, since)
    plain = job.output()
    if not plain == cached(job).output() == cached(job).output():
        sys.exit(f"{home}: the cache changes the report since {since}")
    found = json.loads(plain)
    events = [event for day in found["days"] for project in day["projects"] for event in project["events"]]
    fields = {(event["ref"], event["date"]): event["meta"] | event | {"id": event["ref"]} for event in events}
    expected = [
        row
        for row in json.loads((home.parent / "expected.json").read_text())["sessions"]
        if row["date"] >= since
    ]
    wrong = [row for row in expected if not row.items() <= fields.get((row["id"], row["date"]), {}).items()]
    if wrong or len(events) != len(expected):
        sys.exit(f"{home}: {len(events)} events for {len(expected)}; wrong: {wrong[:3]}")


def crowded(home: Path) -> Path:
    """The same store among ten times as many rollouts from the 1,200 days before it."""
    copy = home.parent / "crowded"
    if copy.exists():
        return copy
    draft = shutil.copytree(home, home.parent / "draft", copy_function=os.link, dirs_exist_ok=True)
    count = 10 * len(list(home.rglob("rollout-*")))
    for number in range(count):
        at = datetime(2026, 6, 2, tzinfo=UTC) - timedelta(days=1200 * number / count)
        thread = f"{number:08x}-0000-4000-8000-000000000000"
        path = draft / f".codex/sessions/{at:%Y/%m/%d}/rollout-{at:%Y-%m-%dT%H-%M-%S}-{thread}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        line = {
            "timestamp": f"{at:%Y-%m-%dT%H:%M:%S}.000Z",
            "type": "session_meta",
            "payload": {"id": thread},
        }
        path.write_text(json.dumps(line) + "\n")
        os.utime(path, (at.timestamp(),) * 2)
    return draft.rename(copy)


def ccusage(folder: Path) -> str:
    """Its native binary, without the Node.js launcher."""
    if not (folder / "node_modules/ccusage").exists():
        subprocess.run(["npm", "install", "--prefix", folder, CCUSAGE], check=True, stdout=sys.stderr)
    binary = next(folder.glob("node_modules/@ccusage/*/bin/ccusage"))
    binary.chmod(0o755)
    return str(binary)


def against_peer(name: str, home: Path, peer: list[str], runs: int) -> None:
    for days, since in RANGES.items():
        ours, theirs = (
            report(home, since),
            Job(home, [*peer, "daily", "--json", "--offline", "--since", since]),
        )
        compare(f"{name}, {days}", ours, "ccusage", theirs, runs)
        compare(f"{name}, {days}, cached", cached(ours), "ccusage", theirs, runs)
    whole = report(home, RANGES["all 120 days"])
    compare(f"{name}, all 120 days, filling the cache", cached(whole, cold=True), "without it", whole, runs)


def in_use(home: Path, runs: int) -> None:
    uncached(home, "ledger", "save").output()
    commands = {
        "a morning's report": ["report", "--since", RANGES["last two days"], "--until", LAST_DAY],
        "a month's timesheet": ["timesheet", "--period", LAST_DAY[:7], "--client", "Acme"],
    }
    for name, arguments in commands.items():
        job = uncached(home, *arguments)
        compare(f"In use, {name}, cached", cached(job), "without the cache", job, runs)


def growth(codex: Path, empty: Path, runs: int) -> None:
    day, whole = report(codex, LAST_DAY), report(codex, RANGES["all 120 days"])
    compare("One day among 10× older files", report(crowded(codex), LAST_DAY), "without them", day, runs)
    compare("120 days", whole, "12 days", report(codex, "2026-09-19"), runs)
    compare(
        "120 days", whole, "`rg -c`", Job(codex, ["rg", "-c", "-uu", '"timestamp"', f"{codex}/.codex"]), runs
    )
    compare("`--help`", Job(empty, [WORKLOG, "--help"]), "empty report", report(empty, LAST_DAY), runs)


def absent_sources(empty: Path, runs: int) -> None:
    job = Job(empty, [sys.executable, str(Path(__file__).with_name("absent_sources.py"))])
    costs = [json.loads(job.output()) for _ in range(runs)]
    medians = (f"{name} {median(cost[name] for cost in costs):.1f} ms" for name in costs[0])
    print("\nA source that is not installed:", ", ".join(medians))


def benchmark(folder: Path, gigabytes: float, runs: int) -> None:
    peer, empty = ccusage(folder), folder / "empty"
    homes = {agent: store(folder, agent, gigabytes) for agent in ("codex", "claude")}
    empty.mkdir(exist_ok=True)
    # In a process of its own: a child's peak memory starts at its parent's.
    subprocess.run([sys.executable, __file__, "--check", *homes.values()], check=True)
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n"
    )
    print("| Case | worklog | Against | Its figures | Ratio |\n|---|---|---|---|---|")
    for agent, home in homes.items():
        against_peer(agent.title(), home, [peer, agent], runs)
    in_use(store(folder, "in_use", gigabytes), runs)
    growth(homes["codex"], empty, runs)
    absent_sources(empty, runs)
    review = [Path(__file__).with_name("review.py"), store(folder, "in_use", gigabytes), "--runs", str(runs)]
    subprocess.run([sys.executable, *review], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--dir", type=Path)
    parser.add_argument("--gb", type=float, default=2)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--check", nargs="+", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.check:
        for home in args.check:
            for since in RANGES.values():
                check_counts(home, since)
        return
    if missing := [tool for tool in ("npm", "git", "rg", "chromium", WORKLOG) if not shutil.which(tool)]:
        parser.error(f"{missing[0]} is not installed")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.dir or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        benchmark(folder, args.gb, args.runs)


if __name__ == "__main__":
    main()
