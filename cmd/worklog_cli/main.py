"""The entry point: prepares the streams, and turns errors into exit codes."""

import gc
import io
import os
import sys
from collections.abc import Callable


def main() -> None:
    # A run is short and makes few cycles; collecting them would cost a fifth of its time.
    gc.disable()
    # Looking for pydantic's plugins reads every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    code = execute(sys.argv[1:])
    gc.freeze()  # spares the interpreter a last sweep on its way out
    sys.exit(code)


def execute(arguments: list[str], clock: Callable[[], int] | None = None) -> int | str | None:
    """Run one command in this process, and return its exit code. `clock` stands in for the machine's."""
    try:
        from worklog_cli.app import COMMANDS, make_app

        # Shell completion passes the words in the environment instead.
        app = make_app(COMMANDS if "_WORKLOG_COMPLETE" in os.environ else arguments)
        app(arguments, prog_name="worklog", obj=clock)
    except SystemExit as ended:
        return ended.code
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        return _report_error(error)
    return 0


def _report_error(error: Exception) -> int:
    """Print an expected error with its secrets masked, and return its exit code. A bug is raised again."""
    from worklog.core.errors import RunError, UsageError
    from worklog.masking import Masker
    from worklog_cli.streams import ClosedPipeError, tell

    if isinstance(error, ClosedPipeError):
        if sys.stdout is not None:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    if not isinstance(error, UsageError | RunError | MemoryError | OSError):
        raise error
    for line in Masker().text(str(error) or "out of memory").split("\n"):
        tell(f"error: {line}")
    return 2 if isinstance(error, UsageError) else 1
