"""Turns what the page asks into corrections, and refuses what would change a closed day."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cached_property

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from worklog.core import clock, ranges
from worklog.core.clock import SECOND
from worklog.core.errors import StaleError, UsageError
from worklog.core.stretches import Stretches
from worklog.gather.gatherer import recalled_project_finder
from worklog.manual import corrections
from worklog.manual.anchors import Anchors
from worklog.manual.cells import DateHabits, TimeCells, parse_start_and_end, time_of_day
from worklog.manual.corrections import Add, Correction, Mark, Move, Reword, overlap
from worklog.manual.spelling import time_cell
from worklog.model.activity import ManualEntry
from worklog.model.project import Project
from worklog.operations.corrections.add import tidied_text, typed_entry
from worklog.operations.review.listing import ListedRow, WeekListing
from worklog.operations.review.requests import Amend, Claim, Dismiss, Enter, NewProject, Remove, Request, Time
from worklog.projects import clients

_GONE = "that is no longer as the page showed it."


def corrections_for(request: Request, listing: WeekListing) -> list[Correction]:
    """Return the corrections that carry out a request. Raises UsageError if it is wrong, or a bill forbids it."""
    return list(_Corrector(listing).corrections(request))


class _Corrector:
    def __init__(self, listing: WeekListing) -> None:
        self._listing, self._job = listing, listing.job

    @cached_property
    def _anchors(self) -> Anchors:
        return Anchors(self._listing.live.timeline, recalled_project_finder(self._job))

    def corrections(self, request: Request) -> Iterator[Correction]:
        match request:
            case Claim():
                for row in map(self._proposal, dict.fromkeys(request.rows)):
                    yield Add(row.entry)
            case Dismiss():
                entry = self._proposal(request.row).entry
                # Work that counts may lie under a proposed meeting, and stays.
                spans = self._listing.live.visible.hours.spans
                counted = Stretches((span.start * SECOND, span.end * SECOND) for span in spans)
                yield from (Add(ManualEntry(*free, "-")) for free in counted.outside(entry.start, entry.end))
            case Remove():
                if (row := self._open_row(request.row)).kind == "proposal":
                    raise UsageError("a proposal does not count, so there is nothing to remove.")
                yield corrections.Remove(row.entry)
                yield from self._kept_closed(row, staying=None)
            case Enter():
                yield from self._entered(request)
            case Amend():
                yield from self._amended(self._open_row(request.row), request)

    def _open_row(self, id: str) -> ListedRow:
        if not (row := self._listing.rows.get(id)):
            raise StaleError(_GONE)
        self._require_open(row)
        return row

    def _proposal(self, id: str) -> ListedRow:
        if (row := self._open_row(id)).kind != "proposal":
            raise UsageError("only a proposal can be claimed or dismissed.")
        return row

    def _require_open(self, row: ListedRow) -> None:
        if bill := self._listing.lock_on(row):
            raise UsageError(f"that time is closed with the bill {bill.ref}. Reopen the bill to change it.")
        if row.kind == "elsewhere":
            raise UsageError("that time is entered on another machine. Change it there.")

    def _entered(self, request: Enter) -> Iterator[Correction]:
        start, end = self._times(request.day, request.start, request.end)
        entry = ManualEntry(
            start, end, "", note=tidied_text(request.words), ticket=tidied_text(request.ticket)
        )
        entry, project = self._given_to(request.project, entry)
        entry = replace(entry, billable=_own_billable(request.billable, project))
        yield from self._room_for(ListedRow(entry, "entered", project))
        yield Add(entry)

    def _amended(self, row: ListedRow, request: Amend) -> Iterator[Correction]:
        if not row.project:
            raise UsageError("removed time cannot be changed. Restore it, or add time over it.")
        old, project = row.entry, row.project
        new = self._retimed(old, request.start, request.end)
        if request.project is not UNSET:
            new, project = self._given_to(request.project, new)
        if request.words is not UNSET:
            new = replace(new, note=tidied_text(request.words))
        if request.ticket is not UNSET:
            new = replace(new, ticket=tidied_text(request.ticket))
        if request.billable is not UNSET:
            new = replace(new, billable=_own_billable(request.billable, project))
        yield from self._room_for(ListedRow(new, "entered", project), but=old)
        if row.kind == "proposal":
            yield Add(new)
        else:
            yield Move(old, new.start, new.end)
            yield Reword(old, new.note)
            yield Mark(old, project=new.project, client=new.client, ticket=new.ticket, billable=new.billable)
            yield from self._kept_closed(row, staying=new)

    def _kept_closed(self, row: ListedRow, staying: ManualEntry | None) -> Iterator[Correction]:
        """Yield removals of a closed client's work that an entry has replaced, where it would come back."""
        if row.kind == "entered":
            kept = Stretches([(staying.start, staying.end)] if staying else ())
            for given_up in kept.outside(row.entry.start, row.entry.end):
                yield from (Add(ManualEntry(*part, "-")) for part in self._listing.closed_work(*given_up))

    def _retimed(self, entry: ManualEntry, start: Time | UnsetType, end: Time | UnsetType) -> ManualEntry:
        if start is UNSET and end is UNSET:
            return entry
        first, last = self._times(
            ranges.local_days(self._listing.when).date_of(entry.start),
            entry.start // SECOND if start is UNSET else start,
            entry.end // SECOND if end is UNSET else end,
        )
        return replace(entry, start=first, end=last)

    def _times(self, day: date, start: Time, end: Time) -> tuple[int, int]:
        """Return the instants of a start on `day` and an end. Typed ones are read as a row's are."""
        when = self._listing.when
        if isinstance(start, int) and isinstance(end, int):
            first, last = start * SECOND, end * SECOND
        else:
            start, end = (
                time_cell(clock.moment(at * SECOND, when.tz)) if isinstance(at, int) else at
                for at in (start, end)
            )
            try:
                is_after_midnight = time_of_day(start) < time_of_day(f"{when.day_start:%H:%M}")
                cells = TimeCells(str(day + timedelta(days=is_after_midnight)), start, end)
                first, last = parse_start_and_end(cells, when.tz, DateHabits(None, day.year))
            except (ValueError, OverflowError) as error:
                raise UsageError(f"{str(error).partition(', or give the last day')[0]}.") from None
        week_start, week_end = ranges.bounds(when)
        if not (first < week_end and week_start < last) and first < last:
            raise UsageError("that time is not in the week that is shown.")
        return first, last

    def _given_to(self, choice: str | NewProject, entry: ManualEntry) -> tuple[ManualEntry, Project]:
        """Return the entry as it is written for a chosen or typed project, and that project."""
        if isinstance(choice, NewProject):
            typed = typed_entry(choice.name, note="", client=choice.client, ticket="", billable=True)
            client = clients.configured_spelling(typed.client, self._job.settings)
            entry = replace(entry, project=typed.project, client=client)
            (project,) = self._anchors.projects_of([entry])
            if not project:
                raise UsageError("a dash is no project's name. To stop counting time, remove its block.")
            return entry, project
        if not (project := self._listing.projects.get(choice)):
            raise StaleError(_GONE)
        if anchor := self._anchors.for_inferred(project, entry.start, entry.end):
            return replace(entry, project=anchor, client=""), project
        return replace(entry, project=project.name, client=project.client), project

    def _room_for(self, new: ListedRow, but: ManualEntry | None = None) -> Iterator[Correction]:
        """Yield what cuts the manual file's entries back from a new one. Inferred time gives way by itself."""
        self._require_open(new)
        for row in self._listing.rows.values():
            old = row.entry
            if row.kind == "proposal" or old == but or not overlap(old, new.entry):
                continue
            self._require_open(row)
            if row.kind != "inferred":
                left = list(Stretches([(new.entry.start, new.entry.end)]).outside(old.start, old.end))
                yield Move(old, *left[0]) if left else corrections.Remove(old)
                yield from (Add(replace(old, start=start, end=end)) for start, end in left[1:])


def _own_billable(billable: bool | None, project: Project) -> bool | None:
    """Return what an entry must say to be billable or not; None if its project says so anyway."""
    return None if billable == project.billable else billable
