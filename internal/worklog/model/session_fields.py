"""The operations that must know every field of a `Session`: join, cut by time, map text, and drop copies.

tests/model/test_session_fields.py fails when a new field is forgotten here.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date
from itertools import chain, groupby
from operator import attrgetter, itemgetter
from typing import TypeVar

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.stretches import Stretch, Stretches
from worklog.model import catalog
from worklog.model.session import Labels, Prompt, Session, label_at

# The names of a session's fields, by how they are treated.
_IDS = ("id", "part", "parent", "forked_from")
_TEXTS = ("cwd", "remote", "repository", "title", "originator", "entry_point", "cli_version")
_COUNTED_TIMES = ("automatic", "replies", "tasks")  # two records at one time count as two, unlike marks
_LABELS = ("models", "branches", "directories")
_BY_PERSON = ("prompts", "actions")  # lists of `Prompt`
_RECORDS = (*_BY_PERSON, *_COUNTED_TIMES, "turns", "marks", "files")
_MATCHED_BY_RULES = ("cwd", "repository", "originator", "files", "directories")

_texts_of, _labels_of = attrgetter(*_TEXTS), attrgetter(*_LABELS)
_start, _time, _label = attrgetter("at"), itemgetter(0), itemgetter(1)

ids_of = attrgetter(*_IDS)

Spelling = Callable[[str], str]
LineKey = TypeVar("LineKey")


def join(first: Session, second: Session, *, are_copies: bool) -> Session:
    """Join two parts of one session, as from two of its files, or two copies of it, into one.

    Parts are summed, and what copies share counts once. Where the two describe it differently, `first` wins.
    """
    if second.cwd and catalog.facts(first.source).infers_directories:
        if _corrects_start(first, second):
            second = replace(second, repository="")
        else:
            first = _in_earlier_places(first, second)
    if are_copies and (first.automatic or second.automatic):
        second = _judged_like(first, second)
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
        times = _merge_copied_times(in_first, in_second) if are_copies else in_first + in_second
        setattr(joined, name, sorted(times))
    for name in _LABELS:
        in_first, in_second = getattr(first, name), getattr(second, name)
        if are_copies:
            # `by_day` repeats a label at midnight, which must not overrule what the first copy has in force.
            in_second = [
                (at, label) for at, label in in_second if at % clock.DAY or not label_at(in_first, at)
            ]
        setattr(joined, name, sorted((dict(in_second) | dict(in_first)).items()))
    # A copy made in mid-turn ends that turn too early; sorting lets the later end stand.
    joined.turns = list(dict(sorted(first.turns + second.turns)).items())
    joined.marks = sorted({*first.marks, *second.marks})
    joined.files = sorted(dict.fromkeys(first.files + second.files), key=lambda change: change[0])
    return joined


def _corrects_start(session: Session, earlier: Session) -> bool:
    """Tell whether a live session knows its one folder better than a saved copy, which may have a container's path.

    Only a live session has `created`. One with no `directories` has the folder of its window, which is no inference.
    """
    is_certain = bool(session.created and session.cwd) and not session.directories
    return is_certain and session.cwd != earlier.cwd and not (earlier.directories or earlier.in_repository)


def _in_earlier_places(session: Session, earlier: Session) -> Session:
    """Return a session with the directories that were inferred for an earlier copy, such as the ledger's.

    What they were inferred from may have changed since. Only a turn that has gone on is judged anew.
    """
    earlier_ends = dict(earlier.turns)
    gone_on = {start for start, end in session.turns if end > earlier_ends.get(start, end)}
    settled = {at: directory for at, directory in earlier.directories if at not in gone_on}
    session = replace(session, directories=sorted((dict(session.directories) | settled).items()))
    if session.cwd == earlier.cwd:
        return session
    return replace(
        session, cwd=earlier.cwd, repository=earlier.repository, in_repository=earlier.in_repository
    )


def _judged_like(first: Session, second: Session) -> Session:
    """Drop the second copy's messages to which the first gives another author, as a later release may know better."""
    by_person, by_machine = {prompt.at for prompt in first.prompts + first.actions}, set(first.automatic)
    only_machines = by_machine - by_person
    return replace(
        second,
        automatic=[at for at in second.automatic if at in by_machine or at not in by_person],
        **{
            name: [prompt for prompt in getattr(second, name) if prompt.at not in only_machines]
            for name in _BY_PERSON
        },
    )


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


def _merge_copied_times(first: list[int], second: list[int]) -> Iterable[int]:
    """Return each time as often as the copy that has it most."""
    return first if first == second else (Counter(first) | Counter(second)).elements()


def _merge_copied_prompts(first: list[Prompt], second: list[Prompt]) -> list[Prompt]:
    """Return the prompts of two copies of a session in order, with those that both hold once.

    Prompts are matched by their time, and several at one time by their order. A recovered one matches only its like.
    """
    if first == second:
        return sorted(first, key=lambda prompt: prompt.at)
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


