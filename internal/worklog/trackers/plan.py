"""Compares the rows with what the tracker holds, and decides what to write. It does no I/O.

docs/push.md gives the rules. A "draft" is a row with the entry that it should have.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from worklog.core.clock import SECOND
from worklog.core.stretches import Stretch, Stretches
from worklog.results.push import WAIVERS, WRITES, Action, Reason
from worklog.trackers.ownership import Owned, recognise
from worklog.trackers.record import Pushed, pushed_as
from worklog.trackers.situation import MANUAL, Situation
from worklog.trackers.values import Basis, Content, Draft, Entry


class Step(Struct, frozen=True):
    """What becomes of one row, one entry, or both."""

    action: Action
    draft: Draft | None = None
    owned: Owned | None = None
    reason: Reason | None = None  # why it is left

    @property
    def filed(self) -> date:
        subject = self.draft.row if self.draft else self.owned
        assert subject
        return subject.filed

    @property
    def entry(self) -> Entry | None:
        return self.owned.entry if self.owned else None

    @property
    def growth(self) -> int:
        """How many seconds the tracker would gain; less than 0 for a loss."""
        wanted = self.draft.content.seconds if self.draft else 0
        return wanted - self.entry.content.seconds if self.entry else wanted


class Plan(NamedTuple):
    steps: list[Step]  # the writes in the order in which they are to be made
    by_hand: list[Entry]  # other entries on the day and place of a row
    to_record: list[Pushed]  # what the record lacks, and needs no request


def plan(
    drafts: Sequence[Draft], entries: Sequence[Entry], record: Sequence[Pushed], situation: Situation
) -> Plan:
    """Return the steps that make the tracker's entries agree with the drafts, as far as that is safe."""
    owned, others, settled = recognise(entries, record)
    owned = [
        some
        for some in owned
        if some.client == situation.client or some.client not in situation.other_trackers_clients
    ]
    in_range = [some for some in owned if situation.first <= some.filed <= situation.last]
    pairs, unpaired = _paired(drafts, in_range, situation)
    steps = [step for draft in drafts for step in _steps_for_row(draft, pairs[draft.row.key], situation)]
    steps += (_step_for_orphan(some, situation) for some in unpaired if some.entry)

    steps, copies = _without_copies(steps, others, situation)
    handled = {step.entry.id for step in steps if step.entry}
    untouched = [Step("leave", owned=some) for some in owned if some.entry and some.entry.id not in handled]
    steps = _without_double_time(steps, untouched, situation)

    places = {(draft.content.place, day_of(draft.content, situation)) for draft in drafts}
    by_hand = [
        entry
        for entry in others
        if (entry.content.place, day_of(entry.content, situation)) in places and entry.id not in copies
    ]
    to_record = {pushed.id: pushed for pushed in settled if situation.first <= pushed.filed <= situation.last}
    to_record |= {pushed.id: pushed for step in steps if (pushed := _refreshed(step))}
    to_record |= {pushed.id: replace(pushed, state="gone") for pushed in _superseded(in_range)}
    return Plan(_in_order(steps, record), by_hand, list(to_record.values()))


def day_of(content: Content, situation: Situation) -> date:
    return (
        content.start if isinstance(content.start, date) else situation.days.date_of(content.start * SECOND)
    )


def _paired(
    drafts: Sequence[Draft], owned: list[Owned], situation: Situation
) -> tuple[dict[str, list[Owned]], list[Owned]]:
    """Return the entries of each row by its key, and those of no row.

    An entry whose key is gone goes to a new row with its place and some of its time, as after a rename.
    """
    row_keys = {(draft.row.key, draft.row.filed) for draft in drafts}
    pairs: dict[str, list[Owned]] = defaultdict(list)
    unpaired: list[Owned] = []
    for some in owned:
        (pairs[some.key] if (some.key, some.filed) in row_keys else unpaired).append(some)
    for draft in (draft for draft in drafts if not pairs[draft.row.key]):
        time = Stretches(draft.row.basis.spans)
        for some in unpaired:
            is_alike = (some.filed, some.place) == (draft.row.filed, draft.content.place)
            if is_alike and overlaps(_time_of(some, situation), time):
                unpaired.remove(some)
                pairs[draft.row.key].append(some)
                break
    return pairs, unpaired


