"""What worklog needs of a scheduler, and how it calls the scheduler's program."""

import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from typing import ClassVar

from worklog.core import paths
from worklog.core.errors import RunError, reason
from worklog.results.schedule import JobState, Piece
from worklog.schedule.plan import Plan

_TIMEOUT_SECONDS = 60


class Scheduler(ABC):
    """One of the systems' schedulers, which holds at most one job of worklog's. Its methods raise RunError."""

    name: str  # for --scheduler
    title: str  # for sentences
    program: str  # the program that controls the scheduler
    environment: ClassVar[dict[str, str]] = {}  # for that program
    advice = ""  # what a user should know once the job is installed

    def is_installed(self) -> bool:
        return self._path() is not None

    def is_available(self) -> bool:
        """Tell whether the scheduler can be given a job."""
        return self.is_installed()

    @abstractmethod
    def pieces(self, plan: Plan) -> list[Piece]:
        """Return what `install` would write. Raises UsageError if this scheduler cannot spell the plan."""

    @abstractmethod
    def require_room(self) -> None:
        """Raise RunError if installing would write over something that is not worklog's."""

    @abstractmethod
    def install(self, pieces: list[Piece]) -> None:
        """Write the job and turn it on, in place of any earlier one."""

    @abstractmethod
    def state(self) -> JobState: ...

    @abstractmethod
    def remove(self) -> None:
        """Take out the job, whose state is not "absent"."""

    def hand_made(self) -> list[str]:
        """Say how to remove each job that the user has set up by hand for the same work."""
        return []

    def _path(self) -> str | None:
        if paths.ON_WINDOWS:
            # A search there starts in the current folder, which may be anyone's repository.
            system = os.environ.get("SYSTEMROOT", r"C:\Windows")
            return shutil.which(os.path.join(system, "System32", f"{self.program}.exe"))
        return shutil.which(self.program)

    def _ask(self, *arguments: str, input: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run the scheduler's program, whatever its exit code."""
        if not (path := self._path()):
            raise RunError(f"{self.program} is not installed, so {self.title} cannot be used.")
        environment = os.environ | self.environment
        try:
            return subprocess.run(
                [path, *arguments],
                input=input,
                env=environment,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise RunError(f"{self.program} gave no answer in {_TIMEOUT_SECONDS} s.") from None
        except OSError as error:
            raise RunError(f"{self.program} could not be run: {reason(error)}") from None

    def _do(self, *arguments: str, input: bytes = b"") -> None:
        """Run the scheduler's program, and raise RunError if it fails."""
        done = self._ask(*arguments, input=input)
        if done.returncode:
            raise RunError(f"`{self.program} {' '.join(arguments)}` failed: {complaint(done)}")


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """Return what a failed program said, on one line."""
    return " ".join(done.stderr.decode(errors="replace").split()) or f"exit code {done.returncode}"
