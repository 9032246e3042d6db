"""Runs two commands in turns, and prints how their times compare."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Literal, NamedTuple

HEADER = "| Case | worklog | Against | Its figures | Ratio | At most |\n|---|---|---|---|---|---|"
_FOLDERS = {"XDG_DATA_HOME": ".local/share", "XDG_CACHE_HOME": ".cache", "XDG_STATE_HOME": ".local/state"}


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float  # seconds, with those of its children
    memory: float  # the peak MiB of its largest process


class Command(NamedTuple):
    """A command line, to be run with a generated folder as its home."""

    home: Path
    words: list[str]
    stores: Path  # takes the home's place for worklog's ledger, cache and state
    before: Callable[[], object] = lambda: None  # is not timed

    def environment(self) -> dict[str, str]:
        folders = {variable: str(self.stores / folder) for variable, folder in _FOLDERS.items()}
        return {"HOME": str(self.home), "PATH": os.environ["PATH"], "TZ": "UTC", **folders}

    def output(self) -> bytes:
        self.before()
        return subprocess.run(self.words, env=self.environment(), capture_output=True, check=True).stdout

    def measure(self) -> Cost:
        quiet = subprocess.DEVNULL
        self.before()
        start = time.perf_counter()
        process = subprocess.Popen(self.words, env=self.environment(), stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{self.words} exited with {process.returncode}")
        memory = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
        return Cost(wall, usage.ru_utime + usage.ru_stime, memory)


class Case(NamedTuple):
    """One row of the results."""

    name: str
    ours: Command
    against: str
    theirs: Command
    at_most: float | None = None
    clock: Literal["wall", "cpu"] = "wall"

    def compare(self, runs: int) -> str:
        """Let the two take turns, after a run each that fills the page cache, and return the row."""
        pairs = [(self.ours.measure(), self.theirs.measure()) for _ in range(runs + 1)][1:]
        ratio = median(getattr(ours, self.clock) / getattr(theirs, self.clock) for ours, theirs in pairs)
        ours, theirs = (
            f"{median(getattr(cost, self.clock) for cost in costs):.2f} s, "
            f"{max(cost.memory for cost in costs):.0f} MiB"
            for costs in zip(*pairs, strict=True)
        )
        return f"| {self.name} | {ours} | {self.against} | {theirs} | {ratio:.2f} | {self.at_most or ''} |"
