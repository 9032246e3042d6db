"""Reads many traces, in worker processes when there are enough bytes to pay for them."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from worklog.reading.request import Request
from worklog.sources.agent import Agent, Parsed, Trace
from worklog.sources.jsonl import JsonlAgent

if TYPE_CHECKING:
    from concurrent.futures import Executor

WORKERS_FROM = 96 << 20
_COST_OF_A_FILE = 128 << 10
_SMALLEST_BATCH, _BATCHES = 4 << 20, 64


class Work(NamedTuple):
    """How a caller lets a run use the machine, and hears how far it is."""

    executor: "Callable[[], Executor | None]" = lambda: None
    progress: Callable[[str, float], None] = lambda label, fraction: None


def read_all(agent: Agent, traces: list[Trace], request: Request, work: Work) -> list[Parsed]:
    """The results, in the order of `traces`."""
    efforts = {
        trace: _COST_OF_A_FILE + (agent.effort(trace, request) if isinstance(agent, JsonlAgent) else 0)
        for trace in traces
    }
    total, done = sum(efforts.values()), 0
    results: dict[Trace, Parsed] = {}

    def take(parsed: Parsed) -> None:
        nonlocal done
        results[parsed.trace] = parsed
        done += efforts[parsed.trace]
        work.progress(agent.name, done / total)

    worth_it = isinstance(agent, JsonlAgent) and total - max(efforts.values(), default=0) >= WORKERS_FROM
    if worth_it and isinstance(agent, JsonlAgent) and (executor := work.executor()):
        for parsed in _in_workers(executor, type(agent), _batches(efforts), request):
            take(parsed)
    # Also whatever a killed worker left undone.
    for trace in traces:
        if trace not in results:
            take(agent.read(trace, request))
    return [results[trace] for trace in traces]


def _batches(efforts: dict[Trace, int]) -> Iterator[list[Trace]]:
    """Largest first, so that no worker is left alone with a long file at the end."""
    target = max(_SMALLEST_BATCH, sum(efforts.values()) // _BATCHES)
    batch: list[Trace] = []
    size = 0
    for trace in sorted(efforts, key=efforts.__getitem__, reverse=True):
        batch.append(trace)
        size += efforts[trace]
        if size >= target:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _in_workers(
    executor: "Executor", kind: type[JsonlAgent], batches: Iterator[list[Trace]], request: Request
) -> Iterator[Parsed]:
    from concurrent.futures import BrokenExecutor, as_completed

    try:
        futures = [executor.submit(_read_batch, kind, batch, request) for batch in batches]
        for future in as_completed(futures):
            yield from future.result()
    except (BrokenExecutor, OSError, MemoryError):
        return


def _read_batch(kind: type[JsonlAgent], traces: list[Trace], request: Request) -> list[Parsed]:
    return [kind.read(trace, request) for trace in traces]
