"""Reading the files that people edit, and replacing files safely."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from worklog.errors import RunError, reason

_LOCK_WAIT_SECONDS = 900


def decode_text(data: bytes) -> str:
    """Text as editors and spreadsheets save it: UTF-8 or UTF-16, else Windows-1252."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    if data[:200].count(0) > len(data[:200]) // 4:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252")


def replace_file(path: Path, data: bytes) -> None:
    """Write all of `data` or nothing, readable by the owner alone."""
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
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


@contextmanager
def locked(job: str) -> Iterator[None]:
    """Wait until no other run on this machine is doing `job`. A killed run leaves no lock behind."""
    from filelock import FileLock, Timeout

    lock = FileLock(state_dir() / f"{job}.lock", timeout=_LOCK_WAIT_SECONDS, mode=0o600)
    try:
        state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise RunError(f"another run is still busy with the {job}. Try again when it has ended.") from None
    except OSError as error:
        raise RunError(f"cannot write in {short(state_dir())}: {reason(error)}") from None
    try:
        yield
    finally:
        lock.release()


def home() -> Path:
    return Path(os.path.expanduser("~"))


def place(variable: str, default: str) -> Path:
    """The folder that an environment variable names, or else `default` under the home folder."""
    value = os.environ.get(variable)
    return Path(os.path.expanduser(value)) if value else home() / default


def state_dir() -> Path:
    return place("XDG_STATE_HOME", ".local/state") / "worklog"


def data_dir() -> Path:
    return place("XDG_DATA_HOME", ".local/share")


def short(path: str | Path) -> str:
    """The path as people write it, with `~` for the home folder."""
    text, prefix = str(path), str(home()).rstrip(os.sep)
    return "~" + text[len(prefix) :] if prefix and (text + os.sep).startswith(prefix + os.sep) else text
