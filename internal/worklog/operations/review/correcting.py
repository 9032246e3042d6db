"""Turns what the page asks into corrections, and refuses what would change a closed day."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import UNSET
from msgspec.structs import replace

from worklog.core import ranges
from worklog.core.clock import SECOND
from worklog.core.errors import StaleError, UsageError
from worklog.core.stretches import Stretches
from worklog.gather.gatherer import recalled_project_finder
from worklog.manual import corrections
from worklog.manual.anchors import Anchors
from worklog.manual.corrections import Add, Correction, Mark, Move, Reword, overlap
from worklog.masking import MASK
from worklog.model.activity import ManualEntry
from worklog.model.project import Project
from worklog.operations.corrections.add import tidied_text, typed_entry
from worklog.operations.review import typed_times
from worklog.operations.review.listing import ListedRow, WeekListing
from worklog.operations.review.requests import Amend, Claim, Dismiss, Enter, NewProject, Remove, Request
from worklog.projects import clients
from worklog.publish.gate import Gate

_GONE = "that is no longer as the page showed it."


def corrections_for(request: Request, listing: WeekListing) -> list[Correction]:
    """Return the corrections that carry out a request. Raises UsageError if it is wrong, or a bill forbids it."""
    return list(_Corrector(listing).corrections(request))


class _Corrector:
    """Checks requests against the rows of the week that the page shows, and yields their corrections."""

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
                yield from self._kept_uncounted(row, staying=None)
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
        start, end = self._in_the_week(
            *typed_times.on_day(request.day, request.start, request.end, self._listing.when)
        )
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
        start, end = self._in_the_week(
            *typed_times.of_row(old, request.start, request.end, self._listing.when)
        )
        new, gate = replace(old, start=start, end=end), self._listing.live.gate
        if request.project is not UNSET:
            new, project = self._given_to(request.project, new)
        if request.words is not UNSET:
            new = replace(new, note=_unmasked(tidied_text(request.words), old.note, gate))
        if request.ticket is not UNSET:
            new = replace(new, ticket=_unmasked(tidied_text(request.ticket), old.ticket, gate))
        if request.billable is not UNSET:
            new = replace(new, billable=_own_billable(request.billable, project))
        yield from self._room_for(ListedRow(new, "entered", project), but=old)
        if row.kind == "proposal":
            yield Add(new)
        else:
            yield Move(old, new.start, new.end)
            yield Reword(old, new.note)
            yield Mark(old, project=new.project, client=new.client, ticket=new.ticket, billable=new.billable)
            yield from self._kept_uncounted(row, staying=new)

    def _kept_uncounted(self, row: ListedRow, staying: ManualEntry | None) -> Iterator[Correction]:
        """Yield removals of the work that an entry has replaced, where that would come back for some other project."""
        if row.kind == "entered":
            kept = Stretches([(staying.start, staying.end)] if staying else ())
            for given_up in kept.outside(row.entry.start, row.entry.end):
                work = Stretches(part for _, part in self._listing.work_in(*given_up))
                yield from (Add(ManualEntry(*part, "-")) for part in work)

    def _in_the_week(self, start: int, end: int) -> tuple[int, int]:
        week_start, week_end = ranges.bounds(self._listing.when)
        if start < end and not (start < week_end and week_start < end):
            raise UsageError("that time is not in the week that is shown.")
        return start, end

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
        """Yield the corrections that shorten, split or remove the entries under a new one. Inferred time needs none."""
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


def _unmasked(typed: str, written: str, gate: Gate) -> str:
    """Put back, in order, what was masked in a text that the user has edited. The file must not lose it."""
    shown = gate.phrase(written)
    if MASK not in typed or shown == written:
        return typed
    before, *after_each = map(re.escape, shown.split(MASK))
    between = "".join(f"(?>(.*?){text})" for text in after_each[:-1])
    hidden = re.fullmatch(f"{before}{between}(.*){after_each[-1]}", written) if after_each else None
    first, *rest = typed.split(MASK)
    if not hidden or len(hidden.groups()) != len(rest):
        raise UsageError(
            f"keep each {MASK} in it, or none, as worklog cannot tell what the others stand for."
        )
    return first + "".join(secret + text for secret, text in zip(hidden.groups(), rest, strict=True))


def _own_billable(billable: bool | None, project: Project) -> bool | None:
    """Return what an entry must say to be billable or not; None if its project says so anyway."""
    return None if billable == project.billable else billable
