"""Helpers that use the disk: decoding edited files, replacing files safely, locks, and the usual folders."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from worklog.core import clock, paths
from worklog.core.disk_answers import remembered
from worklog.core.errors import BusyError, RunError, reason

_LOCK_WAIT_SECONDS = 900
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode_text(data: bytes) -> str:
    """Decode text in any encoding that editors and spreadsheets save, and drop its byte order mark.

    Raises UnicodeDecodeError, a ValueError, for anything else.
    """
    return data.decode(encoding_of(data)).removeprefix("\ufeff")


def encoding_of(data: bytes) -> str:
    """Guess the encoding of a text file. UTF-8 wins if it fits, and is also the answer if nothing does."""
    from charset_normalizer import from_bytes

    # The defaults take a row of short, accented words for noise, and believe any "encoding=" in a note.
    guesses = from_bytes(data, cp_isolation=_ENCODINGS, threshold=0.5, preemptive_behaviour=False)
    encodings = [guess.encoding for guess in guesses]
    # On a short file, the library can rank "â‚¬5" above "€5".
    return "utf_8" if "utf_8" in encodings or not encodings else encodings[0]


@remembered
def real_path(path: str) -> str:
    """Resolve the links in a portable path. One that is relative or cannot be resolved is returned as it is."""
    if not path.startswith("/") or len(path) > paths.LONGEST or paths.is_foreign(path):
        return path
    try:
        return paths.portable(os.path.realpath(paths.native(path)))
    except (OSError, ValueError):
        return path


def written_at(path: str | Path) -> int | None:
    """Return the instant of a file's last change, or None if that cannot be read."""
    try:
        return int(os.path.getmtime(path) * clock.SECOND)
    except (OSError, ValueError):
        return None


def file_revision(path: str) -> tuple[int, ...]:
    """Return a value that changes when the file does. It is empty if the file is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode


def replace_file(path: Path, data: bytes, *, keep_mode: bool = False) -> None:
    """Replace a file with all of `data`, or leave it as it was.

    Only its owner can read the new file, unless `keep_mode` gives it the old file's permissions.
    """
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


def make_private_folder(folder: Path) -> None:
    """Create a folder, and any that are missing above it, so that only their owner can read them."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def locked(resource: str, *, wait: bool = True) -> Iterator[None]:
    """Hold this machine's lock on a resource such as "ledger", after waiting for any run that has it.

    Raises BusyError, which names the `resource`, after too long a wait, or at once without `wait`. A killed run
    leaves no lock behind.
    """
    from filelock import FileLock, Timeout

    lock_file = state_dir() / f"{resource.replace(' ', '-')}.lock"
    lock = FileLock(lock_file, timeout=_LOCK_WAIT_SECONDS if wait else 0, mode=0o600)
    try:
        make_private_folder(state_dir())
        lock.acquire()
    except Timeout:
        raise BusyError(
            f"another run is still busy with the {resource}. Try again when it has ended."
        ) from None
    except OSError as error:
        raise RunError(f"cannot write in {paths.short(state_dir())}: {reason(error)}") from None
    try:
        yield
    finally:
        lock.release()


def path_from_env(variable: str, default: str) -> Path:
    """Return the path that an environment variable names, or else `default` under the home folder."""
    value = os.environ.get(variable)
    return Path(os.path.expanduser(value)) if value else paths.home(default)


def state_dir() -> Path:
    """Return worklog's own folder for what it remembers on this machine, such as locks."""
    return path_from_env("XDG_STATE_HOME", ".local/state") / "worklog"


def data_dir() -> Path:
    """Return the folder in which all programs keep the user's data; worklog's is one level down."""
    return path_from_env("XDG_DATA_HOME", ".local/share")
