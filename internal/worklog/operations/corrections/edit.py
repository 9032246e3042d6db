"""`worklog edit`: turns the difference between two drafts into entries."""

from collections.abc import Iterator
from itertools import pairwise, product

from msgspec.structs import replace

from worklog.compute.hours import hours_of
from worklog.core import files, ranges
from worklog.core.clock import SECOND
from worklog.core.errors import UsageError
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.gather.timeline import gather
from worklog.job import Job
from worklog.manual import rows
from worklog.manual.writing import ManualText
from worklog.model.activity import ManualEntry
from worklog.model.timeline import Timeline
from worklog.operations.corrections.draft import Draft, draft, entries_in
from worklog.operations.corrections.outcome import days_of, outcome
from worklog.operations.corrections.pins import pins
from worklog.publish.gate import Gate
from worklog.results.corrections import Corrected
from worklog.settings.schema import home_zone

_TO_UNDO_A_REMOVAL = "To count that time again, delete the row for `-` in `worklog edit` without a filter."


def text_to_edit(when: Range, job: Job) -> str:
    manual = ManualText(job)
    return draft(_timeline(when, job), manual, job).text


def _timeline(when: Range, job: Job) -> Timeline:
    """Of whole days and all sources, as an entry replaces whatever is there."""
    timeline = gather(ranges.of_days(*ranges.dates(when), when), _with_all_sources(job))
    Gate.of(timeline, job.settings).require_billable(timeline)
    return timeline


def _with_all_sources(job: Job) -> Job:
    return job._replace(selection=job.selection._replace(sources=()))


def apply(opened: str, saved: str, when: Range, job: Job) -> Corrected | None:
    """None if no row differs. Raises UsageError, and then has changed nothing."""
    before, after = entries_in(opened, job), entries_in(saved, job)
    gone = [entry for entry in before if entry not in after]
    new = {entry: line for entry, line in after.items() if entry not in before}
    if not (gone or new):
        return None
    # The editor was open for long, so everything is read again.
    with files.locked("manual file"):
        manual, timeline = ManualText(job), _timeline(when, job)
        present = draft(timeline, manual, job)
        _require_present(gone, present, job)
        dropped = [present.own[entry] for entry in gone if entry in present.own]
        dropped_times = {(entry.start, entry.end) for entry in dropped}
        entered = [*manual.rows, *(entry for entry, _ in timeline.entries)]
        kept = [entry for entry in entered if (entry.start, entry.end) not in dropped_times]
        _require_room(new, kept, job)
        typed = [replace(entry, note="") if entry.note in present.stand_ins else entry for entry in new]
        removals = list(_removals(gone, present, timeline, [*kept, *typed]))
        if any(old.start < each.end and each.start < old.end for each in removals for old in dropped):
            job.advise(
                f"The work under the old entry stays uncounted, parallel work too. {_TO_UNDO_A_REMOVAL}"
            )
        added = [*typed, *removals]
        added += pins(timeline, added, job.settings)
        replaced = _successors(dropped, typed)
        appended = sorted((entry for entry in added if entry not in replaced.values()), key=lambda e: e.start)
        changed, everything = [*gone, *typed], _with_all_sources(job)
        if (days := days_of(changed, when)).start < timeline.range.start or days.end > timeline.range.end:
            timeline = gather(days, everything)
        written = manual.write(appended, replaced)
    # A pinned share may be a hidden project's.
    own_rows = [
        line
        for entry, line in written.items()
        if not timeline.filter.may_hide or entry in typed or entry.removes
    ]
    return outcome(
        timeline,
        everything,
        changed=changed,
        written=own_rows,
        is_unseen=lambda p: not timeline.filter.shows(p),
    )


def _require_present(gone: list[ManualEntry], present: Draft, job: Job) -> None:
    """A span may have grown since, as work goes on."""
    for entry in gone:
        if entry not in present.own and not any(
            (now.project, now.client) == (entry.project, entry.client)
            and now.start <= entry.start
            and entry.end <= now.end
            for now in present.inferred
        ):
            raise UsageError(
                f"the row of {rows.times(entry, home_zone(job.settings))} is no longer as the draft began with it. "
                "Give the same range and filters, or start a new draft."
            )


def _require_room(new: dict[ManualEntry, int], kept: list[ManualEntry], job: Job) -> None:
    faults = [
        f"the draft's line {new[later]} overlaps line {new[earlier]}. Shorten one of them."
        for earlier, later in pairwise(sorted(new, key=lambda entry: entry.start))
        if later.start < earlier.end
    ]
    taken = Stretches((entry.start, entry.end) for entry in kept)
    for entry, line in new.items():
        if taken.covered(entry.start, entry.end):
            other = next(other for other in kept if other.start < entry.end and entry.start < other.end)
            times = rows.times(other, home_zone(job.settings))
            remedy = _TO_UNDO_A_REMOVAL if other.removes else "Shorten one of them."
            faults.append(f"the draft's line {line} overlaps the entry of {times}. {remedy}")
    if faults:
        raise UsageError("\n".join(faults))


def _removals(
    gone: list[ManualEntry], present: Draft, timeline: Timeline, entered: list[ManualEntry]
) -> Iterator[ManualEntry]:
    """Under an entry that goes, the time in which its own project had work stays uncounted, and the rest comes back."""
    hours, projects = hours_of(timeline), {entry.start: project for entry, project in timeline.entries}
    stretches = [(entry.start, entry.end) for entry in gone if entry not in present.own]
    for entry in (entry for entry in gone if entry in present.own):
        stretches += [
            (max(entry.start, block.start * SECOND), min(entry.end, block.end * SECOND))
            for block in hours.all_blocks
            if block.project == projects[entry.start]
        ]
    taken = Stretches((entry.start, entry.end) for entry in entered)
    for stretch in Stretches((start, end) for start, end in stretches if start < end):
        yield from (ManualEntry(start, end, "-") for start, end in taken.outside(*stretch))


def _successors(
    dropped: list[ManualEntry], typed: list[ManualEntry]
) -> dict[ManualEntry, ManualEntry | None]:
    """A changed row keeps its place in the file, and what the user's own columns say of it."""

    def likeness(pair: tuple[ManualEntry, ManualEntry]) -> tuple[int, bool]:
        old, new = pair
        overlaps, is_same_project = new.start < old.end and old.start < new.end, new.project == old.project
        is_alike = is_same_project and new.note == old.note
        return is_alike + overlaps + (overlaps and is_same_project), is_alike

    successors: dict[ManualEntry, ManualEntry | None] = dict.fromkeys(dropped)
    free = set(typed)
    for old, new in sorted(
        (pair for pair in product(dropped, typed) if likeness(pair)[0]), key=likeness, reverse=True
    ):
        if successors[old] is None and new in free:
            successors[old] = new
            free.remove(new)
    return successors
