"""`worklog edit`: turns the difference between two drafts into corrections."""

from collections.abc import Iterator

from worklog.core.errors import UsageError
from worklog.core.ranges import Range
from worklog.manual.corrections import Add, Correction, Mark, Move, Remove, Reword, overlap
from worklog.manual.writing import entry_times
from worklog.model.activity import ManualEntry
from worklog.operations.corrections.apply import (
    TO_UNDO_A_REMOVAL,
    Overlap,
    OverlapError,
    StaleRowError,
    apply_corrections,
)
from worklog.operations.corrections.draft import draft_text, parse_draft, zone_of_draft
from worklog.operations.corrections.rows import correctable_rows
from worklog.results.corrections import Corrected
from worklog.settings.job import Job
from worklog.settings.schema import home_zone


def text_to_edit(when: Range, job: Job) -> str:
    return draft_text(correctable_rows(when, job), job)


def apply_draft(opened: str, saved: str, when: Range, job: Job) -> Corrected | None:
    """Apply what the user changed between opening the draft and saving it. Return None if no row differs.

    Raises UsageError, in terms of the saved draft's lines, and has then changed nothing.
    """
    zone = zone_of_draft(opened, job)
    before, after = parse_draft(opened, zone, job), parse_draft(saved, zone, job)
    old_rows = [row for row in before if row not in after]
    new_rows = [row for row in after if row not in before]
    if not (old_rows or new_rows):
        return None
    try:
        return apply_corrections(corrections_between(old_rows, new_rows), when, job)
    except StaleRowError as error:
        raise UsageError(
            f"the row of {entry_times(error.row, home_zone(job.settings))} is no longer as the draft began with it. "
            "Give the same range and filters, or start a new draft."
        ) from None
    except OverlapError as error:
        raise UsageError("\n".join(_overlap_message(fault, after, job) for fault in error.overlaps)) from None


def corrections_between(old_rows: list[ManualEntry], new_rows: list[ManualEntry]) -> list[Correction]:
    """Return the corrections that turn the rows which left the draft into those which came, in the latter's order.

    A draft does not say which row became which. Unless that is beyond doubt, one is removed and one added.
    """
    corrections: list[Correction] = []
    changed_rows = set()
    for new in new_rows:
        if old := _earlier_form(new, old_rows, new_rows):
            corrections += _differences(old, new)
            changed_rows.add(old)
        else:
            corrections.append(Add(new))
    return corrections + [Remove(old) for old in old_rows if old not in changed_rows]


def _earlier_form(
    new: ManualEntry, old_rows: list[ManualEntry], new_rows: list[ManualEntry]
) -> ManualEntry | None:
    """Return the old row that `new` surely was: they have one project, and overlap only each other."""
    overlapped = [old for old in old_rows if overlap(old, new)]
    if len(overlapped) != 1 or overlapped[0].project != new.project:
        return None
    is_split = any(other != new and overlap(overlapped[0], other) for other in new_rows)
    return None if is_split else overlapped[0]


def _differences(old: ManualEntry, new: ManualEntry) -> Iterator[Correction]:
    """Yield the corrections that turn a row into another of the same project."""
    if (old.start, old.end) != (new.start, new.end):
        yield Move(old, new.start, new.end)
    if old.note != new.note:
        yield Reword(old, new.note)
    if (old.client, old.ticket, old.billable) != (new.client, new.ticket, new.billable):
        yield Mark(old, client=new.client, ticket=new.ticket, billable=new.billable)


def _overlap_message(fault: Overlap, lines: dict[ManualEntry, int], job: Job) -> str:
    """Word an overlap with the draft's line numbers."""
    subject = f"the draft's line {lines[fault.entry]}"
    if fault.both_are_new:
        return f"{subject} overlaps line {lines[fault.other]}. Shorten one of them."
    remedy = TO_UNDO_A_REMOVAL if fault.other.removes else "Shorten one of them."
    return f"{subject} overlaps the entry of {entry_times(fault.other, home_zone(job.settings))}. {remedy}"
