"""Reading the files that people edit, and replacing files safely."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from worklog.core import clock, paths
from worklog.core.errors import RunError, reason

_LOCK_WAIT_SECONDS = 900
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode_text(data: bytes) -> str:
    """Text as editors and spreadsheets save it. Raises UnicodeDecodeError, a ValueError, for anything else."""
    return data.decode(encoding_of(data)).removeprefix("\ufeff")


def encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # The defaults take a row of short, accented words for noise, and believe any "encoding=" in a note.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=0.5, preemptive_behaviour=False)
    # On a short file, the library can rank "â‚¬5" above "€5".
    return min((reading.encoding for reading in readings), key=lambda name: name != "utf_8", default="utf_8")


def real_path(path: str) -> str:
    """A portable path with its links resolved."""
    if not path.startswith("/") or len(path) > paths.LONGEST:
        return path
    try:
        return paths.portable(os.path.realpath(paths.native(path)))
    except (OSError, ValueError):
        return path


def written_at(path: str | Path) -> int | None:
    """The instant of its last change; None if that cannot be read."""
    try:
        return int(os.path.getmtime(path) * clock.SECOND)
    except (OSError, ValueError):
        return None


def replace_file(path: Path, data: bytes, *, keep_mode: bool = False) -> None:
    """Write all of `data` or nothing, readable by the owner alone unless it keeps the old file's mode."""
    import tempfile

    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/null, must not be replaced.
        path.write_bytes(data)
        return
    path = Path(os.path.realpath(path))
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".worklog-", suffix=".tmp")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if keep_mode and path.exists():
            os.chmod(draft, path.stat().st_mode)
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


@contextmanager
def locked(job: str) -> Iterator[None]:
    """Wait until no other run on this machine is doing `job`. A killed run leaves no lock behind."""
    from filelock import FileLock, Timeout

    lock = FileLock(state_dir() / f"{job.replace(' ', '-')}.lock", timeout=_LOCK_WAIT_SECONDS, mode=0o600)
    try:
        state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise RunError(f"another run is still busy with the {job}. Try again when it has ended.") from None
    except OSError as error:
        raise RunError(f"cannot write in {paths.short(state_dir())}: {reason(error)}") from None
    try:
        yield
    finally:
        lock.release()


def place(variable: str, default: str) -> Path:
    """The folder that an environment variable names, or else `default` under the home folder."""
    value = os.environ.get(variable)
    return Path(os.path.expanduser(value)) if value else paths.home() / default


def state_dir() -> Path:
    return place("XDG_STATE_HOME", ".local/state") / "worklog"


def data_dir() -> Path:
    return place("XDG_DATA_HOME", ".local/share")
