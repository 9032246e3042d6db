"""What reading the sources gives: sessions, evidence and manual entries, and where they were looked for."""

from msgspec import Struct

from worklog.model.evidence import Command, Commit, Meeting
from worklog.model.project import Project
from worklog.model.session import Session


class ManualEntry(Struct, frozen=True):
    start: int
    end: int
    project: str
    client: str = ""
    note: str = ""
    repository: str = ""  # as resolved when the ledger saved it; for a name, its project's folder
    row: str = ""  # what the ledger knows it by
    ticket: str = ""
    billable: bool | None = None  # None leaves it to its project

    @property
    def removes(self) -> bool:
        return self.project == "-"

    def is_billable_in(self, project: Project) -> bool:
        return project.billable if self.billable is None else self.billable


class Activity(Struct):
    """Everything that happened in some stretch of time."""

    sessions: list[Session] = []
    commits: list[Commit] = []
    commands: list[Command] = []
    entries: list[ManualEntry] = []
    meetings: list[Meeting] = []

    def extend(self, other: "Activity") -> None:
        for name in self.__struct_fields__:
            getattr(self, name).extend(getattr(other, name))


class SearchedPlace(Struct, frozen=True):
    path: str
    exists: bool


class Census(Struct, frozen=True):
    """Where one source looked, and how many files or repositories it read."""

    places: list[SearchedPlace] = []
    files: int = 0