def _steps_for_row(draft: Draft, owned: list[Owned], situation: Situation) -> list[Step]:
    """Decide on a row. It has several entries if two machines pushed it before they synced."""
    present = sorted((some for some in owned if some.entry), key=lambda some: _rank(some, draft))
    if not present:
        if owned and not _is_waived("deleted_there", situation):
            return [Step("leave", draft, owned[0], "deleted_there")]
        return [Step("leave", draft, reason="archived") if draft.is_archived else Step("create", draft)]
    main, *extras = present
    if _is_current(main, draft):
        return [Step("keep", draft, main), *(_step_for_orphan(extra, situation) for extra in extras)]
    # If one of them must stay, changing another would double or lose time.
    reasons = [
        _reason_to_leave(main, draft, situation),
        *(_reason_to_leave(extra, None, situation) for extra in extras),
    ]
    if reason := next(filter(None, reasons), "archived" if draft.is_archived else None):
        return [Step("leave", draft, main, reason), *(Step("leave", None, extra, reason) for extra in extras)]
    deletions = [Step("delete", owned=extra) for extra in extras]
    if main.place != draft.content.place and not situation.moves_entries:
        return [*deletions, Step("delete", owned=main), Step("create", draft)]
    return [*deletions, Step("update", draft, main)]


def _rank(owned: Owned, draft: Draft) -> tuple[bool, bool, str]:
    """Order a row's entries by which should stay. Every machine must choose the same, or each deletes another."""
    assert owned.entry
    return not (owned.entry.lock or owned.is_edited), not _is_current(owned, draft), owned.entry.id


def _is_current(owned: Owned, draft: Draft) -> bool:
    """Tell whether an entry says what its row does, or what the tracker made of that."""
    assert owned.entry
    wanted, there, pushed = draft.content.digest, owned.entry.content.digest, owned.pushed
    return wanted == there or bool(pushed and (wanted, there) == (pushed.sent, pushed.seen))


def _step_for_orphan(owned: Owned, situation: Situation) -> Step:
    reason = _reason_to_leave(owned, None, situation) if owned.client == situation.client else "other_client"
    return Step("leave" if reason else "delete", None, owned, reason)


def _reason_to_leave(owned: Owned, draft: Draft | None, situation: Situation) -> Reason | None:
    """Say why an entry may not be changed into the draft, or without one deleted; None if it may."""
    assert owned.entry
    if owned.entry.lock:
        return "locked"
    if owned.is_edited:
        return "edited"
    doubt = _doubt(owned, Step("update", draft, owned).growth, situation)
    return None if doubt and _is_waived(doubt, situation) else doubt


def _doubt(owned: Owned, growth: int, situation: Situation) -> Reason | None:
    """Say why an entry's new hours may come from something that this run cannot see, and not from a correction."""
    if owned.is_ahead or not (pushed := owned.pushed):
        return "record_missing"
    if growth < 0 and overlaps(pushed.basis.spans, situation.withheld):
        return "withheld"
    if not growth:
        return None
    is_synced = (
        pushed.machine_id == situation.machine_id
        or situation.last_saves.get(pushed.machine_id, 0) >= pushed.at
    )
    return "work_missing" if _has_lost_signs(pushed.basis, situation) or not is_synced else None


def _has_lost_signs(basis: Basis, situation: Situation) -> bool:
    """Tell whether a day lacks signs of work that it had. Manual entries may go, as long as their files stay."""
    if MANUAL in basis.signs and not set(basis.manual_files) <= set(situation.manual_files):
        return True
    signs = situation.signs.between(basis.day_bounds)
    return any(
        signs.get(source, 0) < count
        for source, count in basis.signs.items()
        if source != MANUAL or not situation.manual_files
    )


def _is_waived(reason: Reason, situation: Situation) -> bool:
    return WAIVERS[reason] in situation.accepted


def _without_copies(
    steps: list[Step], others: list[Entry], situation: Situation
) -> tuple[list[Step], set[str]]:
    """Leave the rows that an unknown entry seems to hold, and return the ids of the entries that plainly do.

    Such an entry may come from an imported file, or from a machine whose record has not arrived.
    """
    by_day: dict[date, list[Entry]] = defaultdict(list)
    for entry in others:
        by_day[day_of(entry.content, situation)].append(entry)
    steps, copies = list(steps), set[str]()
    new = [(index, step.draft) for index, step in enumerate(steps) if step.action == "create" and step.draft]
    for index, draft in new:
        candidates = by_day[day_of(draft.content, situation)]
        if copy := next(
            (entry for entry in candidates if _says_the_same(entry.content, draft.content)), None
        ):
            candidates.remove(copy)
            copies.add(copy.id)
            steps[index] = Step("leave", draft, reason="already_there")
    for index, draft in () if _is_waived("lookalike", situation) else new:
        candidates = by_day[day_of(draft.content, situation)]
        if steps[index].action == "create" and any(
            _resembles(some.content, draft, situation) for some in candidates
        ):
            steps[index] = Step("leave", draft, reason="lookalike")
    return steps, copies


