"""The draft's file, which stays until its changes are in the manual file."""

import os
from pathlib import Path
from typing import NamedTuple, Self

from worklog.core import files, paths
from worklog.core.errors import RunError, UsageError, reason


class DraftFile(NamedTuple):
    path: Path

    @classmethod
    def create(cls, text: str) -> Self:
        made = cls(_folder() / f"draft-{os.urandom(3).hex()}.csv")
        try:
            files.state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
            _folder().mkdir(mode=0o700, exist_ok=True)
            for path in (made._as_opened, made.path):
                files.replace_file(path, text.encode(errors="replace"))
        except OSError as error:
            raise RunError(f"cannot write in {paths.short(_folder())}: {reason(error)}") from None
        return made

    @classmethod
    def latest(cls) -> Self:
        drafts = [cls(path) for path in _folder().glob("draft-*.csv") if cls(path)._as_opened.exists()]
        if not drafts:
            raise UsageError("no draft has been kept. Leave out --resume.")
        return max(drafts, key=lambda draft: draft.path.stat().st_mtime_ns)

    @property
    def _as_opened(self) -> Path:
        return self.path.with_suffix(".opened")

    def texts(self) -> tuple[str, str]:
        """As it was first opened, and as it is now."""
        try:
            saved = files.decode_text(self.path.read_bytes()).removeprefix("\ufeff")
            return self._as_opened.read_bytes().decode(), saved
        except (OSError, ValueError) as error:
            raise UsageError(f"the draft could not be read: {reason(error)}. Save it as UTF-8.") from None

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._as_opened.unlink(missing_ok=True)


def _folder() -> Path:
    return files.state_dir() / "drafts"
