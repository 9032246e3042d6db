"""Replaces the project's name and client in changed rows by its folder, where a rule gave them.

A listed row shows its project's name and client, for the reader. If the user leaves those alone, the entry gives the
project's folder in their place, and so follows the rule as that changes.
"""

from msgspec.structs import replace

from worklog.manual.anchors import Anchors
from worklog.manual.corrections import Change
from worklog.model.activity import ManualEntry
from worklog.model.project import Project
from worklog.operations.corrections.rows import CorrectableRows


def anchored_changes(changes: list[Change], rows: CorrectableRows, anchors: Anchors) -> list[Change]:
    """Return the changes as they should be written. An entry of the file keeps the project that it was given."""
    listed = {(row.project, row.client): project for row, project in rows.projects.items()}
    in_file = {(old.project, old.client) for old, _ in changes if old and old in rows.entered}
    anchored, typed = {}, []
    for old, new in changes:
        if not new:
            continue
        keeps_project = old is not None and old.project == new.project
        is_split_off = not old and (new.project, new.client) in in_file
        if is_split_off or (keeps_project and old in rows.entered):
            continue
        if old and keeps_project and (project := listed.get((old.project, old.client))):
            # Moved or not, it is the work that was done at its old time.
            row = anchored_row(old, project, anchors)
            client = row.client if new.client == old.client else new.client
            anchored[new] = replace(new, project=row.project, client=client)
        elif project := listed.get((new.project, new.client)):
            anchored[new] = anchored_row(new, project, anchors)
        else:
            typed.append(new)
    anchored |= dict(zip(typed, anchors.with_typed_names_anchored(typed), strict=True))
    return [Change(old, new and anchored.get(new, new)) for old, new in changes]


def anchored_row(row: ManualEntry, project: Project, anchors: Anchors) -> ManualEntry:
    """Return a listed row with its project's anchor and no client, or as it is if the project has no anchor."""
    anchor = anchors.for_inferred(project, row.start, row.end)
    return replace(row, project=anchor, client="") if anchor else row
