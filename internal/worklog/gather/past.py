"""The one way to the past: what the sources hold of some days, merged with what the ledger holds.

A record is "live" if a source has it now, and "saved" if the ledger does. "Evidence" is a record of work that is no
session, such as a commit. The "window" is the time that is read.
"""

from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from worklog.core import files
from worklog.core.disk_answers import DiskAnswers
from worklog.core.notices import Notice
from worklog.core.text_search import Query
from worklog.gather.evidence import with_saved_evidence
from worklog.gather.gatherer import Gatherer
from worklog.history.saved_history import SavedHistory
from worklog.manual.saved_rows import with_saved_entries
from worklog.model import catalog
from worklog.model.activity import ManualEntry
from worklog.model.evidence import Evidence
from worklog.model.session import Session
from worklog.settings.job import Job
from worklog.sources.reading.request import Request
from worklog.sources.source import Window

ALL_SOURCES = frozenset(catalog.NAMES)


class Past:
    """The live and the saved records of one window. A report is made from it, and a save then keeps its live ones.

    Making one reads the manual file and the ledger's days. The other sources are read when first asked for. The
    `gatherer` keeps what they said of themselves, and `disk_answers` what was learned of the user's folders.
    """

    def __init__(
        self,
        job: Job,
        window: Window | Callable[[list[ManualEntry]], Window],
        *,
        sources: frozenset[str] = ALL_SOURCES,
        cuts: tuple[int, ...] = (),
        query: Query = (),
        is_for_hours: bool = False,
    ) -> None:
        """The `window` may be a function of the manual entries. `Request` and `Gatherer` explain the last three."""
        self.settings, self.began = job.settings, job.clock()
        self.disk_answers: DiskAnswers = {}
        self.has_all_sources = sources == ALL_SOURCES
        # Asking for the ledger by name means all that it holds.
        self.asked_sources = ALL_SOURCES if sources == {"ledger"} else sources
        self.gatherer = Gatherer(job, sources, is_for_hours=is_for_hours)
        self._window_for = window if callable(window) else lambda entries: window
        self._read_manual_file()
        self.window = self._window_for(self.live_entries or [])
        self.history = SavedHistory(job.settings, self.gatherer.machines, self.window)
        self._request = Request(cuts=cuts, query=query)

    def _read_manual_file(self) -> None:
        self._manual_revision = self._revision_of_manual_file()
        self.live_entries = self.gatherer.read_entries()

    def catch_up(self) -> bool:
        """Read the manual file again if it has changed. Return whether its entries still call for this window."""
        if self.is_outdated:
            self._read_manual_file()
        return self._window_for(self.live_entries or []) == self.window

    def _revision_of_manual_file(self) -> tuple[int, ...]:
        return files.file_revision(str(self.settings.sources.manual.file))

    @property
    def is_outdated(self) -> bool:
        """Whether the manual file has changed since it was read. All other sources only grow."""
        return self._manual_revision != self._revision_of_manual_file()

    @property
    def has_whole_manual_file(self) -> bool:
        """Whether every row of the manual file was read, so that `live_entries` may replace the saved ones."""
        return self.live_entries is not None and self.gatherer.readings["manual"].complete

    @cached_property
    def _counted_besides_agents(self) -> list[str]:
        is_enabled = self.settings.sources.is_enabled
        return [name for name in catalog.OTHER_SOURCES if name in self.asked_sources and is_enabled(name)]

    def merged_entries(self) -> tuple[list[ManualEntry], list[Notice]]:
        """Return the live and the saved manual entries, even outside the window, with notices of those left out."""
        if "manual" not in self._counted_besides_agents:
            return [], []
        return with_saved_entries(self.live_entries, self.history, self.settings)

    @cached_property
    def live_sessions(self) -> list[Session]:
        settings, window = self.settings, self.window
        return self.gatherer.read_sessions(
            replace(
                self._request,
                start=window.start,
                end=window.end,
                prompts=settings.include_prompts,
                timezone=settings.timezone,
            )
        )

    @cached_property
    def sessions(self) -> list[Session]:
        """The live and the saved sessions, each once."""
        return self.history.merged_with(self.live_sessions)

    @cached_property
    def live_evidence(self) -> dict[str, list[Evidence]]:
        """The live evidence by source. Some sources need the sessions to know where to look."""
        return self.gatherer.read_evidence(self.window, self.sessions)

    def merged_evidence(self) -> list[Evidence]:
        """Return what counts of the live and the saved evidence, each record once."""
        return with_saved_evidence(
            self.live_evidence, self.history, self.gatherer, self._counted_besides_agents
        )
