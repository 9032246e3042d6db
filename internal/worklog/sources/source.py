"""What a source that is no agent offers, and what reading any source gives."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from worklog.core.notices import Notice
from worklog.job import Job
from worklog.model.activity import Activity, Census, SearchedPlace
from worklog.model.evidence import CalendarScope
from worklog.model.session import Session


class Window(Struct, frozen=True):
    start: int
    end: int


class Reading(Struct, frozen=True, kw_only=True):
    activity: (
        Activity | None
    )  # None if nothing could be read, which is not the same as nothing having happened
    census: Census
    notices: Sequence[Notice] = ()
    complete: bool = True  # nothing that the source holds was missed
    bars_to_billing: Sequence[Notice] = ()  # those of the notices after which no bill can be trusted
    agents_commands: frozenset[int] = frozenset()  # their times, as a ledger may hold them as the person's
    calendars: Sequence[CalendarScope] = ()  # which may overrule the meetings that a ledger holds


class RootFinder(Protocol):
    def __call__(self, directory: str, remote: str = "", saved: str = "") -> str:
        """The portable path of the directory's repository, or else of the directory."""


class Source(ABC):
    def __init__(self, job: Job, root_of: RootFinder) -> None:
        self.job, self.root_of = job, root_of

    @abstractmethod
    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Its text is raw. `sessions` are those of the window, if the catalog says that it needs them."""


def census_of(places: Iterable[Path], files: int) -> Census:
    return Census([SearchedPlace(str(place), os.path.lexists(place)) for place in places], files)