def span_of(session: Session) -> Stretch:
    """Return the earliest and the latest time at which any of a session's records lies; (0, 0) if it has none."""
    times = session.automatic + session.replies + session.tasks + session.marks
    times += map(_start, session.prompts + session.actions)
    times += map(_time, session.files)
    times += chain.from_iterable(session.turns)
    return min(times, default=0), max(times, default=0)


def by_day(session: Session) -> dict[date, Session]:
    """Cut a session into a piece for each day in UTC. A turn stands whole in each day that it touches."""
    pieces: dict[int, Session] = {}  # by the days since 1970

    def piece_of(day: int) -> Session:
        """Return a day's piece. A new one has that day's labels, and no records yet."""
        if day not in pieces:
            start, end = day * clock.DAY, (day + 1) * clock.DAY
            labels = {name: _in_force(getattr(session, name), start, end) for name in _LABELS}
            pieces[day] = replace(session, **labels, **{name: [] for name in _RECORDS})
        return pieces[day]

    for name in _BY_PERSON:
        for day, prompts in groupby(getattr(session, name), lambda prompt: prompt.at // clock.DAY):
            getattr(piece_of(day), name).extend(prompts)
    for name in (*_COUNTED_TIMES, "marks"):
        times, first = sorted(getattr(session, name)), 0
        while first < len(times):
            day = times[first] // clock.DAY
            after = bisect_left(times, (day + 1) * clock.DAY, first)
            setattr(piece_of(day), name, times[first:after])
            first = after
    for day, changes in groupby(session.files, lambda change: change[0] // clock.DAY):
        piece_of(day).files.extend(changes)
    for start, end in session.turns:
        for day in range(start // clock.DAY, end // clock.DAY + 1) if start <= end else ():
            piece_of(day).turns.append((start, end))
    return {clock.local_date(day * clock.DAY, UTC): piece for day, piece in pieces.items()}


def within(session: Session, start: int, end: int) -> Session:
    """Return a session without its records before `start` or from `end` on. Its labels all stay."""
    return replace(
        session,
        **{
            name: [prompt for prompt in getattr(session, name) if start <= prompt.at < end]
            for name in _BY_PERSON
        },
        **{
            name: [at for at in getattr(session, name) if start <= at < end]
            for name in (*_COUNTED_TIMES, "marks")
        },
        turns=[turn for turn in session.turns if turn[0] < end and turn[1] >= start],
        files=[change for change in session.files if start <= change[0] < end],
    )


def without_prompt_text(session: Session) -> Session:
    """Return a copy of a session whose prompts and actions have no text."""
    return replace(
        session,
        **{name: [replace(prompt, text="") for prompt in getattr(session, name)] for name in _BY_PERSON},
    )


def _in_force(labels: Labels, start: int, end: int) -> Labels:
    """Return the labels that are in force between two instants. One that began earlier is dated `start`."""
    carried = [(start, name) for at, name in labels if at < start][-1:]
    return carried + [(at, name) for at, name in labels if start <= at < end]


def only_at(session: Session, times: list[int]) -> Session:
    """Return a session with only its records of these times, which are in order, and the labels then in force."""
    kept, all_times = set(times), session.times() or [start for start, _ in session.turns]

    def is_kept(at: int) -> bool:
        """Tell whether a time is kept. One that has no line of its own goes with the line before it."""
        return all_times[max(0, bisect_right(all_times, at) - 1)] in kept

    def in_force(labels: Labels) -> Labels:
        names = groupby(times, lambda at: label_at(labels, at))
        return [(next(group), name) for name, group in names] if labels else []

    return replace(
        session,
        **{name: [prompt for prompt in getattr(session, name) if prompt.at in kept] for name in _BY_PERSON},
        **{name: [at for at in getattr(session, name) if at in kept] for name in (*_COUNTED_TIMES, "marks")},
        **{name: in_force(getattr(session, name)) for name in _LABELS},
        turns=[turn for turn in session.turns if is_kept(turn[0])],
        files=[change for change in session.files if is_kept(change[0])],
    )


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
                replace(prompt, text=prompt.text and prose(prompt.text), branch=name(prompt.branch))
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


def texts_in(session: Session) -> set[str]:
    """Return all that `map_text` would pass through its functions, but for the ids."""
    texts = {*_texts_of(session), *session.repositories, *session.repositories.values()}
    for prompt in session.prompts + session.actions:
        texts.add(prompt.text)
        texts.add(prompt.branch)
    for message in session.messages:
        texts.update((message.text, message.phase))
    texts.update(map(_label, chain(session.files, *_labels_of(session))))
    return texts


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
    session.marks = sorted({*filter(is_kept, session.marks), *(end for _, end in session.turns)})
    session.files = [(at, path) for at, path in session.files if is_kept(at)]


def drop_claimed(session: Session, times: Mapping[LineKey, int], owners: dict[LineKey, str]) -> None:
    """Drop a session's lines that another session has claimed, and claim the rest for it in `owners`.

    `times` has the time of each line, by a key that all copies of that line share. `owners` maps such keys to ids.
    """
    copied = {at for line_key, at in times.items() if owners.setdefault(line_key, session.id) != session.id}
    if copied:
        drop_copies(session, copied)
