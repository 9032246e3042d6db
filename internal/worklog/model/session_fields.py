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

# The names of a session's fields, by how they are treated.
_IDS = ("id", "part", "parent", "forked_from")
_TEXTS = ("cwd", "remote", "repository", "title", "originator", "entry_point", "cli_version")
_COUNTED_TIMES = ("automatic", "replies", "tasks")  # two records at one time count as two, unlike marks
_LABELS = ("models", "branches", "directories")
_BY_PERSON = ("prompts", "actions")  # lists of `Prompt`
_MATCHED_BY_RULES = ("cwd", "repository", "originator", "files", "directories")

Spelling = Callable[[str], str]
LineKey = TypeVar("LineKey")


def join(first: Session, second: Session, *, are_copies: bool) -> Session:
    """Join two parts of one session, as from two of its files, or two copies of it, into one.

    Parts are summed, and what copies share counts once. Where the two describe it differently, `first` wins.
    """
    joined = replace(first, **{name: getattr(first, name) or getattr(second, name) for name in _IDS + _TEXTS})
    joined.in_repository = first.in_repository or second.in_repository
    if second.in_repository and not first.in_repository:
        joined.repository = second.repository  # the first was saved where the folder could not be seen
    joined.repositories = second.repositories | first.repositories
    for name in _BY_PERSON:
        in_first, in_second = getattr(first, name), getattr(second, name)
        prompts = _merge_copied_prompts(in_first, in_second) if are_copies else in_first + in_second
        setattr(joined, name, prompts)
    for name in _COUNTED_TIMES:
        in_first, in_second = getattr(first, name), getattr(second, name)
        times = (Counter(in_first) | Counter(in_second)).elements() if are_copies else in_first + in_second
        setattr(joined, name, sorted(times))
    for name in _LABELS:
        labels_by_time = dict(getattr(second, name)) | dict(getattr(first, name))
        setattr(joined, name, sorted(labels_by_time.items()))
    # A copy made in mid-turn ends that turn too early; sorting lets the later end stand.
    joined.turns = list(dict(sorted(first.turns + second.turns)).items())
    joined.marks = sorted({*first.marks, *second.marks})
    joined.files = sorted(dict.fromkeys(first.files + second.files), key=lambda change: change[0])
    return joined


def is_recovered(session: Session) -> bool:
    """Tell whether a session comes wholly from the agent's input history, and not from a transcript."""
    by_person = session.prompts + session.actions
    return bool(by_person) and all(prompt.recovered for prompt in by_person)


def on_unsaved_days(recovered: Session, saved: Session) -> Session:
    """Return a recovered session without the days in UTC on which `saved` has records from its transcript.

    On those days the transcript is the better record.
    """
    times = [prompt.at for prompt in saved.prompts + saved.actions if not prompt.recovered]
    saved_days = {at // clock.DAY for at in times + saved.automatic + saved.replies + saved.marks}
    unsaved = {
        name: [prompt for prompt in getattr(recovered, name) if prompt.at // clock.DAY not in saved_days]
        for name in _BY_PERSON
    }
    directories = [(at, name) for at, name in recovered.directories if at // clock.DAY not in saved_days]
    return replace(recovered, directories=directories, **unsaved)


def _merge_copied_prompts(first: list[Prompt], second: list[Prompt]) -> list[Prompt]:
    """Return the prompts of two copies of a session in order, with those that both hold once.

    Prompts are matched by their time, and several at one time by their order. A recovered one matches only its like.
    """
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
    """Cut a session into a piece for each day in UTC. A turn stands whole in each day that it touches."""
    local_days = clock.LocalDays(UTC)
    pieces: dict[date, Session] = {}

    def piece_at(at: int) -> Session:
        """Return the piece for an instant's day. A new one has that day's labels, and no records yet."""
        day, start, end = local_days.day_of(at)
        if day not in pieces:
            pieces[day] = replace(
                session, **{name: [] for name in (*_BY_PERSON, *_COUNTED_TIMES, "turns", "marks", "files")}
            )
            for name in _LABELS:
                setattr(pieces[day], name, _in_force(getattr(session, name), start, end))
        return pieces[day]

    for name in _BY_PERSON:
        for prompt in getattr(session, name):
            getattr(piece_at(prompt.at), name).append(prompt)
    for name in (*_COUNTED_TIMES, "marks"):
        for at in getattr(session, name):
            getattr(piece_at(at), name).append(at)
    for at, path in session.files:
        piece_at(at).files.append((at, path))
    for start, end in session.turns:
        for _, within_day, _ in local_days.cut(start, end + 1):
            piece_at(within_day).turns.append((start, end))
    return pieces


def _in_force(labels: Labels, start: int, end: int) -> Labels:
    """Return the labels that are in force between two instants. One that began earlier is dated `start`."""
    carried = [(start, name) for at, name in labels if at < start][-1:]
    return carried + [(at, name) for at, name in labels if start <= at < end]


def map_text(session: Session, *, key: Spelling, name: Spelling, prose: Spelling, id: Spelling) -> Session:
    """Return a copy of a session in which each text has passed through one of four functions.

    `key` is for what rules are matched with, `prose` for prompts and messages, `id` for what joins sessions, and
    `name` for all else.
    """
    mapped = replace(
        session,
        repositories={key(directory): key(root) for directory, root in session.repositories.items()},
        **{
            field: [
                replace(prompt, text=prose(prompt.text), branch=name(prompt.branch))
                for prompt in getattr(session, field)
            ]
            for field in _BY_PERSON
        },
        messages=[
            replace(message, text=prose(message.text), phase=name(message.phase))
            for message in session.messages
        ],
        **{field: id(getattr(session, field)) for field in _IDS},
        **{field: (key if field in _MATCHED_BY_RULES else name)(getattr(session, field)) for field in _TEXTS},
    )
    for field in ("files", *_LABELS):
        spelling = key if field in _MATCHED_BY_RULES else name
        setattr(mapped, field, [(at, spelling(text)) for at, text in getattr(session, field)])
    return mapped


def drop_copies(session: Session, copied: set[int]) -> None:
    """Forget the prompts and replies at these times, which are another session's, and the turns that they began."""
    copied_turns = Stretches(turn for turn in session.turns if turn[0] in copied)

    def is_kept(at: int) -> bool:
        return at not in copied and at not in copied_turns

    for name in _BY_PERSON:
        setattr(session, name, [prompt for prompt in getattr(session, name) if prompt.at not in copied])
    for name in _COUNTED_TIMES:
        setattr(session, name, [at for at in getattr(session, name) if at not in copied])
    session.turns = [turn for turn in session.turns if turn[0] not in copied]
    session.marks = [at for at in session.marks if is_kept(at)] + [end for _, end in session.turns]
    session.files = [(at, path) for at, path in session.files if is_kept(at)]


def drop_claimed(session: Session, times: Mapping[LineKey, int], owners: dict[LineKey, str]) -> None:
    """Drop a session's lines that another session has claimed, and claim the rest for it in `owners`.

    `times` has the time of each line, by a key that all copies of that line share. `owners` maps such keys to ids.
    """
    copied = {at for line_key, at in times.items() if owners.setdefault(line_key, session.id) != session.id}
    if copied:
        drop_copies(session, copied)
