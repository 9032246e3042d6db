"""Finds the rows of a closed bill that are a private project's. A bill does not record that."""

from functools import cached_property

from worklog.bills import stored_rows
from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.bills.format import StoredRow
from worklog.bills.stored_rows import ProjectKey
from worklog.core import paths
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.gather.gatherer import project_finder
from worklog.masking import MASK
from worklog.projects.finder import Projects


class PrivateProjects:
    """Judges stored rows by today's rules. It holds the keys of the range's live projects, and their private time."""

    def __init__(self, billed: BilledTimesheet, when: Range) -> None:
        self._settings = billed.job.settings
        self.may_exist = any(rule.private for rule in self._settings.projects)
        live = billed.live(when)
        projects = {span.project for span in live.visible.hours.spans}
        # Sorted, so that a private project decides for any other with its key.
        self._is_private = {
            stored_rows.raw_key(project.name, project.path): project.private
            for project in sorted(projects, key=lambda project: project.private)
        }
        # This finds a project that has been renamed since.
        self._renamed = Stretches(
            (part.start, part.end)
            for span, part in billed.matching(live).matches
            if span.project.private and part.project_key not in self._is_private
        )

    @cached_property
    def _finder(self) -> Projects:
        return project_finder(self._settings)

    def has_stored(self, row: StoredRow, key: ProjectKey) -> bool:
        """Tell whether a row is private, or may be: no rule can be tried on a masked name whose work is gone."""
        if not self.may_exist:
            return False
        if key in self._is_private:
            return self._is_private[key]
        if MASK in row.project + row.path or any(
            self._renamed.covered(start, end) for start, end, _ in row.spans
        ):
            return True
        named = self._finder.project_named_by_rules(row.project)
        if row.path:
            candidates = [self._finder.project_of(paths.portable(row.path))]
        else:
            candidates = self._finder.known_projects_called(row.project)
        return any(project.private for project in (named, *candidates) if project)
