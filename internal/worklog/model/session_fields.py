"""The operations that must know every field of a `Session`: join, cut by day, map text, and drop copies.

tests/model/test_session_fields.py fails when a new field is forgotten here.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, date
from typing import TypeVar

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.stretches import Stretches
from worklog.model.session import Labels, Prompt, Session

_IDS = ("id", "part", "parent", "forked_from")
_TEXTS = ("cwd", "remote", "repository", "title", "originator", "entry_point", "cli_version")
_COUNTED_TIMES = ("automatic", "replies", "tasks")
_LABELS = ("models", "branches", "directories")
_PERSONS = ("prompts", "actions")
_KEYS = ("cwd", "repository", "originator", "files", "directories")

Spelling = Callable[[str], str]
Line = TypeVar("Line")


def join(first: Session, second: Session, *, are_copies: bool) -> Session:
    """Parts are summed, and what copies share counts once. Where they describe it differently, `first` wins."""
    joined = replace(first, **{name: getattr(first, name) or getattr(second, name) for name in _IDS + _TEXTS})
    joined.in_repository = first.in_repository or second.in_repository
    if second.in_repository and not first.in_repository:
        joined.repository = second.repository  # the other was saved where the folder could not be seen
    joined.repositories = second.repositories | first.repositories
    for name in _PERSONS:
        ours, theirs = getattr(first, name), getattr(second, name)
        setattr(joined, name, _shared_once(ours, theirs) if are_copies else ours + theirs)
    for name in _COUNTED_TIMES:
        ours, theirs = getattr(first, name), getattr(second, name)
        times = (Counter(ours) | Counter(theirs)).elements() if are_copies else ours + theirs
        setattr(joined, name, sorted(times))
    for name in _LABELS:
        setattr(joined, name, sorted((dict(getattr(second, name)) | dict(getattr(first, name))).items()))
    # A copy made in mid-turn ends that turn too early; sorting lets the later end stand.
    joined.turns = list(dict(sorted(first.turns + second.turns)).items())
    joined.marks = sorted({*first.marks, *second.marks})
    joined.files = sorted(dict.fromkeys(first.files + second.files), key=lambda change: change[0])
    return joined


def is_recovered(session: Session) -> bool:
    """Whether it comes from a list of input, and not from a transcript."""
    by_person = session.prompts + session.actions
    return bool(by_person) and all(each.recovered for each in by_person)


def on_unsaved_days(recovered: Session, saved: Session) -> Session:
    """On a day in UTC of which the transcript was saved, its record is the better one."""
    times = [each.at for each in saved.prompts + saved.actions if not each.recovered]
    days = {at // clock.DAY for at in times + saved.automatic + saved.replies + saved.marks}
    return replace(
        recovered,
        directories=[(at, name) for at, name in recovered.directories if at // clock.DAY not in days],
        **{name: [p for p in getattr(recovered, name) if p.at // clock.DAY not in days] for name in _PERSONS},
    )


def _shared_once(first: list[Prompt], second: list[Prompt]) -> list[Prompt]:
    merged: dict[tuple[int, int, bool], Prompt] = {}
    for prompts in (first, second):
        repeats: Counter[int] = Counter()
        for prompt in prompts:
            repeats[prompt.at] += 1
            key = prompt.at, repeats[prompt.at], prompt.recovered
            if (kept := merged.setdefault(key, prompt)) is prompt:
                continue
            # The second may be the ledger's, made before any of the reflog expired.
            merged[key] = replace(
                kept,
                until=max(kept.until, prompt.until),
                text=kept.text or prompt.text,
                branch=prompt.branch or kept.branch,
            )
    return [merged[key] for key in sorted(merged)]


def by_day(session: Session) -> dict[date, Session]:
    """Cut at midnights in UTC. A turn stands in each day that it touches."""
    local_days = clock.LocalDays(UTC)
    pieces: dict[date, Session] = {}

    def piece(at: int) -> Session:
        day, start, end = local_days.day_of(at)
        if day not in pieces:
            pieces[day] = replace(
                session, **{name: [] for name in (*_PERSONS, *_COUNTED_TIMES, "turns", "marks", "files")}
            )
            for name in _LABELS:
                setattr(pieces[day], name, _in_force(getattr(session, name), start, end))
        return pieces[day]

    for name in _PERSONS:
        for prompt in getattr(session, name):
            getattr(piece(prompt.at), name).append(prompt)
    for name in (*_COUNTED_TIMES, "marks"):
        for at in getattr(session, name):
            getattr(piece(at), name).append(at)
    for at, path in session.files:
        piece(at).files.append((at, path))
    for start, end in session.turns:
        for _, within_day, _ in local_days.cut(start, end + 1):
            piece(within_day).turns.append((start, end))
    return pieces


def _in_force(labels: Labels, start: int, end: int) -> Labels:
    carried = [(start, name) for at, name in labels if at < start][-1:]
    return carried + [(at, name) for at, name in labels if start <= at < end]


def map_text(session: Session, *, key: Spelling, name: Spelling, prose: Spelling, id: Spelling) -> Session:
    """`key` is for what rules are matched with, `prose` for what was typed, and `id` for what joins sessions."""
    mapped = replace(
        session,
        repositories={key(directory): key(root) for directory, root in session.repositories.items()},
        **{
            field: [
                replace(each, text=prose(each.text), branch=name(each.branch))
                for each in getattr(session, field)
            ]
            for field in _PERSONS
        },
        messages=[replace(said, text=prose(said.text), phase=name(said.phase)) for said in session.messages],
        **{field: id(getattr(session, field)) for field in _IDS},
        **{field: (key if field in _KEYS else name)(getattr(session, field)) for field in _TEXTS},
    )
    for field in ("files", *_LABELS):
        spelling = key if field in _KEYS else name
        setattr(mapped, field, [(at, spelling(text)) for at, text in getattr(session, field)])
    return mapped


def drop_copies(session: Session, copied: set[int]) -> None:
    """Forget the prompts and replies at these times, which are another session's, and the turns that they began."""
    copied_turns = Stretches(turn for turn in session.turns if turn[0] in copied)

    def is_own(at: int) -> bool:
        return at not in copied and at not in copied_turns

    for name in _PERSONS:
        setattr(session, name, [each for each in getattr(session, name) if each.at not in copied])
    for name in _COUNTED_TIMES:
        setattr(session, name, [at for at in getattr(session, name) if at not in copied])
    session.turns = [turn for turn in session.turns if turn[0] not in copied]
    session.marks = [at for at in session.marks if is_own(at)] + [end for _, end in session.turns]
    session.files = [(at, path) for at, path in session.files if is_own(at)]


def drop_claimed(session: Session, times: Mapping[Line, int], owners: dict[Line, str]) -> None:
    """`times` is by what a line's copies share. The session claims in `owners` the lines that no other has yet."""
    if copied := {at for line, at in times.items() if owners.setdefault(line, session.id) != session.id}:
        drop_copies(session, copied)
