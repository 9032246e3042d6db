"""Compares the rows with what the tracker holds, and decides what to write. It does no I/O.

docs/push.md gives the rules. A "draft" is a row with the entry that it should have.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from worklog.core.stretches import Stretches
from worklog.results.push import WAIVERS, WRITES, Reason
from worklog.trackers.moves import Surplus, overlaps, time_of
from worklog.trackers.ownership import Owned, recognise
from worklog.trackers.record import Pushed, pushed_as
from worklog.trackers.situation import MANUAL, Situation
from worklog.trackers.step import Step
from worklog.trackers.values import Basis, Content, Draft, Entry


class Plan(NamedTuple):
    steps: list[Step]  # the writes in the order in which they are to be made
    by_hand: list[Entry]  # other entries on the day and place of a row
    to_record: list[Pushed]  # what the record lacks, and needs no request


def plan(
    drafts: Sequence[Draft],
    entries: Sequence[Entry],
    record: Sequence[Pushed],
    situation: Situation,
    *,
    other_days: Sequence[Step] = (),
) -> Plan:
    """Return the steps that make the tracker's entries agree with the drafts, as far as that is safe.

    `other_days` pairs entries outside the range with their rows, where those have lost time.
    """
    owned, others, settled = recognise(entries, record)
    owned = [
        some
        for some in owned
        if some.client == situation.client or some.client not in situation.other_trackers_clients
    ]
    in_range = [some for some in owned if situation.covers(some.filed)]
    pairs, unpaired = _paired(drafts, in_range, situation)
    steps = [step for draft in drafts for step in _steps_for_row(draft, pairs[draft.row.key], situation)]
    steps += (_step_for_orphan(some, situation) for some in unpaired if some.entry)

    steps, copies = _without_copies(steps, others, situation)
    handled = {step.entry.id for step in steps if step.entry}
    untouched = [Step("leave", owned=some) for some in owned if some.entry and some.entry.id not in handled]
    steps = _without_double_time(steps, untouched, other_days, situation)

    places = {(draft.content.place, situation.day_of(draft.content)) for draft in drafts}
    by_hand = [
        entry
        for entry in others
        if (entry.content.place, situation.day_of(entry.content)) in places and entry.id not in copies
    ]
    to_record = {pushed.id: pushed for pushed in settled if situation.covers(pushed.filed)}
    to_record |= {pushed.id: pushed for step in steps if (pushed := _refreshed(step))}
    to_record |= {pushed.id: replace(pushed, state="gone") for pushed in _superseded(in_range)}
    return Plan(_in_order(steps, record, situation), by_hand, list(to_record.values()))


def _paired(
    drafts: Sequence[Draft], owned: list[Owned], situation: Situation
) -> tuple[dict[str, list[Owned]], list[Owned]]:
    """Return the entries of each row by its key, and those of no row.

    If no row has an entry's key any more, the entry goes to a new row with the same content, as after both were moved
    to another day. Failing that, it goes to a new row with its place and some of its time, as after a rename.
    """
    row_keys = {(draft.row.key, draft.row.filed) for draft in drafts}
    pairs: dict[str, list[Owned]] = defaultdict(list)
    unpaired: list[Owned] = []
    for some in owned:
        (pairs[some.key] if (some.key, some.filed) in row_keys else unpaired).append(some)

    def says_the_same(some: Owned, draft: Draft) -> bool:
        return bool(some.entry and some.entry.content == draft.content)

    def has_its_time(some: Owned, draft: Draft) -> bool:
        is_alike = (some.filed, some.place) == (draft.row.filed, draft.content.place)
        return is_alike and overlaps(time_of(some, situation), Stretches(draft.row.basis.spans))

    for belongs_to in (says_the_same, has_its_time):
        for draft in (draft for draft in drafts if not pairs[draft.row.key]):
            if heir := next((some for some in unpaired if belongs_to(some, draft)), None):
                unpaired.remove(heir)
                pairs[draft.row.key].append(heir)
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
    has_moved = pushed and pushed.start // 60 != draft.row.basis.spans[0][0] // 60
    if draft.sends_time_of_day and has_moved and not (owned.is_edited or owned.is_ahead):
        return False  # only the record shows this, as the content has no time of day
    return wanted == there or bool(pushed and (wanted, there) == (pushed.sent, pushed.seen))


def _step_for_orphan(owned: Owned, situation: Situation) -> Step:
    reason = _reason_to_leave(owned, None, situation) if owned.client == situation.client else "other_client"
    return Step("leave" if reason else "delete", None, owned, reason)


def _reason_to_leave(owned: Owned, draft: Draft | None, situation: Situation) -> Reason | None:
    """Say why an entry may not be changed into the draft, or deleted if there is no draft; None if it may."""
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
    return "work_missing" if has_lost_signs(pushed.basis, situation) or not is_synced else None


def has_lost_signs(basis: Basis, situation: Situation) -> bool:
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
        by_day[situation.day_of(entry.content)].append(entry)
    steps, copies = list(steps), set[str]()
    new = [(index, step.draft) for index, step in enumerate(steps) if step.action == "create" and step.draft]
    for index, draft in new:
        candidates = by_day[situation.day_of(draft.content)]
        if copy := next(
            (entry for entry in candidates if _says_the_same(entry.content, draft.content)), None
        ):
            candidates.remove(copy)
            copies.add(copy.id)
            steps[index] = Step("leave", draft, reason="already_there")
    for index, draft in () if _is_waived("lookalike", situation) else new:
        candidates = by_day[situation.day_of(draft.content)]
        if steps[index].action == "create" and any(
            _resembles(some.content, draft, situation) for some in candidates
        ):
            steps[index] = Step("leave", draft, reason="lookalike")
    return steps, copies


def _says_the_same(one: Content, other: Content) -> bool:
    return (one.place, one.seconds, one.description) == (other.place, other.seconds, other.description)


def _resembles(content: Content, draft: Draft, situation: Situation) -> bool:
    """Tell whether an entry of the draft's day may be an earlier state of its row.

    Such an entry shares a phrase with the row, or starts at the very second of one of the row's spans or signs of
    work. A start on the minute says too little by itself, as time that is booked by hand starts so too.
    """
    start, spans = content.start, draft.row.basis.spans
    starts_with_work = isinstance(start, int) and any(
        start == first or (first < start < last and start in situation.signs) for first, last in spans
    )
    shares_a_phrase = content.shares_a_phrase_with(draft.content)
    if content.place != draft.content.place:
        return starts_with_work and shares_a_phrase
    return shares_a_phrase or (starts_with_work and isinstance(start, int) and start % 60 != 0)


def _without_double_time(
    steps: list[Step], untouched: list[Step], other_days: Sequence[Step], situation: Situation
) -> list[Step]:
    """Leave the writes that would add time which one of worklog's entries still holds, as a locked one may."""
    if _is_waived("double", situation):
        return steps
    left = [step for step in (*steps, *untouched) if step.action == "leave"]
    surplus = Surplus(left, situation, other_days)
    return [
        replace(step, action="leave", reason="double")
        if step.action in WRITES and surplus.is_added_by(step)
        else step
        for step in steps
    ]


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


def _in_order(steps: list[Step], record: Sequence[Pushed], situation: Situation) -> list[Step]:
    """Order the steps by day, with those that take time away first, so that a stop never leaves time doubled.

    Writes that have failed before come last, or they could use up every hour's requests. A write that would add
    the time which one of those still holds comes after it.
    """
    failed = {(pushed.key, pushed.filed) for pushed in record if pushed.has_failed}

    def has_failed(step: Step) -> bool:
        keys = step.draft and step.draft.row.key, step.owned and step.owned.key
        return step.action in WRITES and any((key, step.filed) in failed for key in keys)

    surplus = Surplus(filter(has_failed, steps), situation)
    return sorted(
        steps, key=lambda step: (has_failed(step) or surplus.is_added_by(step), step.growth > 0, step.filed)
    )
