"""One run's use of the cache: what it may read and write, and what must be kept out."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Protocol

from worklog.core.disk_answers import remembered
from worklog.masking import Masker
from worklog.model.evidence import Evidence
from worklog.model.session import Session
from worklog.settings.job import Job
from worklog.sources.cache.database import Access, Database
from worklog.sources.cache.generation import generation_of
from worklog.sources.cache.revisions import revision_of

# Results kept for a repository or a large file: enough for a day's, a week's, a month's and a save's window.
WINDOWS_KEPT = 4

_revision_at_this_reading = remembered(revision_of)  # a save reuses those that its command took


class ExcludedProjects(Protocol):
    """Tells which records are an excluded project's. `gather.exclusions.Exclusions` describes each answer."""

    def has_folder(self, path: str) -> bool: ...
    def touches(self, session: Session) -> bool: ...
    def has_evidence(self, record: Evidence) -> bool: ...


class Cache:
    """The `database` as a job may use it. With the cache off, that is an empty store which takes nothing in.

    Each file's revision is taken once, so make a new one for each reading of the sources.
    """

    def __init__(self, job: Job, excluded: ExcludedProjects) -> None:
        self.job, self.excluded = job, excluded
        access: Access = "write" if job.fills_cache else "read"
        self.database = Database(
            partial(generation_of, job.settings), access if job.settings.cache.enabled else "none"
        )
        self.revision_of, self._is_tidy = cache(_revision_at_this_reading), False

    @cached_property
    def masked(self) -> Callable[[str], str]:
        """The function that masks a text. What it would change must not be stored."""
        return Masker.from_settings(self.job.settings).text

    def tidy(self) -> None:
        """Forget the files that have changed or are gone, and all prompts once the settings no longer allow them."""

        def is_unwanted(path: bytes, revision: bytes, has_prompts: bool) -> bool:
            return (has_prompts and not self.job.may_store_prompts) or revision != self.revision_of(path)

        if not self._is_tidy:
            self._is_tidy = True
            self.database.drop(is_unwanted)
