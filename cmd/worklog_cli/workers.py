"""The command's worker processes, started only when the library asks for them."""

import gc
import os
import signal
import sys
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor

_MOST_WORKERS = 8


class Workers:
    """Holds a pool of processes from the first call of `executor` until `stop`."""

    def __init__(self) -> None:
        self._pool: Executor | None = None

    def executor(self) -> "Executor | None":
        """Return the pool, starting it if need be, or None if there is one core or no pool can start."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        if self._pool is None and cores > 1:
            import multiprocessing
            from concurrent.futures import ProcessPoolExecutor

            # Forking saves each worker its imports, but is safe only on Linux, and only without threads.
            method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
            try:
                self._pool = ProcessPoolExecutor(
                    min(cores, _MOST_WORKERS), multiprocessing.get_context(method), _prepare_worker
                )
            except (OSError, NotImplementedError):
                return None  # a sandbox without semaphores
        return self._pool

    def stop(self) -> None:
        if self._pool is not None:
            import multiprocessing

            for worker in multiprocessing.active_children():
                worker.kill()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None


def _prepare_worker() -> None:
    """Set up a new worker so that it ignores Ctrl-C and ends when its parent does."""
    import multiprocessing

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=leave_with_parent, daemon=True).start()
