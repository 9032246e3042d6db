"""Time worklog beside ccusage and release 1.1 on generated stores, after checking its counts.

    python benchmarks/run.py [--dir DIR] [--gb 2] [--runs 15] [--only WORDS]

Needs npm, git, chromium, the extra `dev` and a POSIX system. Every tool runs with a generated folder as its home.
With --dir, the stores and the other programs are kept there for the next run. --only runs just the cases whose
names hold those words.
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import stores
from stores import LAST_DAY
from timing import HEADER, Case, Command

CCUSAGE = "ccusage@20.0.24"
RELEASE_1_1 = "ac6f546"
RANGES = {"two days": "2026-09-29", "a month": "2026-09-01", "120 days": "2026-06-03"}
AGENTS = {"codex": "Codex", "claude": "Claude Code"}
OF_CCUSAGE = {"codex": {"two days": 0.6, "a month": 0.5, "120 days": 0.5}, "claude": {"120 days": 0.3}}
HERE = Path(__file__).resolve().parent
WORKLOG = str(Path(sys.executable).with_name("worklog"))


def worklog(home: Path, *arguments: str, stores_in: str = "stores") -> Command:
    """Return a command whose ledger and cache start empty."""
    command = Command(home, [WORKLOG, *arguments], home.parent / stores_in)
    empty_stores(command)
    return command


def empty_stores(command: Command) -> None:
    shutil.rmtree(command.stores, ignore_errors=True)


def report(home: Path, since: str) -> Command:
    return worklog(home, "report", "--format", "json", "--since", since, "--until", LAST_DAY)


def without_stores(command: Command, program: str = WORKLOG) -> Command:
    """Return the command with the ledger and the cache both off."""
    settings = command.home.parent / "both-off.toml"
    settings.write_text("[ledger]\nenabled = false\n[cache]\nenabled = false\n")
    return command._replace(words=[program, *command.words[1:], "--config", str(settings)])


def check_counts(home: Path, since: str) -> None:
    """Exit unless a report has the generator's counts, and the same days in its first, second and third run."""
    command = report(home, since)
    days = json.loads(without_stores(command).output())["days"]
    if any(json.loads(command.output())["days"] != days for _ in range(3)):
        sys.exit(f"{home}: the cache or the ledger changes the report since {since}")
    events = [event for day in days for project in day["projects"] for event in project["events"]]
    fields = {(event["ref"], event["date"]): event["meta"] | event | {"id": event["ref"]} for event in events}
    expected = [
        row
        for row in json.loads((home.parent / "expected.json").read_text())["sessions"]
        if row["date"] >= since
    ]
    wrong = [row for row in expected if not row.items() <= fields.get((row["id"], row["date"]), {}).items()]
    if wrong or len(events) != len(expected):
        sys.exit(f"{home}: {len(events)} events for {len(expected)}; wrong: {wrong[:3]}")


def install_ccusage(folder: Path) -> str:
    """Return the path of ccusage's native binary, which needs no Node.js launcher."""
    if not (folder / "node_modules/ccusage").exists():
        subprocess.run(["npm", "install", "--prefix", folder, CCUSAGE], check=True, stdout=sys.stderr)
    binary = next(folder.glob("node_modules/@ccusage/*/bin/ccusage"))
    binary.chmod(0o755)
    return str(binary)


def install_release(folder: Path) -> str:
    """Return the path of release 1.1's program, installed from this clone's history."""
    program = folder / "release/bin/worklog"
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "release"], check=True)
        source = f"git+{HERE.parent.as_uri()}@{RELEASE_1_1}"
        subprocess.run([program.with_name("pip"), "install", "-q", source], check=True, stdout=sys.stderr)
    return str(program)


def with_no_settings(agent: str, home: Path, *, ccusage: str, release: str) -> Iterator[Case]:
    for days, since in RANGES.items():
        name, ours = f"{AGENTS[agent]}, {days}", report(home, since)
        peer = ours._replace(words=[ccusage, agent, "daily", "--json", "--offline", "--since", since])
        first, plain = ours._replace(before=partial(empty_stores, ours)), without_stores(ours)
        yield Case(f"{name}, second run", ours, "ccusage", peer, OF_CCUSAGE[agent].get(days))
        yield Case(f"{name}, first run", first, "both off", plain, 1.3)
        yield Case(f"{name}, both off", plain, "release 1.1", without_stores(ours, release), 1.1)


