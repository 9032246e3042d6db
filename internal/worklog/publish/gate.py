"""Decides what a run may show, and masks it."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Self

from worklog.core import paths
from worklog.core.errors import UsageError
from worklog.core.notices import Notice, distinct
from worklog.masking import Masker
from worklog.model import catalog
from worklog.model.project import NO_PROJECT, Project
from worklog.model.session import Session
from worklog.model.timeline import Filter, Stay, Timeline
from worklog.results.sessions import stand_in_title
from worklog.settings import Settings

TITLE_LENGTH = 120

_NO_FILTER = Filter()
_WITHHELD = "a folder or repository could not be read; its name may be that of a hidden project"


class Gate:
    """All text passes it once, on its way out. What it returns is never used as a key."""

    def __init__(
        self, settings: Settings, filter: Filter = _NO_FILTER, owners: Mapping[str, Project] | None = None
    ) -> None:
        mask = Masker.from_settings(settings)
        self.line, self.text = mask.line, cache(mask.text)
        self.filter, self.shows, self._owners = filter, filter.shows, owners or {}

    @classmethod
    def of(cls, timeline: Timeline, settings: Settings) -> Self:
        return cls(settings, timeline.filter, timeline.owners)

    def phrase(self, text: str) -> str:
        """Masked, with its white space folded."""
        return " ".join(self.line(text).split())

    def ticket(self, key: str) -> str:
        """It may have been written in lower case, and a pattern may know only that."""
        lower = " ".join(key.lower().split())
        return masked if (masked := self.phrase(lower)) != lower else self.phrase(key)

    def headline(self, text: str) -> str:
        # Masked first: a secret cut in half would not be recognised.
        line = " ".join(self.text(text).strip().partition("\n")[0].split())
        return line if len(line) <= TITLE_LENGTH else line[: TITLE_LENGTH - 1] + "…"

    def title(self, session: Session, prompt: str = "", started_in: Project = NO_PROJECT) -> tuple[str, bool]:
        """The stored name, else the prompt if one may be shown, else the id; and whether it says anything.

        A name tells of where the session started, which may be a hidden client's.
        """
        is_anothers = (started_in.client or started_in.excluded) and not self.shows(started_in)
        if title := ("" if is_anothers else self.phrase(session.title)) or self.headline(prompt):
            return title, True
        return stand_in_title(session.source, self.line(session.id)), False

    def files(self, changed: list[str], directory: str, project: Project) -> list[str]:
        """Those that a session in `directory` may name: it may have changed some in a hidden project."""
        if self.filter.may_hide:
            changed = [
                path for path in changed if self._shows_folder(paths.folder_of(path), directory, project)
            ]
        return list(map(self.line, changed))

    def shows_stay(self, stay: Stay) -> bool:
        """A folder inside a session's start counts with it, though it may be a hidden project's."""
        if not self.filter.may_hide:
            return True
        folder = paths.portable(stay.directory)
        return self.shows(stay.project) and self._shows_folder(folder, folder, stay.project)

    def _shows_folder(self, folder: str, directory: str, project: Project) -> bool:
        owner = self._owners[folder]
        if owner == project or self.shows(owner):
            return True
        inside = paths.portable(directory) in paths.lineage(folder)
        return inside and not owner.excluded and owner.client in ("", project.client)

    def notices(self, notices: Iterable[Notice]) -> list[Notice]:
        """Each once, and without the name of anything that is hidden."""
        return distinct(Notice(n.code, n.level, n.source, self.line(self._message(n))) for n in notices)

    def require_billable(self, timeline: Timeline) -> None:
        if timeline.bars_to_billing:
            raise UsageError("\n".join(bar.message for bar in self.notices(timeline.bars_to_billing)))

    def _message(self, notice: Notice) -> str:
        if not self.filter.may_hide:
            return notice.message
        if notice.directory:
            # Agents name their folders after projects in ways that cannot be decoded.
            is_encoded = (
                notice.source in catalog.AGENTS and catalog.facts(notice.source).folders_name_projects
            )
            if (is_encoded and self.filter.has_exclusions) or not self.shows(self._owners[notice.directory]):
                return _WITHHELD
        if notice.source in ("manual", "calendar"):
            return re.sub(r"(?s)'.*'", "'…'", notice.message)  # the cell or the file may be anyone's
        return notice.message
