"""Applies corrections to the manual file. Nothing else writes it.

Projects that ran in parallel each get a "share" of that time. A "pin" is an entry that keeps such a share as it
was, when a correction would move it.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise, product
from typing import NamedTuple

from msgspec.structs import replace

from worklog.compute.hours import hours_of
from worklog.core import files
from worklog.core.clock import SECOND
from worklog.core.errors import RunError, StaleError, UsageError
from worklog.core.names import folded
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.gather.gatherer import recalled_project_finder
from worklog.gather.timeline import gather
from worklog.manual.anchors import Anchors
from worklog.manual.corrections import Change, Correction, net_changes, overlap
from worklog.manual.recovery import require_not_lost
from worklog.manual.writing import ManualText, Undo, entry_times
from worklog.model.activity import ManualEntry
from worklog.model.project import Project
from worklog.model.timeline import Timeline
from worklog.operations.corrections.anchoring import anchored_changes, anchored_row
from worklog.operations.corrections.outcome import days_of, outcome
from worklog.operations.corrections.pins import pins
from worklog.operations.corrections.rewording import is_rewording, rewordings
from worklog.operations.corrections.rows import (
    CorrectableRows,
    rows_in,
    timeline_to_correct,
    with_all_sources,
)
from worklog.results.corrections import Corrected
from worklog.settings.job import Job, Selection
from worklog.settings.schema import home_zone

TO_UNDO_A_REMOVAL = "To count that time again, delete the row for `-` in `worklog edit` without a filter."


class StaleRowError(StaleError):
    """A correction names a row that is no longer as it was listed."""

    def __init__(self, row: ManualEntry, job: Job) -> None:
        times = entry_times(row, home_zone(job.settings))
        super().__init__(f"the row of {times} is no longer as it was listed. List the rows again.")
        self.row = row


class Overlap(NamedTuple):
    """A new entry, and the entry in its way."""

    entry: ManualEntry
    other: ManualEntry
    both_are_new: bool


class OverlapError(UsageError):
    """New entries would overlap each other, or entries that stay."""

    def __init__(self, overlaps: list[Overlap], job: Job) -> None:
        zone = home_zone(job.settings)
        messages = (
            f"{entry_times(entry, zone)} overlaps the entry of {entry_times(other, zone)}. Shorten one of them."
            for entry, other, _ in overlaps
        )
        super().__init__("\n".join(messages))
        self.overlaps = overlaps


class Listed(NamedTuple):
    """The rows that corrections name, and the timeline that they are from."""

    timeline: Timeline
    rows: CorrectableRows


class _Plan(NamedTuple):
    """What to write, and what is needed to tell the user of it."""

    before: Timeline  # of every day that changes
    old_rows: list[ManualEntry]
    new_entries: list[ManualEntry]  # those that were asked for, without removals and pins
    appended: dict[ManualEntry, ManualEntry | None]  # each with the entry that it was split from, if any
    replaced: dict[ManualEntry, ManualEntry | None]


class _Written(NamedTuple):
    """A plan that has been carried out."""

    plan: _Plan
    lines: dict[ManualEntry, str]  # of the new entries
    undo: Undo


def apply_corrections(
    corrections: Iterable[Correction], when: Range, job: Job, *, rows_seen: bool = True
) -> Corrected:
    """Write the corrections to the manual file, all or none, and return what they did to their days.

    They name rows that `correctable_rows` listed for the same range and filters, and the rows that they leave
    alone keep their hours. Without `rows_seen` they can only add: each entry then simply replaces the time
    under it, and `when` gives only the zone and the start of the day.

    `corrections` is iterated once the lock is held. Raises UsageError or RunError, having changed nothing.
    """

    def make_plan(changes: list[Change], manual: ManualText) -> _Plan:
        if not rows_seen:
            return _plan_unseen(changes, when, job)
        # The rows may have been listed long ago, so everything is read again.
        timeline = timeline_to_correct(when, job)
        listed = Listed(timeline, rows_in(timeline, manual, job))
        return _plan_among_rows(changes, manual, listed, job, guesses_successors=True)

    if not (done := _write(corrections, job, make_plan)):
        return Corrected(rows=[], days=[], notices=[])
    plan = done.plan

    def is_unseen(project: Project) -> bool:
        """Tell whether it would be news to the user that this project has lost time."""
        if rows_seen:
            return not plan.before.filter.shows(project)
        return not all(entry.removes for entry in plan.new_entries)

    # A pinned share may be a hidden project's.
    lines_to_show = [
        line
        for entry, line in done.lines.items()
        if not plan.before.filter.may_hide or entry in plan.new_entries or entry.removes
    ]
    return outcome(
        plan.before,
        with_all_sources(job),
        changed=[*plan.old_rows, *plan.new_entries],
        written=lines_to_show,
        is_unseen=is_unseen,
    )


def apply_undoably(corrections: Iterable[Correction], listed: Listed, job: Job) -> Undo | None:
    """Write corrections of rows that are still as they were `listed`. Return what undoes them, if they change anything.

    `corrections` is iterated once the lock is held, and must raise if the manual file has changed since the listing.
    """
    done = _write(corrections, job, lambda changes, manual: _plan_among_rows(changes, manual, listed, job))
    return done.undo if done else None


def undo_corrections(undo: Undo, job: Job) -> None:
    """Put the manual file back as it was. Raises StaleError if anything has been written to it since."""
    with files.locked("manual file"):
        ManualText(job).restore(undo)


@contextmanager
def renaming_clients(new_names: dict[str, str], job: Job) -> Iterator[None]:
    """Give the rows that name these clients their new names, and undo that if the block raises RunError."""
    by_folded = {folded(old): new for old, new in new_names.items()}
    undo = None
    if by_folded and job.settings.sources.manual.enabled:
        with files.locked("manual file"):
            manual = ManualText(job)
            require_not_lost(manual, job.settings)
            renamed = {
                row: replace(row, client=new)
                for row in manual.rows
                if (new := by_folded.get(folded(row.client)))
            }
            if renamed:
                _, undo = manual.write({}, renamed)
    try:
        yield
    except RunError:
        if undo:
            undo_corrections(undo, job)
        raise


def _write(
    corrections: Iterable[Correction], job: Job, make_plan: Callable[[list[Change], ManualText], _Plan]
) -> _Written | None:
    with files.locked("manual file"):
        manual = ManualText(job)
        if not (changes := net_changes(corrections)):
            return None
        require_not_lost(manual, job.settings)
        if any(new and new.end <= new.start for _, new in changes):
            raise UsageError("a row would end when it starts, or before. Correct one of the times.")
        plan = make_plan(changes, manual)
        return _Written(plan, *manual.write(plan.appended, plan.replaced))


def _plan_unseen(changes: list[Change], when: Range, job: Job) -> _Plan:
    """Plan to append entries for a user who was shown no rows, so that there are no shares to keep."""
    assert not any(old for old, _ in changes), "only a row that was listed can be changed"
    entries = [new for _, new in changes if new]
    # Asking for the projects brings the hint if one is misspelt.
    selection = Selection(projects=[entry.project for entry in entries if not entry.removes])
    timeline = gather(days_of(entries, when), job._replace(selection=selection))
    _require_room(entries, [entry for entry, _ in timeline.entries], job)
    entries = Anchors(timeline, recalled_project_finder(job)).with_typed_names_anchored(entries)
    return _Plan(
        before=timeline, old_rows=[], new_entries=entries, appended=dict.fromkeys(entries), replaced={}
    )


def _plan_among_rows(
    changes: list[Change], manual: ManualText, listed: Listed, job: Job, *, guesses_successors: bool = False
) -> _Plan:
    """Plan the changes, with removals for the time that they give up and pins for the shares beside them.

    `guesses_successors` is for changes that may say "remove" and "add" of what was one row to the user.
    """
    timeline, rows = listed
    _require_unchanged([old for old, _ in changes if old], rows, job)
    anchors = Anchors(timeline, recalled_project_finder(job))
    only_words = [change for change in changes if is_rewording(change, rows)]
    reworded = rewordings(only_words, rows=rows, timeline=timeline, manual=manual, anchors=anchors)
    changes = [change for change in changes if change not in only_words]
    old_rows = sorted((old for old, _ in changes if old), key=lambda row: row.start)

    dropped = [rows.entered[row] for row in old_rows if row in rows.entered]
    dropped_times = {(entry.start, entry.end) for entry in dropped}
    all_entries = [
        *(row for row in manual.rows if not row.words_only),
        *(entry for entry, _ in timeline.entries),
    ]
    staying = [entry for entry in all_entries if (entry.start, entry.end) not in dropped_times]
    _require_room([new for _, new in changes if new], staying, job)

    changes = anchored_changes(changes, rows, anchors)

    def without_filler(entry: ManualEntry) -> ManualEntry:
        return replace(entry, note="") if entry.note in rows.filler_notes else entry

    new_entries = [without_filler(new) for _, new in changes if new]
    removals = list(_removals(old_rows, rows, timeline, [*staying, *new_entries]))
    if any(overlap(removal, entry) for removal, entry in product(removals, dropped)):
        job.advise(f"The work under the old entry stays uncounted, parallel work too. {TO_UNDO_A_REMOVAL}")
    to_write = [*new_entries, *removals]
    pinned = pins(timeline, to_write, job.settings)
    to_write += [anchored_row(pin, project, anchors) for pin, project in pinned.items()]

    # A changed entry keeps its line in the file, and what the user's own columns say of it.
    replaced: dict[ManualEntry, ManualEntry | None] = dict.fromkeys(dropped)
    replaced |= {
        rows.entered[old]: without_filler(new) for old, new in changes if new and old in rows.entered
    }
    if guesses_successors:
        replaced |= _likely_successors(replaced, new_entries)
    appended = [entry for entry in to_write if entry not in replaced.values()]
    replaced |= dict.fromkeys(reworded.dropped)
    appended += reworded.added
    split_from = _split_from(dropped, new_entries, may_have_other_words=guesses_successors)
    old_rows += (old for old, _ in only_words if old)
    new_entries += reworded.added

    days = days_of([*old_rows, *new_entries], timeline.range)
    if days.start < timeline.range.start or days.end > timeline.range.end:
        timeline = gather(days, with_all_sources(job))
    return _Plan(
        before=timeline,
        old_rows=old_rows,
        new_entries=new_entries,
        appended={entry: split_from.get(entry) for entry in sorted(appended, key=lambda entry: entry.start)},
        replaced=replaced,
    )


def _require_unchanged(old_rows: list[ManualEntry], rows: CorrectableRows, job: Job) -> None:
    """Refuse a row that is not among the present `rows`. An inferred one may have grown, as work goes on."""
    for row in old_rows:
        if row not in rows.entered and not any(
            (present.project, present.client) == (row.project, row.client)
            and present.start <= row.start
            and row.end <= present.end
            for present in rows.inferred
        ):
            raise StaleRowError(row, job)


def _require_room(new_entries: list[ManualEntry], staying: list[ManualEntry], job: Job) -> None:
    """Refuse new entries that overlap each other, or an entry that stays."""
    overlaps = [
        Overlap(later, earlier, both_are_new=True)
        for earlier, later in pairwise(sorted(new_entries, key=lambda entry: entry.start))
        if later.start < earlier.end
    ]
    taken = Stretches((entry.start, entry.end) for entry in staying)
    for entry in new_entries:
        if taken.covered(entry.start, entry.end):
            other = next(other for other in staying if overlap(entry, other))
            overlaps.append(Overlap(entry, other, both_are_new=False))
    if overlaps:
        raise OverlapError(overlaps, job)


def _removals(
    old_rows: list[ManualEntry], rows: CorrectableRows, timeline: Timeline, entries_after: list[ManualEntry]
) -> Iterator[ManualEntry]:
    """Yield the entries for `-` that keep the old rows' time uncounted, where no other entry will cover it.

    Under an entry that goes, only the time in which its own project had work is removed. The rest comes back.
    """
    project_by_start = {entry.start: project for entry, project in timeline.entries}
    blocks = hours_of(timeline).all_blocks if any(row in rows.entered for row in old_rows) else []
    given_up = [(row.start, row.end) for row in old_rows if row not in rows.entered]
    for row in (row for row in old_rows if row in rows.entered):
        given_up += [
            (max(row.start, block.start * SECOND), min(row.end, block.end * SECOND))
            for block in blocks
            if block.project == project_by_start[row.start]
        ]
    taken = Stretches((entry.start, entry.end) for entry in entries_after)
    for stretch in Stretches((start, end) for start, end in given_up if start < end):
        yield from (ManualEntry(start, end, "-") for start, end in taken.outside(*stretch))


def _split_from(
    old_entries: list[ManualEntry], new_entries: list[ManualEntry], *, may_have_other_words: bool
) -> dict[ManualEntry, ManualEntry]:
    """Map each new entry that is a piece of an old one to that entry: it lies within it, and is for the same work."""
    return {
        new: old
        for old, new in product(old_entries, new_entries)
        if old.start <= new.start and new.end <= old.end
        if (new.project, new.client) == (old.project, old.client)
        if may_have_other_words or new.note.split() == old.note.split()
    }


def _likely_successors(
    replaced: dict[ManualEntry, ManualEntry | None], new_entries: list[ManualEntry]
) -> dict[ManualEntry, ManualEntry]:
    """Pair each removed entry with the new one that is most like it, if any is, to take over its line."""

    def likeness(pair: tuple[ManualEntry, ManualEntry]) -> tuple[int, bool]:
        old, new = pair
        overlaps, is_same_project = overlap(old, new), new.project == old.project
        is_same_work = is_same_project and new.note == old.note
        return sum([is_same_work, overlaps, overlaps and is_same_project]), is_same_work

    removed = [old for old, new in replaced.items() if new is None]
    unpaired = set(new_entries) - set(replaced.values())
    alike = [pair for pair in product(removed, new_entries) if likeness(pair)[0]]
    successors: dict[ManualEntry, ManualEntry] = {}
    for old, new in sorted(alike, key=likeness, reverse=True):
        if old not in successors and new in unpaired:
            successors[old] = new
            unpaired.remove(new)
    return successors
