"""The base classes of the sources that are no agents, and what reading any source gives.

Evidence is a record of work that is no session, such as a commit. A record is live if it was just read from
its source, and saved if it comes from the ledger, worklog's copy of past days.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Generic, Protocol, Self

from msgspec import Struct
from msgspec.structs import replace

from worklog.core import clock
from worklog.core.notices import Notice
from worklog.model.activity import Activity, Census, SearchedPlace
from worklog.model.evidence import Record
from worklog.model.session import Session
from worklog.settings.job import Job


class Window(Struct, frozen=True):
    """The instants between which the sources are read: a range, and as much around it as can change its hours."""

    start: int
    end: int

    @classmethod
    def of_whole_days(cls, start: int, end: int) -> Self:
        """Return the whole days in UTC that a stretch touches. The ledger keeps those, so what is read can be saved."""
        return cls(max(0, clock.midnight_before(start)), min(clock.LATEST, clock.midnight_after(end)))

    @property
    def dates(self) -> tuple[date, date]:
        """The window's first and last day in UTC."""
        return clock.utc_dates(self.start, self.end)

    def overlaps(self, start: int, end: int) -> bool:
        return start < self.end and end > self.start


class Reading(Struct, frozen=True, kw_only=True):
    """What one source gave in one run."""

    # None if nothing could be read, which is not the same as nothing having happened.
    activity: Activity | None
    census: Census
    notices: Sequence[Notice] = ()
    complete: bool = True  # nothing that the source holds was missed
    bars_to_billing: Sequence[Notice] = ()  # those of the notices after which no bill can be trusted
    dated_notices: Sequence[tuple[Window, Notice]] = ()  # each is only for a range that overlaps its window
    # For each input that is known to end, such as an export: that time, and the warning for closing any later day.
    ends: Sequence[tuple[int, Notice]] = ()


class Folders(Protocol):
    """What a source may ask about the user's folders. `projects.repositories.Repositories` describes each answer."""

    def root_of(self, directory: str, remote: str = "", saved_root: str = "") -> str: ...
    def roots_used_with_agents(self) -> set[str]: ...
    def is_in_repository(self, directory: str) -> bool: ...
    def folder_of_rule(self, directory: str) -> str: ...


class Source(ABC):
    """A source that is no agent. One is made for each run."""

    def __init__(self, job: Job, folders: Folders) -> None:
        self.job, self.folders = job, folders

    @abstractmethod
    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Return what the source holds in the window, unmasked.

        `sessions` are those of the window, if the catalog says that this source needs them.
        """


class SavedEvidence(Struct, Generic[Record], frozen=True, kw_only=True):
    """What one machine has saved of one source."""

    records: list[Record]
    by_this_machine: bool
    as_saved: Callable[[str], str]  # masks live text as the ledger does, so that the two can be compared


class EvidenceSource(Source, Generic[Record]):
    """A source of evidence. It needs only `read`, unless its records can change after they were saved.

    The other methods are also called while the source is not read, as the ledger may still hold its records.
    """

    def merge(self, live: list[Record], saved: Sequence[SavedEvidence[Record]]) -> list[Record]:
        """Return each record once. A live one replaces its saved copy, but keeps the saved repository and branch."""
        by_id = {record.id: record for machine in reversed(saved) for record in machine.records}
        for record in live:
            by_id[record.id] = with_saved_whereabouts(record, by_id.get(record.id, record))
        return sorted(by_id.values(), key=lambda record: (record.start, record.id))

    def to_report(self, live: list[Record], saved: Sequence[SavedEvidence[Record]]) -> list[Record]:
        """Return the live and saved records that a report counts."""
        return self.merge(live, saved)

    def to_save(self, live: list[Record], saved: Sequence[SavedEvidence[Record]]) -> list[Record]:
        """Return the live records as the ledger should keep them. They are merged into each saved day afterwards."""
        return live


def with_saved_whereabouts(live: Record, saved: Record) -> Record:
    """Give a live record its saved copy's repository and branch, as folders go and reflogs expire."""
    return replace(live, repository=live.repository or saved.repository, branch=saved.branch or live.branch)


def census_of(places: Iterable[Path], files: int) -> Census:
    """Note where a source looked, whether each place exists, and how many files were read."""
    return Census([SearchedPlace(str(place), os.path.lexists(place)) for place in places], files)
