"""The operations that must know every field of a `Session`: join, cut by day, map text, and drop copied lines.

tests/library/test_session_fields.py fails when a new field is forgotten here.
"""

from collections import Counter
from collections.abc import Callable
from datetime import UTC, date

from msgspec.structs import replace

from worklog import clock
from worklog.model import Labels, Prompt, Session
from worklog.stretches import Stretches

_IDS = ("id", "part", "parent", "forked_from")
_TEXTS = ("cwd", "remote", "repository", "title", "originator", "entry_point", "cli_version")
_COUNTED_TIMES = ("replies", "tasks")
_LABELS = ("models", "branches")


def join(first: Session, second: Session, *, are_copies: bool) -> Session:
    """Parts are summed, and what copies share counts once. Where they describe it differently, `first` wins."""
    joined = replace(first, **{name: getattr(first, name) or getattr(second, name) for name in _IDS + _TEXTS})
    if are_copies:
        joined.prompts = _shared_once(first.prompts, second.prompts)
    else:
        joined.prompts = first.prompts + second.prompts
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


def _shared_once(first: list[Prompt], second: list[Prompt]) -> list[Prompt]:
    merged: dict[tuple[int, int], Prompt] = {}
    for prompts in (first, second):
        repeats: Counter[int] = Counter()
        for prompt in prompts:
            repeats[prompt.at] += 1
            key = prompt.at, repeats[prompt.at]
            kept = merged.get(key, prompt)
            merged[key] = replace(kept, until=max(kept.until, prompt.until), text=kept.text or prompt.text)
    return [merged[key] for key in sorted(merged)]


def by_day(session: Session) -> dict[date, Session]:
    """Cut at midnights in UTC. A turn stands in each day that it touches."""
    calendar = clock.Calendar(UTC)
    pieces: dict[date, Session] = {}

    def piece(at: int) -> Session:
        day, start, end = calendar.day_of(at)
        if day not in pieces:
            pieces[day] = replace(session, prompts=[], replies=[], tasks=[], turns=[], marks=[], files=[])
            for name in _LABELS:
                setattr(pieces[day], name, _in_force(getattr(session, name), start, end))
        return pieces[day]

    for prompt in session.prompts:
        piece(prompt.at).prompts.append(prompt)
    for name in (*_COUNTED_TIMES, "marks"):
        for at in getattr(session, name):
            getattr(piece(at), name).append(at)
    for at, path in session.files:
        piece(at).files.append((at, path))
    for start, end in session.turns:
        for _, within_day, _ in calendar.cut(start, end + 1):
            piece(within_day).turns.append((start, end))
    return pieces


def _in_force(labels: Labels, start: int, end: int) -> Labels:
    carried = [(start, name) for at, name in labels if at < start][-1:]
    return carried + [(at, name) for at, name in labels if start <= at < end]


def map_text(
    session: Session, *, name: Callable[[str], str], prose: Callable[[str], str], id: Callable[[str], str]
) -> Session:
    """With `prose` applied to what was typed, `id` to what joins sessions, and `name` to all other text."""
    mapped = replace(
        session,
        prompts=[replace(prompt, text=prose(prompt.text)) for prompt in session.prompts],
        messages=[replace(said, text=prose(said.text), phase=name(said.phase)) for said in session.messages],
        **{field: id(getattr(session, field)) for field in _IDS},
        **{field: name(getattr(session, field)) for field in _TEXTS},
    )
    for field in ("files", *_LABELS):
        setattr(mapped, field, [(at, name(text)) for at, text in getattr(session, field)])
    return mapped


def drop_copies(session: Session, copied: set[int]) -> None:
    """Forget the prompts and replies at these times, which are another session's, and the turns that they began."""
    copied_turns = Stretches(turn for turn in session.turns if turn[0] in copied)

    def is_own(at: int) -> bool:
        return at not in copied and at not in copied_turns

    session.prompts = [prompt for prompt in session.prompts if prompt.at not in copied]
    for name in _COUNTED_TIMES:
        setattr(session, name, [at for at in getattr(session, name) if at not in copied])
    session.turns = [turn for turn in session.turns if turn[0] not in copied]
    session.marks = [at for at in session.marks if is_own(at)] + [end for _, end in session.turns]
    session.files = [(at, path) for at, path in session.files if is_own(at)]