def in_use(home: Path) -> Iterator[Case]:
    two_days = "report", "--since", RANGES["two days"], "--until", LAST_DAY
    daily, beside_years = worklog(home, *two_days), worklog(home, *two_days, stores_in="five-years")
    timesheet = worklog(home, "timesheet", "--period", LAST_DAY[:7], "--client", "Acme")
    for command in (daily, beside_years):
        command._replace(words=[WORKLOG, "ledger", "save"]).output()
    stores.lengthen_ledger(beside_years.stores, years=5)
    imports = daily._replace(words=[sys.executable, "-c", "import typer, pydantic, pydantic_settings"])
    grown = daily._replace(before=partial(stores.grow_last_day, home))
    yield Case("In use, two days", daily, "the imports", imports, 1.65, "cpu")
    yield Case("In use, two days, grown", grown, "the imports", imports, 2.1, "cpu")
    yield Case("In use, a month's timesheet", timesheet, "the imports", imports, 2.8, "cpu")
    yield Case("In use, two days beside five years of ledger", beside_years, "a month's", daily, 1.2)


def growth(codex: Path, empty: Path) -> Iterator[Case]:
    day, among_older = (without_stores(report(home, LAST_DAY)) for home in (codex, stores.crowded(codex)))
    whole, tenth = (without_stores(report(codex, since)) for since in (RANGES["120 days"], "2026-09-19"))
    yield Case("One day among 10× older files", among_older, "without them", day, 1.5)
    yield Case("All 120 days", whole, "12 days", tenth, 11)
    yield Case("`--help`", worklog(empty, "--help"), "an empty report", report(empty, LAST_DAY), 0.4)


def absent_sources(empty: Path, runs: int) -> None:
    command = Command(empty, [sys.executable, str(HERE / "absent_sources.py")], empty.parent / "stores")
    costs = [json.loads(command.output()) for _ in range(runs)]
    medians = (f"{name} {median(cost[name] for cost in costs):.1f} ms" for name in costs[0])
    print("\nA source that is not installed:", ", ".join(medians))


def cases(folder: Path, homes: dict[str, Path], empty: Path) -> Iterator[Case]:
    ccusage, release = install_ccusage(folder), install_release(folder)
    for agent, home in homes.items():
        yield from with_no_settings(agent, home, ccusage=ccusage, release=release)
    yield from in_use(stores.generated(folder, "in_use", 0.5, days=30))
    yield from growth(homes["codex"], empty)


def benchmark(folder: Path, gigabytes: float, runs: int, only: str) -> None:
    homes, empty = (
        {agent: stores.generated(folder, agent, gigabytes) for agent in AGENTS},
        folder / "empty/home",
    )
    empty.mkdir(parents=True, exist_ok=True)
    if not only:
        # In a process of its own: a child's peak memory starts at its parent's.
        subprocess.run([sys.executable, __file__, "--check", *homes.values()], check=True)
    is_optimised = "--enable-optimizations" in (sysconfig.get_config_var("CONFIG_ARGS") or "")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()} "
        f"built {'with' if is_optimised else 'without'} --enable-optimizations\n\n{HEADER}"
    )
    for case in cases(folder, homes, empty):
        if only.lower() in case.name.lower():
            print(case.compare(runs), flush=True)
    if not only:
        absent_sources(empty, runs)
        review = [HERE / "review.py", stores.generated(folder, "in_use", gigabytes), "--runs", str(runs)]
        subprocess.run([sys.executable, *review], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--dir", type=Path)
    parser.add_argument("--gb", type=float, default=2)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--only", default="")
    parser.add_argument("--check", nargs="+", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.check:
        for home in args.check:
            for since in RANGES.values():
                check_counts(home, since)
        return
    if missing := [tool for tool in ("npm", "git", "chromium", WORKLOG) if not shutil.which(tool)]:
        parser.error(f"{missing[0]} is not installed")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.dir or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        benchmark(folder, args.gb, args.runs, args.only)


if __name__ == "__main__":
    main()
