"""The gate, which decides what a run may show, and masks the secrets in it."""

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
    """Hides what a run's filter hides, and masks all text on its way out.

    Text passes it once. What it returns is never used as a key, as two texts can be masked alike. It holds the
    `filter`, and the project of each folder that it may have to judge. Three methods are bound directly, for speed:

    - `text(text)` masks the secrets in a text, and keeps its line breaks.
    - `line(text)` masks them too, and turns line breaks and tabs into spaces. It is for names and paths.
    - `shows(project)` tells whether the filter shows a project.
    """

    def __init__(
        self, settings: Settings, filter: Filter = _NO_FILTER, owners: Mapping[str, Project] | None = None
    ) -> None:
        mask = Masker.from_settings(settings)
        self.line, self.text = mask.line, cache(mask.text)
        self.filter, self.shows, self._owners = filter, filter.shows, owners or {}

    @classmethod
    def for_timeline(cls, timeline: Timeline, settings: Settings) -> Self:
        """Return the gate that hides what the timeline's filter hides, and masks by the settings' patterns."""
        return cls(settings, timeline.filter, timeline.owners)

    def phrase(self, text: str) -> str:
        """Mask the text, trim it, and turn each run of white space into one space."""
        return " ".join(self.line(text).split())

    def ticket(self, key: str) -> str:
        """Mask a ticket's key as a phrase, trying its lower-case spelling first.

        The key may have been written in lower case, and a pattern may know only that spelling.
        """
        lower = " ".join(key.lower().split())
        masked_lower = self.phrase(lower)
        return masked_lower if masked_lower != lower else self.phrase(key)

    def headline(self, text: str) -> str:
        """Mask the text and return its first line, with single spaces, cut to `TITLE_LENGTH` characters."""
        # Masked first: a secret cut in half would not be recognised.
        line = " ".join(self.text(text).strip().partition("\n")[0].split())
        return line if len(line) <= TITLE_LENGTH else line[: TITLE_LENGTH - 1] + "…"

    def title(self, session: Session, prompt: str = "", started_in: Project = NO_PROJECT) -> tuple[str, bool]:
        """Return a session's masked title, and whether it says more than the session's id.

        The title is the stored name, else the headline of `prompt`, else a stand-in made of the id. The name is
        left out if the session started in an excluded project or a hidden client's, as it tells of the work there.
        """
        is_name_hidden = (started_in.client or started_in.excluded) and not self.shows(started_in)
        name = "" if is_name_hidden else self.phrase(session.title)
        if title := name or self.headline(prompt):
            return title, True
        return stand_in_title(session.source, self.line(session.id)), False

    def files(self, changed: list[str], directory: str, project: Project) -> list[str]:
        """Mask the paths that a session in `directory` changed, and drop those in a hidden project."""
        if self.filter.may_hide:
            changed = [
                path for path in changed if self._shows_folder(paths.folder_of(path), directory, project)
            ]
        return list(map(self.line, changed))

    def shows_stay(self, stay: Stay) -> bool:
        """Tell whether a directory that a session was in (its "stay") may be named.

        The stay's project is not enough to go by: a folder inside the one where the session started counts with
        that one, though it may belong to a hidden project.
        """
        if not self.filter.may_hide:
            return True
        folder = paths.portable(stay.directory)
        return self.shows(stay.project) and self._shows_folder(folder, folder, stay.project)

    def _shows_folder(self, folder: str, directory: str, project: Project) -> bool:
        """Tell whether a session that works on `project` in `directory` may name a folder.

        It may name a hidden project's folder only if that lies inside `directory`, and is neither excluded nor
        another client's.
        """
        owner = self._owners[folder]
        if owner == project or self.shows(owner):
            return True
        is_inside = paths.portable(directory) in paths.lineage(folder)
        return is_inside and not owner.excluded and owner.client in ("", project.client)

    def notices(self, notices: Iterable[Notice]) -> list[Notice]:
        """Mask the notices' messages, take out what may name a hidden project, and drop repeats."""
        return distinct(
            Notice(n.code, n.level, n.source, self.line(self._without_hidden_names(n))) for n in notices
        )

    def require_billable(self, timeline: Timeline) -> None:
        """Raise UsageError, with masked messages, if the timeline has notices after which no bill can be trusted."""
        if timeline.bars_to_billing:
            raise UsageError("\n".join(bar.message for bar in self.notices(timeline.bars_to_billing)))

    def _without_hidden_names(self, notice: Notice) -> str:
        """Return a notice's message, still unmasked, with nothing that may name a hidden project.

        A message about a folder that may be hidden is replaced whole. One about the manual file or a calendar loses
        what it quotes.
        """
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
