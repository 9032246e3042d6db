"""Tells what a filtered run may show."""

import os
import posixpath
import re
from collections.abc import Sequence

from worklog.masking import Masker
from worklog.model import Notice, Project
from worklog.timeline import paths
from worklog.timeline.projects import Projects, absolute, is_path


class View:
    """`--project`, `--client` and `exclude`. They only hide: hours are shared out before they apply."""

    def __init__(self, projects: Projects, wanted: Sequence[str] = (), clients: Sequence[str] = ()) -> None:
        self._projects = projects
        self._names = {name.casefold() for name in wanted}
        directories = [
            text if is_path(text) else "./" + text for text in wanted if is_path(text) or "/" in text
        ]
        self._paths = {
            projects.of(absolute(text, os.getcwd() if text[0] == "." else "")).raw.path
            for text in directories
        }
        self._clients = {name.casefold() for name in clients}
        self.is_filtered = bool(wanted or clients)

    def shows(self, project: Project) -> bool:
        if project.excluded or (self._clients and project.raw.client.casefold() not in self._clients):
            return False
        if not self._names or project.raw.name.casefold() in self._names or project.raw.path in self._paths:
            return True
        return any("/" in name and project.raw.path.casefold().endswith("/" + name) for name in self._names)

    def shows_file(self, path: str, directory: str, project: Project) -> bool:
        """Whether a session in `directory` may name a file that it changed, perhaps in a hidden project."""
        if not self.is_filtered and not self._projects.has_exclusions:
            return True
        folder = posixpath.dirname(paths.portable(os.path.expanduser(path)))
        owner = self._projects.of(folder)
        if owner == project or self.shows(owner):
            return True
        inside = paths.portable(directory) in paths.lineage(folder)
        return inside and not owner.excluded and owner.client in ("", project.client)

    def public(self, found: Notice, mask: Masker) -> Notice:
        """The notice, masked, and without the name of a folder that this view hides."""
        message = found.message
        # Agents name their folders after projects, in ways that cannot be decoded.
        may_be_excluded = self._projects.has_exclusions and found.source in ("claude-code", "pi", "grok")
        if found.directory and (may_be_excluded or not self.shows(self._projects.of(found.directory))):
            message = "a folder or repository could not be read; its name may be that of a hidden project"
        if found.source == "manual" and (self.is_filtered or self._projects.has_exclusions):
            message = re.sub(r"(?s)'.*'", "'…'", message)  # the cell may be anyone's
        return Notice(found.code, found.level, found.source, mask.line(message))