def _says_the_same(one: Content, other: Content) -> bool:
    return (one.place, one.seconds, one.description) == (other.place, other.seconds, other.description)


def _resembles(content: Content, draft: Draft, situation: Situation) -> bool:
    """Tell whether an entry of the draft's day may be an earlier state of its row.

    That began at the very second of one of the row's spans or signs of work, or has one of its phrases.
    """
    start, spans = content.start, draft.row.basis.spans
    starts_with_work = isinstance(start, int) and any(
        start == first or (first < start < last and start in situation.signs) for first, last in spans
    )
    shares_a_phrase = bool(_phrases(content) & _phrases(draft.content))
    if content.place == draft.content.place:
        return starts_with_work or shares_a_phrase
    return starts_with_work and shares_a_phrase


def _phrases(content: Content) -> set[str]:
    """Return the parts of a description, without an ending such as "and 2 more"."""
    return {phrase for phrase in content.description.split("; ") if not phrase.startswith("and ")}


def _without_double_time(steps: list[Step], untouched: list[Step], situation: Situation) -> list[Step]:
    """Leave the writes that would add time which one of worklog's entries still holds, as a locked one may."""
    if _is_waived("double", situation):
        return steps
    left = [step for step in (*steps, *untouched) if step.action == "leave"]
    held = Stretches(stretch for step in left for stretch in time_given_up(step, situation))
    return [
        replace(step, action="leave", reason="double")
        if step.action in WRITES and adds_time_in(step, held)
        else step
        for step in steps
    ]


def time_given_up(step: Step, situation: Situation) -> Iterator[Stretch]:
    """Yield the time that a step's entry holds and its row has lost. Parallel work can move without a loss."""
    if not (step.owned and step.entry):
        return
    had, has = _time_of(step.owned, situation), step.draft.row.basis.spans if step.draft else []
    has_lost = _length(has) < _length(had) if step.owned.pushed else step.growth < 0
    if has_lost:
        yield from _without(had, has)


def adds_time_in(step: Step, time: Stretches) -> bool:
    """Tell whether a step makes the tracker gain some of this time."""
    if not step.draft or step.growth <= 0:
        return False
    had = step.owned.pushed.basis.spans if step.owned and step.owned.pushed else []
    return overlaps(_without(step.draft.row.basis.spans, had), time)


def _time_of(owned: Owned, situation: Situation) -> list[Stretch]:
    """Return the counted time behind an entry. Without its record, that may be any of its day's."""
    if owned.pushed:
        return owned.pushed.basis.spans
    return [(situation.days.start_of(owned.filed) // SECOND, situation.days.end_of(owned.filed) // SECOND)]


def overlaps(stretches: list[Stretch], time: Stretches) -> bool:
    return any(time.covered(start, end) for start, end in stretches)


def _without(stretches: list[Stretch], cut: list[Stretch]) -> list[Stretch]:
    union = Stretches(cut)
    return [piece for stretch in stretches for piece in union.outside(*stretch)]


def _length(stretches: list[Stretch]) -> int:
    return sum(end - start for start, end in stretches)


def _refreshed(step: Step) -> Pushed | None:
    """Return the record of an entry that is right as it stands, if the stored one says something else."""
    if not (step.action == "keep" and step.draft and step.owned and step.entry):
        return None
    old = step.owned.pushed
    new = replace(pushed_as(step.draft, "standing", old), id=step.entry.id, seen=step.entry.content.digest)
    return None if old and replace(new, machine_id=old.machine_id, at=old.at) == old else new


def _superseded(owned: list[Owned]) -> Iterator[Pushed]:
    """Yield the record of each entry that was deleted at the tracker, and whose row has another there now."""
    present = {some.key for some in owned if some.entry}
    return (some.pushed for some in owned if some.pushed and not some.entry and some.key in present)


def _in_order(steps: list[Step], record: Sequence[Pushed]) -> list[Step]:
    """Order the steps by day, with what takes time away before what adds it, so that no stop leaves time doubled.

    Days on which a write has failed come last, or they could use up every hour's requests.
    """
    failed = {(pushed.key, pushed.filed) for pushed in record if pushed.has_failed}

    def has_failed(step: Step) -> bool:
        keys = step.draft and step.draft.row.key, step.owned and step.owned.key
        return step.action in WRITES and any((key, step.filed) in failed for key in keys)

    failed_days = {step.filed for step in steps if has_failed(step)}
    return sorted(steps, key=lambda step: (step.filed in failed_days, step.filed, step.growth > 0))
