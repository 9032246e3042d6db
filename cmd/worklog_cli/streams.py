"""Results go to stdout or a file, and everything else to stderr."""

import errno
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from worklog.core import files
from worklog.core.errors import RunError, reason
from worklog_cli.options import STDOUT_NAMES

_QUIET_SECONDS, _REDRAW_SECONDS = 0.7, 0.1


class ClosedPipeError(Exception):
    """Whoever read stdout has gone, as `head` does."""


def emit(result: str | bytes, output: str | None = None) -> None:
    """Write a result to the file `output`, or to stdout."""
    data = result.encode(errors="replace") if isinstance(result, str) else result
    if output not in (None, *STDOUT_NAMES):
        try:
            files.replace_file(Path(os.path.expanduser(str(output))), data)
        except OSError as error:
            raise RunError(f"cannot write {output}: {reason(error)}") from None
        return
    try:
        # Past Python's buffer, so that a failed write is not tried again on the way out.
        rest = memoryview(data)
        while rest:
            rest = rest[_write(rest) :]
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL):
            raise ClosedPipeError from None
        raise RunError(f"cannot write to stdout: {reason(error)}") from None


def _write(data: memoryview) -> int:
    """Write to stdout without a buffer, and return how many bytes it took."""
    if sys.stdout is None:
        raise BrokenPipeError
    count: int | None = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer).write(data)
    if count is None:
        time.sleep(0.01)  # a non-blocking pipe is full
    return count or 0


def require_reader() -> None:
    """Raise ClosedPipeError if stdout's reader has gone, even when there is nothing to write."""
    import select

    if hasattr(select, "poll") and sys.stdout is not None:
        poller = select.poll()
        poller.register(sys.stdout, select.POLLERR)
        if any(events & select.POLLERR for _, events in poller.poll(0)):
            raise ClosedPipeError


def tell(line: str) -> None:
    """Print a line on stderr, unless that is closed."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(line, file=sys.stderr, flush=True)


def is_terminal(output: str | None = None) -> bool:
    """Tell whether a result for `output` would go to a terminal."""
    return output in (None, "-") and sys.stdout is not None and sys.stdout.isatty()


def can_ask() -> bool:
    """Tell whether an answer could come from a terminal."""
    return sys.stdin is not None and sys.stdin.isatty()


def agrees(question: str) -> bool:
    """Ask a question on the terminal, and tell whether the answer is yes. With no terminal it is no."""
    if not can_ask():
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def is_watched() -> bool:
    """Tell whether messages go to a terminal."""
    return sys.stderr is not None and sys.stderr.isatty()


class Progress:
    """Draws a progress bar on a terminal's stderr, once a run has taken long enough to need it."""

    def __init__(self) -> None:
        self._wanted = is_watched() and os.environ.get("TERM") != "dumb"
        self._next_draw, self._drawn = time.monotonic() + _QUIET_SECONDS, False

    def __call__(self, label: str, fraction: float) -> None:
        if self._wanted and (now := time.monotonic()) >= self._next_draw:
            self._next_draw, self._drawn = now + _REDRAW_SECONDS, True
            bar = "━" * int(fraction * 30)
            print(f"\r\x1b[KReading {label} {bar:─<30} {fraction:4.0%}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._drawn:
            self._drawn = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
