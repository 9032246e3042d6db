"""Reads many traces (stored sessions), in worker processes when there are enough bytes to pay for them."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from worklog.settings.job import Job
from worklog.sources.agents.abilities import ReadsInWorkers
from worklog.sources.agents.agent import Agent, Links, Parsed, Trace
from worklog.sources.reading.request import Request

if TYPE_CHECKING:
    from concurrent.futures import Executor

WORKERS_FROM = 40 << 20  # bytes
_COST_OF_A_FILE = 128 << 10  # what opening one is counted as, in bytes
_SMALLEST_BATCH, _BATCHES = 4 << 20, 64

Reader = Callable[[Trace, Request], Parsed[Links]]


def read_all(agent: Agent[Links], traces: list[Trace], request: Request, job: Job) -> list[Parsed[Links]]:
    """Read the traces, reporting progress, and return the results in their order."""
    costs = dict.fromkeys(traces, _COST_OF_A_FILE)
    from_workers: Iterator[Parsed[Links]] = iter(())
    if isinstance(agent, ReadsInWorkers):
        costs = {trace: _COST_OF_A_FILE + agent.bytes_to_read(trace, request) for trace in traces}
        # However many workers there are, one of them has the largest file to itself.
        shareable = sum(costs.values()) - max(costs.values(), default=0)
        if shareable >= WORKERS_FROM and (executor := job.executor()):
            from_workers = _read_in_workers(executor, agent.reader(), _batches(costs), request)
    total, done = sum(costs.values()), 0
    results: dict[Trace, Parsed[Links]] = {}

    def take(parsed: Parsed[Links]) -> None:
        nonlocal done
        results[parsed.trace] = parsed
        done += costs[parsed.trace]
        job.progress(agent.name, done / total)

    for parsed in from_workers:
        take(parsed)
    # Read the rest here: all of them without workers, or what a killed worker left undone.
    for trace in traces:
        if trace not in results:
            take(agent.read(trace, request))
    return [results[trace] for trace in traces]


def _batches(costs: dict[Trace, int]) -> Iterator[list[Trace]]:
    """Group the traces into batches of about equal cost.

    The largest come first, so that no worker is left alone with a long file at the end.
    """
    target = max(_SMALLEST_BATCH, sum(costs.values()) // _BATCHES)
    batch: list[Trace] = []
    size = 0
    for trace in sorted(costs, key=costs.__getitem__, reverse=True):
        batch.append(trace)
        size += costs[trace]
        if size >= target:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read_in_workers(
    executor: "Executor", read: Reader[Links], batches: Iterator[list[Trace]], request: Request
) -> Iterator[Parsed[Links]]:
    """Yield results as the workers finish their batches. If the pool breaks, stop without an error."""
    from concurrent.futures import BrokenExecutor, as_completed

    try:
        futures = [executor.submit(_read_batch, read, batch, request) for batch in batches]
        for future in as_completed(futures):
            yield from future.result()
    except (BrokenExecutor, OSError, MemoryError):
        return


def _read_batch(read: Reader[Links], traces: list[Trace], request: Request) -> list[Parsed[Links]]:
    return [read(trace, request) for trace in traces]
